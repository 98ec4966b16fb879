"""Compares the equations of motion, and a free swing, with MuJoCo's."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import mujoco  # type: ignore[import-not-found]
import numpy as np

from engines import Array, Layout, Model, Setup, distance, load, simulate

AGREEMENT = 1e-4
RANDOM_TREES = 30


def random_trees(*, hinges_only: bool) -> Iterator[Path]:
    """MJCF files of ten bodies that do not collide. They have several joints on a body, and some bodies have none."""
    random = np.random.default_rng(1)

    def numbers(count: int, low: float, high: float) -> str:
        return " ".join(f"{part:.4f}" for part in random.uniform(low, high, count))

    def body(children: list[list[int]], index: int) -> str:
        kinds = [["hinge"], ["hinge"], ["hinge", "hinge"], [], ["slide", "hinge"], ["ball"], ["slide", "ball"]]
        own = kinds[random.integers(3 if hinges_only else len(kinds))]
        joints = "".join(
            f'<joint type="{kind}" axis="{numbers(3, -1, 1)}" pos="{numbers(3, -0.1, 0.1)}" '
            f'armature="{numbers(1, 0.001, 0.02)}"/>'
            for kind in own
        )
        joints = "<freejoint/>" if index == 0 and not hinges_only and random.random() < 0.5 else joints
        kind = random.choice(["box", "capsule", "cylinder", "ellipsoid"])
        geom = (
            f'<geom type="{kind}" size="{numbers(3, 0.03, 0.1)}" pos="{numbers(3, -0.1, 0.1)}" '
            f'euler="{numbers(3, -90, 90)}" contype="0" conaffinity="0"/>'
        )
        inner = "".join(body(children, child) for child in children[index])
        return f'<body pos="{numbers(3, -0.2, 0.2)}" quat="{numbers(4, -1, 1)}">{joints}{geom}{inner}</body>'

    with tempfile.TemporaryDirectory() as folder:
        for number in range(RANDOM_TREES):
            children: list[list[int]] = [[] for _ in range(10)]
            for index in range(1, 10):
                children[random.integers(max(index - 2, 0), index)].append(index)
            file = Path(folder) / f"random-{number}.xml"
            file.write_text(f"<mujoco><worldbody>{body(children, 0)}</worldbody></mujoco>")
            yield file


def random_positions(model: Model, random: np.random.Generator) -> Array:
    """Well within the limits."""
    positions = np.array(model.qpos0)
    mujoco.mj_integratePos(model, positions, random.uniform(-1, 1, model.nv), 1.0)
    for index in np.flatnonzero(model.jnt_limited * (model.jnt_type > 1)):
        positions[model.jnt_qposadr[index]] = np.interp(
            random.uniform(0.2, 0.8), [0, 1], model.jnt_range[index].clip(-7, 7)
        )
    for follower, leader, terms in zip(model.eq_obj1id, model.eq_obj2id, model.eq_data, strict=True):
        positions[model.jnt_qposadr[follower]] = terms[0] + terms[1] * positions[model.jnt_qposadr[leader]]
    return positions


def disagreement(setup: Setup, file: Path) -> float:
    """The worst of the mass matrix, the bias forces and the Jacobians, each as a fraction of its largest entry."""
    model, random = load(setup, file), np.random.default_rng(2)
    if model.nv == 0:
        return 0.0
    layout, data = Layout(model, setup.carom(file)["joints"]), mujoco.MjData(model)
    data.qpos, data.qvel = random_positions(model, random), random.uniform(-2, 2, model.nv)
    mujoco.mj_forward(model, data)
    order = layout.velocities
    ours = setup.carom(file, positions=data.qpos[layout.positions], velocities=data.qvel[order])
    mass = np.zeros((model.nv, model.nv))
    for row, unit in zip(mass, np.eye(model.nv), strict=True):
        mujoco.mj_mulM(model, data, row, unit)
    jacobians = np.zeros((len(ours["links"]), 6, model.nv))
    for number, (link, own) in enumerate(zip(ours["links"], jacobians, strict=True)):
        index = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, link["name"])
        mujoco.mj_jacBody(model, data, own[:3], own[3:], number if index < 0 else index)
    pairs = [
        (ours["mass"], mass[np.ix_(order, order)]),
        (ours["bias"], data.qfrc_bias[order]),
        ([link["jacobian"] for link in ours["links"]], jacobians[:, :, order]),
    ]
    return max(
        float(np.abs(np.ravel(own) - other.ravel()).max() / max(np.abs(other).max(), 1e-3)) for own, other in pairs
    )


def check_equations(setup: Setup) -> bool:
    passed = True
    for name, files in [("URDF", setup.urdfs()), ("MJCF", setup.mjcfs()), ("random", random_trees(hinges_only=False))]:
        errors = sorted((disagreement(setup, file), file.name) for file in files)
        print(f"{len(errors)} {name} files agree with MuJoCo to {errors[-1][0]:.1e} (the worst is {errors[-1][1]})")
        for error, file_name in errors:
            if error > AGREEMENT:
                print(f"  FAIL {file_name}: {error:.1e}")
                passed = False
    return passed


def swing_errors(setup: Setup, file: Path, seconds: float) -> tuple[float, float]:
    """How far Carom on its defaults, and MuJoCo at 2 ms, end from MuJoCo's Runge-Kutta method at 50 microseconds."""
    model = load(setup, file)
    if model.nv == 0:
        return 0.0, 0.0
    layout = Layout(model, setup.carom(file)["joints"])
    state = random_positions(model, np.random.default_rng(3)), np.zeros(model.nv)
    job = {"positions": state[0][layout.positions], "velocities": state[1], "self_collision": False}
    ours = layout.to_mujoco(setup.carom(file, steps=round(60 * seconds), **job)["positions"])[-1:]
    theirs = simulate(model, state, np.zeros((1, model.nu)), seconds, 0.002)
    # The reference's limits and friction are as rigid as its step allows, and so damped that nothing rebounds.
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4
    for softness, impedance in [
        (model.jnt_solref, model.jnt_solimp),
        (model.dof_solref, model.dof_solimp),
        (model.eq_solref, model.eq_solimp),
    ]:
        softness[:], impedance[:, :2] = [2e-4, 30.0], 0.9999
    reference = simulate(model, state, np.zeros((1, model.nu)), seconds, 5e-5)
    return distance(model, ours, reference), distance(model, theirs, reference)


