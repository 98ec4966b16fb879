"""A task running in a batch. Both kinds of environment are made of this."""

import difflib
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.spaces import Box
from numpy.random import Generator
from numpy.typing import ArrayLike

from carom import Batch, InvalidValueError
from carom.envs.task import Info, Outcome, State, Task
from carom.typing import Array, Mask


class Episodes:
    """Where a call takes a mask, its arrays have only the rows that that selects, and `None` selects all."""

    def __init__(
        self, task: type[Task] | str, count: int, threads: int, workers: int | None, settings: dict[str, Any]
    ) -> None:
        make: Any = load_env_creator(task) if isinstance(task, str) else task
        self.task: Task = make(**settings)
        sensors = self.task.sensors()
        if workers is None:
            self.batch = Batch(self.task.world, count, threads=threads, sensors=sensors)
        else:
            from carom.ray import RayBatch

            self.batch = RayBatch(self.task.world, count, workers=workers, threads=threads, sensors=sensors)
        self._fields = set(self.batch.shapes)
        self._read = (self.task.read,) if isinstance(self.task.read, str) else tuple(self.task.read)
        self._state: State = {}
        observations, _ = self.reset(None, [np.random.default_rng(0)] * count)
        for name in self._state.keys() - self._fields:
            for field in difflib.get_close_matches(name, self._fields, n=1, cutoff=0.9):
                raise InvalidValueError(f"the task's initial state has {name!r}, which is no field: is it {field!r}?")
        self.observation_space = Box(-np.inf, np.inf, observations.shape[1:], np.float64)
        self.action_space = self.task.action_space()

    def _store(self, mask: Mask | None, state: State) -> None:
        if mask is None:
            self._state = state
        else:
            for name, rows in state.items():
                self._state[name][mask] = rows

    def _observe(self, state: State) -> Array:
        # It must share no memory with the state, which later steps write to.
        return np.array(self.task.observe(state), np.float64)

    def reset(self, mask: Mask | None, generators: Sequence[Generator]) -> tuple[Array, Info]:
        start = self.task.initial_state(generators)
        fields = {name: rows for name, rows in start.items() if name in self._fields}
        state = self.batch.reset(mask, read=self._read, **fields)
        state |= {name: np.array(rows) for name, rows in start.items() if name not in fields}
        self._store(mask, state)
        return self._observe(state), self.task.reset_info(state)

    def checked(self, actions: ArrayLike, shape: tuple[int, ...]) -> Array:
        array = np.asarray(actions)
        if array.dtype.kind not in "fiu":
            raise TypeError(f"actions must be real numbers, not dtype {array.dtype}")
        if array.shape != shape:
            raise InvalidValueError(f"the shape of the actions must be {shape}, not {array.shape}")
        if not np.isfinite(array).all():
            raise InvalidValueError("an action is NaN or infinite")
        return array

    def step(self, mask: Mask | None, actions: Array) -> tuple[Array, Outcome, Mask]:
        """Also says which copies overflowed, and so cannot go on."""
        before = self._state if mask is None else {name: rows[mask] for name, rows in self._state.items()}
        commands: Any = self.task.commands(before, actions)
        after = before | self.batch.step(mask=mask, read=(*self._read, "overflowed"), **commands)
        overflowed = after.pop("overflowed") != 0.0
        outcome = self.task.evaluate(before, actions, after)
        self._store(mask, after)
        if np.ndim(outcome.reward) != 1:
            outcome.reward = np.broadcast_to(outcome.reward, overflowed.shape)
        for name, rows in outcome.info.items():
            if not isinstance(rows, np.ndarray) or rows.ndim == 0:
                outcome.info[name] = np.broadcast_to(rows, overflowed.shape)
        if overflowed.any():
            outcome.info["overflowed"] = overflowed
        return self._observe(after), outcome, overflowed
