#!/usr/bin/env python3
"""Measures each engine's worst error against closed form, over masses, headings, step lengths and substep counts."""

import argparse
import itertools
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True

from harness import pages
from harness.builder import Json
from harness.runs import UNSUPPORTED, Runner, named_runner
from harness.tables import table
from harness.vectors import Vec, X, Y, add, cross, dot, length, rotate, sub, times, turn

PAGE = "docs/reference/accuracy.md"
G = 9.81
FRICTION = 0.5
MASSES = (0.01, 1.0, 1000.0)
HEADINGS = tuple(rotate(turn(Y, math.radians(degrees)), X) for degrees in (0, 17, 45))
RATES = (60, 240)
SUBSTEPS = (2, 4, 16)
CRATE = {"box": [0.25, 0.1, 0.25]}
FLOOR = {"name": "floor", "kind": "static", "position": [0, -1, 0], "shapes": [{"box": [20, 1, 20]}]}

States = list[dict[str, Json]]
"""The bodies by name, after each step."""
Simulate = Callable[[float, Json], States]
"""Runs a scene for some seconds."""


class Unsupported(Exception):
    """The engine, or its runner, lacks something that the scene needs."""


@dataclass
class Experiment:
    title: str
    unit: str
    error: Callable[[Simulate, float, Vec], float]


def stopping_distance(simulate: Simulate, mass: float, heading: Vec) -> float:
    speed, start = 4.0, (0.0, 0.1, 0.0)
    crate = {"name": "crate", "position": start, "mass": mass, "linear_velocity": times(heading, speed)}
    end = simulate(1.3, {"bodies": [FLOOR, crate | {"shapes": [CRATE]}]})[-1]["crate"]["position"]
    expected = times(heading, speed**2 / (2 * FRICTION * G))
    return 100 * length(sub(sub(end, start), expected)) / length(expected)


def slip_angle(simulate: Simulate, mass: float, heading: Vec) -> float:
    """Halves the range of slopes until it finds the least on which a crate is sliding after two seconds."""
    crate = {"name": "crate", "position": [0, 0.1, 0], "mass": mass, "shapes": [CRATE]}
    holds, slips = 10.0, 50.0
    while slips - holds > 0.04:
        degrees = (holds + slips) / 2
        gravity = rotate(turn(cross(heading, Y), math.radians(degrees)), (0, -G, 0))
        tilt = {"step": 10, "set_gravity": gravity}
        end = simulate(2.0, {"bodies": [FLOOR, crate], "actions": [tilt]})[-1]["crate"]
        holds, slips = (holds, degrees) if length(end["linear_velocity"]) > 0.02 else (degrees, slips)
    return slips - math.degrees(math.atan(FRICTION))


def spring_depth(simulate: Simulate, mass: float, heading: Vec) -> float:
    depth = 0.01
    stiffness = mass * G / (4 * depth)
    flags = ["COMPLIANT_CONTACT", "IMPROVED_PATCH_FRICTION"]
    foam = {"flags": flags, "stiffness": stiffness, "damping": math.sqrt(stiffness * mass / 4)}
    rotation = turn(Y, math.acos(heading[0]))
    crate = {"name": "crate", "position": [0, 0.1, 0], "rotation": rotation, "mass": mass}
    scene = {"materials": {"foam": foam}, "bodies": [FLOOR, crate | {"shapes": [CRATE | {"material": "foam"}]}]}
    height: float = simulate(2.0, scene)[-1]["crate"]["position"][1]
    return 100 * ((0.1 - height) / depth - 1)


def pendulum_period(simulate: Simulate, mass: float, heading: Vec) -> float:
    arm, radius, amplitude, seconds, axis = 0.5, 0.05, 0.2, 4.0, cross(heading, Y)
    post = {"name": "post", "kind": "static", "position": [0, 2, 0], "shapes": [{"sphere": radius}]}
    start = add((0, 2, 0), rotate(turn(axis, amplitude), (0, -arm, 0)))
    bob = {"name": "bob", "position": start, "mass": mass, "shapes": [{"sphere": radius}]}
    hinge = {"kind": "revolute", "bodies": ["post", "bob"], "anchor": [0, 2, 0], "axis": axis}
    swings = [
        dot(state["bob"]["position"], heading)
        for state in simulate(seconds, {"bodies": [post, bob], "joints": [hinge]})
    ]
    rising = [step + a / (a - b) for step, (a, b) in enumerate(itertools.pairwise(swings)) if a < 0 <= b]
    period = (rising[-1] - rising[0]) / (len(rising) - 1) * seconds / len(swings)
    expected = math.tau * math.sqrt((arm**2 + 0.4 * radius**2) / (G * arm)) * (1 + amplitude**2 / 16)
    return 100 * (period / expected - 1)


EXPERIMENTS = (
    Experiment("stopping distance", "%", stopping_distance),
    Experiment("slip angle", "°", slip_angle),
    Experiment("spring depth", "%", spring_depth),
    Experiment("pendulum period", "%", pendulum_period),
)


def simulator(runner: Runner, file: Path, rate: int, substeps: int) -> Simulate:
    def simulate(seconds: float, scene: Json) -> States:
        settings = {"steps": round(seconds * rate), "timestep": 1 / rate, "substeps": substeps, "sleep": False}
        file.write_text(json.dumps(scene | settings))
        run = subprocess.run([*runner.words(file), "--states", "1"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        if run.returncode == UNSUPPORTED:
            raise Unsupported
        run.check_returncode()
        states = (line for line in map(json.loads, run.stdout.splitlines()) if line["type"] == "state")
        return [{body["name"]: body for body in state["bodies"]} for state in states]

    return simulate


def worst(experiment: Experiment, runner: Runner, file: Path, substeps: tuple[int, ...]) -> str:
    trials = itertools.product(RATES, substeps, MASSES, HEADINGS)
    try:
        errors = [
            experiment.error(simulator(runner, file, rate, n), mass, heading) for rate, n, mass, heading in trials
        ]
    except Unsupported:
        return "not run"
    return f"{max(map(abs, errors)):.2f}{experiment.unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", type=named_runner, action="append", required=True, metavar="NAME='CMD {}'")
    parser.add_argument(
        "--no-substeps", action="append", default=[], metavar="NAME", help="a runner that ignores `substeps`"
    )
    parser.add_argument("--publish", action="store_true", help=f"also write the table into {PAGE}")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory(prefix="carom-accuracy-") as folder:
        file = Path(folder, "scene.json")
        for name, runner in options.runner:
            substeps = SUBSTEPS[:1] if name in options.no_substeps else SUBSTEPS
            rows.append([name, *(worst(each, runner, file, substeps) for each in EXPERIMENTS)])
            print(*rows[-1], sep=", ", file=sys.stderr)
    lines = list(table(["engine", *(each.title for each in EXPERIMENTS)], rows))
    print("\n".join(lines))
    if options.publish:
        pages.rewrite(PAGE, "cargo xtask bench --accuracy --publish", lines)


if __name__ == "__main__":
    main()
