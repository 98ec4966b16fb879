"""What a step reported, as structured arrays and as objects.

In an array a body, a shape, a joint or a material is its `id`, and −1 stands for none. Impulses and normals are those
on the first body of a pair, along the world's axes.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

from carom._native import Body, Joint, Material, Shape, World
from carom.flags import ContactEvents, EntryFlags, ReportFlags, TriggerFlags
from carom.typing import Array, Records

_PAIR = [("bodies", "i8", 2), ("shapes", "i8", 2)]


def _integers(*names: str) -> list[tuple[Any, ...]]:
    return [(name, "i8") for name in names]


def _vectors(*names: str, shape: tuple[int, ...] = (3,)) -> list[tuple[Any, ...]]:
    return [(name, "f8", shape) for name in names]


ENTRY = np.dtype(
    _integers("report")
    + _PAIR
    + _integers("events", "flags", "report_flags", "extra")
    + _vectors("normal_impulse", "friction_impulse")
)
"""One pair of shapes at one moment. `extra` is its row of extra data."""
POINT = np.dtype(
    _integers("entry")
    + _vectors("position", "normal")
    + [("separation", "f8"), ("impulse", "f8", 3), ("triangles", "i8", 2), ("materials", "i8", 2)]
)
ANCHOR = np.dtype(_integers("entry") + _vectors("position", "impulse"))
EXTRA = np.dtype(
    _integers("report", "ccd_pass")
    + [("time", "f8")]
    + _vectors("pre_solver_linear", "pre_solver_angular", "post_solver_linear", "post_solver_angular", shape=(2, 3))
    + [("positions", "f8", (2, 3)), ("rotations", "f8", (2, 4))]
)
"""Two bodies at one moment. What no pair asked for is NaN."""
TRIGGER = np.dtype(_PAIR + _integers("events", "flags"))
"""The trigger is the first of its pair."""
JOINT = np.dtype([("joint", "i8"), ("bodies", "i8", 2), ("broke", "i8")] + _vectors("force", "torque"))
HIT = np.dtype([("distance", "f8")] + _vectors("position", "normal") + _integers("body", "shape", "triangle"))
_CONTACT = np.dtype(_PAIR + _vectors("force"))


@dataclass(frozen=True, eq=False)
class ContactPoint:
    """Where two shapes touch. Its impulse is in N·s, and has no friction in it."""

    position: Array
    normal: Array
    separation: float
    impulse: Array
    triangles: tuple[int | None, ...]
    materials: tuple[Material, ...]


@dataclass(frozen=True, eq=False)
class FrictionAnchor:
    """Where friction acted, and its impulse."""

    position: Array
    impulse: Array


@dataclass(frozen=True, eq=False)
class ExtraData:
    """Two bodies at one moment of a step. Each array has a row for each, and is `None` if no pair asked for it."""

    ccd_pass: int
    """0 for discrete detection, or else the number of the pass that found a swept impact."""
    time: float
    """In seconds since the step began."""
    pre_solver_linear: Array | None
    pre_solver_angular: Array | None
    post_solver_linear: Array | None
    post_solver_angular: Array | None
    positions: Array | None
    rotations: Array | None


@dataclass(frozen=True, eq=False)
class ContactEntry:
    """What happened to one pair of shapes at one moment. Points and impulses need `NOTIFY_CONTACT_POINTS`."""

    shapes: tuple[Shape, ...]
    events: ContactEvents
    flags: EntryFlags
    normal_impulse: Array
    friction_impulse: Array
    points: list[ContactPoint]
    anchors: list[FrictionAnchor]
    extra: ExtraData | None


@dataclass(frozen=True, eq=False)
class ContactReport:
    """All that happened between two bodies in a step."""

    bodies: tuple[Body, ...]
    flags: ReportFlags
    entries: list[ContactEntry]

    @property
    def total_impulse(self) -> Array:
        """What the first body got from the second, friction included, in N·s."""
        return sum((entry.normal_impulse + entry.friction_impulse for entry in self.entries), np.zeros(3))


@dataclass(frozen=True, eq=False)
class TriggerEvent:
    """A shape has entered a trigger or left it. The trigger is the first of each pair."""

    bodies: tuple[Body, ...]
    shapes: tuple[Shape, ...]
    events: ContactEvents
    flags: TriggerFlags


@dataclass(frozen=True, eq=False)
class JointEvent:
    """A joint has broken under this load, or else has gone with one of its bodies."""

    joint: Joint
    bodies: tuple[Body, ...]
    broke: bool
    force: Array
    torque: Array


@dataclass(frozen=True, eq=False)
class Contact:
    """Two shapes that touch now, and the mean force on the first in the last step, in newtons."""

    bodies: tuple[Body, ...]
    shapes: tuple[Shape, ...]
    force: Array
    points: list[ContactPoint]


Contacts: TypeAlias = list[Contact]


class _Maker:
    """Makes objects of rows. With `is_swapped`, it shows each pair from its second body's side."""

    def __init__(self, world: World, is_swapped: bool = False) -> None:
        self.world, self.order, self.sign = world, slice(None, None, -1 if is_swapped else 1), 1 - 2 * is_swapped

    def bodies(self, row: np.void) -> tuple[Body, ...]:
        return tuple(Body(self.world, own) for own in row["bodies"][self.order])

    def shapes(self, row: np.void) -> tuple[Shape, ...]:
        return tuple(Shape(self.world, own) for own in row["shapes"][self.order])

    def sides(self, flags: int) -> int:
        """The two lowest bits of these flags are of the first and the second side."""
        return int(flags if self.sign > 0 else flags & ~3 | (flags & 1) << 1 | (flags & 2) >> 1)

    def points(self, table: Records, entry: int) -> list[ContactPoint]:
        return [
            ContactPoint(
                row["position"],
                self.sign * row["normal"],
                float(row["separation"]),
                self.sign * row["impulse"],
                tuple(None if own < 0 else int(own) for own in row["triangles"][self.order]),
                tuple(Material(self.world, own) for own in row["materials"][self.order]),
            )
            for row in _rows_of(table, entry)
        ]

    def extra(self, row: np.void) -> ExtraData:
        parts = (row[name][self.order] for name in (EXTRA.names or ())[3:])
        return ExtraData(int(row["ccd_pass"]), float(row["time"]), *(None if np.isnan(p[0, 0]) else p for p in parts))


