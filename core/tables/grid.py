"""The cells of a file before they mean anything, and the words that point to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .options import Limits

Cells: TypeAlias = Any
"""One column, as an Arrow array."""
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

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
    def from_rows(cls, rows: Sequence[Sequence[str]], lines: Iterable[int]) -> "Grid":
        columns = [pa.array(cells, pa.string()) for cells in zip_longest(*rows, fillvalue="")]
        table = pa.table(columns, names=[str(j) for j in range(len(columns))])
        return cls(table, np.fromiter(lines, np.intp), np.fromiter(map(len, rows), np.intp))

    @classmethod
    def stack(cls, parts: Sequence["Grid"]) -> "Grid":
        """The parts one under another, with blank cells to the right of the narrower ones."""
        widest = max(parts, key=lambda part: part.table.num_columns).table.schema
        tables = []
        for part in parts:
            padding = [pa.repeat("", len(part))] * (len(widest) - part.table.num_columns)
            tables.append(pa.table(part.table.columns + padding, schema=widest))
        lines = np.concatenate([part.lines for part in parts])
        widths = np.concatenate([part.widths for part in parts])
        return cls(pa.concat_tables(tables), lines, widths)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> "Grid":
        return replace(
            self, table=self.table[rows], lines=self.lines[rows], widths=self.widths[rows]
        )

    def without(self, rows: Indices) -> "Grid":
        if len(rows) == 0:
            return self
        keep = np.ones(len(self), bool)
        keep[rows] = False
        table = self.table.filter(keep)
        return replace(self, table=table, lines=self.lines[keep], widths=self.widths[keep])

    def rows(self, columns: int | None = None) -> list[list[str]]:
        """The cells of the first columns as Python strings, without the spaces round them."""
        count = self.table.num_columns
        cells = (self.table.column(j).to_pylist() for j in range(min(columns or count, count)))
        return [[cell.strip() for cell in row] for row in zip(*cells, strict=True)]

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
        return f"{self.unit}{plural} {listed([str(line) for line in self.lines[rows]])}"


def check_extent(rows: int, columns: int, limits: Limits) -> None:
    """Refuse a file that would be too large even without its titles and footnotes."""
    limits.check_shape(max(0, rows - 2 * MARGIN), columns)


def mask(flags: Cells) -> Mask:
    """Arrow's booleans for NumPy, with False for a missing one."""
    return np.asarray(flags.fill_null(False) if flags.null_count else flags, dtype=bool)


def matches(cells: Cells, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(cells, pattern))


def quoted(text: str) -> str:
    """A cell or a name, short enough for a one-line message."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 50 else f'"{text[:49]}…"'


def listed(words: Sequence[str], most: int = 4) -> str:
    """
    >>> listed("abc"), listed("abcdef")
    ('a, b and c', 'a, b, c and 3 more')
    """
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
