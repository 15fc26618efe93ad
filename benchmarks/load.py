"""Thirty visitors at once, on a server of our own on loopback that is held to one core.

Each visitor speaks Streamlit's protocol over a WebSocket: thirty browsers would need the cores.
With `--quick` they make fewer changes, and the run takes about three minutes.
"""

import asyncio
import json
import random
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from io import BytesIO
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import FilePayload
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from .browser import Server, chromium, serve, settle, view_links
from .harness import print_table

VISITORS = 30
REPORTS = 6
"""In one drag. Each is sent as soon as the last is answered, as a browser does."""
DRAGGED = (
    *(f"learning?view={view}" for view in ("Examples", "Line", "Landscape", "Descent")),
    *("overfitting?view=Fit", "overfitting?view=Outlier", "classification?view=Boundary"),
)


@dataclass
class Visitor:
    socket: ClientConnection
    url: str
    link: str
    sliders: list[Any] = field(default_factory=list)
    points: dict[str, Any] = field(default_factory=dict)
    component: str = ""

    async def slide(self, rng: random.Random) -> list[float]:
        """Move a slider from its default, if the view has one."""
        if not self.sliders:
            return [await self.rerun()]
        slider = rng.choice(self.sliders)
        widget = WidgetState(id=slider.id)
        if slider.options:
            widget.string_array_value.data.append(rng.choice(slider.options))
        else:
            notch = rng.randint(0, round((slider.max - slider.min) / slider.step))
            widget.double_array_value.data.append(slider.min + notch * slider.step)
        return [await self.rerun(widget)]

    async def drag(self, rng: random.Random) -> list[float]:
        """Drag one data point up or down, and let it go."""
        rows, times = self.points["rows"], []
        point = rng.choice(rows)
        for report, y in enumerate(np.linspace(point[1], rng.choice(rows)[1] / 2, REPORTS + 1)[1:]):
            point[1] = round(y, 3)
            move = {"id": rng.random(), "rows": rows, "released": report == REPORTS - 1}
            event = json.dumps([{"event": "move", "value": move}])
            trigger = _make_trigger_id(self.component, "events")
            state = WidgetState(id=self.component, json_value="{}")  # A browser sends both.
            times.append(await self.rerun(state, WidgetState(id=trigger, json_trigger_value=event)))
            if self.points["rows"] != rows:
                raise RuntimeError(f"{self.link}: the point did not follow.")
        return times

    async def rerun(self, *changed: WidgetState) -> float:
        """The seconds until the whole answer has come."""
        request = BackMsg()
        state = request.rerun_script
        state.page_name, _, state.query_string = self.link.partition("?")
        state.context_info.url = self.url
        state.widget_states.widgets.extend(changed)
        began, self.sliders = time.perf_counter(), []
        await self.socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = reply.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError(f"{self.link}: {element.exception.message}")
            if element.HasField("slider"):
                self.sliders.append(element.slider)
            if points := json.loads(element.bidi_component.json or "{}").get("points"):
                self.points = points
                self.component = element.bidi_component.id
            if reply.HasField("script_finished"):
                return time.perf_counter() - began


async def visit(
    server: Server, link: str, seed: int, changes: int, pause: float, drags: bool
) -> list[float]:
    rng, times = random.Random(seed), []
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with connect(address, max_size=None, ping_timeout=None, proxy=None) as socket:
        visitor = Visitor(socket, server.url, link)
        await visitor.rerun()
        for _ in range(changes):
            await asyncio.sleep(rng.uniform(0, 2 * pause))
            times += await (visitor.drag if drags else visitor.slide)(rng)
    return times


async def lecture(
    server: Server,
    first_seed: int,
    changes: int,
    pause: float,
    drags: bool = False,
    beside: Future[None] | None = None,
) -> list[object]:
    """The visitors are spread over the views. Returns the rerun times and the server's memory.

    Memory is watched until the job `beside` them has ended too.
    """
    links: Sequence[str] = DRAGGED if drags else ["your_data", *view_links().values()]
    seeds = range(first_seed, first_seed + VISITORS)
    crowd = asyncio.gather(
        *(visit(server, links[s % len(links)], s, changes, pause, drags) for s in seeds)
    )
    process, megabytes = psutil.Process(server.pid), []
    began = sum(process.cpu_times()[:2])
    async with asyncio.timeout(900):
        while not crowd.done() or (beside and not beside.done()):
            megabytes.append(process.memory_info().rss / 1e6)
            await asyncio.sleep(0.05)
    times = [1000 * t for times in crowd.result() for t in times]
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(megabytes, 4))
    cpu = 1000 * (sum(process.cpu_times()[:2]) - began) / len(times)
    return [len(times), median(times), quantiles(times, n=20)[-1], cpu, max(megabytes), quarters]


def upload(server: Server) -> None:
    """Upload as many cells as the page allows, from a real browser, and wait for the report."""
    rng, file = np.random.default_rng(0), BytesIO()
    X = rng.normal(size=(100_000, 9))
    table = np.column_stack([X, X[:, 0] + rng.normal(size=len(X))])
    np.savetxt(file, table, "%.6f", ",", header=",".join("abcdefghiy"), comments="")
    with chromium() as browser, browser.new_page() as page:
        page.goto(f"{server.url}/your_data")
        settle(page)
        payload = FilePayload(name="large.csv", mimeType="text/csv", buffer=file.getvalue())
        page.locator("input[type=file]").first.set_input_files(payload)
        page.get_by_text("Regression of y").first.wait_for(timeout=180_000)
        settle(page)


def rows(quick: bool) -> Iterator[list[object]]:
    cores = psutil.Process().cpu_affinity()
    with TemporaryDirectory() as cache:
        psutil.Process().cpu_affinity(cores[:1])  # The server inherits this.
        with serve(env={"NUMBA_CACHE_DIR": cache}) as server, ThreadPoolExecutor() as pool:
            psutil.Process().cpu_affinity(cores[1:] or cores)
            yield ["Just woken, a change every 3 s", *asyncio.run(lecture(server, 0, 10, 3))]
            yield ["No pauses", *asyncio.run(lecture(server, 30, 20 if quick else 70, 0))]
            figures = asyncio.run(lecture(server, 90, 3 if quick else 5, 3, drags=True))
            yield ["All drag a point every 3 s", *figures]
            uploading = pool.submit(upload, server)
            figures = asyncio.run(lecture(server, 60, 10, 3, beside=uploading))
            uploading.result()
            yield ["A change every 3 s, and the largest upload", *figures]


def main() -> None:
    header = [
        "Thirty visitors",
        "Reruns",
        "Median ms",
        "95th percentile ms",
        "CPU ms a rerun",
        "Peak MB",
        "Median MB in each quarter",
    ]
    print_table("Load on one core", header, rows("--quick" in sys.argv))


if __name__ == "__main__":
    main()
