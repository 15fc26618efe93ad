"""A view on a projector, in another page's frame, and handed round as a link."""

import re
from html import unescape
from io import BytesIO
from urllib.parse import parse_qs

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import CHART, settle

from .visitor import Visitor

PROJECTOR = {"width": 1920, "height": 1080}
TEXT_SIZES = """() => {
  const sizes = [];
  const read = (root) => {
    for (const walker = document.createTreeWalker(root); walker.nextNode(); ) {
      const { shadowRoot, nodeType, data, parentElement: parent } = walker.currentNode;
      if (shadowRoot) read(shadowRoot);
      if (nodeType !== Node.TEXT_NODE || !data.trim()) continue;
      if (!parent.checkVisibility({ visibilityProperty: true })) continue;
      const { a, b } = parent.getScreenCTM?.() ?? { a: 1, b: 0 };
      sizes.push([parseFloat(getComputedStyle(parent).fontSize) * Math.hypot(a, b), data]);
    }
  };
  read(document.body);
  return sizes;
}"""
SPILL = """() => [document.documentElement, document.querySelector(".stMain")].flatMap(
  (box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight])"""


@pytest.fixture
def arrive(open_link):
    def arrive(link, **options):
        visitor = Visitor(open_link(link, **options))
        visitor.reload()
        return visitor

    return arrive


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize(
    "link", ["race?controls=boost&controls=racers&controls=presets", "your_data?view=Test"]
)
def test_a_projector_is_filled_and_legible_from_the_back(open_link, link):
    page = open_link(f"{link}&present=1", **PROJECTOR)
    expect(page.locator(CHART)).to_have_count(1)
    page.wait_for_function(f"document.querySelector('{CHART}').getScreenCTM().a > 1.9")
    box = page.locator(CHART).bounding_box()
    assert box["width"] * box["height"] > 0.5 * 1920 * 1080
    for part in (CHART, "h1", ".st-key-verdict"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.999)
    sizes = page.evaluate(TEXT_SIZES)
    assert len(sizes) > 15
    assert min(sizes)[0] >= 22, min(sizes)
    assert page.evaluate(SPILL) == [0, 0, 0, 0]


def test_a_lecture(arrive):
    visitor = arrive("overfitting?degree=3", **PROJECTOR)
    page, readout = visitor.page, visitor.page.locator(".readout")
    visitor.act(button(page, "Present").click)
    assert visitor.query == "degree=3&present=1"
    expect(page.get_by_role("link", name="Race")).to_be_hidden()
    expect(page.get_by_role("slider", name="Noise")).to_have_count(0)

    visitor.ask(button(page, "Controls").click)
    for name in ("Noise", "Try this", "Error"):
        link = visitor.link
        page.get_by_role("dialog").get_by_text(name, exact=True).click()
        page.wait_for_function("link => location.href !== link", arg=link)
        settle(page)
    visitor.act(lambda: page.keyboard.press("Escape"))
    picks = {"present": ["1"], "controls": ["noise", "presets"], "charts": ["1", "2"]}
    assert parse_qs(visitor.query) == {"degree": ["3"], **picks}
    assert visitor.screen()["charts"] == ["Fit", "Error"]

    visitor.preset("Underfit")
    visitor.act(page.locator(".st-key-shelf .stSlider").click)
    noise = parse_qs(visitor.query)["noise"]
    # The slider has the focus, and the keys still go to the player.
    for key, degree in [("PageDown", 2), ("ArrowRight", 3), ("PageUp", 2), ("ArrowLeft", 1)]:
        visitor.act(lambda key=key: page.keyboard.press(key))
        expect(readout).to_have_text(f"Degree {degree}")
        assert f"Degree {degree} " in visitor.screen()["sentence"][0]
    assert parse_qs(visitor.query) == {"degree": ["1"], "noise": noise, **picks}

    visitor.act(lambda: page.keyboard.press("Escape"))
    assert "present" not in visitor.query
    expect(page.get_by_role("link", name="Race")).to_be_visible()
    assert visitor.screen()["charts"] == ["Fit", "Error", "Weights"]


