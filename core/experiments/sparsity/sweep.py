"""L1 and L2 on the same rows and the same folds, as λ grows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...charts.plot_paths import longest_kept
from ...checks import Array
from ...datasets import Dataset
from ...design.labels import as_targets
from ...validation import CrossValidation, cross_validate_path
from .task import Simulation, Task, by_feature


def _round_lams(marks: tuple[float, ...], last: float) -> Array:
    """From 0.001 to `last`, nearly even on a log scale, in numbers that a link can name."""
    lams = np.array([float(f"{mark}e{power}") for power in range(-3, 2) for mark in marks])
    return lams[lams <= last]


LAMS = _round_lams((1, 1.3, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8), 10)
# No class loss has a slope above 1. Its fits cost more, and most of all with many classes.
CLASS_LAMS = _round_lams((1, 1.5, 2, 3, 5, 7), 1)
MANY_CLASS_LAMS = _round_lams((1, 2, 5), 1)


@dataclass(frozen=True)
class Settings:
    data: Simulation | Dataset = Simulation()
    folds: int = 10
    seed: int = 0
    lam: float | None = None
    """The λ to look at. None leaves it to L1's one-standard-error rule."""


@dataclass(frozen=True, eq=False)
class Fits:
    """One penalty's models. Every array has a row for each λ."""

    validation: CrossValidation
    weights: Array
    """Per standard deviation of each feature, which is the scale that the penalty acts on."""
    training_errors: Array
    true_errors: Array | None

    @property
    def zeros(self) -> NDArray[np.intp]:
        counts: NDArray[np.intp] = np.sum(self.weights == 0, axis=1)
        return counts

    def kept(self, index: int) -> list[int]:
        """The features in use at one λ, from the largest weight down."""
        sizes = np.abs(self.weights[index])
        return [int(j) for j in np.argsort(-sizes) if sizes[j]]


@dataclass(frozen=True, eq=False)
class Sweep:
    task: Task
    l1: Fits
    l2: Fits
    chosen: int
    """Where in `lams` the λ to look at is."""

    @property
    def lams(self) -> Array:
        return self.l1.validation.lams

    @property
    def folds(self) -> int:
        return len(self.l1.validation.fold_losses)

    @property
    def order_of_leaving(self) -> list[int]:
        """The features that L1 ever uses, from the first that it drops for good to the last."""
        return longest_kept(self.l1.weights)[::-1]


def support_recovery(simulation: Simulation, fits: Fits, index: int) -> tuple[int, int]:
    """How many true features are in use at one λ, and how many that are only noise."""
    used, true = fits.weights[index] != 0, simulation.weights != 0
    return int(np.sum(used & true)), int(np.sum(used & ~true))


def fit_all(task: Task, l1_ratio: float, folds: int, seed: int) -> Fits:
    X, loss = task.table.X, task.table.loss
    lams = {0: LAMS, 2: CLASS_LAMS}.get(len(task.table.classes), MANY_CLASS_LAMS)
    validation = cross_validate_path(
        X, task.y, folds, seed, loss=loss, l1_ratio=l1_ratio, lams=lams, warn=False
    )
    path = validation.path
    targets, _ = as_targets(task.y, loss, len(X))
    return Fits(
        validation,
        by_feature(path.weights * X.std(axis=0)),
        np.array([loss.value(scores, targets).mean() for scores in path.scores(X)]),
        task.simulation.true_error(path.weights, path.intercepts) if task.simulation else None,
    )


def most_folds(data: Simulation | Dataset) -> int:
    if isinstance(data, Simulation):
        return data.rows
    return min(len(data.y), {0: len(data.y), 2: 5}.get(len(data.classes), 3))


def run(settings: Settings) -> Sweep:
    task = Task.of(settings.data, settings.seed)
    folds = min(settings.folds, most_folds(settings.data))
    l1, l2 = (fit_all(task, l1_ratio, folds, settings.seed) for l1_ratio in (1.0, 0.0))
    if settings.lam is None:
        return Sweep(task, l1, l2, l1.validation.index_1se)
    return Sweep(task, l1, l2, int(np.abs(l1.validation.lams - settings.lam).argmin()))
