"""Training a linear model with an optimizer, an epoch at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray

from ..checks import Array, InputError
from ..descent import PATIENCE, RUNAWAY, Status
from ..losses import CrossEntropy, Logistic, Loss, MarginLoss
from ..objectives.base import Penalised
from ..objectives.linear import LinearModel
from ..optimizers import AdamW
from ..regularizers import Regularizer
from ..schedules import Schedule
from ..stepping import Optimizer, State
from .epochs import run_epoch, score_rows
from .running_scaling import Scaling

BLOCK = 8192
FAR = 0.1  # Mini-batches never let the slope reach 0, so only this share of it is worth a warning.
SEPARABLE = (
    "The classes are separable: larger weights always fit them better. The weights are finite, "
    "but only the number of epochs sets their size. Add a regularizer."
)


@dataclass(frozen=True)
class Recipe:
    """What to minimise, and how."""

    loss: Loss
    regularizer: Regularizer
    optimizer: Optimizer
    schedule: Schedule
    batch_size: int | None

    @cached_property
    def compiled(self) -> bool:
        """Whether every formula is known to be elementwise. Others run in NumPy.

        A rule that mixes the coordinates may well compile, and would then be silently wrong.
        """
        formulas = (self.loss, self.regularizer, self.optimizer)
        homes = (Loss.__module__, Regularizer.__module__, AdamW.__module__)
        ours = all(type(formula).__module__ in homes for formula in formulas)
        return ours and type(self.optimizer).step in (Optimizer.step, AdamW.step)


class Table:
    """Rows and their targets, seen through a scaling. Weights are laid out as in `LinearModel`."""

    def __init__(self, X: Array, y: Array, scaling: Scaling) -> None:
        self.X, self.y, self.scaling = X, np.array(y, order="F"), scaling
        self.shape = (*y.shape[:-1], X.shape[1] + scaling.fit_intercept)
        mask = np.zeros(self.shape)
        mask[..., : X.shape[1]] = 1
        self.mask = mask.ravel()
        size = BLOCK // math.prod(y.shape[:-1])
        self.blocks = [slice(first, first + size) for first in range(0, len(X), size)]
        """Stretches of rows whose scores are few enough to stay in the cache."""

    def scores(self, w: Array, block: slice) -> Array:
        points = w.reshape(-1, self.shape[-1])
        scores = score_rows(self.X[block], self.scaling.centre, self.scaling.stretch, points)
        return scores.reshape(*self.shape[:-1], -1)

    def costs(self, loss: Loss, w: Array, block: slice) -> Array:
        return np.asarray(loss.value(self.scores(w, block), self.y[..., block]))

    def objective(self, recipe: Recipe, w: Array) -> float:
        total = sum(self.costs(recipe.loss, w, block).sum() for block in self.blocks)
        penalty = recipe.regularizer.value(self.mask * w).sum() if recipe.regularizer.lam else 0
        return float(total / len(self.X) + penalty)

    def flat_loss(self, loss: Loss, score: float) -> float:
        """The mean loss if every score were the same, which takes no look at X."""
        alike = isinstance(loss, MarginLoss | CrossEntropy)  # Their scores start at 0.
        y = self.y[..., :1] if alike else self.y
        return float(np.mean(loss.value(np.full(y.shape, score), y)))

    def gradient(self, loss: Loss, w: Array) -> Array:
        g = np.zeros((*self.shape[:-1], self.X.shape[1] + 1))
        for block in self.blocks:
            slopes = loss.slope(self.scores(w, block), self.y[..., block]) / len(self.X)
            g[..., :-1] += slopes @ self.X[block]
            g[..., -1] += slopes.sum(axis=-1)
        g[..., :-1] = (g[..., :-1] - g[..., -1:] * self.scaling.centre) * self.scaling.stretch
        return g[..., : self.shape[-1]].ravel()

    def slope(self, recipe: Recipe, w: Array) -> Array:
        """The objective's smallest subgradient, which is 0 at a minimum."""
        g = self.gradient(recipe.loss, w)
        return np.where(self.mask, recipe.regularizer.subgradient(w, g), g)


class _Batch(LinearModel):
    """Some rows of a `Table` as an objective, for the optimizers that run in NumPy."""

    def __init__(self, table: Table, loss: Loss, rows: NDArray[np.intp]) -> None:
        self.loss, self.y = loss, table.y[..., rows]
        self.shape, self.size = table.shape, len(table.mask)
        self.rows, self.features = len(rows), table.X.shape[1]
        self.X = np.ones((self.rows, self.shape[-1]))
        self.X[:, : self.features] = (table.X[rows] - table.scaling.centre) * table.scaling.stretch


