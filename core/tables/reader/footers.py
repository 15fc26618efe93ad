"""The rows that are about the data: footnotes under it, and totals under or among it."""

import re

import numpy as np
import pyarrow.compute as pc

from ...checks import Indices
from ..wording import quoted
from .grid import MARGIN, Cells, Grid, Mask, matches
from .headers import Row, filled, is_value
from .marks import is_mark
from .numbers import is_number, read_numbers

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
    if end < len(rows):
        where, text = tail.where(range(end, len(rows))), quoted(" ".join(rows[end]))
        notes.append(f"Left out {where}, a note under the table: {text}.")
    return body[: len(body) - len(rows) + end]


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
    """A total says that it is one, or has a blank label at the end, and adds up the rows above."""
    places = [j for j in range(min(3, body.table.num_columns)) if j == 0 or j not in values]
    labels = [body.table.column(j) for j in places]
    says = np.any([matches(cells, rf"(?i)(?:^| )(?:{TOTAL})(?:$|[ :])") for cells in labels], 0)
    last = body[-1:].rows()[0]
    words = [cell for j, cell in enumerate(last) if cell and j not in values]
    unlabelled = len(body) > 3 and any(last) and not last[0] and not words
    says[-1] |= unlabelled
    if len(rows := np.flatnonzero(says)) == 0:
        return body

    def labelled(pattern: str) -> Mask:
        return np.any([matches(cells.take(rows), pattern) for cells in labels], axis=0)

    plainly, averages = labelled(IS_TOTAL), labelled(rf"(?i)^\s*(?:{MEAN})\s*:?\s*$")
    fits = {j: _adds_up(body.table.column(j), rows, averages) for j in values}
    total = np.any([np.zeros(len(rows), bool), *fits.values()], axis=0)
    if unlabelled:
        total[-1] &= all(fit[-1] for j, fit in fits.items() if last[j])
    total &= (2 * total.sum() > len(rows)) | (rows >= len(body) - 3)  # A few may fit by chance.
    # A lone Total at the end that is unlike the data needs no proof.
    unlike = len(words) < 2 and len(last) > 1 and ("" in last or 0 in values or not values)
    total[-1] |= unlike and rows[-1] == len(body) - 1 > 0 and plainly[-1] and plainly.sum() < 3
    if total.any():
        sums = "sums" if total.sum() == 1 else "sum"
        notes.append(f"Left out {body.where(rows[total])}, which {sums} up the rows above.")
    if len(kept := rows[plainly & ~total]):
        notes.append(f"Kept {body.where(kept)} as data. Remove any that sums up other rows.")
    return body.without(rows[total])


def _adds_up(cells: Cells, rows: Indices, averages: Mask) -> Mask:
    """Whether each of `rows` is the sum, or the mean, of all above or those since the last."""
    fits = np.zeros(len(rows), bool)
    readings = read_numbers(pc.utf8_trim_whitespace(cells))
    for numbers in map(readings.by, readings.values):
        data = abs(numbers) < 1e300
        data[rows] = False
        counts, sums = np.cumsum([data, np.where(data, numbers, 0)], axis=1)[:, rows]
        for count, total in (counts, sums), np.diff([counts, sums], prepend=0):
            expected = total / np.where(averages, np.maximum(count, 1), 1)
            close = np.isclose(numbers[rows], expected, rtol=np.where(averages, 0.02, 0.002))
            fits |= close & (count > 1) & (total != 0)
    return fits