def check_swings(setup: Setup) -> bool:
    errors = np.array([swing_errors(setup, file, 0.5) for file in random_trees(hinges_only=True)])
    (ours, theirs), nearer = np.median(errors, axis=0) * 1e3, int((errors[:, 0] < errors[:, 1]).sum())
    print(
        f"random trees swing for 0.5 s: median error {ours:.3f} mm, MuJoCo {theirs:.3f} mm; "
        f"nearer in {nearer} of {len(errors)}"
    )
    passed = nearer == len(errors)
    robots = [(file.name, *swing_errors(setup, file, 0.5)) for file in setup.urdfs()]
    # A robot that hangs still has no error to compare.
    moving = [own for own in robots if max(own[1:]) > 1e-6]
    behind = [f"{name} ({ours * 1e3:.3f} mm to {theirs * 1e3:.3f})" for name, ours, theirs in moving if ours >= theirs]
    ours, theirs = np.median([own[1:] for own in moving], axis=0) * 1e3
    print(
        f"{len(moving)} URDF robots swing for 0.5 s, into their limits: "
        f"median error {ours:.3f} mm, MuJoCo {theirs:.3f} mm"
    )
    print(f"  MuJoCo is nearer in {len(behind)}: {', '.join(behind)}")
    for name in ["panda.urdf", "ur5_robot.urdf"]:
        ours, theirs = swing_errors(setup, setup.find(name), 1.0)
        print(f"{name} swings for 1 s: error {ours * 1e3:.3f} mm, MuJoCo {theirs * 1e3:.3f} mm")
        passed &= ours < theirs
    return passed and not behind
