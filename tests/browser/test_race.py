import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import CHART, settle


def middle_of(page):
    box = page.locator(CHART).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_typed_formula_and_a_clicked_start_travel_in_the_link(open_link):
    page = open_link("race")
    page.get_by_role("button", name="Type your own").click()
    box = page.get_by_role("textbox", name="f(x, y)")
    box.fill("x² + sinh(y)")
    box.press("Enter")
    expect(page.locator(".stAlert")).to_contain_text("At character 6")
    box.fill("f(x,y) = (X − 1)² + 3|y|^2 + xy")
    box.press("Enter")
    expect(page.locator(".stAlert")).to_have_count(0)
    settle(page)

    x, y = middle_of(page)
    page.mouse.click(x + 150, y + 100)
    page.wait_for_url("**y=-*")
    settle(page)
    page.wait_for_function(
        """([ring, x, y]) => { const box = document.querySelector(ring).getBoundingClientRect();
            return Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 3 }""",
        arg=[f"{CHART} .mark-symbol path[stroke='#ffffff']", x + 150, y + 100],
    )

    page.get_by_role("button", name="Go further").click()
    page.get_by_role("menuitem", name="Fair race").click()
    expect(page.locator(".st-key-standings")).to_contain_text("Tuned learning rate")
    settle(page)
    standings = page.locator(".st-key-standings").inner_text()
    assert open_link(page.url).locator(".st-key-standings").inner_text() == standings
    assert open_link("race?view=Fair+race").locator(".st-key-standings").inner_text() != standings


def test_a_click_on_a_mark_sets_the_start_too(open_link):
    page = open_link("race?problem=Bowl")
    dot = page.locator(f"{CHART} .mark-symbol path").nth(3).bounding_box()
    page.mouse.click(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    page.wait_for_url(re.compile(r"x=(1|0\.9)"))
    settle(page)
    expect(page.locator(".stException")).to_have_count(0)


def test_the_download_has_the_plotted_path(open_link):
    page = open_link(
        "race?racers=Gradient+descent&problem=Bowl&Gradient+descent.lr=0.001&steps=1000"
    )
    page.get_by_role("button", name="Save this chart").first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Numbers (CSV)").click()
    rows = pd.read_csv(download.value.path()).query("series == 'Gradient descent'")
    assert len(rows) > 100
    assert rows["at Step"].iloc[[0, -1]].tolist() == [0, 1000]
    np.testing.assert_allclose(rows["w₂"], 2 * 0.998 ** rows["at Step"])


def test_a_pinned_race_stays_for_comparison(open_link):
    page = open_link("race")
    page.get_by_role("button", name="Pin this race").first.click()
    expect(page.locator(".st-key-standings")).to_contain_text("Pinned")
    page.get_by_role("button", name="Too fast").click()
    last = page.locator(".st-key-standings tr").last
    expect(last).to_contain_text("diverged")
    expect(last).to_contain_text("after")
    settle(page)
    standings = page.locator(".st-key-standings").inner_text()
    assert open_link(page.url).locator(".st-key-standings").inner_text() == standings


def test_on_a_phone_every_cell_of_the_standings_is_on_screen(open_link):
    page = open_link("race?pin=boost%3D0.5")
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.locator(".st-key-standings th")).to_have_count(8)
    page.wait_for_function(
        """() => [...document.querySelectorAll('.st-key-standings :is(td, th)')].every(
            (c) => c.getBoundingClientRect().right <= 390 && c.scrollWidth <= c.clientWidth
        )"""
    )


def test_a_predictions_run_waits_until_its_chart_is_in_sight(open_link):
    page = open_link("race")
    page.set_viewport_size({"width": 390, "height": 700})
    page.get_by_text("It diverges").click()
    readout = page.locator(".readout")
    expect(readout).to_have_text("Step 0")
    page.wait_for_timeout(1000)
    expect(readout).to_have_text("Step 0")
    readout.scroll_into_view_if_needed()
    expect(readout).not_to_have_text("Step 0")


def test_dragging_turns_the_surface(open_link):
    page = open_link("race?view=3-D")
    tile = page.locator(f"{CHART} .mark-shape path").first
    before = tile.get_attribute("d")
    x, y = middle_of(page)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 20, steps=4)
    page.mouse.up()
    expect(tile).not_to_have_attribute("d", before)


def test_a_line_has_a_tooltip(open_link):
    page = open_link("race?racers=Gradient+descent&problem=Flat+valley")
    box = page.locator(f"{CHART} .mark-line path").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 3, box["y"] + box["height"] / 2)
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=5)
    expect(page.locator("#vg-tooltip-element")).to_contain_text(
        re.compile(r"descent · w₁ = (1\.9|2).* · w₂ = 2")
    )
