"""Working sets: solve on the few variables likely to matter, and check the others afterwards.

A variable at 0 belongs there while the loss's slope by it is below the L1 penalty's. That is the
KKT condition, and one matrix product checks it for all the other variables at several λ.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..checks import Array, Flags, Indices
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
    def gradients(self, weights: Array, variables: Indices) -> tuple[Indices, Array]:
        """Which of the last `solve`'s fits need a check, and their loss's slopes by `variables`."""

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

        everything = not self.penalty.l1 or len(gradient) <= SMALL
        forecast = self._steepness(gradient[outside], outside) + (np.inf if everything else 0)
        done, most = 0, len(gradient) if everything else max(SMALL, len(self.working))
        while done < len(lams):
            new = np.flatnonzero(forecast > MARGIN * thresholds[end() - 1])
            if len(new) > most:
                new = new[np.argpartition(-forecast[new], most)[:most]]
            if len(new):
                if not self.can_hold(np.append(self.working, outside[new])):
                    break
                self.admit(outside[new])
                outside = np.delete(outside, new)
            found, optimal = self.solve(lams[done : end() if len(outside) else None])
            if not len(outside):
                fits.append((found, optimal))
                break

            checked, slopes = self.gradients(found, outside)
            levels = thresholds[done + checked]
            # Only a variable whose slope is ever as steep as the last λ needs a closer look.
            steepest = np.maximum(slopes.max(axis=0), -slopes.min(axis=0))
            near = np.flatnonzero(steepest > levels[-1] * self.penalty.factors[outside])
            excess = self._steepness(slopes[:, near], outside[near])
            violated = excess.max(axis=1, initial=0) > (1 + TOLERANCE) * levels
            passed = int(violated.argmax()) if violated.any() else len(checked)
            kept = int(checked[passed - 1]) + 1 if passed else 0
            fits.append((found[:kept], optimal[:kept]))
            done += kept

            ahead = thresholds[end() - 1]
            forecast = self._steepness(_extrapolate(levels, slopes, ahead), outside)
            if passed < len(checked):
                forecast[near] = np.maximum(forecast[near], excess[passed] * ahead / levels[passed])
                self.rewind(found, kept)
            most = max(SMALL, int(np.count_nonzero(found[-1])))
        verdicts = np.concatenate([np.zeros(0, np.bool_), *(optimal for _, optimal in fits)])
        weights, done = np.zeros((len(verdicts), len(self.working))), 0
        for found, _ in fits:
            weights[done : (done := done + len(found)), : found.shape[1]] = found
        return weights, verdicts

    def _steepness(self, slopes: Array, variables: Indices) -> Array:
        """The λ × l1 below which each of these variables would leave 0."""
        penalty = self.penalty.of(variables)
        return (penalty.steepness(slopes) - self.rounding[variables]) / penalty.factors


def _extrapolate(xs: Array, ys: Array, x: float) -> Array:
    """The value at x of the line through the last two points."""
    share = (x - xs[-1]) / (xs[-1] - xs[-2]) if len(xs) > 1 else 0.0
    return np.asarray(ys[-1] + share * (ys[-1] - ys[-2 if len(xs) > 1 else -1]))
