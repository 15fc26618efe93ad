"""Seven remedies for one overfit. The validation set tunes each, and the test set ranks them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...checks import Array, InputError, check_count
from ...objectives.base import NO_PENALTY
from ...solvers.stacks import Directions
from ..polynomials import Points, Samples, fit, mean_squared_error, powers
from .fitting import descend
from .sweeps import MAX_DEGREE, Sweep, sweep_degrees

NO_REMEDY = "No remedy"
LAMS = np.logspace(-11, 0, 23)
JITTERS = np.geomspace(0.002, 0.3, 12)
"""As shares of the range of x."""
DROP_RATES = np.array([0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5])
GROWTH = np.array([1, 1.25, 1.5, 2, 3, 4, 6, 8])
JITTERED_COPIES, DROPOUT_PASSES = 30, 200


@dataclass(frozen=True)
class Settings:
    samples: Samples = Samples()
    degree: int = 12
    shown: str = "L2"
    """The remedy to look at closely."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One remedy at each value of its setting."""

    setting: str
    sweep: Sweep
    added: tuple[Points, ...] = ()
    """The new training rows at each value, for the remedies that make some."""


@dataclass(frozen=True, eq=False)
class Ranking:
    settings: Settings
    untreated: Array
    trials: dict[str, Trial]
    test_errors: dict[str, float]
    """Of each tuned remedy and of `NO_REMEDY`, best first."""

    @property
    def helpful(self) -> list[str]:
        """The remedies that take 1% or more off the error, best first."""
        bar = 0.99 * self.test_errors[NO_REMEDY]
        return [name for name, error in self.test_errors.items() if error < bar]


def l2(samples: Samples, degree: int) -> Trial:
    return Trial("λ", Sweep.scored(LAMS, fit(*samples.training(), degree, LAMS), samples))


def l1(samples: Samples, degree: int) -> Trial:
    return Trial("λ", Sweep.scored(LAMS, fit(*samples.training(), degree, LAMS, 1.0), samples))


def fewer_dimensions(samples: Samples, degree: int) -> Trial:
    """Leave out the highest powers."""
    return Trial("Degree kept", sweep_degrees(samples, highest=degree))


def augmentation(samples: Samples, degree: int) -> Trial:
    """Add copies of each row with x nudged and y kept: a small move should change little."""
    x, y = samples.training()
    copied_x, copied_y = np.tile([x, y], JITTERED_COPIES)
    jitters = JITTERS * np.ptp(x)
    nudges = np.random.default_rng([samples.seed, 3]).uniform(-1, 1, len(copied_x))
    added = tuple((copied_x + jitter * nudges, copied_y) for jitter in jitters)
    fits = [fit(np.append(x, new_x), np.append(y, new_y), degree) for new_x, new_y in added]
    return Trial("Jitter", Sweep.scored(jitters, np.array(fits), samples), added)


def dropout(samples: Samples, degree: int) -> Trial:
    """Train on many passes over the rows, in which each feature is dropped at random."""
    x, y = np.tile(samples.training(), DROPOUT_PASSES)
    features = powers(x, degree)
    # Shuffled shares, not coin tosses: at a low rate a coin might never drop some feature at all.
    shares = np.tile(np.arange(DROPOUT_PASSES)[:, None] / DROPOUT_PASSES, samples.rows * degree)
    luck = np.random.default_rng([samples.seed, 4]).permuted(shares, axis=0).reshape(features.shape)
    # Scaling up the survivors keeps each feature's mean, so predicting needs no dropping.
    fits = [Directions(features * (luck >= p) / (1 - p), y).ridge() for p in DROP_RATES]
    return Trial("Drop rate", Sweep.scored(DROP_RATES, np.array(fits), samples))


def early_stopping(samples: Samples, degree: int) -> Trial:
    """Stop gradient descent before it arrives."""
    return Trial("Step", descend(samples, degree, NO_PENALTY, frames=40).sweep)


def more_data(samples: Samples, degree: int) -> Trial:
    """Keep the rows and measure new ones."""
    x, y = samples.training()
    totals = np.round(GROWTH * len(x))
    new_x, new_y = samples.truth.sample(int(totals[-1]), samples.noise, [samples.seed, 5])
    added = tuple((new_x[:extra], new_y[:extra]) for extra in totals.astype(int) - len(x))
    sets = [(np.append(x, more_x), np.append(y, more_y)) for more_x, more_y in added]
    fits = np.array([fit(*rows, degree) for rows in sets])
    training = np.array([mean_squared_error(f, *rows) for f, rows in zip(fits, sets, strict=True)])
    return Trial("Rows", replace(Sweep.scored(totals, fits, samples), training=training), added)


REMEDIES: dict[str, Callable[[Samples, int], Trial]] = {
    "L2": l2,
    "L1": l1,
    "Fewer dimensions": fewer_dimensions,
    "Augmentation": augmentation,
    "Dropout": dropout,
    "Early stopping": early_stopping,
    "More data": more_data,
}


def run(settings: Settings) -> Ranking:
    samples, degree = settings.samples, check_count("degree", settings.degree, at_most=MAX_DEGREE)
    if settings.shown not in REMEDIES:
        raise InputError(f"shown must be one of {list(REMEDIES)}, but it is {settings.shown!r}.")
    untreated = fit(*samples.training(), degree)
    trials = {name: remedy(samples, degree) for name, remedy in REMEDIES.items()}
    tuned = [trial.sweep.coefficients[trial.sweep.best] for trial in trials.values()]
    errors = mean_squared_error(np.array([untreated, *tuned]), *samples.test()).tolist()
    ranked = sorted(zip([NO_REMEDY, *trials], errors, strict=True), key=lambda pair: pair[1])
    return Ranking(settings, untreated, trials, dict(ranked))