def test_the_pointer_finds_its_place_on_an_enlarged_chart(arrive):
    visitor = arrive("race?problem=Bowl&racers=Gradient+descent&present=1", **PROJECTOR)
    page = visitor.page
    page.keyboard.press("PageDown")
    expect(page.locator(".readout")).to_have_text("Step 0")

    def tick(axis, label):
        labels = page.locator(".role-axis-label").nth(axis)
        box = labels.get_by_text(label, exact=True).bounding_box()
        return box["xy"[axis]] + box[("width", "height")[axis]] / 2

    x, y = tick(0, "2"), tick(1, "−1")
    page.locator(".grip").hover()
    page.mouse.down()
    visitor.ask(lambda: page.mouse.move(x, y))
    page.mouse.up()
    page.wait_for_url(re.compile("y=-"))
    start = [float(parse_qs(visitor.query)[key][0]) for key in "xy"]
    assert start == pytest.approx([2, -1], abs=0.05)

    visitor.rest()
    page.mouse.move((3 * x + tick(0, "0")) / 4, (y + tick(1, "0")) / 2)  # Halfway to (1, 0).
    tip = page.locator("#vg-tooltip-element")
    expect(tip).to_contain_text("Gradient descent")
    at = re.findall(r"= (\S+)", tip.inner_text().replace("−", "-"))
    assert [float(value) for value in at] == pytest.approx([1.5, -0.5], abs=0.05)
    visitor.act(button(page, "Exit").click)
    expect(button(page, "Present")).to_be_visible()


def test_share_gives_the_settings_on_screen_as_a_link_a_code_and_a_frame(arrive, tmp_path):
    visitor = arrive("sparsity?controls=data&seed=damaged")
    page = visitor.page
    visitor.act(visitor.presets().last.click)
    seen = visitor.screen()
    visitor.ask(button(page, "Share").click)
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("code")).to_have_count(2)
    link, snippet = dialog.locator("code").all_inner_texts()
    assert link == visitor.link
    assert len(parse_qs(visitor.query)) > 1
    code = Image.open(BytesIO(dialog.get_by_role("img", name="QR code").screenshot()))
    assert zxingcpp.read_barcode(code).text == link
    assert f'src="{link}&embed=true"' in unescape(snippet)

    course = tmp_path / "course.html"
    course.write_text(snippet, encoding="utf-8")
    with page.context.new_page() as host:
        host.goto(course.as_uri())
        box = host.locator("iframe").bounding_box()
        assert (box["width"], box["height"]) == (800, 600)
        frame = host.frames[1]
        settle(frame)
        expect(frame.locator(".st-key-verdict")).to_have_text(
            seen["sentence"][0], use_inner_text=True
        )
        for part in (CHART, "h1", ".player", ".st-key-shelf .stSelectbox"):
            expect(frame.locator(part)).to_be_in_viewport(ratio=0.999)
        assert frame.locator(CHART).bounding_box()["height"] > 350
        expect(frame.locator("header:visible, .toolbar button:visible")).to_have_count(0)
        assert frame.evaluate(SPILL) == [0, 0, 0, 0]


def test_a_phone_has_room_for_the_toolbar_and_streamlits_menu(open_link):
    page = open_link("learning", width=390, height=800)
    for name in ("Present", "Share", "Main menu"):
        button(page, name).click(trial=True)  # Fails if anything covers it.


def test_no_sentence_shows_before_the_style_sheet(open_link):
    page = open_link("overfitting")
    assert page.locator(".st-key-sentences p").count() > 10
    assert page.locator(".st-key-sentences").bounding_box()["height"] > 10
    page.evaluate(
        """[...document.querySelectorAll("style")]
            .filter((sheet) => sheet.textContent.includes("st-key-sentences"))
            .forEach((sheet) => sheet.remove())"""
    )
    assert page.locator(".st-key-sentences").bounding_box()["height"] <= 1
