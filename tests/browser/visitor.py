"""A person at a browser: what they can do to a page, and what they then see."""

import time
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import TimeoutError as BrowserTimeout
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.browser import settle

COUNT_ENTRIES = """
window.entries = 0;
const push = history.pushState.bind(history);
history.pushState = (...entry) => (entries++, push(...entry));
"""
NEXT_PAINT = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
SCREEN = """() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const inputs = '.st-key-controls :is(input, [role=radio], [data-tag])';
  return {
    title: document.querySelector("h1").innerText,
    sentence: all(".st-key-verdict").map((box) => box.innerText.trim()),
    controls: all(inputs).map((input) => input.matches("input:not([type=checkbox])")
      ? input.value : `${input.textContent} ${input.checked ?? input.ariaChecked}`),
    frame: document.querySelector(".st-key-player") && document.documentElement.value,
    charts: all(".chart-head b").map((title) => title.innerText),
  };
}"""


def open_menu(menu):
    """Open a menu, and return the options that it is not at."""
    menu.scroll_into_view_if_needed()
    menu.focus()
    options = menu.page.locator("[role=option]:not([aria-selected=true])")
    for _ in range(20):  # A scroll that is still under way closes the list again.
        if not options.count():
            menu.press("ArrowDown")
        menu.page.wait_for_timeout(150)
        if options.count():
            break
    return options


def choose(page, label, option):
    """Set the last menu of this name."""
    settle(page)
    menu = page.get_by_role("combobox", name=label).last
    for _ in range(10):  # A repaint closes the list too.
        with suppress(BrowserTimeout):
            return open_menu(menu).get_by_text(option, exact=True).click(timeout=5000)
    raise AssertionError(f"{label} does not offer {option}")


class Visitor:
    def __init__(self, page):
        self.page = page
        self.controls = page.locator(".st-key-controls")
        self.runs = 0
        page.add_init_script(COUNT_ENTRIES)
        page.on("websocket", lambda socket: socket.on("framereceived", self._count_runs))

    def _count_runs(self, frame):
        """The page itself may draw a quick run in one go, and never show that it was running."""
        self.runs += ForwardMsg.FromString(frame).HasField("script_finished")

    def open(self, url):
        self.page.goto(url)
        self._settle()

    def follow(self, url):
        """Go to a link within the visit, which keeps any upload."""
        script = "url => (history.pushState({}, '', url), dispatchEvent(new Event('popstate')))"
        self.act(lambda: self.page.evaluate(script, url))

    def rest(self):
        """Wait out replies that are still on their way."""
        runs = None
        while runs != (runs := self.runs):
            self.page.wait_for_timeout(1000)
            self._settle()

    def reload(self):
        self.page.reload()
        self._settle()

    def act(self, action):
        """Do one thing and wait to see the answer. Returns how many entries the history gained."""
        entries = self.page.evaluate("entries")
        self.ask(action)
        self._settle()
        return self.page.evaluate("entries") - entries

    def ask(self, action):
        """Do one thing, and wait until the server has sent its answer."""
        runs = self.runs
        action()
        deadline = time.monotonic() + 120
        while self.runs == runs:
            assert time.monotonic() < deadline, f"No answer at {self.link}"
            self.page.wait_for_timeout(20)

    def _settle(self):
        self.page.evaluate(NEXT_PAINT)
        settle(self.page)
        self.page.wait_for_function("!document.querySelector('[data-testid=stSkeleton]')")
        self.page.evaluate(NEXT_PAINT)
        assert self.page.locator(".stException, .katex-error").all_inner_texts() == [], self.link

    @property
    def link(self):
        return self.page.evaluate("location.href")

    @property
    def query(self):
        return urlsplit(self.link).query

    def screen(self):
        return self.page.evaluate(SCREEN)

    def lesson(self, title):
        return self.act(self.page.get_by_role("link", name=title, exact=True).first.click)

    def views(self):
        return self.page.get_by_role("radiogroup", name="View").get_by_role("radio")

    def further_views(self):
        if (button := self.page.get_by_role("button", name="Go further")).count():
            button.click()
            self.page.get_by_role("menuitem").first.wait_for()
        return self.page.get_by_role("menuitem")

    def view(self, label):
        shown = self.views().get_by_text(label, exact=True)
        chosen = shown if shown.count() else self.further_views().get_by_text(label, exact=True)
        return self.act(chosen.click)

    def presets(self):
        return self.page.locator(".st-key-presets").get_by_role("button")

    def preset(self, name):
        return self.act(self.presets().get_by_text(name, exact=True).click)

    def upload(self, path, target):
        self.act(lambda: self.page.locator("input[type=file]").first.set_input_files(path))
        self.page.get_by_role("button", name="Remove", exact=True).wait_for(timeout=120_000)
        self.rest()
        menu = self.page.get_by_role("combobox", name="Column to predict")
        if menu.input_value() != target:
            self.act(lambda: choose(self.page, "Column to predict", target))

    def back(self):
        return self.act(lambda: self.page.evaluate("history.back()"))
