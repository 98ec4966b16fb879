"""Bad input raises a clear exception and changes nothing, and Ctrl-C ends a long call."""

import inspect
import random
import threading
import warnings

import carom
import numpy as np
import pytest
from carom import InvalidValueError, NotFoundError
from conftest import crawler, interrupted_when, pendulum


def test_a_world_refuses_bad_values_and_stays_as_it_was(world):
    ball, gone, arm = world.add_body(carom.Sphere(1)), world.add_body(carom.Sphere(1)), pendulum(world)
    gone.remove()
    other = carom.World()
    cases = [
        (InvalidValueError, r"\(3,\), not \(2,\)", lambda: setattr(ball, "position", (1, 2))),
        (InvalidValueError, "finite", lambda: setattr(ball, "position", (1, np.nan, 2))),
        (TypeError, "dtype complex", lambda: ball.add_force(np.ones(3, complex))),
        (TypeError, "dtype", lambda: ball.add_force("abc")),
        (ValueError, "read-only", lambda: ball.position.__setitem__(0, 1)),
        (InvalidValueError, r"positions.*\(1,\)", lambda: setattr(arm, "positions", [1, 2])),
        (InvalidValueError, "finite", lambda: arm.reset([0.3], [np.nan])),
        (NotFoundError, "not in this world", lambda: gone.position),
        (NotFoundError, "not in this world", lambda: world.add_joint("fixed", ball, gone)),
        (NotFoundError, "not in this world", lambda: world.set("forces", 1, [ball, gone])),
        (NotFoundError, "elbow", lambda: arm.drive("elbow", force=1)),
        (NotFoundError, "positions", lambda: world.get("postions")),
        (InvalidValueError, "another world", lambda: world.add_joint("fixed", ball, other.add_body())),
        (InvalidValueError, "another world", lambda: world.add_body(carom.Sphere(1, material=other.materials[0]))),
        (InvalidValueError, "another world", lambda: world.restore(other.snapshot())),
        (InvalidValueError, "radius", lambda: world.add_body(carom.Sphere(1), carom.Sphere(-1))),
        (InvalidValueError, "static", lambda: world.add_body(kind="fixed")),
        (InvalidValueError, "corner", lambda: world.add_body(carom.Mesh(np.eye(3), [[0, 1, -1]]), kind="static")),
        (TypeError, "ShapeDef", lambda: world.add_body([carom.Sphere(1)])),
        (InvalidValueError, "step", lambda: world.step(np.nan)),
        (InvalidValueError, "negative", lambda: world.step(steps=-1)),
        (InvalidValueError, "row for each body", lambda: world.set("friction", 0.1, [ball])),
        (InvalidValueError, "none to set", lambda: setattr(arm, "controls", 1)),
        (TypeError, "PairFlags", lambda: world.add_body(carom.Sphere(1, notify=carom.FilterFlags.SUPPRESS))),
        (carom.FileError, "missing/a.world", lambda: world.save("missing/a.world")),
        (InvalidValueError, "threads", lambda: carom.World(threads=0)),
        (carom.FileError, "missing.urdf", lambda: carom.Robot("missing.urdf")),
        (carom.SceneError, "cut off", lambda: carom.World.from_bytes(world.to_bytes()[:-9])),
    ]
    before = world.to_bytes()
    for error, message, call in cases:
        with pytest.raises(error, match=message):
            call()
        assert world.to_bytes() == before, message


def test_a_batch_refuses_bad_values_and_no_copy_changes():
    world, robot = crawler()
    batch, good = carom.Batch(world, 4, threads=2), np.ones((4, len(robot.controls)))
    spoilt = np.where(np.arange(4)[:, None] == 3, np.nan, good)
    cases = [
        (InvalidValueError, "controls, in copy 3.*finite", lambda: batch.step(gravity=0, controls=spoilt)),
        (InvalidValueError, "controls, in copy 3", lambda: batch.reset(controls=spoilt)),
        (InvalidValueError, "shape", lambda: batch.step(controls=good[:3])),
        (TypeError, "dtype", lambda: batch.step(controls=good > 0)),
        (TypeError, "bool", lambda: batch.reset([0, 1, 2, 3])),
        (InvalidValueError, "mask", lambda: batch.reset([True])),
        (NotFoundError, "did you mean 'controls'", lambda: batch.step(control=good)),
        (NotFoundError, "nothing", lambda: batch.step(controls=good, read=["nothing"])),
        (InvalidValueError, "only be read", lambda: batch.set(contact_forces=0)),
        (InvalidValueError, "mass", lambda: batch.set(controls=good, masses=-batch.get("masses"))),
        (InvalidValueError, "link", lambda: batch.set(positions=batch.get("positions") + 1)),
        (InvalidValueError, "step", lambda: batch.step(-1, controls=good)),
        (InvalidValueError, "bodies in all", lambda: carom.Batch(world, 10**9)),
        (InvalidValueError, "callback", lambda: carom.Batch(carom.World(modifier=print), 2)),
        (NotFoundError, "not in this world", lambda: carom.Batch(world, 2, sensors={"imu": carom.Imu(999)})),
    ]
    batch.step(steps=3)
    before = batch.state_hashes()
    for error, message, call in cases:
        with pytest.raises(error, match=message):
            call()
        assert batch.state_hashes() == before, message


