"""The `carom` command."""

import signal
import sys

from carom import _native


def main() -> None:
    # The command has its own way with Ctrl-C, and Python's handler would never get to run.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(["carom", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
