"""Training a linear model with an optimizer, an epoch at a time, on all its rows or a stream."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray

from ..checks import Array, Indices, InputError, Values
from ..data import check_squares
from ..descent import RUNAWAY, follow
from ..design.matrix import Design
from ..design.scaling import Moments, Scaling
from ..losses import Loss
from ..objectives.base import Objective, Penalised
from ..objectives.linear import LinearModel
from ..optimizers import AdamW
from ..regularizers import Regularizer
from ..schedules import Schedule
from ..stepping import Optimizer, State
from ..stopping import Status, StoppingRule
from .epochs import column_sums, run_epoch, score_rows

BLOCK = 8192  # So many scores stay in the cache.
FAR = 0.1  # Mini-batches never let the slope reach 0, so only this share of it is worth a warning.
SEPARABLE = (
    "The classes are separable: larger weights always fit them better. The weights are finite, "
    "but only the number of epochs sets their size. Add a regularizer."
)


@dataclass(frozen=True)
class Method:
    """What to minimise, and how."""

    loss: Loss
    regularizer: Regularizer
    optimizer: Optimizer
    schedule: Schedule
    batch_size: int | None

    @property
    def compiled(self) -> bool:
        """Whether every formula is known to be elementwise. Others run in NumPy.

        A rule that mixes the coordinates may well compile, and would then be silently wrong.
        """
        formulas = (self.loss, self.regularizer, self.optimizer)
        homes = (Loss.__module__, Regularizer.__module__, AdamW.__module__)
        ours = all(type(formula).__module__ in homes for formula in formulas)
        return ours and type(self.optimizer).step in (Optimizer.step, AdamW.step)


class DesignModel(Objective):
    """The `LinearModel` of a design matrix, which scales its rows as it reads them."""

    vectorised = True

    def __init__(self, design: Design, loss: Loss) -> None:
        self.design, self.loss, self.rows, self.convex = design, loss, design.count, loss.convex
        self.shape = (*design.y.shape[:-1], design.features + design.fit_intercept)
        self.size, rows = math.prod(self.shape), BLOCK // math.prod(self.shape[:-1])
        self.blocks = [slice(first, first + rows) for first in range(0, self.rows, rows)]

    def subset(self, rows: Indices | slice) -> LinearModel:
        design = self.design
        X, y = design.scaling.apply(design.X[rows]), design.y[..., rows]
        return LinearModel.of(X, y, self.loss, design.fit_intercept)

    def scores(self, w: Array, block: slice) -> tuple[Array, Array]:
        """Some rows' scores, with shape ([classes,] runs, rows), and their targets to match."""
        design, points = self.design, w.reshape(*self.shape, -1).swapaxes(-1, -2)
        flat = np.ascontiguousarray(points).reshape(-1, self.shape[-1])
        scores = score_rows(design.X[block], design.scaling.centre, design.scaling.factor, flat)
        return scores.reshape(*points.shape[:-1], -1), design.y[..., None, block]

    def costs(self, w: Array) -> Iterator[Array]:
        """Each row's loss, a block at a time."""
        return (self.loss.value(*self.scores(w, block)) for block in self.blocks)

    def value(self, w: Array) -> Values:
        return np.reshape(sum(cost.sum(axis=-1) for cost in self.costs(w)), w.shape[1:]) / self.rows

    def gradient(self, w: Array) -> Array:
        slopes = self.loss.slope(*self.scores(w, slice(None))) / self.rows
        g: Array = np.concatenate(
            [self.design.transposed_times(slopes), slopes.sum(-1)[..., None]], -1
        )
        return np.asarray(g[..., : self.shape[-1]].swapaxes(-1, -2).reshape(w.shape))

    def hessian(self, w: Array) -> Array:
        parts = map(self.subset, self.blocks)
        return np.asarray(sum(part.hessian(w) * (part.rows / self.rows) for part in parts))

    def penalty_mask(self, size: int) -> Array:
        return (np.arange(size) % self.shape[-1] < self.design.features).astype(np.float64)

    def flat_loss(self, score: float) -> float:
        """The mean loss if every score were the same, which takes no look at X."""
        y = self.design.y[..., :1] if self.loss.classifies else self.design.y  # All cost alike.
        return float(np.mean(self.loss.value(np.full(y.shape, score), y)))


