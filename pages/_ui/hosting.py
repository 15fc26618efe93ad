"""Fitting a crowd into a small host, where each rerun of each visitor is a thread."""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import pyarrow as pa
from threadpoolctl import threadpool_limits

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_turn = threading.Lock()


@cache
def share_the_machine() -> None:
    """Keep one pool of memory for all threads, and one BLAS thread for each.

    By default every thread hoards the memory that it frees, and starts more threads for a matrix
    product, which then only wait on one another.
    """
    threadpool_limits(1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # For SciPy's copy, which loads later.
    pa.set_memory_pool(pa.system_memory_pool())
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_TRIM_THRESHOLD, 4 * 2**20)
        mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)


@contextmanager
def large_work() -> Iterator[None]:
    """Do one large job at a time, and give back what it used."""
    with _turn:
        try:
            yield
        finally:
            pa.system_memory_pool().release_unused()  # Trims the C heap, which NumPy uses too.
