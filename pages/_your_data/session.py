"""The table on the page, and the work done on it.

An upload and everything made from it live in the visitor's session alone. Only the bundled
examples use the cache that visitors share.
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner_utils.script_run_context import get_script_run_ctx

from core import InputError, datasets
from core.datasets import Dataset
from core.tables.export import csv_pieces
from core.tables.fitting import fit_table, label_spellings
from core.tables.model import Model
from core.tables.predicting import predict_file
from core.tables.reader import read_table
from core.tables.reader.workbooks import ZIP
from core.tables.report import Report
from core.tables.sampling import as_dataset
from core.tables.study import Choices
from core.tables.wording import printable
from pages._ui.caching import computed
from pages._ui.controls import YOUR_TABLE
from pages._ui.hosting import large_work
from pages._ui.text import plain
from pages._ui.uploads import offer
from pages._ui.warmup import waiting_text

from .room import budget, claim, likely_size, limits, size_of

T = TypeVar("T")

EXAMPLES = {
    "Diabetes": "progression",
    "Breast cancer": "diagnosis",
    "Wine": "cultivar",
    "Iris": "species",
}

_LARGE_BYTES = 200_000


@dataclass(eq=False)
class Upload:
    """A file, with the last result of each stage of work on it."""

    name: str
    data: bytes
    _last: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        claim(self, likely_size(self.data))

    @property
    def is_new(self) -> bool:
        return not self._last

    def read(self, reading: Mapping[str, Any]) -> pd.DataFrame:
        def work() -> pd.DataFrame:
            for later in ("corrected", "report"):
                self._last.pop(later, None)
            return read_table(self.data, name=self.name, limits=limits(), **reading)

        # The table is read as guessed, to offer its columns, and again with corrected kinds.
        return self._remember("corrected" if "kinds" in reading else "table", repr(reading), work)

    def fit(self, reading: Mapping[str, Any], choices: Choices) -> tuple[Report, Dataset | None]:
        """The report, and the sample for the other pages."""
        table, bar = self.read(reading), st.empty()

        def work() -> tuple[Report, Dataset | None]:
            spellings = label_spellings(self.data, table, choices, limits=limits(), **reading)
            report = fit_table(
                table, choices, progress=bar.progress, budget=budget(), spellings=spellings
            )
            return report, as_dataset(report, YOUR_TABLE)

        try:
            return self._remember("report", (repr(reading), choices), work)
        finally:
            bar.empty()

    def predict(self, model: Model) -> tuple[int, list[str], bytes]:
        """The number of rows, the notes, and the CSV file."""

        def work() -> tuple[int, list[str], bytes]:
            table = predict_file(model, self.data, name=self.name, limits=limits())
            return len(table), table.attrs["notes"], b"".join(csv_pieces(table))

        return self._remember("predictions", model, work)

    def forget(self) -> None:
        """Free it all now: Streamlit holds on to a replaced value until the next rerun."""
        self.data = b""
        self._last.clear()
        claim(self, 0)

    def _remember(self, stage: str, key: Hashable, work: Callable[[], T]) -> T:
        if stage in self._last and self._last[stage][0] == key:
            return cast(T, self._last[stage][1])
        self._last.pop(stage, None)  # Freed before the next is made.
        packed = self.data.startswith((ZIP, b"PAR1"))  # A small file can unpack to a large table.
        turn = large_work() if packed or len(self.data) > _LARGE_BYTES else nullcontext()
        with st.spinner(waiting_text(), show_time=True), turn:
            result = work()
        results = [earlier for _, earlier in self._last.values()]
        claim(self, size_of([self.data, result, *results]))
        self._last[stage] = key, result
        return result


def upload() -> Upload | None:
    kept: Upload | None = st.session_state.get("_upload")
    return kept


def keep(new: Upload | None) -> None:
    """Replace the visitor's table. Whatever belonged to the old one starts afresh."""
    for old in (upload(), st.session_state.get(private("second"))):
        if old:
            old.forget()
    for key in [key for key in st.session_state if str(key).startswith("_own")]:
        del st.session_state[key]
    st.session_state["_upload"] = new
    st.session_state["_uploads"] = st.session_state.get("_uploads", 0) + 1
    offer(None)


def private(name: str) -> str:
    """The key of a control or a value that belongs to the present table."""
    return f"_own{st.session_state.get('_uploads', 0)}-{name}"


def file_box(
    label: str, kept: Upload | None, store: Callable[[Upload | None], None], **options: Any
) -> None:
    """An uploader, or the name of the file that it gave.

    Streamlit's own uploader forgets its file on another page, yet holds the bytes until the visit
    ends. So the file is taken from it at once.
    """
    tries, refusal = private(f"{label}-tries"), private(f"{label}-refusal")
    key = private(f"{label}-{st.session_state.get(tries, 0)}")

    def take() -> None:
        if file := st.session_state[key]:
            try:
                store(Upload(file.name, file.getvalue()))
            except InputError as error:
                st.session_state[refusal] = str(error)
                st.session_state[tries] = st.session_state.get(tries, 0) + 1  # Empties the box.
            context = get_script_run_ctx()
            if context and isinstance(
                files := context.uploaded_file_mgr, MemoryUploadedFileManager
            ):
                files.remove_file(context.session_id, file.file_id)

    if kept is None:
        st.file_uploader(label, key=key, on_change=take, **options)
        if message := st.session_state.pop(refusal, None):
            st.error(message, icon=":material/error:")
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f":material/table: **{plain(printable(kept.name, 40))}**", width="content")
        st.button(
            "Remove", key=f"{key}-remove", icon=":material/close:", on_click=store, args=(None,)
        )


@cache
def example_table(name: str) -> pd.DataFrame:
    data = datasets.load(name)
    target = np.take(data.classes, data.y) if data.classes else data.y
    return pd.DataFrame(data.X, columns=list(data.features)).assign(**{EXAMPLES[name]: target})


def example_report(name: str, choices: Choices) -> Report:
    return computed(_fit_example, (name, choices))


def _fit_example(settings: tuple[str, Choices]) -> Report:
    return fit_table(example_table(settings[0]), settings[1])
