"""Every view in Chromium: a cold deep link, then play."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHART, serve, settle
from tests.pages.driving import all_views

# In the first lesson nothing is trained until its last view.
FIRST_VIEWS = dict(reversed(all_views())) | {"learning": "Descent"}


def drawings(page):
    """Each chart's marks, by the chart's title."""
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
    return page.evaluate(
        """() => Object.fromEntries([...document.querySelectorAll('[class*="st-key-chart-"]')]
            .map(box => [box.querySelector("b").textContent,
                         box.querySelector("svg.marks").innerHTML]))"""
    )


def titles_that_move(page):
    page.get_by_role("button", name="Play", exact=True).click()
    page.locator(".scrub").fill("0")
    before = drawings(page)
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("document.documentElement.value >= 1")
    page.locator(".scrub").press("End")
    after = drawings(page)
    return [title.lower() for title in before if before[title] != after[title]]


def assert_loss_and_weights_move(page):
    moved = titles_that_move(page)
    assert any(word in title for title in moved for word in ("loss", "error", "entropy")), moved
    assert any(word in title for title in moved for word in ("weight", "parameters")), moved


@pytest.mark.parametrize(("name", "label"), all_views())
def test_a_view_opens_in_full_and_plays(open_link, name, label):
    page = open_link(f"{name}?{urlencode({'view': label})}")
    expect(page.locator(".stException, .stAlert, .katex-error")).to_have_count(0)
    expect(page.locator(CHART).first).to_be_in_viewport(ratio=0.95)
    if FIRST_VIEWS[name] == label:
        assert_loss_and_weights_move(page)
    elif page.locator(".player").count():
        assert titles_that_move(page)


@pytest.mark.parametrize(
    "link", ["race?problem=Diabetes", "validation?data=Diabetes", "sparsity?data=Diabetes"]
)
def test_real_data_plays(open_link, link):
    page = open_link(link)
    assert "Diabetes" in page.url
    assert_loss_and_weights_move(page)


@pytest.mark.parametrize("name", ["overfitting", "validation", "race", "sparsity"])
def test_a_deep_link_can_be_a_servers_first_visit(browser, name):
    with serve() as server, browser.new_page() as page:
        page.goto(f"{server.url}/{name}")
        settle(page)
        assert page.title().lower().startswith(name)
        assert_loss_and_weights_move(page)


def test_playing_by_keyboard_asks_nothing_of_the_server(open_link):
    page, sent = open_link("home"), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(page.url.replace("home", "race"))
    settle(page)
    assert sent
    sent.clear()
    page.get_by_role("button", name="Play", exact=True).press("Space")
    page.wait_for_function("(frame = document.documentElement.value) > 5 && frame < 100")
    page.keyboard.press("Enter")
    page.locator(".scrub").press("Home")
    page.get_by_role("button", name="Step forward").press("Enter")
    page.locator(".scrub").press("ArrowRight")
    expect(page.locator(".readout")).to_have_text("Step 2")
    assert not sent


@pytest.mark.parametrize(("motion", "button"), [("no-preference", "Pause"), ("reduce", "Play")])
def test_home_plays_unless_motion_is_unwelcome(open_link, motion, button):
    page = open_link("", reduced_motion=motion)
    expect(page.locator(".play")).to_have_attribute("aria-label", button)
    page.locator(".st-key-stop-8").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(
        "Which optimizer reaches the minimum first?"
    )


@pytest.mark.parametrize("name", ["home", *FIRST_VIEWS])
def test_nothing_spills_off_a_phone(open_link, name):
    page = open_link(name, width=390, height=800)
    assert (
        page.get_by_test_id("stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0
    )
    assert page.locator(CHART).first.bounding_box()["width"] > 300
