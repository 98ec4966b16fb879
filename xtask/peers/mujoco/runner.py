#!/usr/bin/env python3
"""Runs a scene on MuJoCo and writes its states and summary, as in docs/reference/scene-format.md."""

import argparse
import itertools
import json
import math
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import mujoco  # type: ignore[import-not-found]  # It publishes no types, so the linters do not install it.
import numpy as np

Json = dict[str, Any]
Array = np.ndarray[Any, np.dtype[np.float64]]

MAX_STEP = 0.002
ZERO = (0.0, 0.0, 0.0)
ACTIONS = ("set_force", "set_gravity")
JOINTS = {
    "spherical": mujoco.mjtJoint.mjJNT_BALL,
    "revolute": mujoco.mjtJoint.mjJNT_HINGE,
    "prismatic": mujoco.mjtJoint.mjJNT_SLIDE,
}
# In rising priority: a pair uses the later of its two modes.
COMBINE: dict[str, Callable[[float, float], float]] = {
    "average": lambda a, b: (a + b) / 2,
    "min": min,
    "multiply": lambda a, b: a * b,
    "max": max,
}


def unsupported(what: str) -> NoReturn:
    print(f"unsupported: {what}", file=sys.stderr)
    sys.exit(3)


def is_plain(joint: Json) -> bool:
    """Whether a joint is of a kind that this runner builds, with no limit, spring or motor."""
    return joint["kind"] in {"fixed", *JOINTS} and joint.keys() <= {"kind", "bodies", "name", "anchor", "axis"}


def check_support(scene: Json) -> None:
    bodies = scene["bodies"]
    shapes = [shape for body in bodies for shape in body.get("shapes", [])]
    materials = [scene["materials"][shape["material"]] for shape in shapes if "material" in shape]
    lacking = {
        "formats other than 1": scene.get("format", 1) != 1,
        "restitution": any(m.get("restitution") for m in materials),
        "material flags": any(set(m.get("flags", [])) - {"IMPROVED_PATCH_FRICTION"} for m in materials),
        "unequal frictions": any(m.get("static_friction", 0.5) != m.get("dynamic_friction", 0.5) for m in materials),
        "meshes": any("mesh" in shape or "height_field" in shape for shape in shapes),
        "cylinders": any("cylinder" in shape for shape in shapes),
        "some of these joints": any(not is_plain(joint) for joint in scene.get("joints", [])),
        "triggers": any(shape.get("trigger") for shape in shapes),
        "contact offsets": any(s.get("rest_offset") or s.get("contact_offset", 0.02) != 0.02 for s in shapes),
        "kinematic bodies": any(body.get("kind") == "kinematic" for body in bodies),
        "damping": any(body.get("linear_damping") or body.get("angular_damping") for body in bodies),
        "filter rules": scene.get("filter"),
        "CCD": scene.get("ccd_passes"),
        "some of these actions": any(action.keys() - {"step", *ACTIONS} for action in scene.get("actions", [])),
    }
    if needed := [what for what, used in lacking.items() if used]:
        unsupported(", ".join(needed))


# Quaternions below are in MuJoCo's order, w first.


def rotation(entry: Json) -> Array:
    x, y, z, w = entry.get("rotation", (0, 0, 0, 1))
    unit: Array = np.array([w, x, y, z]) / math.hypot(w, x, y, z)
    return unit


def multiply(a: Array, b: Array) -> Array:
    product = np.empty(4)
    mujoco.mju_mulQuat(product, a, b)
    return product


def z_onto(direction: Sequence[float]) -> Array:
    turn = np.empty(4)
    mujoco.mju_quatZ2Vec(turn, np.array(direction, float))
    return turn


def undo_rotation(body: Json) -> Array:
    return rotation(body) * (1, -1, -1, -1)


def local_direction(body: Json, direction: Sequence[float] | Array) -> Array:
    local = np.empty(3)
    mujoco.mju_rotVecQuat(local, np.array(direction, float), undo_rotation(body))
    return local


def local_point(body: Json, point: Sequence[float]) -> Array:
    return local_direction(body, np.subtract(point, body.get("position", ZERO)))


def forest(scene: Json) -> Iterator[tuple[Json, Json, Json]]:
    """Each body, its parent and the joint between them, parents first. A root's parent and joint are empty."""
    bodies = {body["name"]: body for body in scene["bodies"]}
    links = defaultdict(list)
    for joint in scene.get("joints", []):
        for own, other in itertools.permutations(joint["bodies"]):
            links[own].append((bodies[other], joint))
    static = {name for name, body in bodies.items() if body.get("kind") == "static"}
    seen = set(static)
    for root in sorted(bodies.values(), key=lambda body: body["name"] not in static):
        if root["name"] in seen and root["name"] not in static:
            continue
        seen.add(root["name"])
        queue: deque[tuple[Json, Json, Json]] = deque([(root, {}, {})])
        while queue:
            yield queue[0]
            body, _, inward = queue.popleft()
            for child, joint in links[body["name"]]:
                if joint is not inward:
                    if child["name"] in seen:
                        unsupported("joints that form a loop")
                    seen.add(child["name"])
                    queue.append((child, body, joint))


