"""The fit that the lessons share: a straight line y = w·x + b through noisy rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...descent import RUNAWAY
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ...schedules import Schedule
from ...solvers.least_squares import least_squares
from ..crowd import run_crowd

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


@dataclass(frozen=True)
class SideBySide(Schedule):
    """One schedule for each of several runs, which can then share their batches."""

    schedules: tuple[Schedule, ...]

    def share(self, t: Array, steps: int) -> Array:
        return np.column_stack([schedule.share(t, steps) for schedule in self.schedules])


def train(
    model: LinearModel,
    rates: Sequence[float],
    steps: int,
    batch_size: int,
    seed: int = 0,
    schedule: Schedule | None = None,
) -> Array:
    """A run from `START` for each rate: shape (runs, steps + 1, 2). One that explodes turns NaN."""
    starts = np.tile(START[:, None], len(rates))
    weights = run_crowd(
        model,
        starts,
        GradientDescent(1.0),
        np.arange(steps + 1),
        lr=np.array(rates),
        schedule=schedule,
        batch_size=batch_size,
        seed=seed,
    ).T
    with np.errstate(all="ignore"):
        sound = np.logical_and.accumulate((weights**2).sum(axis=2) < RUNAWAY, axis=1)
    return np.where(sound[..., None], weights, np.nan)


def means_up_to(values: Array, steps: NDArray[np.int64]) -> Array:
    """For each of `steps`, the mean over the last axis since the one before, or since 0."""
    firsts = np.append(0, steps[:-1] + 1)
    return np.asarray(np.add.reduceat(values, firsts, axis=-1) / (steps - firsts + 1))
