"""Threads for work that spends its time in compiled loops, which release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8
PIECE_CELLS = 2**20  # One pass over so many numbers is worth a thread.


def run_all(work: Callable[[T], R], items: Iterable[T], threaded: bool) -> list[R]:
    """The result for each item, in order. Threads only pay for items of a millisecond or so."""
    if not threaded:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        # NumPy keeps `errstate` in the context, which a new thread does not inherit.
        futures = [pool.submit(copy_context().run, work, item) for item in items]
        return [future.result() for future in futures]
