"""Batches, against single worlds and closed form."""

import pickle

import carom
import numpy as np
import pytest
from conftest import G, crawler, pendulum
from pytest import approx


def test_each_copy_has_the_bits_of_a_world_alone():
    world, robot = crawler()
    base = next(iter(robot.joints.values())).link
    sensors = {"imu": carom.Imu(base), "scan": carom.Rays.height_scan(base, [0, 1], [0])}
    batch = carom.Batch(world, 5, threads=2, sensors=sensors)
    controls = np.random.default_rng(0).uniform(-1, 1, (4, 5, len(robot.controls)))
    for row in controls:
        state = batch.step(steps=7, controls=row, read=[*carom.FIELDS, *sensors])
    for copy in range(5):
        alone = world.copy()
        for row in controls[:, copy]:
            alone.set("controls", row)
            alone.step(steps=7)
        assert alone.state_hash() == batch.state_hashes()[copy] == batch.world(copy).state_hash()
        assert all(np.array_equal(alone.get(name), state[name][copy]) for name in carom.FIELDS)
        assert all(np.array_equal(alone.sense(own), state[name][copy]) for name, own in sensors.items())


def test_masses_friction_and_gravity_vary_by_copy_and_outlast_a_reset(world):
    crate = world.add_body(carom.Cuboid((0.5, 0.1, 0.5)), position=(0, 0.1, 0), linear_velocity=(3, 0, 0))
    own = {"mass": carom.Field("masses", [crate]), "load": carom.Field("contact_forces", [crate])}
    batch = carom.Batch(world, 3, sensors=own)
    masses, friction, gravity = np.array([1, 2, 5]), np.array([0.2, 0.4, 0.4]), np.array([G, G, 5])
    batch.set(mass=masses[:, None], friction=friction[:, None], gravity=gravity[:, None] * (0, -1, 0))
    for _ in range(2):
        state = batch.step(steps=150, read=["positions", "load"])
        assert state["positions"][:, 1, 0] == approx(9 / (2 * friction * gravity), rel=0.01)
        assert state["load"][:, 0, 1] == approx(masses * gravity, rel=0.01)
        assert batch.reset(read=["positions"])["positions"][:, 1, 0] == approx(0)


def test_gains_vary_by_copy():
    world = carom.World(gravity=(0, 0, 0))
    pendulum(world)
    batch = carom.Batch(world, 2)
    batch.set(stiffness=[[10], [40]], damping=8)
    batch.reset()
    state = batch.step(steps=600, joint_forces=[2], read=["joint_positions"])
    assert state["joint_positions"][:, 0] == approx([0.2, 0.05], rel=0.01)


def test_a_mask_selects_the_copies_and_the_rows():
    world, robot = crawler()
    batch, mask = carom.Batch(world, 4), np.array([False, True, False, True])
    batch.step(steps=10, controls=0.5)
    before, speeds = batch.state_hashes(), np.arange(4.0)[:, None] * np.ones(len(robot.velocities))
    for given in (speeds, speeds[mask]):
        assert batch.reset(mask, joint_velocities=given, read=["joint_velocities"])["joint_velocities"][:, 0] == approx(
            [1, 3]
        )
    batch.step(mask=mask)
    batch.reset(mask)
    assert batch.state_hashes() == [before[0], world.state_hash(), before[2], world.state_hash()]
    assert batch.get("gravity", np.zeros(4, bool)).shape == (0, 3)


def test_a_copy_that_overflows_is_flagged_and_the_rest_go_on(world):
    world.add_body(carom.Sphere(0.1), position=(0, 50, 0))
    batch, forces = carom.Batch(world, 3), np.zeros((3, 2, 3))
    forces[1, 1, 0] = 1e30
    state = batch.step(steps=60, forces=forces, read=["positions"])
    assert batch.overflowed.tolist() == [False, True, False]
    assert state["positions"][:, 1, 1] == approx([50 - G / 2, 50, 50 - G / 2], abs=0.05)
    batch.reset(batch.overflowed)
    assert not batch.overflowed.any()


def test_a_snapshot_and_a_pickle_go_on_alike():
    world, _ = crawler()
    world.add_body(carom.HeightField(np.full((300, 300), -1), (1, 1), z_up=True), kind="static")
    batch = carom.Batch(world, 4)
    batch.set(masses=batch.get("masses") * np.arange(1, 5)[:, None])
    batch.step(steps=20, controls=0.3)
    snapshot, data = batch.snapshot(), pickle.dumps(batch)
    assert len(data) < 2 * 4 * 300 * 300, "the terrain is stored once"

    def go_on(own):
        own.reset(np.array([True, False, True, False]))
        own.step(steps=20, controls=-0.3)
        return own.state_hashes()

    expected = go_on(batch)
    batch.restore(snapshot)
    assert go_on(batch) == expected == go_on(pickle.loads(data)) and len(set(expected)) == 4
    with pytest.raises(carom.InvalidValueError):
        carom.Batch(world, 4).restore(snapshot)
