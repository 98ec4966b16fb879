#!/usr/bin/env python3
"""with_effort.py NAME STEPS SUBSTEPS LOG COMMAND...: runs a runner with steps and substeps cut into so many parts.

It prints the states of the whole steps, as if the scene had run as it is, and writes the seconds of stepping to LOG.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from harness.effort import Effort
from harness.tables import engine


def main() -> None:
    name, steps, substeps, log, *command = sys.argv[1:]
    effort = Effort(int(steps), int(substeps))
    place, interval = next(n for n, word in enumerate(command) if word.endswith(".json")), command.index("--states") + 1
    scene = effort.applied_to(json.loads(Path(command[place]).read_text(encoding="utf-8")))
    if engine(name) in ("Box3D", "Rapier"):
        # These sweep fast bodies against static shapes by default, which a scene's own default would turn off.
        scene.setdefault("ccd_passes", 1)
    with tempfile.TemporaryDirectory(prefix="carom-effort-") as folder:
        command[place], command[interval] = f"{folder}/scene.json", str(int(command[interval]) * effort.steps)
        Path(command[place]).write_text(json.dumps(scene), encoding="utf-8")
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    for line in map(json.loads, done.stdout.splitlines()):
        if line["type"] == "state":
            print(json.dumps(line | {"step": line["step"] // effort.steps}))
        elif line["type"] == "summary":
            print(json.dumps(line | {"steps": line["steps"] // effort.steps, "reports": 0}))
            Path(log).write_text(str(line["step_seconds"]))
    sys.exit(done.returncode)


if __name__ == "__main__":
    main()
