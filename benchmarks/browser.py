"""A dashboard server on loopback, and Chromium to visit it. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page, sync_playwright

from pages._ui.course import LESSONS

ROOT = Path(__file__).parent.parent
STREAMLIT = (sys.executable, "-m", "streamlit", "run", "app.py")
CHART = '[data-testid="stVegaLiteChart"] svg'


class Server(NamedTuple):
    url: str
    pid: int


def view_links() -> dict[str, str]:
    """The path and query of every view, by "page: label"."""
    return {
        f"{name}: {label}": f"{name}?{urlencode({'view': label})}"
        for name in LESSONS
        for label in getattr(import_module(f"pages.{name}"), "VIEWS", ())
    }


def find_chromium() -> str | None:
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serve(
    command: Sequence[str] = STREAMLIT, cwd: Path = ROOT, env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_HEADLESS": "true",
    }
    process = subprocess.Popen(
        command, cwd=cwd, env={**os.environ, **settings, **(env or {})}, stdout=subprocess.DEVNULL
    )
    try:
        deadline = time.monotonic() + 120
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The dashboard did not start.")
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.terminate()
        process.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])


def settle(page: Page) -> None:
    """Wait until the script has finished and every chart is drawn."""
    page.wait_for_function(
        """() => {
            const charts = [...document.querySelectorAll('[data-testid="stVegaLiteChart"]')];
            const failed = document.querySelector('.stException, [data-testid$=Error]');
            return document.querySelector('[data-test-script-state="notRunning"]')
                && (charts.length || failed) && charts.every((chart) => chart.querySelector("svg"));
        }""",
        timeout=120_000,
    )
