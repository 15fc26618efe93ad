"""The page, top to bottom: ask, compute, show."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.tables.features import kind_of
from core.tables.options import Kind
from core.tables.report import METRIC_NAMES, Report, score_cells
from core.tables.study import MIN_ROWS
from core.tables.wording import printable
from core.wording import count, listed, shortened
from pages._ui import address, text
from pages._ui.charts import draw_chart
from pages._ui.text import plain
from pages._ui.uploads import offer, uploaded

from . import ask, charts, files, room, takeaway
from .session import Upload, example_report, example_table

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 30


def show() -> None:
    st.html(Path(__file__).with_name("style.css"))
    slot = files.slot("table")
    title, box = st.columns([3, 2], gap="medium")
    title.title("What can your table predict?", anchor=False)
    with box:
        files.uploader(slot, "Your table: CSV, Excel or Parquet", _limits_hint())
    with st.container():
        if is_new := files.admit(slot, _check_table):
            address.go({})  # No control has read the example's settings, so they leave the link.
            address.publish()
    if slot.kept is not st.session_state.get("_table-shown"):  # What came of the old table goes.
        offer(None)
        files.slot("second").clear()
    st.session_state["_table-shown"] = slot.kept
    if slot.kept or not slot.waiting:  # An example under a refusal would pass for the answer.
        with st.container(key="own" if slot.kept else "example"):
            _show_report(slot, is_new)


def _limits_hint() -> str:
    most = room.limits()
    return (
        f"Up to {most.rows:,} rows, {most.columns:,} columns and {most.cells:,} cells. It stays in "
        "memory for this visit, and no other visitor sees it. For more, use your own computer: "
        "`descentlab --upload-limit 200`, or `descentlab fit`."
    )


def _check_table(new: Upload) -> None:
    """Refuse a table that no choice of target could fit."""
    rows, columns = new.read().shape
    if rows < MIN_ROWS or columns < 2:
        raise InputError(
            f"{new.name}: A fit needs at least {MIN_ROWS} rows and 2 columns, and this has "
            f"{count(rows, 'row')} and {count(columns, 'column')}."
        )


def _show_report(slot: files.Slot, is_new: bool) -> None:
    own, table, body = slot.kept, None, st.container()
    side, stage = body.columns([1, 3.7], gap="medium")
    verdict = stage.container(key="verdict")
    # A phone puts "controls" after the picture, but an upload needs its target chosen first.
    panel = side.container(key=None if own else "controls", gap="small")
    source_box, choices_box = panel.container(gap="small"), panel.container(gap="small")
    # Blanks clear the last table's report while a new one is fitted. Otherwise nothing is cleared.
    upper, lower = (stage.empty(), body.empty()) if is_new else (stage, body)
    try:
        if own:
            with source_box:
                files.name_tag(slot)
            table, kinds = _read(own, panel, verdict)
            with choices_box:
                choices = ask.ask_choices(table, own)
            with verdict:
                report, sample = own.fit(kinds, choices)
            offer(sample)
        else:
            with source_box:
                name = ask.ask_example()
            with choices_box:
                choices = ask.ask_choices(example_table(name))
            with verdict:
                report = example_report(name, choices)
    except InputError as error:
        offer(None)
        verdict.error(ask.in_page_words(error), icon=":material/error:")
        with upper.container():
            if table is not None:
                _show_table(table)
            elif own:
                st.caption("If the file is a table, set what is needed under Correct the reading.")
        return

    verdict.markdown(_verdict(report))
    with upper.container():
        _show_result(report, own)
    with lower.container():
        _show_search(report)
        _show_table(report.table, [report.split_sentence(), *report.notes, *_offer_note(report)])
        takeaway.show(report)


def _read(
    own: Upload, panel: DeltaGenerator, verdict: DeltaGenerator
) -> tuple[pd.DataFrame, dict[str, Kind]]:
    """The table, and the kinds that its columns were given."""
    with panel.expander("Correct the reading", icon=":material/edit:"):
        kinds_box = st.container()
        ask.ask_reading(own)
    with verdict:
        table = own.read()
    with kinds_box:
        kinds = ask.ask_kinds(own, table)
    with verdict:
        return own.read(kinds), kinds


def _verdict(report: Report) -> str:
    model, warnings = report.model, count(len(report.warnings), "warning")
    subject = f"{model.task.capitalize()} of **{plain(printable(model.target))}**."
    return f"{subject} {plain(report.verdict())}" + f" **See {warnings} below.**" * bool(
        report.warnings
    )


def _show_result(report: Report, own: Upload | None) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        test_rows = charts.confusion_matrix if report.model.classes else charts.against_actual
        draw_chart(test_rows(report))
        headings = ("Test rows", "95% interval", "Baseline")
        rows = [
            {
                "Score": METRIC_NAMES[name],
                **dict(zip(headings, score_cells(name, score), strict=True)),
            }
            for name, score in report.scores.metrics.items()
        ]
        st.markdown(text.table(rows))
    with right:
        draw_chart(charts.weights(report))
        st.markdown(plain(report.weight_sentence()))
        st.caption(plain(report.survival_sentence()))
    if report.warnings:
        st.warning("\n\n".join(map(plain, report.warnings)), icon=":material/warning:")
    if report.suspected_codes and own:
        declared = [c for c in report.model.missing_codes if c not in report.assumed_codes]
        codes = (*declared, *report.suspected_codes)
        shown = listed([f"{code:.0f}" for code in report.suspected_codes])
        st.button(f"Treat {shown} as missing", on_click=ask.declare_missing, args=(own, codes))
    if report.assumed_codes and own:
        shown = listed([f"{code:.0f}" for code in report.assumed_codes])
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Cells that hold {shown} were taken as missing.", width="content")
            st.button(
                "Keep them as numbers",
                on_click=ask.keep_as_numbers,
                args=(own, report.assumed_codes),
            )


def _show_search(report: Report) -> None:
    st.header("How the penalty was chosen", anchor=False)
    st.markdown(
        f"{report.penalty_sentence()} Each fold filled gaps, encoded and scaled by its own rows, "
        "and the test rows were scored once, at the end."
    )
    left, right = st.columns(2, gap="large", vertical_alignment="bottom")
    with left:
        draw_chart(charts.validation_curve(report))
    with right:
        draw_chart(charts.path(report))


def _show_table(table: pd.DataFrame, model_notes: Sequence[str] = ()) -> None:
    st.header("What was understood", anchor=False)
    corner = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.markdown(f"{count(len(table), 'row')} and {count(table.shape[1], 'column')}, beginning:")
    cells = corner.astype("str").fillna("").to_numpy().tolist()
    lines = [
        [plain(printable(name)) for name in shortened(list(corner.columns), 40)],
        ["---"] * corner.shape[1],
        [f":gray-badge[{kind_of(column)}]" for _, column in corner.items()],
        *([plain(printable(cell, 30)) for cell in row] for row in cells),
    ]
    st.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))
    lists = [notes for notes in (table.attrs.get("notes"), model_notes) if notes]
    for column, notes in zip(st.columns(max(len(lists), 1), gap="large"), lists, strict=False):
        column.markdown("\n".join(f"- {plain(note)}" for note in notes))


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
        f"{features} of {len(report.spreads):,} features, gaps already filled."
    ]
