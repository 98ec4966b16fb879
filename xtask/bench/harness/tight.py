"""Timed scenes of real size and load, whose bounds are those of a right answer. They live in Carom's direct solver."""

import itertools
import math
from collections.abc import Callable

from .builder import GRAVITY, Builder, box, capsule, sphere
from .vectors import Vec, Y, Z, add, rotate, times, turn


def floor_under(b: Builder, sites: list[Vec], margin: float) -> None:
    half = max(abs(part) for site in sites for part in site) + margin
    b.floor(half, half)


def towers(b: Builder) -> None:
    """Towers of wooden blocks, as in the game: rolling balls knock most over in turn, and the rest must stand."""
    b.is_tight = True
    length, height, width, layers, radius, speed = 0.075, 0.015, 0.025, 12, 0.04, 1.5
    sites = list(b.sites(16, 6.0))
    floor_under(b, sites, 12)
    for number, site in enumerate(sites):
        group = "standing" if number % 4 == 3 else "struck"
        for layer, place in itertools.product(range(layers), (-1, 0, 1)):
            across = turn(Y, layer % 2 * math.pi / 2)
            centre = rotate(across, (b.random.uniform(-2e-4, 2e-4), (layer + 0.5) * height, place * (width + 5e-4)))
            b.body(group, add(site, centre), box(length / 2, height / 2, width / 2, density=600), rotation=across)
        if group == "struck":
            start = add(site, (-b.random.uniform(0.3, 2.8), radius, b.random.uniform(-0.01, 0.01)))
            motion = {"linear_velocity": (speed, 0, 0), "angular_velocity": (0, 0, -speed / radius)}
            b.body("ball", start, sphere(radius, density=7800), **motion)
    b.check("stands", "drift", "standing", most=0.001)
    b.check("knocked over", "mean_position", "struck", axis="y", least=height / 2, most=0.3 * layers * height)
    b.check("overlap", "overlap", "struck", most=0.0002)
    b.check("in the floor", "outside", "struck", low=(-1e4, 0.9 * height / 2, -1e4), high=(1e4, 1, 1e4), most=0)
    b.check("energy gain", "energy_gain", "ball", most=0.01)


def cranes(b: Builder) -> None:
    """Balls of half a tonne swing on chains of 2 kg links into walls of bricks."""
    b.is_tight = True
    links, pitch, radius, top = 10, 0.4, 0.25, 4.7
    sites = list(b.sites(25, 14.0))
    floor_under(b, sites, 20)
    for site in sites:
        lean = turn(Z, -b.random.uniform(0.7, 1.0))
        pivot, down = add(site, (0, top, 0)), rotate(lean, (0, -1, 0))
        last = b.static(pivot)
        for link in range(links):
            centre = add(pivot, times(down, (link + 0.5) * pitch))
            own = b.body("chain", centre, capsule(0.03, 0.15), rotation=lean, mass=2)
            b.joint("spherical", last, own, add(pivot, times(down, link * pitch)))
            last = own
        ball = b.body("ball", add(pivot, times(down, links * pitch + radius)), sphere(radius), mass=500)
        b.joint("spherical", last, ball, add(pivot, times(down, links * pitch)))
        for row in range(5):
            for column in range(6 - row):
                centre = (0.6, 0.1 + 0.2 * row, 0.405 * (column - (5 - row) / 2))
                b.body("brick", add(site, centre), box(0.1, 0.1, 0.2, density=1800))
    b.check("worst gap", "joint_gap", worst=True, most=0.005)
    b.check("energy gain", "energy_gain", "ball", most=0.001 * GRAVITY * top)
    b.check("knocked over", "mean_position", "brick", axis="y", least=0.1, most=0.25)
    b.check("overlap", "overlap", "brick", most=0.001)


SCENES: list[Callable[[Builder], None]] = [towers, cranes]
