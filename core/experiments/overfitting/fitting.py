"""Underfit, good fit, overfit: as the degree rises, and as gradient descent goes on."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ...checks import Array, check_count
from ...objectives.base import NO_PENALTY
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ...regularizers import Regularizer
from ...solvers.stacks import Directions
from ..crowd import run_crowd
from ..polynomials import powers
from .samples import DEGREES, MAX_DEGREE, Samples, Sweep, exact_fit, stacked

CLOSE = 1.3
"""A validation error within this factor of the best counts as just as good."""
FRAMES = 56
LONG_RUN = 100_000
WALKED_STEPS = 5_000


class Diagnosis(Enum):
    UNDERFIT = "Underfit"
    GOOD = "Good fit"
    OVERFIT = "Overfit"


@dataclass(frozen=True)
class Settings:
    samples: Samples = Samples()
    degree: int = 12
    penalty: Regularizer = NO_PENALTY
    descend: bool = False
    """Also follow gradient descent at this degree."""


@dataclass(frozen=True, eq=False)
class Descent:
    sweep: Sweep
    """By step."""
    lr: float
    condition: float
    """The largest curvature over the smallest, among the directions that the rows can move."""
    long_run_weight: float | None
    """The largest weight after `LONG_RUN` steps. None under L1, where each step is taken."""


@dataclass(frozen=True, eq=False)
class Fits:
    settings: Settings
    by_degree: Sweep
    unpenalised: Sweep
    descent: Descent | None

    @property
    def chosen(self) -> int:
        """Where in the sweeps by degree the chosen degree is."""
        return self.settings.degree - 1

    @property
    def interpolates(self) -> bool:
        """Whether the fit passes through every sample."""
        settings = self.settings
        return not settings.penalty.lam and settings.degree + 1 >= settings.samples.rows

    @property
    def diagnosis(self) -> Diagnosis:
        """Against the best unpenalised degree: is this fit worse, and does it hug the rows more?"""
        plain, own = self.unpenalised, self.by_degree
        if own.validation[self.chosen] <= CLOSE * plain.validation[plain.best]:
            return Diagnosis.GOOD
        if self.interpolates or own.training[self.chosen] < plain.training[plain.best]:
            return Diagnosis.OVERFIT
        return Diagnosis.UNDERFIT


def run(settings: Settings) -> Fits:
    samples, penalty = settings.samples, settings.penalty
    check_count("degree", settings.degree, at_most=MAX_DEGREE)
    plain = sweep_degrees(samples, NO_PENALTY)
    return Fits(
        settings,
        sweep_degrees(samples, penalty) if penalty.lam else plain,
        plain,
        descend(samples, settings.degree, penalty) if settings.descend else None,
    )


def sweep_degrees(samples: Samples, penalty: Regularizer) -> Sweep:
    x, y = samples.training()
    fits = [exact_fit(x, y, degree, penalty) for degree in DEGREES.tolist()]
    return Sweep.scored(DEGREES.astype(float), stacked(fits), samples)


def descend(samples: Samples, degree: int, penalty: Regularizer, frames: int = FRAMES) -> Descent:
    """Gradient descent from w = 0, seen at steps that are evenly spaced on a log scale.

    An overfit can take trillions of steps to arrive. The closed form reaches any of them at once.
    """
    x, y = samples.training()
    features = powers(x, degree)
    directions = Directions(features, y)
    curvatures = 2 * (directions.variances + penalty.l2)
    lr = 0.5 / curvatures.max()
    last = WALKED_STEPS if penalty.l1 else 10 / (lr * curvatures.min())  # e⁻¹⁰ of the way is left.
    steps = np.unique([float(f"{step:.2g}") for step in np.geomspace(1, last, frames).round()])
    if penalty.l1:
        path, long_run_weight = _walked(features, y, penalty, lr, steps), None
    else:
        path = directions.descent(steps, lr, penalty.lam)
        long_run_weight = float(np.abs(directions.descent(LONG_RUN, lr, penalty.lam)[1:]).max())
    condition = curvatures.max() / curvatures.min()
    return Descent(Sweep.scored(steps, path, samples), lr, condition, long_run_weight)


def _walked(features: Array, y: Array, penalty: Regularizer, lr: float, steps: Array) -> Array:
    """The polynomial after so many proximal steps, on centred features like the closed form."""
    centre, start = features.mean(axis=0), np.zeros((features.shape[1], 1))
    model = LinearModel(features - centre, y - y.mean(), fit_intercept=False)
    weights = run_crowd(model, start, GradientDescent(lr), steps.astype(int), penalty)[..., 0].T
    return np.column_stack([y.mean() - weights @ centre, weights])
