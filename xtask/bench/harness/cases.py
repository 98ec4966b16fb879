"""The everyday cases, and how the conformance tests are made to judge an engine on them."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from .effort import Effort
from .pages import ROOT

CASES = ROOT / "tests/conformance/everyday"
TIME_LIMIT = 30
"""In seconds. An engine that takes longer over a case has not run it."""


def environment_for(name: str, words: Iterable[str], effort: Effort, log: Path) -> dict[str, str]:
    """That of tests which run this runner's command. Its seconds of stepping go to `log`."""
    command = [*effort.prefix(name, log), "timeout", str(TIME_LIMIT), *words]
    return os.environ | {"CAROM_CASES": str(CASES), "CAROM_RUNNER": json.dumps(command)}
