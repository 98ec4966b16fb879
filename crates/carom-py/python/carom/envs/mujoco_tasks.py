"""Gymnasium's MuJoCo tasks, on its own model files, with the keywords, spaces, rewards and endings of version 5.

Gymnasium's documentation defines each task. Its observations are in MuJoCo's layout, where a quaternion has w first
and a spatial vector has its angular part first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from math import inf
from pathlib import Path
from typing import ClassVar
from xml.etree import ElementTree

import numpy as np
from numpy.random import Generator

from carom import Field, Robot, Sensor, World
from carom.envs.task import Info, Outcome, State, Task, uniform
from carom.typing import Array, Mask

_W_FIRST, _W_LAST, _ANGULAR_FIRST = [6, 3, 4, 5], [4, 5, 6, 3], [3, 4, 5, 0, 1, 2]


def _within(values: Array, bounds: tuple[float, float]) -> Mask:
    return (bounds[0] < values) & (values < bounds[1])


def _squared(rows: Array) -> Array:
    return np.square(rows).reshape(len(rows), -1).sum(axis=1)  # type: ignore[no-any-return]


def _spatial(rows: Array) -> Array:
    return rows[..., _ANGULAR_FIRST].reshape(len(rows), -1)


@dataclass(kw_only=True)
class _MujocoTask(Task):
    xml_file: str | Path
    """One of Gymnasium's by its name, or any other by its path."""
    frame_skip: int
    """How many of the file's timesteps make one step."""
    substeps: int = 4
    """The world's. A task has fewer than the usual four only where those are still more accurate than MuJoCo is."""

    has_normal_velocity_noise: ClassVar[bool] = False

    def __post_init__(self) -> None:
        own = Path(str(files("gymnasium"))) / "envs" / "mujoco" / "assets" / self.xml_file
        self.file = own if own.exists() and str(self.xml_file)[0] != "." else Path(self.xml_file).expanduser()
        super().__init__()
        self._is_floating = len(self.initial_positions) > len(self._limits)
        # MuJoCo starts from each joint's reference, even where its limits forbid that.
        self.initial_positions = self._mujoco_positions(self.initial_positions[None].copy())[0]
        for joint in self.world.articulations[0].joints.values():
            if joint.kind in ("hinge", "slide"):
                self.initial_positions[joint.positions] = joint.reference

    def build(self) -> World:
        robot = Robot(str(self.file))
        options = ElementTree.parse(str(self.file)).findall("option[@timestep]")
        self.timestep = float(options[-1].attrib["timestep"] if options else 0.002) * self.frame_skip
        # A sleeping robot would lose the slow motion that a policy may steer by.
        world = World(gravity=robot.gravity, substeps=self.substeps, sleep=False)
        world.add_robot(robot)
        return world

    def _mujoco_positions(self, positions: Array) -> Array:
        if self._is_floating:
            positions = positions.copy()
            positions[:, 3:7] = positions[:, _W_FIRST]
        return positions

    def initial_state(self, generators: Sequence[Generator]) -> State:
        scale, count, degrees = self.reset_noise_scale, len(self.initial_positions), len(self._limits)
        if self.has_normal_velocity_noise:
            noise = uniform(generators, scale, count)
            velocities = scale * np.array([generator.standard_normal(degrees) for generator in generators])
        else:
            noise = uniform(generators, scale, count + degrees)
            noise, velocities = noise[:, :count], noise[:, count:]
        positions = self.initial_positions + noise
        if self._is_floating:
            positions[:, 3:7] = positions[:, _W_LAST]
        return {"joint_positions": positions, "joint_velocities": velocities}


@dataclass(kw_only=True)
class InvertedPendulum(_MujocoTask):
    xml_file: str | Path = "inverted_pendulum.xml"
    frame_skip: int = 2
    reset_noise_scale: float = 0.01

    def evaluate(self, before: State, actions: Array, after: State) -> Outcome:
        is_upright = np.abs(after["joint_positions"][:, 1]) <= 0.2
        return Outcome(is_upright.astype(float), ~is_upright, {"reward_survive": is_upright.astype(int)})


