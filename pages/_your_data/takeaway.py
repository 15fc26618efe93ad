"""Predictions for a second file, the model, and the script."""

import io
import zipfile

import streamlit as st

from core import InputError
from core.tables.report import Report
from core.tables.script import script_rows, script_text
from pages._ui.text import count, plain

from .session import Upload, file_box, private


def show(report: Report) -> None:
    st.header("Take it away", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        _predictions(report)
    with right:
        _model_files(report)


def _predictions(report: Report) -> None:
    slot = private("second")
    second: Upload | None = st.session_state.get(slot)
    hint = "It needs the model's columns, in any order. Cells may be empty, and categories new."

    def store(new: Upload | None) -> None:
        if second:
            second.forget()
        st.session_state[slot] = new

    file_box("Predict for a second file", second, store, help=hint)
    if second is None:
        return
    try:
        rows, notes, content = second.predict(report.model)
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")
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
        with zipfile.ZipFile(archive, "w") as files:
            files.writestr("refit.py", script_text(report, "refit_rows.parquet"))
            files.writestr("refit_rows.parquet", script_rows(report))
        return archive.getvalue()

    for label, content, name, about in (
        ("Model", report.model.to_json, "model.json", "For `descentlab predict model.json FILE`."),
        ("scikit-learn script", script, "refit.zip", "Fits the same model again. Holds your rows."),
        ("Report", report.text, "report.txt", "The scores, warnings and weights as text."),
    ):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.download_button(
                label, content, name, icon=":material/download:", on_click="ignore", width=180
            )
            st.caption(about, width="content")

    fold = st.expander("Show the code", icon=":material/code:", key="_code", on_change="rerun")
    if fold.open:
        fold.code(script_text(report, "refit_rows.parquet"), height=420)
