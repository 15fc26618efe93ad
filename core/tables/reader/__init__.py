"""Read a table as people save it.

The bytes become a grid of text, the table is found in the grid, and each column gets its kind.
"""

import os
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from ...checks import InputError, check_count, check_kind
from ..options import Header, Kind, Limits, Settings
from ..wording import named
from .columns import EXACT_INTEGERS, Column, read_column
from .conventions import settle
from .delimited import GAPS, RUNS, read_text
from .grid import Grid
from .layout import find_table
from .packed import WORKBOOK, is_parquet, read_parquet, read_workbook

DEFAULT_LIMITS = Limits()
ROWS_WORTH_THREADS = 50_000


def read_table(
    source: str | os.PathLike[str] | bytes,
    *,
    name: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: Header = "auto",
    sheet: str | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, Kind] | None = None,
    others_as_text: bool = False,
    keep_blank_rows: bool = False,
    hint: Settings | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> pd.DataFrame:
    """Read delimited text, a workbook or a Parquet file, from its path or its bytes.

    Each column has a unique name and holds numbers, dates or text. `attrs["notes"]` says what was
    assumed, and `attrs["settings"]` holds the `Settings` that were understood.

    `name` is what errors call the file. `header` is the number of the row of names, counted from
    1, or None if there is none. `separator=" "` stands for any run of spaces and tabs. `kinds`
    overrules the guess for the columns that it names, and `others_as_text` keeps the rest as they
    are written. `keep_blank_rows` keeps rows such as ",," as missing values. `hint` is the settings
    of an earlier file, and settles only what this one leaves in doubt.

    >>> table = read_table(b"Prices\\nitem;price\\ntea;1.234,50 EUR\\njam;?\\n")
    >>> table["price"].tolist(), table.attrs["settings"]["header"]
    ([1234.5, nan], 2)
    """
    kinds, hint = kinds or {}, hint or {}
    _check_options(source, separator, decimal, header, day_first, kinds)
    check_kind("limits", limits, Limits, "Limits(rows=1000)")
    notes: list[str] = []
    settings = Settings(encoding=None, separator=None, header=None, sheet=None, sheets=[])
    try:
        data = _load(source, limits)
        if is_parquet(data):
            grid = read_parquet(data, limits, notes)
        else:
            if data.startswith(WORKBOOK):
                grid, found = read_workbook(data, sheet, limits, notes)
            else:
                grid, found = read_text(data, encoding, separator, hint, limits, notes)
            settings.update(found)
            spaced = settings["separator"] in RUNS
            grid, settings["header"] = find_table(
                grid, header, kinds, spaced, keep_blank_rows, notes
            )
        del data
        limits.check_shape(*grid.table.shape)
        columns = _read_columns(grid, kinds, "text" if others_as_text else None, hint)
        # Semicolons go with decimal commas, so a change to or from them voids the earlier mark.
        was, now = hint.get("separator"), settings["separator"]
        changed = was and now and (was == ";") != (now == ";") and len(columns) > 1
        earlier = None if changed else hint.get("decimal")
        settings["decimal"] = settle(columns, "number", decimal, earlier, settings, grid)
        settings["day_first"] = settle(
            columns, "date", day_first, hint.get("day_first"), settings, grid
        )
    except InputError as error:
        name = name or (None if isinstance(source, bytes) else Path(source).name)
        raise InputError(f"{name}: {error}" if name else str(error)) from None
    settings["literal_marks"] = [column.name for column in columns if column.literal_marks]
    settings["percent_signs"] = [column.name for column in columns if column.percent_signs]
    settings["first_years"] = {c.name: c.first_year for c in columns if c.first_year}
    table = pd.DataFrame({column.name: _values(column) for column in columns}, copy=False)
    table.attrs.update(notes=notes + _gather_remarks(columns), settings=settings)
    return table


def _check_options(
    source: object,
    separator: object,
    decimal: object,
    header: object,
    day_first: object,
    kinds: Mapping[str, object],
) -> None:
    if not isinstance(source, str | os.PathLike | bytes):
        raise InputError(f"source must be a path or bytes, but it is a {type(source).__name__}.")
    single = isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n\0'
    if separator not in (None, GAPS) and not single:
        raise InputError(f'`separator` must be one character, such as ";", not {separator!r}.')
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", but it is {decimal!r}.')
    if header not in ("auto", None):
        check_count("`header`", header)
    if day_first not in (None, True, False):
        raise InputError(f"day_first must be True or False, but it is {day_first!r}.")
    for column, kind in kinds.items():
        if kind not in get_args(Kind):
            raise InputError(f"The kind of {column!r} must be number, date or text, not {kind!r}.")


def _load(source: str | os.PathLike[str] | bytes, limits: Limits) -> bytes:
    if not isinstance(source, bytes):
        path = Path(source).expanduser()
        try:
            limits.check_file(path.stat().st_size)
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"{error.strerror}. Check the path {str(path)!r}.") from None
    limits.check_file(len(source))
    return source


def _read_columns(
    grid: Grid, kinds: Mapping[str, Kind], others: Kind | None, hint: Settings
) -> list[Column]:
    def read(name: str, cells: Any) -> Column:
        return read_column(
            name, cells, kinds.get(name, others), hint if name in kinds else {}, grid
        )

    if len(grid) < ROWS_WORTH_THREADS:
        return list(map(read, grid.table.column_names, grid.table.columns))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:  # Arrow releases the GIL.
        return list(pool.map(read, grid.table.column_names, grid.table.columns))


def _values(column: Column) -> Any:
    if column.readings is None:
        return pd.array(column.cells, dtype="str")
    values = column.readings.by(None)
    if column.kind == "number" and _are_whole(values[:20]) and _are_whole(values):
        return values.astype(np.int64)
    return np.require(values, requirements="W")


def _are_whole(values: Any) -> bool:
    return bool(((values == np.rint(values)) & (abs(values) < EXACT_INTEGERS)).all())


def _gather_remarks(columns: list[Column]) -> list[str]:
    """One sentence for all the columns of which the same thing is said."""
    names = defaultdict(list)
    for column in columns:
        for remark in dict.fromkeys(column.remarks):
            names[remark].append(column.name)
    return [remark.replace("<>", named(group, 7), 1) for remark, group in names.items()]
