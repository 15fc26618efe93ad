"""From the bytes of a text file to a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...checks import InputError
from ..options import Limits, Settings
from ..wording import quoted
from .grid import Grid, check_extent
from .marks import is_mark
from .numbers import is_number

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
MARKUP = re.compile(
    rb'\s*(<\?xml|<!doctype|<html|<table|\{\s*"|\[\s*[{\[]|\{\\rtf|%PDF-)', re.IGNORECASE
)
NOT_A_TABLE = "This is not a table. Save it as CSV, Excel or Parquet."
NOT_TEXT = (
    "This is not a table: it is binary, or text with control characters. "
    "Save it as CSV, Excel or Parquet, or set the encoding."
)
LONG_LINE = 2000
EDGE_BYTES = 8192
ONE_BLOCK_BYTES = 2**24


def read_text(
    data: bytes,
    encoding: str | None,
    separator: str | None,
    hint: Settings,
    limits: Limits,
    notes: list[str],
) -> tuple[Grid, Settings]:
    data, encoding = _to_utf8(data, encoding or _detect_encoding(data, hint.get("encoding")))
    if MARKUP.match(data):
        raise InputError(NOT_A_TABLE)
    if b"\0" in data:
        raise InputError(NOT_TEXT)
    if declared := SEP_LINE.match(data):
        separator = separator or declared[1].decode()
        data = data[declared.end() :]  # A blank line stays, so the others keep their numbers.
    separator = separator or _find_separator(data)
    grid = _split_quickly(data, separator, limits) or _split(data, separator, limits)
    if grid.table.num_columns > 1:
        name = SEPARATORS.get(separator, quoted(separator))
        notes.append(f"Read as {encoding} text, with {name} between the cells.")
    else:
        notes.append(f"Read as {encoding} text, with one cell on each line.")
    return grid, Settings(encoding=encoding, separator=separator)


def _detect_encoding(data: bytes, earlier: str | None) -> str:
    data = data[:2000] if data.isascii() else data  # The rest could not change the answer.
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if found is None:
        raise InputError(NOT_TEXT)
    # Legacy encodings look alike, so that of an earlier file is the better guess.
    legacy = earlier and not any(name.lower().startswith("utf") for name in (found, earlier))
    return earlier if earlier and legacy else found


def _to_utf8(data: bytes, encoding: str) -> tuple[bytes, str]:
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
    head = (line.decode(errors="ignore") for line in data[:1_000_000].splitlines()[:200])
    lines = [line for line in head if line.strip() and not line.startswith("# ")][:100][-50:]
    long = any(len(line) > LONG_LINE for line in lines)
    lines = [line[:LONG_LINE] for line in (lines[-10:] if long else lines)]
    scores = {separator: _score(lines, separator, long) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.5 or _is_one_column_of_numbers(lines):
        return next((mark for mark in ",\t|" if scores[mark] == 0), ";")
    close = [mark for mark in ",;\t|" if scores[mark] >= scores[best] - 0.1]
    if best in close and len(close) > 1:
        import clevercsv  # Slow to import, and seldom needed.

        dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=close)
        return str(dialect.delimiter) if dialect and dialect.delimiter else best
    return best


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Whether the commas or spaces are inside numbers, as in 1,5 and 1 500, but not in the name."""
    if len(lines) < 2 or re.search("[,;|\t]", lines[0]):
        return False
    spaced = " " in lines[0].strip() and len({len(line.split()) for line in lines}) == 1
    return not spaced and all(is_number(line) or is_mark(line.strip()) for line in lines[1:])


def _score(lines: list[str], separator: str, cut_short: bool) -> float:
    """How much the lines look like a table with this separator, from 0 to 2."""
    rows = [next(_reader([line], separator), []) for line in lines]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    count = max(widths.values())
    cut = [i for i, row in enumerate(rows) if len(row) > 1]
    # Lines of titles and footnotes count for little against a block of three even rows or more.
    span = 0.8 * (cut[-1] - cut[0] + 1) + 0.2 * len(rows) if count >= 3 else len(rows)
    even = (len(cut) if cut_short else (count + len(cut)) / 2) / span
    cells = [cell for row in rows[-10:] for cell in row[:20]]
    numbers = sum(map(is_number, cells)) / max(len(cells), 1)
    if separator in (SPACES, GAPS):
        # Spaces are common in plain words, so they need even rows, numbers, and a header to match.
        named = cut[0] == 0 or not any(map(is_number, rows[cut[0]]))
        punctuated = any(cell.endswith((",", ";", "|")) for cell in rows[-1])
        uneven = not cut_short and count < 0.7 * (len(cut) - 1)
        if not numbers or not named or punctuated or uneven:
            return 0
        even -= 0.01
    return even + numbers / 4


def _reader(lines: list[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == SPACES:
        spaced = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(spaced, delimiter=" ", skipinitialspace=True, strict=strict)
    if separator == GAPS:
        tabbed = (re.sub(r"\s{2,}", "\t", line.strip()) + "\n" for line in lines)
        return csv.reader(tabbed, delimiter="\t", strict=strict)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(data: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The line on which each row starts, and its cells."""
    lines = list(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""))
    lines.append("\n")  # A quote left open on the last line now runs on, like any other.
    reader = _reader(lines, separator)
    start = 0
    try:
        for row in reader:
            end: int = reader.line_num  # type: ignore[attr-defined]
            if end > start + 1:  # Only a well-formed quote may swallow lines.
                next(_reader(lines[start:end], separator, strict=True))
            if start < len(lines) - 1:
                yield start + 1, row
            start = end
    except csv.Error:
        raise InputError(
            f"Line {start + 1} ({quoted(lines[start])}) opens a quote that is not closed, or has "
            f"a cell of over {csv.field_size_limit():,} characters. Mend that line."
        ) from None


def _split(data: bytes, separator: str, limits: Limits) -> Grid:
    """Split any text: ragged rows, line breaks in quotes, columns aligned with spaces."""
    return Grid.from_rows(_records(data, separator), limits)


def _split_quickly(data: bytes, separator: str, limits: Limits) -> Grid | None:
    """The same grid as `_split`, from Arrow, if the middle of the file has one even row a line.

    Titles and footnotes are seldom even, so the two ends are left to `_split`.
    """
    start = data.find(b"\n", EDGE_BYTES) + 1
    end = data.rfind(b"\n", 0, -EDGE_BYTES) + 1
    has_quotes = data.find(b'"', start, end) >= 0
    if not 0 < start < end or separator == GAPS or not separator.isascii():
        return None
    if f'{separator} "'.encode() in data[:start]:  # Arrow sees no quote after a space.
        return None
    if separator == SPACES and data.find(b"\t", start, end) >= 0:
        return None
    try:
        head, tail = (_split(edge, separator, Limits()) for edge in (data[:start], data[end:]))
    except InputError:
        return None
    width = int(head.widths[-1])
    count = data.count(b"\n", start, end)
    if not has_quotes:
        check_extent(count, width, limits)
    elif width == 0 or count > limits.rows or count * width > limits.cells:
        return None  # Lines may outnumber rows, and `_split` counts the rows.
    names = [str(j) for j in range(width)]
    # Small blocks share a large file between threads, but they litter the heap.
    block = ONE_BLOCK_BYTES if len(data) < ONE_BLOCK_BYTES else max(2**20, 4096 * width)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:end]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block),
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
