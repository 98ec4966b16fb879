"""Checks Carom on public robots, beside MuJoCo. `cargo xtask robots` installs what it needs, and runs it."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import mujoco  # type: ignore[import-not-found]

import equations
import speed
import tasks
from engines import Setup

PARTS = ["files", "equations", "swings", "holding", "picking", "standing", "speed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, required=True, help="the carom program")
    parser.add_argument("--runner", type=Path, required=True, help="the program of tests/benches/robots.rs")
    parser.add_argument("--data", type=Path, required=True, help="where the packages of robots.txt are installed")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part; may be repeated")
    parser.add_argument("--copies", type=int, default=1024, help="of each robot that is timed")
    parser.add_argument("--repeats", type=int, default=3, help="of each timing, of which the least counts")
    options = parser.parse_args()
    # MuJoCo would write its remarks on the files to a log in the working folder.
    mujoco.set_mju_user_warning(lambda _: None)
    setup = Setup(options.command, options.runner, options.data)
    checks: list[Callable[[Setup], bool]] = [
        tasks.check_files,
        equations.check_equations,
        equations.check_swings,
        tasks.check_holding,
        tasks.check_picking,
        tasks.check_standing,
        lambda setup: speed.check_speed(setup, options.copies, options.repeats),
    ]
    failed = [
        name for name, check in zip(PARTS, checks, strict=True) if name in (options.only or PARTS) and not check(setup)
    ]
    sys.exit(f"FAILED: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
