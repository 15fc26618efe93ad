"""The views of a report. One shows at a time, so that the page stays calm."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.charts import Picture
from core.tables.features import kind_of
from core.tables.report import Report
from core.tables.reporting import sections, sentences
from core.tables.reporting.sections import EFFECTS_AT_ONCE, THRESHOLDS, Section
from core.tables.reporting.text import Table, weight_rows, weights_key
from core.tables.wording import printable
from core.wording import count, shortened
from pages._ui import controls
from pages._ui.text import plain
from pages._ui.uploads import uploaded
from pages._ui.view import show_picture, show_sentences

from . import ask
from .session import Upload

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 30


def show_first_answer(report: Report, rows: int) -> None:
    """A quick fit to some of a table's `rows`. The full one replaces it."""
    some = f" on {len(report.table):,} of the rows" * (len(report.table) < rows)
    st.markdown(f"**First answer**, from straight lines{some}. {plain(report.verdict())}")
    main, *side = (
        replace(chart, title=f"{chart.title}, so far")
        for chart in sections.overview(report).picture.charts
    )
    show_picture(Picture(None, main, side))


def _overview(report: Report, own: Upload | None, verdict: DeltaGenerator) -> None:
    model, warnings, section = report.model, len(report.warnings), sections.overview(report)
    verdict.markdown(
        f"{model.task.capitalize()} of **{plain(printable(model.target))}**. "
        + plain(section.answers[0])
        + f" **See {count(warnings, 'warning')} below.**" * bool(warnings)
    )
    show_picture(section.picture)
    _show_notes(section.notes)


def _effects(report: Report, own: Upload | None, verdict: DeltaGenerator) -> None:
    total, first = len(report.terms), 0
    if total > EFFECTS_AT_ONCE:
        pages = {
            f"Effects {i + 1} to {min(i + EFFECTS_AT_ONCE, total)} of {total}": i
            for i in range(0, total, EFFECTS_AT_ONCE)
        }
        with verdict:
            hidden = {"label_visibility": "collapsed", "width": 210}
            first = pages[
                ask.one_of(own, "Effects to show", "effects", list(pages), None, **hidden)
            ]
    _show(sections.effects(report, first), verdict)
    if rows := weight_rows(report):
        with st.expander("Weights"):
            _show_rows(rows)
            st.caption(plain(weights_key(report)))


def _regularization(report: Report, own: Upload | None, verdict: DeltaGenerator) -> None:
    _show(sections.regularization(report), verdict)


def _test(report: Report, own: Upload | None, verdict: DeltaGenerator) -> None:
    key = None if own else "threshold"
    threshold = controls.played(key, 0.5, THRESHOLDS) if key else 0.5
    _show(sections.test(report, threshold, key), verdict)
    _show_rows(sentences.score_rows(report))


def _one_row(report: Report, own: Upload | None, verdict: DeltaGenerator) -> None:
    with verdict:
        row = ask.ask_row(own, len(report.table), int(report.study.rows[0]) + 1)
    try:
        _show(sections.one_row(report, row - 1), verdict)
    except InputError as error:
        verdict.markdown(plain(str(error)))


def _table(report: Report, own: Upload | None, verdict: DeltaGenerator) -> None:
    verdict.markdown(plain(report.split_sentence()))
    show_table(report.table, [*report.notes, *_offer_note(report)])


VIEWS: dict[str, Callable[[Report, Upload | None, DeltaGenerator], None]] = {
    "Overview": _overview,
    "Effects": _effects,
    "Regularization": _regularization,
    "Test": _test,
    "One row": _one_row,
    "Table": _table,
}


def _show(section: Section, verdict: DeltaGenerator) -> None:
    answers = [plain(answer) for answer in section.answers]
    if section.picture.clock:
        show_sentences(verdict, answers)
    else:
        verdict.markdown("\n\n".join(answers))
    show_picture(section.picture)
    _show_notes(section.notes)


def _show_notes(notes: Sequence[str]) -> None:
    st.markdown("\n".join(f"- {plain(note)}" for note in notes if note))


def _show_rows(rows: Table) -> None:
    _markdown_table([[plain(cell) for cell in row] for row in rows])


def _markdown_table(rows: Table) -> None:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    st.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def show_table(table: pd.DataFrame, model_notes: Sequence[str] = ()) -> None:
    """What was understood of the file."""
    corner = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.markdown(f"{count(len(table), 'row')} and {count(table.shape[1], 'column')}, beginning:")
    cells = corner.astype("str").fillna("").to_numpy().tolist()
    _markdown_table(
        [
            [plain(printable(name)) for name in shortened(list(corner.columns), 40)],
            [f":gray-badge[{kind_of(column)}]" for _, column in corner.items()],
            *([plain(printable(cell, 30)) for cell in row] for row in cells),
        ]
    )
    _show_notes([*table.attrs.get("notes", []), *model_notes])


def _offer_note(report: Report) -> list[str]:
    sample = uploaded()
    if sample is None:
        return []
    rows, features = sample.X.shape
    classes = f" and {len(sample.classes)} of the classes" * (
        sample.classes != report.model.classes
    )
    return [
        f'The Race, Validation, Sparsity and Classification pages now offer "{sample.name}" where '
        f"it suits them: {rows:,} of its {len(report.study.rows):,} rows{classes}, with "
        f"{count(features, 'feature')}, gaps already filled."
    ]
