"""A batch whose copies are spread over the actors of a Ray cluster. It needs `pip install carom[ray]`."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import numpy as np
import ray
from ray.exceptions import ObjectLostError, RayActorError, RayTaskError

from carom._native import World
from carom._shard import Request, Saved, Shard
from carom.batch import Backend, Batch
from carom.errors import BusyError, Error, InvalidValueError
from carom.sensors import Sensor
from carom.typing import Array

MAX_REPLACEMENTS = 3
"""How many times in a row a worker is replaced before a call gives up."""


# A resource that marks a cluster as one from `start_local`.
_LOCAL = "carom_local"


def start_local(cpus: int | None = None) -> None:
    """Starts a cluster on this machine that listens on loopback, and contacts no other address. `ray.shutdown` ends it.

    Ray's own defaults listen on every interface, and ask three clouds' metadata servers where they are running.
    """
    # Its workers inherit these. Ray binds to loopback only where it takes clusters of many machines to be unsupported.
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    # The process that asks those servers starts even with the dashboard and the usage reports off, and no setting stops
    # it. A release of Ray that lacks one of these names makes the patch fail, before anything has started.
    with (
        mock.patch.dict(os.environ, settings),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch("ray._private.node.Node.start_api_server", lambda node, **_: setattr(node, "_webui_url", None)),
    ):
        # With no accelerator to describe, Ray asks no metadata server about one.
        ray.init("local", num_cpus=cpus, num_gpus=0, resources={"TPU": 0, _LOCAL: 1}, include_dashboard=False)


class _Worker:
    """One actor, and what it takes to make it again: its last snapshot, and the edits since."""

    def __init__(self, copies: range, start: Callable[[range], Any]) -> None:
        self.copies, self._start = copies, start
        self.snapshot: Saved | None = None
        self.journal: list[Request] = []
        self.actor: Any = None

    def call(self, method: str, arguments: tuple[object, ...]) -> list[Any]:
        """Returns the futures that must succeed, of which this call's is the last."""
        futures = []
        if self.actor is None:
            self.actor = self._start(self.copies)
            if self.snapshot is not None:
                futures.append(self.actor.load.remote(self.snapshot))
            futures += [self.actor.run.remote(request) for request in self.journal]
        return [*futures, getattr(self.actor, method).remote(*arguments)]

    def stop(self) -> None:
        actor, self.actor = self.actor, None
        if actor is not None and ray.is_initialized():
            ray.kill(actor)

    def share(self, request: Request, selected: np.ndarray[Any, Any]) -> Request:
        """Its part of a request for the whole batch. `selected` counts the selected copies before each one."""
        rows = slice(selected[self.copies.start], selected[self.copies.stop])
        # The arrays are kept for a replay, and their owner may change them.
        edits = {
            name: np.array(own if own.shape[:1] in ((), (1,)) else own[rows]) for name, own in request.edits.items()
        }
        return request._replace(mask=request.mask and request.mask[self.copies.start : self.copies.stop], edits=edits)


