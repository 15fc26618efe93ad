"""The controls. For an example they live in the URL; for an upload, in the session alone."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd
import streamlit as st

from core import InputError
from core.tables.features import kind_of
from core.tables.roles import Task, likely_target
from core.tables.study import Choices
from pages._ui import controls
from pages._ui.view import offer_presets

from .room import limits
from .session import EXAMPLES, file_box, keep, private, upload

PRESETS: dict[str, controls.Preset] = {
    "Simplest model": {"rule": "Simplest good"},
    "Two classes": {"data": "Breast cancer"},
    "Three classes": {"data": "Wine"},
    "A hard target": {"target": "age"},
}
AUTO = "Automatic"
TASKS: dict[str, Task | None] = {
    AUTO: None,
    "Regression": "regression",
    "Classification": "classification",
}
SPLITS = ("At random", "Stratified", "By group", "By time")
PENALTIES = {"Lasso": 1.0, "Mix": 0.5, "Ridge": 0.0}
RULES: dict[str, Literal["min", "1se"]] = {"Best": "min", "Simplest good": "1se"}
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


def ask_file() -> None:
    most = limits()
    hint = (
        f"Up to {most.rows:,} rows, {most.columns:,} columns and {most.cells:,} cells. It stays in "
        "memory for this visit, and no other visitor sees it. For more, use your own computer: "
        "`descentlab --upload-limit 200`, or `descentlab fit`."
    )
    file_box("Your table: CSV, Excel or Parquet", upload(), keep, help=hint)


def ask_example() -> str:
    offer_presets(PRESETS)
    return controls.menu("Example", "data", "Diabetes", list(EXAMPLES), on_change=_fresh_example)


def _fresh_example() -> None:
    controls.load({"data": st.session_state["data"]})


def ask_reading() -> dict[str, Any]:
    """Corrections to how the file is read."""
    reading = {}
    for option, (label, values) in READING.items():
        if (chosen := _menu(label, option, [AUTO, *values])) != AUTO:
            reading[option] = values[chosen]
    hint = "A workbook's sheet, by name."
    if sheet := st.text_input("Sheet", placeholder=AUTO, help=hint, **_private("sheet")).strip():
        reading["sheet"] = sheet
    return reading


def ask_kinds(table: pd.DataFrame) -> dict[str, Any]:
    """Corrections to what the columns hold."""
    kinds: dict[str, str] = {}
    for kind, label in (("number", "numbers"), ("text", "categories"), ("date", "dates")):
        others = [name for name in table.columns if kind_of(table[name]) != kind]
        kinds |= dict.fromkeys(_several(f"Read as {label}", f"as-{kind}", others), kind)
    return {"kinds": kinds} if kinds else {}


def ask_choices(table: pd.DataFrame) -> Choices:
    names = list(table.columns)
    target = _menu("Column to predict", "target", names, likely_target(table))
    others = [name for name in names if name != target]
    task = _menu("Task", "task", list(TASKS))
    ignore = _several("Leave out", "ignore", others)
    split = _menu(
        "Test rows and folds",
        "split",
        SPLITS,
        help="Split by group if one person or site has many rows, and by time to test a forecast. "
        "Classes are always stratified.",
    )
    group = time = None
    if split == "By group" and others:
        texts = (name for name in others if kind_of(table[name]) == "text")
        group = _menu("Column of groups", "group", others, next(texts, None))
    elif split == "By time":
        times = [name for name in others if kind_of(table[name]) != "text"]
        if not times:
            raise InputError("A split by time needs a column of dates or numbers.")
        dates = (name for name in times if kind_of(table[name]) == "date")
        time = _menu("Column of times", "time", times, next(dates, None))
    with controls.more():
        penalty = _menu("Penalty", "penalty", list(PENALTIES))
        hint = "The simplest good λ is the largest within one standard error of the best."
        rule = _menu("Choice of λ", "rule", list(RULES), help=hint)
        seed = _menu("Random seed", "seed", [str(seed) for seed in range(20)])
        use: tuple[str, ...] = ()
        codes = ""
        if upload():
            hint = "Columns to use although they look like IDs or free text."
            use = _several("Use anyway", "use", others, help=hint)
            codes = st.text_input(
                "Missing-value codes", placeholder="-200 9999", **_private("codes")
            )
    return Choices(
        target,
        TASKS[task],
        ignore=ignore,
        use=use,
        missing_codes=_numbers(codes),
        group=group,
        time=time,
        stratify=split == "Stratified",
        l1_ratio=PENALTIES[penalty],
        rule=RULES[rule],
        seed=int(seed),
    )


def declare_missing(codes: Sequence[float]) -> None:
    st.session_state[private("codes")] = " ".join(f"{code:.15g}" for code in codes)


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(word.strip(",;").replace("−", "-")) for word in text.split())
    except ValueError:
        raise InputError(
            "Missing-value codes are numbers with spaces between: -200 9999."
        ) from None


def _private(name: str) -> dict[str, Any]:
    return {"key": private(name), "persist_state": "session"}


def _menu(
    label: str, name: str, choices: Sequence[str], default: str | None = None, **options: Any
) -> str:
    default = default or choices[0]
    if upload() is None:
        return controls.menu(label, name, default, choices, **options)
    return str(st.selectbox(label, choices, choices.index(default), **_private(name), **options))


def _several(label: str, name: str, choices: Sequence[str], **options: Any) -> tuple[str, ...]:
    if upload() is None:
        return controls.several(label, name, (), choices, placeholder="None", **options)
    return tuple(st.multiselect(label, choices, placeholder="None", **_private(name), **options))