def _rows_of(table: Records, entry: int) -> Records:
    # NumPy's own search would copy the whole column each time.
    owners = table["entry"]
    return table[bisect_left(owners, entry) : bisect_left(owners, entry + 1)]


class Events:
    """What one step reported. Each `_array` has a dtype of this module, and the rest are the same events as objects."""

    def __init__(self, world: World, tables: Sequence[bytearray]) -> None:
        self._world = world
        self.entry_array: Records = np.frombuffer(tables[0], ENTRY)
        self.point_array: Records = np.frombuffer(tables[1], POINT)
        self.anchor_array: Records = np.frombuffer(tables[2], ANCHOR)
        self.extra_array: Records = np.frombuffer(tables[3], EXTRA)
        self.trigger_array: Records = np.frombuffer(tables[4], TRIGGER)
        self.joint_array: Records = np.frombuffer(tables[5], JOINT)

    def __len__(self) -> int:
        """How many entries, trigger events and joint events there are."""
        return len(self.entry_array) + len(self.trigger_array) + len(self.joint_array)

    def __repr__(self) -> str:
        counts = len(self.entry_array), len(self.trigger_array), len(self.joint_array)
        return "<carom.Events: {} of contacts, {} of triggers, {} of joints>".format(*counts)

    @cached_property
    def contacts(self) -> list[ContactReport]:
        """A report for each pair of bodies."""
        return self._reports(range(len(self.entry_array)), first=None)

    def contacts_of(self, body: Body) -> list[ContactReport]:
        """The reports that have a body, with it first."""
        own = body.id if body.world is self._world else -1
        return self._reports(np.flatnonzero((self.entry_array["bodies"] == own).any(axis=1)).tolist(), first=own)

    @cached_property
    def triggers(self) -> list[TriggerEvent]:
        """What entered or left a trigger."""
        make = _Maker(self._world)
        return [
            TriggerEvent(
                make.bodies(row), make.shapes(row), ContactEvents(int(row["events"])), TriggerFlags(int(row["flags"]))
            )
            for row in self.trigger_array
        ]

    @cached_property
    def joints(self) -> list[JointEvent]:
        """The joints that broke, or went with a body."""
        world = self._world
        return [
            JointEvent(Joint(world, row["joint"]), _Maker(world).bodies(row), bool(row["broke"]), *row.item()[3:])
            for row in self.joint_array
        ]

    def _reports(self, entries: Sequence[int], first: int | None) -> list[ContactReport]:
        reports = []
        for _, group in groupby(entries, key=self.entry_array["report"].item):
            indices = list(group)
            row = self.entry_array[indices[0]]
            make = _Maker(self._world, bool(row["bodies"][1] == first))
            flags = ReportFlags(make.sides(row["report_flags"]))
            reports.append(ContactReport(make.bodies(row), flags, [self._entry(make, index) for index in indices]))
        return reports

    def _entry(self, make: _Maker, index: int) -> ContactEntry:
        row = self.entry_array[index]
        return ContactEntry(
            make.shapes(row),
            ContactEvents(int(row["events"])),
            EntryFlags(make.sides(row["flags"])),
            make.sign * row["normal_impulse"],
            make.sign * row["friction_impulse"],
            make.points(self.point_array, index),
            [FrictionAnchor(own["position"], make.sign * own["impulse"]) for own in _rows_of(self.anchor_array, index)],
            make.extra(self.extra_array[row["extra"]]) if row["extra"] >= 0 else None,
        )


def _contacts(world: World, tables: Sequence[bytearray]) -> Contacts:
    make, points = _Maker(world), np.frombuffer(tables[1], POINT)
    rows = enumerate(np.frombuffer(tables[0], _CONTACT))
    return [Contact(make.bodies(row), make.shapes(row), row["force"], make.points(points, own)) for own, row in rows]


def _hits(table: bytearray, shape: Sequence[int]) -> Records:
    return np.frombuffer(table, HIT).reshape(shape)
