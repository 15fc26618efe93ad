"""From a workbook or a Parquet file to a grid of cells, within a cap on memory."""

import json
import os
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...checks import InputError
from ..options import Limits, Settings
from ..wording import named, quoted
from . import unpacker
from .delimited import parse
from .grid import EMPTY, Cells, Grid, check_extent
from .headers import unique_names

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}
LEAST_MEMORY = 60_000_000
MOST_GROWTH = 2000  # Memory for each byte of a workbook. A sheet without wide gaps needs under 100.


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data


def sheet_names(data: bytes, limits: Limits) -> list[str]:
    """The sheets of a workbook, even if the first cannot be read. Other files have none."""
    return _unpack(data, "", limits)[0]["sheets"] if data.startswith(WORKBOOK) else []


def read_workbook(
    data: bytes, sheet: str | None, limits: Limits, notes: list[str]
) -> tuple[Grid, Settings]:
    facts, rows = _unpack(data, sheet, limits)
    sheets = facts["sheets"]
    if "sheet" not in facts:
        known = named(sheets, 20)
        raise InputError(f"There is no sheet {quoted(str(sheet))}. Set `sheet` to one of {known}.")
    sheet, (height, width) = facts["sheet"], facts["shape"]
    if width == 0:
        raise InputError(f"{EMPTY} Or set `sheet` to another.")
    check_extent(height, width, limits)
    others = [name for name in sheets if name != sheet]
    also = f" The workbook also has {named(others)}." if others else ""
    notes.append(f"Read the sheet {quoted(str(sheet))}.{also}")
    return Grid.even(parse(rows, ",", width), "row"), Settings(sheet=sheet, sheets=sheets)


def read_parquet(data: bytes, limits: Limits, notes: list[str]) -> Grid:
    facts, stream = _unpack(data, None, limits)
    limits.check_shape(*facts["shape"])
    table = pa.ipc.open_stream(stream).read_all()
    from_pandas = (table.schema.pandas_metadata or {}).get("columns", [])
    dtypes = {column["field_name"]: column["numpy_type"] for column in from_pandas}
    read = zip(table.column_names, table.columns, strict=True)
    simple = [(name, _simplify(name, cells, dtypes.get(name, ""))) for name, cells in read]
    names = [name for name, cells in simple if cells is not None]
    if others := [name for name in facts["names"] if name not in names]:
        notes.append(f"Left out {named(others)}: row labels, or neither numbers, dates nor text.")
    if not names or len(table) == 0:
        raise InputError(EMPTY)
    columns = [cells for _, cells in simple if cells is not None]
    return Grid.even(pa.table(columns, names=unique_names(names, notes)), "row")


def _simplify(name: str, cells: Cells, pandas_type: str) -> Cells | None:
    """Floats and integers as they are, and anything else as text, if it can be."""
    if pandas_type.startswith("period"):
        counts = np.asarray(cells.fill_null(pd.NaT.value))
        periods = pd.PeriodIndex.from_ordinals(counts, freq=pandas_type[7:-1])
        cells = pa.chunked_array([periods.to_timestamp()])
    if pa.types.is_integer(cells.type):
        return None if name.startswith("__index_level_") else cells
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    try:
        return cells.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        return None


def _unpack(data: bytes, sheet: str | None, limits: Limits) -> tuple[dict[str, Any], memoryview]:
    """What `unpacker` says about the table, and the table."""
    kind = "parquet" if is_parquet(data) else "workbook"
    needed = 2 * limits.unpacked_bytes
    if kind == "workbook":  # A sheet loads as the whole rectangle up to its farthest cell.
        needed = min(2 * needed, MOST_GROWTH * len(data))
    memory = max(needed, LEAST_MEMORY)
    job = json.dumps([kind, memory, limits.unpacked_bytes, sheet])
    frugal = os.environ | FRUGAL
    command, seconds = [sys.executable, "-P", unpacker.__file__, job], memory / 2e6
    try:
        done = subprocess.run(command, input=data, capture_output=True, env=frugal, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise InputError("The file takes too long to unpack. Save the table as CSV.") from None
    if done.returncode == unpacker.LOCKED:
        raise InputError("The workbook has a password. Save a copy without one.")
    if done.returncode == unpacker.DAMAGED:
        what = "an archive, a document or a damaged workbook" if kind == "workbook" else "damaged"
        raise InputError(f"The file is {what}. Save the table itself as CSV, Excel or Parquet.")
    if done.returncode:
        raise InputError(
            f"The file unpacks to more than {min(memory, limits.unpacked_bytes):,} bytes, which is "
            "the limit. Save a part of it"
            + (", or delete any stray cell far from the table." if kind == "workbook" else ".")
        )
    end = done.stdout.index(b"\n")
    return json.loads(done.stdout[:end]), memoryview(done.stdout)[end + 1 :]
