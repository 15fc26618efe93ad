"""The noise floor of a constant rate, and the schedule that removes it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...schedules import Constant, InverseTime, Schedule
from .line import START, Line, means_up_to, rate_shares, train

SMALLER = 10
"""How many times smaller the second constant rate is."""
FRAMES = 50
DOTS = 500


@dataclass(frozen=True)
class Settings:
    line: Line = Line()
    rate: float = 0.1
    batch_size: int = 2
    steps: int = 1000
    """A multiple of `FRAMES`."""
    schedule: Schedule = InverseTime(0.05)


@dataclass(frozen=True, eq=False)
class Floors:
    """Three runs on the same batches: the constant rate, the smaller one, and the schedule."""

    settings: Settings
    steps: NDArray[np.int64]
    rates: Array
    """Shape (runs, steps), like `gaps`."""
    gaps: Array
    """The mean since the step before of the training error above the best fit's."""
    dot_steps: NDArray[np.int64]
    weights: Array
    """Shape (runs, dot_steps, 2)."""

    def mean_gaps(self, after: float, until: float) -> Array:
        """Each run's mean gap between two shares of its length. NaN if it has diverged."""
        return np.asarray(
            self.gaps[:, round(after * FRAMES) + 1 : round(until * FRAMES) + 1].mean(1)
        )

    @property
    def levels(self) -> Array:
        return self.mean_gaps(0.8, 1)

    @property
    def floored(self) -> NDArray[np.bool_]:
        """For the two constant rates: whether noise, and not a lack of steps, sets the level."""
        line, levels = self.settings.line, self.levels[:2]
        curvatures, axes = np.linalg.eigh(line.model.hessian(line.best))
        # Exact descent multiplies the distance along each axis by 1 − η · curvature at each step.
        factors = np.minimum(np.abs(1 - self.rates[:2, :1] * curvatures), 1)
        left = (START - line.best) @ axes * factors ** (0.8 * self.settings.steps)
        return np.asarray((line.noise > 0) & (left**2 @ curvatures / 2 < levels / 4))


def run(settings: Settings) -> Floors:
    line, last = settings.line, settings.steps
    rates = [settings.rate, settings.rate / SMALLER, settings.rate]
    schedules = Constant(), Constant(), settings.schedule
    weights = train(line.model, rates, last, settings.batch_size, line.seed, schedules)
    steps = np.arange(0, last + 1, last // FRAMES)
    dots = np.arange(0, last + 1, max(last // DOTS, 1))
    return Floors(
        settings,
        steps,
        (rates * rate_shares(schedules, np.maximum(steps, 1.0), last)).T,
        means_up_to(line.gaps(weights), steps),
        dots,
        weights[:, dots],
    )