@pytest.mark.parametrize(
    "layout",
    [
        lambda own: own.astype(np.float32),
        lambda own: own.astype(">f8"),
        lambda own: own.astype(np.uint8),
        lambda own: own.tolist(),
        np.asfortranarray,
        lambda own: np.repeat(own, 2, axis=1)[:, ::2],
        lambda own: np.frombuffer(b"x" + own.tobytes(), offset=1).reshape(own.shape),
    ],
)
def test_any_layout_of_an_array_means_the_same(layout):
    world, values = carom.World(), np.arange(6.0).reshape(2, 3)
    world.add_body(), world.add_body()
    world.set("positions", layout(values))
    assert np.array_equal(world.get("positions"), values)


def is_busy(call):
    try:
        call()
    except carom.BusyError:
        return True
    return False


def test_a_second_thread_is_refused_and_ctrl_c_ends_the_steps(world):
    ball = world.add_body(carom.Sphere(1), position=(0, 1, 0))
    # The other thread could not even try if the step held the GIL.
    with interrupted_when(lambda: is_busy(lambda: ball.position)):
        world.step(steps=2**62)
    assert world.steps_done > 0 and world.step().worst_overlap < 1e-3


def test_ctrl_c_leaves_every_copy_at_the_same_step():
    world = carom.World(gravity=(0, 0, 0))
    world.add_body(carom.Sphere(1), angular_velocity=(0, 1, 0))
    batch = carom.Batch(world, 64, threads=2)
    with interrupted_when(lambda: is_busy(batch.state_hashes)):
        batch.step(steps=2**62)
    assert len(set(batch.state_hashes())) == 1 and batch.state_hashes()[0] != world.state_hash()


def test_a_world_may_pass_from_thread_to_thread(world):
    thread = threading.Thread(target=world.step)
    thread.start()
    thread.join()
    assert world.steps_done == 1


@pytest.mark.parametrize("seed", range(4))
def test_random_calls_with_odd_values_only_ever_raise_exceptions(seed, tmp_path, monkeypatch):
    """A panic is no `Exception`, so it fails this test."""
    monkeypatch.chdir(tmp_path)
    world, robot = crawler()
    ball = world.add_body(carom.Sphere(0.3), position=(0, 0, 2))
    joint = world.add_joint("revolute", ball, world.add_body(carom.Cuboid((1, 1, 1)), position=(0, 3, 2)))
    targets = [world, robot, ball, ball.shapes[0], joint, world.materials[0], world.query(), carom.Batch(world, 2)]
    numbers = [0, 1, -1, 3, 0.5, 1e-40, 1e38, 1e300, np.nan, np.inf]
    others = [
        None,
        "",
        "x",
        "positions",
        "masses",
        "static",
        [],
        np.zeros((0, 3)),
        np.eye(3),
        carom.Sphere(1),
        *targets,
    ]
    pick, accepted = random.Random(seed), 0

    def value():
        sizes = [2, 3, 3, 3, 4, len(robot.positions), len(robot.velocities)]
        return pick.choice([pick.choice(numbers), pick.choice(others), pick.choices(numbers, k=pick.choice(sizes))])

    warnings.simplefilter("ignore")
    for _ in range(8000):
        target = pick.choice(targets)
        name = pick.choice([name for name in dir(target) if not name.startswith("_") and name != "remove"])
        try:
            if inspect.isroutine(own := getattr(target, name)):
                keywords = [key for key in inspect.signature(own).parameters if pick.random() < 0.2]
                own(*(value() for _ in range(pick.randrange(4))), **{key: value() for key in keywords})
            else:
                setattr(target, name, value())
            accepted += 1
        except Exception:
            pass
    assert accepted > 200
