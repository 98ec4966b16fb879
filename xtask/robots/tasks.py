"""What a user would try first, on Carom's default settings: running each file, holding, picking up and standing."""

import json
import subprocess
import tempfile
from pathlib import Path

import mujoco  # type: ignore[import-not-found]
import numpy as np

from engines import Array, Json, Model, Setup, load
from speed import G1, GO1, PANDA, Trial

# A robot that swings from rest may gain this fraction of the kinetic energy that it reaches, beside a microjoule.
ENERGY_GAIN = 0.01
TOP_SPEED = 20.0
LOAD = 3.0
GRIP = 70.0
# From the Panda's hand to the middle of its fingertips, in metres.
REACH = 0.1034


def states(setup: Setup, file: Path, *options: str) -> list[Json]:
    done = subprocess.run(
        [setup.command, "run", file, "--trace", "-", *options], capture_output=True, text=True, check=False
    )
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode != 0 or any(line["type"] == "set_aside" for line in lines):
        raise RuntimeError(f"{file.name}: {done.stderr or 'a body overflowed'}")
    return [line for line in lines if line["type"] == "state"]


def energy_gain(model: Model, run: list[Json]) -> float:
    """By MuJoCo's reckoning, from Carom's joint positions and velocities."""
    data, energies = mujoco.MjData(model), []
    model.opt.enableflags |= mujoco.mjtEnableBit.mjENBL_ENERGY.value
    for state in run:
        for joint in state.get("joints", []):
            own = data.joint(joint["name"].split("/", 1)[1])
            own.qpos, own.qvel = joint["position"], joint["velocity"]
        mujoco.mj_forward(model, data)
        energies.append(data.energy.copy())
    totals = np.sum(energies, axis=1)
    return float(((totals - np.minimum.accumulate(totals)).max() - 1e-6) / (np.max(energies, axis=0)[1] + 1e-9))


def check_files(setup: Setup) -> bool:
    gains, speeds = [], []
    for file in setup.urdfs() + setup.mjcfs():
        run = states(setup, file, "--steps", "600", "--states", "1")
        speeds.append(
            (
                max(float(np.linalg.norm(body["linear_velocity"])) for state in run for body in state["bodies"]),
                file.name,
            )
        )
        gains += [(energy_gain(load(setup, file), run), file.name)] if file.suffix == ".urdf" else []
    print(f"{len(setup.urdfs())} URDF and {len(setup.mjcfs())} MJCF files run for 10 s with no flags")
    print(f"  the fastest link: {max(speeds)[0]:.1f} m/s in {max(speeds)[1]}")
    print("  the most energy gained: " + ", ".join(f"{gain:.2%} in {name}" for gain, name in sorted(gains)[:-4:-1]))
    return max(speeds)[0] < TOP_SPEED and max(gains)[0] < ENERGY_GAIN


def tool(model: Model, positions: Array) -> tuple[Array, Array, Array]:
    """The point between the Panda's fingertips, the way that they point, and the Jacobian of both."""
    data = mujoco.MjData(model)
    data.qpos = positions
    mujoco.mj_forward(model, data)
    hand, jacobian = data.body("panda_hand"), np.zeros((6, model.nv))
    axes = hand.xmat.reshape(3, 3)
    mujoco.mj_jac(model, data, jacobian[:3], jacobian[3:], hand.xpos + REACH * axes[:, 2], hand.id)
    return hand.xpos + REACH * axes[:, 2], axes, jacobian


def check_holding(setup: Setup) -> bool:
    trial, model = Trial(setup, PANDA), load(setup, setup.find(PANDA.file))
    stiffness, rest, data = trial.job["stiffness"], trial.start.copy(), mujoco.MjData(model)
    for _ in range(100):
        data.qpos = rest
        mujoco.mj_forward(model, data)
        rest = trial.start - (data.qfrc_bias + LOAD * 9.81 * tool(model, rest)[2][2]) / stiffness
    job = {**trial.job, "targets": [], "load": {"link": "panda_hand", "mass": LOAD, "centre": [0, 0, REACH]}}
    path = trial.layout.to_mujoco(setup.carom(trial.file, steps=600, **job)["positions"])
    error = max(float(np.linalg.norm(tool(model, own)[0] - tool(model, rest)[0])) for own in path[120:])
    sag = np.linalg.norm(tool(model, trial.start)[0] - tool(model, rest)[0])
    print(
        f"a Panda holds 3 kg within {error * 1e3:.4f} mm of where its gains put it, {sag * 1e3:.1f} mm from its target"
    )
    return error < 2e-4


