"""One copy of a task, as a `gymnasium.Env`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from carom import World
from carom.envs.episodes import Episodes
from carom.envs.picture import Camera, check_mode
from carom.envs.task import Info, Task
from carom.typing import Array


def first_rows(info: Info) -> dict[str, Any]:
    return {name: np.array(rows)[0] for name, rows in info.items()}


class TaskEnv(gymnasium.Env[Array, NDArray[Any]]):
    """Any other keyword is the task's. An episode whose state overflows is truncated."""

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(
        self,
        task: type[Task] | str,
        *,
        render_mode: str | None = None,
        width: int = 320,
        height: int = 240,
        **settings: Any,
    ) -> None:
        self.render_mode, self._camera = check_mode(render_mode), Camera(width, height)
        self._episodes = Episodes(task, 1, 1, None, settings)
        self.task, self.dt = self._episodes.task, self._episodes.task.timestep
        self.observation_space, self.action_space = self._episodes.observation_space, self._episodes.action_space
        self.metadata = self.metadata | {"render_fps": round(1.0 / self.dt)}
        self._has_begun = False

    def world(self) -> World:
        """A copy of its world as it is now, to look into or to replay."""
        return self._episodes.batch.world(0)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        observations, info = self._episodes.reset(None, [self.np_random])
        self._has_begun = True
        return observations[0], first_rows(info)

    def step(self, action: NDArray[Any]) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._has_begun:
            raise ResetNeeded("call reset before step")
        actions = self._episodes.checked(action, self._episodes.action_space.shape)[None]
        observations, outcome, overflowed = self._episodes.step(None, actions)
        ending = bool(np.any(outcome.terminated)), bool(overflowed[0])
        return observations[0], float(outcome.reward[0]), *ending, first_rows(outcome.info)

    def render(self) -> Any:
        return None if self.render_mode is None else self._camera.picture(self.world())
