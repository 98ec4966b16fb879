#!/usr/bin/env python3
"""Runs the everyday cases on each engine, at its default settings, and has the conformance tests judge them."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True

from harness import pages
from harness.cases import CASES, environment_for
from harness.effort import Effort
from harness.runs import Runner, named_runner
from harness.tables import table

PAGE = "docs/guide/accuracy.md"


def verdicts(name: str, runner: Runner) -> dict[str, str]:
    """A cell of the table for each case, by its name."""
    environment = environment_for(name, runner.words(Path("{}")), Effort(), Path(os.devnull))
    command = ["cargo", "test", "--quiet", "--workspace", "--test", "conformance", "--"]
    options = ["--format=pretty", "--skip=checker::"]
    log = subprocess.run([*command, *options], env=environment, stdout=subprocess.PIPE, text=True).stdout
    passed = re.findall(r"^test (\S+) +\.\.\. (ok|FAILED)$", log, re.MULTILINE)
    unrun = re.findall(r"^---- (\S+) ----\nthe runner gave no trace", log, re.MULTILINE)
    return {case: "not run" if case in unrun else "✓" if result == "ok" else "–" for case, result in passed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", type=named_runner, action="append", required=True, metavar="NAME='CMD {}'")
    parser.add_argument("--publish", action="store_true", help=f"also write the table into {PAGE}")
    options = parser.parse_args()
    names = [name for name, _ in options.runner]
    columns = [verdicts(name, runner) for name, runner in options.runner]
    rows = [[f"`{path.stem}`", *(column[path.stem] for column in columns)] for path in sorted(CASES.glob("*.json"))]
    rows.append(["passed", *(str(list(column.values()).count("✓")) for column in columns)])
    lines = list(table(["case", *names], rows))
    print("\n".join(lines))
    if options.publish:
        pages.rewrite(PAGE, "cargo xtask bench --everyday --publish", lines)


if __name__ == "__main__":
    main()
