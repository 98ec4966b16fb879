"""Many copies of a task, as a `gymnasium.vector.VectorEnv`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from carom import InvalidValueError
from carom.envs.episodes import Episodes
from carom.envs.picture import Camera, check_mode
from carom.envs.task import Info, Task
from carom.typing import Array, Mask


def _add_info(infos: dict[str, Any], info: Info, mask: Mask) -> dict[str, Any]:
    """Adds the rows of the selected copies. As in Gymnasium, `_name` says which copies have `name`."""
    for name, rows in info.items():
        if name not in infos:
            infos[name], infos[f"_{name}"] = np.zeros((len(mask), *rows.shape[1:]), rows.dtype), mask.copy()
        else:
            infos[f"_{name}"] |= mask
        infos[name][mask] = rows
    return infos


class TaskVectorEnv(VectorEnv[Array, NDArray[Any], NDArray[Any]]):
    """It gives what Gymnasium's `SyncVectorEnv` would give of single environments, bit for bit.

    `workers` spreads it over that many Ray actors, of `threads` threads each. Any other keyword is the task's.
    """

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        task: type[Task] | str,
        num_envs: int = 1,
        *,
        threads: int = 1,
        workers: int | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        width: int = 320,
        height: int = 240,
        **settings: Any,
    ) -> None:
        self.autoreset_mode, self.max_episode_steps = AutoresetMode(autoreset_mode), max_episode_steps
        self.render_mode, self._camera = check_mode(render_mode), Camera(width, height)
        self._episodes = Episodes(task, num_envs, threads, workers, settings)
        self.task, self.batch, self.num_envs = self._episodes.task, self._episodes.batch, num_envs
        self.dt = self.task.timestep
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode, "render_fps": round(1.0 / self.dt)}
        self.single_observation_space = self._episodes.observation_space
        self.single_action_space = self._episodes.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._generators = [seeding.np_random()[0] for _ in range(num_envs)]
        self._observations = np.zeros((num_envs, *self._episodes.observation_space.shape))
        self._lengths, self._has_ended = np.zeros(num_envs, int), np.zeros(num_envs, bool)
        self._has_begun = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Copy `i` is seeded with `seed + i`, or from a list. `options["reset_mask"]` selects the copies to reset."""
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,) or not mask.any():
            raise InvalidValueError(f"reset_mask must be {self.num_envs} booleans, and select at least one copy")
        if seed is not None:
            seeds = range(seed, seed + self.num_envs) if isinstance(seed, int | np.integer) else seed
            if len(seeds) != self.num_envs:
                raise InvalidValueError(f"{self.num_envs} seeds are needed, not {len(seeds)}")
            self._generators = [
                seeding.np_random(own)[0] if is_reset and own is not None else old
                for own, old, is_reset in zip(seeds, self._generators, mask, strict=True)
            ]
            super().reset(seed=seeds[0])
        infos = self._restart(mask, {})
        return self._observations.copy(), infos

    def _restart(self, mask: Mask, infos: dict[str, Any]) -> dict[str, Any]:
        generators = [self._generators[index] for index in np.flatnonzero(mask).tolist()]
        self._observations[mask], info = self._episodes.reset(mask, generators)
        self._lengths[mask], self._has_ended[mask], self._has_begun[mask] = 0, False, True
        return _add_info(infos, info, mask)

    def step(self, actions: NDArray[Any]) -> tuple[Array, Array, Mask, Mask, dict[str, Any]]:
        actions = self._episodes.checked(actions, (self.num_envs, *self._episodes.action_space.shape))
        due, running = self._has_ended.copy(), ~self._has_ended
        is_any_due = bool(due.any())
        if not self._has_begun.all() or is_any_due and self.autoreset_mode is AutoresetMode.DISABLED:
            raise ResetNeeded("a copy has not begun its episode, or has ended it: call reset")

        rewards, (terminated, truncated) = np.zeros(self.num_envs), np.zeros((2, self.num_envs), bool)
        infos: dict[str, Any] = {}
        if not is_any_due or running.any():
            mask, rows = (running, running) if is_any_due else (None, slice(None))
            self._observations[rows], outcome, truncated[rows] = self._episodes.step(mask, actions[rows])
            rewards[rows], terminated[rows] = outcome.reward, outcome.terminated
            self._lengths += running
            # As in `gymnasium.make`, −1 is no limit.
            if self.max_episode_steps is not None and self.max_episode_steps != -1:
                truncated |= running & (self._lengths >= self.max_episode_steps)
            self._has_ended = terminated | truncated
            if self.autoreset_mode is AutoresetMode.SAME_STEP and self._has_ended.any():
                due, is_any_due = self._has_ended.copy(), True
                infos = self._final_infos(outcome.info, due)
            else:
                _add_info(infos, outcome.info, running)
        if is_any_due:
            self._restart(due, infos)
        return self._observations.copy(), rewards, terminated, truncated, infos

    def _final_infos(self, info: Info, ended: Mask) -> dict[str, Any]:
        last = np.full(self.num_envs, None)
        for index in np.flatnonzero(ended):
            last[index] = self._observations[index].copy()
        final = _add_info({}, {name: rows[ended] for name, rows in info.items()}, ended)
        infos = {"final_obs": last, "_final_obs": ended.copy(), "final_info": final, "_final_info": ended.copy()}
        return infos if ended.all() else _add_info(infos, {name: rows[~ended] for name, rows in info.items()}, ~ended)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(self._camera.picture(self.batch.world(index)) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self.batch.close()
