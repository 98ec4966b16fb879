"""Bodies, shapes, materials, joints and queries, against closed form."""

import enum
import math

import carom
import numpy as np
import pytest
from carom import _native
from conftest import G
from pytest import approx

TETRAHEDRON = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


@pytest.mark.parametrize("flags", [own for own in vars(carom.flags).values() if isinstance(own, enum.EnumType)][1:])
def test_flags_have_the_values_of_the_engine(flags):
    native = dict(_native.flags(flags.__name__))
    assert {flag.name: flag.value for flag in flags} == {
        n: v for n, v in native.items() if n not in ("CALLBACK", "NOTIFY")
    }


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (carom.Sphere(0.5), math.pi / 6),
        (carom.Cuboid((0.5, 1, 2)), 8),
        (carom.Capsule(0.5, 1), math.pi / 2 + math.pi / 6),
        (carom.Cylinder(0.5, 1, z_up=True), math.pi / 2),
        (carom.ConvexHull(TETRAHEDRON), 1 / 6),
        (carom.Mesh(TETRAHEDRON, FACES, solid=True), 1 / 6),
        (carom.ConvexHull(TETRAHEDRON, scale=(1, -2, 3)), 1),
        (carom.Mesh(TETRAHEDRON, FACES, scale=(2, 2, 3)), 2),
        (carom.Cone(1, 1.5), math.pi),
        (carom.TaperedCylinder(1, 2, 1.5), 7 * math.pi),
        (carom.TaperedCapsule(0.5, 0.5, 1), math.pi / 2 + math.pi / 6),
        (carom.Cuboid((1, 1, 1), edge_radius=0.5), 4 + 3 * math.pi / 4 + math.pi / 6),
    ],
)
def test_a_shape_weighs_its_volume_and_describes_itself(world, shape, volume):
    body = world.add_body(shape)
    assert body.mass == approx(1000 * volume, rel=1e-4)
    assert world.add_body(body.shapes[0].geometry).mass == approx(body.mass)


def test_a_body_that_is_enabled_falls_through_a_hole_at_its_greatest_speed():
    world = carom.World()
    ground = world.add_body(carom.HeightField(np.zeros((2, 3)), (1, 1), holes=[(0, 1)]), kind="static")
    assert ground.shapes[0].geometry.holes == [(0, 1)]
    ball = world.add_body(carom.Sphere(0.1), position=(0, 0.5, 0.5), max_linear_speed=1, enabled=False)
    world.step(steps=10)
    assert ball.position[1] == 0.5
    ball.enabled = True
    world.step(steps=60)
    assert ball.linear_velocity == approx([0, -1, 0], abs=1e-4)
    ball.sleep()
    assert ball.is_sleeping


def test_a_ball_bounces_by_its_restitution(world):
    rubber = world.add_material(restitution=0.5, restitution_combine="max")
    ball = world.add_body(carom.Sphere(0.1, material=rubber), position=(0, 0.3, 0), gravity_scale=0)
    ball.linear_velocity = (0, -4, 0)
    world.step(steps=10)
    assert ball.linear_velocity == approx([0, 2, 0], abs=1e-3)
    assert ball.shapes[0].material == rubber and rubber.restitution == 0.5


def test_a_crate_slides_as_far_as_friction_lets_it_and_then_rests(world):
    world.materials[0].friction = 0.25
    crate = world.add_body(carom.Cuboid((0.5, 0.1, 0.5)), position=(0, 0.1, 0), linear_velocity=(3, 0, 0), mass=4)
    world.step()
    assert world.moved_bodies == [crate]
    world.step(steps=200)
    assert crate.position[0] == approx(9 / (2 * 0.25 * G), rel=0.01)
    assert crate.is_sleeping and world.moved_bodies == []
    (contact,) = crate.contacts
    assert contact.force == approx([0, 4 * G, 0], abs=0.05) and contact.force == approx(crate.contact_force)
    assert contact.bodies == (crate, world.bodies[0]) and len(contact.points) == 4


def test_forces_and_impulses_follow_newton():
    world = carom.World(gravity=(0, 0, 0))
    body = world.add_body(mass=2, inertia=(1, 1, 4))
    body.add_force((4, 0, 0))
    world.step(0.5, steps=2)
    assert body.linear_velocity == approx([1, 0, 0])
    body.apply_impulse((0, 2, 0), at=body.position + (1, 0, 0))
    assert body.angular_velocity == approx([0, 0, 0.5]) and body.linear_velocity == approx([1, 1, 0])
    body.mass = 4
    assert body.inertia == approx(np.diag([2, 2, 8]))


