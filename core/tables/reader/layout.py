"""Find the table in a grid: its header and its rows, without titles, blanks and footers."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import repeat

import numpy as np

from ...checks import Indices, InputError
from ...wording import count
from ..options import Header
from ..wording import quoted
from .footers import drop_footnotes, drop_totals
from .grid import EMPTY, MARGIN, Cells, Grid, matches
from .headers import Row, filled, find_header, is_value, unique_names, value_columns, words
from .marks import is_mark


def find_table(
    grid: Grid,
    header: Header,
    known: Collection[str],
    spaced: bool,
    keep_blank_rows: bool,
    notes: list[str],
) -> tuple[Grid, int | None]:
    """The rows of data under their column names, and the number of the header's row."""
    blank = grid.find(repeat(""))
    if len(blank) == len(grid):
        raise InputError(EMPTY)
    start, named = _find_start(grid, blank, header, known, spaced)
    grid.leave_out(np.setdiff1d(np.arange(start), blank), "above the table", notes)

    first = start + named
    if keep_blank_rows and grid.widths[start] > 1:
        blank = blank[grid.widths[blank] <= 1]  # An empty line is no row, but ",," is.
    elif keep_blank_rows:
        blank = blank[blank > np.setdiff1d(np.arange(len(grid)), blank)[-1]]
    body = grid[first:].without(blank[blank >= first] - first)
    if len(body) == 0:
        raise InputError(
            f"There are no rows under the header on {grid.where([start])}. "
            "Add some, or set `header` to none if that is a row of data."
        )
    if len(inner := blank[(blank >= first) & (grid.lines[blank] < body.lines[-1])]):
        notes.append(f"Left out blank {grid.where(inner)}.")
    if named:
        names = grid.row(start)
        notes.append(f"Took the column names from {grid.where([start])}.")
        body = _drop_headings(body, names, keep_blank_rows, notes)
    else:
        names = []
        notes.append('There is no header, so the columns are "column 1", "column 2" and so on.')
    body = _drop_comments(body, notes)
    values = value_columns(body[:12].rows())
    body = drop_totals(drop_footnotes(body, values, notes), values, notes)
    names = _line_up(names, body, values, spaced, notes)
    return _name_columns(body, names, notes), int(grid.lines[start]) if named else None


