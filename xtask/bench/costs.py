#!/usr/bin/env python3
"""What a right answer costs: Carom's time on each everyday case, beside the least of any peer at any effort."""

import argparse
import functools
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from harness import pages
from harness.cases import CASES, environment_for
from harness.effort import Effort, cheapest_efforts
from harness.pages import listed, paragraph
from harness.runs import Runner, named_runner
from harness.tables import engine, table

COMMAND = "cargo xtask bench --costs --publish"
REPEATS = 5
PATIENCE = 3.0


@functools.cache
def checker() -> str:
    """The program of the conformance tests."""
    build = ["cargo", "test", "--workspace", "--test=conformance", "--no-run", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(build, text=True).splitlines())
    return str(next(own["executable"] for own in messages if own.get("target", {}).get("name") == "conformance"))


@functools.cache
def attempt(
    case: str, name: str, words: tuple[str, ...], effort: Effort, _repeat: int = 0
) -> tuple[bool, float | None]:
    """Whether a runner passes a case, and its seconds of stepping."""
    with tempfile.TemporaryDirectory(prefix="carom-costs-") as folder:
        log = Path(folder, "seconds")
        environment = environment_for(name, words, effort, log)
        done = subprocess.run([checker(), "--exact", case], env=environment, capture_output=True)
        return done.returncode == 0, float(log.read_text()) if log.exists() else None


def contest(case: str, runners: dict[str, Runner]) -> tuple[float, tuple[float, str, Effort] | None]:
    """The first runner's seconds on its defaults, and the cheapest passing peer's seconds, name and effort."""
    words = {name: (*runner.words(Path("{}")), "--threads", "1") for name, runner in runners.items()}
    subject, *peers = words
    if not attempt(case, subject, words[subject], Effort())[0]:
        raise SystemExit(f"{subject} fails {case}")
    efforts = cheapest_efforts(peers, PATIENCE, lambda name, effort: attempt(case, name, words[name], effort))
    first = {name: attempt(case, name, words[name], effort) for name, effort in efforts.items()}
    best = min((name for name in peers if first[name][0]), key=lambda name: first[name][1] or 0.0, default=None)
    timed = [(subject, Effort()), *([(best, efforts[best])] if best else [])]
    rounds = [
        [attempt(case, name, words[name], effort, n)[1] or 0.0 for name, effort in timed] for n in range(1, 1 + REPEATS)
    ]
    seconds = [min(column) for column in zip(*rounds, strict=True)]
    return seconds[0], (seconds[1], best, efforts[best]) if best else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", type=named_runner, action="append", required=True, metavar="NAME='CMD {}'")
    parser.add_argument("--publish", action="store_true", help="also write the results into the manual and the README")
    options = parser.parse_args()
    results = {path.stem: contest(path.stem, dict(options.runner)) for path in sorted(CASES.glob("*.json"))}
    shared = {case: (ours, *theirs) for case, (ours, theirs) in results.items() if theirs}
    if not shared:
        raise SystemExit("no peer passes any case")
    mean = statistics.geometric_mean(theirs / ours for ours, theirs, _, _ in shared.values())
    lost = sum(theirs < ours for ours, theirs, _, _ in shared.values())
    peers = listed(dict.fromkeys(engine(name) for name, _ in options.runner[1:]))
    headline = paragraph(
        f"Carom passes all {len(results)} everyday cases on its defaults. With up to 32 times the steps or substeps, "
        f"one of {peers} can pass {len(shared)}. The cheapest such answer takes **{mean:.1f} times as long** as "
        f"Carom's, by the geometric mean, though it is quicker on {lost} of them."
    )
    rows = (
        [f"`{case}`", f"{1e3 * ours:.1f}", f"{1e3 * theirs:.1f}", f"{name} {effort}".strip(), f"{theirs / ours:.2f}"]
        for case, (ours, theirs, name, effort) in sorted(shared.items(), key=lambda item: item[1][1] / item[1][0])
    )
    alone = ([f"`{case}`", f"{1e3 * ours:.1f}", "", "none", ""] for case, (ours, own) in results.items() if not own)
    lines = [*headline, *table(["case", "Carom, ms", "cheapest peer, ms", "which", "ratio"], [*rows, *alone])]
    print("\n".join(lines))
    if options.publish:
        pages.rewrite("docs/reference/performance.md", COMMAND, lines)
        pages.rewrite("README.md", COMMAND, headline)


if __name__ == "__main__":
    main()
