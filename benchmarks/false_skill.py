"""How often a report claims skill on tables that hold nothing to learn (docs/accuracy.md).

Run with `python -m benchmarks.false_skill [TABLES]`.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from core.tables.fitting import fit_table
from core.tables.study import Choices

from .harness import print_table

ROWS = 200
Case = tuple[pd.DataFrame, Choices]


def noise(rng: np.random.Generator, classes: bool = False) -> Case:
    table = pd.DataFrame(rng.normal(size=(ROWS, 4)), columns=["a", "b", "c", "y"])
    return (table.assign(y=table["y"] > 0) if classes else table), Choices("y")


def groups(rng: np.random.Generator) -> Case:
    """Each group has a level of its own in every column, which says nothing about a new group."""
    group = np.arange(ROWS) % 25
    table = noise(rng)[0] / 2 + rng.normal(size=(25, 4))[group]
    return table.assign(group=group), Choices("y", group="group")


def in_time(rng: np.random.Generator, walks: bool = False, classes: bool = False) -> Case:
    table = noise(rng)[0].cumsum()[["a", "y"]] if walks else noise(rng)[0]
    if classes:
        table["y"] = np.sin(table["y"] / 2) > 0
    return table.assign(day=pd.date_range("2020", periods=ROWS)), Choices("y", time="day")


KINDS: dict[str, Callable[[np.random.Generator], Case]] = {
    "Noise, at random": noise,
    "Noise, two classes": partial(noise, classes=True),
    "Noise, by group": groups,
    "Noise, by time": in_time,
    "Random walks, by time": partial(in_time, walks=True),
    "Random walks, two classes": partial(in_time, walks=True, classes=True),
}


def main() -> None:
    tables = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    rows = []
    for name, make in KINDS.items():
        reports = (fit_table(*make(np.random.default_rng(2000 + k))) for k in range(tables))
        rows.append([name, str(sum(report.scores.has_skill for report in reports))])
    print_table(f"Claims of skill in {tables} tables", ("Table", "Claims"), rows)


if __name__ == "__main__":
    main()
