"""Losses of two straight pieces that meet where the score is y, such as the hinge."""

from dataclasses import dataclass

import numpy as np

from ..checks import Array, Values
from ..losses import Loss
from .proximal_newton import ProximalNewton

MAX_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class MoreauEnvelope(Loss):
    """Slopes from `low` to `high`, with the corner rounded over `width`, and moved for each row."""

    low: Array
    high: Array
    multipliers: Array
    width: float

    def value(self, score: Values, y: Values) -> Values:
        slope = self.slope(score, y)
        return slope * (score - y) - self.width / 2 * (slope - self.multipliers) ** 2

    def slope(self, score: Values, y: Values) -> Values:
        unbounded = self.multipliers + (score - y) / self.width
        return np.minimum(np.maximum(unbounded, self.low), self.high)

    def curvature(self, score: Values, y: Values) -> Values:
        unbounded = self.multipliers + (score - y) / self.width
        return ((self.low <= unbounded) & (unbounded <= self.high)) / self.width


class AugmentedLagrangian(ProximalNewton):
    """The method of multipliers, until the duality gap closes.

    A row's multiplier is the loss's slope there. A fit of the rounded loss that reproduces its
    multipliers is the exact fit, whatever the width.
    """

    def minimise(self, lam: float, tolerance: float) -> bool:
        loss, y = self.true_loss, self.targets
        scale = float(np.abs(y) @ self.shares) or 1.0
        low, high = loss.slope(y - scale, y), loss.slope(y + scale, y)
        width, narrowest = 0.1, 1e-5
        for _ in range(MAX_ROUNDS):
            self.use(MoreauEnvelope(low, high, self.slopes, width * scale), 1 / (width * scale))
            if not super().minimise(lam, tolerance=1e-12):
                if width > 0.01:
                    break
                width = narrowest = 10 * width  # A sharp corner magnifies rounding error.
                continue
            losses = loss.value(self.scores, y) - loss.value(y, y)
            gap = (losses - self.slopes * (self.scores - y)) @ self.shares
            objective = losses @ self.shares + lam * self.own_penalty.value(self.w)
            if gap <= 1e-8 * objective + 1e-12 * scale:
                return True
            width = max(width / 4, narrowest)
        return False
