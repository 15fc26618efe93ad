"""Dask arrays and DataFrames, reduced in one pass to R factors whose size ignores the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..checks import Array, Indices, InputError
from ..data import as_floats, check_squares
from ..losses import Loss, Squared
from ..splits import BLOCK, as_splits, check_folds, shuffled_folds
from .labels import as_targets
from .matrix import Design, r_factor
from .summary import Summary

FAN_IN = 8


@dataclass(frozen=True)
class RFactor:
    """R of the QR factorisation of [1, X − origin, y − origin], for `count` rows."""

    count: int
    origin: Array
    r: Array


class Stretch(NamedTuple):
    """Rows that follow each other, from row number `start` on."""

    start: int
    X: Array
    y: Array


class SummarisedDesign(Design):
    """Rows known only by their R factors. R's first row holds the means, and the rest is centred.

    That serves least squares, and no other loss.
    """

    has_rows = False

    def __init__(self, parts: Sequence[RFactor | None], options: tuple[bool, bool]) -> None:
        if (whole := _merge(parts)) is None:
            raise InputError("X, or one of its folds, has no rows. Use fewer folds or more rows.")
        centred = np.vstack([whole.r[1:, 1:], np.zeros(len(whole.origin))])
        super().__init__(centred[:, :-1], centred[:, -1], *options)
        mean = whole.origin + whole.r[0, 1:] / whole.r[0, 0]
        self.count, self.centred = whole.count, (mean, centred.T)
        products = np.diag(np.full(self.features + 2, float(whole.count)))
        with np.errstate(over="ignore", invalid="ignore"):
            products[:-1, :-1] = centred.T @ centred
        check_squares(products.diagonal())
        self.summary = Summary(mean, products)

    def squared_errors(self, weights: Array, intercepts: Array, compiled: bool) -> Array:
        errors, mean = weights @ self.X.T - self.y, self.moments.mean
        bias = weights @ mean[:-1] + intercepts - mean[-1]
        return np.asarray(np.vecdot(errors, errors) / self.count + bias**2)


def is_chunked(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__")


def factor_chunks(X: Any, y: Any, loss: Loss) -> list[RFactor | None]:
    from dask import delayed

    return _reduce([delayed(_factor)(*chunk, [None]) for chunk in _pair(X, y, loss)])


def split_chunks(
    X: Any, y: Any, loss: Loss, cv: Any, seed: int, groups: Any
) -> list[list[RFactor | None]]:
    """The factors of all the rows, and then of each split's training rows and test rows."""
    from dask import compute, delayed

    chunks = _pair(X, y, loss)
    if np.isscalar(cv) and groups is None:
        rows = X.shape[0] if isinstance(X.shape[0], int) else np.inf
        # Only a whole block can be shuffled, so each chunk hands its last rows on to the next.
        folds, level, left = check_folds(cv, rows), [], None
        for chunk in chunks:
            level.append(delayed(_factor_folds)(left, *chunk, folds, seed, chunk is chunks[-1]))
            left = delayed(_left_over)(left, *chunk)
        parts = _reduce(level)
        check_folds(cv, sum(part.count for part in parts if part))
        sides = ((parts[:k] + parts[k + 1 :], [parts[k]]) for k in range(folds))
        return [parts, *(side for split in sides for side in split)]

    targets = compute(*(target for _, target in chunks))  # A splitter may go by their values.
    starts = np.cumsum([0, *map(len, targets)]).tolist()
    splits = as_splits(cv, starts[-1], seed=seed, y=np.concatenate(targets), groups=groups)
    sets = [np.sort(rows) for split in splits for rows in split]
    level = []
    for chunk, (a, b) in zip(chunks, pairwise(starts), strict=True):
        own = [rows[slice(*np.searchsorted(rows, [a, b]))] - a for rows in sets]
        level.append(delayed(_factor)(*chunk, [None, *own]))
    return [[part] for part in _reduce(level)]


