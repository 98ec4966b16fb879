"""Everyday scenes at their real size, on default settings, with answers from closed form.

A seed varies sizes, masses, speeds and headings. The bounds are what a person would notice.
"""

import math
import random
from collections.abc import Iterator

from .kit import *

Cases = Iterator[Json]
RATE = 60


class Dice(random.Random):
    def about(self, value: float) -> float:
        return value * self.uniform(0.85, 1.15)

    def askew(self, most: float) -> list[float]:
        return [self.uniform(-most, most), 0, self.uniform(-most, most)]

    def heading(self) -> list[float]:
        return turn(Y, self.uniform(0, 360))

    def any_rotation(self) -> list[float]:
        return unit([self.gauss(0, 1) for _ in range(4)])


def cube(name: str, centre: Vector, side: float, **keys: object) -> Json:
    return body(name, centre, {"box": [side / 2] * 3}, **keys)


def stays(why: str, thing: Json, within: float, steps: Steps) -> Json:
    return position(why, thing["name"], near(thing["position"], within), steps=steps)


def still(name: str, steps: Steps, speed: float = 0.005) -> Json:
    return velocity("it is still", name, {"at_most": speed}, length=True, steps=steps)


def stacks(dice: Dice) -> Cases:
    for label, nominal, levels in (("2cm", 0.02, 8), ("5cm", 0.05, 10), ("10cm", 0.1, 15), ("25cm", 0.25, 20)):
        side = dice.about(nominal)
        cubes = [cube(f"cube {n}", add([0, side * (n + 0.5), 0], dice.askew(side / 100)), side) for n in range(levels)]
        yield case(
            f"stack-column-of-{label}-cubes",
            f"A column of {levels} cubes, each set within 1% of true, stands.",
            steps=600,
            states=10,
            bodies=[floor(), *cubes],
            expect=[stays("the top stays", cubes[-1], side / 10, [10, 600]), still(cubes[-1]["name"], [300, 600])],
        )

    length = dice.about(0.075)
    half = [length / 2, length / 10, length / 6 - length / 300]
    blocks: list[Json] = []
    for level in range(18):
        facing = turn(Y, 90 * (level % 2))
        for slot in (-1, 0, 1) if level % 3 != 1 else (0,):
            centre = add([0, half[1] * (2 * level + 1), 0], rotate(facing, [0, 0, slot * length / 3]))
            blocks.append(body(f"block {len(blocks)}", centre, {"box": half, "density": 600}, rotation=facing))
    yield case(
        "stack-wooden-tower",
        "A tower of 18 crossed layers of finger-sized blocks stands, with every third layer down to its middle block.",
        steps=600,
        states=10,
        bodies=[floor(), *blocks],
        expect=[stays("the top stays", blocks[-1], 0.002, [10, 600]), still(blocks[-1]["name"], [300, 600])],
    )

    radius, thickness = dice.about(0.012), dice.about(0.002)
    rim = [(radius * math.cos(k * math.tau / 16), radius * math.sin(k * math.tau / 16)) for k in range(16)]
    disc = {"hull": [[x, y * thickness / 2, z] for x, z in rim for y in (-1, 1)], "density": 8000}
    coins = [
        body(f"coin {n}", add([0, thickness * (n + 0.5), 0], dice.askew(radius / 20)), disc, rotation=dice.heading())
        for n in range(15)
    ]
    yield case(
        "stack-coins",
        "A pile of 15 coins lies still.",
        steps=300,
        states=10,
        bodies=[floor(), *coins],
        expect=[stays("the top stays", coins[-1], thickness / 4, [10, 300]), still("coin 14", [120, 300])],
    )