@dataclass(kw_only=True)
class _Runner(_MujocoTask):
    """One that earns its speed along x, less the cost of its controls."""

    forward_reward_weight: float = 1.0
    ctrl_cost_weight: float
    exclude_current_positions_from_observation: bool = True

    def _place(self, state: State) -> Array:
        """Where it is on the ground."""
        return state["joint_positions"][:, :1]

    def _parts(self, state: State) -> list[Array]:
        """What it observes after its positions."""
        return [state["joint_velocities"]]

    def observe(self, state: State) -> Array:
        skipped = (1 + self._is_floating) * self.exclude_current_positions_from_observation
        return np.concatenate([self._mujoco_positions(state["joint_positions"])[:, skipped:], *self._parts(state)], 1)

    def reset_info(self, state: State) -> Info:
        return {"x_position": state["joint_positions"][:, 0]}

    def evaluate(self, before: State, actions: Array, after: State) -> Outcome:
        velocity = (self._place(after) - self._place(before)) / self.timestep
        forward, control = self.forward_reward_weight * velocity[:, 0], self.ctrl_cost_weight * _squared(actions)
        info = self.reset_info(after) | dict(zip(("x_velocity", "y_velocity"), velocity.T, strict=False))
        return Outcome(forward - control, False, info | {"reward_forward": forward, "reward_ctrl": -control})


@dataclass(kw_only=True)
class HalfCheetah(_Runner):
    xml_file: str | Path = "half_cheetah.xml"
    substeps: int = 2
    frame_skip: int = 5
    ctrl_cost_weight: float = 0.1
    reset_noise_scale: float = 0.1

    has_normal_velocity_noise = True


@dataclass(kw_only=True)
class _Survivor(_Runner):
    """One that also earns for each step that it stays healthy."""

    healthy_reward: float = 1.0
    terminate_when_unhealthy: bool = True
    healthy_z_range: tuple[float, float]

    def _is_healthy(self, state: State) -> Mask:
        return _within(state["joint_positions"][:, 1 + self._is_floating], self.healthy_z_range)

    def evaluate(self, before: State, actions: Array, after: State) -> Outcome:
        outcome, is_healthy = super().evaluate(before, actions, after), self._is_healthy(after)
        outcome.info["reward_survive"] = survival = is_healthy * self.healthy_reward
        return Outcome(outcome.reward + survival, ~is_healthy & self.terminate_when_unhealthy, outcome.info)


@dataclass(kw_only=True)
class Walker2d(_Survivor):
    xml_file: str | Path = "walker2d_v5.xml"
    frame_skip: int = 4
    ctrl_cost_weight: float = 1e-3
    reset_noise_scale: float = 5e-3
    healthy_z_range: tuple[float, float] = (0.8, 2.0)
    healthy_angle_range: tuple[float, float] = (-1.0, 1.0)

    def _parts(self, state: State) -> list[Array]:
        return [state["joint_velocities"].clip(-10.0, 10.0)]

    def _is_healthy(self, state: State) -> Mask:
        return super()._is_healthy(state) & _within(state["joint_positions"][:, 2], self.healthy_angle_range)

    def reset_info(self, state: State) -> Info:
        rise = state["joint_positions"][:, 1] - self.initial_positions[1]
        return super().reset_info(state) | {"z_distance_from_origin": rise}


@dataclass(kw_only=True)
class Hopper(Walker2d):
    xml_file: str | Path = "hopper.xml"
    healthy_z_range: tuple[float, float] = (0.7, inf)
    healthy_angle_range: tuple[float, float] = (-0.2, 0.2)
    healthy_state_range: tuple[float, float] = (-100.0, 100.0)

    def _is_healthy(self, state: State) -> Mask:
        rest = np.concatenate([state["joint_positions"][:, 2:], state["joint_velocities"]], axis=1)
        return super()._is_healthy(state) & np.logical_and.reduce(_within(rest, self.healthy_state_range), axis=1)  # type: ignore[no-any-return]


