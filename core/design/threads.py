"""Threads for work that spends its time in compiled loops, which release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8


def run_all(work: Callable[[T], R], items: Iterable[T], threaded: bool) -> list[R]:
    """The result for each item, in order. Threads only pay for items of a millisecond or so."""
    if not threaded:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, items))
