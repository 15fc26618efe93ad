"""Settle a table's decimal mark and its order of day and month, or say why that cannot be done."""

from collections.abc import Sequence
from typing import Any

from ...checks import InputError
from ..options import Kind, Settings
from ..wording import quoted
from .columns import Column
from .grid import Grid, matches

REMARKS: dict[object, str] = {
    ".": "Took the point as the decimal mark in <>, and any comma as a thousands separator.",
    ",": "Took the comma as the decimal mark in <>, and any point as a thousands separator.",
    True: "Took the day to come before the month in <>.",
    False: "Took the month to come before the day in <>.",
}
QUESTIONS = {
    "number": "may have a decimal mark or a thousands separator",
    "date": "may have the day or the month first",
}
OPTIONS = {"number": "decimal", "date": "day_first"}


def settle(
    columns: Sequence[Column],
    kind: Kind,
    option: object,
    hint: object,
    settings: Settings,
    grid: Grid,
) -> Any:
    """Leave one reading in each column of a kind, and return the table's convention, if it has one.

    Doubtful cells follow their own column, then the option, the other columns, the hint and custom.
    """
    found = [
        (column, column.readings) for column in columns if column.kind == kind and column.readings
    ]
    proven = [only for _, readings in found if (only := _only(readings.proven)) is not None]
    shared = _first(option, _only(set(proven)), hint)
    used = []
    for column, readings in found:
        convention = _only(readings.proven)
        if len(readings.proven) > 1:
            convention = option
            column.remarks.append(f"The {kind}s in <> are written in two ways. Check them.")
        elif convention is None and len(readings.doubtful):
            convention = _first(shared, None if proven else _custom(column, settings))
        if convention is None and len(readings.doubtful):
            row = int(readings.doubtful[0])
            raise InputError(
                f"On {grid.where([row])}, {quoted(column.cells[row].as_py())} in column "
                f"{quoted(column.name)} {QUESTIONS[kind]}, and the other cells do not settle it. "
                f"Set `{OPTIONS[kind]}`."
            )
        if convention is not None:
            used.append(convention)
            usual = convention == "." and option != ","
            if not usual or (len(readings.doubtful) and matches(column.cells[:1000], ",").any()):
                column.remarks.append(REMARKS[convention])
        column.readings = readings.certain(readings.by(convention))
    return _first(option, max(used, key=used.count, default=None), hint)


def _custom(column: Column, settings: Settings) -> object:
    """The convention that is all but certain from the style of the file, if there is one."""
    assert column.readings
    doubtful = column.cells.take(column.readings.doubtful)
    if column.kind == "date":
        return True if matches(doubtful, r"^\d+[.]").all() else None  # 01.02.2024 is European.
    if matches(doubtful, "^[$£]").all():
        return "."
    if matches(doubtful, ",").any():
        return "." if settings["separator"] == "," and len(column.cells) > 1 else None
    # No program writes 12.500 beside 468 unless the point groups thousands.
    grouped = matches(doubtful, r"[.]\d\d0").any() and matches(column.cells, r"^-?[1-9]\d*$").any()
    european = settings["separator"] == ";" or matches(doubtful, "€").any()
    return None if grouped or european else "."


def _only(conventions: frozenset[Any] | set[Any]) -> Any:
    return next(iter(conventions)) if len(conventions) == 1 else None


def _first(*choices: object) -> Any:
    return next((choice for choice in choices if choice is not None), None)
