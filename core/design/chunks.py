"""Dask arrays and DataFrames, reduced in one pass to R factors whose size ignores the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..checks import Array, Indices, InputError, check_number
from ..data import as_floats, as_row_values, check_not_negative, check_squares
from ..losses import Loss
from ..splits import BLOCK, as_splits, check_folds, shuffled_folds
from .matrix import Design, r_factor
from .summary import Summary

FAN_IN = 8


@dataclass(frozen=True)
class RFactor:
    """R of the QR factorisation of [1, X − origin, y − origin], for `count` rows.

    Each row is multiplied by the root of its weight, and those of weight 0 do not count.
    """

    count: int
    origin: Array
    r: Array


class Stretch(NamedTuple):
    """Rows that follow each other, from row number `start` on. `sides` is as `_sides` gives it."""

    start: int
    X: Array
    sides: Array


class SummarisedDesign(Design):
    """Rows known only by their R factors. R's first row holds the means, and the rest is centred.

    That serves least squares, and no other loss.
    """

    has_rows = False

    def __init__(self, parts: Sequence[RFactor | None], options: tuple[bool, bool]) -> None:
        if (whole := _merge(parts)) is None:
            raise InputError(
                "X, or one of its folds, has no rows with a weight above zero. "
                "Use fewer folds or more rows."
            )
        centred = np.vstack([whole.r[1:, 1:], np.zeros(len(whole.origin))])
        centred *= np.sqrt(whole.count) / abs(whole.r[0, 0])  # The weights now average 1.
        super().__init__(centred[:, :-1], centred[:, -1], *options)
        mean = whole.origin + whole.r[0, 1:] / whole.r[0, 0]
        self.count = whole.count
        products = np.diag(np.full(self.features + 2, float(whole.count)))
        with np.errstate(over="ignore", invalid="ignore"):
            products[:-1, :-1] = centred.T @ centred
        check_squares(products.diagonal())
        self.summary = Summary(mean, products)
        self.centred = self.moments, centred.T

    def squared_errors(self, weights: Array, intercepts: Array, compiled: bool) -> Array:
        errors, mean = weights @ self.X.T - self.y, self.moments.mean
        bias = weights @ mean[:-1] + intercepts - mean[-1]
        return np.asarray(np.vecdot(errors, errors) / self.count + bias**2)


def is_chunked(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__")


def factor_chunks(
    X: Any, y: Any, loss: Loss, sample_weight: Any = None, offset: Any = None
) -> list[RFactor | None]:
    from dask import delayed

    chunks = _pair(X, y, loss, sample_weight, offset)
    return _reduce([delayed(_factor)(*chunk, [None]) for chunk in chunks])


def split_chunks(
    X: Any, y: Any, loss: Loss, cv: Any, seed: int, groups: Any, sample_weight: Any, offset: Any
) -> list[list[RFactor | None]]:
    """The factors of all the rows, and then of each split's training rows and test rows."""
    from dask import compute, delayed

    chunks = _pair(X, y, loss, sample_weight, offset)
    if np.isscalar(cv) and groups is None:
        rows = X.shape[0] if isinstance(X.shape[0], int) else np.inf
        # Only a whole block can be shuffled, so each chunk hands its last rows on to the next.
        folds, level, left = check_folds(cv, rows), [], None
        for chunk in chunks:
            level.append(delayed(_factor_folds)(left, *chunk, folds, seed, chunk is chunks[-1]))
            left = delayed(_left_over)(left, *chunk)
        parts = _reduce(level)
        if any(parts):  # With no rows at all, SummarisedDesign has the better message.
            check_folds(cv, sum(part.count for part in parts if part))
        sides = ((parts[:k] + parts[k + 1 :], [parts[k]]) for k in range(folds))
        return [parts, *(side for split in sides for side in split)]

    targets = compute(*(sides[:, 0] for _, sides in chunks))  # A splitter may go by y.
    starts = np.cumsum([0, *map(len, targets)]).tolist()
    splits = as_splits(cv, starts[-1], seed=seed, y=np.concatenate(targets), groups=groups)
    sets = [np.sort(rows) for split in splits for rows in split]
    level = []
    for chunk, (a, b) in zip(chunks, pairwise(starts), strict=True):
        own = [rows[slice(*np.searchsorted(rows, [a, b]))] - a for rows in sets]
        level.append(delayed(_factor)(*chunk, [None, *own]))
    return [[part] for part in _reduce(level)]


