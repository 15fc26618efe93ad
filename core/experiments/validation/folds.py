"""Holdout and k-fold on one data set, fit by fit."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...checks import Array, Indices
from ...datasets import Dataset
from ...design.matrix import Design
from ...solvers.folds import row_losses
from ...solvers.path import Problem
from ...splits import Split, holdout, k_fold
from ..polynomials import POWER_NAMES, Samples, powers

CLASS_LAM = 0.01  # Without a penalty, classes that can be separated have no finite fit.
MOST_FOLDS = 500
CLASS_FOLDS, CLASS_WORK = (20, 200), 1_000_000
"""The range of a class target's limit on folds, and the rows × weights × folds that set it."""


@dataclass(frozen=True)
class Settings:
    data: Samples | Dataset = Samples(rows=40, noise=0.3, seed=5)
    degree: int = 5
    folds: int | None = 5
    """None is leave-one-out."""
    share: float = 0.25
    seed: int = 5
    """Shuffles a table."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A model fitted to one split's training rows."""

    held_out: Indices
    """The validation rows. All the others train."""
    coefficients: Array
    """The intercept, then the weights. With more than two classes, each feature's largest."""
    outputs: Array
    """For each validation row, the prediction, or the probability given to its own class."""
    training_error: float
    validation_error: float


@dataclass(frozen=True, eq=False)
class Folds:
    settings: Settings
    table: Dataset
    """The rows, shuffled."""
    holdout: Fit
    folds: list[Fit]
    true_error: float | None
    """That of the model fitted to all the rows, where the truth is known."""

    @property
    def name(self) -> str:
        return fold_name(len(self.table.y), len(self.folds))

    @property
    def capped(self) -> bool:
        """Whether the table is too large for the folds asked for."""
        return len(self.folds) < min(self.settings.folds or np.inf, len(self.table.y))

    @property
    def errors(self) -> Array:
        return np.array([fit.validation_error for fit in self.folds])

    @property
    def training_error(self) -> float:
        return float(np.mean([fit.training_error for fit in self.folds]))

    @property
    def running_estimates(self) -> Array:
        """The mean error of the rows validated so far. The last is the k-fold estimate."""
        sizes = [len(fit.outputs) for fit in self.folds]
        return np.asarray(np.cumsum(self.errors * sizes) / np.cumsum(sizes))


def fold_name(rows: int, folds: int) -> str:
    return "Leave-one-out" if folds == rows else f"{folds}-fold"


def fit(problem: Problem, design: Design, split: Split) -> Fit:
    train, test = split
    seen = design.subset(train)
    path = problem.fit(seen)
    (errors,) = row_losses(problem.loss, path, seen, design)
    outputs = np.exp(-errors) if problem.loss.classifies else path.scores(design.X)[0]
    each = np.column_stack([path.intercepts.ravel(), np.atleast_2d(path.weights[0])])
    coefficients = each[np.abs(each).argmax(axis=0), np.arange(each.shape[1])]
    return Fit(test, coefficients, outputs[test], errors[train].mean(), errors[test].mean())


def shuffled(settings: Settings) -> Dataset:
    data = settings.data
    if isinstance(data, Samples):
        (x,), (y,) = data.data_sets(1)
        return Dataset("Generated", powers(x, settings.degree), y, POWER_NAMES[: settings.degree])
    order = np.random.default_rng(settings.seed).permutation(len(data.y))
    # This only sets the unit in which weights are shown: each fit scales its own training rows.
    return replace(data, X=data.standardized()[order], y=data.y[order])


def run(settings: Settings) -> Folds:
    table = shuffled(settings)
    rows, classes, most = len(table.y), len(table.classes), MOST_FOLDS
    if classes:
        most = int(np.clip(CLASS_WORK // (table.X.size * (classes - 1)), *CLASS_FOLDS))
    design = Design(table.X, table.loss.encode(table.y, classes) if classes else 1.0 * table.y)
    fit_to = partial(fit, Problem.checked(table.loss, 0.0, CLASS_LAM * bool(classes)), design)
    true_error = None
    if isinstance(samples := settings.data, Samples):
        final = fit_to((np.arange(rows), np.arange(rows)))
        true_error = float(samples.truth.true_error(final.coefficients, samples.noise))
    folds = list(map(fit_to, k_fold(rows, min(settings.folds or rows, rows, most))))
    return Folds(settings, table, fit_to(holdout(rows, settings.share)), folds, true_error)
