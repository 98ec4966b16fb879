"""Environments for Gymnasium. To import this registers `carom/Ant-v5` and the rest, and `Task` makes new ones."""

import gymnasium

from carom.envs.mujoco_tasks import Ant, HalfCheetah, Hopper, Humanoid, InvertedPendulum, Walker2d
from carom.envs.single import TaskEnv
from carom.envs.task import Outcome, State, Task, uniform
from carom.envs.vector import TaskVectorEnv

__all__ = ["Outcome", "State", "Task", "TaskEnv", "TaskVectorEnv", "register", "uniform"]


def register(
    id: str, task: type[Task] | str, *, max_episode_steps: int | None = None, reward_threshold: float | None = None
) -> None:
    """Registers a task, or `"module:Class"`, for `gymnasium.make` and `make_vec`, which pass it their keywords."""
    gymnasium.register(
        id,
        entry_point="carom.envs:TaskEnv",
        vector_entry_point="carom.envs:TaskVectorEnv",
        max_episode_steps=max_episode_steps,
        reward_threshold=reward_threshold,
        kwargs={"task": task},
    )


for _task in (Ant, HalfCheetah, Hopper, Humanoid, InvertedPendulum, Walker2d):
    _original = gymnasium.spec(f"{_task.__name__}-v5")
    register(
        f"carom/{_original.id}",
        f"{_task.__module__}:{_task.__name__}",
        max_episode_steps=_original.max_episode_steps,
        reward_threshold=_original.reward_threshold,
    )
