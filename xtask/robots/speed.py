"""Times copies of a Panda, a Go1 and a G1 beside `mujoco.rollout`, on one thread, at no worse an error.

Each follows sine waves under PD control, with new targets at 50 Hz. The error is the farthest that a link ever is from
the reference, which is MuJoCo at 50 microseconds with contacts and friction as rigid as that allows.
"""

import copy
import time
from dataclasses import dataclass

import mujoco  # type: ignore[import-not-found]
import numpy as np
from mujoco import rollout

from engines import Array, Json, Layout, Model, Setup, distance, simulate, urdf_spec

PERIOD = 0.02
STEPS = 50
TIMESTEP = 0.002
FRICTION = 1.0


@dataclass(frozen=True)
class Task:
    """A robot. A joint takes its position, its wave's size and its gains from the first key that is in its name."""

    name: str
    file: str
    floats: bool
    joints: dict[str, tuple[float, float, float, float]]


PANDA = Task(
    "Panda",
    "panda.urdf",
    False,
    {
        "finger": (0.02, 0.0, 1000, 20),
        "joint1": (0.0, 0.4, 4500, 450),
        "joint2": (-0.5, 0.3, 4500, 450),
        "joint3": (0.0, 0.3, 3500, 350),
        "joint4": (-2.0, 0.3, 3500, 350),
        "joint6": (1.6, 0.3, 2000, 200),
        "": (0.5, 0.3, 2000, 200),
    },
)
GO1 = Task("Go1", "go1.urdf", True, {"thigh": (0.8, 0.1, 100, 3), "calf": (-1.6, -0.2, 100, 3), "": (0.0, 0.0, 100, 3)})
G1 = Task(
    "G1",
    "g1_29dof_rev_1_0.urdf",
    True,
    {
        "hip_pitch": (-0.2, -0.05, 500, 20),
        "knee": (0.4, 0.1, 500, 20),
        "ankle_pitch": (-0.2, -0.05, 500, 20),
        "left_shoulder_roll": (0.3, 0.1, 100, 5),
        "right_shoulder_roll": (-0.3, -0.1, 100, 5),
        "elbow": (0.8, 0.3, 100, 5),
        "wrist": (0.0, 0.0, 20, 1),
        "": (0.0, 0.0, 500, 20),
    },
)


class Trial:
    """A task in both engines: MuJoCo's model, start and controls, and Carom's job."""

    def __init__(self, setup: Setup, task: Task) -> None:
        self.file = setup.find(task.file)
        spec = urdf_spec(setup, self.file, shapes=True)
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        names = [joint.name for joint in spec.joints]
        rows = np.array([next(row for key, row in task.joints.items() if key in name) for name in names], dtype=float)
        for name, (_, _, stiffness, damping) in zip(names, rows, strict=True):
            spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=stiffness, kv=damping)
        if task.floats:
            spec.worldbody.first_body().add_freejoint(name="base")
            spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], name="floor")
        self.start = np.concatenate([[0, 0, 2, 1, 0, 0, 0] if task.floats else [], rows[:, 0]])
        self.model = self.settle(spec, floats=task.floats)
        # A force that is clamped spoils the accuracy of MuJoCo's implicit damping, so neither engine has a limit.
        self.model.jnt_actfrclimited[:] = False
        self.layout = Layout(self.model, setup.carom(self.file, free=task.floats)["joints"])
        self.controls = rows[:, 0] + np.outer(np.sin(np.pi * PERIOD * np.arange(STEPS)) ** 2, rows[:, 1])
        targets = np.tile(self.start, (STEPS, 1))
        targets[:, -len(rows) :] = self.controls
        gains = np.vstack([np.zeros((6 * task.floats, 2)), rows[:, 2:]])[self.layout.velocities]
        self.job: Json = {
            "free": task.floats,
            "floor": FRICTION if task.floats else None,
            "positions": self.start[self.layout.positions],
            "velocities": np.zeros(self.model.nv),
            "stiffness": gains[:, 0],
            "damping": gains[:, 1],
            "targets": targets[:, self.layout.positions],
        }

    def settle(self, spec: Model, *, floats: bool) -> Model:
        """Excludes the links that overlap at the start, as Carom does, and lowers the robot onto its floor."""
        model = spec.copy().compile()
        data = mujoco.MjData(model)
        data.qpos = self.start
        mujoco.mj_forward(model, data)
        for pair in sorted({tuple(sorted(model.geom_bodyid[contact.geom])) for contact in data.contact}):
            spec.add_exclude(bodyname1=model.body(pair[0]).name, bodyname2=model.body(pair[1]).name)
        if floats:
            floor = model.geom("floor").id
            self.start[2] -= min(
                mujoco.mj_geomDistance(model, data, floor, own, 9, None) for own in range(model.ngeom) if own != floor
            )
        return spec.compile()

    def reference(self) -> Array:
        model = copy.copy(self.model)
        model.opt.cone, model.opt.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        for softness, impedance in [
            (model.geom_solref, model.geom_solimp),
            (model.dof_solref, model.dof_solimp),
            (model.eq_solref, model.eq_solimp),
        ]:
            softness[:], impedance[:, :2] = [5e-4, 1.0], 0.999
        return simulate(model, (self.start, np.zeros(model.nv)), self.controls, PERIOD, 5e-5)

    def time_mujoco(self, copies: int) -> tuple[Array, float]:
        model, each = self.model, round(PERIOD / TIMESTEP)
        model.opt.timestep = TIMESTEP
        states = np.tile(np.concatenate([[0], self.start, np.zeros(model.nv)]), (copies, 1))
        controls = np.tile(np.repeat(self.controls, each, axis=0), (copies, 1, 1))
        began = time.perf_counter()
        paths, _ = rollout.rollout(model, mujoco.MjData(model), states, controls)
        return paths[0, each - 1 :: each, 1 : 1 + model.nq], time.perf_counter() - began

    def time_carom(self, setup: Setup, copies: int, substeps: int) -> tuple[Array, float]:
        answer = setup.carom(
            self.file, steps=STEPS, timestep=PERIOD, substeps=substeps, copies=copies, sleep=False, **self.job
        )
        return self.layout.to_mujoco(answer["positions"]), answer["seconds"]


def check_speed(setup: Setup, copies: int, repeats: int) -> bool:
    print(
        "| robot | MuJoCo's error | its speed | Carom's substeps | its error | its speed "
        "| ratio | ratio at 4 substeps |"
    )
    print("| --- " * 8 + "|")
    passed = True
    for task in [PANDA, GO1, G1]:
        trial = Trial(setup, task)
        reference = trial.reference()
        theirs = distance(trial.model, trial.time_mujoco(1)[0], reference)
        errors = {
            count: distance(trial.model, trial.time_carom(setup, 1, count)[0], reference)
            for count in (1, 2, 3, 4, 6, 8, 16)
        }
        substeps = next((count for count, error in errors.items() if error <= theirs), 16)
        runs = [
            (trial.time_mujoco(copies), trial.time_carom(setup, copies, substeps), trial.time_carom(setup, copies, 4))
            for _ in range(repeats)
        ]
        rates = [copies * STEPS * PERIOD / min(run[1] for run in column) for column in zip(*runs, strict=True)]
        print(
            f"| {task.name} | {theirs * 1e3:.2f} mm | {rates[0]:.0f} | {substeps} "
            f"| {errors[substeps] * 1e3:.2f} mm | {rates[1]:.0f} "
            f"| {rates[1] / rates[0]:.2f} | {rates[2] / rates[0]:.2f} |"
        )
        passed &= errors[substeps] <= theirs and rates[1] >= rates[0]
    return passed
