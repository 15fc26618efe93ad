"""Each view in Chromium: from a control's change to the repaint, and playback.

Give words to time only the views whose names hold one: `python -m benchmarks.response race`.
With `--quick` a view takes one visit, in place of four: it plays, is dragged, and has
its first few controls moved a little.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Locator, Page

from .browser import Server, chromium, serve, settle, view_links
from .harness import print_table

Change = Callable[[], object]
QUICK_CONTROLS = 5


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
        page.evaluate("stopwatch.rest()")  # Scrolling or a repaint would close the list again.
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


def measure(page: Page, url: str, quick: bool) -> list[object]:
    received: list[int] = []
    page.on("websocket", lambda ws: ws.on("framereceived", lambda f: received.append(len(f))))
    sizes = []

    def begin() -> None:
        if not quick or page.url == "about:blank":
            page.goto(url)
            settle(page)
            for fold in page.locator(".st-key-controls summary").all():
                fold.click()
        page.evaluate("stopwatch.rest()")
        received.clear()

    def timed(changes: Iterable[Change]) -> list[float]:
        begin()
        times = []
        for change in changes:
            received.clear()
            change()
            times.append(page.evaluate("stopwatch.read()"))
            sizes.append(sum(received))
        return [t for t in times if t is not None]

    begin()
    player = page.locator(".player")
    rate = player.evaluate("player => stopwatch.playback(player)") if player.count() else None
    in_play = sum(received)
    dragged = timed(drags(page))
    nudged = timed(islice(nudges(page), QUICK_CONTROLS if quick else None))
    worst = max(nudged + ([] if quick else timed(limits(page))))
    drag = median(dragged) if dragged else None
    return [len(nudged), median(nudged), worst, drag, max(sizes) / 1000, rate, in_play]


def _wait_until_idle(server: Server) -> None:
    process = psutil.Process(server.pid)
    while process.cpu_percent(interval=3) > 5:
        pass


def rows(words: list[str], quick: bool) -> Iterator[list[object]]:
    with serve() as server, chromium() as browser:
        with browser.new_page() as page:  # Wait out the compile, which is timed in cold_start.
            page.goto(f"{server.url}/sparsity")
            settle(page)
            _wait_until_idle(server)
        for name, link in (view_links() | {"your_data": "your_data"}).items():
            if not words or any(word in name for word in words):
                with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
                    page.add_init_script(path=Path(__file__).with_suffix(".js"))
                    yield [name, *measure(page, f"{server.url}/{link}", quick)]


def main(arguments: Sequence[str] = ()) -> None:
    words = [word for word in arguments if word != "--quick"]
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
    print_table(
        "From a change to the repaint, and playback", header, rows(words, "--quick" in arguments)
    )


if __name__ == "__main__":
    main(sys.argv[1:])
