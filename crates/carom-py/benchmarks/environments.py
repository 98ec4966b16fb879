"""Times each environment against `mujoco.rollout` on its bare model, and measures what Python adds to it.

Both have 256 copies, one thread and the same random actions. The environment also observes, rewards and resets.
MuJoCo runs whole episodes of the environment's mean length, from the same starts, so that neither lies on the floor.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import carom.envs
import gymnasium
import mujoco
import mujoco.rollout
import numpy as np
from carom._shard import Shard
from carom.typing import Array

NAMES = ("Ant", "HalfCheetah", "Hopper", "Humanoid", "InvertedPendulum", "Walker2d")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


class TimedCopies:
    """Stands in for a shard's native half, and adds up the time that is spent in Rust."""

    def __init__(self, shard: Shard) -> None:
        self.inner, self.seconds = shard._copies, 0.0
        shard._copies = self  # type: ignore[assignment]

    def run(self, *arguments: Any) -> Any:
        began = time.perf_counter()
        result = self.inner.run(*arguments)
        self.seconds += time.perf_counter() - began
        return result


def mujoco_state(positions: Array, velocities: Array) -> Array:
    """Rows of its time, positions and velocities, with w first in a floating base's quaternion."""
    if positions.shape[1] > velocities.shape[1]:
        positions = np.c_[positions[:, :3], positions[:, [6, 3, 4, 5]], positions[:, 7:]]
    return np.asarray(np.c_[np.zeros(len(positions)), positions, velocities])


def speeds(name: str, copies: int, steps: int, repeats: int) -> tuple[float, float, float]:
    """MuJoCo's time for a step of one copy, the environment's, and the part of that which is spent in Rust."""
    envs: Any = gymnasium.make_vec(f"carom/{name}-v5", copies)
    native, space = TimedCopies(envs.batch._backend), envs.single_action_space
    actions = np.random.default_rng(0).uniform(space.low, space.high, (steps, copies, *space.shape))
    model = mujoco.MjModel.from_xml_path(str(envs.task.file))
    theirs, ours = [], []
    for _ in range(repeats):
        envs.reset(seed=0)
        starts = mujoco_state(envs.batch.get("joint_positions"), envs.batch.get("joint_velocities"))
        native.seconds, total, endings = 0.0, 0.0, []
        for row in actions:
            began = time.perf_counter()
            ended = envs.step(row)[2]
            total += time.perf_counter() - began
            endings.append(ended.sum())
        # The call after an ending only resets that copy, so it is no step.
        taken = steps * copies - sum(endings[:-1])
        ours.append((total / taken, native.seconds / taken))

        length = min(round(taken / max(sum(endings), 1)), steps)
        controls = np.repeat(actions[:length].swapaxes(0, 1), envs.task.frame_skip, axis=1)
        run = partial(mujoco.rollout.rollout, model, mujoco.MjData(model), starts, controls)
        theirs.append(seconds(run) / (length * copies))
    return min(theirs), *min(ours)


def errors(name: str, copies: int) -> tuple[float, float]:
    """Each engine's median error in one step, against itself at a twentieth of the step, in radians or metres."""
    envs: Any = gymnasium.make_vec(f"carom/{name}-v5", copies)
    envs.action_space.seed(0)
    envs.reset(seed=0)
    for _ in range(40):
        envs.step(envs.action_space.sample())
    batch, actions, read = envs.batch, envs.action_space.sample().astype(float), ["joint_positions"]
    starts, snapshot = mujoco_state(batch.get("joint_positions"), batch.get("joint_velocities")), batch.snapshot()
    theirs, ours = [], []
    for parts in (1, 20):
        batch.restore(snapshot)
        ours.append(batch.step(envs.dt / parts, steps=parts, controls=actions, read=read)[read[0]])
        model = mujoco.MjModel.from_xml_path(str(envs.task.file))
        # MuJoCo holds a contact's time constant to twice its step, which must not make the finer run stiffer.
        for softness in (model.geom_solref, model.jnt_solref):
            softness[:, 0] = softness[:, 0].clip(2.0 * model.opt.timestep)
        model.opt.timestep /= parts
        controls = np.repeat(actions[:, None], envs.task.frame_skip * parts, axis=1)
        theirs.append(mujoco.rollout.rollout(model, mujoco.MjData(model), starts, controls)[0][:, -1, 1 : 1 + model.nq])
    first, second = (float(np.median(np.abs(coarse - fine).max(axis=1))) for coarse, fine in (theirs, ours))
    return first, second


def batch_overhead(name: str, runner: str, copies: int, repeats: int) -> float:
    """What `Batch.step` adds to the time of a Rust program that takes the same steps and reads the same state."""
    env: Any = gymnasium.make(f"carom/{name}-v5").unwrapped
    space, steps = env.action_space, 30
    # Short binary fractions pass through JSON unchanged.
    controls = np.round(64 * np.random.default_rng(0).uniform(space.low, space.high, (steps, *space.shape))) / 64
    rows = controls[(np.arange(steps)[:, None] + np.arange(copies)) % steps]
    job = {"file": str(env.task.file), "timestep": env.dt, "substeps": env.task.substeps, "sleep": False}
    job |= {"in_turn": True, "copies": copies, "controls": controls.tolist()}

    def run(batch: carom.Batch) -> None:
        for row in rows:
            batch.step(controls=row, read=("joint_positions", "joint_velocities"))

    ours, theirs = [], []
    for _ in range(repeats):
        batch = carom.Batch(env.task.world, copies)
        ours.append(seconds(partial(run, batch)))
        answer = json.loads(subprocess.check_output([runner, "--job"], input=json.dumps(job), text=True))
        theirs.append(float(answer["seconds"]))
        if answer["hashes"] != batch.state_hashes():
            raise AssertionError("Rust and Python have not taken the same steps")
    return min(ours) / min(theirs) - 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--runner", required=True, help="the built benchmark `robots`")
    parser.add_argument("--copies", type=int, default=256)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    mujoco.set_mju_user_warning(lambda _: None)
    columns = ["environment", "`rollout`, µs", "Carom, µs", "ratio", "Python adds to a batch", "and to the environment"]
    print("|", " | ".join([*columns, "MuJoCo's error", "Carom's error"]), "|\n" + "| --- " * 8 + "|")
    for name in options.names:
        theirs, ours, native = speeds(name, options.copies, options.steps, options.repeats)
        shares = batch_overhead(name, options.runner, options.copies, 3 * options.repeats), ours / native - 1.0
        cells = [name, f"{theirs * 1e6:.1f}", f"{ours * 1e6:.1f}", f"{theirs / ours:.2f}"]
        cells += [f"{share:.0%}" for share in shares] + [f"{error:.0e}" for error in errors(name, options.copies)]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