def _find_start(
    grid: Grid, blank: Indices, header: Header, known: Collection[str], spaced: bool
) -> tuple[int, bool]:
    if isinstance(header, int):
        start = int(np.searchsorted(grid.lines, header))
        if start == len(grid) or grid.lines[start] != header or start in blank:
            raise InputError(f"There is no header on {grid.unit} {header}. Change `header`.")
        return start, True
    top = int(np.argmin(np.append(blank, -1) == np.arange(len(blank) + 1)))
    rows = grid[top : top + MARGIN].rows()
    if not any(map(any, rows)):
        return top, header is not None
    if spaced:  # A sentence falls into more words than the rows below have cells, but is one cell.
        most = max(map(filled, rows[len(rows) // 2 :]))
        for row in rows:
            if filled(row) > most + (row[0] == "#"):
                row[1:] = [""] * (len(row) - 1)
    # Comments come first, but the last one may be the header, as NumPy writes it.
    comments = next((i for i, row in enumerate(rows) if any(row) and row[0][:1] != "#"), 0)
    start, named = find_header(rows[comments:], known)
    if comments and not named and start == 0:
        last = rows[comments - 1]
        if filled(last) - filled(rows[comments]) in (0, last[0] == "#"):
            start, named = -1, True
    return top + comments + start, named and header is not None


def _drop_headings(body: Grid, names: Row, keep_blank_rows: bool, notes: list[str]) -> Grid:
    """Leave out a row of units under the header, and the header again where files were joined."""
    if len(repeats := body.find(names)) and filled(names) > 1 and len(repeats) < len(body):
        body = body.leave_out(repeats, "where the header is repeated", notes)
    rows, end = body[:10].rows(), 0
    while end < min(3, len(rows) - 1) and _is_heading(rows[end], rows[end + 1 :], end > 0):
        if keep_blank_rows and all(map(is_mark, rows[end])):
            break
        end += 1
    return body.leave_out(range(end), "a second heading or the units", notes)


def _is_heading(row: Row, below: list[Row], after_another: bool) -> bool:
    """Whether a row is a rule of dashes, or has words where the rows below have values."""
    if len(row) > 1 and any(row) and all(re.fullmatch("[-=:]*", cell) for cell in row):
        return True
    values = value_columns(below)
    worded = words(row, values)
    if worded == 0 or any(is_value(row[j]) for j in values) or len(row) == 1:
        return False
    bracketed = all(row[j][0] in "([" for j in values if row[j])
    no_text = all(is_mark(cell) for j, cell in enumerate(row) if j not in values)
    # Words over numbers are data if a category from below, or by one word a number, stands by them.
    shared = {cell for other in below for cell in other if not is_mark(cell)} & set(row)
    lone = len(values) == 1 and (after_another or not re.search(r"\d", "".join(row)))
    return bracketed or no_text or (not shared and (worded > 1 or lone))


def _drop_comments(body: Grid, notes: list[str]) -> Grid:
    """A row that starts with "# " is a comment, unless it has as many cells as the data."""
    odd = np.flatnonzero(body.widths != np.bincount(body.widths).argmax())
    comments = odd[matches(body.table.column(0).take(odd), r"^#(\s|$)")]
    return body.leave_out(comments, "a comment", notes)


def _line_up(names: Row, body: Grid, values: list[int], spaced: bool, notes: list[str]) -> Row:
    """The names over their columns, once it is clear that no row's cells have slipped."""
    usual, column = int(np.bincount(body.widths).argmax()), body.table.column
    if names[:1] == ["#"] and (spaced or len(names) > usual):  # The mark of a comment.
        names = [""] * (len(names) == usual) + names[1:]
    elif names and names[0].startswith("# ") and not names[0].startswith("# of "):
        names = [names[0][2:], *names[1:]]
    one_short = names and (body.widths == len(names) + 1).all()
    if one_short and _has_values(column(len(names))) and _holds_row_names(column(0)):
        notes.append("The header is one name short, so the first column was taken to have none.")
        names = ["", *names]
    width = len(names) or usual
    # A slip moves the last value out. Words after a value that is in its place are only a remark.
    slip = r"\d" if spaced and width - 1 in values else r"\S"
    for j in range(width, body.table.num_columns):
        if len(extra := np.flatnonzero(matches(column(j), slip))):
            raise _uneven(body, extra[0], width, "Put quotes round a cell that holds the separator")
    needed = max((j + 1 for j, name in enumerate(names) if name), default=width)
    if len(short := np.flatnonzero(body.widths < needed)):
        if spaced:
            raise _uneven(body, short[0], width, "Write NA in place of an empty cell")
        notes.append(f"Too few cells on {body.where(short)}: the last ones were taken as missing.")
    return names


def _holds_row_names(cells: Cells) -> bool:
    """R numbers or names its rows; other numbers there are more likely cut by a decimal comma."""
    if matches(cells, r"^-?\d+$").all():
        return bool((np.diff(np.asarray(cells.cast("float64"))) > 0).all())
    return not matches(cells, r"^[-\d.]+$").all()


def _uneven(body: Grid, row: int, width: int, mend: str) -> InputError:
    return InputError(
        f"There are {body.widths[row]} cells on {body.where([row])} "
        f"({quoted(' | '.join(body.row(row)))}), but the table has {width} columns. {mend}, or set "
        "`separator` or `header`."
    )


def _has_values(cells: Cells) -> bool:
    return bool(cells[0].as_py().strip() or matches(cells, r"\S").any())


def _name_columns(body: Grid, names: Row, notes: list[str]) -> Grid:
    names = names + [""] * (body.table.num_columns - len(names))
    kept = [j for j, name in enumerate(names) if name or _has_values(body.table.column(j))]
    if (blank := int(body.widths.max()) - len(kept)) > 0:
        notes.append(f"Left out {count(blank, 'blank column')}.")
    table = body.table.select(kept).rename_columns(unique_names([names[j] for j in kept], notes))
    return replace(body, table=table)
