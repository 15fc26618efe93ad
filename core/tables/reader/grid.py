"""The cells of a file before they mean anything, and the words that point to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...checks import Indices
from ...wording import listed
from ..options import Limits
from ..wording import quoted

Cells: TypeAlias = Any
"""One column, as an Arrow array."""
Mask: TypeAlias = NDArray[np.bool_]

EMPTY = "There is nothing in it. Choose a file that holds a table."
SAMPLE_COLUMNS, LONGEST_SAMPLE = 40, 2000
MARGIN = 100
"""How many rows at the top and at the bottom are searched for titles, totals and footnotes."""


@dataclass(frozen=True)
class Grid:
    """Rows of cells, each with its number in the file and the count of cells it came with."""

    table: pa.Table
    lines: Indices
    widths: Indices
    unit: str = "line"

    @classmethod
    def even(cls, table: pa.Table, unit: str) -> "Grid":
        return cls(table, np.arange(1, len(table) + 1), np.full(len(table), table.shape[1]), unit)

    @classmethod
    def stacked(cls, parts: Sequence["Grid"]) -> "Grid":
        """The grid of a file that was cut into `parts`. The narrower ones gain blank cells."""
        names = max((part.table.column_names for part in parts), key=len)
        tables, lines, before = [], [], 0
        for part in parts:
            spare = len(names) - part.table.num_columns
            blanks = [pa.repeat("", len(part))] * spare if spare else []
            tables.append(pa.table([*part.table.columns, *blanks], names))
            lines.append(before + part.lines)
            last = part.table[-1:].to_pylist()[0].values()
            before = lines[-1][-1] + sum(cell.count("\n") for cell in last)
        widths = np.concatenate([part.widths for part in parts])
        return cls(pa.concat_tables(tables), np.concatenate(lines), widths)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> "Grid":
        return replace(
            self, table=self.table[rows], lines=self.lines[rows], widths=self.widths[rows]
        )

    def without(self, rows: Indices) -> "Grid":
        if len(rows) == 0:
            return self
        if rows[0] == len(self) - len(rows):  # A slice copies nothing.
            return self[: rows[0]]
        if rows[-1] == len(rows) - 1:
            return self[len(rows) :]
        keep = np.ones(len(self), bool)
        keep[rows] = False
        table = self.table.filter(keep)
        return replace(self, table=table, lines=self.lines[keep], widths=self.widths[keep])

    def leave_out(self, rows: Iterable[int], why: str, notes: list[str]) -> "Grid":
        """The grid without `rows`, and a note that says so. The note quotes the first of them."""
        if len(rows := np.fromiter(rows, np.intp)):
            notes.append(
                f"Left out {self.where(rows)}, {why}: {quoted(' '.join(self.row(rows[0])))}."
            )
        return self.without(rows)

    def rows(self, columns: int = SAMPLE_COLUMNS) -> list[list[str]]:
        """The cells of the first columns as Python strings, without the spaces round them."""
        count = min(columns, self.table.num_columns)
        cells = (self.table.column(j).to_pylist() for j in range(count))
        return [[cell[:LONGEST_SAMPLE].strip() for cell in row] for row in zip(*cells, strict=True)]

    def row(self, i: int) -> list[str]:
        return self[i : i + 1].rows(self.widths[i])[0]

    def find(self, cells: Iterable[str]) -> Indices:
        """The rows that begin with exactly these cells."""
        rows = np.arange(len(self))
        for j, cell in zip(range(self.table.num_columns), cells, strict=False):
            column = self.table.column(j)
            column = column if len(rows) == len(self) else column.take(rows)
            rows = rows[mask(pc.equal(pc.ascii_trim_whitespace(column), cell))]
            if len(rows) == 0:
                break
        return rows

    def where(self, rows: Sequence[int] | Indices) -> str:
        """Words for some rows, such as "line 7" or "rows 2, 3, 5 and 9 more"."""
        plural = "s" if len(rows) > 1 else ""
        return f"{self.unit}{plural} {listed([str(line) for line in self.lines[rows]], 3)}"


def check_extent(rows: int, columns: int, limits: Limits) -> None:
    """Refuse a file that would be too large even without its titles and footnotes."""
    limits.check_shape(max(0, rows - 2 * MARGIN), columns)


def mask(flags: Cells) -> Mask:
    """Arrow's booleans for NumPy, with False for a missing one."""
    return np.asarray(flags.fill_null(False) if flags.null_count else flags, dtype=bool)


def matches(cells: Cells, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(cells, pattern))
