"""Training a linear model with an optimizer, an epoch at a time, on all its rows or a stream."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.linalg import norm

from ..checks import Array, InputError
from ..compiling.bridge import bound, is_ours
from ..data import is_sparse
from ..descent import RUNAWAY, follow
from ..design.scaling import Moments, Scaling
from ..design.targets import Data
from ..losses import Loss
from ..objectives.base import Penalised
from ..objectives.linear import LinearModel
from ..optimizers import AdamW, GradientDescent
from ..regularizers import L1, L2, ElasticNet, Regularizer
from ..schedules import Schedule
from ..stepping import Optimizer, State
from ..stopping import Status, StoppingRule
from .column_sums import moments_of
from .epochs import Batches, Learner, Targets, run_epoch
from .scaled_rows import ScaledRows, cells_of, read_only
from .sparse_epochs import run_lazy_epoch, run_sparse_epoch

Epoch: TypeAlias = Callable[[Batches], None]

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
    penalty_factors: Array

    @property
    def compiled(self) -> bool:
        """Whether every formula is known to be elementwise. Others run in NumPy."""
        ours = is_ours(self.loss) and is_ours(self.regularizer) and is_ours(self.optimizer)
        return ours and type(self.optimizer).step in (Optimizer.step, AdamW.step)


class Run:
    """All that a run must remember to go on: the weights, and the optimizer's state and clock."""

    def __init__(self, model: LinearModel, intercept: float, seed: int) -> None:
        self.start = np.where(
            np.arange(model.size) % model.shape[-1] < model.features, 0.0, intercept
        )
        self.w = self.start.copy()
        self.rng = np.random.default_rng(seed)
        self.rule: type[Optimizer] | None = None
        self.state: State = ()
        self.steps = 0
        self.baseline = 0.0  # The largest objective that the start has had on any rows.

    def train(
        self, method: Method, model: LinearModel, epochs: int, tol: float
    ) -> tuple[Array, Status]:
        """The objective after each epoch, and how the run ended."""
        method.optimizer.check(method.regularizer)
        if type(method.optimizer) is not self.rule:  # Another rule's state means nothing to it.
            self.rule, self.state = type(method.optimizer), method.optimizer.init(self.w)
            self.steps = 0
        problem = Penalised(model, method.regularizer, self.w.shape)
        first = _flat_loss(model, self.start) + float(problem.penalty(self.start))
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

    def _epochs(self, method: Method, model: LinearModel, epochs: int) -> Iterator[Array]:
        """The weights after each epoch."""
        size = min(method.batch_size or model.rows, model.rows)
        steps = math.ceil(model.rows / size)
        horizon = self.steps + epochs * steps
        in_numpy = partial(self._in_numpy, method, model)
        epoch = self._compiled(method, model, size) if method.compiled else in_numpy
        for _ in range(epochs):
            order = np.arange(size) if size == model.rows else self.rng.permutation(model.rows)
            clock = np.arange(self.steps + 1.0, self.steps + steps + 1)
            rates = method.optimizer.lr * method.schedule.share(clock, horizon)
            epoch(Batches(order, size, rates, self.steps))
            self.steps += steps
            yield self.w.copy()

    def _in_numpy(self, method: Method, model: LinearModel, batches: Batches) -> None:
        order, size, rates, taken = batches
        for step, lr in enumerate(rates.tolist()):
            batch = model.subset(order[step * size : (step + 1) * size])
            problem, t = Penalised(batch, method.regularizer, self.w.shape), taken + step + 1
            self.w, self.state = method.optimizer.step(problem, self.w, self.state, t, lr)

    def _compiled(self, method: Method, model: LinearModel, size: int) -> Epoch:
        optimizer, penalty = method.optimizer, method.regularizer
        weights = np.empty(0) if model.weights is None else model.weights
        offset = np.atleast_2d([] if model.offset is None else model.offset)
        targets = Targets(method.loss, read_only(model.y.T), weights, read_only(offset.T))
        w, *state = (part.reshape(-1, model.shape[-1]) for part in (self.w, *self.state))
        learner = Learner(
            optimizer,
            smooth=penalty if penalty.lam and not penalty.has_prox else None,
            proximal=penalty if penalty.has_prox else None,
            decaying=optimizer if isinstance(optimizer, AdamW) else None,
            penalty_factors=model.penalty_factors,
            w=w,
            state=tuple(state),
        )
        X, centre, factor = model.X.X, model.X.scaling.centre, model.X.scaling.factor
        given = centre, factor, targets, learner
        if not is_sparse(X):
            return bound(run_epoch, read_only(X), *given)
        if _lazy_steps_serve(method, model, size):
            return bound(run_lazy_epoch, cells_of(X), *given, penalty)
        return bound(run_sparse_epoch, cells_of(X), *given)


