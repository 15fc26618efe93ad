"""From the bytes of a text file to a grid of cells.

Arrow parses every file. It wants the same number of cells in each row, so a file with titles,
short rows or aligned columns is evened out first.
"""

import codecs
import re
from collections import Counter
from contextlib import suppress
from itertools import repeat

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...checks import InputError
from ..options import Limits, Settings
from ..wording import quoted
from .grid import Grid, check_extent
from .marks import is_mark
from .numbers import is_number

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
SPACES, GAPS = " ", "  "
RUNS = {SPACES: r"[ \t]+", GAPS: r"[ \t]{2,}"}
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "vertical bars",
    ",": "commas",
    SPACES: "spaces",
    GAPS: "runs of two or more spaces",
}
"""A tie goes to the first: the comma is the likeliest to be part of a cell."""
SEP_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
ARFF_NAME = re.compile(rb"""(?im)^@attribute\s+(?:["'](.*?)["']|([^\s{]+))""")
MARKUP = re.compile(rb'(?i)\s*(<\?xml|<!doctype|<html|<table|\{\s*"|\[\s*[{\[]|\{\\rtf|%PDF-)')
NOT_TEXT = "This is not a table. Save it as CSV, Excel or Parquet, or set `encoding`."
SAMPLE_BYTES, END_BYTES = 1_000_000, 50_000
EVEN = b"\x1f"  # The separator of an evened file.
STAND_INS = b"\xfc\xfd\xfe\xff"  # Bytes that UTF-8 never uses.


def read_text(
    data: bytes,
    encoding: str | None,
    separator: str | None,
    hint: Settings,
    limits: Limits,
    notes: list[str],
) -> tuple[Grid, Settings]:
    data, encoding = _to_utf8(data, encoding or _detect_encoding(data, hint.get("encoding")))
    if MARKUP.match(data) or b"\0" in data:
        raise InputError(NOT_TEXT)
    if declared := SEP_LINE.match(data):
        separator = separator or declared[1].decode()
        data = data[declared.end() :]  # A blank line stays, so the others keep their numbers.
    data = _without_arff_preamble(data)
    separator = separator or _find_separator(data)
    grid = _split(data, separator, limits)
    between = f"{SEPARATORS.get(separator, quoted(separator))} between the cells"
    layout = between if grid.table.num_columns > 1 else "one cell on each line"
    notes.append(f"Read as {encoding} text, with {layout}.")
    return grid, Settings(encoding=encoding, separator=separator)


def parse(data: bytes | memoryview, separator: str, width: int, one_line: bool = False) -> pa.Table:
    """Rows of `width` cells, as text. If each row is on `one_line`, threads can share the work."""
    names = [str(j) for j in range(width)]
    # A row must fit in a block. Small blocks suit threads, but they litter the heap.
    block = max(2**20, 4096 * width) if one_line and len(data) > 2**24 else len(data) + 1
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, block_size=min(block, 2**28)),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=not one_line),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, "string"), check_utf8=False),
    )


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
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line} is not {encoding} text. Set `encoding`, or save the file as UTF-8."
        ) from None


def _without_arff_preamble(data: bytes) -> bytes:
    """An ARFF file is CSV with single quotes, under a list of its attributes."""
    if data[:1] not in b"%@\r\n" or not (start := re.search(rb"(?im)^@data\b", data)):
        return data
    preamble, rows = data[: start.start()], re.sub(rb"(?m)^%.*", b"", data[start.end() :])
    names = b",".join(b'"%b"' % b"".join(name) for name in ARFF_NAME.findall(preamble))
    return b"\n" * preamble.count(b"\n") + names + re.sub(rb"(?<!\\)'", b'"', rows)


