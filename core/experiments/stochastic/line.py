"""The fit that the lessons share: a straight line y = w·x + b through noisy rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checks import Array
from ...descent import RUNAWAY
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ...solvers.least_squares import least_squares
from ..batched import run_batched

TRUTH = np.array([1.5, 1.0])
START = np.array([-1.5, 2.0])


@dataclass(frozen=True)
class Line:
    rows: int = 100
    noise: float = 0.5
    seed: int = 0

    @cached_property
    def model(self) -> LinearModel:
        x, error = np.random.default_rng(self.seed).standard_normal((2, self.rows))
        x += 0.8  # Off centre, so that the bowl is an oval, as real ones are.
        return LinearModel(x[:, None], TRUTH[0] * x + TRUTH[1] + self.noise * error)

    @cached_property
    def best(self) -> Array:
        """The w and b of least training error."""
        return np.append(*least_squares(self.model.X[:, :1], self.model.y))

    @cached_property
    def excess(self) -> LinearModel:
        """The training error less its least value. The bowl is quadratic, so two rows carry it."""
        root = np.linalg.cholesky(self.model.hessian(self.best)).T
        return LinearModel(root, root @ self.best, fit_intercept=False)

    def gaps(self, weights: Array) -> Array:
        """`excess` at weights of shape (..., 2)."""
        return np.reshape(self.excess.value(weights.reshape(-1, 2).T), weights.shape[:-1])

    def row_gradients(self, w: Array) -> Array:
        """Each row's own gradient, 2 (w·x + b − y) (x, 1). Their mean is the true gradient."""
        model = self.model
        return np.asarray(model.loss.slope(model.X @ w, model.y)[:, None] * model.X)

    def variance_share(self, batch_size: ArrayLike) -> Array:
        """The variance of a batch's mean, as a share of one row's."""
        m, n = np.minimum(batch_size, self.rows), self.rows
        return np.asarray((n - m) / (n - 1) / m)  # Under 1/m, since no row is in a batch twice.

    def gradient_variance(self, w: Array, batch_size: ArrayLike) -> Array:
        """The mean squared distance of a batch's gradient from the true one."""
        return np.asarray(self.row_gradients(w).var(axis=0).sum() * self.variance_share(batch_size))


def train(
    model: LinearModel,
    rate: float,
    steps: int,
    batch_size: int,
    start: ArrayLike = START,
    **options: Any,
) -> Array:
    """The weights of stochastic gradient descent: shape (steps + 1, 2)."""
    (weights,) = run_batched(
        model,
        np.reshape(start, (2, 1)),
        GradientDescent(rate),
        np.arange(steps + 1),
        batch_size=batch_size,
        **options,
    ).T
    return until_divergence(weights)


def until_divergence(weights: Array) -> Array:
    """Runs of shape (..., steps, 2), each NaN from the step at which it explodes."""
    with np.errstate(all="ignore"):
        sound = np.logical_and.accumulate((weights**2).sum(axis=-1) < RUNAWAY, axis=-1)
    return np.where(sound[..., None], weights, np.nan)


def means_up_to(values: Array, steps: NDArray[np.int64]) -> Array:
    """For each of `steps`, the mean over the last axis since the one before, or since 0."""
    firsts = np.append(0, steps[:-1] + 1)
    return np.asarray(np.add.reduceat(values, firsts, axis=-1) / (steps - firsts + 1))
