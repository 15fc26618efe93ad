import io
import json
import sys
import tomllib
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT, serve, settle
from tests.tables.examples import houses

SLOW = 120_000  # The first fit may have to compile the solver.


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text(name, exact=True)).to_be_visible(timeout=SLOW)


def download(page, label):
    settle(page)
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path().read_bytes()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_upload_a_table_and_download_predictions(open_link):
    page = open_link("your_data?target=age")
    verdict = page.locator(".st-key-verdict")
    table = houses().rename(columns={"area": "area [m²]: **net**"}).iloc[:, ::-1]
    upload(page, "houses.csv", table.to_csv(index=False, sep=";", decimal=","))
    expect(verdict).to_contain_text("Regression of area [m²]", timeout=SLOW)
    choose(page, "Column to predict", "price")
    expect(verdict).to_contain_text("Regression of price")
    expect(page.locator(".st-key-chart-largest-weights")).to_contain_text("area [m²]: **net**")

    rows = "who,region,noise,age,area [m²]: **net**\n=1+1,north,0,10,100\nme,atlantis,,10,100\n"
    upload(page, "new.csv", rows)
    predictions = pd.read_csv(io.BytesIO(download(page, "Download 2 predictions")))
    assert predictions["who"].tolist() == ["'=1+1", "me"]
    assert predictions["prediction"].tolist() == pytest.approx([260, 232], abs=4)
    assert json.loads(download(page, "Model"))["target"] == "price"
    assert "refit.py" in zipfile.ZipFile(io.BytesIO(download(page, "scikit-learn"))).namelist()
    assert page.url.endswith("/your_data")

    stranger = open_link(page.url)
    expect(stranger.locator(".st-key-verdict")).to_contain_text("progression")

    page.get_by_role("link", name="Sparsity").click()
    expect(page.get_by_text("What can your table predict?")).to_be_hidden(timeout=SLOW)
    settle(page)
    choose(page, "Data", "Your table")
    settle(page)
    assert "area" not in page.url and "price" not in page.url
    page.get_by_role("link", name="Your data").click()
    expect(verdict).to_contain_text("Regression of price", timeout=SLOW)
    expect(page.get_by_role("button", name="Download 2 predictions")).to_be_visible()


def test_a_full_server_says_so_and_still_takes_a_small_file(browser):
    command = [sys.executable, "-m", "core.cli", "--upload-limit", "1"]
    large = houses(10_000).assign(remark="x" * 65).to_csv(index=False)
    with serve(command, ROOT, {}) as server:
        pages, refused = [], False
        while not refused:
            assert len(pages) < 5
            page = browser.new_page()
            pages.append(page)
            page.goto(f"{server.url}/your_data")
            settle(page)
            file = {"name": "large.csv", "mimeType": "text/csv", "buffer": large.encode()}
            page.locator("input[type=file]").first.set_input_files(file)
            full = page.get_by_text("The server is full")
            expect(full.or_(page.get_by_text("Regression of price"))).to_be_visible(timeout=SLOW)
            refused = full.is_visible()
        assert len(pages) > 2
        upload(page, "small.csv", houses().to_csv(index=False))
        expect(page.get_by_text("Regression of price")).to_be_visible(timeout=SLOW)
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
