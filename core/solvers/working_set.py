"""Working sets: solve on the few variables likely to matter, and check the others afterwards.

A variable at 0 belongs there while the loss's slope by it is below the L1 penalty's. That is the
KKT condition, and one matrix product checks it for all the other variables at several λ.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..checks import Array, Flags, Indices
from ..compiling import FAST, kernel
from ..design.columns import Columns
from .active_set import TOLERANCE
from .penalty import Penalty

SMALL = 96  # So many variables are admitted at a time, or as many as have weights.
MARGIN = 0.95  # A variable is admitted when its slope is foretold to reach this share of λ.
ALWAYS_EXACT = 200  # Up to so many variables a Hessian is always used, whatever passes would cost.


def largest_hessian(columns: Columns) -> int:
    """The most variables whose Hessian is kept. With room to grow, it stays near the size of X."""
    return max(2000, int(np.sqrt(len(columns.data))))


class WorkingSetSolver(ABC):
    """Follows a path of λ × `penalty`, on the variables in `working` alone."""

    columns: Columns
    shares: Array
    penalty: Penalty
    working: Indices
    """It always has the variables that are not penalised."""
    rounding: Array
    """For every variable, a slope that is only rounding error."""
    batch = 12
    """The most λ between two checks."""

    @abstractmethod
    def admit(self, new: Indices) -> None:
        """Append variables to the working set, at 0."""

    @abstractmethod
    def solve(self, lams: Array) -> tuple[Array, Flags]:
        """The working set's weights at each λ, and whether they are its minimum."""

    @abstractmethod
    def row_slopes(self, weights: Array) -> Array:
        """The loss's slopes by the scores of the last `solve`'s fits: (fits, classes, rows)."""

    def rewind(self, weights: Array, index: int) -> None:  # noqa: B027
        """Go back to one of the last `solve`'s fits, if starting from the last would cost more."""

    def can_hold(self, working: Indices) -> bool:
        """Whether this solver still suits so large a working set."""
        return True

    def follow(self, lams: Array, gradient: Array) -> tuple[Array, Flags]:
        """The last working set's weights at the falling `lams`, as far as it can be held.

        `gradient` is the loss's at the start.
        """
        fits: list[tuple[Array, Flags]] = []
        thresholds = self.penalty.l1 * lams
        outside = np.delete(np.arange(len(gradient)), self.working)
        ends = np.searchsorted(-lams, -0.4 * lams, side="right")  # Forecasts hold no further.

        def end() -> int:
            return int(min(ends[min(done, len(lams) - 1)], done + self.batch))

        forecast, done = self._steepness(gradient[outside], outside), 0
        most = max(SMALL, len(self.working))
        while done < len(lams):
            new = np.flatnonzero(forecast > MARGIN * thresholds[end() - 1])
            if len(new) > most:
                new = new[np.argpartition(-forecast[new], most)[:most]]
            is_few = len(outside) - len(new) <= min(SMALL, 0.75 * len(gradient))
            if is_few or len(gradient) <= SMALL or not self.penalty.l1:  # Not worth checking.
                new = np.arange(len(outside))
            if len(new):
                if not self.can_hold(np.append(self.working, outside[new])):
                    break
                self.admit(outside[new])
                outside = np.delete(outside, new)
            found, optimal = self.solve(lams[done : end() if len(outside) else None])
            if not len(outside):
                fits.append((found, optimal))
                break

            levels = thresholds[done : done + len(found)]
            knots, slopes, near, excess = self._screen(self.row_slopes(found), levels, outside)
            violated = excess.max(axis=1, initial=0) > (1 + TOLERANCE) * levels
            kept = int(violated.argmax()) if violated.any() else len(found)
            fits.append((found[:kept], optimal[:kept]))
            done += kept

            ahead = thresholds[end() - 1]
            forecast = self._steepness(_extrapolate(knots, slopes, ahead), outside)
            if kept < len(found):
                forecast[near] = np.maximum(forecast[near], excess[kept] * ahead / levels[kept])
                self.rewind(found, kept)
            most = max(SMALL, int(np.count_nonzero(found[-1])))
        verdicts = np.concatenate([np.zeros(0, np.bool_), *(optimal for _, optimal in fits)])
        weights, done = np.zeros((len(verdicts), len(self.working))), 0
        for found, _ in fits:
            weights[done : (done := done + len(found)), : found.shape[1]] = found
        return weights, verdicts

    def gradients(self, slopes: Array, variables: Indices) -> Array:
        """The loss's slopes by these variables, from each fit's `row_slopes`."""
        if slopes.shape[1] == 1:
            return self.columns.products(slopes[:, 0], variables)
        vectors = slopes.reshape(-1, slopes.shape[2])
        products = self.columns.products(vectors, np.arange(len(self.columns)))
        return products.reshape(len(slopes), -1)[:, variables]

    @np.errstate(all="ignore")  # At a tiny λ a bound may overflow, and then it clears nothing.
    def _screen(
        self, slopes: Array, levels: Array, outside: Indices
    ) -> tuple[Array, Array, Indices, Array]:
        """Safe screening: three fits are checked in full, and the others only where in doubt.

        It returns the three levels and their gradients, and the doubtful variables with their
        steepness in every fit.
        """
        three = sorted({0, len(levels) // 2, len(levels) - 1})
        gradients, factors = self.gradients(slopes[three], outside), self.penalty.factors[outside]
        bound = (np.abs(gradients) / levels[three, None]).max(axis=0)
        if len(levels) > 3:  # The others' slopes lie near the broken line through those three.
            gaps = _gaps(slopes, levels, self.shares)
            bound += np.tile(self.columns.bounds(self.shares, *gaps), slopes.shape[1])[outside]
        near = np.flatnonzero(~(bound <= factors))
        exact = self.gradients(slopes, outside[near]) if len(levels) > 3 else gradients[:, near]
        return levels[three], gradients, near, self._steepness(exact, outside[near])

    def _steepness(self, slopes: Array, variables: Indices) -> Array:
        """The λ × l1 below which each of these variables would leave 0."""
        penalty = self.penalty.of(variables)
        return (penalty.steepness(slopes) - self.rounding[variables]) / penalty.factors


@kernel(fastmath=FAST, allocates=False)
def _gaps(slopes: Array, levels: Array, shares: Array) -> tuple[float, float, float]:
    """How far the fits lie off that line, per unit of level, in the terms of `Columns.bounds`."""
    middle, square, peak, total = len(levels) // 2, 0.0, 0.0, 0.0
    for f in range(1, len(levels) - 1):
        end = 0 if f < middle else len(levels) - 1
        along = (levels[f] - levels[middle]) / (levels[end] - levels[middle])
        for k in range(slopes.shape[1]):
            own_square = own_total = 0.0
            for i in range(len(shares)):
                gap = (
                    slopes[f, k, i] - (1 - along) * slopes[middle, k, i] - along * slopes[end, k, i]
                )
                gap /= levels[f] * shares[i]
                own_square, own_total = (
                    own_square + shares[i] * gap * gap,
                    own_total + shares[i] * gap,
                )
                peak = abs(gap) if abs(gap) > peak else peak
            square = square if own_square <= square else own_square
            total = total if abs(own_total) <= total else abs(own_total)
    return np.sqrt(square), peak, total


def _extrapolate(xs: Array, ys: Array, x: float) -> Array:
    """The value at x of the line through the last two points."""
    share = (x - xs[-1]) / (xs[-1] - xs[-2]) if len(xs) > 1 else 0.0
    return np.asarray(ys[-1] + share * (ys[-1] - ys[-2 if len(xs) > 1 else -1]))
