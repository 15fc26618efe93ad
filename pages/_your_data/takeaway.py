"""Predictions for a second file, the model, and the script."""

import io
import zipfile

import streamlit as st

from core import InputError
from core.tables.export import csv_text
from core.tables.report import Report
from core.tables.script import script_rows, script_text
from core.wording import count
from pages._ui.text import plain

from . import ask, files


def show(report: Report) -> None:
    st.header("Take it away", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        _predictions(report)
    with right:
        _model_files(report)


def _predictions(report: Report) -> None:
    slot = files.slot("second")
    hint = "It needs the model's columns, in any order. Cells may be empty, and categories new."
    files.uploader(slot, "Predict for a second file", hint)
    with st.container():
        files.admit(slot, lambda new: new.predict(report.model))
    if slot.kept is None:
        return
    files.name_tag(slot)
    with st.expander("Correct the second file's reading", icon=":material/edit:"):
        ask.ask_reading(slot.kept)
    try:
        rows, notes, content = slot.kept.predict(report.model)
    except InputError as error:
        st.error(ask.in_page_words(error), icon=":material/error:")
        return
    st.download_button(
        f"Download {count(rows, 'prediction')}",
        lambda: content,
        "predictions.csv",
        "text/csv",
        icon=":material/download:",
        type="primary",
        on_click="ignore",
    )
    st.caption("\n".join(f"- {plain(note)}" for note in notes))


def _model_files(report: Report) -> None:
    def script() -> bytes:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as packed:
            packed.writestr("refit.py", script_text(report, "refit_rows.parquet"))
            packed.writestr("refit_rows.parquet", script_rows(report))
        return archive.getvalue()

    for label, content, name, about in (
        ("Report", report.html, "report.html", "One file with the charts, which opens offline."),
        ("Model", report.model.to_json, "model.json", "For `descentlab predict model.json FILE`."),
        ("scikit-learn script", script, "refit.zip", "Fits the same model again. Holds your rows."),
        ("All weights", lambda: csv_text(report.weights()), "weights.csv", "A row for each."),
    ):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.download_button(
                label, content, name, icon=":material/download:", on_click="ignore", width=180
            )
            st.caption(about, width="content")

    fold = st.expander("Show the code", icon=":material/code:", key="_code", on_change="rerun")
    if fold.open:
        fold.code(script_text(report, "refit_rows.parquet"), height=420)
