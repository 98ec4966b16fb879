"""Articulations and their sensors, against closed form."""

import carom
import numpy as np
from conftest import SCENES, G, crawler, pendulum
from pytest import approx


def test_a_pendulum_has_the_dynamics_of_the_textbook(world):
    arm = pendulum(world)
    arm.positions = 0.5
    assert arm.mass_matrix() == approx(np.array([[0.5]]))
    assert arm.gravity_forces() == approx([G * np.sin(0.5)])
    assert arm.inverse_dynamics([2]) == approx(arm.bias_forces() + 1)
    assert arm.jacobian("bob", (0, -0.5, 0))[:, 0] == approx([0.5 * np.cos(0.5), 0.5 * np.sin(0.5), 0, 0, 0, 1])
    arm.forces = arm.gravity_forces()
    world.step(steps=10)
    assert arm.positions == approx([0.5]) and arm.efforts == approx(arm.forces)
    assert arm.joint_wrench("pivot")[0] == approx([0, 2 * G, 0], abs=1e-4)
    reading = world.sense(carom.Imu(arm.links["bob"]))
    assert reading[:6] == approx([G * np.sin(0.5), G * np.cos(0.5), 0, 0, 0, 0], abs=1e-4)
    assert reading[6:] == approx([0, 0, np.sin(0.25), np.cos(0.25)])


def test_actuators_and_tendons_move_joints():
    world = carom.World(gravity=(0, 0, 0))
    links = [carom.Link(name, joints=[carom.LinkJoint(name, "slide", (1, 0, 0))], mass=1) for name in "ab"]
    motor = carom.Actuator("push", joint="a", gear=10, control_range=(-1, 1))
    robot = world.add_articulation(links, tendons=[carom.Tendon.mimic("b", "a", 2)], actuators=[motor])
    robot.controls = [3]
    world.step(0.5)
    # The follower goes twice as fast, so it counts four times.
    assert robot.velocities == approx([1, 2], rel=1e-3)
    assert [joint.is_follower for joint in robot.joints.values()] == [False, True]


def test_a_urdf_arm_is_driven_by_name():
    robot = carom.Robot(SCENES / "arm.urdf")
    world = carom.World(gravity=(0, 0, 0))
    arm = world.add_robot(robot, position=(1, 0, 0))
    arm.stiffness, arm.damping = 400, 40
    arm.drive("elbow", position=1)
    world.step(steps=120)
    assert arm.positions[arm.joints["elbow"].positions] == approx([1], abs=1e-3)
    assert all(world.body(name) == link and link.name == name for name, link in arm.links.items())
    arm.reset()
    assert arm.positions == approx(arm.initial_positions)


def test_a_scan_gives_heights_and_a_camera_gives_depths():
    world, robot = crawler()
    base = next(iter(robot.joints.values())).link
    height = base.position[2]
    scan = world.sense(carom.Rays.height_scan(base, np.linspace(-1, 1, 5), [-0.1, 0, 0.1], above=2))
    assert scan == approx(np.full((5, 3), height + 2))

    camera = carom.Rays.depth_camera(None, 6, 4, position=(9, 9, 1), field_of_view=np.pi / 2, max_distance=50)
    # Its rows look up and down by 3/4 and 1/4 of the way ahead.
    assert world.sense(camera) == approx(np.tile([[50], [50], [4], [4 / 3]], 6), rel=1e-5)


def test_one_gain_for_all_joints_does_not_hold_a_floating_base_up():
    world, robot = crawler()
    batch, other = carom.Batch(world, 2), world.copy()
    robot.stiffness = 400
    other.set("stiffness", 400)
    batch.set(stiffness=400)
    for gains in (robot.stiffness, other.get("stiffness"), batch.get("stiffness")[1]):
        assert not gains[:6].any() and (gains[6:] == 400).all()