class Run:
    """All that a run must remember to go on: the weights, and the optimizer's state and clock."""

    def __init__(self, table: Table, intercept: float, seed: int) -> None:
        self.start = np.where(table.mask, 0.0, intercept)
        self.w = self.start.copy()
        self.rng = np.random.default_rng(seed)
        self.rule: type[Optimizer] | None = None
        self.state: State = ()
        self.steps = 0
        self.baseline = 0.0  # The largest objective that the start has had on any rows.

    @np.errstate(all="ignore")  # Overflow is reported below, as divergence.
    def train(
        self, recipe: Recipe, table: Table, epochs: int, tol: float
    ) -> tuple[list[float], Status]:
        """Take epochs until one moves the weights less than `tol` × their way from the start.

        Returns the objective after each epoch, and how the run ended.
        """
        if type(recipe.optimizer) is not self.rule:  # Another rule's state means nothing to it.
            self.rule, self.state = type(recipe.optimizer), recipe.optimizer.init(self.w)
            self.steps = 0
        self.baseline = max(self.baseline, table.flat_loss(recipe.loss, self.start[-1]))
        batch_size = min(recipe.batch_size or len(table.X), len(table.X))
        steps = math.ceil(len(table.X) / batch_size)
        horizon, streak = self.steps + epochs * steps, 0
        losses: list[float] = []
        while len(losses) < epochs and streak < PATIENCE:
            before = self.w.copy()
            clock = np.arange(self.steps + 1.0, self.steps + steps + 1)
            rates = recipe.optimizer.lr * recipe.schedule.share(clock, horizon)
            self._epoch(recipe, table, batch_size, rates)
            losses.append(table.objective(recipe, self.w))
            if not math.isfinite(losses[-1]):
                break
            short = tol and norm(self.w - before) <= tol * norm(self.w - self.start)
            streak = streak + 1 if short else 0
            if short and self._slope_left(recipe, table) <= min(math.sqrt(tol), 0.01):
                return losses, Status.CONVERGED
        if not losses[-1] <= RUNAWAY * (1 + self.baseline):
            raise InputError(
                f"{recipe.optimizer} diverged: the objective went from {self.baseline:.3g} to "
                f"{losses[-1]:.3g} by epoch {len(losses)}. Lower lr, and keep standardize=True."
            )
        return losses, Status.STALLED if streak == PATIENCE else Status.MAX_STEPS

    @np.errstate(all="ignore")
    def doubts(self, recipe: Recipe, table: Table, loss: float, tol: float) -> Iterator[str]:
        """Reasons to distrust a finished run, whose objective is now `loss`."""
        if loss > 1.1 * self.baseline:
            yield (
                f"{recipe.optimizer} left the objective at {loss:.3g}, above the "
                f"{self.baseline:.3g} that it started from. Lower lr, or add a schedule."
            )
        elif tol and (left := self._slope_left(recipe, table)) > FAR:
            yield (
                f"{recipe.optimizer} did not converge: the slope is still {left:.0%} of what it "
                "was at the start. Take more epochs, change lr, or add a schedule."
            )
        # A row costs less than log 2 when its own class has over half of the probability.
        free = isinstance(recipe.loss, Logistic | CrossEntropy) and not recipe.regularizer.lam
        worst = (table.costs(recipe.loss, self.w, block).max() for block in table.blocks)
        if free and all(cost < math.log(2) for cost in worst):
            yield SEPARABLE

    def _slope_left(self, recipe: Recipe, table: Table) -> float:
        """The objective's slope as a share of the loss's slope at the start."""
        slopes = np.stack([table.slope(recipe, self.w), table.gradient(recipe.loss, self.start)])
        even = table.scaling.evened(slopes.reshape(2, *table.shape), recipe.regularizer.l2)
        left = float(norm(even[0]))
        return left and float(left / norm(even[1]))

    def _epoch(self, recipe: Recipe, table: Table, batch_size: int, rates: Array) -> None:
        loss, regularizer, optimizer = recipe.loss, recipe.regularizer, recipe.optimizer
        rows = len(table.X)
        order = np.arange(rows) if batch_size == rows else self.rng.permutation(rows)
        if recipe.compiled:
            run_epoch(
                table.X,
                table.scaling.centre,
                table.scaling.stretch,
                table.y.T,
                order,
                batch_size,
                loss,
                regularizer if regularizer.lam else None,
                float(regularizer.threshold) or None,
                optimizer,
                optimizer if isinstance(optimizer, AdamW) else None,
                rates,
                self.steps,
                table.mask,
                self.w,
                self.state,
            )
        else:
            for step, lr in enumerate(rates.tolist()):
                batch = _Batch(table, loss, order[step * batch_size : (step + 1) * batch_size])
                problem = Penalised(batch, regularizer, self.w.shape)
                t = self.steps + step + 1
                self.w, self.state = optimizer.step(problem, self.w, self.state, t, lr)
        self.steps += len(rates)