def loads(dice: Dice) -> Cases:
    for ratio in (100, 1000, 10000):
        side = dice.about(0.5)
        heavy = cube("heavy", add([0, 1.5 * side, 0], dice.askew(side / 50)), side, mass=dice.about(ratio))
        yield case(
            f"load-{ratio}-to-1",
            f"A cube rests on one of its own size that is {ratio} times lighter.",
            steps=300,
            states=2,
            bodies=[floor(), cube("light", [0, side / 2, 0], side, mass=1), heavy],
            expect=[stays("it does not sink", heavy, side / 200, [2, 300]), still("heavy", [60, 300])],
        )

    bricks = [
        body(f"brick {i} {level} {k}", [i + level / 2, level + 0.5, k + level / 2], {"box": [0.49, 0.5, 0.49]})
        for level in range(7)
        for i in range(16 - level)
        for k in range(16 - level)
    ]
    side, under = dice.about(0.2), [8, 7, 8]
    light = cube("light", add(under, [0, side / 2, 0]), side, mass=0.5)
    heavy = cube("heavy", add(under, [0, 1.5 * side, 0]), side, mass=dice.about(500))
    yield case(
        "load-1000-to-1-on-a-pile",
        "A heavy cube rests on a light one as well as ever when both stand on an awake pile of 1,200 blocks.",
        steps=180,
        states=60,
        bodies=[floor(), *bricks, light, heavy],
        expect=[
            position("it does not sink in", "heavy", near([0, side, 0], side / 100), minus="light", steps=[60, 180]),
            stays("nor does the light one", light, 0.02, [60, 180]),
            still("heavy", [120, 180], 0.01),
        ],
    )

    height = dice.about(0.7)
    legs = [
        body(f"leg {n}", [0.8 * x, height / 2, 0.4 * z], {"box": [0.04, height / 2, 0.04]}, mass=0.5)
        for n, (x, z) in enumerate([(-1, -1), (-1, 1), (1, -1), (1, 1)])
    ]
    top = body("top", [0, height + 0.02, 0], {"box": [1, 0.02, 0.5]}, mass=10)
    safe = cube("safe", add([0, height + 0.29, 0], dice.askew(0.2)), 0.5, mass=dice.about(300))
    yield case(
        "load-safe-on-trestles",
        "A 300 kg safe stands on a board that lies on four loose, light posts.",
        steps=300,
        states=5,
        bodies=[floor(), *legs, top, safe],
        expect=[stays("it stays", safe, 0.002, [5, 300]), still("safe", [60, 300])],
    )

    for force in (20, 500):
        side, press = dice.about(0.05), dice.about(force)
        part = cube("part", [0, side / 2, 0], side, mass=0.1)
        sideways = rotate(dice.heading(), [press / 5, 0, 0])
        yield case(
            f"load-pressed-with-{force}-newtons",
            "A 0.1 kg cube is pressed on the floor, then pulled along with less than half of what friction can bear.",
            steps=120,
            states=2,
            bodies=[floor(), part],
            actions=[push(1, "part", [0, -press, 0]), push(31, "part", add([0, -press, 0], sideways))],
            expect=[stays("it neither sinks nor shifts", part, 0.0002, [2, 120])],
        )

    side, squeeze, facing = dice.about(0.05), dice.about(70), dice.heading()
    across = rotate(facing, X)
    part = cube("part", [0, 1, 0], side, mass=0.1, rotation=facing)
    finger = {"box": [0.005, 0.01, 0.01]}
    fingers = [
        body(name, add([0, 1, 0], times(sign * (side / 2 + 0.005), across)), finger, mass=0.015, rotation=facing)
        for name, sign in (("left", -1), ("right", 1))
    ]
    yield case(
        "load-rigid-grip",
        "Two 15 g fingers on slides hold a 0.1 kg cube with 70 N each, as a common robot hand does.",
        steps=300,
        states=2,
        bodies=[static("hand", ZERO), *fingers, part],
        joints=[joint("prismatic", "hand", f["name"], f["position"], across) for f in fingers],
        actions=[push(1, "left", times(squeeze, across)), push(1, "right", times(-squeeze, across))],
        expect=[stays("it is held", part, 0.0005, [2, 300]), stays("no sinking in", fingers[0], 0.0005, [2, 300])],
    )


def chain(links: int, pitch: float, along: Vector, ball_mass: float) -> Json:
    """Links of 1 kg from a hook at the origin, and a ball. Its centre is `links + 1` pitches out."""
    parts = [ball(f"link {n}", times(pitch * (n + 0.5), along), radius=0.4 * pitch) for n in range(links)]
    parts.append(ball("ball", times(pitch * (links + 1), along), radius=0.9 * pitch, mass=ball_mass))
    names = ["hook", *(part["name"] for part in parts)]
    joints = [joint("spherical", names[n], names[n + 1], times(pitch * n, along)) for n in range(links + 1)]
    return {"bodies": [static("hook", ZERO), *parts], "joints": joints}


