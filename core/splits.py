"""Ways to divide rows between training and testing."""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .checks import Indices, InputError, check_count

Split: TypeAlias = tuple[Indices, Indices]

MOST_CELLS = 10**8  # Folds × rows: leave-one-out on 10,000 rows, whose row numbers fill 800 MB.
BLOCK = 2**12  # Rows are shuffled this many at a time, so a chunk of a table can find its folds.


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
        strata = y if stratify and groups is None else None
        return splits_of(assign_folds(rows, folds, seed, strata=strata, groups=groups))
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


def holdout(rows: int, share: float) -> Split:
    """The last `share` of the rows validate. Shuffle them first.

    >>> [part.tolist() for part in holdout(5, 0.4)]
    [[0, 1, 2], [3, 4]]
    """
    first = rows - max(1, round(share * rows))
    return np.arange(first), np.arange(first, rows)


def k_fold(rows: int, folds: int) -> list[Split]:
    """Each block of neighbouring rows validates once. Shuffle them first.

    >>> [test.tolist() for _, test in k_fold(5, 2)]
    [[0, 1, 2], [3, 4]]
    """
    return splits_of(np.sort(np.arange(rows) % folds))


def splits_of(fold: Indices) -> list[Split]:
    """Hold out each fold in turn, given the fold of each row."""
    return [((fold != k).nonzero()[0], (fold == k).nonzero()[0]) for k in range(fold.max() + 1)]


def assign_folds(
    rows: int, folds: int, seed: int, *, strata: Any = None, groups: Any = None
) -> Indices:
    """A random fold for each row. Each stratum is spread evenly, and no group is divided."""
    if strata is None and groups is None:
        return shuffled_folds(folds, seed, 0, rows)
    unit = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(unit)
    if folds > len(sizes):
        raise InputError(f"cv asks for {folds} folds of only {len(sizes)} groups. Use fewer folds.")
    stratum = np.zeros_like(sizes)
    if strata is not None:
        stratum[unit] = np.unique(strata, return_inverse=True)[1]
    turn = np.argsort(np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, stratum)))
    if groups is None:
        return turn % folds
    turn %= 2 * folds  # Largest first, there and back again, which evens out the folds.
    return np.minimum(turn, 2 * folds - 1 - turn)[unit]


def shuffled_folds(folds: int, seed: int, start: int, stop: int) -> Indices:
    """The folds of the rows from `start`, a multiple of `BLOCK`, to another or the table's end."""
    blocks = [
        first + np.random.default_rng([seed, first]).permutation(min(BLOCK, stop - first))
        for first in range(start, stop, BLOCK)
    ]
    return np.concatenate([np.arange(0), *blocks]) % folds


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
