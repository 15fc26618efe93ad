"""From the bytes of a text file to a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..checks import InputError
from .grid import Grid, check_extent, quoted
from .numbers import is_number
from .options import Limits, Settings

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
SPACES, GAPS = " ", "  "
SEPARATORS = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    "|": "vertical bars",
    SPACES: "spaces",
    GAPS: "runs of two or more spaces",
}
SEP_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
MARKUP = re.compile(rb'\s*(<\?xml|<!doctype|<html|<table|\{\s*"|\[\s*[{\[]|\{\\rtf)', re.IGNORECASE)
NOT_A_TABLE = "This is not a table. Save it as CSV, Excel or Parquet."
EDGE_BYTES = 8192
BATCH_CELLS = 200_000


def read_text(
    data: bytes, encoding: str | None, separator: str | None, limits: Limits, notes: list[str]
) -> tuple[Grid, Settings]:
    data, encoding = _to_utf8(data, encoding)
    if MARKUP.match(data):
        raise InputError(NOT_A_TABLE)
    if declared := SEP_LINE.match(data):
        separator = separator or declared[1].decode()
        data = data[
            declared.end() :
        ]  # The line stays, blank, so that later ones keep their numbers.
    separator = separator or _find_separator(data)
    grid = _split_quickly(data, separator, limits) or _split(data, separator, limits)
    if grid.table.num_columns > 1:
        name = SEPARATORS.get(separator, quoted(separator))
        notes.append(f"Read as {encoding} text, with {name} between the cells.")
    else:
        notes.append(f"Read as {encoding} text, with one cell on each line.")
    return grid, Settings(encoding=encoding, separator=separator)


def _to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
        if found["encoding"] is None:
            raise InputError(f"{NOT_A_TABLE} If it is text, set the encoding.")
        encoding = found["encoding"]
    try:
        encoding = codecs.lookup(encoding).name
        if encoding in ("utf-8", "cp1252") and data.isascii():
            return data, "utf-8"
        data = data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line} is not {encoding} text. Set the encoding, or save the file as UTF-8."
        ) from None
    return data, encoding


def _find_separator(data: bytes) -> str:
    """The separator that cuts the first lines most evenly. CleverCSV settles a close contest."""
    head = data[:500_000].splitlines()[:-1] if len(data) > 500_000 else data.splitlines()
    lines = list(islice(filter(str.strip, map(bytes.decode, head or [data])), 100))
    lines = [line[:2000] for line in lines if not line.startswith("# ")] or lines
    long = any(len(line) == 2000 for line in lines)
    lines = lines[-50:]
    if len(lines) > 1 and "," not in lines[0] and all(map(is_number, lines[1:])):
        if not any(" " in line.strip() for line in lines[:2]) or "," in "".join(lines):
            return ";"  # One column, whose commas and spaces are inside its numbers.
    scores = {separator: _score(lines, separator, long) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.5:
        return ","
    close = [mark for mark in ",;\t|" if scores[mark] >= scores[best] - 0.1]
    if best in close and len(close) > 1:
        import clevercsv  # Slow to import, and seldom needed.

        dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=close)
        return str(dialect.delimiter) if dialect and dialect.delimiter else best
    return best


def _score(lines: list[str], separator: str, cut_short: bool) -> float:
    """How much the lines look like a table with this separator, from 0 to 2."""
    rows = [next(_reader([line], separator), []) for line in lines]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    [(width, count)] = widths.most_common(1)
    even = (widths.total() if cut_short else (count + widths.total()) / 2) / len(rows)
    cells = [cell for row in rows[-10:] for cell in row[:20]]
    numbers = sum(map(is_number, cells)) / max(len(cells), 1)
    if separator in (SPACES, GAPS):
        # Spaces are common in plain words, so they need even rows, numbers, and a header to match.
        first = next(row for row in rows if len(row) > 1)
        named = len(rows[0]) > 1 or not any(map(is_number, first))
        if not (numbers and named and (cut_short or count >= 0.7 * widths.total())):
            return 0
        if any(cell.endswith((",", ";", "|")) for cell in rows[-1]):
            return 0
        even -= 0.01 if cut_short or width - len(first) in (0, 1) else 0.02
        return even + (numbers if separator == GAPS or count == widths.total() else 0) / 4
    return even + numbers / 4


def _reader(lines: list[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == SPACES:
        spaced = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(spaced, delimiter=" ", skipinitialspace=True, strict=strict)
    if separator == GAPS:
        tabbed = (re.sub(r"\s{2,}", "\t", line.strip()) + "\n" for line in lines)
        return csv.reader(tabbed, delimiter="\t", strict=strict)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(data: bytes, separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and the line on which it starts."""
    lines = list(io.StringIO(data.decode(), newline=""))
    lines.append("\n")  # A quote left open on the last line now runs on, like any other.
    reader = _reader(lines, separator)
    start = 0
    try:
        for row in reader:
            end: int = reader.line_num  # type: ignore[attr-defined]
            if end > start + 1:  # Only a well-formed quote may swallow lines.
                next(_reader(lines[start:end], separator, strict=True))
            if start < len(lines) - 1:
                yield row, start + 1
            start = end
    except csv.Error:
        raise InputError(
            f"Line {start + 1} ({quoted(lines[start])}) opens a quote that is not closed, or has "
            f"a cell of over {csv.field_size_limit():,} characters. Mend that line."
        ) from None


def _split(data: bytes, separator: str, limits: Limits) -> Grid:
    """Split any text: ragged rows, line breaks in quotes, columns aligned with spaces."""
    parts: list[Grid] = []
    rows: list[list[str]] = []
    lines: list[int] = []
    count = width = 0
    for row, line in _records(data, separator):
        rows.append(row)
        lines.append(line)
        count, width = count + 1, max(width, len(row))
        if len(rows) * max(width, 1) >= BATCH_CELLS:
            check_extent(count, width, limits)
            parts.append(Grid.from_rows(rows, lines))
            rows, lines = [], []
    check_extent(count, width, limits)
    return Grid.stack([*parts, Grid.from_rows(rows, lines)])


def _split_quickly(data: bytes, separator: str, limits: Limits) -> Grid | None:
    """The same grid as `_split`, from Arrow, if the middle of the file has one even row a line.

    Titles and footnotes are seldom even, so the two ends are left to `_split`.
    """
    start = data.find(b"\n", EDGE_BYTES) + 1
    end = data.rfind(b"\n", 0, -EDGE_BYTES) + 1
    has_quotes = data.find(b'"', start, end) >= 0
    if not 0 < start < end or separator == GAPS or not separator.isascii():
        return None
    if has_quotes and data.find(b' "', start, end) >= 0 and f'{separator} "'.encode() in data:
        return None
    if separator == SPACES and data.find(b"\t", start, end) >= 0:
        return None
    try:
        head, tail = (_split(edge, separator, Limits()) for edge in (data[:start], data[end:]))
    except InputError:
        return None
    width = int(head.widths[-1])
    count = int(np.count_nonzero(np.frombuffer(data, np.uint8)[start:end] == ord("\n")))
    if not has_quotes:
        check_extent(count, width, limits)
    elif width == 0 or count > limits.rows or count * width > limits.cells:
        return None  # Lines may outnumber rows, and `_split` counts the rows.
    names = [str(j) for j in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:end]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(1 << 22, 4096 * width)),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.shape != (count, width):
        return None
    first = len(data[:start].splitlines()) + 1
    middle = Grid(table, np.arange(first, first + count), np.full(count, width))
    tail = Grid(tail.table, tail.lines + first + count - 1, tail.widths)
    return Grid.stack([head, middle, tail])
