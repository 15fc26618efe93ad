"""Dask arrays and DataFrames, reduced in one pass to triangles whose size ignores the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..checks import Array, InputError
from ..data import as_floats, as_targets
from ..losses import Loss, Squared
from ..splits import DECK, as_splits, check_folds, deal
from .sample import Indices, Rows, Sample, check_squares, triangle_of

Picker: TypeAlias = Callable[[int], Sequence[Indices]]
"""From a chunk's length to its rows in each part of the data."""

FAN_IN = 8


@dataclass(frozen=True)
class Triangle:
    """R of the QR factorisation of [1, X − origin, y − origin], for `count` rows."""

    count: int
    origin: Array
    r: Array


class Stretch(NamedTuple):
    """Rows that follow each other, from row number `start` on."""

    start: int
    X: Array
    y: Array


class TriangleSample(Sample):
    """Rows known only by their triangle. Its first row holds the means, and the rest is centred."""

    def __init__(self, triangle: Triangle) -> None:
        self.count, r = triangle.count, triangle.r
        self.mean = triangle.origin + r[0, 1:] / r[0, 0]
        self._columns = np.vstack([r[1:, 1:], np.zeros(len(self.mean))]).T
        with np.errstate(over="ignore", invalid="ignore"):
            self.covariance = self._columns @ self._columns.T / self.count
        self.variance = self.covariance.diagonal()
        check_squares(self.variance)

    def columns(self) -> Array:
        return self._columns

    def mean_losses(self, weights: Array, intercepts: Array) -> Array:
        """The mean squared error of each model on these rows."""
        errors = weights @ self._columns[:-1] - self._columns[-1]
        bias = weights @ self.mean[:-1] + intercepts - self.mean[-1]
        losses: Array = np.vecdot(errors, errors) / self.count + bias**2
        return losses