def _pair(X: Any, y: Any, loss: Loss) -> list[tuple[Any, Any]]:
    """Matching lazy chunks of X and y."""
    import dask.array as da

    if not loss.least_squares:
        raise InputError("Dask input takes the squared loss only. Pass X.compute() for others.")
    y = y if is_chunked(y) else da.from_array(as_floats("y", y, ndim=1))
    if X.ndim != 2 or y.ndim != 1:
        raise InputError(f"X must have 2 axes and y 1, but they have {X.ndim} and {y.ndim}.")
    if isinstance(X, da.Array):
        X = X.rechunk({1: -1})
        if isinstance(y, da.Array) and not np.isnan(X.shape[0] + y.shape[0]):
            if len(X) != len(y):
                raise InputError(f"X has {len(X)} rows but y has {len(y)}. They must match.")
            y = y.rechunk(X.chunks[:1])
    # Optimising X and y apart would read a source that they share twice.
    left, right = (list(np.ravel(part.to_delayed(optimize_graph=False))) for part in (X, y))
    if len(left) != len(right):
        raise InputError(
            f"X has {len(left)} chunks but y has {len(right)}. Take both from one Dask DataFrame, "
            "or pass Dask arrays of known chunk sizes."
        )
    return list(zip(left, right, strict=True))


def _numbers(X: Any, y: Any) -> tuple[Array, Array]:
    if len(X) == len(y) == 0:
        return np.empty(X.shape), np.empty(0)
    return as_floats("A chunk of X", X, ndim=2), as_targets(y, Squared(), len(X))[0]


def _joined(left: Stretch | None, X: Any, y: Any) -> Stretch:
    X, y = _numbers(X, y)
    if left is None:
        return Stretch(0, X, y)
    return Stretch(left.start, np.concatenate([left.X, X]), np.concatenate([left.y, y]))


def _left_over(left: Stretch | None, X: Any, y: Any) -> Stretch:
    start, X, y = _joined(left, X, y)
    whole = len(X) - len(X) % BLOCK
    return Stretch(start + whole, X[whole:].copy(), y[whole:].copy())


def _factor_folds(
    left: Stretch | None, X: Any, y: Any, folds: int, seed: int, last: bool
) -> list[RFactor | None]:
    start, X, y = _joined(left, X, y)
    fold = shuffled_folds(folds, seed, start, start + len(X) - (0 if last else len(X) % BLOCK))
    return _factor(X, y, [np.flatnonzero(fold == k) for k in range(folds)])


def _factor(X: Any, y: Any, parts: Sequence[Indices | None]) -> list[RFactor | None]:
    """One chunk's factor for each set of its rows. None stands for all of them."""
    design = Design(*_numbers(X, y))
    return [_factor_rows(design if rows is None else design.subset(rows)) for rows in parts]


def _factor_rows(design: Design) -> RFactor | None:
    if not design.count:
        return None
    origin, r = design.origin(), np.zeros((0, design.features + 2))
    for _, X, y in design.blocks():
        block = np.column_stack([np.ones(len(X)), X - origin[:-1], y - origin[-1]])
        r = r_factor(np.vstack([r, block]))
    return RFactor(design.count, origin, r)


def _reduce(level: list[Any]) -> list[RFactor | None]:
    from dask import delayed

    merge = delayed(lambda chunks: [_merge(part) for part in zip(*chunks, strict=True)])
    while len(level) > 1:
        level = [merge(level[i : i + FAN_IN]) for i in range(0, len(level), FAN_IN)]
    return list(level[0].compute())


def _merge(parts: Sequence[RFactor | None]) -> RFactor | None:
    present = [part for part in parts if part]
    if not present:
        return None
    origin = present[0].origin
    moved = [part.r + part.r[:, :1] * np.append(0, part.origin - origin) for part in present]
    return RFactor(sum(part.count for part in present), origin, r_factor(np.vstack(moved)))
