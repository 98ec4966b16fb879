"""Describes the machine that the benchmark runs on."""

import os
import platform
import re
import subprocess
from pathlib import Path


def processor() -> str:
    """Such as "a virtual Intel Xeon with 2 cores"."""
    info = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.+)$", info, re.MULTILINE)
    name = " ".join(re.sub(r"\((R|TM)\)|\d+-Core|Processor|CPU", "", model[1]).split()) if model else platform.machine()
    kind = "virtual" if re.search(r"\bhypervisor\b", info) else "physical"
    return f"a {kind} {name} with {len(os.sched_getaffinity(0))} cores"


def rust_version() -> str:
    return subprocess.check_output(["rustc", "--version"], text=True).split()[1]


def simd_level(carom: Path) -> str:
    """The instruction set that the `carom` command chooses here, which its help gives as the default."""
    level = re.search(r"--simd.*?\[default: (.+?)\]", subprocess.check_output([carom, "run", "-h"], text=True), re.S)
    if level is None:
        raise SystemExit("`carom run -h` gives no default for --simd")
    return level[1]