@dataclass(kw_only=True)
class _Floating(_Survivor):
    """One with a free base, which also pays for its contacts."""

    frame_skip: int = 5
    contact_cost_weight: float
    include_cfrc_ext_in_observation: bool = True

    def _contact_cost(self, state: State) -> Array:
        raise NotImplementedError

    def reset_info(self, state: State) -> Info:
        x, y = state["joint_positions"][:, :2].T
        return {"x_position": x, "y_position": y, "distance_from_origin": np.sqrt(x * x + y * y)}

    def evaluate(self, before: State, actions: Array, after: State) -> Outcome:
        outcome, cost = super().evaluate(before, actions, after), self._contact_cost(after)
        return Outcome(outcome.reward - cost, outcome.terminated, outcome.info | {"reward_contact": -cost})


@dataclass(kw_only=True)
class Ant(_Floating):
    xml_file: str | Path = "ant.xml"
    substeps: int = 2
    ctrl_cost_weight: float = 0.5
    contact_cost_weight: float = 5e-4
    reset_noise_scale: float = 0.1
    healthy_z_range: tuple[float, float] = (0.2, 1.0)
    contact_force_range: tuple[float, float] = (-1.0, 1.0)
    main_body: int | str = 1
    """The link whose speed counts, by its name or by MuJoCo's number."""

    has_normal_velocity_noise = True
    read = ("joint_positions", "joint_velocities", "link_wrenches", "main_body")

    def sensors(self) -> Mapping[str, Sensor]:
        links = self.world.articulations[0].links
        body = links[self.main_body] if isinstance(self.main_body, str) else list(links.values())[self.main_body]
        return {"main_body": Field("positions", [body])}

    def _place(self, state: State) -> Array:
        return state["main_body"][:, 0, :2]

    def _parts(self, state: State) -> list[Array]:
        forces = _spatial(state["link_wrenches"]).clip(*self.contact_force_range)
        return [state["joint_velocities"], *[forces] * self.include_cfrc_ext_in_observation]

    def _is_healthy(self, state: State) -> Mask:
        height = state["joint_positions"][:, 2]
        return (self.healthy_z_range[0] <= height) & (height <= self.healthy_z_range[1])

    def _contact_cost(self, state: State) -> Array:
        return self.contact_cost_weight * _squared(state["link_wrenches"].clip(*self.contact_force_range))


@dataclass(kw_only=True)
class Humanoid(_Floating):
    xml_file: str | Path = "humanoid.xml"
    forward_reward_weight: float = 1.25
    ctrl_cost_weight: float = 0.1
    contact_cost_weight: float = 5e-7
    contact_cost_range: tuple[float, float] = (-inf, 10.0)
    healthy_reward: float = 5.0
    healthy_z_range: tuple[float, float] = (1.0, 2.0)
    reset_noise_scale: float = 1e-2
    include_cinert_in_observation: bool = True
    include_cvel_in_observation: bool = True
    include_qfrc_actuator_in_observation: bool = True

    read = (
        *("joint_positions", "joint_velocities", "joint_efforts", "tendon_lengths", "tendon_velocities"),
        *("centres_of_mass", "link_inertias", "link_velocities", "link_wrenches"),
    )

    def _place(self, state: State) -> Array:
        return state["centres_of_mass"][:, 0, :2]

    def _parts(self, state: State) -> list[Array]:
        inertias = state["link_inertias"]
        return [
            state["joint_velocities"],
            *[inertias.reshape(len(inertias), -1)] * self.include_cinert_in_observation,
            *[_spatial(state["link_velocities"])] * self.include_cvel_in_observation,
            *[state["joint_efforts"][:, 6:]] * self.include_qfrc_actuator_in_observation,
            *[_spatial(state["link_wrenches"])] * self.include_cfrc_ext_in_observation,
        ]

    def _contact_cost(self, state: State) -> Array:
        return (self.contact_cost_weight * _squared(state["link_wrenches"])).clip(*self.contact_cost_range)

    def reset_info(self, state: State) -> Info:
        tendons = {"tendon_length": state["tendon_lengths"], "tendon_velocity": state["tendon_velocities"]}
        return super().reset_info(state) | tendons
