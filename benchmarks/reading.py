"""`read_table` beside plain `pandas.read_csv`. Run with `python -m benchmarks.reading`."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from core.tables.reader import read_table

from .harness import best_ms, print_table, verdict

GOAL = 3
Spelling = Callable[[float], str]


def with_marks(x: float) -> str:
    return "?" if x > 200 else f"{x:.4f}"


def as_money(x: float) -> str:
    return "?" if x > 200 else f"${100 * x:,.2f}" if x >= 0 else f"(${-100 * x:,.2f})"


CASES: list[tuple[str, int, int, Spelling, bool]] = [
    ("? for missing", 1_000_000, 20, with_marks, True),
    ("$1,234.50, ($99.00) and ?", 1_000_000, 20, as_money, True),
    ("$1,234.50, ($99.00) and ?", 1_000, 5_000, as_money, False),
    ("$1,234.50, ($99.00) and ?", 500, 12, as_money, False),
]


def write(path: Path, rows: int, columns: int, spell: Spelling) -> None:
    values = np.random.default_rng(0).normal(0, 100, (columns, rows)).round(4)
    table = {f"x{j}": pa.array(column) for j, column in enumerate(values)}
    table["x3"] = pa.array(map(spell, values[3].tolist()))
    pyarrow.csv.write_csv(pa.table(table), path)


def measure(path: Path) -> Iterator[list[object]]:
    for mess, rows, columns, spell, has_goal in CASES:
        write(path, rows, columns, spell)
        table = read_table(path)
        assert table.shape == table.select_dtypes("number").shape == (rows, columns)
        ours, plain = (best_ms(partial(read, path), 3) for read in (read_table, pd.read_csv))
        goal = verdict(ours <= GOAL * plain) if has_goal else None
        yield [f"{rows:,} × {columns:,}", mess, ours, plain, ours / plain, goal]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Reading a CSV file (pandas leaves the messy column as text)",
            ["Table", "Messy column", "read_table, ms", "read_csv, ms", "Ratio", f"Within {GOAL}×"],
            measure(Path(folder) / "table.csv"),
        )


if __name__ == "__main__":
    main()
