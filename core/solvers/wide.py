"""The lasso on wide data, where only a few columns ever enter the Gram matrix."""

import numpy as np

from ..checks import Array
from ..losses import Squared
from ..regularizers import ElasticNet
from .accelerated import accelerate, most_members
from .active_set import TOLERANCE, Quadratic, most_urgent
from .products import add_rows, inner
from .sample import EPS, Design, Flags, Indices, aligned

BATCH = 12  # This many λ are checked against all the columns in one matrix product.
MARGIN = 0.95  # A column is taken in when its pull is foretold to reach this share of λ.


class WideLasso:
    """A column's pull is the loss's slope by its weight, negated. It enters when that beats λ."""

    def __init__(self, design: Design, unit: ElasticNet) -> None:
        self.design, self.unit = design, unit
        self.columns, self.target = design.unscaled()
        self.first_pulls = self._pulls(self.target[None], np.arange(design.features))[0]

    def solve(self, lams: Array) -> tuple[Array, Flags]:
        """Solve on the likely columns alone, check the others, and take in any that were missed."""
        design, thresholds = self.design, self.unit.l1 * lams
        weights = np.zeros((len(lams), design.features))
        optimal = np.zeros(len(lams), dtype=np.bool_)
        problem = Quadratic(np.arange(0), np.zeros((0, 0)), np.zeros(0))
        rounding = 8 * EPS * design.spread * design.target_spread
        outside = np.arange(design.features)
        urgency = np.abs(self.first_pulls) / thresholds[:BATCH][-1]
        done = 0
        while done < len(lams):
            new = most_urgent(urgency, max(96, int(np.count_nonzero(problem.weights))))
            if len(problem.members) + len(new) > most_members(design.count, design.features):
                self._solve_crowded(lams, weights, optimal, done)
                break
            self._admit(problem, outside[new])
            members, outside = problem.members, np.delete(outside, new)

            batch = slice(done, done + BATCH)
            found, optimal[batch] = problem.solve(self.first_pulls[members], lams[batch], self.unit)
            weights[batch, members] = found
            checked = self._corners(found)
            pulls = self._pulls(self._residuals(found[checked], members), outside)
            checked += done
            reach = np.abs(pulls) - rounding[outside]
            missed = reach.max(axis=1, initial=0) > (1 + TOLERANCE) * thresholds[checked]
            passed = int(missed.argmax()) if missed.any() else len(checked)
            if passed:
                done = int(checked[passed - 1]) + 1

            ahead = thresholds[: done + BATCH][-1]
            urgency = np.abs(_extend(thresholds[checked], pulls, ahead)) / (MARGIN * ahead)
            if passed < len(checked):
                urgency = np.maximum(urgency, reach[passed] / thresholds[checked[passed]] / MARGIN)
        return weights, optimal

    def _pulls(self, residuals: Array, features: Indices) -> Array:
        """The pulls of `features`, for each row of residuals."""
        scale = self.design.factor[features] * (2 / self.design.count)
        return inner(residuals, self.columns, features) * scale

    def _admit(self, problem: Quadratic, new: Indices) -> None:
        columns = aligned(len(new), len(self.target))
        self.columns.take(new, axis=0, out=columns, mode="clip")
        rows = self._pulls(columns, np.concatenate([problem.members, new]))
        problem.extend(new, rows * self.design.factor[new, None])

    def _corners(self, weights: Array) -> Indices:
        """Which fits need checking. While no sign changes, a lasso path is a straight line."""
        corner = np.ones(len(weights), dtype=np.bool_)
        if not self.unit.l2:
            signs = np.sign(weights)
            corner[1:-1] = (signs[:-2] != signs[2:]).any(axis=1)
        return corner.nonzero()[0]

    def _residuals(self, weights: Array, members: Indices) -> Array:
        residuals = aligned(len(weights), len(self.target))
        residuals[:] = self.target
        negated = np.zeros(self.design.features)
        for w, residual in zip(weights * -self.design.factor[members], residuals, strict=True):
            negated[members] = w
            add_rows(self.columns, members[w != 0], negated, residual)
        return residuals

    def _solve_crowded(self, lams: Array, weights: Array, optimal: Flags, first: int) -> None:
        """Fill in the rest of a path that has too many weights for a matrix of their own."""
        design = self.design
        stretch = np.sqrt(len(self.target) / design.count)  # The mean is over `count` rows.
        columns = self.columns * (stretch * design.factor[:, None])
        for i in range(first, len(lams)):
            penalty = ElasticNet(lams[i], self.unit.l1_ratio)
            weights[i], optimal[i] = accelerate(
                columns, stretch * self.target, Squared(), penalty,
                np.ones(design.features), weights[max(i - 1, 0)], 1e-6 * penalty.l1,
            )  # fmt: skip


def _extend(xs: Array, ys: Array, x: float) -> Array:
    """The value at x of the line through the last two points."""
    slope = (ys[-1] - ys[-2]) / (xs[-1] - xs[-2]) if len(xs) > 1 else 0.0
    value: Array = ys[-1] + slope * (x - xs[-1])
    return value
