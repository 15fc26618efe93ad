"""Test rows and folds. Rows that belong together form a unit, and a unit is never divided."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..checks import Array, Indices, InputError
from ..splits import assign_folds, splits_of

TEST_PARTS = 5  # One unit in five is a test unit.
MIN_UNITS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the table. Each fold is a (training, held-out) pair of rows within `train`."""

    train: Indices
    test: Indices
    folds: list[tuple[Indices, Indices]]
    test_blocks: Indices  # Test rows of one block are not independent evidence.


def split_at_random(rows: Indices, units: Indices, strata: Indices, folds: int, seed: int) -> Split:
    """Spread each stratum's units evenly over the test and the rest, and the rest over folds."""
    _check_enough(units.max() + 1, "different rows or groups")
    stratum = np.zeros(units.max() + 1, np.intp)
    stratum[units] = strata
    tested = assign_folds(len(stratum), TEST_PARTS, seed, strata=stratum) == TEST_PARTS // 2
    if (common := tested & (np.bincount(stratum)[stratum] > 2)).any():
        tested = common  # A class of one or two rows is left to be learned from.
    fold, rest = np.zeros_like(stratum), stratum[~tested]
    fold[~tested] = assign_folds(len(rest), min(folds, len(rest)), seed, strata=rest)
    is_test = tested[units]
    train = rows[~is_test]
    pairs = ((train[a], train[b]) for a, b in splits_of(fold[units[~is_test]]))
    return Split(train, rows[is_test], _usable(pairs), units[is_test])


def join_groups(groups: Indices, repeats: Indices) -> Indices:
    """Make one unit of the groups that share a repeated row, unless too little is left to split."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first = groups[np.unique(repeats, return_index=True)[1]][repeats]
    links = coo_array((np.ones(len(groups)), (groups, first)), shape=(groups.max() + 1,) * 2)
    count, joined = connected_components(links, directed=False)
    too_few = count < MIN_UNITS or np.bincount(joined[groups]).max() > len(groups) / 2
    return groups if too_few else np.asarray(joined[groups], np.intp)


def without_seen_rows(split: Split, rows: Indices, repeats: Indices) -> Split:
    """The split without the held-out rows that repeat a row on their training side."""
    numbers = np.zeros(rows[-1] + 1, np.intp)
    numbers[rows] = repeats

    def unseen(train: Indices, held_out: Indices) -> NDArray[np.bool_]:
        return ~np.isin(numbers[held_out], numbers[train])

    fresh = unseen(split.train, split.test)
    folds = _usable((train, held_out[unseen(train, held_out)]) for train, held_out in split.folds)
    if not fresh.any() or len(folds) < min(2, len(split.folds)):
        raise InputError(
            "The groups repeat one another's rows, so holding some out leaves nothing new to test "
            "on. Remove the copies, or split at random."
        )
    return Split(split.train, split.test[fresh], folds, split.test_blocks[fresh])


def split_by_time(rows: Indices, units: Indices, times: Array, folds: int) -> Split:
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


def _usable(pairs: Iterable[tuple[Indices, Indices]]) -> list[tuple[Indices, Indices]]:
    return [(train, held_out) for train, held_out in pairs if len(train) > 1 and len(held_out)]


def _check_enough(count: int, what: str) -> None:
    if count < MIN_UNITS:
        raise InputError(
            f"Test rows and folds need at least {MIN_UNITS} {what}, but there are {count}. "
            "Add rows, or split in another way."
        )
