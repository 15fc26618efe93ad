"""What the predicted probabilities of one class are worth: at each threshold, and as such."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checks import Array


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The rows' total weight in each cell of the confusion matrix, for each threshold."""

    true_positives: Array
    false_positives: Array
    false_negatives: Array
    true_negatives: Array

    @property
    def precision(self) -> Array:
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> Array:
        return _share(self.true_positives, self.false_negatives)

    @property
    def false_positive_rate(self) -> Array:
        return _share(self.false_positives, self.true_negatives)


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """Rows with their probability of the positive class, which is called `name`."""

    name: str
    is_positive: NDArray[np.bool_]
    probabilities: Array
    weights: Array

    def outcomes(self, thresholds: ArrayLike) -> Outcomes:
        """A row is predicted to be positive if its probability is above the threshold."""
        order = np.argsort(self.probabilities)
        by_class = np.array([self.is_positive, ~self.is_positive]) * self.weights
        below = np.cumsum(np.pad(by_class[:, order], [(0, 0), (1, 0)]), axis=1)
        cuts = np.searchsorted(self.probabilities[order], thresholds, side="right")
        missed, rejected = below[:, cuts]
        return Outcomes(below[0, -1] - missed, below[1, -1] - rejected, missed, rejected)

    def calibration(self) -> tuple[Array, Array, Array]:
        """The mean probability, the share of positives and the rows, in bins of equal width."""
        bins = 10 if len(self.probabilities) >= 1000 else 5
        place, weights = np.minimum(self.probabilities * bins, bins - 1).astype(int), self.weights
        sums = [weights, weights * self.probabilities, weights * self.is_positive, weights > 0]
        table = np.array([np.bincount(place, values) for values in sums])
        total, predicted, observed, rows = table[:, table[0] > 0]
        return predicted / total, observed / total, rows


def _share(part: Array, rest: Array) -> Array:
    """NaN where there is nothing to share."""
    return np.asarray(part / np.where(part + rest > 0, part + rest, np.nan))