def add_geom(spec: mujoco.MjSpec, body: mujoco.MjsBody, shape: Json) -> mujoco.MjsGeom:
    kinds = mujoco.mjtGeom
    geom = body.add_geom(name=f"{body.name}/{len(body.geoms)}", pos=shape.get("position", ZERO), quat=rotation(shape))
    geom.density = shape.get("density", 1000)
    if "sphere" in shape:
        geom.type, geom.size = kinds.mjGEOM_SPHERE, (shape["sphere"], 0, 0)
    elif "box" in shape:
        geom.type, geom.size = kinds.mjGEOM_BOX, shape["box"]
    elif "capsule" in shape:
        geom.type, geom.size = kinds.mjGEOM_CAPSULE, (shape["capsule"]["radius"], shape["capsule"]["half_height"], 0)
        geom.quat = multiply(geom.quat, z_onto((0, 1, 0)))
    elif "plane" in shape:
        geom.type, geom.size = kinds.mjGEOM_PLANE, (0, 0, 1)
        geom.quat = multiply(geom.quat, z_onto(shape["plane"]))
    else:
        points = np.ravel(shape["hull"])
        spec.add_mesh(name=geom.name, uservert=points, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX)
        geom.type, geom.meshname = kinds.mjGEOM_MESH, geom.name
    return geom


def set_friction(spec: mujoco.MjSpec, groups: dict[tuple[float, str], list[mujoco.MjsGeom]], scene: Json) -> None:
    """MuJoCo takes the larger of two frictions, so the pairs that combine otherwise are listed one by one."""
    for (friction, _), geoms in groups.items():
        for geom in geoms:
            geom.friction[0], geom.condim = friction, 3 if friction else 1
    static = {body["name"] for body in scene["bodies"] if body.get("kind") == "static"}
    jointed = [set(joint["bodies"]) for joint in scene.get("joints", [])]
    for one, other in itertools.combinations_with_replacement(groups, 2):
        friction = COMBINE[max(one[1], other[1], key=list(COMBINE).index)](one[0], other[0])
        if friction == max(one[0], other[0]):
            continue
        first, second = groups[one], groups[other]
        for a, b in itertools.combinations(first, 2) if one == other else itertools.product(first, second):
            owners = {a.parent.name, b.parent.name}
            if len(owners) == 2 and not owners <= static and owners not in jointed:
                pair = spec.add_pair(geomname1=a.name, geomname2=b.name, solref=a.solref, solimp=a.solimp)
                pair.friction[:2], pair.condim = friction, 3 if friction else 1


def stiffen(spec: mujoco.MjSpec) -> None:
    """Contact as near to rigid as the step allows, friction that does not creep, and spin that does not grow."""
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.default.geom.solref = (2 * spec.option.timestep, 1)
    spec.default.geom.solimp = (0.999, 0.9999, 0.001, 0.5, 2)
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    spec.option.noslip_iterations = 10


def build(scene: Json, timestep: float, stiff: bool) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.memory = 1 << 30
    spec.option.timestep, spec.option.gravity = timestep, scene.get("gravity", (0, -9.81, 0))
    # Jointed pairs are excluded by name instead, and a run that blows up must show it, not start again.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_FILTERPARENT | mujoco.mjtDisableBit.mjDSBL_AUTORESET
    if stiff:
        stiffen(spec)
    made: dict[str, mujoco.MjsBody] = {}
    groups = defaultdict(list)
    for body, parent, joint in forest(scene):
        node = made[body["name"]] = (made[parent["name"]] if parent else spec.worldbody).add_body(name=body["name"])
        node.pos = local_point(parent, body.get("position", ZERO))
        node.quat = multiply(undo_rotation(parent), rotation(body))
        if joint:
            spec.add_exclude(bodyname1=parent["name"], bodyname2=body["name"])
            if joint["kind"] != "fixed":
                axis = local_direction(body, joint.get("axis", (1, 0, 0)))
                node.add_joint(type=JOINTS[joint["kind"]], pos=local_point(body, joint.get("anchor", ZERO)), axis=axis)
        elif body.get("kind") != "static":
            node.add_freejoint()
        for shape in body.get("shapes", []):
            material = scene["materials"][shape["material"]] if "material" in shape else {}
            key = material.get("dynamic_friction", 0.5), material.get("friction_combine", "average")
            groups[key].append(add_geom(spec, node, shape))
    set_friction(spec, groups, scene)

    from_densities = spec.compile()
    for body in scene["bodies"]:
        for geom in made[body["name"]].geoms if "mass" in body and body.get("kind") != "static" else ():
            geom.density *= body["mass"] / from_densities.body(body["name"]).mass[0]
    return spec.compile()