def _pair(X: Any, y: Any, loss: Loss, weights: Any, offset: Any) -> list[tuple[Any, Any]]:
    """Matching lazy chunks of X and of its `_sides`."""
    import dask.array as da
    from dask import delayed

    if not loss.least_squares:
        raise InputError("Dask input takes the squared loss only. Pass X.compute() for others.")
    if np.isscalar(weights):  # Equal weights change nothing.
        check_number("sample_weight", weights, above=0)
        weights = None
    X = X.rechunk({1: -1}) if isinstance(X, da.Array) and X.ndim == 2 else X
    targets = _chunks_like(X, "y", y)
    others = (
        [None] * len(targets) if values is None else _chunks_like(X, name, values)
        for name, values in (("sample_weight", weights), ("offset", offset))
    )
    return list(zip(_lazy_chunks(X), map(delayed(_sides), targets, *others), strict=True))


def _lazy_chunks(table: Any) -> list[Any]:
    # Optimising X and y apart would read a source that they share twice.
    return list(np.ravel(table.to_delayed(optimize_graph=False)))


def _chunks_like(X: Any, name: str, values: Any) -> list[Any]:
    """One number for each row, divided as X is."""
    import dask.array as da

    values = values if is_chunked(values) else da.from_array(as_floats(name, values, ndim=1))
    if X.ndim != 2 or values.ndim != 1:
        raise InputError(
            f"X must have 2 axes and {name} 1, but they have {X.ndim} and {values.ndim}."
        )
    arrays = isinstance(X, da.Array) and isinstance(values, da.Array)
    if arrays and not np.isnan(X.shape[0] + values.shape[0]):
        if len(X) != len(values):
            raise InputError(f"X has {len(X)} rows but {name} has {len(values)}. They must match.")
        values = values.rechunk(X.chunks[:1])
    if X.npartitions != values.npartitions:
        raise InputError(
            f"X has {X.npartitions} chunks but {name} has {values.npartitions}. Take both from one "
            "Dask DataFrame, or pass Dask arrays of known chunk sizes."
        )
    return _lazy_chunks(values)


def _sides(y: Any, weights: Any, offset: Any) -> Array:
    """A chunk's y, weights and offsets, as three columns."""
    sides = np.tile([0.0, 1.0, 0.0], (len(y), 1))
    for i, (name, values) in enumerate(
        {"y": y, "sample_weight": weights, "offset": offset}.items()
    ):
        if values is not None and len(y):
            sides[:, i] = as_row_values(name, values, len(y))
    if len(y):
        check_not_negative("In a chunk, sample_weight", sides[:, 1])
    return sides


def _numbers(X: Any, sides: Array) -> Array:
    if len(X) != len(sides):
        raise InputError(f"X has {len(X)} rows but y has {len(sides)}. They must match.")
    return as_floats("A chunk of X", X, ndim=2) if len(X) else np.empty(X.shape)


def _joined(left: Stretch | None, X: Any, sides: Array) -> Stretch:
    X = _numbers(X, sides)
    if left is None:
        return Stretch(0, X, sides)
    return Stretch(left.start, np.concatenate([left.X, X]), np.concatenate([left.sides, sides]))


def _left_over(left: Stretch | None, X: Any, sides: Array) -> Stretch:
    start, X, sides = _joined(left, X, sides)
    whole = len(X) - len(X) % BLOCK
    return Stretch(start + whole, X[whole:].copy(), sides[whole:].copy())


def _factor_folds(
    left: Stretch | None, X: Any, sides: Array, folds: int, seed: int, last: bool
) -> list[RFactor | None]:
    start, X, sides = _joined(left, X, sides)
    fold = shuffled_folds(folds, seed, start, start + len(X) - (0 if last else len(X) % BLOCK))
    return _factor(X, sides, [np.flatnonzero(fold == k) for k in range(folds)])


def _factor(X: Any, sides: Array, parts: Sequence[Indices | None]) -> list[RFactor | None]:
    """One chunk's factor for each set of its rows. None stands for all of them."""
    y, weights, offset = sides.T
    design = Design(_numbers(X, sides), y - offset, weights=weights)
    chosen = (np.arange(len(y)) if rows is None else rows for rows in parts)
    return [_factor_rows(design, rows[weights[rows] > 0], weights) for rows in chosen]


def _factor_rows(design: Design, rows: Indices, weights: Array) -> RFactor | None:
    if not len(rows):
        return None
    design = design.subset(rows)
    origin, r = design.origin(), np.zeros((0, design.features + 2))
    for part, X, y in design.blocks():
        block = np.column_stack([np.ones(len(X)), X - origin[:-1], y - origin[-1]])
        r = r_factor(np.vstack([r, block * np.sqrt(weights[rows[part], None])]))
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