def _find_separator(data: bytes) -> str:
    """The separator that cuts the first lines most evenly, and into the most numbers."""
    text = re.sub(r'(?<!\w)"[^"]*"', "x", data[:SAMPLE_BYTES].decode(errors="ignore"))
    lines = re.split("[\r\n]+", text, maxsplit=200)[:200]
    lines = [line for line in lines if line.strip() and not line.startswith("# ")][:100][-50:]
    scores = {separator: _score(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.5 or _is_one_column_of_numbers(lines):
        return next((mark for mark in ",\t|" if scores[mark] == 0), ";")
    return best


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Whether the commas or spaces are inside numbers, as in 1,5 and 1 500, but not in the name."""
    if len(lines) < 2 or re.search("[,;|\t]", lines[0]):
        return False
    spaced = " " in lines[0].strip() and len({len(line.split()) for line in lines}) == 1
    return not spaced and all(is_number(line) or is_mark(line.strip()) for line in lines[1:])


def _score(lines: list[str], separator: str) -> float:
    """How much the lines look like a table with this separator, from 0 to 1.25."""
    gap = RUNS.get(separator, re.escape(separator))
    rows = [re.split(gap, line.strip(" "), maxsplit=200) for line in lines]
    cut = [i for i, row in enumerate(rows) if len(row) > 1]
    if not cut:
        return 0
    alike = max(Counter(len(rows[i]) for i in cut).values())
    # Lines of titles and footnotes count for little against a block of three even rows or more.
    span = 0.8 * (cut[-1] - cut[0] + 1) + 0.2 * len(rows) if alike >= 3 else len(rows)
    cells = [cell for row in rows[-10:] for cell in row[:20]]
    numbers = sum(map(is_number, cells)) / len(cells)
    score = (alike + len(cut)) / 2 / span + numbers / 4
    if separator not in (SPACES, GAPS):
        return score
    # Spaces are common in plain words, so they need even rows, numbers, and a header to match.
    named = cut[0] == 0 or not any(map(is_number, rows[cut[0]]))
    punctuated = any(cell.endswith((",", ";", "|")) for cell in rows[-1])
    plausible = numbers and named and not punctuated and alike >= 0.7 * (len(cut) - 1)
    return score - 0.01 if plausible else 0


def _split(data: bytes, separator: str, limits: Limits) -> Grid:
    """Titles and footnotes lie at the ends, so a long file's middle seldom needs evening out."""
    start, stop = data.find(b"\n", END_BYTES) + 1, data.rfind(b"\n", 0, -END_BYTES) + 1
    if 0 < start < stop and (middle := _split_if_even(data, start, stop, separator, limits)):
        with suppress(InputError):  # A cut may fall inside a quoted cell.
            head, tail = (
                _even_out_and_split(end, separator, limits) for end in (data[:start], data[stop:])
            )
            check_extent(len(middle), max(head.widths.max(), tail.widths.max()), limits)
            return Grid.stacked([head, middle, tail])
    whole = _split_if_even(data, 0, len(data), separator, limits)
    return whole or _even_out_and_split(data, separator, limits)


def _split_if_even(
    data: bytes, start: int, stop: int, separator: str, limits: Limits
) -> Grid | None:
    """The grid of lines that Arrow can take as they are: one row a line, all of one width."""
    count = data.count(b"\n", start, stop) + (not data.endswith(b"\n", start, stop))
    sample, mark = data[start : min(stop, start + SAMPLE_BYTES)], separator.encode()
    width = re.sub(rb'"[^"]*"', b"", sample.partition(b"\n")[0]).count(mark) + 1
    # Arrow knows no runs of spaces, and sees no quote after a space.
    aligned = separator == SPACES and re.search(rb"(?m)^ | \s|\t", sample)
    if len(mark) == 1 and not (aligned or mark + b' "' in sample):
        with suppress(InputError, pa.ArrowInvalid):  # Lines may outnumber rows.
            check_extent(count, width, limits)
            table = parse(memoryview(data)[start:stop], separator, width, one_line=True)
            # A quote that is still open has swallowed the last line's end.
            if len(table) == count and not table[-1][-1].as_py().endswith("\n"):
                return Grid.even(table, "line")
    return None


def _even_out_and_split(data: bytes, separator: str, limits: Limits) -> Grid:
    """Put `EVEN` between the cells, and pad each row with it to the width of the widest."""
    text = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n") + b"\n"
    special = b"\n \t" + separator.encode()[:1]
    text = _hide_in_quotes(text, separator, special)
    check_extent(text.count(b"\n"), 1, limits)
    if separator in RUNS:
        text = _replace(_replace(text, r"(?m)^[ \t]+|[ \t]+$", ""), RUNS[separator], "\x1f")
    else:
        text = text.replace(separator.encode(), EVEN)
    if b' "' in text:
        text = _replace(text, '(?m)(^|\x1f) +"', r'\1"')
    ends, breaks = (np.flatnonzero(np.frombuffer(text, np.uint8) == c) for c in (10, STAND_INS[0]))
    starts = np.append(0, ends[:-1] + 1)
    widths = 1 + np.fromiter(map(text.count, repeat(EVEN), starts, ends), np.intp)
    check_extent(len(ends), width := int(widths.max()), limits)
    shown = np.frombuffer(text.translate(bytes.maketrans(STAND_INS, special)), np.uint8)
    # Each row gets a spare cell, so that Arrow skips no empty line.
    padded = np.insert(shown, np.repeat(ends, width + 1 - widths), EVEN[0])
    try:
        table = parse(padded.data, EVEN.decode(), width + 1, one_line=len(breaks) == 0)
    except pa.ArrowInvalid:
        raise InputError("Its quotes do not pair up, or a line is too long. Mend it.") from None
    lines = 1 + np.arange(len(ends)) + np.searchsorted(breaks, starts)
    return Grid(table.remove_column(width), lines, widths)


def _hide_in_quotes(text: bytes, separator: str, special: bytes) -> bytes:
    """`text` with `STAND_INS` for the `special` bytes inside quoted cells."""
    mark = r"[ \t]" if separator in RUNS else re.escape(separator)
    opening = rf'"(?:(?<![^\n]")|(?<={mark}")|(?<={mark} ")|(?<=[\n ] "))(?![\w.]*"(?:{mark}|\n))'
    # Only a quote that is closed at the end of a cell may swallow lines.
    closing = rf'(?:[^"]++|"")*+"(?= *(?:{mark}|\n))|(?:[^"\n]++|"")*+"'
    hidden, hide = bytearray(text), bytes.maketrans(special, STAND_INS)
    for cell in re.finditer(f"{opening}({closing})?".encode(), text):
        if not cell[1]:
            line = text.count(b"\n", 0, cell.start()) + 1
            rest = text[cell.start() :][:200].partition(b"\n")[0].decode(errors="ignore")
            raise InputError(f"Line {line} opens a quote that is not closed: {quoted(rest[1:])}.")
        hidden[cell.start() : cell.end()] = cell[0].translate(hide)
    return bytes(hidden)


def _replace(text: bytes, pattern: str, new: str) -> bytes:
    """As `re.sub`, without a Python object for every piece."""
    return bytes(pc.replace_substring_regex(pa.scalar(text), pattern, new).as_buffer())
