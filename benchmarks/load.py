"""Thirty visitors at once, on a server of our own on loopback that is held to one core.

Each visitor speaks Streamlit's protocol over a WebSocket: thirty browsers would need the cores.
"""

import asyncio
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from io import BytesIO
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import FilePayload
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from .browser import Server, chromium, serve, settle, view_links
from .harness import print_table

VISITORS = 30


@dataclass
class Visitor:
    socket: ClientConnection
    url: str
    link: str
    sliders: list[Any] = field(default_factory=list)

    async def rerun(self, rng: random.Random) -> float:
        """Move a slider from its default, if any has been seen, and time the answer."""
        request = BackMsg()
        state = request.rerun_script
        state.page_name, _, state.query_string = self.link.partition("?")
        state.context_info.url = self.url
        if self.sliders:
            slider = rng.choice(self.sliders)
            widget = state.widget_states.widgets.add(id=slider.id)
            if slider.options:
                widget.string_array_value.data.append(rng.choice(slider.options))
            else:
                notch = rng.randint(0, round((slider.max - slider.min) / slider.step))
                widget.double_array_value.data.append(slider.min + notch * slider.step)
        began, self.sliders = time.perf_counter(), []
        await self.socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = reply.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError(f"{self.link}: {element.exception.message}")
            if element.HasField("slider"):
                self.sliders.append(element.slider)
            if reply.HasField("script_finished"):
                return time.perf_counter() - began


async def visit(server: Server, link: str, seed: int, reruns: int, pause: float) -> list[float]:
    rng, times = random.Random(seed), []
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with connect(address, max_size=None, ping_timeout=None, proxy=None) as socket:
        visitor = Visitor(socket, server.url, link)
        await visitor.rerun(rng)
        for _ in range(reruns):
            await asyncio.sleep(rng.uniform(0, 2 * pause))
            times.append(await visitor.rerun(rng))
    return times


async def lecture(server: Server, first_seed: int, reruns: int, pause: float) -> list[object]:
    """Every visitor on a different view. Returns the rerun times and the server's memory."""
    links = ["your_data", *view_links().values()]
    seeds = range(first_seed, first_seed + VISITORS)
    crowd = asyncio.gather(*(visit(server, links[s % len(links)], s, reruns, pause) for s in seeds))
    process, megabytes = psutil.Process(server.pid), []
    async with asyncio.timeout(900):
        while not crowd.done():
            megabytes.append(process.memory_info().rss / 1e6)
            await asyncio.sleep(0.05)
    times = [1000 * t for times in crowd.result() for t in times]
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(megabytes, 4))
    return [len(times), median(times), quantiles(times, n=20)[-1], max(megabytes), quarters]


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
        page.get_by_text("100,000 rows and 10 columns").wait_for(timeout=120_000)


def rows() -> Iterator[list[object]]:
    cores = psutil.Process().cpu_affinity()
    with TemporaryDirectory() as cache:
        psutil.Process().cpu_affinity(cores[:1])  # The server inherits this.
        with serve(env={"NUMBA_CACHE_DIR": cache}) as server, ThreadPoolExecutor() as pool:
            psutil.Process().cpu_affinity(cores[1:] or cores)
            yield ["Just woken, a change every 3 s", *asyncio.run(lecture(server, 0, 10, 3))]
            yield ["No pauses", *asyncio.run(lecture(server, 30, 70, 0))]
            uploading = pool.submit(upload, server)
            figures = asyncio.run(lecture(server, 60, 10, 3))
            uploading.result(timeout=0)
            yield ["A change every 3 s, and the largest upload", *figures]


def main() -> None:
    header = [
        "Thirty visitors",
        "Reruns",
        "Median ms",
        "95th percentile ms",
        "Peak MB",
        "Median MB in each quarter",
    ]
    print_table("Load on one core", header, rows())


if __name__ == "__main__":
    main()