class _Cluster:
    """The shards of one batch. A call either reaches them all or, once they have been made again, none."""

    def __init__(self, workers: list[_Worker], snapshot_every: int) -> None:
        self.workers, self._snapshot_every = workers, snapshot_every
        self.replacements = 0
        self._lock = threading.Lock()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            raise BusyError("this batch is in use by another thread")
        try:
            if not self.workers:
                raise Error("this batch has been closed")
            yield
        finally:
            self._lock.release()

    def _wait(self, worker: _Worker, futures: list[Any], method: str, arguments: tuple[object, ...]) -> Any:
        for left in reversed(range(MAX_REPLACEMENTS + 1)):
            try:
                return ray.get(futures)[-1]
            except RayTaskError as error:
                raise error.cause from None
            except (RayActorError, ObjectLostError):
                worker.stop()
                if left == 0:
                    raise
                self.replacements += 1
                futures = worker.call(method, arguments)

    def _gather(self, workers: Sequence[_Worker], method: str, arguments: Sequence[tuple[object, ...]]) -> list[Any]:
        try:
            calls = [(worker, worker.call(method, own), own) for worker, own in zip(workers, arguments, strict=True)]
            return [self._wait(worker, futures, method, own) for worker, futures, own in calls]
        except BaseException:
            # Some may have done what others refused, or what Ctrl-C cut short. No journal has it, so it is undone.
            for worker in workers:
                worker.stop()
            raise

    def _each(self, method: str) -> list[Any]:
        return self._gather(self.workers, method, [()] * len(self.workers))

    def _keep(self, snapshots: Sequence[Saved]) -> None:
        for worker, snapshot in zip(self.workers, snapshots, strict=True):
            worker.snapshot, worker.journal = snapshot, []

    def shapes(self) -> dict[str, tuple[int, ...]]:
        with self._exclusive():
            return dict(self._each("shapes")[0])

    def run(self, request: Request) -> list[Array]:
        with self._exclusive():
            if len(self.workers[0].journal) >= self._snapshot_every:
                self._keep(self._each("save"))
            count = self.workers[-1].copies.stop
            mask = np.ones(count, bool) if request.mask is None else np.frombuffer(request.mask, bool)
            selected = np.cumulative_sum(mask, include_initial=True)
            shares = [worker.share(request, selected) for worker in self.workers]
            answers = self._gather(self.workers, "run", [(share,) for share in shares])
            if request.is_edit:
                for worker, share in zip(self.workers, shares, strict=True):
                    worker.journal.append(share._replace(read=()))
            return [np.concatenate(parts) for parts in zip(*answers, strict=True)]

    def state_hashes(self) -> list[int]:
        with self._exclusive():
            return [own for hashes in self._each("state_hashes") for own in hashes]

    def world(self, index: int) -> World:
        with self._exclusive():
            worker = next(worker for worker in self.workers if index in worker.copies)
            world: World = self._gather([worker], "world", [(index - worker.copies.start,)])[0]
            return world

    def save(self) -> Saved:
        with self._exclusive():
            self._keep(self._each("save"))
            return [copy for worker in self.workers for copy in worker.snapshot or ()]

    def load(self, saved: Saved) -> None:
        with self._exclusive():
            parts = [saved[worker.copies.start : worker.copies.stop] for worker in self.workers]
            self._gather(self.workers, "load", [(part,) for part in parts])
            self._keep(parts)

    def close(self) -> None:
        while self.workers:
            self.workers.pop().stop()


class RayBatch(Batch):
    """A `Batch` whose copies are shared out among `workers` actors of `threads` threads each, with the same bits.

    It uses the cluster that `ray.init` has joined, or else calls `start_local`. A worker that is lost is replaced from
    its last snapshot, which is taken after every `snapshot_every` edits or steps, and repeats the calls since.
    """

    def __init__(
        self,
        world: World,
        count: int,
        *,
        workers: int,
        threads: int = 1,
        sensors: Mapping[str, Sensor] | None = None,
        snapshot_every: int = 200,
    ) -> None:
        if not 1 <= workers <= count or snapshot_every < 1:
            raise InvalidValueError("there must be from 1 to `count` workers, and snapshot_every must be positive")
        self._workers, self._snapshot_every = workers, snapshot_every
        super().__init__(world, count, threads=threads, sensors=sensors)

    def _make_backend(self) -> Backend:
        # What a worker would refuse is refused here, where the exception can be told from a worker's death.
        Shard(self._template, 1, self._threads, self._sensors).shapes()
        if not ray.is_initialized():
            start_local()
        # On a cluster that cannot grow, a second batch would wait for ever for the CPUs that the first has reserved.
        resources = ray.cluster_resources()
        cpus = 0 if _LOCAL in resources else self._threads
        if resources.get("CPU", 0) < self._workers * cpus:
            raise InvalidValueError(f"the workers need {self._workers * cpus} CPUs, and Ray has fewer")
        actor: Any = ray.remote(num_cpus=cpus)(Shard)
        world, threads, sensors = ray.put(self._template), self._threads, self._sensors
        ends = [self._count * part // self._workers for part in range(self._workers + 1)]

        def start(copies: range) -> Any:
            return actor.remote(world, len(copies), threads, sensors, copies.start)

        workers = [_Worker(range(*ends[part : part + 2]), start) for part in range(self._workers)]
        return _Cluster(workers, self._snapshot_every)

    @property
    def _cluster(self) -> _Cluster:
        assert isinstance(self._backend, _Cluster)
        return self._backend

    @property
    def actors(self) -> list[Any]:
        """Ray's handle of each worker that is running."""
        return [worker.actor for worker in self._cluster.workers if worker.actor is not None]

    @property
    def replacements(self) -> int:
        """How many workers have been lost and replaced."""
        return self._cluster.replacements

    def close(self) -> None:
        self._cluster.close()
