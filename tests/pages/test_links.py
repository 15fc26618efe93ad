"""Links that the docs hand to teachers must keep working."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

from .driving import ROOT, assert_sound, charts, controls, player, visit

LINKS = re.findall(r"`(/\w+\?\S+)`", (ROOT / "docs/teaching.md").read_text(encoding="utf-8"))


def seen(app):
    words = [part.value for part in app.markdown]
    return words, player(app).get("rest"), len(charts(app)), list(controls(app))


@pytest.mark.parametrize("link", LINKS)
def test_each_part_of_a_documented_link_counts(link):
    page, query = urlsplit(link).path[1:], parse_qs(urlsplit(link).query)
    app = visit(page, **query)
    assert not app.error
    assert_sound(app)
    for dropped in query:
        rest = {key: value for key, value in query.items() if key != dropped}
        assert seen(visit(page, **rest)) != seen(app), dropped