def set_velocities(model: mujoco.MjModel, data: mujoco.MjData, bodies: list[Json]) -> None:
    """Gives each body its momentum as an impulse, which is exact if the joints allow those velocities."""
    mujoco.mj_fwdPosition(model, data)
    impulse = np.zeros(model.nv)
    for body in bodies:
        index = model.body(body["name"]).id
        axes = data.ximat[index].reshape(3, 3)
        linear = model.body_mass[index] * np.array(body.get("linear_velocity", ZERO), float)
        angular = axes @ (model.body_inertia[index] * (axes.T @ body.get("angular_velocity", ZERO)))
        if linear.any() or angular.any():
            mujoco.mj_applyFT(model, data, linear, angular, data.xipos[index], index, impulse)
    mujoco.mj_solveM(model, data, data.qvel.reshape(1, -1), impulse.reshape(1, -1))


def states(model: mujoco.MjModel, data: mujoco.MjData, bodies: list[Json]) -> Iterator[Json]:
    """A number that is not finite is written as `null`."""
    # A step leaves poses and velocities in the world as they were before it.
    for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
        update(model, data)
    velocity = np.empty(6)
    for body in bodies:
        index = model.body(body["name"]).id
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_BODY, index, velocity, 0)
        values = {
            "position": data.xpos[index],
            "rotation": np.roll(data.xquat[index], -1),
            "linear_velocity": velocity[3:],
            "angular_velocity": velocity[:3],
        }
        numbers = {key: [x if math.isfinite(x) else None for x in v.tolist()] for key, v in values.items()}
        yield {"name": body["name"], **numbers, "sleeping": False}


def apply(model: mujoco.MjModel, data: mujoco.MjData, action: Json) -> None:
    if "set_gravity" in action:
        model.opt.gravity[:] = action["set_gravity"]
    else:
        edit = action["set_force"]
        data.body(edit["body"]).xfrc_applied[:] = [*edit.get("force", ZERO), *edit.get("torque", ZERO)]


def run(args: argparse.Namespace) -> None:
    scene = {"bodies": [], **json.loads(args.scene.read_text(encoding="utf-8"))}
    for index, body in enumerate(scene["bodies"]):
        body.setdefault("name", f"#{index}")
    check_support(scene)
    timestep = scene.get("timestep", 1 / 60)
    substeps = math.ceil(timestep / MAX_STEP - 1e-9)
    try:
        model = build(scene, timestep / substeps, args.stiff)
    except ValueError as error:
        unsupported(" ".join(f"MuJoCo cannot build the scene: {error}".split()))
    data = mujoco.MjData(model)
    if args.threads > 1:
        mujoco.mju_threadpool(data, args.threads - 1)
    moving = [body for body in scene["bodies"] if body.get("kind") != "static"]
    set_velocities(model, data, moving)

    steps = scene.get("steps", 60) if args.steps is None else args.steps
    actions = deque(sorted(scene.get("actions", []), key=lambda action: action["step"]))
    seconds = []
    for step in range(1, steps + 1):
        while actions and actions[0]["step"] <= step:
            apply(model, data, actions.popleft())
        start = time.perf_counter()
        mujoco.mj_step(model, data, substeps)
        seconds.append(time.perf_counter() - start)
        if step == steps or args.states and step % args.states == 0:
            print(json.dumps({"type": "state", "step": step, "bodies": list(states(model, data, moving))}))
    summary = {"type": "summary", "engine": "mujoco", "steps": steps, "threads": args.threads, "reports": 0}
    print(json.dumps({**summary, "step_seconds": sum(seconds), "slowest_step_seconds": max(seconds, default=0)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--states", type=int, default=0)
    parser.add_argument("--no-events", action="store_true", help="changes nothing: no events are written")
    parser.add_argument("--stiff", action="store_true", help="settings for rigid contact instead of the defaults")
    args = parser.parse_args()
    # Otherwise warnings go into the trace and into a log file.
    mujoco.set_mju_user_warning(lambda text: print(f"warning: {text}", file=sys.stderr))
    try:
        run(args)
    except (OSError, KeyError, TypeError, json.JSONDecodeError) as error:
        parser.error(f"{args.scene}: {error!r}")


if __name__ == "__main__":
    main()
