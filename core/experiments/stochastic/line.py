"""The fit that the lessons share: a straight line y = w·x + b through noisy rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, Values
from ...descent import RUNAWAY
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ...schedules import Constant, Schedule
from ...solvers.least_squares import least_squares
from ...stepping import State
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


@dataclass(frozen=True, eq=False)
class SideBySide(GradientDescent):
    """Runs that share their batches, though each follows a schedule of its own."""

    shares: Array
    """Shape (steps, runs)."""

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        return super().update(g, state, t, lr * self.shares[int(t) - 1])


def rate_shares(schedules: Sequence[Schedule], t: Array, steps: int) -> Array:
    """Each schedule's share of its rate at the steps `t`, as a column."""
    return np.column_stack([schedule.share(t, steps) for schedule in schedules])


def train(
    model: LinearModel,
    rates: Sequence[float],
    steps: int,
    batch_size: int,
    seed: int = 0,
    schedules: Sequence[Schedule] = (Constant(),),
) -> Array:
    """A run from `START` for each rate: shape (runs, steps + 1, 2). One that explodes turns NaN."""
    starts = np.tile(START[:, None], len(rates))
    optimizer = SideBySide(1.0, rate_shares(schedules, np.arange(1.0, steps + 1), steps))
    weights = run_crowd(
        model,
        starts,
        optimizer,
        np.arange(steps + 1),
        lr=np.array(rates),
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