def joints(dice: Dice) -> Cases:
    for ratio in (100, 1000):
        pitch, links = dice.about(0.25), 20
        reach, lean = pitch * (links + 1), math.radians(dice.about(40))
        along = rotate(dice.heading(), [math.sin(lean), -math.cos(lean), 0])
        # The first term of the period of a wide swing. The links change it by under 1%.
        period = round(RATE * math.tau * math.sqrt(reach / G) * (1 + lean**2 / 16))
        yield case(
            f"joint-wrecking-ball-{ratio}-to-1",
            "A heavy ball swings on a chain of 20 light links, which keeps its length.",
            steps=period + 20,
            states=1,
            **chain(links, pitch, along, dice.about(ratio)),
            expect=[
                position("no stretch", "ball", {"at_most": 1.002 * reach}, length=True, steps=[1, period + 20]),
                position(
                    "it comes back as high",
                    "ball",
                    near(reach * along[1], 0.01 * reach),
                    along=Y,
                    take="max",
                    steps=[period - 20, period + 20],
                ),
            ],
        )

    pitch, facing = dice.about(0.5), dice.heading()
    out, beam = rotate(facing, X), {"box": [0.48 * pitch, 0.05, 0.05]}
    beams = [body(f"beam {n}", times(pitch * (n + 0.5), out), beam, rotation=facing) for n in range(10)]
    names = ["wall", *(part["name"] for part in beams)]
    yield case(
        "joint-welded-cantilever",
        "Ten beams that are welded end to end stand out level from a wall.",
        steps=300,
        states=5,
        bodies=[static("wall", ZERO), *beams],
        joints=[joint("fixed", names[n], names[n + 1], times(pitch * n, out)) for n in range(10)],
        expect=[stays("the tip does not sag", beams[-1], 0.005, [5, 300])],
    )

    door = body("door", [0.55, 1, 0], {"box": [0.45, 1, 0.02]}, mass=dice.about(40))
    yield case(
        "joint-door-on-a-light-hinge",
        "A 40 kg door is welded to a 0.2 kg hinge leaf, and hangs true.",
        steps=180,
        states=5,
        bodies=[static("post", ZERO), body("leaf", [0.05, 1, 0], {"box": [0.04, 0.05, 0.005]}, mass=0.2), door],
        joints=[joint("revolute", "post", "leaf", [0, 1, 0], Y), joint("fixed", "leaf", "door", [0.1, 1, 0])],
        expect=[stays("it does not droop", door, 0.001, [5, 180])],
    )

    length, facing = dice.about(0.5), dice.heading()
    yield case(
        "joint-pendulum-keeps-swinging",
        "A frictionless pendulum that is let go level still rises to within 2% of level after 20 s.",
        steps=1320,
        states=1,
        bodies=[static("pivot", ZERO), ball("bob", rotate(facing, [length, 0, 0]), radius=0.03)],
        joints=[joint("revolute", "pivot", "bob", ZERO, rotate(facing, Z))],
        expect=[position("as high", "bob", near(0, 0.02 * length), along=Y, take="max", steps=[1200, 1320])],
    )


def spins(dice: Dice) -> Cases:
    arm, rate = dice.about(0.3), dice.about(50)
    motion: Json = {"linear_velocity": [0, 0, -rate * arm], "angular_velocity": [0, rate, 0]}
    yield case(
        "spin-weight-on-an-arm",
        "A weight whirls about a frictionless upright hinge at some 500 rpm, and keeps its speed.",
        steps=300,
        states=5,
        bodies=[static("hub", ZERO), ball("weight", [arm, 0, 0], radius=0.05, **motion)],
        joints=[joint("revolute", "hub", "weight", ZERO, Y)],
        expect=[
            velocity("as fast", "weight", roughly(rate * arm, 0.02), length=True, steps=[5, 300]),
            position("on its circle", "weight", roughly(arm, 0.005), length=True, steps=[5, 300]),
        ],
    )

    half, arm, rate = dice.about(0.1), 0.05, dice.about(100)
    precession = G * arm / (2 * half**2 / 3 * rate)
    motion = {"angular_velocity": [rate, precession, 0], "linear_velocity": [0, 0, -precession * arm]}
    yield case(
        "spin-gyroscope",
        "A square flywheel on a level axle, pivoted at one end, precesses at m g l / (I ω) and does not fall.",
        steps=120,
        states=5,
        bodies=[static("pivot", ZERO), body("wheel", [arm, 0, 0], {"box": [0.005, half, half]}, **motion)],
        joints=[joint("spherical", "pivot", "wheel", ZERO)],
        expect=[
            position("level", "wheel", near(0, arm / 20), along=Y, steps=[5, 120]),
            position("round", "wheel", near(rotate(turn(Y, math.degrees(2 * precession)), [arm, 0, 0]), arm / 10)),
        ],
    )

    spin = [dice.about(8), dice.about(30), 0]
    plate = [0.1, 0.01, 0.1]
    moments = [plate[1] ** 2 + plate[2] ** 2, plate[0] ** 2 + plate[2] ** 2]
    momentum = unit([moments[0] * spin[0], moments[1] * spin[1], 0])
    along_momentum = sum(a * b for a, b in zip(spin, momentum))
    yield case(
        "spin-wobbling-plate",
        "A square plate spins and wobbles freely for 10 s. Its energy and angular momentum stay as they were.",
        **WEIGHTLESS,
        steps=600,
        states=10,
        bodies=[body("plate", ZERO, {"box": plate}, angular_velocity=spin)],
        expect=[
            state("as fast", "plate", "angular_velocity", roughly(math.hypot(*spin)), length=True, steps=[10, 600]),
            state("energy", "plate", "angular_velocity", roughly(along_momentum), along=momentum, steps=[10, 600]),
        ],
    )

    radius, speed, facing = dice.about(0.3), dice.about(30), dice.heading()
    motion = {
        "linear_velocity": rotate(facing, [speed, 0, 0]),
        "angular_velocity": rotate(facing, [0, 0, -speed / radius]),
    }
    roller = {"capsule": {"radius": radius, "half_height": 0.3}, "rotation": turn(X, 90)}
    yield case(
        "spin-roller-at-road-speed",
        "A roller goes straight on at 30 m/s without hopping or slowing.",
        steps=240,
        states=2,
        bodies=[floor(), body("roller", [0, radius, 0], roller, rotation=facing, **motion)],
        expect=[
            position("on the ground", "roller", near(radius, 0.002), along=Y, steps=[2, 240]),
            velocity("as fast", "roller", roughly(motion["linear_velocity"]), steps=[2, 240]),
        ],
    )


