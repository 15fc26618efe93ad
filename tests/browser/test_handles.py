"""Points and handles under a mouse, a finger and the keyboard."""

from urllib.parse import parse_qs

import numpy as np
import pytest
from playwright.sync_api import expect

from .visitor import NEXT_PAINT, Visitor


@pytest.fixture
def arrive(open_link):
    def arrive(link, **options):
        visitor = Visitor(open_link(link, **options))
        visitor.reload()
        expect(visitor.page.locator(".grip").first).to_be_visible()
        return visitor

    return arrive


def pixels(across, down):
    return np.array([across, down])


def centre(locator):
    box = locator.bounding_box()
    return pixels(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def grip(visitor, name):
    return visitor.page.get_by_role("button", name=name)


def linked(visitor):
    word = parse_qs(visitor.query)["points"][0]
    return np.array([row.split("_") for row in word.split("~")], dtype=float)


def sentence(visitor):
    return visitor.screen()["sentence"][0]


def entries(visitor, action):
    """Do something that may take many runs. Returns how many entries the history gained."""
    before, link = visitor.page.evaluate("entries"), visitor.link
    action()
    visitor.page.wait_for_function("link => location.href !== link", arg=link)
    visitor.rest()
    return visitor.page.evaluate("entries") - before


def test_a_mouse_drags_adds_and_removes_a_point(arrive):
    visitor = arrive("overfitting?degree=1")
    page, point, first = visitor.page, grip(visitor, "Point 3 "), sentence(visitor)
    start = centre(point)
    page.mouse.move(*start)
    page.mouse.down()
    visitor.ask(lambda: page.mouse.move(*start + pixels(10, -60)))
    expect(page.locator(".st-key-verdict")).not_to_have_text(first, use_inner_text=True)
    assert visitor.query == "degree=1"
    page.mouse.move(*start + pixels(20, -150), steps=10)
    assert centre(point) == pytest.approx(start + pixels(20, -150), abs=1.5)
    assert entries(visitor, page.mouse.up) == 1
    assert centre(point) == pytest.approx(start + pixels(20, -150), abs=1.5)
    x, y = linked(visitor).T
    error = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    assert f"training error {error:.2g} " in sentence(visitor)

    dragged = sentence(visitor)
    assert entries(visitor, lambda: page.mouse.click(*start)) == 1
    assert len(linked(visitor)) == 15
    assert linked(visitor)[-1, 0] == pytest.approx(-1 + 4 / 13, abs=0.01)
    assert entries(visitor, lambda: page.mouse.dblclick(*start)) == 1
    assert sentence(visitor) == dragged
    visitor.reload()
    assert sentence(visitor) == dragged
    assert entries(visitor, grip(visitor, "Reset").click) == 1
    assert (visitor.query, sentence(visitor)) == ("degree=1", first)
    visitor.back()
    assert sentence(visitor) == dragged


def test_a_finger_drags_adds_and_removes_a_point(arrive):
    visitor = arrive("classification?view=Boundary", width=390, height=844, has_touch=True)
    page, point, first = visitor.page, grip(visitor, "Point 81,"), sentence(visitor)
    point.scroll_into_view_if_needed()
    screen, start = page.context.new_cdp_session(page), centre(point)

    def touch(kind, *heights):
        touches = [{"x": start[0], "y": start[1] - up} for up in heights]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})

    touch("Start", 0)
    visitor.ask(lambda: touch("Move", 30))
    expect(page.locator(".st-key-verdict")).to_contain_text("Of 92 training examples")
    touch("Move", 90)
    page.evaluate(NEXT_PAINT)
    assert centre(point) == pytest.approx(start - pixels(0, 90), abs=1.5)
    assert entries(visitor, lambda: touch("End")) == 1
    assert linked(visitor)[80, 1] > 0
    assert sentence(visitor) != first
    assert entries(visitor, lambda: page.touchscreen.tap(*centre(point) - pixels(70, 0))) == 1
    assert linked(visitor)[92:, 2].tolist() == [1]
    assert "Of 93 training examples" in sentence(visitor)
    assert entries(visitor, grip(visitor, "Remove").tap) == 1
    assert "Of 92 training examples" in sentence(visitor)


def test_the_keyboard_moves_adds_and_removes_a_point(arrive):
    visitor = arrive("learning?view=Line")
    keys, first = visitor.page.keyboard, sentence(visitor)
    grip(visitor, "Weight w at").focus()
    keys.press("Tab")
    keys.press("PageDown")
    assert entries(visitor, lambda: keys.press("Shift+ArrowUp")) == 1
    assert linked(visitor)[0].tolist() == [0.3, 3]
    assert linked(visitor)[1, 1] > 4.9
    assert sentence(visitor) != first
    assert entries(visitor, lambda: keys.press("Delete")) == 1
    assert linked(visitor)[:2, 0].tolist() == [0.3, 0.8]
    keys.press("Tab")
    assert entries(visitor, lambda: keys.press("Enter")) == 1
    assert linked(visitor)[9] == pytest.approx([1.5, 5], abs=0.05)
    expect(grip(visitor, "Point 10 ")).to_be_focused()


def test_a_handle_on_the_landscape_moves_the_line(arrive):
    visitor = arrive("learning?view=Landscape")
    page, intercept = visitor.page, grip(visitor, "Intercept b at")
    start, height = centre(grip(visitor, "Your line at")), centre(intercept)[1]

    def drag():
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*start + pixels(80, 80), steps=8)
        page.mouse.up()

    assert entries(visitor, drag) == 1
    w, b = (float(parse_qs(visitor.query)[key][0]) for key in "wb")
    assert w + 0.8 == pytest.approx(5.5 - b, abs=0.06)  # The map has one unit for both axes.
    assert centre(intercept)[1] > height + 20
    assert entries(visitor, lambda: page.mouse.click(*start)) == 1
    assert centre(intercept)[1] == pytest.approx(height, abs=2)
