"""Links that the docs hand to teachers must keep working."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from .driving import ROOT, assert_sound, visit

LINKS = re.findall(r"`(/\w+\?\S+)`", (ROOT / "docs/teaching.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("link", LINKS)
def test_each_part_of_a_documented_link_counts(link):
    page, query = urlsplit(link).path[1:], dict(parse_qsl(urlsplit(link).query))
    app = visit(page, **query)
    assert not app.error
    assert_sound(app)
    for dropped in query:
        rest = {key: value for key, value in query.items() if key != dropped}
        other = visit(page, **rest)
        assert [m.value for m in other.markdown] != [m.value for m in app.markdown], dropped
