"""Test rows and folds. Rows that belong together form a unit, and a unit is never divided."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..checks import Array, Indices, InputError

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
    """Deal the shuffled units of each stratum to the test rows, and then the rest to the folds."""
    _check_enough(units.max() + 1, "different rows or groups")
    rng = np.random.default_rng(seed)
    # Taking the third of every five leaves a class of one or two rows to be learned from.
    is_test = _deal(units, strata, TEST_PARTS, rng) == 2
    train = rows[~is_test]
    fold = _deal(units[~is_test], strata[~is_test], folds, rng)
    pairs = ((train[fold != k], train[fold == k]) for k in range(folds))
    return Split(train, rows[is_test], _usable(pairs), units[is_test])


def join_groups(groups: Indices, repeats: Indices) -> Indices:
    """Make one unit of the groups that share a repeated row, unless too little is left to split."""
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


def _deal(units: Indices, strata: Indices, hands: int, rng: np.random.Generator) -> Indices:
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


def _usable(pairs: Iterable[tuple[Indices, Indices]]) -> list[tuple[Indices, Indices]]:
    return [(train, held_out) for train, held_out in pairs if len(train) > 1 and len(held_out)]


def _check_enough(count: int, what: str) -> None:
    if count < MIN_UNITS:
        raise InputError(
            f"Test rows and folds need at least {MIN_UNITS} {what}, but there are {count}. "
            "Add rows, or split in another way."
        )
