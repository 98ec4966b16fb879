"""Many copies of one world, stepped together."""

import difflib
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from carom import _native
from carom._native import World
from carom._shard import Request, Saved, Shard
from carom.errors import InvalidValueError, NotFoundError
from carom.sensors import Sensor
from carom.typing import Array, Mask

FIELDS: Mapping[str, bool] = dict(_native.fields())
"""The name of each field of a world, and whether it can be written."""

_PICKLE_FORMAT = 1


class Backend(Protocol):
    """Where a batch's copies are."""

    def shapes(self) -> dict[str, tuple[int, ...]]: ...
    def run(self, request: Request) -> list[Array]: ...
    def state_hashes(self) -> list[int]: ...
    def world(self, index: int) -> World: ...
    def save(self) -> Saved: ...
    def load(self, saved: Saved) -> None: ...


@dataclass(frozen=True, eq=False, repr=False)
class BatchSnapshot:
    """The whole state of a batch at one moment."""

    _template: World
    _copies: Saved


class Batch:
    """`count` copies of a world as it is now, which `threads` threads share out. A copy has the same bits as alone.

    Arrays go in and out by the name of a field, or of one of `sensors`, with a row for each copy. An array with no such
    axis, or one number, serves all. With a `mask`, a call is only for the copies that it selects: what goes in may have
    a row for each of those instead, and what comes out has only theirs.

    Masses, friction, restitution, gravity, stiffness, damping and max_forces outlast a reset. A call that is refused
    changes no copy.
    """

    def __init__(
        self, world: World, count: int, *, threads: int = 1, sensors: Mapping[str, Sensor] | None = None
    ) -> None:
        self._template, self._count, self._threads = world.copy(), operator.index(count), threads
        self._timestep = world.timestep
        if self._count < 1:
            raise InvalidValueError(f"a batch needs at least one copy, not {count}")
        self._sensors: dict[str, Sensor] = {}
        for name, sensor in (sensors or {}).items():
            if name in FIELDS or name in ("overflowed", "duration", "steps", "mask", "read"):
                raise InvalidValueError(f"a sensor cannot be named {name!r}, which has a meaning already")
            if not isinstance(sensor, Sensor):
                raise TypeError(f"sensor {name!r} must be a Field, an Imu or Rays")
            self._sensors[name] = sensor._detached(world)
        self._start()

    def _start(self) -> None:
        self._backend = self._make_backend()
        self._shapes = self._backend.shapes()

    def _make_backend(self) -> Backend:
        return Shard(self._template, self._count, self._threads, self._sensors)

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<carom.{type(self).__name__} of {self._count} copies>"

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of one copy's row, for each name that can be read."""
        return dict(self._shapes)

    @property
    def overflowed(self) -> Mask:
        """Which copies have a body whose state overflowed. That body stays still until its copy is reset."""
        return self.get("overflowed").astype(bool)

    def step(
        self,
        duration: float | None = None,
        *,
        steps: int = 1,
        mask: ArrayLike | None = None,
        read: Sequence[str] = (),
        **values: ArrayLike,
    ) -> dict[str, Array]:
        """Sets some fields, takes `steps` steps without the GIL, and returns those that are to be `read`.

        The default duration is the world's timestep. Ctrl-C ends the call with every copy at the same step.
        """
        if operator.index(steps) < 0:
            raise InvalidValueError(f"steps must not be negative, and is {steps}")
        if duration is not None and np.ndim(duration) > 0:
            raise TypeError("the first argument is the step's duration: give an array by its name, as in `controls=`")
        return self._run(mask, False, values, self._timestep if duration is None else duration, steps, read)

    def reset(
        self, mask: ArrayLike | None = None, *, read: Sequence[str] = (), **values: ArrayLike
    ) -> dict[str, Array]:
        """Takes copies back to the world that they were made from, sets some fields, and returns those to be `read`."""
        return self._run(mask, True, values, 0.0, 0, read)

    def set(self, mask: ArrayLike | None = None, **values: ArrayLike) -> None:
        """Sets some fields."""
        self._run(mask, False, values, 0.0, 0, ())

    def get(self, name: str, mask: ArrayLike | None = None) -> Array:
        """One field or sensor."""
        return self._run(mask, False, {}, 0.0, 0, (name,))[name]

    def world(self, index: int) -> World:
        """A copy of one of its worlds, to look into or to replay. An edit of that does not reach the batch."""
        return self._backend.world(range(self._count)[index])

    def state_hashes(self) -> list[int]:
        """Each copy's `World.state_hash`."""
        return self._backend.state_hashes()

    def snapshot(self) -> BatchSnapshot:
        """A snapshot of every copy."""
        return BatchSnapshot(self._template, self._backend.save())

    def restore(self, snapshot: BatchSnapshot) -> None:
        """Goes back to a snapshot of this batch."""
        if not isinstance(snapshot, BatchSnapshot) or snapshot._template is not self._template:
            raise InvalidValueError("the snapshot is not of this batch")
        self._backend.load(snapshot._copies)

    def close(self) -> None:
        """Stops any workers in other processes."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[int, dict[str, Any], Saved]:
        settings = {name: value for name, value in vars(self).items() if name not in ("_backend", "_shapes")}
        return _PICKLE_FORMAT, settings, self._backend.save()

    def __setstate__(self, state: tuple[int, dict[str, Any], Saved]) -> None:
        if state[0] != _PICKLE_FORMAT:
            raise InvalidValueError(f"this batch was pickled in format {state[0]}, by a later release")
        vars(self).update(state[1])
        self._start()
        self._backend.load(state[2])

    def _shape(self, name: str) -> tuple[int, ...]:
        if name not in self._shapes:
            nearest = difflib.get_close_matches(str(name), self._shapes, n=1)
            hint = f": did you mean {nearest[0]!r}?" if nearest else ""
            raise NotFoundError(f"there is no field or sensor {name!r}{hint}")
        return self._shapes[name]

    def _rows(self, name: str, values: ArrayLike, mask: Mask | None) -> Array:
        array, shape = np.asarray(values), self._shape(name)
        if array.dtype.kind not in "fiu":
            raise TypeError(f"{name}: real numbers are needed, not dtype {array.dtype}")
        if array.shape in ((), shape):
            return array[None] if array.ndim > 0 else array
        if array.shape == (self._count, *shape):
            return array if mask is None else array[mask]
        counts = [self._count] if mask is None else [self._count, int(mask.sum())]
        if array.shape != (counts[-1], *shape):
            shapes = " or ".join(str((count, *shape)) for count in counts)
            raise InvalidValueError(f"{name}: the shape must be {shapes}, or {shape} for all, not {array.shape}")
        return array

    def _run(
        self,
        mask: ArrayLike | None,
        resets: bool,
        values: Mapping[str, ArrayLike],
        duration: float,
        steps: int,
        read: Sequence[str],
    ) -> dict[str, Array]:
        selected = None if mask is None else np.asarray(mask)
        if selected is not None and selected.dtype != bool:
            raise TypeError(f"a mask must have dtype bool, not {selected.dtype}")
        if selected is not None and selected.shape != (self._count,):
            raise InvalidValueError(f"a mask's shape must be ({self._count},), not {selected.shape}")
        names = (read,) if isinstance(read, str) else tuple(read)
        for name in names:
            self._shape(name)
        edits = {name: self._rows(name, own, selected) for name, own in values.items()}
        request = Request(None if selected is None else selected.tobytes(), resets, edits, duration, steps, names)
        return dict(zip(names, self._backend.run(request), strict=True))
