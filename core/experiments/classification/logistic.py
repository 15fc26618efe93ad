"""Logistic regression on one feature: a line gives a score, and the sigmoid a probability."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array, Indices, check_count, check_number
from ...losses import Logistic, sigmoid
from ..frames import frame_steps
from .samples import Sample
from .training import Fit, train

MOST_HOURS = 3.0


@dataclass(frozen=True)
class Settings:
    hours: float = 2.0
    """Those of a new student, whose result is to be predicted."""
    rows: int = 30
    luck: float = 0.35
    """How far chance blurs the hours that a pass needs."""
    steps: int = 300
    seed: int = 3


@dataclass(frozen=True, eq=False)
class Classifier:
    """Every array has the frames on its first axis."""

    settings: Settings
    sample: Sample
    steps: Indices
    fit: Fit

    def scores(self, hours: Array | float) -> Array:
        return self.fit.scores(np.reshape(hours, (-1, 1)))

    def probabilities(self, hours: Array | float) -> Array:
        return np.asarray(sigmoid(self.scores(hours)))

    @property
    def boundaries(self) -> Array:
        """The hours at which the score is 0 and the probability a half. NaN while w is 0."""
        w, b = self.fit.weights.T
        return np.asarray(-b / np.where(w == 0, np.nan, w))

    @property
    def right(self) -> Indices:
        """How many of the training examples are put in their own class."""
        return len(self.sample.y) - self.fit.mistakes(*self.sample.training)


def students(rows: int, luck: float, seed: int) -> Sample:
    """Made-up students. Without luck, those who study for more than half the hours pass."""
    rng = np.random.default_rng(seed)
    hours = (np.arange(rows) + rng.uniform(0.2, 0.8, rows)) * MOST_HOURS / rows
    passed = (hours + rng.logistic(0, luck, rows) > MOST_HOURS / 2).astype(np.intp)
    held_out = np.zeros(rows, dtype=bool)
    return Sample(hours[:, None], passed, held_out, ("Hours",), ("Fail", "Pass"), np.eye(1, 2))


def run(settings: Settings) -> Classifier:
    rows = check_count("rows", settings.rows, at_least=2)
    sample = students(rows, check_number("luck", settings.luck, at_least=0), settings.seed)
    steps = frame_steps(settings.steps, 50)
    fit = train(sample, Logistic(), np.zeros(2), steps, momentum=False)
    return Classifier(settings, sample, steps, fit)
