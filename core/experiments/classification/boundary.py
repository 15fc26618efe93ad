"""The squared loss against a one-sided loss, on rows of which some are far away and easy."""

from dataclasses import dataclass

import numpy as np

from ...checks import Indices
from ...datasets import Dataset
from ...losses import Logistic, Loss, Squared
from ..frames import frame_steps
from .samples import Sample, generated, two_classes
from .training import Fit, poor_line, train

NEAR = 80
"""The training rows of the two near clouds."""
FRESH = 5
"""Fresh rows for each training row."""


@dataclass(frozen=True)
class Settings:
    table: Dataset | None = None
    rival: Loss = Logistic()
    far_rows: int = 12
    distance: float = 8.0
    chosen_class: int = 3
    """The class of a table that stands against the rest."""
    steps: int = 300
    seed: int = 0
    edited: tuple[tuple[float, ...], ...] = ()
    """(x₁, x₂, class) for each training point, in place of the generated ones."""


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: Settings
    sample: Sample
    steps: Indices
    squared: Fit
    rival: Fit
    near_only: Fit | None
    """The squared loss, trained without the far rows."""

    def mistakes(self, fit: Fit, held_out: bool = False) -> int:
        rows = self.sample.held_out == held_out
        return int(fit.mistakes(self.sample.X[rows], self.sample.y[rows])[-1])

    @property
    def overshoots(self) -> int:
        """Training rows that the squared loss charges for a margin above 1."""
        X, y = self.sample.training
        return int(((2 * y - 1) * self.squared.scores(X)[-1] > 1).sum())


def clouds(far_rows: int, distance: float, seed: int) -> Sample:
    """Two near clouds, and more rows of the second class far out on its own side."""
    rng = np.random.default_rng(seed)
    y = np.tile([0, 1], NEAR // 2)
    near = rng.normal(size=(1 + FRESH, NEAR, 2)) * [0.45, 1.0] + np.outer(2 * y - 1, [1, 0])
    far = rng.normal(size=(1 + FRESH, far_rows, 2)) * 0.4 + distance * np.array([1, -0.3])
    X = np.concatenate([near, far], axis=1).reshape(-1, 2)
    y = np.tile(np.append(y, np.ones(far_rows, dtype=int)), 1 + FRESH)
    return generated(X, y, np.arange(len(y)) >= NEAR + far_rows)


def run(settings: Settings) -> Comparison:
    steps = frame_steps(settings.steps, 80)

    def fit(sample: Sample, loss: Loss) -> Fit:
        return train(sample, loss, poor_line(sample), steps)

    near_only = None
    if settings.table:
        sample = two_classes(settings.table, settings.chosen_class, settings.seed)
    else:
        sample = clouds(settings.far_rows, settings.distance, settings.seed)
        if settings.edited:
            sample = sample.trained_on(settings.edited)
        elif settings.far_rows:
            near_only = fit(clouds(0, 0, settings.seed), Squared())
    return Comparison(
        settings, sample, steps, fit(sample, Squared()), fit(sample, settings.rival), near_only
    )
