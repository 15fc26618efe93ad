"""A beginner follows Next from the home page to the end."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHART
from pages._ui.course import PATH

from .visitor import Visitor

SCREENS = {
    "laptop": {"viewport": {"width": 1366, "height": 768}},
    "phone": {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True},
}


def place(visitor):
    return urlsplit(visitor.link).path[1:], parse_qs(visitor.query).get("view", [""])[0]


@pytest.mark.parametrize("screen", SCREENS)
def test_next_leads_from_home_to_the_end(browser, server, screen):
    with browser.new_context(**SCREENS[screen]) as context:
        visitor = Visitor(page := context.new_page())
        visitor.open(server.url)
        onward, signpost = page.get_by_role("link", name="Start the course"), ".st-key-signpost"
        for number, stop in enumerate(PATH, start=1):
            expect(onward).to_be_in_viewport()
            assert visitor.act(onward.click) == 1
            assert place(visitor) == (stop.page, stop.view)
            expect(page.locator(signpost)).to_contain_text(f"{number} of {len(PATH)}")
            expect(page.locator(signpost)).to_contain_text(stop.look_for)
            if screen == "laptop":
                expect(page.locator(CHART).first).to_be_in_viewport(ratio=0.95)
            spill = page.get_by_test_id("stMain").evaluate("e => e.scrollWidth - e.clientWidth")
            assert spill == 0, stop
            onward = page.locator(signpost).get_by_role("link", name="Next")
        expect(onward).to_have_count(0)
        visitor.act(page.locator(signpost).get_by_role("link", name="Back").click)
        assert place(visitor) == PATH[-2][:2]


def test_next_from_the_foot_of_a_view_opens_the_next_at_its_top(open_link):
    page = open_link("descent?view=Steps&rate=0.3")
    page.get_by_role("link", name="Next: The learning rate").click()
    expect(page).to_have_url(page.url.partition("?")[0] + "?view=Rates")
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()


def test_a_term_opens_its_entry_and_keeps_the_lesson(open_link):
    page = open_link("descent?view=Rates")
    with page.context.expect_page() as opened:
        page.locator(".st-key-signpost").get_by_role("link", name="learning rates").click()
    expect(opened.value.get_by_role("heading", name="Learning rate")).to_be_in_viewport()
    assert page.url.endswith("descent?view=Rates")