class Run:
    """All that a run must remember to go on: the weights, and the optimizer's state and clock."""

    def __init__(self, model: DesignModel, intercept: float, seed: int) -> None:
        self.start = np.where(model.penalty_mask(model.size), 0.0, intercept)
        self.w = self.start.copy()
        self.rng = np.random.default_rng(seed)
        self.rule: type[Optimizer] | None = None
        self.state: State = ()
        self.steps = 0
        self.baseline = 0.0  # The largest objective that the start has had on any rows.

    def train(
        self, method: Method, model: DesignModel, epochs: int, tol: float
    ) -> tuple[Array, Status]:
        """The objective after each epoch, and how the run ended."""
        method.optimizer.check(method.regularizer)
        if type(method.optimizer) is not self.rule:  # Another rule's state means nothing to it.
            self.rule, self.state = type(method.optimizer), method.optimizer.init(self.w)
            self.steps = 0
        problem = Penalised(model, method.regularizer, self.w.shape)
        first = model.flat_loss(self.start[-1]) + float(problem.penalty(self.start))
        if not math.isfinite(first):
            raise InputError("The objective has no finite value at weights of 0, where it starts.")
        self.baseline = max(self.baseline, abs(first))
        rule = StoppingRule(problem, self.start, tol, relative=True)
        trace = follow(self._epochs(method, model, epochs), rule, self.baseline, keep_weights=False)
        if trace.status is Status.DIVERGED or trace.losses[-1] > RUNAWAY * (1 + self.baseline):
            raise InputError(
                f"{method.optimizer} diverged: the objective ran away from {first:.3g}. "
                "Lower lr, and keep standardize=True."
            )
        return trace.losses[1:], trace.status

    def _epochs(self, method: Method, model: DesignModel, epochs: int) -> Iterator[Array]:
        """The weights after each epoch."""
        optimizer, penalty, design = method.optimizer, method.regularizer, model.design
        size = min(method.batch_size or model.rows, model.rows)
        steps = math.ceil(model.rows / size)
        horizon, mask = self.steps + epochs * steps, model.penalty_mask(model.size)
        for _ in range(epochs):
            order = np.arange(size) if size == model.rows else self.rng.permutation(model.rows)
            clock = np.arange(self.steps + 1.0, self.steps + steps + 1)
            rates = optimizer.lr * method.schedule.share(clock, horizon)
            if method.compiled:
                run_epoch(
                    design.X, design.scaling.centre, design.scaling.factor, design.y.T, order, size,
                    method.loss,
                    penalty if penalty.lam and not penalty.has_prox else None,
                    penalty if penalty.has_prox else None,
                    optimizer, optimizer if isinstance(optimizer, AdamW) else None,
                    rates, self.steps, mask, self.w, self.state,
                )  # fmt: skip
            else:
                for step, lr in enumerate(rates.tolist()):
                    batch = model.subset(order[step * size : (step + 1) * size])
                    problem, t = Penalised(batch, penalty, self.w.shape), self.steps + step + 1
                    self.w, self.state = optimizer.step(problem, self.w, self.state, t, lr)
            self.steps += steps
            yield self.w.copy()


