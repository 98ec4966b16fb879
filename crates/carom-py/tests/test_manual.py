"""The Python examples of the README and the manual. Those of a page run in order, as one program."""

import re
import runpy
import sys

import numpy as np
import pytest
from conftest import ROOT

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if "```python" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(compile(example, page.name, "exec"), names)


def test_random_search_saves_a_policy(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "--iterations=2", "--directions=4", f"--output={tmp_path / 'policy.npz'}"])
    runpy.run_path(ROOT / "crates/carom-py/examples/random_search.py", run_name="__main__")
    assert np.load(tmp_path / "policy.npz")["weights"].any()
