"""The table on the page, and the work done on it.

An upload and everything made from it live in the visitor's session alone. Only the bundled
examples use the cache that visitors share.
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner_utils.script_run_context import get_script_run_ctx

from core import InputError, datasets
from core.datasets import Dataset
from core.tables.fitting import fit_table, label_spellings
from core.tables.model import Model
from core.tables.options import Kind
from core.tables.predicting import predictions_csv
from core.tables.reader import read_table
from core.tables.reader.packed import WORKBOOK, is_parquet, sheet_names
from core.tables.report import Report
from core.tables.roles import MAX_CLASSES, reason_to_leave_out
from core.tables.sampling import as_dataset
from core.tables.study import Choices
from pages._ui.caching import computed
from pages._ui.controls import YOUR_TABLE
from pages._ui.hosting import large_work
from pages._ui.warmup import waiting_text

from .room import FULL, budget, claim, limits, size_of

T = TypeVar("T")

EXAMPLES = {
    "Concrete": "strength",
    "Diabetes": "progression",
    "Breast cancer": "diagnosis",
    "Wine": "cultivar",
    "Iris": "species",
}

CREDITS = {
    "Concrete": "Concrete Compressive Strength, by I-Cheng Yeh (1998), from the UCI Machine "
    "Learning Repository under CC BY 4.0, with shorter names. Ingredients are in kg/m³, the age "
    "is in days and the strength is in MPa."
}
FIRST_CELLS, LEAST_FIRST_ROWS = 30_000, 200
"""How much of a table a first answer learns from."""

_LARGE_BYTES = 200_000


def _this_visit() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


@dataclass(eq=False)
class Upload:
    """A file, what the visitor chose for it, and the last result of each stage of work on it."""

    name: str
    data: bytes
    visit: str = field(default_factory=_this_visit)
    reading: dict[str, Any] = field(default_factory=dict)
    """Options of `read_table`."""
    chosen: dict[str, Any] = field(default_factory=dict)
    """What each control was last set to, even if it cannot offer that at present."""
    widgets: dict[str, str] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    """The names that `chosen` goes by."""
    is_forgotten: bool = False
    _replacing: "Upload | None" = None
    _last: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def try_out(self, check: Callable[["Upload"], object], in_place_of: "Upload | None") -> None:
        """Run `check`, with the room of the file that this one would replace."""
        self._replacing = in_place_of
        try:
            if self.is_forgotten:
                raise InputError(FULL)
            self._claim()
            check(self)
        except InputError:
            self._replacing = None
            try:
                self._claim()  # It may wait for a correction, but only in room of its own.
            except InputError:
                self.forget()
            raise
        self._replacing = None

    def sheets(self) -> list[str]:
        try:
            return self._remember("sheets", None, lambda: sheet_names(self.data, limits()))
        except InputError:
            return []

    def read(self, kinds: Mapping[str, Kind] | None = None) -> pd.DataFrame:
        """The table is read as guessed, to offer its columns, and again with corrected `kinds`."""

        def work() -> pd.DataFrame:
            for later in ("corrected", "report"):
                self._last.pop(later, None)
            options = {"kinds": kinds, "limits": limits(), **self.reading}
            return read_table(self.data, name=self.name, **options)

        key = repr((self.reading, kinds or None))
        return self._remember("corrected" if kinds else "table", key, work)

    def fit(self, kinds: Mapping[str, Kind], choices: Choices) -> tuple[Report, Dataset | None]:
        """The report, and the sample for the other pages."""
        table, bar = self.read(kinds), st.empty()

        def work() -> tuple[Report, Dataset | None]:
            options = {"kinds": kinds, "limits": limits(), **self.reading}
            spellings = label_spellings(self.data, table, choices, **options)
            report = fit_table(
                table, choices, progress=bar.progress, budget=budget(), spellings=spellings
            )
            return report, as_dataset(report, YOUR_TABLE)

        try:
            return self._remember("report", (repr((self.reading, kinds)), choices), work)
        finally:
            bar.empty()

    def has_fitted(self, kinds: Mapping[str, Kind], choices: Choices) -> bool:
        return self._last.get("report", [None])[0] == (repr((self.reading, kinds)), choices)

    def predict(self, model: Model) -> tuple[int, list[str], bytes]:
        """The number of rows, the notes, and the CSV file."""

        def work() -> tuple[int, list[str], bytes]:
            options = {"name": self.name, "limits": limits(), **self.reading}
            pieces, notes, rows = predictions_csv(model, self.data, **options)
            return rows, notes, b"".join(pieces)

        return self._remember("predictions", (model, repr(self.reading)), work)

    def forget(self) -> None:
        """Free it all now: Streamlit holds on to a replaced value until the next rerun."""
        self.data, self._last, self.is_forgotten = b"", {}, True
        claim(self, 0)

    def _remember(self, stage: str, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`. A refusal is remembered too, as its sentence."""
        if stage not in self._last or self._last[stage][0] != key:
            self._last.pop(stage, None)  # Freed before the next is made.
            packed = is_parquet(self.data) or self.data.startswith(WORKBOOK)
            turn = large_work() if packed or len(self.data) > _LARGE_BYTES else nullcontext()
            with st.spinner(waiting_text(), show_time=True), turn:
                try:
                    made: T | str = work()
                except InputError as error:
                    made = str(error)
            self._claim(made)
            self._last[stage] = key, made
        if isinstance(result := self._last[stage][1], str):
            raise InputError(result)
        return cast(T, result)

    def _claim(self, *more: object) -> None:
        results = [*more, *(result for _, result in self._last.values())]
        tables = [result for result in results if isinstance(result, pd.DataFrame)]
        # Until there is a report, room is kept for one as large as the table.
        reserve = 0 if any(isinstance(result, tuple) for result in results) else size_of(tables)
        claim(self, size_of([self.data, *results]) + reserve, self._replacing)


@cache
def example_table(name: str) -> pd.DataFrame:
    if name == "Concrete":
        return pd.read_csv(Path(__file__).with_name("concrete.csv"))
    data = datasets.load(name)
    target = np.take(data.classes, data.y) if data.classes else data.y
    return pd.DataFrame(data.X, columns=list(data.features)).assign(**{EXAMPLES[name]: target})


_fitted = WeakValueDictionary[tuple[str, Choices], Report]()
"""The examples' reports that are still in the cache."""


def example_report(name: str, choices: Choices) -> Report:
    report = _fitted[name, choices] = computed(_fit_example, (name, choices))
    return report


def has_fitted_example(name: str, choices: Choices) -> bool:
    return (name, choices) in _fitted


def _fit_example(
    settings: tuple[str, Choices], progress: Callable[[float], object] = lambda share: None
) -> Report:
    name, choices = settings
    return fit_table(example_table(name), choices, progress=lambda share, _: progress(share))


def first_report(table: pd.DataFrame, choices: Choices) -> Report | None:
    """Straight lines on some of the rows, to look at while the whole model is fitted."""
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
        with st.spinner(waiting_text(), show_time=True):
            return fit_table(table, replace(choices, straight=True), budget=budget())
    except InputError:  # The sample may be to blame. If not, the whole fit says the same.
        return None
