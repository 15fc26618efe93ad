"""The page, top to bottom: ask, compute, show."""

from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.tables.options import Kind
from core.tables.report import Report
from core.tables.study import MIN_ROWS
from core.wording import count, listed
from pages._ui import address, guide
from pages._ui.text import plain
from pages._ui.uploads import offer

from . import ask, files, room, session, takeaway, views
from .session import Upload


def show() -> None:
    st.html(Path(__file__).with_name("style.css"))
    slot = files.slot("table")
    heading = st.container(horizontal=True, vertical_alignment="center", gap="small")
    heading.container(width="stretch", key="title").title(
        "What can your table predict?", anchor=False
    )
    address.here().view = ""  # All of the views are one stop on the main path.
    guide.signpost()
    side, stage = st.columns([1, 3.7], gap="medium")
    with side:
        files.uploader(slot, "Your table: CSV, Excel or Parquet", _limits_hint())
    with stage, st.container(key="admission"):
        if files.admit(slot, _check_table):
            address.go({})  # No control has read the example's settings, so they leave the link.
            address.publish()
    if slot.kept is not st.session_state.get("_table-shown"):  # What came of the old table goes.
        offer(None)
        files.slot("second").clear()
    st.session_state["_table-shown"] = slot.kept
    if slot.kept or not slot.waiting:  # An example under a refusal would pass for the answer.
        with heading:
            view = ask.ask_view(slot.kept, list(views.VIEWS))
        if slot.kept:
            side.empty()  # In the place of an example's controls, which would linger during a fit.
        # A phone puts "controls" after the picture, but an upload needs its target chosen first.
        panel = side.container(key=None if slot.kept else "controls", gap="small")
        side.empty()
        _show_report(slot, view, panel, stage.container(key="own" if slot.kept else "example"))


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


def _show_report(slot: files.Slot, view: str, panel: DeltaGenerator, stage: DeltaGenerator) -> None:
    own, table, credit = slot.kept, None, None
    verdict, body, below = stage.container(key="verdict"), stage, st.container()
    source_box, choices_box = panel.container(gap="small"), panel.container(gap="small")
    try:
        if own:
            with source_box:
                files.name_tag(slot)
            table, kinds = _read(own, panel, verdict)
            with choices_box:
                choices = ask.ask_choices(table, own)
            fit = own.fit(kinds, choices)
        else:
            with source_box:
                name = ask.ask_example()
            table, credit = session.example_table(name), session.CREDITS.get(name)
            with choices_box:
                choices = ask.ask_choices(table)
            with verdict:
                fit = session.example_fit(name, choices)
        if not fit.ends_soon():  # Blanks clear the last report while this one is fitted.
            body, below = stage.empty(), below.empty()
            with verdict:
                first = fit.first_answer()
            if first:
                with body.container():
                    views.show_first_answer(first, len(table))
        with verdict:
            report = fit.result()
        if own:
            offer(own.sample(report))
    except InputError as error:
        offer(None)
        verdict.error(ask.in_page_words(error), icon=":material/error:")
        with body.container():
            if table is not None:
                views.show_table(table)
            elif own:
                st.caption("If the file is a table, set what is needed under Correct the reading.")
        return

    with body.container():
        views.VIEWS[view](report, own, verdict)
        _show_warnings(report, own)
        if credit:
            st.caption(f"Data: {credit}")
    with below.container(key="own-files" if own else "example-files"):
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


def _show_warnings(report: Report, own: Upload | None) -> None:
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
