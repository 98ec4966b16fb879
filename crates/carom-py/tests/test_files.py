"""Scenes, saves, pickles, replays and the command."""

import copy
import html
import multiprocessing
import pickle
import re
import subprocess
import sys

import carom
import pytest
from conftest import ROOT, SCENES

GOLDEN = (ROOT / "tests/determinism/snapshots/determinism__golden_hashes.snap").read_text()


@pytest.mark.parametrize(("name", "expected"), re.findall(r"(\w+) +state (\w+)", GOLDEN))
def test_a_scene_has_the_hash_that_it_has_from_rust(name, expected):
    world = carom.World.load(ROOT / f"tests/determinism/scenes/{name}.json")
    world.step(steps=90)
    assert world.state_hash() == int(expected, 16)


def test_every_kind_of_copy_goes_on_alike_with_the_actions_to_come(tmp_path):
    world = carom.World.load(SCENES / "ricochet.json", threads=2)
    world.add_body(carom.Sphere(0.1), position=(0, 3, 1))
    world.step(steps=40)
    snapshot = world.snapshot()
    world.save(tmp_path / "a.world")
    pellet = pickle.loads(pickle.dumps(world.body("pellet")))
    copies = [world.copy(), copy.deepcopy(world), pellet.world, carom.World.load(tmp_path / "a.world")]
    world.step(steps=10)
    expected = world.state_hash()
    world.restore(snapshot)
    for own in [world, *copies]:
        own.step(steps=10)
        assert own.state_hash() == expected
    assert pellet.name == "pellet" and abs(pellet.linear_velocity[0]) > 1


@pytest.mark.parametrize("name", ["saved-1.world", "worlds/script-1.world", "scene-1.json"])
def test_files_of_the_first_release_open(name):
    world = carom.World.load(ROOT / "tests/stored" / name)
    done = world.steps_done
    world.step()
    assert world.steps_done == done + 1 and world.bodies


def test_a_scene_with_rules_refuses_what_they_would_misread():
    world = carom.World.load(SCENES / "ricochet.json")
    with pytest.raises(carom.InvalidValueError, match="rules"):
        world.add_body(carom.Sphere(1, layers=2))
    with pytest.raises(carom.InvalidValueError, match="actions"):
        carom.Batch(world, 2)
    with pytest.raises(carom.NotFoundError, match="pellet"):
        world.body("pelet")


def test_a_replay_changes_no_motion_and_keeps_names_as_text(world, tmp_path):
    ball = world.add_body(carom.Sphere(0.5), position=(0, 1, 0))
    plain, name = world.copy(), '"></iframe><script>alert(1)</script>'
    replay = carom.Replay(world, title=name, names={ball: name}).run(60)
    plain.step(steps=60)
    assert (plain.get("positions") == world.get("positions")).all()
    replay.save(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert "alert(1)" in page and name not in page
    assert html.unescape(re.fullmatch(r'<iframe [^<]*srcdoc="([^"<]*)"></iframe>', replay._repr_html_())[1]) == page
    with pytest.raises(carom.FileError):
        replay.save(tmp_path / "missing" / "a.html")


def test_the_command_runs_a_scene_and_gives_its_status():
    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "carom", *arguments], capture_output=True, text=True)

    assert '"summary"' in run("run", SCENES / "tumble.json", "--trace", "-").stdout
    assert run("run", "missing.json").returncode == 2


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_outlast_a_fork():
    world = carom.World.load(ROOT / "tests/determinism/scenes/hull_pile.json", threads=2)
    batch = carom.Batch(carom.World.load(SCENES / "crawler.xml"), 8, threads=2)
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()

    def go_on():
        world.step(steps=5)
        batch.step(steps=5)
        answers.put((world.state_hash(), batch.state_hashes()))

    child = context.Process(target=go_on, daemon=True)
    child.start()
    child.join(120)
    go_on()
    assert child.exitcode == 0 and answers.get() == answers.get()
