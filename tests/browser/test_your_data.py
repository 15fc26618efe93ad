import io
import json
import sys
import tomllib
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT, serve, settle
from core import Choices, fit_table
from tests.tables.examples import houses, ods_with_a_far_cell

from .visitor import choose

SLOW = 120_000  # The first fit may have to compile the solver.


def send(page, name, content, box="table"):
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator(f".st-key-uploader-{box} input[type=file]").set_input_files(file)


def upload(page, name, content, box="table"):
    send(page, name, content, box)
    expect(page.get_by_role("strong").filter(has_text=name).last).to_be_visible(timeout=SLOW)
    settle(page)


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


def download(page, label):
    settle(page)
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path().read_bytes()


def test_upload_a_table_and_download_predictions(open_link):
    page = open_link("your_data?data=Diabetes&target=age")
    verdict = page.locator(".st-key-verdict")
    table = houses().rename(columns={"area": "area [m²]: **net**"}).iloc[:, ::-1]
    upload(page, "houses.csv", table.to_csv(index=False, sep=";", decimal=","))
    expect(verdict).to_contain_text("Regression of area [m²]", timeout=SLOW)
    assert page.url.endswith("/your_data")
    choose(page, "Column to predict", "price")
    expect(verdict).to_contain_text("Regression of price")
    expect(page.locator(".st-key-chart-importance")).to_contain_text("area [m²]: **net**")

    rows = "who,region,noise,age,area [m²]: **net**\n=1+1,north,0,10,100\nme,atlantis,,10,100\n"
    upload(page, "new.csv", rows, "second")
    predictions = pd.read_csv(io.BytesIO(download(page, "Download 2 predictions")))
    assert predictions["who"].tolist() == ["'=1+1", "me"]
    assert predictions["prediction"].tolist() == pytest.approx([260, 232], abs=4)
    assert json.loads(download(page, "Model"))["target"] == "price"
    assert b"Effect of area" in download(page, "Report")
    assert "refit.py" in zipfile.ZipFile(io.BytesIO(download(page, "scikit-learn"))).namelist()
    assert page.url.endswith("/your_data")

    stranger = open_link(page.url)
    expect(stranger.locator(".st-key-verdict")).to_contain_text("strength")

    page.get_by_role("link", name="Sparsity").click()
    expect(page.get_by_text("What can your table predict?")).to_be_hidden(timeout=SLOW)
    settle(page)
    choose(page, "Data", "Your table")
    settle(page)
    assert "area" not in page.url and "price" not in page.url
    page.get_by_role("link", name="Your data").click()
    expect(verdict).to_contain_text("Regression of price", timeout=SLOW)
    expect(page.get_by_role("button", name="Download 2 predictions")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("What can your table predict?")).to_be_hidden()
    settle(page)
    page.go_forward()
    expect(verdict).to_contain_text("Regression of price")
    assert page.url.endswith("/your_data")


def sentence_on(page):
    shown = page.locator(".st-key-sentences p:visible")
    expect(shown).to_have_count(1)
    return shown


def test_the_threshold_moves_its_sentence_and_goes_into_the_link(open_link):
    page = open_link("your_data?data=Breast+cancer&view=Test")
    shown = sentence_on(page)
    expect(shown).to_contain_text("threshold of 0.5,")
    page.get_by_role("button", name="Step back").click()
    expect(shown).to_contain_text("threshold of 0.49,")
    page.wait_for_url("**threshold=0.49*")
    expect(sentence_on(open_link(page.url))).to_contain_text("of 0.49,")


