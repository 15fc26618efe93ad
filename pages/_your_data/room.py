"""How much memory uploads may take: each one, and all visitors' together.

Every bound grows with Streamlit's upload limit, so a local user has one number to raise.
"""

import gc
import sys
import threading
from dataclasses import is_dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import streamlit as st

from core import InputError
from core.tables.options import Limits
from core.tables.reader.workbooks import ZIP
from core.tables.training import Budget

FULL = (
    "The server is full of visitors' tables. Try a smaller file, or run Descent Lab on your own "
    "computer."
)

_held = WeakKeyDictionary[object, int]()  # Sizes only, and an entry ends with its visit.
_lock = threading.Lock()


def limits() -> Limits:
    megabytes = _megabytes()
    return Limits(
        file_bytes=megabytes * 2**20,
        unpacked_bytes=megabytes * 3_000_000,
        rows=megabytes * 10_000,
        columns=megabytes * 100,
        cells=megabytes * 100_000,
    )


def budget() -> Budget:
    megabytes = _megabytes()
    return Budget(megabytes * 100_000, scores=megabytes * 25_000, weights=megabytes * 150)


def capacity() -> int:
    """The bytes that all uploads may hold."""
    return 7 * _megabytes() * 2**20


def claim(owner: object, size: int) -> None:
    """Let `owner` hold `size` bytes in place of what it held, or refuse if there is no room."""

    def fits() -> bool:
        return sum(_held.values()) - _held.get(owner, 0) + size <= capacity()

    with _lock:
        if size > _held.get(owner, 0) and not fits():
            gc.collect()  # The tables of visitors who have left may still be in reference cycles.
            if not fits():
                raise InputError(FULL)
        _held[owner] = size


def likely_size(data: bytes) -> int:
    """About what a file, its table and its report will take."""
    is_packed = data.startswith((ZIP, b"PAR1"))
    return 3 * min(len(data) * (3 if is_packed else 1), limits().file_bytes)


def size_of(result: object) -> int:
    """The bytes in the arrays and tables of a result, counting each object once."""
    seen: dict[int, object] = {}

    def size(part: object) -> int:
        if id(part) in seen:
            return 0
        seen[id(part)] = part
        if isinstance(part, pd.DataFrame):
            return int(part.memory_usage(deep=True).sum())
        if isinstance(part, np.ndarray):
            return part.nbytes
        if isinstance(part, bytes | str):
            return sys.getsizeof(part)
        if isinstance(part, list | tuple):
            return sum(map(size, part))
        return sum(map(size, vars(part).values())) if is_dataclass(part) else 0

    return size(result)


def _megabytes() -> int:
    return int(st.get_option("server.maxUploadSize"))
