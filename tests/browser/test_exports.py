"""Each kind of file that a chart or a run is saved as, opened by something other than the app."""

from io import BytesIO
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from benchmarks.browser import CHART, settle
from tests.tables.examples import houses

from .test_your_data import upload

SVG = "{http://www.w3.org/2000/svg}"
CURVES = "paths => paths.map((path) => path.getAttribute('d'))"


def save(page, kind):
    page.get_by_role("button", name="Save this chart").first.click()
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name=f"({kind})").click()
    return download.value


def texts(svg):
    return ["".join(text.itertext()) for text in svg.iter(f"{SVG}text")]


def coarse(image, size=(48, 40)):
    return np.asarray(image.convert("RGB").resize(size, Image.Resampling.BOX), dtype=float)


def test_a_chart_saves_with_its_title_and_legend_at_the_frame_on_screen(open_link):
    page = open_link("race?racers=Momentum&racers=Adam")
    page.locator(".scrub").fill("7")
    card = page.locator(".st-key-chart-paths")
    file = save(page, "SVG")
    assert file.suggested_filename == "paths.svg"
    svg = ElementTree.parse(file.path()).getroot()
    assert {"Paths", "Momentum", "Adam", "w₁", "w₂", "Low", "high"} <= set(texts(svg))
    assert "Drag the start" in card.inner_text()
    assert "Drag the start" not in texts(svg)
    curves = card.locator(".mark-line path").evaluate_all(CURVES)
    assert {curve.count("L") for curve in curves} == {7}
    assert set(curves) <= {path.get("d") for path in svg.iter(f"{SVG}path")}
    links = [value for part in svg.iter() for name, value in part.items() if name.endswith("href")]
    assert links
    assert all(link.startswith("data:") for link in links)

    picture = Image.open(save(page, "PNG").path())
    assert (picture.format, max(picture.size)) == ("PNG", 1920)
    margin = 16 * picture.width / float(svg.get("width"))
    inner = picture.crop((margin, margin, picture.width - margin, picture.height - margin))
    assert abs(coarse(inner) - coarse(Image.open(BytesIO(card.screenshot())))).mean() < 3


def test_a_run_saves_as_an_animation(open_link):
    page = open_link("race?racers=Momentum&steps=20&present=1", width=960, height=540)
    page.locator(".scrub").fill("5")
    gif = Image.open(save(page, "GIF").path())
    expect(page.locator(".readout")).to_have_text("Step 5")
    frames = [
        (np.asarray(frame.convert("RGB"), dtype=int), frame.info["duration"])
        for frame in ImageSequence.Iterator(gif)
    ]
    assert (gif.format, gif.info["loop"], gif.width) == ("GIF", 0, 1280)
    assert [milliseconds for _, milliseconds in frames] == [400] * 20 + [2000]
    # Momentum's path is the only yellow on the map, and it grows.
    yellow = [(abs(rgb - [235, 178, 51]).max(axis=-1) < 12).sum() for rgb, _ in frames]
    assert yellow[0] < yellow[2] < yellow[5] < yellow[20]
    assert yellow[20] > 3 * yellow[0]
    assert (frames[-1][0][0, 0] == 255).all()


def test_a_run_saves_as_a_page_that_plays_offline(open_link, browser, tmp_path):
    page = open_link("overfitting?degree=3")
    page.get_by_role("button", name="Share").click()
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("dialog").get_by_role("button", name="(HTML)").click()
    download.value.save_as(file := tmp_path / "run.html")
    with browser.new_context(offline=True) as context:
        saved, faults = context.new_page(), []
        saved.on("pageerror", lambda error: faults.append(error))
        saved.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        saved.goto(file.as_uri())
        expect(saved.locator("h1")).to_have_text(page.locator("h1").inner_text())
        expect(saved.locator(".readout")).to_have_text("Degree 3")
        saved.keyboard.press("PageDown")
        page.get_by_role("button", name="Step forward").click()
        expect(page.locator(".st-key-verdict")).to_contain_text("Degree 4 ", use_inner_text=True)
        expect(saved.locator("main")).to_contain_text("Degree 4 has training error")
        live = page.locator(f"{CHART} path").evaluate_all(CURVES)
        assert set(live) <= set(saved.locator("main path").evaluate_all(CURVES))
        saved.get_by_label("Speed").select_option("4")
        saved.get_by_role("button", name="Play").click()
        expect(saved.locator("main")).to_contain_text("Degree 15 has training error")
        assert not faults


def test_a_tables_words_stay_words(open_link, browser, tmp_path):
    name = "</script><b id=x>&lt"
    table = houses(120).rename(columns={"area": name})
    page = open_link("your_data")
    upload(page, "houses.csv", table.to_csv(index=False))
    expect(page.locator(".chart-head").first).to_contain_text(name)
    assert f"Effect of {name}" in texts(ElementTree.parse(save(page, "SVG").path()).getroot())
    page.get_by_role("radio", name="Regularization").click()
    expect(page.locator(".player")).to_be_visible()
    settle(page)
    save(page, "HTML").save_as(file := tmp_path / "run.html")
    with browser.new_page() as saved:
        saved.goto(file.as_uri())
        expect(saved.locator("main")).to_contain_text(name)
        expect(saved.locator("#x")).to_have_count(0)
