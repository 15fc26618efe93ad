"""Turn a boundary through the rows: the error rate moves in jumps, and a loss moves smoothly."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array
from ...losses import Hinge, Logistic, Loss, Squared, SquaredHinge, zero_one
from .samples import Sample, two_clouds

LOSSES: dict[str, Loss] = {
    "Squared": Squared(),
    "Squared hinge": SquaredHinge(),
    "Hinge": Hinge(),
    "Logistic": Logistic(),
}
ANGLES = np.arange(-60.0, 141.0, 2.5)
"""The direction of w in each frame, in degrees from the first axis."""
FINE = np.linspace(ANGLES[0], ANGLES[-1], 801)
NUDGE = 0.01
"""The small turn, in degrees, with which a slope is felt."""


@dataclass(frozen=True)
class Settings:
    loss: Loss = Logistic()
    rows: int = 16
    length: float = 1.5
    """‖w‖."""
    gap: float = -0.3
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Rotation:
    settings: Settings
    sample: Sample

    def weights(self, angles: Array) -> Array:
        """Shape (angles, 2). There is no intercept, so the boundary turns about (0, 0)."""
        radians = np.radians(angles)
        return np.asarray(self.settings.length * np.array([np.cos(radians), np.sin(radians)]).T)

    def margins(self, angles: Array) -> Array:
        """Shape (angles, rows)."""
        return np.asarray((2 * self.sample.y - 1) * (self.weights(angles) @ self.sample.X.T))

    def error_rates(self, angles: Array) -> Array:
        return np.asarray(zero_one(self.margins(angles)).mean(axis=1))

    def losses(self, angles: Array) -> Array:
        return np.asarray(self.settings.loss.value(self.margins(angles), 1).mean(axis=1))

    @property
    def nudges_felt(self) -> tuple[int, int]:
        """At how many of `ANGLES` a nudge changes the error rate, and at how many the loss."""
        error, loss = (f(ANGLES + NUDGE) != f(ANGLES) for f in (self.error_rates, self.losses))
        return int(error.sum()), int(loss.sum())

    @property
    def best(self) -> int:
        """The frame with the lowest loss."""
        return int(self.losses(ANGLES).argmin())

    @property
    def overshoot_share(self) -> float:
        """The share of that lowest loss which falls on rows with a margin above 1."""
        margins = self.margins(ANGLES)[self.best]
        costs = self.settings.loss.value(margins, 1)
        return float(costs[margins > 1].sum() / (costs.sum() or 1))


def run(settings: Settings) -> Rotation:
    return Rotation(settings, two_clouds(settings.rows, settings.gap, settings.seed))