def bounces(dice: Dice) -> Cases:
    for restitution, count_ in ((1, 20), (0.9, 5), (0.6, 1)):
        drop, radius = dice.about(1), dice.about(0.03)
        first = fall_time(drop)
        flights = [2 * first * restitution**n for n in range(1, count_ + 1)]
        start, end = first + sum(flights[:-1]), first + sum(flights)
        window = [step_at(start + flights[-1] / 5), step_at(end - flights[-1] / 5)]
        apex = drop * restitution ** (2 * count_)
        yield case(
            f"bounce-{count_}-with-restitution-{restitution}",
            "After n bounces a ball rises to e²ⁿ of its drop.",
            steps=window[1],
            states=1,
            materials={"lively": slick(restitution)},
            bodies=[floor("lively"), ball("ball", [0, drop + radius, 0], "lively", radius)],
            expect=[position("apex", "ball", near(apex + radius, 0.02 * apex), along=Y, take="max", steps=window)],
        )

    radius, table = 0.0286, {**WEIGHTLESS, "materials": {"ivory": slick(1)}}

    def billiard(name: str, centre: Vector, moving: Vector = ZERO) -> Json:
        return ball(name, centre, "ivory", radius, mass=0.17, linear_velocity=list(moving))

    for label, nominal in (("soft", 1.8), ("hard", 8)):
        speed, cut, gap = dice.about(nominal), math.radians(dice.about(30)), dice.about(0.4)
        leaves = times(speed * math.cos(cut), [math.cos(cut), 0, math.sin(cut)])
        cue, target = billiard("cue", ZERO, [speed, 0, 0]), billiard("object", [gap, 0, 2 * radius * math.sin(cut)])
        yield case(
            f"bounce-{label}-cut-shot",
            "A pool ball that is cut by some 30° leaves along the line of centres at the moment of impact.",
            **table,
            steps=30,
            bodies=[cue, target],
            expect=[velocity("along the line of centres", "object", roughly(leaves, 0.02))],
        )

    speed = dice.about(3)
    passed = [billiard(f"passed {n}", [dice.about(0.05) + 0.21 * (n + 1), 0, 2 * radius + 0.002]) for n in range(5)]
    yield case(
        "bounce-near-miss",
        "A pool ball passes five others with 2 mm to spare, and touches none.",
        **table,
        steps=40,
        bodies=[billiard("cue", ZERO, [speed, 0, 0]), *passed],
        expect=[velocity("undisturbed", "cue", roughly([speed, 0, 0], 0.001))],
    )

    speed = dice.about(2)
    row = [billiard(f"ball {n}", [0.3 + n * (2 * radius + 0.0005), 0, 0]) for n in range(4)]
    yield case(
        "bounce-along-a-row",
        "A ball strikes a row of four that are half a millimetre apart. Only the last one leaves.",
        **table,
        steps=40,
        bodies=[billiard("cue", ZERO, [speed, 0, 0]), *row],
        expect=[
            velocity("the last takes it all", "ball 3", roughly([speed, 0, 0], 0.03)),
            velocity("the cue ball stops", "cue", near(ZERO, 0.03 * speed)),
        ],
    )

    speed = dice.about(0.4)
    yield case(
        "bounce-gentle-kiss",
        "A pool ball that meets another full at walking pace hands over its speed.",
        **table,
        steps=60,
        bodies=[billiard("cue", ZERO, [speed, 0, 0]), billiard("object", [0.15, 0, 0])],
        expect=[velocity("it takes it all", "object", roughly([speed, 0, 0], 0.03))],
    )


