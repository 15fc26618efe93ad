"""One short visit in Firefox. Playwright drives only its own build, so this uses Marionette."""

import os
import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from benchmarks.browser import CHART


@pytest.fixture
def firefox(tmp_path):
    names = os.environ.get("FIREFOX", "firefox-esr"), "firefox"
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Firefox on the PATH, and FIREFOX does not name one")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = str(tmp_path / "firefox.log")
    firefox = Marionette(bin=program, port=port, headless=True, gecko_log=log, app="fxdesktop")
    try:
        firefox.start_session()
        firefox.set_window_rect(width=1366, height=900)
        yield firefox
    finally:
        firefox.cleanup()


def test_a_short_visit(firefox, server):
    def until(condition):
        script = f"const $ = (selector) => document.querySelector(selector); return {condition}"
        wait = Wait(firefox, timeout=120)
        return wait.until(lambda _: firefox.execute_script(script, sandbox=None), message=condition)

    def says(words):
        until(f"$('.st-key-verdict')?.innerText.includes('{words}')")
        until("$('[data-test-script-state=notRunning]') && !$('.stException')")

    def click(path):
        firefox.find_element(By.XPATH, path).click()

    firefox.navigate(f"{server.url}/overfitting?degree=1")
    says("Underfit")
    drawn = until(f"$('{CHART}')?.innerHTML")
    until("!!$('.st-key-presets')")
    click("//*[contains(@class, 'st-key-presets')]//button[normalize-space() = 'Good fit']")
    says("Good fit")
    assert firefox.get_url() == f"{server.url}/overfitting?degree=3"
    Wait(firefox, timeout=120).until(lambda _: until(f"$('{CHART}')?.innerHTML") != drawn)

    firefox.go_back()
    says("Underfit")

    click("//header//a[normalize-space() = 'Race']")
    says("step")
    assert firefox.get_url() == f"{server.url}/race"
    drawn = until(f"$('{CHART}')?.innerHTML")
    until(
        """[...document.querySelectorAll("*")].some((host) => {
            const play = host.shadowRoot?.querySelector(".play");
            return play && (play.click(), true);
        })"""
    )
    until("(frame = document.documentElement.value) > 5 && frame < 100")
    assert until(f"$('{CHART}')?.innerHTML") != drawn