@pytest.mark.parametrize(
    ("owner", "values"),
    [
        ("body", dict(kind="kinematic", linear_damping=0.5, angular_damping=0.25, gravity_scale=2, ccd=True)),
        ("body", dict(locked_axes=carom.LockedAxes.ANGULAR, force_threshold=3, user_data=2**63)),
        ("shape", dict(density=4, trigger=True, contact_offset=0.5, rest_offset=0.25, layers=6, mask=3, group=9)),
        ("shape", dict(notify=carom.PairFlags.NOTIFY_TOUCH_LOST, user_data=7)),
        ("material", dict(static_friction=2, dynamic_friction=1, rolling_resistance=0.25, compliance=(8, 2))),
        ("material", dict(friction_combine="multiply", flags=carom.MaterialFlags.DISABLE_FRICTION)),
        ("joint", dict(break_force=5, break_torque=6, cone=(0.5, 0.25), collide=True, user_data=1)),
        ("world", dict(substeps=7, timestep=0.125)),
    ],
)
def test_attributes_read_as_they_were_set(world, owner, values):
    body = world.add_body(carom.Sphere(1))
    joint = world.add_joint("spherical", world.bodies[0], body)
    target = dict(body=body, shape=body.shapes[0], material=world.materials[0], joint=joint, world=world)[owner]
    for name, value in values.items():
        setattr(target, name, value)
    assert {name: getattr(target, name) for name in values} == values


def test_a_spring_stretches_by_the_weight_and_a_motor_reaches_its_goal(world):
    weight = world.add_body(carom.Sphere(0.1), position=(0, 5, 0), mass=2)
    rail = world.add_joint("prismatic", weight, world.bodies[0], axis=(0, 1, 0), spring=carom.Spring(200, 40))
    world.step(steps=200)
    assert abs(rail.position) == approx(2 * G / 200, rel=0.01)
    rail.set_spring(None)
    rail.set_motor(carom.Motor(position=0.5, max_force=100))
    world.step(steps=100)
    assert rail.position == approx(0.5, abs=1e-3) and abs(rail.motor_force) == approx(2 * G, rel=0.01)


def test_a_six_axis_joint_stops_at_its_limits(world):
    weight = world.add_body(carom.Sphere(0.1), position=(0, 5, 0))
    joint = world.add_joint("six_axis", weight, world.bodies[0], free={"y": carom.Freedom(limits=(-1, 1))})
    world.step(steps=100)
    assert weight.position == approx([0, 4, 0], abs=1e-3) and abs(joint.along("y")[0]) == approx(1, abs=1e-3)


def test_queries_find_the_distances_of_geometry(world):
    ball = world.add_body(carom.Sphere(1, layers=2), position=(0, 3, 0))
    query, down = world.query(), (0, -1, 0)
    hit = query.ray((0, 10, 0), down)
    assert (hit.body, hit.shape, hit.distance) == (ball, ball.shapes[0], 6) and hit.normal == approx([0, 1, 0])
    assert [hit.distance for hit in query.ray_all((0, 10, 0), down)] == [6, 10]
    assert query.ray((0, 10, 0), down, 5) is None
    assert world.query(layers=1).ray((0, 10, 0), down).distance == 10
    assert world.query(exclude=[ball]).ray((0, 10, 0), down).distance == 10
    assert query.cast(carom.Sphere(0.5, position=(0, 10, 0)), down).distance == approx(5.5, abs=1e-3)
    assert [hit.body for hit in query.overlap(carom.Cuboid((1, 1, 1), position=(0, 4.5, 0)))] == [ball]
    assert query.point((3, 3, 0)).distance == approx(2)
    assert query.near(carom.Sphere(0.5, position=(3, 3, 0))).distance == approx(1.5, abs=1e-3)


def test_many_rays_keep_their_shape():
    world = carom.World(threads=2)
    world.add_body(carom.HeightField(np.tile([[0.0], [1], [2]], 3), (1, 1)), kind="static")
    origins = np.zeros((100, 60, 3)) + (0, 5, 0)
    origins[..., 0] = np.linspace(-0.9, 0.9, 60)
    origins[-1, :, 2] = 50
    hits = world.query().rays(origins, (0, -1, 0))
    assert hits["distance"][:-1] == approx(4 - origins[:-1, :, 0], abs=1e-5)
    assert np.isinf(hits["distance"][-1]).all() and (hits["body"][-1] == -1).all() and hits["triangle"][0, 0] >= 0


def test_fields_read_and_write_many_bodies(world):
    balls = [world.add_body(carom.Sphere(0.1), position=(x, 9, 0)) for x in range(3)]
    world.set("linear_velocities", [[1, 0, 0], [2, 0, 0]], balls[1:])
    world.step(0.5)
    assert world.get("positions")[:, 0] == approx([0, 0, 1.5, 3])
