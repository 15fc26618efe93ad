"""The mean loss of a linear model on a table of data."""

import math
from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np

from ..checks import Array, InputError, Values, check_kind
from ..data import as_floats
from ..design.labels import as_targets
from ..losses import Loss, Squared
from .base import Objective


class LinearModel(Objective):
    """mean loss(w·x + b, y), as a function of one flat vector: the weights w, then b.

    With K classes the vector holds K such blocks, one after another. `size` is its length.
    """

    vectorised = True

    def __init__(
        self, X: Any, y: Any, loss: Loss | None = None, *, fit_intercept: bool = True
    ) -> None:
        X = as_floats("X", X, ndim=2)
        loss = Squared() if loss is None else check_kind("loss", loss, Loss, "Squared()")
        targets, self.classes = as_targets(y, loss, len(X))
        self._hold(X, targets, loss, fit_intercept)

    @classmethod
    def of(cls, X: Array, targets: Array, loss: Loss, fit_intercept: bool) -> "LinearModel":
        """The model of rows that are already checked, and targets in the form that `loss` takes."""
        model = cls.__new__(cls)
        model._hold(X, targets, loss, fit_intercept)
        return model

    def _hold(self, X: Array, targets: Array, loss: Loss, fit_intercept: bool) -> None:
        self.loss, self.convex, self.y = loss, loss.convex, targets
        self.rows, self.features = X.shape
        self.X = np.column_stack([X, np.ones(self.rows)]) if fit_intercept else X
        self.shape = (*targets.shape[:-1], self.X.shape[1])
        self.size = math.prod(self.shape)

    def __repr__(self) -> str:
        return f"LinearModel({self.rows:,} rows, {self.features:,} columns, {self.loss})"

    def scores(self, w: Array) -> Array:
        """Each row's score, with shape ([classes,] rows, runs)."""
        scores: Array = self.X @ w.reshape(*self.shape, -1)
        return scores

    def value(self, w: Array) -> Values:
        losses = self.loss.value(self.scores(w), self.y[..., None])
        return losses.mean(axis=0).reshape(w.shape[1:])

    def gradient(self, w: Array) -> Array:
        slopes: Array = self.loss.slope(self.scores(w), self.y[..., None])
        total: Array = self.X.T @ slopes
        return total.reshape(w.shape) / self.rows

    def hessian(self, w: Array) -> Array:
        curvatures = self.loss.hessian(self.scores(w), self.y[..., None])
        # Xᵀ diag(curvature) X for each run and pair of classes.
        blocks: Array = (self.X.T * np.moveaxis(curvatures, -1, 0)[..., None, :]) @ self.X
        return blocks.transpose(1, 3, 2, 4, 0).reshape(self.size, *w.shape) / self.rows

    def penalty_mask(self, size: int) -> Array:
        if size != self.size:
            raise InputError(
                f"The start has {size} numbers, but this model has {self.size}, intercepts "
                f"included. Try np.zeros({self.size})."
            )
        mask = np.zeros(self.shape)
        mask[..., : self.features] = 1
        return mask.ravel()

    def subset(self, rows: Any) -> "LinearModel":
        """The same model on some of the rows."""
        part = copy(self)
        part.X, part.y, part.rows = self.X[rows], self.y[..., rows], len(rows)
        return part

    def batches(self, batch_size: int, seed: int) -> Iterator["LinearModel"]:
        rng = np.random.default_rng(seed)
        while True:
            order = rng.permutation(self.rows)
            for first in range(0, self.rows, batch_size):
                yield self.subset(order[first : first + batch_size])