def test_the_html_report_opens_offline_and_shows_names_as_they_are(browser, tmp_path):
    names = {"area": "<img src=x onerror=alert(1)>", "price": "</title><script>1</script>"}
    table = houses().rename(columns=names).replace("north", '"><b>&amp;')
    file = tmp_path / "report.html"
    file.write_text(fit_table(table, Choices(names["price"])).html(), encoding="utf-8")
    context = browser.new_context(offline=True, viewport={"width": 390, "height": 800})
    page, events = context.new_page(), []
    for kind in ("request", "dialog", "pageerror", "console"):
        page.on(kind, lambda event: events.append(getattr(event, "url", event)))
    page.goto(file.as_uri())
    expect(page.locator("h1")).to_contain_text(names["price"])
    expect(page.locator("figcaption").get_by_text(f"Effect of {names['area']}")).to_be_visible()
    expect(page.locator("svg").get_by_text('"><b>&amp;', exact=True)).to_be_visible()
    assert page.locator("script, img").count() == 0 and events == [file.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    context.close()


def test_a_new_file_replaces_the_old_and_a_refused_one_changes_nothing(open_link):
    page = open_link("your_data")
    verdict, too_large = page.locator(".st-key-verdict"), page.get_by_text("limit here is 10 MB")
    expect(too_large.first).to_be_hidden()
    send(page, "large.csv", "1,2\n" * 3_500_000)
    expect(too_large.first).to_be_visible()
    expect(verdict).to_be_hidden()

    upload(page, "houses.csv", houses().to_csv(index=False))
    choose(page, "Column to predict", "age")
    expect(verdict).to_contain_text("Regression of age")
    before = verdict.inner_text()
    for name, content, said in [
        ("large.csv", "1,2\n" * 3_500_000, "limit here is 10 MB"),
        ("far.ods", ods_with_a_far_cell(100_000, 500), "stray cell"),
        ("note.txt", "Dear reader\nhello\n", "at least 10 rows"),
        ("days.csv", houses().assign(day="01/02/2024").to_csv(index=False), "Set “Day first”"),
    ]:
        send(page, name, content)
        expect(page.get_by_text(said).first).to_be_visible()
        expect(page.get_by_text(said).first).to_contain_text("houses.csv is still in use")
        settle(page)
        assert verdict.inner_text() == before
    page.locator(".st-key-refusal-table").get_by_role("combobox", name="Day first").click()
    page.get_by_role("option", name="Yes").click()
    expect(verdict).to_contain_text("Regression of price")

    rents = houses().rename(columns={"price": "rent"})
    upload(page, "book.xlsx", workbook(sales=houses(), lets=rents))
    choose(page, "Sheet", "lets")
    expect(verdict).to_contain_text("Regression of rent")
    upload(page, "new.xlsx", workbook(may=houses(7), june=houses(9)), "second")
    expect(page.get_by_role("button", name="Download 7 predictions")).to_be_visible()
    choose(page, "Sheet", "june")
    expect(page.get_by_role("button", name="Download 9 predictions")).to_be_visible()


def test_only_visits_that_are_still_open_can_fill_the_server(browser):
    command = [sys.executable, "-m", "core.cli", "--upload-limit", "1"]
    large = houses(10_000).assign(remark="x" * 65).to_csv(index=False)
    with serve(command, ROOT, {}) as server:
        page = browser.new_page()
        for _ in range(5):
            page.goto(f"{server.url}/your_data")
            upload(page, "large.csv", large)
            expect(page.get_by_text("Regression of price")).to_be_visible(timeout=SLOW)
        pages, refused = [page], False
        while not refused:
            assert len(pages) < 6
            page = browser.new_page()
            pages.append(page)
            page.goto(f"{server.url}/your_data")
            settle(page)
            send(page, "large.csv", large)
            full = page.get_by_text("The server is full")
            expect(full.or_(page.get_by_text("Regression of price"))).to_be_visible(timeout=SLOW)
            refused = full.is_visible()
        assert len(pages) > 2
        upload(page, "small.csv", houses().to_csv(index=False))
        expect(page.get_by_text("Regression of price")).to_be_visible(timeout=SLOW)
        pages.pop(0).close()
        upload(page, "large.csv", large)
        for page in pages:
            page.close()


def test_the_command_opens_the_dashboard_with_its_settings_from_any_folder(browser, tmp_path):
    settings = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    command = [sys.executable, "-m", "core.cli"]
    with serve(command, tmp_path, {"PYTHONPATH": str(ROOT)}) as server:
        page = browser.new_page()
        page.goto(f"{server.url}/your_data")
        limit = f"{settings['server']['maxUploadSize']}MB per file"
        expect(page.get_by_text(limit).first).to_be_visible(timeout=SLOW)
        expect(page.locator("html")).to_have_css(
            "font-size", f"{settings['theme']['baseFontSize']}px"
        )
        page.close()
