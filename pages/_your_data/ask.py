"""The controls. For an example they live in the URL; for an upload, in the upload alone."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from core import InputError
from core.tables.features import kind_of
from core.tables.options import Kind
from core.tables.roles import Task, likely_target
from core.tables.study import Choices
from core.tables.wording import respelt
from pages._ui import address, controls, presenting
from pages._ui.text import plain
from pages._ui.view import offer_presets

from .session import EXAMPLES, Upload

PRESETS: dict[str, controls.Preset] = {
    "Straight lines": {"straight": True},
    "Two classes": {"data": "Breast cancer"},
    "Three classes": {"data": "Wine"},
    "A hard target": {"data": "Diabetes", "target": "age"},
}
AUTO, NONE = "Automatic", "(none)"
TASKS: dict[str, Task | None] = {
    AUTO: None,
    "Regression": "regression",
    "Classification": "classification",
}
SPLITS = ("At random", "Stratified", "By group", "By time")
PENALTIES = {"Lasso": 1.0, "Mix": 0.5, "Ridge": 0.0}
RULES: dict[str, Literal["min", "1se"]] = {"Best": "min", "Simplest good": "1se"}
KINDS: dict[Kind, str] = {"number": "numbers", "text": "categories", "date": "dates"}
READING: dict[str, tuple[str, dict[str, Any]]] = {
    "separator": (
        "Separator", {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Spaces": " "}
    ),
    "decimal": ("Decimal mark", {"Point": ".", "Comma": ","}),
    "day_first": ("Day first", {"Yes: 31/12": True, "No: 12/31": False}),
    "header": ("Header", {"None": None} | {f"Line {line}": line for line in range(1, 51)}),
    "encoding": (
        "Encoding",
        {name: name for name in ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253",
                                 "cp1254", "cp932", "cp949", "gb18030", "big5", "mac-roman"]},
    ),
}  # fmt: skip


def in_page_words(error: InputError) -> str:
    """A refusal in Markdown, with the reader's options named as their controls are labelled."""
    labels = {option: label for option, (label, _) in READING.items()} | {"sheet": "Sheet"}
    return plain(respelt(str(error), {option: f"“{label}”" for option, label in labels.items()}))


def ask_example() -> str:
    offer_presets(PRESETS)
    return controls.menu("Example", "data", "Concrete", list(EXAMPLES), forgets=controls.EVERYTHING)


def ask_sheet(own: Upload, **options: Any) -> None:
    if len(sheets := own.sheets()) > 1:
        _reading_menu(own, "sheet", "Sheet", {name: name for name in sheets}, **options)


def ask_reading(own: Upload, **options: Any) -> None:
    """Corrections to how the file is read."""
    for option, (label, values) in READING.items():
        _reading_menu(own, option, label, values, **options)


def ask_kinds(own: Upload, table: pd.DataFrame) -> dict[str, Kind]:
    """Corrections to what the columns hold."""
    _follow_renaming(own, list(table.columns))
    kinds: dict[str, Kind] = {}
    for kind, label in KINDS.items():
        others = [name for name in table.columns if kind_of(table[name]) != kind]
        kinds |= dict.fromkeys(_several(own, f"Read as {label}", f"as-{kind}", others), kind)
    return kinds


def ask_choices(table: pd.DataFrame, own: Upload | None = None) -> Choices:
    menu, several = partial(one_of, own), partial(_several, own)
    names = list(table.columns)
    target = menu("Column to predict", "target", names, likely_target(table))
    others = [name for name in names if name != target]
    ignore = several("Leave out", "ignore", others)
    split = menu(
        "Test rows and folds",
        "split",
        SPLITS,
        help="Split by group if one person or site has many rows, and by time to test a forecast. "
        "Classes are always stratified.",
    )
    group = time = None
    if split == "By group" and others:
        texts = (name for name in others if kind_of(table[name]) == "text")
        group = menu("Column of groups", "group", others, next(texts, None))
    elif split == "By time":
        times = [name for name in others if kind_of(table[name]) != "text"]
        if not times:
            raise InputError("A split by time needs a column of dates or numbers.")
        dates = (name for name in times if kind_of(table[name]) == "date")
        time = menu("Column of times", "time", times, next(dates, None))
    hint = "One weight for each column, with no curves or interactions."
    straight = _switch(own, "Straight lines only", "straight", help=hint)
    with controls.more():
        task = menu("Task", "task", list(TASKS))
        sizes = [NONE, *(name for name in others if kind_of(table[name]) == "number")]
        hint = "For a count: what it grows in proportion to, such as the years insured."
        exposure = menu("Exposure", "exposure", sizes, help=hint)
        hint = "How much each row counts, in the fit and in the scores."
        weight = menu("Row weights", "weight", sizes, help=hint)
        penalty = menu("Regularization", "penalty", list(PENALTIES))
        hint = "The simplest good λ is the largest within one standard error of the best."
        rule = menu("Choice of λ", "rule", list(RULES), help=hint)
        seed = menu("Random seed", "seed", [str(seed) for seed in range(20)])
        use: tuple[str, ...] = ()
        codes = ""
        if own:
            hint = "Columns to use although they look like IDs or free text."
            use = several("Use anyway", "use", others, help=hint)
            codes = own.chosen.get("codes", "")
            box = partial(st.text_input, "Missing-value codes", codes, placeholder="-200 9999")
            _draw(own, "codes", codes, box)
    return Choices(
        target,
        TASKS[task],
        ignore=ignore,
        use=use,
        missing_codes=_numbers(codes),
        keep=own.chosen.get("keep", ()) if own else (),
        group=group,
        time=time,
        stratify=split == "Stratified",
        l1_ratio=PENALTIES[penalty],
        rule=RULES[rule],
        seed=int(seed),
        straight=straight,
        exposure=None if exposure == NONE else exposure,
        weight=None if weight == NONE else weight,
    )