def reach_for(model: Model, point: list[float]) -> Array:
    """The Panda's positions with its fingertips at a point, straight down and open along y."""
    positions = np.array([0, 0.3, 0, -2.2, 0, 2.5, 0.8, 0.04, 0.04])
    for _ in range(100):
        place, axes, jacobian = tool(model, positions)
        turn = 0.5 * np.cross(axes.T, np.diag([1.0, -1.0, -1.0])).sum(axis=0)
        positions[:7] += 0.5 * np.linalg.pinv(jacobian[:, :7]) @ np.concatenate([point - place, turn])
    return positions


def check_picking(setup: Setup) -> bool:
    file = setup.find(PANDA.file)
    model, names = load(setup, file), setup.carom(file)["joints"]
    low, high = reach_for(model, [0.5, 0, 0.025]), reach_for(model, [0.45, 0.2, 0.3])
    gains = [next(row for key, row in PANDA.joints.items() if key in name)[2:] for name in names]

    def drive(step: int, name: str, **settings: float) -> Json:
        return {"step": step, "set_drive": {"joint": f"arm/{name}", "drive": settings}}

    closing = [drive(30, name, stiffness=0, damping=200, force=-GRIP) for name in names[7:]]
    lifting = [
        drive(90 + step, name, position=np.interp(np.sin(np.pi * step / 120) ** 2, [0, 1], [low[index], high[index]]))
        for step in range(61)
        for index, name in enumerate(names[:7])
    ]
    drives = {name: {"stiffness": own[0], "damping": own[1]} for name, own in zip(names, gains, strict=True)}
    scene = {
        "gravity": [0, 0, -9.81],
        "steps": 780,
        "bodies": [
            {"name": "floor", "kind": "static", "shapes": [{"plane": [0, 0, 1]}]},
            {"name": "cube", "position": [0.5, 0, 0.025], "shapes": [{"box": [0.025] * 3}]},
        ],
        "robots": [
            {"name": "arm", "file": str(file), "positions": dict(zip(names, low, strict=True)), "drives": drives}
        ],
        "actions": closing + lifting,
    }
    passed = True
    for sleep in [True, False]:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "pick.json").write_text(json.dumps({**scene, "sleep": sleep}))
            run = states(setup, Path(folder) / "pick.json", "--states", "1")
        held = []
        for bodies in ({body["name"]: body for body in state["bodies"]} for state in run[88:]):
            hand, offset = bodies["arm/panda_hand"], np.zeros(3)
            undo = np.roll(hand["rotation"], 1) * [1, -1, -1, -1]
            mujoco.mju_rotVecQuat(offset, np.subtract(bodies["cube"]["position"], hand["position"]), undo)
            held.append(offset)
        slip, height = np.linalg.norm(np.array(held) - held[0], axis=1).max(), run[-1]["bodies"][0]["position"][2]
        print(
            f"it lifts a cube to {height:.3f} m and holds it for 10 s at 70 N, with sleep={sleep}: "
            f"it slips {slip * 1e3:.4f} mm"
        )
        passed &= bool(slip < 1e-4 and height > 0.28)
    return passed


def check_standing(setup: Setup) -> bool:
    passed = True
    for task in [GO1, G1]:
        trial = Trial(setup, task)
        weight = 9.81 * sum(link["mass"] for link in setup.carom(trial.file, free=True)["links"])
        for sleep in [True, False]:
            answer = setup.carom(trial.file, steps=3600, sleep=sleep, **{**trial.job, "targets": []})
            path = trial.layout.to_mujoco(answer["positions"])[:, :3]
            sag, drift = trial.start[2] - path[-1, 2], np.linalg.norm(path[-1] - path[600])
            error = abs(answer["contact_force"][2] / weight - 1)
            print(
                f"a {task.name} stands for 60 s, with sleep={sleep}: it settles {sag * 1e3:.1f} mm, "
                f"moves {drift * 1e3:.4f} mm after "
                f"the first 10 s, and its contact forces are {error:.4%} off its weight"
            )
            passed &= bool(abs(sag) < 0.05 and drift < 1e-3 and error < 0.01)
    return passed
