"""Events as objects and as arrays, and filters."""

import gc
import weakref

import carom
import numpy as np
import pytest
from carom import ContactEvents, FilterFlags, PairFlags
from conftest import G
from pytest import approx

TOUCHES = PairFlags.NOTIFY_TOUCH_FOUND | PairFlags.NOTIFY_TOUCH_PERSISTS | PairFlags.NOTIFY_TOUCH_LOST


def test_reported_impulses_are_the_change_of_momentum_from_either_side(world):
    shape = carom.Cuboid((0.5, 0.1, 0.5), notify=TOUCHES | PairFlags.NOTIFY_CONTACT_POINTS)
    crate = world.add_body(shape, position=(0, 0.1, 0), linear_velocity=(2, 0, 0), mass=3)
    world.step(steps=5)
    before = crate.linear_velocity
    world.step()
    change = 3 * (crate.linear_velocity - before + (0, G / 60, 0))
    events = world.events
    (own,), (other,) = events.contacts_of(crate), events.contacts_of(world.bodies[0])
    assert own.total_impulse == approx(change, abs=1e-4) and other.total_impulse == approx(-change, abs=1e-4)
    (entry,) = own.entries
    assert entry.events == ContactEvents.TOUCH_PERSISTS and entry.shapes[0] == crate.shapes[0]
    assert all(point.normal == approx([0, 1, 0], abs=1e-4) for point in entry.points)
    assert sum(anchor.impulse for anchor in entry.anchors) == approx(entry.friction_impulse)
    assert events.point_array["impulse"].sum(axis=0) == approx(events.entry_array["normal_impulse"][0])
    assert set(events.entry_array["bodies"][0]) == {crate.id, world.bodies[0].id} and len(events) == 1

    crate.remove()
    world.step()
    (report,) = world.events.contacts_of(crate)
    assert report.flags == carom.ReportFlags.REMOVED_ACTOR_0 and not report.bodies[0].exists


def test_each_ricochet_has_its_time_and_its_velocities():
    world = carom.World(gravity=(0, 0, 0), ccd_passes=8)
    steel = world.add_material(restitution=1, friction=0, restitution_combine="max")
    walls = [world.add_body(carom.Cuboid((0.1, 1, 1)), kind="static", position=(x, 0, 0)) for x in (1.2, -1.2)]
    asks = PairFlags.NOTIFY_TOUCH_CCD | PairFlags.PRE_SOLVER_VELOCITY | PairFlags.CONTACT_EVENT_POSE
    shot = world.add_body(carom.Sphere(0.1, material=steel, notify=asks), linear_velocity=(400, 0, 0), ccd=True)
    assert world.step(1 / 64).ccd_impacts == 3
    extra = world.events.extra_array
    assert np.sort(extra["time"]) == approx(np.array([1, 3, 5]) / 400, abs=2e-5)
    assert np.isnan(extra["post_solver_linear"]).all()
    report = next(own for own in world.events.contacts_of(shot) if own.bodies[1] == walls[0])
    first, third = (entry.extra for entry in report.entries)
    assert (first.ccd_pass, third.ccd_pass, first.post_solver_linear) == (1, 3, None)
    assert first.pre_solver_linear == approx(np.array([[400, 0, 0], [0, 0, 0]]))
    assert first.positions[:, 0] == approx([1, 1.2], abs=5e-3) and first.rotations[0] == approx([0, 0, 0, 1])


def test_triggers_and_broken_joints_are_reported(world):
    zone = world.add_body(carom.Sphere(1, trigger=True), kind="static", position=(0, 5, 0))
    ball = world.add_body(carom.Sphere(0.1), position=(0, 5, 0), mass=1)
    joint = world.add_joint("fixed", ball, world.bodies[0], break_force=5)
    world.step()
    (trigger,), (broken,) = world.events.triggers, world.events.joints
    assert trigger.bodies == (zone, ball) and trigger.events == ContactEvents.TOUCH_FOUND
    assert broken.joint == joint and broken.broke and not joint.exists
    assert np.linalg.norm(broken.force) == approx(G, rel=0.02)


def ghosts(first, second):
    return FilterFlags.SUPPRESS if 2 in (first.group, second.group) else PairFlags.CONTACT_DEFAULT | TOUCHES


RULES = [carom.Rule(None, 2, FilterFlags.KILL), carom.Rule(1, 0, PairFlags.CONTACT_DEFAULT | TOUCHES)]


@pytest.mark.parametrize("filter", [ghosts, RULES])
def test_a_filter_decides_what_collides_and_reports(filter, tmp_path):
    world = carom.World(filter=filter, threads=2)
    world.add_body(carom.Plane((0, 1, 0)), kind="static")
    solid, ghost = (world.add_body(carom.Sphere(0.5, group=own), position=(3 * own, 0.5, 0)) for own in (1, 2))
    world.step(steps=10)
    assert solid.position[1] == approx(0.5, abs=1e-3) and ghost.position[1] < 0.4
    assert [solid in report.bodies for report in world.events.contacts] == [True]
    world.save(tmp_path / "a.world")
    with pytest.raises(carom.SceneError, match="shader"):
        carom.World.load(tmp_path / "a.world")
    assert carom.World.load(tmp_path / "a.world", filter=filter).state_hash() == world.state_hash()


def belt_world(modifier):
    world = carom.World(modifier=modifier, threads=2)
    world.add_body(carom.Plane((0, 1, 0), notify=PairFlags.MODIFY_CONTACTS, group=1), kind="static")
    return world, world.add_body(carom.Cuboid((0.2, 0.1, 0.2)), position=(0, 0.1, 0))


def test_a_modifier_makes_a_conveyor():
    def convey(pair):
        for point in pair.points:
            point.target_velocity = (1 if pair.groups[1] == 1 else -1, 0, 0)

    world, parcel = belt_world(convey)
    world.step(steps=60)
    assert parcel.linear_velocity == approx([1, 0, 0], abs=1e-3)


def test_a_callback_that_fails_undoes_its_step():
    acts = []
    world, parcel = belt_world(lambda pair: acts and acts[0](pair))
    world.step()
    before = world.state_hash()
    faults = {
        ZeroDivisionError: lambda pair: 1 / 0,
        carom.BusyError: lambda pair: parcel.position,
        carom.InvalidValueError: lambda pair: setattr(pair.points[0], "restitution", np.nan),
    }
    for error, act in faults.items():
        acts[:] = [act]
        with pytest.raises(error):
            world.step()
        assert (world.state_hash(), world.steps_done) == (before, 1)
    acts.clear()
    world.step()
    assert world.steps_done == 2


def test_a_world_whose_callback_refers_to_it_is_collected():
    def make():
        world, parcel = belt_world(lambda pair: parcel.id)
        world.step()
        return weakref.ref(world)

    world = make()
    gc.collect()
    assert world() is None


def test_a_flag_with_no_effect_gives_a_warning(world):
    world.add_body(carom.Sphere(1, notify=PairFlags.MODIFY_CONTACTS))
    with pytest.warns(carom.EngineWarning, match="modifier"):
        world.step()


def test_a_new_filter_reaches_the_pairs_of_a_saved_world(world):
    ball = world.add_body(carom.Sphere(0.5, mask=~2), position=(0, 0.5, 0))
    world.step()
    loaded = carom.World.from_bytes(world.to_bytes(), filter=[carom.Rule(0, 0, FilterFlags.SUPPRESS)])
    loaded.step(steps=30)
    assert loaded.body(ball.id).position[1] < 0
