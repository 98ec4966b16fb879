import os
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import carom
import pytest

ROOT = Path(__file__).parents[3]
SCENES = ROOT / "docs" / "scenes"
G = 9.81


@pytest.fixture
def world():
    """A floor at y = 0."""
    world = carom.World()
    world.add_body(carom.Plane((0, 1, 0)), kind="static")
    return world


def crawler():
    """A floating robot with actuators, on its own floor."""
    robot = carom.Robot(SCENES / "crawler.xml")
    world = carom.World(gravity=robot.gravity, timestep=0.02)
    return world, world.add_robot(robot)


def pendulum(world, **joint):
    """2 kg, half a metre below a hinge about z."""
    hinge = carom.LinkJoint("pivot", "hinge", **joint)
    bob = carom.Link("bob", joints=[hinge], mass=2, centre_of_mass=(0, -0.5, 0), inertia=(1e-9,) * 3)
    return world.add_articulation([bob], position=(0, 2, 0))


@contextmanager
def interrupted_when(is_ready=lambda: time.sleep(0.2) is None):
    """The body must be a call that never ends by itself."""

    def press():
        while not is_ready():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=press).start()
            yield
    finally:
        signal.signal(signal.SIGINT, old)
