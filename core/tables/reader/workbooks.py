"""From an Excel or OpenDocument workbook to a grid of cells."""

import datetime
import io
import re
import zipfile
import zlib
from dataclasses import replace

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...checks import InputError
from ..options import Limits, Settings
from ..wording import named, quoted
from .grid import Grid, check_extent
from .numbers import LIKE_THOUSANDS

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_LIKE_THOUSANDS = re.compile(LIKE_THOUSANDS)


def read_workbook(
    data: bytes, sheet: str | None, limits: Limits, notes: list[str]
) -> tuple[Grid, Settings]:
    try:
        if data.startswith(ZIP):
            _check_size(data, limits)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = [
                meta.name for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet
            ]
            if sheet is not None and sheet not in names:
                known = named(names, 20)
                raise InputError(f"There is no sheet {quoted(str(sheet))}. Choose from {known}.")
            chosen = _first_table(book) if sheet is None else _open(book, sheet)
    except PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(
            "The file is an archive, a document or a damaged workbook, not a table. "
            "Save the table itself as CSV, Excel or Parquet."
        ) from None
    check_extent(chosen.height, chosen.width, limits)
    rows = (list(map(_text, row)) for row in chosen.iter_rows(preserve_errors=True))
    others = [name for name in names if name != chosen.name]
    also = f" The workbook also has {named(others)}." if others else ""
    notes.append(f"Read the sheet {quoted(chosen.name)}.{also}")
    grid = replace(Grid.from_rows(enumerate(rows, 1), limits), unit="row")
    return grid, Settings(sheet=chosen.name, sheets=names)


def _check_size(data: bytes, limits: Limits) -> None:
    """A sheet loads as a full rectangle, so one far-off cell can cost more than a large file."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            if "worksheets/" in name:
                height = width = 0
                with archive.open(name) as part:
                    block = b""
                    while more := part.read(1 << 20):
                        block = block[-200:] + more
                        if cells := FILLED_CELL.findall(block):
                            columns, rows = map(set, zip(*cells, strict=True))
                            height = max(height, *map(int, rows))
                            width = max(width, *map(_column_number, columns))
                            check_extent(height, width, limits)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))


def _open(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _first_table(book: CalamineWorkbook) -> CalamineSheet:
    """The first visible sheet that is not a mere cover beside the largest."""
    sizes: dict[str, int] = {}
    for meta in book.sheets_metadata:
        if meta.typ == SheetTypeEnum.WorkSheet and meta.visible == SheetVisibleEnum.Visible:
            sheet = _open(book, meta.name)
            sizes[meta.name] = (sheet.height - 1) * sheet.width if sheet.width > 1 else 0
            if sheet.height >= 50 and sheet.width > 1:
                break
            sizes[meta.name] = sizes[meta.name] or min(sheet.height, 1)
    if not sizes:
        raise InputError("The workbook has no visible sheet of cells. Set the sheet.")
    name = next(name for name, size in sizes.items() if 3 * size >= max(sizes.values()))
    return sheet if name == sheet.name else _open(book, name)


def _text(cell: object) -> str:
    """A cell as text that reads back as the same value, whatever the file's conventions."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