def _lazy_steps_serve(method: Method, model: LinearModel, size: int) -> bool:
    """Whether `run_lazy_epoch` takes the very same steps, and is the faster."""
    X, scaling, penalty = model.X.X, model.X.scaling, method.regularizer
    if type(method.optimizer) is not GradientDescent:
        return False
    if type(penalty) not in (L1, L2, ElasticNet) or (model.penalty_factors != 1).any():
        return False
    farthest = model.X.farthest  # Its square costs digits.
    unscaled = not farthest and (scaling.factor == 1).all()
    exact = (penalty.has_prox and unscaled) if getattr(penalty, "l1", 0) else farthest < 1e3
    return bool(exact and size * max(X.nnz / model.rows, 1) < model.features)


def _flat_loss(model: LinearModel, start: Array) -> float:
    """The loss where only the intercept is not 0, which takes no look at X."""
    alike = model.loss.classifies and model.offset is None  # Every row then costs the same.
    y = model.y[..., :1] if alike else model.y
    scores = np.full(y.shape, start[-1]) + (0.0 if model.offset is None else model.offset)
    return float(np.mean(model.weighted(model.loss.value(scores, y))))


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
        self.rows_seen = 0

    @np.errstate(all="ignore")  # Overflow is reported as divergence.
    def learn(
        self, method: Method, data: Data, epochs: int, tol: float, *, review: bool
    ) -> tuple[list[float], Status, list[tuple[str, ...]]]:
        """The sum of the runs' objectives after each epoch, the worst status, and any doubts."""
        models = self._models(method, data)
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

    def _models(self, method: Method, data: Data) -> list[LinearModel]:
        """Bring the scaling up to date with these rows, and make the objective of each target."""
        X, weights = data.X, data.weights
        kept: Any = slice(None)
        X = X if is_sparse(X) else np.ascontiguousarray(X, dtype=np.float64)
        new = moments_of(X, weights)
        self.moments = self.moments + new if self.runs else new
        raw = Scaling(np.zeros_like(new.mean), np.ones_like(new.mean))
        self.scaling = self.moments.scaling(True, self.fit_intercept) if self.standardize else raw
        if weights is not None and not weights.all():
            X, weights = X[kept := weights > 0], weights[kept]
        count = X.shape[0]
        self.rows_seen += count
        # Against the whole stream's mean, or a part of one row could never weigh more than another.
        mean = self.moments.total / self.rows_seen
        if weights is not None or mean != 1:
            weights = (np.ones(count) if weights is None else weights) / mean
        rows = ScaledRows(X, self.scaling, self.fit_intercept)
        return [
            LinearModel.of(
                rows, y[..., kept], method.loss, method.penalty_factors, weights,
                None if offset is None else offset[..., kept],
            )
            for y, offset, _ in data.targets
        ]  # fmt: skip

    def _doubts(
        self, method: Method, model: LinearModel, run: Run, loss: float, tol: float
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
        parts = chain([model.subset(slice(100))], model.parts())  # A few rows mostly settle it.
        if free and all(part.costs(run.w).max() < math.log(2) for part in parts):
            yield SEPARABLE

    def _slope_left(self, penalty: Regularizer, model: LinearModel, run: Run) -> float:
        """The slope as a share of the loss's at the start, as standardised columns would have it.

        Otherwise a large column, once fitted, would hide all that is left to learn of the others.
        """
        now = Penalised(model, penalty, run.w.shape).subgradient(run.w)
        slopes = np.reshape([now, model.gradient(run.start)], (2, *model.shape))
        moments, centre, factor = self.moments, self.scaling.centre, self.scaling.factor
        spread = factor * (moments.deviation if self.fit_intercept else moments.magnitude)
        size = np.hypot(spread, np.sqrt(getattr(penalty, "l2", 0) * model.penalty_factors))
        by_weight = slopes[..., : len(size)]
        by_weight -= self.fit_intercept * (moments.mean - centre) * factor * slopes[..., -1:]
        by_weight /= np.where(size > 0, size, np.inf)
        return float(norm(slopes[0]) and norm(slopes[0]) / norm(slopes[1]))
