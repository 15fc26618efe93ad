"""The mean loss of a linear model on a table of data."""

import math
from typing import Any

import numpy as np

from ..checks import Array, InputError, Values, check_kind
from ..data import as_floats, as_offset, as_sparse, as_weights, is_sparse
from ..design.labels import weighted_targets
from ..losses import Loss, Squared
from .base import MeanOverRows, twin

BLOCK = 8192  # So many scores of each run stay in the cache.
MOST_HESSIAN_WEIGHTS = 10_000  # Their Hessian takes 800 MB.


class LinearModel(MeanOverRows):
    """mean loss(w·x + b + offset, y), as a function of one flat vector: the weights w, then b.

    With K classes the vector holds K such blocks, one after another. `size` is its length.
    X may be sparse, and `sample_weight` weights the mean.
    """

    vectorised = True

    def __init__(
        self,
        X: Any,
        y: Any,
        loss: Loss | None = None,
        *,
        fit_intercept: bool = True,
        sample_weight: Any = None,
        offset: Any = None,
    ) -> None:
        X = as_sparse(X) if is_sparse(X) else as_floats("X", X, ndim=2)
        loss = Squared() if loss is None else check_kind("loss", loss, Loss, "Squared()")
        weights = as_weights(sample_weight, X.shape[0])
        targets, self.classes = weighted_targets(y, loss, X.shape[0], weights)
        weights = None if weights is None else weights / weights.mean()
        offset = None if offset is None else as_offset(offset, targets.shape)
        penalised = np.ones(X.shape[1])
        self._hold(_with_ones(X) if fit_intercept else X, targets, loss, penalised, weights, offset)

    @classmethod
    def of(cls, *checked: Any) -> "LinearModel":
        """The model of parts that are already in the form that `_hold` takes."""
        model = cls.__new__(cls)
        model._hold(*checked)
        return model

    def _hold(
        self,
        X: Any,
        y: Array,
        loss: Loss,
        penalty_factors: Array,
        weights: Array | None,
        offset: Array | None,
    ) -> None:
        """X is any matrix that has `@`, with the intercept's column. The weights' mean is 1."""
        self.X, self.y, self.weights, self.offset = X, y, weights, offset
        self.loss, self.convex, self.penalty_factors = loss, loss.convex, penalty_factors
        self.rows, self.features = X.shape[0], len(penalty_factors)
        self.shape = (*y.shape[:-1], X.shape[1])
        self.size = math.prod(self.shape)

    def __repr__(self) -> str:
        return f"LinearModel({self.rows:,} rows, {self.features:,} columns, {self.loss})"

    @property
    def rows_at_once(self) -> int:
        return min(self.rows, max(BLOCK * self.shape[-1] // self.size, self.shape[-1]))

    def scores(self, w: Array) -> Array:
        """Each row's score, with shape ([classes,] runs, rows)."""
        points = w.reshape(*self.shape, -1).swapaxes(-1, -2)
        scores: Array = (self.X @ points.reshape(-1, self.shape[-1]).T).T
        scores = scores.reshape(*points.shape[:-1], -1)
        return scores if self.offset is None else scores + self.offset[..., None, :]

    def costs(self, w: Array) -> Array:
        """Each row's loss, with shape (runs, rows)."""
        return np.asarray(self.loss.value(self.scores(w), self.y[..., None, :]))

    def value(self, w: Array) -> Values:
        total: Values = 0.0
        for part in self.parts():
            total += part.weighted(part.costs(w)).sum(axis=-1)
        return (total / self.rows).reshape(w.shape[1:])

    def gradient(self, w: Array) -> Array:
        total: Values = 0.0
        for part in self.parts():
            slopes = part.weighted(self.loss.slope(part.scores(w), part.y[..., None, :]))
            total += slopes.reshape(-1, part.rows) @ part.X
        by_class = total.reshape(*self.shape[:-1], -1, self.shape[-1])
        gradient: Array = by_class.swapaxes(-1, -2).reshape(w.shape)
        return gradient / self.rows

    def hessian(self, w: Array) -> Array:
        if self.size > MOST_HESSIAN_WEIGHTS:
            raise InputError(
                f"A Hessian of {self.size:,} weights is too large: the limit is "
                f"{MOST_HESSIAN_WEIGHTS:,}. Use an optimizer that needs none, such as Adam."
            )
        total: Values = 0.0
        for part in self.parts(max(256, 2**20 // self.size)):
            X = part.X if isinstance(part.X, np.ndarray) else part.X.toarray()
            curvatures = part.weighted(self.loss.hessian(part.scores(w), part.y[..., None, :]))
            total += (X.T * curvatures[..., None, :]) @ X  # For each pair of classes, and run.
        return np.reshape(total.transpose(0, 3, 1, 4, 2), (self.size, *w.shape)) / self.rows

    def weighted(self, values: Array) -> Array:
        return values if self.weights is None else values * self.weights

    def penalty_mask(self, size: int) -> Array:
        if size != self.size:
            raise InputError(
                f"The start has {size} numbers, but this model has {self.size}, intercepts "
                f"included. Try np.zeros({self.size})."
            )
        mask = np.zeros(self.shape)
        mask[..., : self.features] = self.penalty_factors
        return mask.ravel()

    def subset(self, rows: Any) -> "LinearModel":
        """The same model on some of the rows.

        They keep their weights, so that a random batch's gradient is right on average.
        """
        part = twin(self)
        part.X, part.y = self.X[rows], self.y[..., rows]
        part.rows = part.X.shape[0]
        part.weights = None if self.weights is None else self.weights[rows]
        part.offset = None if self.offset is None else self.offset[..., rows]
        return part


def _with_ones(X: Any) -> Any:
    ones = np.ones((X.shape[0], 1))
    if not is_sparse(X):
        return np.hstack([X, ones])
    from scipy.sparse import csr_array, hstack

    return hstack([X, csr_array(ones)], format="csr")