def ask_view(own: Upload | None, views: Sequence[str]) -> str:
    options: dict[str, Any] = {"label_visibility": "collapsed", "wrap": True}
    if own is None:
        return controls.choice("View", address.VIEW, views[0], views, **options)
    view: str = own.chosen.get("view", views[0])
    tabs = partial(st.segmented_control, "View", views, default=view, required=True, **options)
    _draw(own, "view", view, tabs)
    return view


def ask_row(own: Upload | None, rows: int, default: int) -> int:
    """A row's number in the table, counted from 1."""
    if own is None:
        return int(controls.number("Row", "row", float(default), 1.0, float(rows), 1.0, width=160))
    row: int = min(own.chosen.get("row", default), rows)
    _draw(own, "row", row, partial(st.number_input, "Row", 1, rows, row, width=160))
    return row


def declare_missing(own: Upload, codes: Sequence[float]) -> None:
    own.chosen["codes"] = " ".join(f"{code:.15g}" for code in codes)


def keep_as_numbers(own: Upload, codes: Sequence[float]) -> None:
    own.chosen["keep"] = (*own.chosen.get("keep", ()), *codes)


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(word.strip(",;").replace("−", "-")) for word in text.split())
    except ValueError:
        raise InputError(
            "Missing-value codes are numbers with spaces between: -200 9999."
        ) from None


def _follow_renaming(own: Upload, columns: list[str]) -> None:
    """Another header gives the same columns other names, and the choices go with the columns."""
    if len(columns) == len(own.columns):
        pairs = zip(own.columns, columns, strict=True)
        renamed = {old: new for old, new in pairs if old not in columns and new not in own.columns}
        for name, value in own.chosen.items():
            if isinstance(value, list):
                own.chosen[name] = [renamed.get(column, column) for column in value]
            elif name in ("target", "group", "time", "exposure", "weight"):
                own.chosen[name] = renamed.get(value, value)
    if len(columns) > 1:
        own.columns = columns


def _reading_menu(
    own: Upload, option: str, label: str, values: dict[str, Any], **options: Any
) -> None:
    def store(chosen: str | None) -> None:
        own.chosen[option] = chosen
        own.reading.pop(option, None)
        own.reading |= {} if chosen is None else {option: values[chosen]}

    choices, value = [None, *values], own.chosen.get(option)
    options["format_func"] = lambda name: name or AUTO
    menu = partial(st.selectbox, label, choices, choices.index(value), placeholder=AUTO, **options)
    _draw(own, option, value, menu, store)


def one_of(
    own: Upload | None,
    label: str,
    name: str,
    choices: Sequence[str],
    default: str | None = None,
    **options: Any,
) -> str:
    default = default or choices[0]
    if own is None:
        return controls.menu(label, name, default, choices, **options)
    value: str = own.chosen[name] if own.chosen.get(name) in choices else default
    _draw(own, name, value, partial(st.selectbox, label, choices, choices.index(value), **options))
    return value


def _switch(own: Upload | None, label: str, name: str, **options: Any) -> bool:
    if own is None:
        return controls.switch(label, name, False, **options)
    value: bool = own.chosen.get(name, False)
    _draw(own, name, value, partial(st.toggle, label, value, **options))
    return value


def _several(
    own: Upload | None, label: str, name: str, choices: Sequence[str], **options: Any
) -> tuple[str, ...]:
    if own is None:
        return controls.several(label, name, (), choices, placeholder="None", **options)
    value = [column for column in own.chosen.get(name, []) if column in choices]
    unoffered = [column for column in own.chosen.get(name, []) if column not in choices]
    menu = partial(st.multiselect, label, choices, value, placeholder="None", **options)
    _draw(own, name, value, menu, lambda chosen: own.chosen.update({name: unoffered + chosen}))
    return tuple(value)


def _draw(
    own: Upload,
    name: str,
    value: object,
    widget: partial[Any],
    store: Callable[[Any], None] | None = None,
) -> None:
    """Draw a `widget` that stands at `value`. As in `controls`, one that does not is replaced."""
    key = own.widgets.get(name, "")
    if not key or st.session_state.get(key, ...) != value:
        key = own.widgets[name] = f"own:{address.serial()}:{name}"
    keep = store or (lambda chosen: own.chosen.update({name: chosen}))
    with presenting.place(name, widget.args[0]):
        widget(key=key, on_change=lambda: keep(st.session_state[key]))
