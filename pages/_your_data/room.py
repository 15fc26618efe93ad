"""How much memory uploads may take: each one, and all visitors' together.

Every bound grows with Streamlit's upload limit, so a local user has one number to raise.
"""

import sys
import threading
from dataclasses import is_dataclass
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.runtime import Runtime

from core import InputError
from core.tables.options import Limits
from core.tables.training import Budget

FULL = (
    "The server is full of visitors' tables. Try a smaller file, or run Descent Lab on your own "
    "computer."
)


class Holder(Protocol):
    visit: str

    def forget(self) -> None: ...


_held = WeakKeyDictionary[Holder, int]()
_lock = threading.RLock()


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
    return Budget(
        megabytes * 100_000,
        scores=megabytes * 25_000,
        weights=megabytes * 150,
        cells=megabytes * 400_000,
        copied_cells=megabytes * 250_000,
    )


def capacity() -> int:
    """The bytes that all uploads may hold."""
    return 7 * _megabytes() * 2**20


def too_large() -> str:
    return (
        f"That file did not arrive. The limit here is {_megabytes()} MB: save a part of it, or run "
        f"`descentlab --upload-limit {20 * _megabytes()}` on your own computer."
    )


def claim(owner: Holder, size: int, in_place_of: Holder | None = None) -> None:
    """Let `owner` hold `size` bytes from now on, or refuse if there is no room.

    Streamlit keeps a closed visit for minutes in case it returns, but its room goes to whoever
    needs it.
    """

    def fits() -> bool:
        others = (held for other, held in _held.items() if other not in (owner, in_place_of))
        return size <= _held.get(owner, 0) or sum(others) + size <= capacity()

    with _lock:
        for other in [*_held]:
            if not fits() and other.visit != owner.visit and _has_left(other.visit):
                other.forget()
        if not fits():
            raise InputError(FULL)
        _held[owner] = size


def _has_left(visit: str) -> bool:
    return Runtime.exists() and not Runtime.instance().is_active_session(visit)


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
