"""Losses such as a narrow Huber, which curve only for errors far smaller than those at hand."""

from dataclasses import dataclass

import numpy as np

from ..checks import Values
from ..losses import Loss
from .proximal_newton import ProximalNewton


@dataclass(frozen=True)
class Widened(Loss):
    """A loss stretched about the target by `factor`, with the same slopes far away."""

    loss: Loss
    factor: float

    def value(self, score: Values, y: Values) -> Values:
        return self.loss.value(y + (score - y) / self.factor, y) * self.factor

    def slope(self, score: Values, y: Values) -> Values:
        return self.loss.slope(y + (score - y) / self.factor, y)

    def curvature(self, score: Values, y: Values) -> Values:
        return self.loss.curvature(y + (score - y) / self.factor, y) / self.factor


class Smoothing(ProximalNewton):
    """Narrows the loss by stages from the size of a typical error, so that some rows curve."""

    def minimise(self, lam: float, tolerance: float) -> bool:
        loss, y = self.true_loss, self.targets[:1]
        error, peak = np.median(np.abs(self.scores - self.targets)), np.max(loss.curvature(y, y))
        slope = np.max(np.abs(loss.slope(y + error, y)))
        factor = error * peak / slope if slope else 0.0
        while factor > 30:
            self.use(Widened(loss, factor), peak / factor)
            super().minimise(lam, tolerance=1e-4)
            factor /= 8
        if self.loss is not loss:
            self.use(loss, peak)
        return super().minimise(lam, tolerance)
