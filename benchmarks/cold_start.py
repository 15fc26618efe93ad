"""From starting the server to a page's first chart, with empty caches and a new browser."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from pages._ui.course import LESSONS

from .browser import CHART, ROOT, chromium, serve
from .harness import print_table

BARE_APP = """\
import streamlit as st
x, y = ({"field": name, "type": "quantitative"} for name in "xy")
st.vega_lite_chart({"x": [0, 1], "y": [0, 1]}, {"mark": "line", "encoding": {"x": x, "y": y}})
"""


def seconds(browser: Browser, path: str, cache: str, app: Path = ROOT) -> float:
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        began = time.perf_counter()
        with serve(
            cwd=app, env={"NUMBA_CACHE_DIR": cache, "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false"}
        ) as server:
            page.goto(f"{server.url}/{path}")
            page.wait_for_function(f"document.querySelector('{CHART}')", timeout=120_000)
            return time.perf_counter() - began


def rows() -> Iterator[list[object]]:
    with chromium() as browser, TemporaryDirectory() as folder:
        (Path(folder) / "app.py").write_text(BARE_APP)
        pairs = [
            (seconds(browser, "", folder, Path(folder)), seconds(browser, "", f"{folder}/{i}"))
            for i in range(5)
        ]
        bare, home = map(median, zip(*pairs, strict=True))
        yield ["a bare one-chart app", bare, None]
        yield [f"home ({home / bare:.2f}× the bare app)", home, None]
        for name in LESSONS:
            yield [name, *(seconds(browser, name, f"{folder}/{name}") for _ in range(2))]


def main() -> None:
    print_table("Cold start (s)", ["Page", "Nothing compiled", "Compiled before"], rows())


if __name__ == "__main__":
    main()
