"""Ways to divide rows between training and testing."""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .checks import InputError, check_count

Indices: TypeAlias = NDArray[np.intp]
Split: TypeAlias = tuple[Indices, Indices]

MOST_CELLS = 10**8  # Folds × rows: leave-one-out on 10,000 rows, whose row numbers fill 800 MB.
DECK = 2**12  # Rows are shuffled this many at a time, so a chunk of a huge table can find its own.


def as_splits(
    cv: Any,
    rows: int,
    *,
    seed: int = 0,
    y: Any = None,
    stratify: bool = False,
    groups: Any = None,
) -> list[Split]:
    """Turn `cv` into a list of (train, test) row numbers.

    `cv` is a number of shuffled folds, a scikit-learn splitter (which is given `y` and `groups`),
    or such pairs already. With a number, `stratify` spreads each label of `y` evenly over the
    folds, and `groups` instead keeps the rows that share a group in one fold.

    >>> sorted(test.tolist() for _, test in as_splits(2, 4, groups=["a", "b", "b", "a"]))
    [[0, 3], [1, 2]]
    """
    seed = check_count("seed", seed, at_least=0)
    groups = None if groups is None else _as_groups(groups, rows)
    if np.isscalar(cv) or cv is None:
        folds = check_folds(cv, rows)
        if folds > 100 and folds * rows > MOST_CELLS:
            raise InputError(f"{folds:,} folds of {rows:,} rows are too many. Use 100 at most.")
        if groups is not None:
            dealt = _deal_groups(groups, folds, seed)
        elif stratify:
            dealt = _deal_classes(y, folds, seed)
        else:
            dealt = deal(rows, folds, seed, 0, rows)
        return [((dealt != k).nonzero()[0], (dealt == k).nonzero()[0]) for k in range(folds)]
    if hasattr(cv, "split"):
        try:
            cv = list(cv.split(np.empty((rows, 1)), y, groups))
        except (TypeError, ValueError) as error:
            raise InputError(f"cv cannot split these rows: {error}") from None
    pairs = list(cv) if np.iterable(cv) else []
    if not pairs or any(not hasattr(pair, "__len__") or len(pair) != 2 for pair in pairs):
        raise InputError(
            "cv must be a number of folds, a scikit-learn splitter, or a list of (train, test) "
            "row numbers."
        )
    return [(_as_rows(train, rows), _as_rows(test, rows)) for train, test in pairs]


def check_folds(cv: Any, rows: float) -> int:
    folds = check_count("cv", cv, at_least=2)
    if folds > rows:
        raise InputError(f"cv asks for {folds} folds of only {rows} rows. Use fewer folds.")
    return folds


def deal(rows: int, folds: int, seed: int, start: int, stop: int) -> Indices:
    """The fold of each row from `start` up to `stop`. Fold sizes differ by one at most."""
    decks = [
        first + np.random.default_rng([seed, first]).permutation(min(DECK, rows - first))
        for first in range(start - start % DECK, stop, DECK)
    ]
    return np.concatenate([np.arange(0), *decks])[start % DECK :][: stop - start] % folds


def _deal_classes(y: Any, folds: int, seed: int) -> Indices:
    _, codes = np.unique(np.asarray(y), return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
    return np.argsort(order) % folds


def _deal_groups(groups: Any, folds: int, seed: int) -> Indices:
    """Deal the groups largest first, there and back again, which evens out the folds."""
    _, codes, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    if folds > len(sizes):
        raise InputError(f"cv asks for {folds} folds of only {len(sizes)} groups. Use fewer folds.")
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes))
    turn = np.argsort(order) % (2 * folds)
    return np.minimum(turn, 2 * folds - 1 - turn)[codes]


def _as_groups(groups: Any, rows: int) -> NDArray[Any]:
    with suppress(TypeError, ValueError):  # Ragged, or of kinds that cannot be sorted together.
        labels = np.asarray(groups)
        if labels.shape == (rows,) and (labels == labels).all() and len(np.unique(labels)):
            return labels
    raise InputError(
        f"groups must name a group for each of the {rows} rows, all of one kind, none missing."
    )


def _as_rows(chosen: Any, rows: int) -> Indices:
    with suppress(ValueError):  # Ragged.
        index = np.asarray(chosen)
        if index.dtype == np.bool_ and index.shape == (rows,):
            index = np.flatnonzero(index)
        usable = index.ndim == 1 and index.size and index.dtype.kind in "iu"
        if usable and index.min() >= 0 and index.max() < rows:
            return index.astype(np.intp, copy=False)
    raise InputError(
        f"Each side of a split in cv must list one or more row numbers from 0 to {rows - 1}."
    )
