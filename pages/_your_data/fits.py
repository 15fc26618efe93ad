"""A fit in a thread of its own. A click starts the page's script again, but leaves the fit be."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st

from core import InputError
from core.tables.fitting import Progress, fit_table
from core.tables.report import Report
from core.tables.roles import MAX_CLASSES, reason_to_leave_out
from core.tables.study import Choices
from pages._ui.warmup import waiting_text

from .room import budget

Work: TypeAlias = Callable[[Progress], Report]

FIRST_CELLS, LEAST_FIRST_ROWS = 30_000, 200
"""How much of a table a first answer learns from."""
PATIENCE = 0.7
"""Seconds in which a small table's whole fit may come, and spare the page a first answer."""

_warm = threading.Event()


class Fit:
    """Finds a first answer for `table`, and then does the `work`."""

    def __init__(self, table: pd.DataFrame, choices: Choices, work: Work) -> None:
        self._first, self._whole = Future[Report | None](), Future[Report]()
        self._progress: tuple[float, str] = 0.0, ""
        self._is_dropped = False
        self._due = time.monotonic() + PATIENCE * (_warm.is_set() and table.size <= FIRST_CELLS)
        threading.Thread(target=self._run, args=(table, choices, work), daemon=True).start()

    def ends_soon(self) -> bool:
        return bool(wait([self._whole], max(self._due - time.monotonic(), 0)).done)

    def first_answer(self) -> Report | None:
        self._wait_for(self._first)
        return self._first.result()

    def result(self) -> Report:
        self._wait_for(self._whole)
        if isinstance(error := self._whole.exception(), InputError):
            raise InputError(str(error))  # Raised again, the same one would collect tracebacks.
        return self._whole.result()

    def drop(self) -> None:
        """End the work at its next step."""
        self._is_dropped = True

    def _run(self, table: pd.DataFrame, choices: Choices, work: Work) -> None:
        try:
            self._first.set_result(first_report(table, choices))
            self._tell(0.0, "")
            self._whole.set_result(work(self._tell))
            _warm.set()
        except InputError as error:
            self._whole.set_exception(InputError(str(error)))  # Without the frames and their data.
        except Exception as error:
            self._whole.set_exception(error)
        if not self._first.done():
            self._first.set_result(None)

    def _tell(self, share: float, stage: str) -> None:
        if self._is_dropped:
            raise CancelledError
        self._progress = share, stage

    def _wait_for(self, future: Future[Any]) -> None:
        """Streamlit can only stop a script where it draws, so the bar is drawn again and again."""
        bar = st.empty()
        while not wait([future], 0.2).done:
            share, stage = self._progress
            bar.progress(share, stage or waiting_text())
        bar.empty()


def first_report(table: pd.DataFrame, choices: Choices) -> Report | None:
    """Straight lines on some of the rows, to look at while the whole model is fitted.

    Its penalty is ridge, which for a number needs no compiled code.
    """
    values = table[choices.target].nunique()
    outputs = values if 2 < values <= MAX_CLASSES else 1  # If they are classes, each has weights.
    rows = max(FIRST_CELLS // (table.shape[1] * outputs), LEAST_FIRST_ROWS)
    if len(table) > rows:
        # Row numbers and IDs are known by all their values, which a sample does not have.
        idle = [name for name in table.columns if reason_to_leave_out(table[name])]
        choices = replace(choices, ignore=(*choices.ignore, *idle))
        table = table.sample(rows, random_state=0).sort_index()
    elif choices.straight:
        return None
    try:
        return fit_table(table, replace(choices, straight=True, l1_ratio=0.0), budget=budget())
    except InputError:  # The sample may be to blame. If not, the whole fit says the same.
        return None
