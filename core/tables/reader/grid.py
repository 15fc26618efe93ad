"""The cells of a file before they mean anything, and the words that point to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..options import Limits
from ..wording import listed

Cells: TypeAlias = Any
"""One column, as an Arrow array."""
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

BATCH_CELLS = 100_000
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
    def from_rows(cls, numbered: Iterable[tuple[int, list[str]]], limits: Limits) -> "Grid":
        """Rows with their numbers, taken in batches: Python's strings are several times larger."""
        parts, batch, width = [], [], 0
        for count, (line, row) in enumerate(numbered, 1):
            batch.append((line, row))
            width = max(width, len(row))
            if len(batch) * max(width, 1) >= BATCH_CELLS:
                check_extent(count, width, limits)
                parts.append(cls._from_batch(batch))
                batch = []
        check_extent(sum(map(len, parts)) + len(batch), width, limits)
        return cls.stack([*parts, cls._from_batch(batch)])

    @classmethod
    def _from_batch(cls, batch: list[tuple[int, list[str]]]) -> "Grid":
        lines, rows = [line for line, _ in batch], [row for _, row in batch]
        columns = [pa.array(cells, pa.string()) for cells in zip_longest(*rows, fillvalue="")]
        table = pa.table(columns, names=[str(j) for j in range(len(columns))])
        return cls(table, np.array(lines, np.intp), np.fromiter(map(len, rows), np.intp))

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
        return f"{self.unit}{plural} {listed([str(line) for line in self.lines[rows]], 3)}"


def check_extent(rows: int, columns: int, limits: Limits) -> None:
    """Refuse a file that would be too large even without its titles and footnotes."""
    limits.check_shape(max(0, rows - 2 * MARGIN), columns)


def mask(flags: Cells) -> Mask:
    """Arrow's booleans for NumPy, with False for a missing one."""
    return np.asarray(flags.fill_null(False) if flags.null_count else flags, dtype=bool)


def matches(cells: Cells, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(cells, pattern))
