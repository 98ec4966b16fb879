#!/usr/bin/env python3
"""Rewrites the table of docs/performance.md and its chart, from compare.py's results on 1 thread and on 2."""

import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.builder import Json
from harness.tables import table

DOCS = Path(__file__).resolve().parents[2] / "docs"
START, END = "<!-- cargo xtask bench --publish -->\n", "<!-- end -->\n"
SERIES = [("1 thread", "#1f6fb2"), ("2 threads", "#e08a1e")]


@dataclass
class Score:
    name: str
    seconds: float
    slowest_ms: float
    peak_mib: float


def score(name: str, runner: Json) -> Score:
    slowest = min(run["slowest_step_seconds"] for run in runner["runs"])
    return Score(name, runner["step_seconds"], 1e3 * slowest, runner["peak_mib"])


def contest(scene: Json, subject: str = "carom") -> tuple[Score, Score]:
    """The subject, and the fastest peer that passed."""
    runners, peer = scene["runners"], scene["peer"]
    return score(subject, runners[subject]), score(peer, runners[peer])


def ratio(scene: Json, subject: str = "carom") -> float:
    ours, theirs = contest(scene, subject)
    return theirs.seconds / ours.seconds if scene["runners"][subject]["verdict"] == "pass" else 0.0


def details(one: Json, two: Json) -> list[str]:
    contests = [contest(one), contest(two)]
    return [
        ", ".join(f"{ours.seconds:.2f}" for ours, _ in contests),
        ", ".join(theirs.name for _, theirs in contests),
        ", ".join(f"{ours.slowest_ms:.0f} ({theirs.slowest_ms:.0f})" for ours, theirs in contests),
        ", ".join(f"{ours.peak_mib:.0f} ({theirs.peak_mib:.0f})" for ours, theirs in contests),
    ]


def chart(ratios: dict[str, list[float]]) -> str:
    left, top, pitch = 130, 56, 30
    unit = 480 / max(max(values[:2]) for values in ratios.values())
    bottom = top + pitch * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{bottom + 26}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="#fff"/>',
        '<text x="10" y="20" font-size="14">Speed as a multiple of the fastest peer that passes the scene</text>',
    ]
    for place, (label, colour) in enumerate(SERIES):
        parts.append(f'<rect x="{left + 100 * place}" y="32" width="11" height="11" fill="{colour}"/>')
        parts.append(f'<text x="{left + 100 * place + 16}" y="42">{label}</text>')
    for row, (name, values) in enumerate(ratios.items()):
        parts.append(f'<text x="{left - 8}" y="{top + pitch * row + 16}" text-anchor="end">{name}</text>')
        for place, (_, colour) in enumerate(SERIES):
            y, width = top + pitch * row + 12 * place, unit * values[place]
            parts.append(f'<rect x="{left}" y="{y}" width="{width:.0f}" height="11" fill="{colour}"/>')
            parts.append(f'<text x="{left + width + 4:.0f}" y="{y + 10}" font-size="11">{values[place]:.2f}</text>')
    parts.append(f'<path d="M{left + unit:.0f} {top - 4}V{bottom}" stroke="#222" stroke-dasharray="3"/>')
    parts.append(f'<text x="{left + unit:.0f}" y="{bottom + 15}" text-anchor="middle">the peer</text></svg>\n')
    return "\n".join(parts)


def main() -> None:
    one, two = (json.loads(Path(path).read_text())["scenes"] for path in sys.argv[1:])
    ratios = {name: [ratio(one[name]), ratio(two[name]), ratio(one[name], "carom-128")] for name in one}
    ratios["geometric mean"] = [statistics.geometric_mean(column) for column in zip(*ratios.values(), strict=True)]
    header = ["scene", "1 thread", "2 threads", "128-bit", "Carom, s", "fastest peer", "slowest step, ms", "peak MiB"]
    rows = [
        [name, *(f"{value:.2f}" for value in values), *(details(one[name], two[name]) if name in one else [""] * 4)]
        for name, values in ratios.items()
    ]
    page = DOCS / "performance.md"
    before, _, rest = page.read_text().partition(START)
    page.write_text(before + START + "\n" + "\n".join(table(header, rows)) + "\n" + END + rest.partition(END)[2])
    (DOCS / "speed.svg").write_text(chart(ratios))


if __name__ == "__main__":
    main()