class Training:
    """One run for each target, and the scaling that they share.

    The scaling follows all the rows so far, and the weights stay in its units as it changes.
    """

    moments: Moments
    scaling: Scaling

    def __init__(self, standardize: bool, fit_intercept: bool, intercept: float, seed: int) -> None:
        self.standardize, self.fit_intercept = standardize, fit_intercept
        self.intercept, self.seed = intercept, seed
        self.runs: list[Run] = []

    @np.errstate(all="ignore")  # Overflow is reported as divergence.
    def learn(
        self,
        method: Method,
        X: NDArray[Any],
        targets: list[Array],
        epochs: int,
        tol: float,
        *,
        review: bool,
    ) -> tuple[list[float], Status, list[tuple[str, ...]]]:
        """The sum of the runs' objectives after each epoch, the worst status, and any doubts."""
        X = np.ascontiguousarray(X, dtype=np.float64).view()
        X.flags.writeable = False  # So that writable and read-only rows share their compiled code.
        self._measure(X)
        options = self.standardize, self.fit_intercept, None, self.scaling
        models = [
            DesignModel(Design(X, np.array(y, order="F"), *options), method.loss) for y in targets
        ]
        self.runs = self.runs or [Run(model, self.intercept, self.seed) for model in models]
        histories, notes, worst = [], [], Status.CONVERGED
        for run, model in zip(self.runs, models, strict=True):
            losses, status = run.train(method, model, epochs, tol)
            histories.append(losses.tolist())
            notes.append(tuple(self._doubts(method, model, run, losses[-1], tol)) if review else ())
            worst = worst if status is Status.CONVERGED else status
        longest = max(map(len, histories))
        padded = [losses + losses[-1:] * (longest - len(losses)) for losses in histories]
        return [sum(epoch) for epoch in zip(*padded, strict=True)], worst, notes

    def weights(self) -> tuple[Array, Array]:
        """A row of weights and an intercept for each score, in the units of X."""
        features = len(self.scaling.factor)
        w = np.concatenate([run.w for run in self.runs]).reshape(-1, features + self.fit_intercept)
        return self.scaling.restore(w[:, :features], w[:, features:].sum(axis=1))

    def _measure(self, X: Array) -> None:
        """Bring the scaling up to date with these rows. The same pass finds any NaN in them."""
        shift, squares = (total / len(X) for total in column_sums(X, X[0].copy()))
        check_squares(squares, X)
        new = Moments(len(X), X[0] + shift, np.maximum(squares - shift**2, 0))
        self.moments = self.moments + new if self.runs else new
        raw = Scaling(np.zeros_like(shift), np.ones_like(shift))
        self.scaling = self.moments.scaling(True, self.fit_intercept) if self.standardize else raw

    def _doubts(
        self, method: Method, model: DesignModel, run: Run, loss: float, tol: float
    ) -> Iterator[str]:
        """Reasons to distrust a finished run, whose objective is now `loss`."""
        if loss > 1.1 * run.baseline:
            yield (
                f"{method.optimizer} left the objective at {loss:.3g}, above the "
                f"{run.baseline:.3g} that it started from. Lower lr, or add a schedule."
            )
        elif tol and (left := self._slope_left(method.regularizer, model, run)) > FAR:
            yield (
                f"{method.optimizer} did not converge: the slope is still {left:.0%} of what it "
                "was at the start. Take more epochs, change lr, or add a schedule."
            )
        # A row costs less than log 2 when its own class has over half of the probability.
        free = method.loss.probabilistic and not method.regularizer.lam
        if free and all(cost.max() < math.log(2) for cost in model.costs(run.w)):
            yield SEPARABLE

    def _slope_left(self, penalty: Regularizer, model: DesignModel, run: Run) -> float:
        """The slope as a share of the loss's at the start, as standardised columns would have it.

        Otherwise a large column, once fitted, would hide all that is left to learn of the others.
        """
        now = Penalised(model, penalty, run.w.shape).subgradient(run.w)
        slopes = np.reshape([now, model.gradient(run.start)], (2, *model.shape))
        moments, centre, factor = self.moments, self.scaling.centre, self.scaling.factor
        spread = factor * (moments.deviation if self.fit_intercept else moments.magnitude)
        size = np.hypot(spread, np.sqrt(getattr(penalty, "l2", 0)))
        by_weight = slopes[..., : len(size)]
        by_weight -= self.fit_intercept * (moments.mean - centre) * factor * slopes[..., -1:]
        by_weight /= np.where(size > 0, size, np.inf)
        return float(norm(slopes[0]) and norm(slopes[0]) / norm(slopes[1]))
