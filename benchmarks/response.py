"""Each view in Chromium: from a control's change to the repaint, and playback.

Give words to time only the views whose names hold one: `python -m benchmarks.response race`.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page

from .browser import chromium, serve, settle, view_links
from .harness import print_table

Change = Callable[[], object]


def nudges(page: Page) -> Iterator[Change]:
    """A small change to each control in turn."""
    box = page.locator(".st-key-controls")
    for slider in _each(box.get_by_role("slider")):
        at_top = slider.input_value() == slider.get_attribute("max")
        yield partial(slider.press, "ArrowLeft" if at_top else "ArrowRight")
    for field in _each(box.get_by_role("spinbutton")):
        field.fill("0.3")
        yield partial(field.press, "Enter")
    for switch in _each(box.locator(".stCheckbox label")):
        yield switch.click
    for group in _each(box.get_by_role("radiogroup")):
        yield group.get_by_role("radio", checked=False).first.click
    for chosen in _each(box.locator(".stMultiSelect input")):
        yield partial(chosen.press, "Backspace")
        page.keyboard.press("Escape")
    for menu in _each(box.locator(".stSelectbox input")):
        menu.focus()
        page.evaluate("stopwatch.read()")  # Scrolling or a repaint would close the list again.
        menu.press("ArrowDown")
        yield page.locator("[role=option]:not([aria-selected=true])").first.click


def limits(page: Page) -> Iterator[Change]:
    """Each slider to the top of its range, where it stays."""
    for slider in _each(page.locator(".st-key-controls").get_by_role("slider")):
        yield partial(slider.press, "End")


def drags(page: Page) -> Iterator[Change]:
    """Five moves of the last point or handle, while the button is held."""
    if page.locator(".grip").count() and (box := page.locator(".grip").last.bounding_box()):
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        for move in range(1, 6):
            yield partial(page.mouse.move, x - 12 * move, y + 8 * move)
        page.mouse.up()


def _each(controls: Locator) -> Iterator[Locator]:
    """One at a time, because a change may add or remove controls."""
    i = 0
    while i < controls.count():
        if controls.nth(i).is_visible() and controls.nth(i).is_enabled():
            yield controls.nth(i)
        i += 1


def measure(page: Page, url: str) -> list[object]:
    received: list[int] = []
    page.on("websocket", lambda ws: ws.on("framereceived", lambda f: received.append(len(f))))
    sizes, times = [], {}
    for changes in limits, nudges, drags:
        page.goto(url)
        settle(page)
        for fold in page.locator(".st-key-controls summary").all():
            fold.click()
        page.evaluate("stopwatch.read()")
        timed = []
        for change in changes(page):
            received.clear()
            change()
            timed.append(page.evaluate("stopwatch.read()"))
            sizes.append(sum(received))
        times[changes] = [t for t in timed if t is not None]

    page.goto(url)
    settle(page)
    page.evaluate("stopwatch.read()")
    received.clear()
    player = page.locator(".player")
    rate = player.evaluate("player => stopwatch.playback(player)") if player.count() else None
    worst = max(times[limits] + times[nudges])
    return [
        len(times[nudges]),
        median(times[nudges]),
        worst,
        median(times[drags]) if times[drags] else None,
        max(sizes) / 1000,
        rate,
        sum(received),
    ]


def rows(words: list[str]) -> Iterator[list[object]]:
    with serve() as server, chromium() as browser:
        with browser.new_page() as page:  # Wait out the compile, which is timed in cold_start.
            page.goto(f"{server.url}/sparsity")
            settle(page)
            page.wait_for_timeout(15_000)
        for name, link in (view_links() | {"your_data": "your_data"}).items():
            if not words or any(word in name for word in words):
                with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
                    page.add_init_script(path=Path(__file__).with_suffix(".js"))
                    yield [name, *measure(page, f"{server.url}/{link}")]


def main(words: list[str] | None = None) -> None:
    header = [
        "View",
        "Controls",
        "Median ms",
        "Worst ms",
        "Drag ms",
        "Most kB",
        "Frames a second",
        "Bytes in play",
    ]
    print_table("From a change to the repaint, and playback", header, rows(words or []))


if __name__ == "__main__":
    main(sys.argv[1:])
