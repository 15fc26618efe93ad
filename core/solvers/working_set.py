"""Working sets: solve on the few variables likely to matter, and check the others afterwards.

A variable at 0 belongs there while the loss's slope by it is below the L1 penalty's. That is the
KKT condition, and one matrix product checks it for all the other variables at several λ.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..checks import Array, Flags, Indices
from .active_set import TOLERANCE
from .penalty import Penalty

SMALL = 96  # So many variables are admitted at a time, or as many as have weights.
MARGIN = 0.95  # A variable is admitted when its slope is foretold to reach this share of λ.


def largest_working_set(rows: int, variables: int) -> int:
    """The most variables whose Hessian is kept. With room to grow, it stays near the size of X."""
    return max(2000, int(np.sqrt(rows * variables)))


class WorkingSetSolver(ABC):
    """Follows a path of λ × `penalty`, on the variables in `working` alone."""

    penalty: Penalty
    rows: int
    working: Indices
    """It always has the variables that are not penalised."""
    rounding: Array
    """For every variable, a slope that is only rounding error."""
    batch = 12
    """The most λ between two checks."""
    first_order = False
    """Whether the working set has outgrown a Hessian, and now holds every variable."""

    @abstractmethod
    def admit(self, new: Indices) -> None:
        """Append variables to the working set, at 0."""

    @abstractmethod
    def solve(self, lams: Array) -> tuple[Array, Flags]:
        """The working set's weights at each λ, and whether they are its minimum."""

    @abstractmethod
    def gradients(self, weights: Array, variables: Indices) -> tuple[Indices, Array]:
        """Which of the last `solve`'s fits need a check, and their loss's slopes by `variables`."""

    def follow(self, lams: Array, gradient: Array) -> tuple[Array, Flags]:
        """The weights at each of the falling `lams`, given the loss's `gradient` at the start."""
        weights = np.zeros((len(lams), len(gradient)))
        optimal = np.zeros(len(lams), dtype=np.bool_)
        thresholds = self.penalty.l1 * lams
        outside = np.delete(np.arange(len(gradient)), self.working)
        ends = np.searchsorted(-lams, -0.4 * lams, side="right")  # Forecasts hold no further.
        ends = np.minimum(ends, np.arange(len(lams)) + self.batch)
        everything = not self.penalty.l1 or len(gradient) <= SMALL
        forecast = self._steepness(gradient[outside], outside) + (np.inf if everything else 0)
        done, most = 0, len(gradient) if everything else SMALL
        while done < len(lams):
            new = np.flatnonzero(forecast > MARGIN * thresholds[ends[done] - 1])
            if len(new) > most:
                new = new[np.argpartition(-forecast[new], most)[:most]]
            if len(self.working) + len(new) > largest_working_set(self.rows, len(gradient)):
                self.first_order, new = True, np.arange(len(outside))
            if len(new):
                self.admit(outside[new])
                outside = np.delete(outside, new)

            batch = slice(done, ends[done] if len(outside) else None)
            found, optimal[batch] = self.solve(lams[batch])
            weights[batch, self.working] = found
            if not len(outside):
                break

            checked, slopes = self.gradients(found, outside)
            checked, excess = checked + done, self._steepness(slopes, outside)
            violated = excess.max(axis=1) > (1 + TOLERANCE) * thresholds[checked]
            passed = int(violated.argmax()) if violated.any() else len(checked)
            done = int(checked[passed - 1]) + 1 if passed else done

            ahead = thresholds[ends[min(done, len(lams) - 1)] - 1]
            forecast = self._steepness(_extrapolate(thresholds[checked], slopes, ahead), outside)
            if passed < len(checked):
                forecast = np.maximum(
                    forecast, excess[passed] * ahead / thresholds[checked[passed]]
                )
            most = max(SMALL, int(np.count_nonzero(found[-1])))
        return weights, optimal

    def _steepness(self, slopes: Array, variables: Indices) -> Array:
        """The λ × l1 below which each of these variables would leave 0."""
        penalty = self.penalty.of(variables)
        return (penalty.steepness(slopes) - self.rounding[variables]) / penalty.factors


def _extrapolate(xs: Array, ys: Array, x: float) -> Array:
    """The value at x of the line through the last two points."""
    slope = (ys[-1] - ys[-2]) / (xs[-1] - xs[-2]) if len(xs) > 1 else 0.0
    return np.asarray(ys[-1] + slope * (x - xs[-1]))
