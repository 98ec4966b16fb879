"""What acts along an axis of a joint. A position is in metres or radians, and a force in N or N·m."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from carom.typing import JointAxis


@dataclass(frozen=True)
class Spring:
    """A spring and a damper, stable at any stiffness. With no `rest`, it is slack as the joint is made."""

    stiffness: float
    damping: float = 0.0
    rest: float | None = None


@dataclass(frozen=True, kw_only=True)
class Motor:
    """Drives an axis to a `position`, or else at a `velocity`, with up to `max_force`."""

    max_force: float
    position: float | None = None
    velocity: float = 0.0
    max_speed: float | None = None
    """The fastest that it goes to its position."""
    gains: tuple[float, float] | None = None
    """A stiffness and a damping, which make it a PD controller. With none it is rigid."""


@dataclass(frozen=True, kw_only=True)
class Freedom:
    """A free axis of a joint."""

    limits: tuple[float, float] | None = None
    spring: Spring | None = None
    motor: Motor | None = None


Freedoms: TypeAlias = Mapping[JointAxis, Freedom]
