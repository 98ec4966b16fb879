"""What a task is: a world, and rules that work on whole arrays, with a row for each copy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from gymnasium.spaces import Box
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from carom import Articulation, Cuboid, InvalidValueError, Plane, Robot, Sensor, World
from carom.typing import Array, Mask

State: TypeAlias = dict[str, Array]
Info: TypeAlias = dict[str, NDArray[Any]]


@dataclass
class Outcome:
    """What a step earned each copy, whether it ended its episode, and what else is to be said of it."""

    reward: Array
    terminated: Mask | bool = False
    info: Info = field(default_factory=dict)


def uniform(generators: Sequence[Generator], scale: ArrayLike, size: int) -> Array:
    """A row of `size` numbers within ±`scale` from each generator, as its own `uniform` would draw them."""
    draws, most = np.empty((len(generators), size)), np.asarray(scale, float)
    for generator, row in zip(generators, draws, strict=True):
        generator.random(out=row)
    draws *= 2.0 * most
    draws -= most
    return draws


def _lift_clear(robot: Articulation) -> None:
    depth, fixed = 20.0, [body for body in robot.world.bodies if body.kind == "static"]
    slab = Cuboid((depth, depth, 1.0), position=(0.0, 0.0, -depth - 1.0))
    lowest = robot.world.query(exclude=fixed).cast(slab, (0.0, 0.0, 1.0), depth)
    if lowest is not None:
        positions = robot.positions.copy()
        for joint in robot.joints.values():
            if joint.kind == "free":
                positions[joint.positions][2] += depth - lowest.distance + 1e-3
        robot.reset(positions)


class Task:
    """Set `file` and write `evaluate`. Everything else has a default.

    A state is a dictionary of the fields and the sensors that are in `read`. A task keeps nothing of an episode itself:
    what it needs, such as a goal, it returns from `initial_state` under a name that is no field's, and then finds in
    each state.
    """

    file: str | PathLike[str] | None = None
    """A URDF or an MJCF file."""
    free_base: bool | None = None
    floor: bool = False
    """Whether to add a floor at z = 0. A floating robot that would be in it is lifted clear."""
    timestep: float = 0.02
    """Unless this is changed, a `build` of the task's own decides it."""
    read: Sequence[str] = ("joint_positions", "joint_velocities")
    reset_noise_scale: float = 0.0

    def __init__(self, **settings: Any) -> None:
        """A keyword replaces the class's attribute of that name."""
        for name, value in settings.items():
            if not hasattr(self, name) or callable(getattr(self, name)):
                raise TypeError(f"{type(self).__name__} has no setting {name!r}")
            setattr(self, name, value)
        self.world = self.build()
        if self.timestep != Task.timestep or self.world.timestep == np.float32(self.timestep):
            self.world.timestep = self.timestep
        else:
            self.timestep = self.world.timestep
        self.initial_positions = self.world.get("joint_positions")
        self._limits = self.world.get("max_forces")
        robots = self.world.articulations
        self._control_ranges = np.concatenate([np.empty((0, 2)), *(robot.control_ranges for robot in robots)])
        joints = [joint for robot in robots for joint in robot.joints.values()]
        counts = [joint.velocities.stop - joint.velocities.start for joint in joints]
        self._driven = np.flatnonzero(np.repeat([own.kind != "free" and not own.is_follower for own in joints], counts))

    def build(self) -> World:
        """The world that each episode starts from."""
        if self.file is None:
            raise InvalidValueError(f"{type(self).__name__} needs a `file`, or a `build` of its own")
        robot = Robot(self.file, free_base=self.free_base)
        world = World(gravity=robot.gravity, timestep=self.timestep)
        own = world.add_robot(robot)
        if self.floor:
            _lift_clear(own)
            world.add_body(Plane((0.0, 0.0, 1.0)), kind="static")
        return world

    def sensors(self) -> Mapping[str, Sensor]:
        """The sensors that `read` may name."""
        return {}

    def action_space(self) -> Box:
        """The actuators' controls or, if there are none, each driven joint's force as a share of its greatest."""
        if len(self._control_ranges) > 0:
            return Box(*self._control_ranges.T.astype(np.float32))
        return Box(-1.0, 1.0, self._driven.shape)

    def commands(self, state: State, actions: Array) -> Mapping[str, ArrayLike]:
        """The fields to set before a step."""
        if len(self._control_ranges) > 0:
            return {"controls": actions}
        limits, forces = self._limits[self._driven], np.zeros((len(actions), len(self._limits)))
        if not np.isfinite(limits).all():
            raise InvalidValueError("a joint has no greatest force: set max_forces in `build`, or write `commands`")
        forces[:, self._driven] = actions * limits
        return {"joint_forces": forces}

    def initial_state(self, generators: Sequence[Generator]) -> State:
        """The fields to set, and whatever else is to be kept, for an episode from each generator."""
        noise = uniform(generators, self.reset_noise_scale, len(self.initial_positions) + len(self._limits))
        positions, velocities = noise[:, : len(self.initial_positions)], noise[:, len(self.initial_positions) :]
        return {"joint_positions": self.initial_positions + positions, "joint_velocities": velocities}

    def observe(self, state: State) -> Array:
        """The observations. The default is all of the state, flattened."""
        return np.concatenate([own.reshape(len(own), -1) for own in state.values()], axis=1)

    def reset_info(self, state: State) -> Info:
        """What is to be said of an episode as it starts."""
        return {}

    def evaluate(self, before: State, actions: Array, after: State) -> Outcome:
        """What a step has earned."""
        raise NotImplementedError(f"{type(self).__name__} needs an `evaluate`")
