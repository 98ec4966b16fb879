"""Loads the same robot into Carom and into MuJoCo, and turns one's coordinates into the other's."""

import json
import re
import subprocess
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Json = dict[str, Any]
# MuJoCo has no types of its own.
Model = Any


@dataclass(frozen=True)
class Setup:
    """Where the programs and the robots are."""

    command: Path
    runner: Path
    data: Path

    def urdfs(self) -> list[Path]:
        return sorted(path for path in self.data.glob("cmeel.prefix/**/*.urdf") if path.name != "ur3.urdf")

    def mjcfs(self) -> list[Path]:
        return sorted(self.data.glob("gymnasium/envs/mujoco/assets/*.xml"))

    def find(self, name: str) -> Path:
        return next(path for path in self.urdfs() + self.mjcfs() if path.name == name)

    def carom(self, file: Path, **job: object) -> Json:
        """Runs one job of `tests/benches/robots.rs`."""
        text = json.dumps({"file": str(file), **job}, default=lambda array: array.tolist())
        done = subprocess.run([self.runner, "--job"], input=text, stdout=subprocess.PIPE, text=True, check=True)
        answer: Json = json.loads(done.stdout)
        return answer


def urdf_spec(setup: Setup, file: Path, *, shapes: bool) -> Model:
    """MuJoCo refuses an impossible inertia, so it is given Carom's repair of those links, and of no others.

    One with shapes is to be timed, so MuJoCo may fuse its welded links, as it does by default.
    """
    root, read = ET.parse(file).getroot(), setup.carom(file)
    repaired = {name for line in read["warnings"] if "inertia" in line for name in re.findall('"([^"]*)"', line)}
    links = {link["name"]: link for link in read["links"]}
    root[:] = [element for element in root if element.tag in ("link", "joint")]
    for link in root.findall("link"):
        link[:] = [own for own in link if own.tag == "inertial" or (shapes and own.tag == "collision")]
        for mesh in link.iter("mesh"):
            mesh.set("filename", mesh.attrib["filename"].replace("package://", f"{setup.data}/cmeel.prefix/share/"))
        if link.get("name") in repaired or link.find("inertial") is None:
            own = links[link.attrib["name"]]
            link[:] = link.findall("collision")
            inertial = ET.SubElement(link, "inertial")
            ET.SubElement(inertial, "origin", xyz=" ".join(map(str, own["centre"])))
            ET.SubElement(inertial, "mass", value=str(own["mass"]))
            places = {"ixx": 0, "ixy": 1, "ixz": 2, "iyy": 4, "iyz": 5, "izz": 8}
            ET.SubElement(inertial, "inertia", {key: str(own["tensor"][place]) for key, place in places.items()})
    moving = {joint.attrib["name"]: joint for joint in root.findall("joint") if joint.get("type") != "fixed"}
    mimics = {
        name: own for name, joint in moving.items() for own in joint.findall("mimic") if own.get("joint") in moving
    }
    for joint in root.findall("joint"):
        joint[:] = [own for own in joint if own.tag != "mimic"]
    options = {
        "fusestatic": str(shapes).lower(),
        "strippath": "false",
        "balanceinertia": "true",
        "inertiafromgeom": "false",
    }
    ET.SubElement(ET.SubElement(root, "mujoco"), "compiler", options, boundmass="1e-12", boundinertia="1e-14")
    spec = mujoco.MjSpec.from_string(ET.tostring(root, encoding="unicode"))
    for name, mimic in mimics.items():
        spec.joint(name).limited = mujoco.mjtLimited.mjLIMITED_FALSE
        equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=mimic.get("joint"))
        equality.data[:5] = [float(mimic.get("offset", 0)), float(mimic.get("multiplier", 1)), 0, 0, 0]
    return spec


def load(setup: Setup, file: Path) -> Model:
    """With no shapes, if it is a URDF."""
    return (
        urdf_spec(setup, file, shapes=False).compile()
        if file.suffix == ".urdf"
        else mujoco.MjModel.from_xml_path(str(file))
    )


class Layout:
    """Where each of Carom's positions and velocities is among MuJoCo's, whose quaternions begin with w."""

    def __init__(self, model: Model, joints: list[str]) -> None:
        self.positions: list[int] = []
        self.velocities: list[int] = []
        for number, name in enumerate(joints):
            index = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_JOINT, name)
            index = number if index < 0 else index
            order, count = {0: ([0, 1, 2, 4, 5, 6, 3], 6), 1: ([1, 2, 3, 0], 3)}.get(
                int(model.jnt_type[index]), ([0], 1)
            )
            self.positions += [int(model.jnt_qposadr[index]) + place for place in order]
            self.velocities += [int(model.jnt_dofadr[index]) + place for place in range(count)]

    def to_mujoco(self, flat: list[float]) -> Array:
        """Rows of Carom's positions, one after another, as rows of MuJoCo's."""
        return np.array(flat).reshape(-1, len(self.positions))[:, np.argsort(self.positions)]


def link_positions(model: Model, positions: Array) -> Array:
    data = mujoco.MjData(model)
    data.qpos = positions
    mujoco.mj_kinematics(model, data)
    return np.array(data.xipos)


def distance(model: Model, path: Array, reference: Array) -> float:
    """The farthest that any link's centre of mass is from where the reference has it, over some rows of positions."""
    gaps = (
        link_positions(model, own) - link_positions(model, other) for own, other in zip(path, reference, strict=True)
    )
    return max(float(np.linalg.norm(gap, axis=1).max()) for gap in gaps)


def simulate(model: Model, state: tuple[Array, Array], controls: Array, period: float, timestep: float) -> Array:
    """MuJoCo's positions after each period, in which a row of the controls holds."""
    model.opt.timestep = timestep
    data = mujoco.MjData(model)
    data.qpos, data.qvel = state
    path = []
    for row in controls:
        data.ctrl = row
        mujoco.mj_step(model, data, round(period / timestep))
        path.append(data.qpos.copy())
    return np.array(path)
