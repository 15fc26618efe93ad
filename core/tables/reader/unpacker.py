"""A program that unpacks a workbook to CSV, or a Parquet file to an Arrow stream.

A few packed bytes can ask for gigabytes, and a decoder that is denied them aborts. So `packed.py`
runs this in a process of its own, which caps its memory. It imports nothing from the package.
"""

import csv
import datetime
import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import python_calamine as calamine

DAMAGED, LOCKED, TOO_LARGE = 1, 3, 4
"""Exit statuses. The first is Python's own, for any exception."""
LIKE_THOUSANDS = re.compile(r"^[-+]?[1-9][0-9]{0,2}[.][0-9]{3}$")


def workbook(data: bytes, memory: int, sheet: str | None) -> Iterator[bytes]:
    """A line of JSON about the sheet, and then its rows."""
    _cap_memory(memory)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [meta for meta in book.sheets_metadata if meta.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [meta.name for meta in sheets]
    if sheet is None:
        visible = [m.name for m in sheets if m.visible == calamine.SheetVisibleEnum.Visible]
        sheet = _first_table(book, visible or names)
    if sheet not in names:
        yield _line(sheets=names)
        return
    try:
        cells = book.get_sheet_by_name(sheet, load_merged_cells=True)
        merges = cells.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        cells, merges = book.get_sheet_by_name(sheet, load_merged_cells=False), []
    yield _line(
        sheets=names, sheet=sheet, shape=[cells.end[0] + 1 if cells.end else 0, cells.width]
    )
    first_column = cells.start[1] if cells.start else 0
    # A merged cell's value belongs to all its rows, but to one column: a title is no header.
    from_above = defaultdict(list)
    for (top, left), (bottom, _) in merges:
        for i in range(top + 1, bottom + 1):
            from_above[i].append(left - first_column)
    rows: Any = cells.iter_rows(preserve_errors=True)
    above = [""] * cells.width
    for i, values in enumerate(rows):
        copied = from_above.pop(i, [])
        above = [above[j] if j in copied else _text(value) for j, value in enumerate(values)]
        csv.writer(text := io.StringIO()).writerow(above)
        yield text.getvalue().encode()


def _first_table(book: calamine.CalamineWorkbook, names: list[str]) -> str:
    """The first sheet that is not a mere cover beside the largest."""
    sizes = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        height, width = sheet.height, sheet.width
        del sheet
        sizes[name] = max((height - 1) * width * (width > 1), min(height, 1))
        if height >= 50 and width > 1:
            break
    return next(name for name, size in sizes.items() if 3 * size >= max(sizes.values()))


def _text(cell: object) -> str:
    """A cell as text that reads back as the same value, whatever the file's conventions."""
    match cell:
        case float():
            text = repr(cell).removesuffix(".0")
            return text + "0" if LIKE_THOUSANDS.match(text) else text
        case bool():
            return str(cell).upper()
        case calamine.CellError():
            return cell.value
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def parquet(data: bytes, memory: int, sheet: None) -> Iterator[Any]:
    """A line of JSON about the table, and then its flat columns, none of them still packed."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    _cap_memory(memory)
    file = ParquetFile(pa.BufferReader(data), pre_buffer=False)
    schema = file.schema_arrow
    yield _line(shape=[file.metadata.num_rows, len(schema)], names=schema.names)
    flat = [field for field in schema if not pa.types.is_nested(field.type)]
    plain = pa.schema([(f.name, getattr(f.type, "value_type", f.type)) for f in flat])
    yield plain.with_metadata(schema.metadata or {}).serialize()
    for batch in file.iter_batches(
        8192, columns=list(dict.fromkeys(plain.names)), use_threads=False
    ):
        yield batch.cast(plain).serialize()


def _line(**facts: object) -> bytes:
    return json.dumps(facts).encode() + b"\n"


def _cap_memory(more: int) -> None:
    if sys.platform == "linux":  # Other systems do not enforce such a limit.
        import resource

        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        with suppress(ValueError):  # A tighter limit is in force already.
            resource.setrlimit(resource.RLIMIT_AS, (used + more, used + more))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main(kind: str, memory: int, most_bytes: int, sheet: str | None) -> int:
    unpack: Any = {"workbook": workbook, "parquet": parquet}[kind]
    try:
        for piece in unpack(sys.stdin.buffer.read(), memory, sheet):
            if (most_bytes := most_bytes - len(piece)) < 0:
                return TOO_LARGE
            sys.stdout.buffer.write(piece)
    except MemoryError:
        return TOO_LARGE
    except calamine.PasswordError:
        return LOCKED
    except calamine.CalamineError as error:
        return TOO_LARGE if "limit exceeded" in str(error) else DAMAGED
    return 0


if __name__ == "__main__":
    sys.exit(main(*json.loads(sys.argv[1])))
