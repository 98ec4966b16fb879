"""Batches on a local Ray cluster, against batches in this process."""

import os
import signal
import threading
from contextlib import suppress
from glob import glob
from pathlib import Path

import carom
import carom.envs
import gymnasium
import numpy as np
import pytest
import ray
from carom.ray import RayBatch, start_local
from conftest import crawler
from gymnasium.utils.env_checker import data_equivalence

LOOPBACK = ("0100007F", "0" * 24 + "01000000")
READ = ("joint_positions", "contact_forces", "imu")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    start_local(cpus=2)
    yield
    ray.shutdown()


def both(workers, **options):
    world, robot = crawler()
    sensors = {"imu": carom.Imu(next(iter(robot.joints.values())).link)}
    return carom.Batch(world, 7, sensors=sensors), RayBatch(world, 7, workers=workers, sensors=sensors, **options)


def process_of(actor):
    return ray.get(actor.__ray_call__.remote(lambda _: os.getpid()))


@pytest.mark.parametrize(("workers", "kills"), [(2, ()), (3, ()), (2, (3, 22))])
def test_workers_give_the_bits_of_one_batch_even_if_one_is_killed(workers, kills):
    local, spread = both(workers, snapshot_every=8)
    random = np.random.default_rng(0)
    masses = local.get("masses") * random.uniform(0.5, 2, (7, 1))
    local.set(masses=masses), spread.set(masses=masses)
    for step in range(30):
        if step in kills:
            os.kill(process_of(spread.actors[step % 2]), signal.SIGKILL)
        controls, mask = random.uniform(-1, 1, (7, *local.shapes["controls"])), random.random(7) < 0.2
        assert data_equivalence(*(own.step(controls=controls, read=READ) for own in (local, spread)), exact=True)
        resets = (own.reset(mask, controls=controls[mask], read=READ) for own in (local, spread))
        assert data_equivalence(*resets, exact=True)
    assert spread.state_hashes() == local.state_hashes() and spread.replacements == len(kills)
    assert spread.world(6).state_hash() == local.state_hashes()[6]
    spread.close()


def test_a_worker_that_is_killed_during_a_call_is_replaced():
    local, spread = both(2)
    local.step(steps=5, controls=0.5), spread.step(steps=5, controls=0.5)
    # While it is stopped it cannot finish the call, so the kill is sure to come within that.
    process = process_of(spread.actors[1])
    os.kill(process, signal.SIGSTOP)
    threading.Timer(0.3, os.kill, (process, signal.SIGKILL)).start()
    assert data_equivalence(*(own.step(steps=20, controls=-1, read=READ) for own in (spread, local)), exact=True)
    assert spread.replacements == 1
    spread.close()


def test_what_one_worker_refuses_changes_no_other():
    local, spread = both(2)
    controls = np.ones((7, *local.shapes["controls"]))
    local.step(controls=controls), spread.step(controls=controls)
    snapshot = spread.snapshot()
    controls[6] = np.nan
    with spread:
        with pytest.raises(carom.InvalidValueError, match="copy 6"):
            spread.step(controls=-controls)
        assert spread.state_hashes() == local.state_hashes()
        spread.step()
        spread.restore(snapshot)
        assert spread.state_hashes() == local.state_hashes()
    with pytest.raises(carom.Error, match="closed"):
        spread.step()


def test_a_vector_environment_is_the_same_on_workers():
    envs = [gymnasium.make_vec("carom/Hopper-v5", 5, **options) for options in ({}, {"workers": 2})]
    assert data_equivalence(*(env.reset(seed=1) for env in envs), exact=True)
    for actions in np.random.default_rng(0).uniform(-1, 1, (50, 5, 3)):
        assert data_equivalence(*(env.step(actions) for env in envs), exact=True)
    envs[1].close()


def test_the_cluster_has_no_socket_but_on_loopback():
    """It reads Linux's tables of sockets, and the open files of every process that descends from this one."""
    with both(2)[1]:
        family, sockets = [os.getpid()], set()
        for process in family:
            for thread in glob(f"/proc/{process}/task/*/children"):
                family += " ".join(lines(thread)).split()
            sockets |= {target_of(file) for file in glob(f"/proc/{process}/fd/*")}
        rows = [line.split() for name in ("tcp", "tcp6", "udp", "udp6") for line in lines(f"/proc/net/{name}")[1:]]
        own = [row for row in rows if f"socket:[{row[9]}]" in sockets]
        assert own and all(row[1].split(":")[0].endswith(LOOPBACK) for row in own)
        assert not any("dashboard.py" in "".join(lines(f"/proc/{process}/cmdline")) for process in family)


def lines(path):
    """A thread or a process may end at any time."""
    try:
        return Path(path).read_text().splitlines()
    except OSError:
        return []


def target_of(link):
    with suppress(OSError):
        return os.readlink(link)
