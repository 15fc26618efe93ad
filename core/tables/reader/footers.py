"""The totals and footnotes under a table."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..wording import quoted
from .grid import MARGIN, Cells, Grid, matches
from .headers import Row, filled, is_value, value_columns
from .marks import is_mark
from .numbers import is_number, read_numbers, read_plain

TOTAL = (
    r"(?i)^\s*(?:(?:grand |sub-?)?totals?|sum|average|mean|overall|totale|totaal|totalt|summe"
    r"|gesamt|insgesamt|gesamtergebnis|somme|suma|summa|razem|итого|合计|合計)"
    r"(?: general| général| \(.*\))?\s*:?\s*$"
)
FOOTNOTE = re.compile(
    r"[*†‡©¹²³]|```|#\s|(sources?|notes?|quelle|fuente)\b.{0,3}:|\(\d+ rows?\b"
    r"|(generated|exported|downloaded|printed|last updated)\b|end of ",
    re.IGNORECASE,
)


def drop_footer(body: Grid, columns: int, notes: list[str]) -> Grid:
    """The body without its totals and footnotes, judged by the first columns."""
    tail = body[max(0, len(body) - MARGIN // 2) :]
    rows = tail.rows(columns)
    values = value_columns(body[:12].rows(columns))
    gaps = np.flatnonzero(np.diff(tail.lines) > 1) + 1
    # A gap marks a footer only in a table that has no gaps of its own.
    apart = int(gaps[0]) if 0 < len(gaps) <= 3 else len(rows)
    end, dropped = len(rows), []
    while end > 1:
        row, at = rows[end - 1], len(body) - len(rows) + end - 1
        short = tail.widths[end - 1] < tail.widths[0]
        if _is_footnote(row, rows[: end - 1], values, end > apart, short):
            text = quoted(next(filter(None, row)))
            dropped.append(f"Left out {body.where([at])}, a note under the table: {text}.")
        elif _is_total(row, body[:at], values):
            dropped.append(f"Left out {body.where([at])}, which sums up the rows above it.")
        else:
            break
        end -= 1
    notes.extend(reversed(dropped))
    body = body[: len(body) - len(dropped)]
    if len(totals := np.flatnonzero(matches(body.table.column(0), TOTAL))):
        notes.append(f"Kept {body.where(totals)} as data. Remove any that sums up other rows.")
    return body


def _is_footnote(row: Row, above: list[Row], values: list[int], apart: bool, short: bool) -> bool:
    if not any(row):
        return False
    text, *others = filter(None, row)
    j = row.index(text)
    if is_value(text) or is_mark(text) or re.match(TOTAL, text):
        return False
    sparse = 2 * filled(row) <= len(row)
    if FOOTNOTE.match(text) and not FOOTNOTE.match(above[0][j]):
        return sparse or short or apart or j in values or not any(map(is_number, others))
    if any(map(is_number, others)) or not (sparse or short or (apart and j in values)):
        return False
    wordy = len(text.split()) > 2 + max(len(other[j].split()) for other in above[:10])
    return wordy or (
        j == 0 and (j in values or (bool(values) and (apart or (short and " " in text))))
    )


def _is_total(row: Row, above: Grid, values: list[int]) -> bool:
    """A total says so and is unlike the data, or has a blank label and adds up everywhere."""
    label = next((j for j, cell in enumerate(row) if re.match(TOTAL, cell)), None)
    numbers = [j for j in values if is_number(row[j])]
    others = [cell for j, cell in enumerate(row) if j != label and j not in values and cell]
    if label is None:
        unlabelled = not row[0] and not others and numbers and len(above) >= 3
        return bool(unlabelled) and all(_sums_up(row[j], above.table.column(j)) for j in numbers)
    if pc.any(pc.equal(above.table.column(label), row[label])).as_py():
        return False  # A category, as in Male, Female, Total.
    if not others and (label in values or "" in row or not numbers) and len(row) > 1:
        return True
    averaged = row[label].lower().startswith(("average", "mean", "overall"))
    return any(_sums_up(row[j], above.table.column(j), averaged) for j in numbers)


def _sums_up(cell: str, cells: Cells, averaged: bool = False) -> bool:
    cells = pa.chunked_array([*cells.chunks, pa.array([cell])])
    readings = read_plain(cells) or read_numbers(pc.utf8_trim_whitespace(cells))
    for convention in readings.values:
        total = readings.by(convention)[-1]
        numbers = readings.by(convention)[:-1]
        numbers = numbers[abs(numbers) < 1e300]
        if np.count_nonzero(numbers) > 1:
            # A mean under a total row is a mean of the rows above that.
            parts = [numbers, numbers[:-1]]
            targets = [part.mean() for part in parts] if averaged else [numbers.sum()]
            if np.isclose(total, targets, rtol=0.02 if averaged else 0.002).any():
                return True
    return False
