"""Trains a linear policy by augmented random search (Mania, Guy and Recht, 2018), with NumPy alone.

Each iteration tries some random changes to the weights, each in both directions, all in one vector environment.
"""

import argparse
import time
from typing import Any

import carom.envs  # noqa: F401
import gymnasium
import numpy as np
from carom.typing import Array

NOISE, STEP_SIZE = 0.03, 0.02


class Statistics:
    """The running mean and spread of the observations, by which the policy's inputs are scaled."""

    def __init__(self, size: int) -> None:
        self.count, self.total, self.squares = 1, np.zeros(size), np.ones(size)

    def add(self, rows: Array) -> None:
        self.count += len(rows)
        self.total += rows.sum(axis=0)
        self.squares += np.square(rows).sum(axis=0)

    def scaling(self) -> tuple[Array, Array]:
        mean = self.total / self.count
        return mean, np.sqrt(self.squares / self.count - mean**2)


def returns(envs: Any, weights: Array, scaling: tuple[Array, Array], seed: int, seen: Statistics) -> Array:
    """One episode in each environment, with a matrix of weights for each."""
    observations, totals, is_running = envs.reset(seed=seed)[0], np.zeros(len(weights)), np.ones(len(weights), bool)
    while is_running.any():
        seen.add(observations[is_running])
        actions = np.einsum("nij,nj->ni", weights, (observations - scaling[0]) / scaling[1])
        observations, rewards, terminated, truncated, _ = envs.step(actions.clip(-1.0, 1.0))
        totals += rewards * is_running
        is_running &= ~(terminated | truncated)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="HalfCheetah-v5")
    parser.add_argument("--iterations", type=int, default=100)
    parser.add_argument("--directions", type=int, default=16)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", help="an .npz file for the policy")
    parser.add_argument("--mujoco", action="store_true", help="also try the policy on Gymnasium's own environment")
    options = parser.parse_args()

    count, random, began = 2 * options.directions, np.random.default_rng(options.seed), time.perf_counter()
    envs: Any = gymnasium.make_vec(f"carom/{options.task}", count, threads=options.threads)
    weights = np.zeros(envs.single_action_space.shape + envs.single_observation_space.shape)
    seen = Statistics(weights.shape[1])
    for iteration in range(1, options.iterations + 1):
        changes = random.standard_normal((options.directions, *weights.shape))
        tried = weights + NOISE * np.concatenate([changes, -changes])
        scores = returns(envs, tried, seen.scaling(), int(random.integers(1 << 31)), seen).reshape(2, -1)
        best = np.argsort(-scores.max(axis=0))[: options.directions // 2]
        gains = (scores[0, best] - scores[1, best]) / (scores[:, best].std() + 1e-9)
        weights += STEP_SIZE * np.tensordot(gains, changes[best], 1) / len(best)
        if iteration % 10 == 0:
            print(f"iteration {iteration}, {time.perf_counter() - began:.0f} s: mean return {scores.mean():.0f}")

    scaling, trials = seen.scaling(), {"Carom": envs}
    if options.output:
        np.savez(options.output, weights=weights, mean=scaling[0], spread=scaling[1])
    if options.mujoco:
        trials["MuJoCo"] = gymnasium.make_vec(options.task, count)
    for name, own in trials.items():
        totals = returns(own, np.repeat(weights[None], count, axis=0), scaling, 1 << 31, seen)
        print(f"the policy's return on {name}: {totals.mean():.0f} ± {totals.std():.0f}, over {count} new episodes")


if __name__ == "__main__":
    main()
