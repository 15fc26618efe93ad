"""The problem that a loss of two straight pieces poses, such as the hinge or a quantile's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checks import Array, Flags


@dataclass(frozen=True, eq=False)
class Corners:
    """Σ max(low·e, high·e) over the rows' errors e = wZ − y, plus λ Σ (l1 |w| + l2 w²).

    `Z` is dense or sparse, with a line for each variable. The last is the intercept's. Those lines
    and y are about 1 in size. A row's *multiplier* is its slope: `low` or `high`, or anything
    between if it lies in its corner.
    """

    Z: Any
    y: Array
    low: Array
    high: Array
    l1: Array
    l2: Array
    positive: Flags

    def loss(self, errors: Array) -> float:
        return float(np.maximum(self.low * errors, self.high * errors).sum())

    def excess(self, gradient: Array, lam: float) -> Array:
        """By how much the loss's slope outweighs the penalty's, for variables at 0."""
        return np.where(self.positive, -gradient, np.abs(gradient)) - lam * self.l1

    def best_shift(self, errors: Array) -> float:
        """What to add to every score. Where the loss is flat, it is the middle of that stretch."""
        order = np.argsort(errors)[::-1]
        slopes = self.low.sum() + (self.high - self.low)[order].cumsum()
        ends = np.searchsorted(slopes, 1e-12 * (slopes[-1] - slopes[0]) * np.array([-1, 1]))
        first, last = errors[order.take(ends, mode="clip")]
        return float(-(first + last) / 2)

    def balanced(self, errors: Array) -> Array:
        """Multipliers that add up to 0 if they can, and treat alike all the rows in a corner."""
        multipliers = np.where(errors > 0, self.high, self.low)
        room = (self.high - self.low) * (errors == 0)
        share = np.clip(-multipliers.sum() / (room.sum() or 1.0), 0, 1)
        return np.asarray(multipliers + share * room)
