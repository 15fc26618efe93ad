"""docs/course.md names only views, presets and code that exist, and leaves no view out."""

import re
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote_plus

import pytest

from pages._ui.course import LESSONS, PATH

from .pages.driving import all_views, view_of

COURSE = (Path(__file__).parent.parent / "docs" / "course.md").read_text("utf-8")
LINES = [line for line in COURSE.splitlines() if line.startswith("| ") and "?view=" in line]
ROWS = [line.strip("| ").split(" | ") for line in LINES]


def page_and_label(link):
    return tuple(unquote_plus(link.strip("`")).split("?view="))


@pytest.mark.parametrize(("topic", "link", "presets", "code"), ROWS, ids=[row[0] for row in ROWS])
def test_what_a_row_names_exists(topic, link, presets, code):
    presets, names = re.findall(r"\*(.+?)\*", presets), re.findall("`(.+?)`", code)
    assert presets
    assert set(presets) <= set(view_of(*page_and_label(link)).presets)
    assert names
    for name in names:
        assert resolve_name(f"core.{name}")


def test_the_main_path_is_the_dashboards():
    assert f"of {len(PATH)} views" in COURSE
    for page, title in LESSONS.items():
        views = ", ".join(stop.view or "The whole page" for stop in PATH if stop.page == page)
        assert f"| {title} | {views} |" in COURSE


def test_every_view_has_a_row():
    assert {page_and_label(link) for _, link, _, _ in ROWS} == set(all_views())
