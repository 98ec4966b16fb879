"""Rewrites the parts of the documentation that a command measures."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
END = "<!-- end -->\n"


def listed(words: Iterable[str]) -> str:
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last


def paragraph(text: str) -> list[str]:
    return [*textwrap.wrap(text, 120, break_on_hyphens=False, break_long_words=False), ""]


def rewrite(page: str, command: str, lines: Iterable[str]) -> None:
    """Replaces what lies between a comment that holds `command` and the next `END`."""
    path, start = ROOT / page, f"<!-- {command} -->\n"
    before, _, rest = path.read_text(encoding="utf-8").partition(start)
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"{page} has no part between {start.strip()} and {END.strip()}")
    text = "\n".join(lines).strip()
    path.write_text(f"{before}{start}\n{text}\n\n{END}{after}", encoding="utf-8")
