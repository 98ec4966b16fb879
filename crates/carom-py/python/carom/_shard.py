"""Some copies of a world in one process. A batch has one shard, or one on each of its workers."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from carom._native import Copies, Reader, World, fields
from carom.sensors import Sensor
from carom.typing import Array

Saved: TypeAlias = list[tuple[bytes, bytes | None]]


class Request(NamedTuple):
    """What is to be done to each selected copy, in this order."""

    mask: bytes | None
    resets: bool
    edits: Mapping[str, Array]
    """Each is one number, one row for all the selected copies, or a row for each."""
    duration: float
    steps: int
    read: tuple[str, ...]

    @property
    def is_edit(self) -> bool:
        return self.resets or bool(self.edits) or self.steps > 0


class Shard:
    """`first` is the index of its first copy in the whole batch, for messages."""

    def __init__(self, world: World, count: int, threads: int, sensors: Mapping[str, Sensor], first: int = 0) -> None:
        self._copies, self._first = Copies(world, count, threads), first
        bodies = [body.id for body in world.bodies]
        self._readers = {name: Reader.field(name, bodies) for name, _ in fields()} | {"overflowed": Reader.overflowed()}
        self._readers |= {name: sensor._reader() for name, sensor in sensors.items()}

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tuple(self._copies.shape(reader)) for name, reader in self._readers.items()}

    def run(self, request: Request) -> list[Array]:
        mask, resets, edits, duration, steps, read = request
        writes = [(self._readers[name], values) for name, values in edits.items()]
        reads = [self._readers[name] for name in read]
        return self._copies.run(mask, resets, writes, duration, steps, reads, self._first)

    def state_hashes(self) -> list[int]:
        return self._copies.state_hashes()

    def world(self, index: int) -> World:
        return self._copies.world(index)

    def save(self) -> Saved:
        return self._copies.save()

    def load(self, saved: Saved) -> None:
        self._copies.load(saved)