def falls(dice: Dice) -> Cases:
    props: dict[str, Json] = {
        "ball": {"sphere": 0.04},
        "phone": {"box": [0.035, 0.004, 0.075]},
        "bottle": {"capsule": {"radius": 0.035, "half_height": 0.08}},
    }
    grounds = {"mesh": grid(8, 20), "shelf": [80, 0.01, 80]}
    for (ground, geometry), height in zip(grounds.items(), (20, 10)):
        things = [
            body(f"{kind} {n}", [n - 2, dice.about(height), k - 1], shape, rotation=dice.any_rotation())
            for k, (kind, shape) in enumerate(props.items())
            for n in range(5)
        ]
        surface = {"mesh": geometry} if ground == "mesh" else {"box": geometry, "position": [0, -0.01, 0]}
        yield case(
            f"fall-on-a-{ground}",
            f"Small things that are dropped {height} m on a {ground} do not pass through it. None asks for CCD.",
            steps=200,
            states=1,
            bodies=[static("ground", ZERO, surface), *things],
            expect=[position("on top", t["name"], {"at_least": 0}, along=Y, steps=[1, 200]) for t in things],
        )

    for kind, shape, lies_at in (
        ("pencil", {"box": [0.09, 0.0035, 0.0035]}, 0.0035),
        ("die", {"box": [0.006] * 3}, 0.006),
        ("card", {"box": [0.043, 0.0004, 0.027]}, 0.0004),
    ):
        things = [body(f"{kind} {n}", [n, dice.about(0.5), 0], shape, rotation=dice.any_rotation()) for n in range(5)]
        yield case(
            f"fall-{kind}-comes-to-rest",
            "Dropped half a metre, it never passes into the floor, and soon lies flat and still.",
            steps=240,
            states=1,
            bodies=[floor(), *things],
            expect=[
                check
                for t in things
                for check in (
                    position("above the floor", t["name"], {"at_least": lies_at - 0.001}, along=Y, steps=[1, 240]),
                    position("flat", t["name"], near(lies_at, 0.0002), along=Y, steps=[180, 240]),
                    still(t["name"], [180, 240], 0.001),
                )
            ],
        )


def glides(dice: Dice) -> Cases:
    for kind, shape in (("ball", {"sphere": 0.1}), ("crate", {"box": [0.1] * 3})):
        tile, speeds = dice.about(1), [dice.about(speed) for speed in (0.5, 1, 2, 3, 5, 8)]
        tiles = [block(f"tile {n}", [n * tile, -0.25, 0], [tile / 2, 0.25, 4], "ice") for n in range(24)]
        gliders = [
            body(f"glider {n}", [0, 0.1, n - 2.5], {**shape, "material": "ice"}, linear_velocity=[speed, 0, 0])
            for n, speed in enumerate(speeds)
        ]
        yield case(
            f"glide-{kind}-over-tiles",
            "At any speed it crosses a level floor of separate boxes without a bump.",
            steps=120,
            states=1,
            materials={"ice": slick()},
            bodies=[*tiles, *gliders],
            expect=[
                velocity("undisturbed", glider["name"], near(glider["linear_velocity"], 0.02), steps=[1, 120])
                for glider in gliders
            ],
        )

    speed, radius = dice.about(0.012), 0.006
    motion: Json = {"linear_velocity": [speed, 0, 0], "angular_velocity": [0, 0, -speed / radius]}
    yield case(
        "glide-slow-marble-stays-awake",
        "A marble that rolls its own width in a second is not put to sleep.",
        sleep=True,
        steps=180,
        bodies=[floor(), ball("marble", [0, radius, 0], radius=radius, mass=0.005, **motion)],
        expect=[position("it rolled on", "marble", near([3 * speed, radius, 0], 0.05 * 3 * speed))],
    )


def cases(seed: int = 0) -> Cases:
    for family in (stacks, loads, joints, spins, bounces, falls, glides):
        yield from family(Dice(f"{family.__name__} {seed}"))
