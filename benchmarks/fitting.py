"""From a CSV file to a report, through the library and through the command.

Run with `python -m benchmarks.fitting`. A command's time includes starting Python, and its memory
is the whole process at its peak.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from core.tables.export import csv_text
from core.tables.fitting import fit_file
from core.tables.study import Choices

from .harness import best_ms, print_table

# Rows, columns, classes, and whether the table has gaps and categories.
TABLES = (
    (500, 10, 0, True),
    (500, 10, 3, True),
    (100_000, 20, 0, False),
    (100_000, 20, 0, True),
    (100_000, 20, 2, False),
    (1_000_000, 20, 0, False),
    (1_000_000, 20, 2, False),
    (1_000, 5_000, 0, False),
    (1_000, 5_000, 2, False),
)

# A child's peak memory starts at its parent's size, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "core.cli", *sys.argv[1:]], check=True,
               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_table(path: Path, rows: int, columns: int, classes: int, messy: bool) -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(columns, rows))
    X[1:] += 0.5 * X[:-1]
    y = X[:5].sum(axis=0) + 2 * rng.normal(size=rows)
    if messy:
        X[rng.random(X.shape) < 0.05] = np.nan
    table = pd.DataFrame(X.T.round(4)).add_prefix("x")
    if messy:
        for name, levels in (("x8", 5), ("x9", 30)):
            table[name] = rng.choice([f"kind {k}" for k in range(levels)], rows)
    table["y"] = pd.qcut(y, classes, labels=list("abc"[:classes])) if classes else y.round(4)
    path.write_text(csv_text(table), encoding="utf-8")


def run_command(*arguments: object) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    began = time.perf_counter()
    launch = [sys.executable, "-c", LAUNCHER, *map(str, arguments)]
    peak = int(subprocess.check_output(launch, cwd=Path(__file__).parent.parent))
    return time.perf_counter() - began, peak / (1e6 if sys.platform == "darwin" else 1e3)


def library_seconds(path: Path, small: bool) -> float:
    def work() -> str:
        return fit_file(path, Choices("y")).text()

    if small:
        return best_ms(work) / 1000
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(folder: Path) -> Iterator[list[object]]:
    table, model = folder / "table.csv", folder / "model.json"
    for rows, columns, classes, messy in TABLES:
        write_table(table, rows, columns, classes, messy)
        task = f"{classes} classes" if classes else "regression"
        name = f"{rows:,} × {columns:,}, {task}" + ", gaps and categories" * messy
        # The slowest fit is run once only, to keep the benchmark short.
        library = None if rows * classes > 1e6 else library_seconds(table, small=rows < 1000)
        fitting = run_command("fit", table, "--target", "y", "--save", model)
        predicting = (None, None) if classes else run_command("predict", model, table)
        yield [name, table.stat().st_size / 1e6, library, *fitting, *predicting]


def main() -> None:
    header = ("Table", "File, MB", "Library, s", "fit, s", "fit, MB", "predict, s", "predict, MB")
    with tempfile.TemporaryDirectory() as folder:
        print_table("From a CSV file to a report", header, measure(Path(folder)))
    print(f"\n`descentlab --help` takes {run_command('--help')[0]:.2f} s.")


if __name__ == "__main__":
    main()
