#!/usr/bin/env python3
"""Writes compare.py's results into the performance page, its chart and the README.

Every sentence that depends on a figure is made here, from the same results as the tables.
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

sys.dont_write_bytecode = True

from harness import machine, pages
from harness.builder import Json
from harness.chart import chart
from harness.effort import Effort
from harness.pages import listed, paragraph
from harness.tables import engine, is_peer, table

COMMAND = "cargo xtask bench --publish"
PAGE, CHART = "docs/reference/performance.md", "docs/reference/speed.svg"
CAROM, NARROW = "carom", "carom-128"
MEAN = "geometric mean"
SCALING_TURNS = 7
NO_TIME = {"fail": "fails", "unsupported": "not run", "timeout": "too slow", "crash": "crashes"}


@dataclass
class Score:
    """What one runner took on a scene that it passed, rounded as the tables show it."""

    seconds: float
    slowest_ms: float
    peak_mib: int


Cost = Callable[[Score], float]
SECONDS: Cost = attrgetter("seconds")
SLOWEST_MS: Cost = attrgetter("slowest_ms")
PEAK_MIB: Cost = attrgetter("peak_mib")


class Results:
    """The results on one number of threads."""

    def __init__(self, path: Path) -> None:
        self.settings: Json = json.loads(path.read_text())
        self.folder = path.parent / "scenes" / "speed"
        self.scenes: Json = self.settings["scenes"]
        self.runners: list[str] = list(self.settings["runners"])
        self.title = "one thread" if self.settings["threads"] == 1 else "two threads"
        for scene, row in self.scenes.items():
            ours = (runner for runner in self.runners if not is_peer(runner, CAROM))
            if row["peer"] is None or any(self.verdict(scene, runner) != "pass" for runner in ours):
                raise SystemExit(f"nothing is published: Carom and a peer must both pass {scene} on {self.title}")

    def verdict(self, scene: str, runner: str) -> str:
        return str(self.scenes[scene]["runners"][runner]["verdict"])

    def best_peer(self, scene: str) -> str:
        """The fastest of those that passed."""
        return str(self.scenes[scene]["peer"])

    def score(self, scene: str, runner: str) -> Score:
        result = self.scenes[scene]["runners"][runner]
        slowest = min(run["slowest_step_seconds"] for run in result["runs"])
        return Score(round(result["step_seconds"], 3), round(1e3 * slowest, 1), round(result["peak_mib"]))

    def against_best(self, scene: str, cost: Cost, ours: str = CAROM) -> tuple[float, float, str]:
        """Our cost, that of the fastest peer that passed, and that peer."""
        peer = self.best_peer(scene)
        return cost(self.score(scene, ours)), cost(self.score(scene, peer)), peer

    def ratio(self, scene: str, ours: str = CAROM) -> float:
        own, theirs, _ = self.against_best(scene, SECONDS, ours)
        return theirs / own


def ratios_of(one: Results, two: Results) -> dict[str, list[float]]:
    ratios = {scene: [one.ratio(scene), two.ratio(scene), one.ratio(scene, NARROW)] for scene in one.scenes}
    large = {scene: row for scene, row in ratios.items() if not one.scenes[scene]["tight"]}
    means = [statistics.geometric_mean(column) for column in zip(*large.values(), strict=True)]
    return large | {MEAN: means} | ratios


def losses(results: Results, cost: Cost) -> list[str]:
    """The scenes on which the fastest peer's cost is below Carom's, each with that peer."""
    contests = ((scene, *results.against_best(scene, cost)) for scene in results.scenes)
    return [f"`{scene}` ({engine(peer)})" for scene, own, theirs, peer in contests if theirs < own]


def where_a_peer_wins(both: list[Results], claim: str, cost: Cost, who: str = "a peer") -> str:
    """`claim` says what winning is, as in "is faster than Carom"."""
    clauses = [
        f"{who} {claim} on {listed(scenes)}"
        if (scenes := losses(results, cost))
        else f"there is no scene on which {who} {claim}"
        for results in both
    ]
    if clauses[0] == clauses[1]:
        return f"With one thread or two, {clauses[0]}."
    return " ".join(f"With {results.title}, {clause}." for results, clause in zip(both, clauses, strict=True))


def speed_summary(both: list[Results]) -> str:
    return where_a_peer_wins(both, "is faster than Carom", SECONDS)


def narrow_summary(one: Results) -> str:
    contests = ((scene, *one.against_best(scene, SECONDS, NARROW)) for scene in one.scenes)
    lost = [f"`{scene}` ({engine(peer)})" for scene, own, theirs, peer in contests if theirs < own]
    return f"Held to 128 bits, Carom is slower than a peer on {listed(lost) if lost else 'no scene'}."


def headline(both: list[Results], means: list[float]) -> list[str]:
    peers = dict.fromkeys(engine(runner) for runner in both[0].runners if is_peer(runner, CAROM))
    large = sum(not row["tight"] for row in both[0].scenes.values())
    return paragraph(
        f"Over {large} large scenes on {machine.processor()}, Carom is **{means[0]:.1f} times as fast** on one "
        f"thread, and {means[1]:.1f} times on two, as the fastest of {listed(peers)} that gets each scene right. "
        f"{speed_summary(both)}"
    )


def conditions(one: Results, carom: Path) -> list[str]:
    within = one.settings["repeat_within"]
    once = f" A peer that fails, or takes over {within:g} times as long as the fastest peer, is not run again."
    return paragraph(
        f"The machine is {machine.processor()}, on Linux with Rust {machine.rust_version()}. Carom uses "
        f"`{machine.simd_level(carom)}` there, and passes every scene. A time is the least of "
        f"{one.settings['repeats']} runs.{once if within else ''}"
    )


def gain_of_two_threads(carom: Path, scene: Path) -> float:
    """The tables' runs are minutes apart, and a shared machine's speed drifts in that time. So these take turns."""

    def seconds(threads: int) -> float:
        flags = ["--trace", "-", "--no-events", "--states", "1000000", "--threads", str(threads)]
        trace = subprocess.run([carom, "run", scene, *flags], capture_output=True, check=True, text=True).stdout
        return float(json.loads(trace.splitlines()[-1])["step_seconds"])

    one, two = zip(*((seconds(1), seconds(2)) for _ in range(SCALING_TURNS)), strict=True)
    return float(min(one) / min(two))


def scaling(results: Results, carom: Path) -> Iterator[str]:
    gains = {scene: gain_of_two_threads(carom, results.folder / f"{scene}.json") for scene in results.scenes}
    each = listed(f"{gain:.2f} on `{scene}`" for scene, gain in sorted(gains.items(), key=lambda item: -item[1]))
    yield from paragraph(
        f"In {SCALING_TURNS} more runs each, taken in turns, two threads make Carom "
        f"{statistics.geometric_mean(gains.values()):.2f} times as fast as one, by the {MEAN}: {each}."
    )


def times(results: Results) -> Iterator[str]:
    def cell(scene: str, runner: str) -> str:
        effort = Effort(**results.scenes[scene]["runners"][runner]["effort"])
        verdict = NO_TIME.get(results.verdict(scene, runner))
        return verdict or ", ".join(filter(None, [f"{results.score(scene, runner).seconds:.3f}", str(effort)]))

    yield from paragraph(f"Seconds of stepping on {results.title}:")
    rows = ([f"`{scene}`", *(cell(scene, runner) for runner in results.runners)] for scene in results.scenes)
    yield from table(["scene", *results.runners], rows)


def beside_the_best(both: list[Results], caption: str, cost: Cost) -> Iterator[str]:
    def cells(results: Results, scene: str) -> list[str]:
        own, theirs, peer = results.against_best(scene, cost)
        return [str(own), str(theirs), peer]

    yield from paragraph(f"{caption}, beside that of the fastest peer that passes the scene:")
    header = [title for results in both for title in (f"Carom, {results.title}", "peer", "which")]
    rows = ([f"`{scene}`", *(cell for results in both for cell in cells(results, scene))] for scene in both[0].scenes)
    yield from table(["scene", *header], rows)


def page(both: list[Results], ratios: dict[str, list[float]], carom: Path) -> Iterator[str]:
    yield from conditions(both[0], carom)
    yield from ("### Carom's speed as a multiple of the fastest peer's", "")
    yield from ("![A bar for each scene, of the first two columns of the table below](speed.svg)", "")
    rows = ([name if name == MEAN else f"`{name}`", *(f"{x:.2f}" for x in row)] for name, row in ratios.items())
    yield from table(["scene", "1 thread", "2 threads", "1 thread, 128-bit"], rows)
    yield from paragraph(f"{speed_summary(both)} {narrow_summary(both[0])}")

    yield from ("### Every engine's time", "")
    for results in both:
        yield from times(results)
    yield from scaling(both[0], carom)

    yield from ("### The slowest step", "")
    yield from beside_the_best(both, "Milliseconds of Carom's slowest step", SLOWEST_MS)
    yield from paragraph(where_a_peer_wins(both, "has a shorter slowest step than Carom", SLOWEST_MS, "that peer"))

    yield from ("### Memory", "")
    yield from beside_the_best(both, "Carom's peak resident memory in MiB, loading included", PEAK_MIB)
    yield from paragraph(where_a_peer_wins(both, "needs less memory than Carom", PEAK_MIB, "that peer"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("carom", type=Path, help="the command that was timed")
    parser.add_argument("results", type=Path, nargs=2, help="from compare.py --json, on 1 thread and then on 2")
    options = parser.parse_args()
    both = [Results(path) for path in options.results]
    ratios = ratios_of(*both)
    pages.rewrite(PAGE, COMMAND, page(both, ratios, options.carom))
    pages.rewrite("README.md", COMMAND, headline(both, ratios[MEAN]))
    (pages.ROOT / CHART).write_text(chart(ratios))


if __name__ == "__main__":
    main()
