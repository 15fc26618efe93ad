"""The table on the page, and the work done on it.

An upload and everything made from it live in the visitor's session alone. Only the bundled
examples use the cache that visitors share.
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner_utils.script_run_context import get_script_run_ctx

from core import InputError, datasets
from core.datasets import Dataset
from core.tables.fitting import Progress, fit_table, label_spellings
from core.tables.model import Model
from core.tables.options import Kind
from core.tables.predicting import predictions_csv
from core.tables.reader import read_table
from core.tables.reader.packed import WORKBOOK, is_parquet, sheet_names
from core.tables.report import Report
from core.tables.sampling import as_dataset
from core.tables.study import Choices
from pages._ui.caching import computed
from pages._ui.controls import YOUR_TABLE
from pages._ui.hosting import large_work
from pages._ui.warmup import waiting_text

from .fits import Fit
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
    _fit: tuple[Hashable, Fit] | None = None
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
            self._last.pop("corrected", None)
            options = {"kinds": kinds, "limits": limits(), **self.reading}
            return read_table(self.data, name=self.name, **options)

        stage, key = "corrected" if kinds else "table", repr((self.reading, kinds or None))
        if not self._has(stage, key):
            self._drop_fit()
        return self._remember(stage, key, work)

    def fit(self, kinds: Mapping[str, Kind], choices: Choices) -> Fit:
        """The fit of these choices, begun now if need be."""
        table, key = self.read(kinds), (repr((self.reading, kinds)), choices)
        data, options = self.data, {"kinds": kinds, "limits": limits(), **self.reading}

        def work(progress: Progress) -> Report:
            with self._turn():
                spellings = label_spellings(data, table, choices, **options)
                return fit_table(
                    table, choices, progress=progress, budget=budget(), spellings=spellings
                )

        if self._fit is None or self._fit[0] != key:
            self._drop_fit()
            self._fit = key, Fit(table, choices, work)
        return self._fit[1]

    def sample(self, report: Report) -> Dataset | None:
        """Find room for a finished report, and give the sample for the other pages."""
        if "report" not in self._last:
            made = report, as_dataset(report, YOUR_TABLE)
            try:
                self._claim(made)
            except InputError:
                self._drop_fit()
                raise
            self._last["report"] = None, made
        return cast(Dataset | None, self._last["report"][1][1])

    def predict(self, model: Model) -> tuple[int, list[str], bytes]:
        """The number of rows, the notes, and the CSV file."""

        def work() -> tuple[int, list[str], bytes]:
            options = {"name": self.name, "limits": limits(), **self.reading}
            pieces, notes, rows = predictions_csv(model, self.data, **options)
            return rows, notes, b"".join(pieces)

        return self._remember("predictions", (model, repr(self.reading)), work)

    def forget(self) -> None:
        """Free it all now: Streamlit holds on to a replaced value until the next rerun."""
        self._drop_fit()
        self.data, self._last, self.is_forgotten = b"", {}, True
        claim(self, 0)

    def _drop_fit(self) -> None:
        if self._fit:
            self._fit[1].drop()
        self._fit = None
        self._last.pop("report", None)

    def _turn(self) -> AbstractContextManager[None]:
        packed = is_parquet(self.data) or self.data.startswith(WORKBOOK)
        return large_work() if packed or len(self.data) > _LARGE_BYTES else nullcontext()

    def _has(self, stage: str, key: Hashable) -> bool:
        return stage in self._last and self._last[stage][0] == key

    def _remember(self, stage: str, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`. A refusal is remembered too, as its sentence."""
        if not self._has(stage, key):
            self._last.pop(stage, None)  # Freed before the next is made.
            with st.spinner(waiting_text(), show_time=True), self._turn():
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


def example_fit(name: str, choices: Choices) -> Fit:
    """Visitors who ask for the same example wait for one fit."""
    return computed(_fit_example, (name, choices))


def _fit_example(settings: tuple[str, Choices]) -> Fit:
    table, choices = example_table(settings[0]), settings[1]
    return Fit(table, choices, lambda progress: fit_table(table, choices, progress=progress))
