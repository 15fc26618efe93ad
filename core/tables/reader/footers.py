"""The rows that are about the data: footnotes under it, and totals under or among it."""

import re

import numpy as np
import pyarrow.compute as pc

from ...checks import Indices
from .grid import MARGIN, Cells, Grid, Mask, matches
from .headers import Row, filled, is_value
from .marks import is_mark
from .numbers import is_number, read_numbers, read_plain

MEAN = "average|mean|overall"
TOTAL = (
    f"(?:grand |sub-?)?totals?|sum|{MEAN}|totale|totaal|totalt|summe|gesamt|insgesamt"
    "|gesamtergebnis|somme|suma|summa|razem|итого|合计|合計"
)
IS_TOTAL = rf"(?i)^\s*(?:{TOTAL})(?: general| général| \(.*\))?\s*:?\s*$"
FOOTNOTE = re.compile(
    r"(?i)[*†‡©¹²³]|```|#\s|(sources?|notes?|quelle|fuente)\b.{0,3}:|\(\d+ rows?\b"
    r"|(generated|exported|downloaded|printed|last updated)\b|end of "
)


def drop_footnotes(body: Grid, values: list[int], notes: list[str]) -> Grid:
    """Cut at the highest note that has no data below it. `values` are the columns of numbers."""
    tail = body[-MARGIN // 2 :]
    rows = tail.rows()
    gaps = np.flatnonzero(np.diff(tail.lines) > 1) + 1
    # A gap marks a footer only in a table that has no gaps of its own.
    apart = int(gaps[0]) if 0 < len(gaps) <= 3 else len(rows)
    end = len(rows)
    for i in reversed(range(1, len(rows))):
        if _is_footnote(rows[i], rows[:i], values, i >= apart, tail.widths[i] < tail.widths[0]):
            end = i
        elif filled(rows[i]) != 1 or any(map(is_value, rows[i])) or rows[i][0]:
            break
    return body.leave_out(range(len(body))[-len(rows) :][end:], "a note under the table", notes)


def _is_footnote(row: Row, above: list[Row], values: list[int], apart: bool, short: bool) -> bool:
    text, *others = [cell for cell in row if cell] or [""]
    j = row.index(text)
    if is_value(text) or is_mark(text) or re.match(IS_TOTAL, text):
        return False
    sparse, numbers = 2 * filled(row) <= len(row), any(map(is_number, others))
    if FOOTNOTE.match(text) and not FOOTNOTE.match(above[0][j]):
        return sparse or short or apart or j in values or not numbers
    if numbers or not (sparse or short or (apart and j in values)):
        return False
    wordy = len(text.split()) > 2 + max(len(other[j].split()) for other in above[:10])
    odd = j in values or (bool(values) and (apart or (short and " " in text)))
    return wordy or (j == 0 and odd)


def drop_totals(body: Grid, values: list[int], notes: list[str]) -> Grid:
    """A total adds up the rows above it, and says so or is last with a blank label."""
    column, end, last = body.table.column, len(body) - 1, body[-1:].rows()[0]
    labels = [column(j) for j in range(min(3, len(last))) if j == 0 or j not in values]
    words = [cell for j, cell in enumerate(last) if cell and j not in values]

    def labelled(pattern: str) -> Indices:
        return np.flatnonzero(np.any([matches(cells, pattern) for cells in labels], axis=0))

    rows = labelled(rf"(?i)(?:^| )(?:{TOTAL})(?:$|[ :])")
    means = labelled(rf"(?i)^\s*(?:{MEAN})\s*:?\s*$") if len(rows) else rows
    if len(means) > 1 or (means < end - 2).any():  # A category, as in Good, Average, Poor.
        rows = np.setdiff1d(rows, means)
    total = np.zeros(len(rows), bool)
    for j in values if len(rows) else ():
        total |= _adds_up(column(j), rows, np.isin(rows, means))
    total &= (2 * total.sum() > len(rows)) | (rows >= end - 2)  # A few may fit by chance.
    plainly = np.isin(rows, labelled(IS_TOTAL) if len(rows) else rows)
    # A lone Total at the end that is unlike the data needs no proof.
    unlike = len(words) < 2 and len(last) > 1 and ("" in last or 0 in values or not values)
    total |= plainly & (rows == end) & (unlike and end > 0 and plainly.sum() < 3)
    if len(kept := rows[plainly & ~total]):
        notes.append(f"Kept {body.where(kept)} as data. Remove any that sums up other rows.")
    totals = rows[total]
    if end > 2 and any(last) and not last[0] and not words:
        rows = np.append(totals, end)
        if all(_adds_up(column(j), rows, np.isin(rows, means))[-1] for j in values if last[j]):
            totals = rows
    return body.leave_out(totals, "a total of the rows above", notes)


def _adds_up(cells: Cells, rows: Indices, is_mean: Mask) -> Mask:
    """Whether each of `rows` is the sum, or the mean, of all above or those since the last."""
    fits = np.zeros(len(rows), bool)
    readings = read_plain(cells) or read_numbers(pc.utf8_trim_whitespace(cells))
    for numbers in map(readings.by, readings.values):
        data = abs(numbers) < 1e300
        data[rows] = False
        counts, sums = np.cumsum([data, np.where(data, numbers, 0)], axis=1)[:, rows]
        for count, total in (counts, sums), np.diff([counts, sums], prepend=0):
            expected = total / np.where(is_mean, np.maximum(count, 1), 1)
            close = np.isclose(numbers[rows], expected, rtol=np.where(is_mean, 0.02, 0.002))
            fits |= close & (count > 1) & (total != 0)
    return fits
