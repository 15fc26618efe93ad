"""Room for a large table on a small host."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import pyarrow as pa

_turn = threading.Lock()


@contextmanager
def large_work() -> Iterator[None]:
    """Work on one large table at a time, and give back what it used."""
    with _turn:
        _stop_hoarding()
        try:
            yield
        finally:
            pa.system_memory_pool().release_unused()  # Trims the C heap, which NumPy uses too.


@cache
def _stop_hoarding() -> None:
    """By default each thread keeps the large blocks that it frees, and each rerun is a thread."""
    pa.set_memory_pool(pa.system_memory_pool())
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for setting in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(setting, 4 * 2**20)
