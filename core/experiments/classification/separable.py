"""Logistic regression with and without a penalty, on rows that a line may separate."""

from dataclasses import dataclass

import numpy as np

from ...checks import Indices
from ...datasets import Dataset
from ...losses import Logistic
from ...objectives.base import NO_PENALTY, Penalised
from ...objectives.linear import LinearModel
from ...regularizers import L2
from .samples import Sample, two_classes, two_clouds
from .training import Fit, poor_line, train

ROWS = 60
SURE = float(np.log(9))
"""The score at which a class has a probability of 90%."""
SETTLED = 0.01
"""A run has settled if going on to the minimum would change no score by this much."""


@dataclass(frozen=True)
class Settings:
    table: Dataset | None = None
    gap: float = 0.4
    lam: float = 0.01
    chosen_class: int = 1
    steps: int = 1000
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Growth:
    settings: Settings
    sample: Sample
    steps: Indices
    free: Fit
    penalised: Fit

    @property
    def mistakes(self) -> int:
        """On the training rows, with no penalty. None proves that a line separates them."""
        return int(self.free.mistakes(*self.sample.training)[-1])

    def settled(self, fit: Fit) -> bool:
        """Whether a minimum is near. A tiny gradient is no proof: endless growth has one too."""
        model, w = LinearModel(*self.sample.training, Logistic()), fit.weights[-1]
        problem = Penalised(model, L2(0 if fit is self.free else self.settings.lam), w.shape)
        hessian = problem.hessian(w)
        curved, varied = np.linalg.matrix_rank([hessian, model.X.T @ model.X / model.rows], 1e-9)
        way_left = np.linalg.lstsq(hessian, problem.gradient(w))[0]  # Newton's step.
        return bool(curved >= varied and np.abs(model.X @ way_left).max() < SETTLED)


def run(settings: Settings) -> Growth:
    if settings.table:
        sample = two_classes(settings.table, settings.chosen_class, settings.seed)
    else:
        sample = two_clouds(ROWS, settings.gap, settings.seed)
    steps = np.unique([0, *np.geomspace(1, settings.steps, 80).round().astype(int)])
    # Momentum would overshoot at first, and the slow growth after that would look like a halt.
    free, penalised = (
        train(sample, Logistic(), poor_line(sample), steps, regularizer, momentum=False)
        for regularizer in (NO_PENALTY, L2(settings.lam))
    )
    return Growth(settings, sample, steps, free, penalised)
