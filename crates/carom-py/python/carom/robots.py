"""The parts of an articulation that is built in code. A force is in N·m where the position is an angle."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Self, TypeAlias

from numpy.typing import ArrayLike

from carom._native import Body
from carom.shapes import ShapeDef
from carom.typing import LinkJointKind


@dataclass(frozen=True, eq=False, kw_only=True)
class _Passive:
    limits: tuple[float, float] = (-inf, inf)
    stiffness: float = 0.0
    rest: float = 0.0
    """Where its spring is slack."""
    damping: float = 0.0
    friction: float = 0.0
    """The force of dry friction."""


@dataclass(frozen=True, eq=False)
class LinkJoint(_Passive):
    """A joint between a link and its parent. Its axis and its anchor are in the link's frame."""

    name: str
    kind: LinkJointKind
    axis: ArrayLike = (0.0, 0.0, 1.0)
    _: KW_ONLY
    anchor: ArrayLike = (0.0, 0.0, 0.0)
    armature: float = 0.0
    """The inertia of a motor's rotor, times the square of its gear ratio."""
    max_force: float = inf


@dataclass(frozen=True, eq=False)
class Link:
    """A body of an articulation, at a pose in its parent's frame. With no joint it is welded to that."""

    name: str
    shapes: Sequence[ShapeDef] = ()
    _: KW_ONLY
    parent: str | None = None
    joints: Sequence[LinkJoint] = ()
    position: ArrayLike = (0.0, 0.0, 0.0)
    rotation: ArrayLike = (0.0, 0.0, 0.0, 1.0)
    mass: float | None = None
    centre_of_mass: ArrayLike | None = None
    inertia: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Tendon(_Passive):
    """A weighted sum of the positions of hinges and slides, from each one's name and weight."""

    name: str
    terms: Sequence[tuple[str, float]]

    @classmethod
    def mimic(cls, follower: str, leader: str, multiplier: float = 1.0, offset: float = 0.0) -> Self:
        """One that holds a joint at `multiplier` times its leader's position, plus `offset`."""
        return cls(follower, [(follower, 1.0), (leader, -multiplier)], limits=(offset, offset))


@dataclass(frozen=True, eq=False)
class Actuator:
    """Gives a joint or a tendon `gear` × (`gain` × control + `bias` · (1, length, speed)), as MuJoCo's do."""

    name: str
    _: KW_ONLY
    joint: str | None = None
    tendon: str | None = None
    gear: float = 1.0
    gain: float = 1.0
    bias: ArrayLike = (0.0, 0.0, 0.0)
    control_range: tuple[float, float] = (-inf, inf)
    force_range: tuple[float, float] = (-inf, inf)


@dataclass(frozen=True)
class JointInfo:
    """A joint of an articulation that is in a world."""

    kind: LinkJointKind
    link: Body
    """The body that it moves."""
    positions: slice
    """Its part of an array of positions."""
    velocities: slice
    """Its part of an array of velocities or forces."""
    limits: tuple[float, float]
    reference: float
    """The position of a hinge or a slide when its link is at the pose that it was given."""
    is_follower: bool
    """Whether it mimics other joints."""


JointInfos: TypeAlias = dict[str, JointInfo]
Links: TypeAlias = dict[str, Body]
Names: TypeAlias = Mapping[Body, str]
