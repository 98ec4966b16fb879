"""Giving an engine more steps or substeps than a scene asks for, until it gets the scene right."""

import itertools
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from .builder import Json

FACTORS = (2, 4, 8, 16, 32)
WRAPPER = Path(__file__).resolve().parents[1] / "with_effort.py"


@dataclass(frozen=True)
class Effort:
    """Into how many parts a scene's steps are cut, and its substeps."""

    steps: int = 1
    substeps: int = 1

    def applied_to(self, scene: Json) -> Json:
        actions = [action | {"step": (action["step"] - 1) * self.steps + 1} for action in scene.get("actions", [])]
        return scene | {
            "steps": scene.get("steps", 60) * self.steps,
            "timestep": scene.get("timestep", 1 / 60) / self.steps,
            "substeps": scene.get("substeps", 4) * self.substeps,
            "actions": actions,
        }

    def prefix(self, name: str, log: Path) -> list[str]:
        """What goes before the command of the runner with this name. It writes the seconds of stepping to `log`."""
        return [sys.executable, "-S", str(WRAPPER), name, str(self.steps), str(self.substeps), str(log)]

    def __str__(self) -> str:
        return ", ".join(f"{factor}× {kind}" for kind, factor in vars(self).items() if factor > 1)


def cheapest_efforts(
    names: Iterable[str], patience: float, attempt: Callable[[str, Effort], tuple[bool, float | None]]
) -> dict[str, Effort]:
    """Doubles each engine's steps, and its substeps, until it passes or is slower than one that has.

    No greater effort follows a run of over `patience` seconds.
    `attempt` says whether a run passed, and its seconds. An engine that never passes gets its last effort.
    """
    best = {name: (Effort(), *attempt(name, Effort())) for name in names}
    last = {(name, kind): best[name] for name in best for kind in ("substeps", "steps")}
    for factor, (name, kind) in itertools.product(FACTORS, last):
        to_beat = min([patience, *(seconds or patience for _, passed, seconds in best.values() if passed)])
        _, passed, seconds = last[name, kind]
        if not passed and (seconds or to_beat) < to_beat:
            effort = Effort(**{kind: factor})
            _, passed, seconds = last[name, kind] = effort, *attempt(name, effort)
            if not best[name][1] or passed and (seconds or 0.0) < (best[name][2] or 0.0):
                best[name] = last[name, kind]
    return {name: effort for name, (effort, _, _) in best.items()}
