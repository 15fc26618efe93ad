"""The main path and the glossary."""

import re

import pytest

from pages._ui.course import LESSONS, PATH
from pages._ui.glossary import TERMS, linked

from .driving import ROOT, all_views, visit

PLACES = [(stop.page, stop.view) for stop in PATH]
BY_ANCHOR = {term.anchor: term for term in TERMS}


def terms_in(text):
    return [BY_ANCHOR[anchor] for anchor in re.findall(r"\(glossary#(\S+) ", text)]


def test_the_path_passes_through_every_lesson_in_the_menus_order():
    assert list(dict(PLACES)) == list(LESSONS)
    assert set(PLACES[:-1]) <= set(all_views())


def test_each_stop_has_its_picture():
    pictures = {file.stem for file in (ROOT / "pages/_home").glob("*.webp")}
    assert pictures == {str(number) for number in range(1, len(PATH) + 1)}


@pytest.mark.parametrize("at", range(len(PATH)), ids=[stop.topic for stop in PATH])
def test_no_stop_opens_with_a_term_that_is_taught_later(at):
    terms = terms_in(linked(PATH[at].look_for))
    assert [term.name for term in terms if (term.page, term.view) not in PLACES[: at + 1]] == []


def test_the_glossary_has_each_term_and_a_view_that_shows_it():
    app = visit("glossary")
    assert not app.exception
    assert {heading.proto.anchor for heading in app.subheader} == set(BY_ANCHOR)
    assert {(term.page, term.view) for term in TERMS} <= set(all_views())


def test_only_the_first_mention_of_the_longest_term_is_linked():
    text = linked("For example, $loss$ or `loss`: Gradient descent on losses, and the loss again.")
    assert [term.name for term in terms_in(text)] == ["Gradient descent", "Loss"]
    assert text.startswith("For example, $loss$ or `loss`: [Gradient descent](")
    assert text.endswith("and the loss again.")


@pytest.mark.parametrize(("page", "label"), all_views())
def test_each_view_links_its_terms(page, label):
    texts = [text.value for text in visit(page, view=label).markdown]
    assert any(terms_in(text) for text in texts if "Look for this" not in text)
