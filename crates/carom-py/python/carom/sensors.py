"""What can be read from a world with `World.sense`, or by name from each copy of a `Batch`."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from carom._native import Body, Reader, World
from carom.errors import InvalidValueError


def id_of(body: Body | int | str, world: World) -> int:
    """The id of a body of a world, or of a copy of that."""
    if not isinstance(body, Body):
        return world.body(body).id
    if not body.world._is_akin(world):
        raise InvalidValueError(f"{body!r} belongs to another world")
    return body.id


def _id(body: Body | int | str) -> int:
    return body.id if isinstance(body, Body) else int(body)


class Sensor:
    """A `Field`, an `Imu` or some `Rays`. A body may be given by its id or its name."""

    def _detached(self, world: World) -> Self:
        """The same with ids in the place of bodies, so that it can be sent without their world."""
        raise NotImplementedError

    def _reader(self) -> Reader:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Field(Sensor):
    """A field of some bodies alone, such as the `"contact_forces"` of the feet. A batch can write it too."""

    name: str
    bodies: Sequence[Body | int | str]

    def _detached(self, world: World) -> Self:
        return replace(self, bodies=[id_of(body, world) for body in self.bodies])

    def _reader(self) -> Reader:
        return Reader.of_bodies(self.name, [_id(body) for body in self.bodies])


@dataclass(frozen=True, eq=False)
class Imu(Sensor):
    """An inertial measurement unit, at a pose in a link's frame.

    It reads ten numbers: its mean acceleration in the last step less gravity's, and its angular velocity, both along
    its own axes, and then its quaternion.
    """

    body: Body | int | str
    position: ArrayLike = (0.0, 0.0, 0.0)
    rotation: ArrayLike = (0.0, 0.0, 0.0, 1.0)

    def _detached(self, world: World) -> Self:
        return deepcopy(replace(self, body=id_of(self.body, world)))

    def _reader(self) -> Reader:
        return Reader.imu(_id(self.body), self.position, self.rotation)


@dataclass(frozen=True, eq=False)
class Rays(Sensor):
    """Rays in a body's frame, or else in the world's. `origins` and `directions` are broadcast together.

    Each reads how far it went, in lengths of its direction, or `max_distance` if it hit nothing.
    """

    origins: ArrayLike
    directions: ArrayLike
    _: KW_ONLY
    body: Body | int | str | None = None
    max_distance: float = math.inf
    level: ArrayLike | None = None
    """A world axis. The rays turn with their body only about that."""
    sees_robot: bool = False
    """Whether they hit the other links of their body's articulation. They never hit that body."""

    @classmethod
    def height_scan(
        cls, body: Body | int | str, xs: ArrayLike, ys: ArrayLike, *, above: float = 0.0, max_distance: float = math.inf
    ) -> Self:
        """A level grid of rays that go down from `above` a body's origin, in a world with z up, by x and then y."""
        x, y = np.meshgrid(np.asarray(xs), np.asarray(ys), indexing="ij")
        origins = np.stack([x, y, np.full(x.shape, above)], axis=-1)
        return cls(origins, (0.0, 0.0, -1.0), body=body, max_distance=max_distance, level=(0.0, 0.0, 1.0))

    @classmethod
    def depth_camera(
        cls,
        body: Body | int | str | None,
        width: int,
        height: int,
        *,
        field_of_view: float = 1.0,
        position: ArrayLike = (0.0, 0.0, 0.0),
        forward: ArrayLike = (1.0, 0.0, 0.0),
        up: ArrayLike = (0.0, 0.0, 1.0),
        max_distance: float = math.inf,
    ) -> Self:
        """A pinhole camera. It reads depths along `forward`, top row first. `field_of_view` is from top to bottom."""
        right = np.cross(np.asarray(forward, float), np.asarray(up, float))
        if not (min(width, height) > 0 and 0.0 < field_of_view < math.pi and np.linalg.norm(right) > 0.0):
            raise InvalidValueError("a camera needs pixels, a field of view under π, and an up that is not forward")
        ahead, right = (axis / np.linalg.norm(axis) for axis in (np.asarray(forward, float), right))
        pixel = 2.0 * math.tan(field_of_view / 2.0) / height
        across, down = ((np.arange(count) - (count - 1) / 2.0) * pixel for count in (width, height))
        directions = ahead + across[:, None] * right + down[:, None, None] * np.cross(ahead, right)
        return cls(position, directions, body=body, max_distance=max_distance, sees_robot=True)

    def _detached(self, world: World) -> Self:
        return deepcopy(replace(self, body=None if self.body is None else id_of(self.body, world)))

    def _reader(self) -> Reader:
        origins, directions = np.broadcast_arrays(self.origins, self.directions)
        body = None if self.body is None else _id(self.body)
        return Reader.rays(origins, directions, self.max_distance, body, self.level, self.sees_robot)
