"""The penalty that a path multiplies by λ."""

from typing import NamedTuple

import numpy as np

from ..checks import Array, Flags, Indices


class Penalty(NamedTuple):
    """Σ factors · (l1 |w| + l2 w²), where the variables marked `positive` may not fall below 0."""

    l1: float
    factors: Array
    positive: Flags

    @property
    def l2(self) -> float:
        return 1 - self.l1

    def of(self, variables: Indices) -> "Penalty":
        return Penalty(self.l1, self.factors[variables], self.positive[variables])

    def value(self, w: Array) -> float:
        return float(self.factors @ (self.l1 * np.abs(w) + self.l2 * w**2))

    def steepness(self, gradient: Array) -> Array:
        """How fast the loss falls as each variable leaves 0, in a direction that it may take."""
        return np.where(self.positive, -gradient, np.abs(gradient))

    def steepest(self, gradient: Array, rounding: Array | float = 0.0) -> float:
        """The least λ × l1 that holds every penalised variable at 0."""
        steepness = self.steepness(gradient)
        counted = (steepness > rounding) & (self.factors > 0)
        return float(np.maximum.reduce(steepness[counted] / self.factors[counted], initial=0.0))
