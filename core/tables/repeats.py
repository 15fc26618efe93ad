"""Which rows are copies of one case. A model tested on a copy of a training row looks too good."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..checks import Indices
from ..wording import count
from .features import Source
from .splits import MIN_UNITS
from .wording import named


def number_repeats(
    sources: Sequence[Source],
    target: NDArray[Any],
    unused: Iterable[NDArray[Any]],
    time: str | None,
    rows: Indices,
    notes: list[str],
) -> Indices:
    """A number for each of `rows`, shared by copies. `unused` holds the columns left out."""
    serials = [s.column for s in sources if s.column != time and _could_be_serial(s, rows)]
    equal = _EqualRows(rows).in_columns(s.values for s in sources if s.column not in serials)
    patterns = equal.numbers
    equal.in_columns([target])
    counts = np.bincount(equal.numbers)
    if len(counts) == len(rows):
        return equal.numbers
    targets = np.bincount(patterns[np.unique(equal.numbers, return_index=True)[1]])
    if serials and (equal.chance * len(rows) > 0.1 or np.mean(targets == 1) < 0.9):
        return np.arange(len(rows))  # Chance explains the rest, and the serials tell rows apart.

    # A table that is k copies of a shorter one is judged as that one would be.
    k = int(np.gcd.reduce(counts))
    k = k if len(rows) >= k * MIN_UNITS else 1
    # In a list of passengers by sex and survival, separate cases are bound to agree, and holding
    # out every surviving woman at once would test nothing. But separate cases leave some rows
    # alone, or else give most patterns of features more than one target.
    coarse = equal.combinations <= min(len(rows) // k, 4 * len(counts))
    if coarse and (counts.min() == k or np.sum(targets == 1) < 10):
        notes.append(
            "The columns allow fewer combinations than there are rows, so equal rows can be "
            "separate cases. If they are copies, remove them first."
        )
        if k > 1:
            turns = pd.Series(rows).groupby(equal.numbers).cumcount().to_numpy()
            equal.split_by(turns // k)
        elif equal.in_columns(unused).combinations <= len(rows):
            return np.arange(len(rows))
    if copies := len(rows) - equal.count:
        notes.append(
            f"Found {count(copies, 'repeated row')}, equal to an earlier one in every column used"
            f"{f' but {named(serials)}' if serials else ''}. Repeats never sit on both sides of a "
            "split."
        )
    return equal.numbers


class _EqualRows:
    """Numbers the rows, alike if they agree in all the columns so far."""

    def __init__(self, rows: Indices) -> None:
        self.rows, self.numbers, self.count = rows, np.zeros(len(rows), np.intp), 1
        self.combinations = 1
        self.chance = 1.0  # That two rows would agree, if the columns were independent.

    def in_columns(self, columns: Iterable[NDArray[Any]]) -> "_EqualRows":
        for column in columns:
            if self.count == len(self.rows):
                break
            self.split_by(column[self.rows])
        return self

    def split_by(self, values: NDArray[Any]) -> None:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        self.numbers, seen = pd.factorize(self.numbers * len(distinct) + codes)
        self.count = len(seen)
        self.combinations *= len(distinct)
        self.chance *= float(np.sum((np.bincount(codes) / len(codes)) ** 2))


def _could_be_serial(source: Source, rows: Indices) -> bool:
    """Whether every row has its own whole number or moment, as under an ID of any name."""
    first = source.values[rows[:100]]
    stamps = source.part == "days" or (source.part == "number" and (first % 1 == 0).all())
    return bool(stamps and pd.Index(first).is_unique and pd.Index(source.values[rows]).is_unique)
