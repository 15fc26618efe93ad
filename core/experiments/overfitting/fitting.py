"""Underfit, good fit, overfit: as the degree rises, and as gradient descent goes on."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array, Values, check_count
from ...objectives.base import NO_PENALTY
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ...regularizers import ElasticNet
from ..batched import run_batched
from ..polynomials import Samples, directions, powers
from .sweeps import MAX_DEGREE, Sweep, sweep_degrees

UNDERFIT, GOOD_FIT, OVERFIT = "Underfit", "Good fit", "Overfit"
UNDERFIT_BEYOND, OVERFIT_BEYOND = 1.25, 1.5
"""How many times the best validation error a simpler fit may have, and a more flexible one."""
MEMORISED = 0.01
"""A training error below this share of noise² has fitted the noise."""
LAMS = np.logspace(1, -7, 17)
"""The strengths that a penalty is compared with."""
FRAMES = 56
LONG_RUN = 100_000
WALKED_STEPS = 5_000


@dataclass(frozen=True)
class Settings:
    samples: Samples = Samples()
    degree: int = 12
    penalty: ElasticNet = NO_PENALTY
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
    diagnoses: list[str]
    unpenalised_diagnoses: list[str]
    descent: Descent | None


def diagnose(own: Sweep, plain: Sweep, noise: float, hint: Values = 0) -> list[str]:
    """Each degree against the best unpenalised one: is it worse, and is it too flexible?

    It is if a stronger penalty does clearly better (a `hint` above 0), and not if a weaker one does
    (below 0). Failing that, it is if it has the lower training error.
    """
    memorised = MEMORISED * noise**2
    sound = np.where(plain.training < memorised, np.inf, plain.validation).argmin()
    flexible = np.where(hint, hint > 0, own.training < plain.training[sound])
    allowed = np.where(flexible, OVERFIT_BEYOND, UNDERFIT_BEYOND) * plain.validation.min()
    # Whatever helps them, neither a line nor a fit that is worse on its own points overfits.
    overfit = flexible & (own.values > 1) & (own.training < own.validation)
    cases = [own.training < memorised, own.validation <= allowed, overfit]
    return list(map(str, np.select(cases, [OVERFIT, GOOD_FIT, OVERFIT], UNDERFIT)))


def run(settings: Settings) -> Fits:
    samples, penalty, lam = settings.samples, settings.penalty, settings.penalty.lam
    check_count("degree", settings.degree, at_most=MAX_DEGREE)
    own = plain = sweep_degrees(samples)
    diagnoses = untreated = diagnose(plain, plain, samples.noise)
    if lam:
        own, rivals = (sweep_degrees(samples, at, penalty.l1 / lam) for at in (lam, LAMS))
        improvable = own.validation > UNDERFIT_BEYOND * rivals.validation.min(axis=1)
        hint = improvable * (LAMS[rivals.validation.argmin(axis=1)] - lam)
        diagnoses = diagnose(own, plain, samples.noise, hint)
    descent = descend(samples, settings.degree, penalty) if settings.descend else None
    return Fits(settings, own, plain, diagnoses, untreated, descent)


def descend(samples: Samples, degree: int, penalty: ElasticNet, frames: int = FRAMES) -> Descent:
    """Gradient descent from w = 0, seen at steps that are evenly spaced on a log scale.

    An overfit can take trillions of steps to arrive. The closed form reaches any of them at once.
    """
    x, y = samples.training()
    solved = directions(x, y, degree)
    curvatures = 2 * (solved.spectrum.variances + penalty.l2)
    lr = 0.5 / curvatures.max()
    last = WALKED_STEPS if penalty.l1 else 10 / (lr * curvatures.min())  # e⁻¹⁰ of the way is left.
    steps = np.unique([float(f"{step:.2g}") for step in np.geomspace(1, last, frames).round()])
    if penalty.l1:
        path, long_run_weight = _walked(powers(x, degree), y, penalty, lr, steps), None
    else:
        path = solved.descent(steps, lr, penalty.lam)
        long_run_weight = float(np.abs(solved.descent(LONG_RUN, lr, penalty.lam)[1:]).max())
    condition = curvatures.max() / curvatures.min()
    return Descent(Sweep.scored(steps, path, samples), lr, condition, long_run_weight)


def _walked(features: Array, y: Array, penalty: ElasticNet, lr: float, steps: Array) -> Array:
    """The polynomial after so many proximal steps, on centred features like the closed form."""
    centre, start = features.mean(axis=0), np.zeros((features.shape[1], 1))
    model = LinearModel(features - centre, y - y.mean(), fit_intercept=False)
    weights = run_batched(model, start, GradientDescent(lr), steps.astype(int), penalty)[..., 0].T
    return np.column_stack([y.mean() - weights @ centre, weights])
