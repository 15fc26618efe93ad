"""Promises about the project as a whole: its pins, its imports and its public names."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import core

ROOT = Path(__file__).parent.parent


def test_each_dependency_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    ranges = {r.name: r.specifier for r in map(Requirement, project["dependencies"])}
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    assert pins.keys() == ranges.keys()
    assert all(version in ranges[name] for name, version in pins.items())


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import core", {"numba", "sklearn", "scipy", "pandas", "streamlit"}),
        ("from core import *", {"streamlit", "altair"}),
        ("from tests.pages.driving import *; assert charts(visit('home'))", {"numba", "sklearn"}),
    ],
)
def test_what_stays_unloaded(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(loaded.split())


def test_every_optimizer_is_public():
    assert {kind.__name__ for kind in core.OPTIMIZERS.values()} <= set(core.__all__)