def is_chunked(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__")


def summarize_chunks(X: Any, y: Any, loss: Loss) -> TriangleSample:
    chunks, _ = _pair(X, y, loss)
    return _sample(_reduce(_factor_all(chunks, [_everything] * len(chunks))))


def split_chunks(
    X: Any, y: Any, loss: Loss, cv: Any, seed: int, groups: Any
) -> tuple[TriangleSample, list[tuple[TriangleSample, TriangleSample]]]:
    """All the rows, and the training and test rows of each split."""
    chunks, lengths = _pair(X, y, loss)
    if np.isscalar(cv) and groups is None:
        folds = check_folds(cv, np.inf if lengths is None else sum(lengths))
        if lengths is None:
            level = _factor_by_decks(chunks, folds, seed)
        else:
            starts = np.cumsum([0, *lengths[:-1]]).tolist()
            pickers = [partial(_folds, folds, seed, sum(lengths), start) for start in starts]
            level = _factor_all(chunks, pickers)
        parts = _reduce(level)
        whole = _sample(parts)
        check_folds(cv, whole.count)
        others = (parts[:k] + parts[k + 1 :] for k in range(folds))
        return whole, [(_sample(o), _sample([p])) for o, p in zip(others, parts, strict=True)]

    import dask

    if lengths is None:
        lengths = dask.compute(*(dask.delayed(len)(target) for _, target in chunks))
    starts = np.cumsum([0, *lengths]).tolist()
    splits = as_splits(cv, starts[-1], seed=seed, groups=groups)
    sets = [np.sort(rows) for split in splits for rows in split]
    given = [
        partial(_given, [s[slice(*np.searchsorted(s, [a, b]))] - a for s in sets])
        for a, b in pairwise(starts)
    ]
    whole, *samples = (_sample([part]) for part in _reduce(_factor_all(chunks, given)))
    return whole, list(zip(samples[::2], samples[1::2], strict=True))


def _pair(X: Any, y: Any, loss: Loss) -> tuple[list[tuple[Any, Any]], Sequence[int] | None]:
    """Matching lazy chunks of X and y, and their lengths if Dask knows them."""
    import dask.array as da

    if not isinstance(loss, Squared):
        raise InputError("Dask input takes the squared loss only. Pass X.compute() for others.")
    y = y if is_chunked(y) else da.from_array(as_floats("y", y, ndim=1))
    if X.ndim != 2 or y.ndim != 1:
        raise InputError(f"X must have 2 axes and y 1, but they have {X.ndim} and {y.ndim}.")
    lengths = None
    if isinstance(X, da.Array):
        X = X.rechunk({1: -1})
        if not np.isnan(X.shape[0]):
            lengths = X.chunks[0]
            if isinstance(y, da.Array) and not np.isnan(y.shape[0]):
                if len(X) != len(y):
                    raise InputError(f"X has {len(X)} rows but y has {len(y)}. They must match.")
                y = y.rechunk((lengths,))
    # Optimising X and y apart would read a source that they share twice.
    left, right = (list(np.ravel(part.to_delayed(optimize_graph=False))) for part in (X, y))
    if len(left) != len(right):
        raise InputError(
            f"X has {len(left)} chunks but y has {len(right)}. Take both from one Dask DataFrame, "
            "or pass Dask arrays of known chunk sizes."
        )
    return list(zip(left, right, strict=True)), lengths


def _factor_all(chunks: list[tuple[Any, Any]], pickers: Sequence[Picker]) -> list[Any]:
    from dask import delayed

    return [delayed(_factor)(*chunk, pick) for chunk, pick in zip(chunks, pickers, strict=True)]


def _factor_by_decks(chunks: list[tuple[Any, Any]], folds: int, seed: int) -> list[Any]:
    """Deal chunks of unknown length to the same folds as in memory, with no pass to count them.

    Only a whole deck can be shuffled, so each chunk hands the rows left over to the next.
    """
    from dask import delayed

    level, left = [], None
    for chunk in chunks:
        level.append(delayed(_factor_decks)(left, *chunk, folds, seed, chunk is chunks[-1]))
        left = delayed(_left_over)(left, *chunk)
    return level


def _joined(left: Stretch | None, X: Any, y: Any) -> Stretch:
    X, y = _numbers(X, y)
    if left is None:
        return Stretch(0, X, y)
    return Stretch(left.start, np.concatenate([left.X, X]), np.concatenate([left.y, y]))


def _left_over(left: Stretch | None, X: Any, y: Any) -> Stretch:
    start, X, y = _joined(left, X, y)
    whole = len(X) - len(X) % DECK
    return Stretch(start + whole, X[whole:].copy(), y[whole:].copy())


def _factor_decks(
    left: Stretch | None, X: Any, y: Any, folds: int, seed: int, last: bool
) -> list[Triangle | None]:
    start, X, y = _joined(left, X, y)
    count = len(X) if last else len(X) - len(X) % DECK
    return _factor(X[:count], y[:count], partial(_folds, folds, seed, start + count, start))


def _reduce(level: list[Any]) -> list[Triangle | None]:
    from dask import delayed

    while len(level) > 1:
        level = [delayed(_merge_parts)(level[i : i + FAN_IN]) for i in range(0, len(level), FAN_IN)]
    parts: list[Triangle | None] = level[0].compute()
    return parts


def _numbers(X: Any, y: Any) -> tuple[Array, Array]:
    if len(X) == len(y) == 0:
        return np.empty(X.shape), np.empty(0)
    return as_floats("A chunk of X", X, ndim=2), as_targets(y, Squared(), len(X))[0]


def _factor(X: Any, y: Any, pick: Picker) -> list[Triangle | None]:
    """One chunk's triangle for each part, or None where it has no rows of that part."""
    X, y = _numbers(X, y)
    return [_triangle(Rows(X, y, index)) if len(index) else None for index in pick(len(X))]


def _triangle(rows: Rows) -> Triangle:
    origin, r = rows.origin(), np.zeros((0, rows.features + 2))
    for X, y in rows.blocks():
        block = np.column_stack([np.ones(len(X)), X - origin[:-1], y - origin[-1]])
        r = triangle_of(np.vstack([r, block]))
    return Triangle(rows.count, origin, r)


def _merge_parts(chunks: list[list[Triangle | None]]) -> list[Triangle | None]:
    return [_merge(part) for part in zip(*chunks, strict=True)]


def _merge(triangles: Sequence[Triangle | None]) -> Triangle | None:
    present = [triangle for triangle in triangles if triangle is not None]
    if not present:
        return None
    origin = present[0].origin
    moved = [t.r + t.r[:, :1] * np.append(0, t.origin - origin) for t in present]
    return Triangle(sum(t.count for t in present), origin, triangle_of(np.vstack(moved)))


def _sample(triangles: Sequence[Triangle | None]) -> TriangleSample:
    merged = _merge(triangles)
    if merged is None:
        raise InputError("X, or one of its folds, has no rows. Use fewer folds or more rows.")
    return TriangleSample(merged)


def _everything(length: int) -> list[Indices]:
    return [np.arange(length)]


def _given(sets: list[Indices], length: int) -> list[Indices]:
    return [np.arange(length), *sets]


def _folds(folds: int, seed: int, rows: int, start: int, length: int) -> list[Indices]:
    dealt = deal(rows, folds, seed, start, start + length)
    return [np.flatnonzero(dealt == k) for k in range(folds)]
