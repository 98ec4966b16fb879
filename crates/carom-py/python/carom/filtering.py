"""Choosing what each pair of shapes does, and changing its contacts.

A callback runs during a step, so it cannot use its world. If it raises an exception, the step is undone and the
exception comes out of `World.step`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from carom.errors import InvalidValueError
from carom.flags import FilterFlags, PairFlags
from carom.typing import BodyKind


@dataclass(frozen=True)
class Rule:
    """The flags of each pair of shapes that are in two groups, in either order. `None` stands for any group.

    Layers and masks come first, and then the first rule that matches. What the shapes `notify` is added. A rule runs
    without Python, so a batch can have it.
    """

    first: int | None
    second: int | None
    flags: PairFlags | FilterFlags


@dataclass(frozen=True)
class FilterObject:
    """What a shader knows of a shape."""

    kind: BodyKind
    trigger: bool
    ccd: bool
    group: int
    layers: int
    mask: int
    notify: PairFlags


@dataclass(slots=True)
class ModifiablePoint:
    """A contact point, which a modifier may change. Vectors are along the world's axes."""

    position: ArrayLike
    normal: ArrayLike
    """From the second shape to the first."""
    separation: float
    target_velocity: ArrayLike
    """What the first body's velocity is to be here, beside the second's."""
    max_impulse: float
    static_friction: float
    dynamic_friction: float
    restitution: float
    ignored: bool = False


@dataclass(slots=True)
class ModifiablePair:
    """Two shapes that touch, by their ids, their bodies' ids and their groups."""

    bodies: tuple[int, int]
    shapes: tuple[int, int]
    groups: tuple[int, int]
    is_swept: bool
    points: tuple[ModifiablePoint, ...]
    inverse_mass_scales: tuple[float, float] = (1.0, 1.0)
    inverse_inertia_scales: tuple[float, float] = (1.0, 1.0)


Shader: TypeAlias = Callable[[FilterObject, FilterObject], PairFlags | FilterFlags]
Filter: TypeAlias = Sequence[Rule] | Shader
Modifier: TypeAlias = Callable[[ModifiablePair], None]


def _verdict(flags: object) -> tuple[int, int]:
    if isinstance(flags, PairFlags):
        return 0, flags
    if isinstance(flags, FilterFlags):
        return flags, 0
    raise TypeError(f"a filter must give PairFlags or FilterFlags, not {flags!r}")


class Hooks:
    """Private. A world's filter and modifier, in the form in which the engine calls them."""

    def __init__(self, filter: Filter | None, modifier: Modifier | None) -> None:
        self._shader = filter if callable(filter) else None
        rules = () if filter is None or callable(filter) else tuple(filter)
        if not all(isinstance(rule, Rule) for rule in rules):
            raise TypeError("a filter must be a list of Rules, or a function")
        if not (modifier is None or callable(modifier)):
            raise TypeError("a modifier must be a function")
        self.filter, self.modifier = self._shader or rules or None, modifier
        self.rules = [((rule.first, rule.second), *_verdict(rule.flags)) for rule in rules]
        self.has_shader, self.has_modifier = self._shader is not None, modifier is not None

    def shade(self, first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[int, int]:
        return _verdict(self._shader and self._shader(FilterObject(*first), FilterObject(*second)))

    def modify(
        self, bodies: list[int], shapes: list[int], groups: list[int], is_swept: bool, points: list[tuple[Any, ...]]
    ) -> ModifiablePair:
        ends = [(both[0], both[1]) for both in (bodies, shapes, groups)]
        pair = ModifiablePair(ends[0], ends[1], ends[2], is_swept, tuple(ModifiablePoint(*own) for own in points))
        if self.modifier is not None:
            self.modifier(pair)
        if len(pair.points) != len(points):
            raise InvalidValueError("a modifier cannot add or remove points: set a point's `ignored`")
        for point in pair.points:
            for name in ModifiablePoint.__slots__:
                if np.isnan(getattr(point, name)).any():
                    raise InvalidValueError(f"a modifier made a point's {name} NaN")
        return pair
