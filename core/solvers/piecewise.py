"""The hinge and a narrow Huber loss, whose straight pieces show Newton steps no curvature."""

from dataclasses import dataclass

import numpy as np

from ..checks import Array, Values
from ..losses import Hinge, Huber, Loss
from ..regularizers import ElasticNet
from .newton import Newton

MAX_ROUNDS = 200


def solve_huber(fit: Newton, loss: Huber, lam: float, tolerance: float) -> bool:
    """Narrow δ by stages from the size of a typical error, so that some rows lie inside it."""
    delta = float(np.median(np.abs(fit.scores - fit.targets)))
    while delta > 30 * loss.delta:
        fit.use(Huber(delta), stiffness=2.0)
        fit.solve(lam * delta / loss.delta, tolerance=1e-4)
        delta /= 8
    if fit.loss is not loss:
        fit.use(loss, stiffness=2.0)
    return fit.solve(lam, tolerance)


@dataclass(frozen=True, eq=False)
class RoundedHinge(Loss):
    """The hinge with its corner rounded over `width`, and shifted by each row's multiplier."""

    multipliers: Array
    width: float

    def value(self, score: Values, y: Values) -> Values:
        share = -y * self.slope(score, y)
        return share * (1 - y * score) - self.width / 2 * (share - self.multipliers) ** 2

    def slope(self, score: Values, y: Values) -> Values:
        return -y * np.minimum(np.maximum(self._pressure(score, y), 0), 1)

    def curvature(self, score: Values, y: Values) -> Values:
        return (np.abs(self._pressure(score, y) - 0.5) <= 0.5) / self.width

    def _pressure(self, score: Values, y: Values) -> Values:
        return self.multipliers + (1 - y * score) / self.width


def solve_hinge(fit: Newton, lam: float) -> bool:
    """The method of multipliers, until the duality gap closes.

    A row's multiplier is its share, from 0 to 1, of the hinge's slope. A fit of the rounded hinge
    that reproduces its multipliers is the exact hinge fit, whatever the width.
    """
    width, narrowest, penalty = 0.1, 1e-5, ElasticNet(lam, fit.unit.l1_ratio)
    for _ in range(MAX_ROUNDS):
        fit.use(RoundedHinge(-fit.targets * fit.slopes, width), stiffness=1 / width)
        if not fit.solve(lam, tolerance=1e-12):
            if width > 0.01:
                break
            width = narrowest = 10 * width  # A sharp corner magnifies rounding error.
            continue
        losses = Hinge().value(fit.scores, fit.targets)
        gap = np.mean(losses - fit.slopes * (fit.scores - fit.targets))
        if gap <= 1e-8 * (losses.mean() + penalty.value(fit.weights) @ fit.penalised) + 1e-12:
            return True
        width = max(width / 4, narrowest)
    return False
