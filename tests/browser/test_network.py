"""The Network lesson in a browser."""

import re
from io import BytesIO

import numpy as np
from PIL import Image

from benchmarks.browser import CHART

from .test_handles import centre, entries, grip, linked, pixels, sentence
from .visitor import NEXT_PAINT, Visitor

WIDTHS = "lines => lines.map((line) => Number(line.getAttribute('stroke-width')))"


def accuracy(visitor):
    return int(re.search(r"accuracy of (?:over )?(\d+)%", sentence(visitor))[1])


def tinted(page):
    """The share of the map that is in strong colour."""
    shot = Image.open(BytesIO(page.locator(CHART).first.screenshot())).convert("RGB")
    return np.mean(np.ptp(np.array(shot), axis=2) > 45)


def test_the_spirals_train_from_a_link_and_scrub_back_to_the_untrained_network(open_link):
    visitor = Visitor(open_link("network?data=Spirals&n=150&layers=3&units=8&lr=0.02&steps=1000"))
    visitor.reload()
    page, lines = visitor.page, visitor.page.locator(".st-key-chart-the-network .role-mark line")
    trained, colour, runs = lines.evaluate_all(WIDTHS), tinted(page), visitor.runs
    assert accuracy(visitor) >= 95
    assert len(trained) == 2 * 8 + 8 * 8 + 8 * 8 + 8

    page.locator(".scrub").fill("0")
    page.evaluate(NEXT_PAINT)
    assert "Untrained" in sentence(visitor)
    assert accuracy(visitor) < 75
    assert np.mean(lines.evaluate_all(WIDTHS)) < 0.9 * np.mean(trained)
    assert tinted(page) < colour / 2
    assert visitor.runs == runs


def test_the_network_learns_a_point_of_the_visitor_s_own(open_link):
    visitor = Visitor(open_link("network?data=Your+points"))
    visitor.reload()
    page, start = visitor.page, centre(grip(visitor, "Point 2,"))
    lines = page.locator(".st-key-chart-the-network .role-mark line")
    before = lines.evaluate_all(WIDTHS)
    assert entries(visitor, lambda: page.mouse.click(*start + pixels(20, 35))) == 1
    assert len(linked(visitor)) == 21
    assert lines.evaluate_all(WIDTHS) != before
