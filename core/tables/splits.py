"""Test rows and folds. Rows that belong together form a unit, and a unit is never divided."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..checks import Array, InputError
from .features import Rows

TEST_PARTS = 5  # One unit in five is a test unit.
MIN_UNITS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the table. Each fold is a (training, held-out) pair of rows within `train`."""

    train: Rows
    test: Rows
    folds: list[tuple[Rows, Rows]]
    test_blocks: Rows  # Test rows of one block are not independent evidence.


def number_repeats(columns: Sequence[NDArray[Any]], rows: Rows) -> Rows | None:
    """A number for each of `rows`, shared by rows that agree in all `columns`.

    None if the columns are so coarse that separate cases are bound to agree, as in a list of
    passengers by sex and survival. Holding out every surviving woman at once would test nothing.
    """
    repeats, distinct, combinations = np.zeros(len(rows), np.intp), 1, 1
    for column in columns:
        codes, values = pd.factorize(column[rows], use_na_sentinel=False)
        repeats, seen = pd.factorize(repeats * len(values) + codes)
        distinct, combinations = len(seen), combinations * len(values)
        if distinct == len(rows):
            return repeats
    return None if combinations <= min(len(rows), 4 * distinct) else repeats


def split_at_random(rows: Rows, units: Rows, strata: Rows, folds: int, seed: int) -> Split:
    """Deal the shuffled units of each stratum to the test rows, and then the rest to the folds."""
    _check_enough(units.max() + 1, "different rows or groups")
    rng = np.random.default_rng(seed)
    # Taking the third of every five leaves a class of one or two rows to be learned from.
    is_test = _deal(units, strata, TEST_PARTS, rng) == 2
    train = rows[~is_test]
    fold = _deal(units[~is_test], strata[~is_test], folds, rng)
    pairs = ((train[fold != k], train[fold == k]) for k in range(folds))
    return Split(train, rows[is_test], _usable(pairs), units[is_test])


def split_by_time(rows: Rows, units: Rows, times: Array, folds: int) -> Split:
    """Test on the latest fifth. Each fold learns from the past and is scored on what came next."""
    first_seen = pd.Series(times).groupby(units).transform("min").to_numpy()
    moments, moment = np.unique(first_seen, return_inverse=True)
    _check_enough(len(moments), "different times")
    counts = np.bincount(moment)
    middles = (np.cumsum(counts) - counts / 2) / len(rows)
    cut = int(np.clip(np.searchsorted(middles, 1 - 1 / TEST_PARTS), 2, len(moments) - 1))
    is_test = moment >= cut
    train = rows[~is_test]
    period = moment[~is_test] * (folds + 1) // cut
    pairs = ((train[period < k], train[period == k]) for k in range(1, folds + 1))
    # Neighbours in time err alike, so the test rows count as about √n stretches.
    later = len(moments) - cut
    blocks = (moment[is_test] - cut) * max(min(later, 8), math.isqrt(later)) // later
    return Split(train, rows[is_test], _usable(pairs), blocks if later > 1 else units[is_test])


def _deal(units: Rows, strata: Rows, hands: int, rng: np.random.Generator) -> Rows:
    """The hand that each row is dealt to."""
    codes, distinct = pd.factorize(units)
    stratum = np.empty(len(distinct), np.intp)
    stratum[codes] = strata
    if np.bincount(stratum).max() < hands:
        stratum[:] = 0
    order = rng.permutation(len(distinct))
    order = order[np.argsort(stratum[order].astype(np.int16), kind="stable")]
    counts = np.bincount(stratum)
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
    return turn[codes] % hands


def _usable(pairs: Iterable[tuple[Rows, Rows]]) -> list[tuple[Rows, Rows]]:
    return [(train, held_out) for train, held_out in pairs if len(train) > 1 and len(held_out)]


def _check_enough(count: int, what: str) -> None:
    if count < MIN_UNITS:
        raise InputError(
            f"Test rows and folds need at least {MIN_UNITS} {what}, but there are {count}. "
            "Add rows, or split in another way."
        )
