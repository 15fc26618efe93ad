"""Logistic regression with and without a penalty, on rows that a line may separate."""

from dataclasses import dataclass

import numpy as np

from ...datasets import Dataset
from ...losses import Logistic
from ...objectives.base import NO_PENALTY, Penalised
from ...objectives.linear import LinearModel
from ...regularizers import L2, Regularizer
from .samples import Codes, Sample, two_classes, two_clouds
from .training import Fit, poor_line, train

ROWS = 60
SETTLED = 1e-5
"""A run has settled once its gradient is this share of the start's."""


@dataclass(frozen=True)
class Settings:
    table: Dataset | None = None
    gap: float = 0.4
    lam: float = 0.01
    chosen_class: int = 1
    steps: int = 500
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Growth:
    settings: Settings
    sample: Sample
    steps: Codes
    free: Fit
    penalised: Fit

    @property
    def mistakes(self) -> int:
        """On the training rows, with no penalty. None proves that a line separates them."""
        return int(self.free.mistakes(*self.sample.training)[-1])

    def settled(self, fit: Fit) -> bool:
        regularizer: Regularizer = NO_PENALTY if fit is self.free else L2(self.settings.lam)
        ends = fit.weights[[0, -1]].T
        problem = Penalised(LinearModel(*self.sample.training, Logistic()), regularizer, ends.shape)
        first, last = np.linalg.norm(problem.gradient(ends), axis=0)
        return bool(last <= SETTLED * first)


def run(settings: Settings) -> Growth:
    if settings.table:
        sample = two_classes(settings.table, settings.chosen_class, settings.seed)
    else:
        sample = two_clouds(ROWS, settings.gap, settings.seed)
    steps = np.unique([0, *np.geomspace(1, settings.steps, 80).round().astype(int)])
    free, penalised = (
        train(sample, Logistic(), poor_line(sample), steps, regularizer)
        for regularizer in (NO_PENALTY, L2(settings.lam))
    )
    return Growth(settings, sample, steps, free, penalised)
