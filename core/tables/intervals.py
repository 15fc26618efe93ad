"""90% prediction intervals, from the errors that cross-validation made on held-out rows.

This is conformal prediction within bands of the predicted value, so the width follows the errors.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..checks import Array

LEVEL = 0.9
_BAND, _MOST_BANDS = 150, 10


@dataclass(frozen=True)
class Intervals:
    """How far `below` and `above` each of the `predictions` the target may lie.

    Under a log link the distances are in units of the prediction's root, as counts scatter so.
    """

    predictions: tuple[float, ...]
    below: tuple[float, ...]
    above: tuple[float, ...]

    def __post_init__(self) -> None:
        if not 0 < len(self.predictions) == len(self.below) == len(self.above):
            raise ValueError("`intervals` needs three lists of one length")

    @staticmethod
    def learned(predicted: Array, actual: Array, log_link: bool) -> "Intervals":
        errors, points = (actual - predicted) / _unit(predicted, log_link), []
        cuts = np.linspace(0, 1, np.clip(len(errors) // _BAND, 1, _MOST_BANDS) + 1)[1:-1]
        band = np.searchsorted(np.quantile(predicted, cuts), predicted)  # Ties stay together.
        for rows in (band == k for k in np.unique(band)):
            tails = (1 - LEVEL) / 2, (1 + LEVEL) / 2
            low, high = np.quantile(errors[rows], tails, method="weibull").tolist()
            points.append((float(np.median(predicted[rows])), max(-low, 0.0), max(high, 0.0)))
        return Intervals(*zip(*points, strict=True))

    def widened(self, periods: Iterable[tuple[Array, Array]], log_link: bool) -> "Intervals":
        """Wide enough for the worst of some periods' predicted and actual values.

        The errors of one period move together, and the future is only one more period.
        """
        margin = 0.0
        for predicted, actual in periods:
            lower, upper = self.around(predicted, log_link)
            beyond, width = np.maximum(lower - actual, actual - upper), upper - lower
            shares = np.divide(beyond, width, out=np.zeros(len(width)), where=width > 0)
            margin = max(margin, float(np.quantile(shares, LEVEL)))
        more = margin * np.add(self.below, self.above)
        below, above = (tuple((more + side).tolist()) for side in (self.below, self.above))
        return Intervals(self.predictions, below, above)

    def around(self, predicted: Array, log_link: bool) -> tuple[Array, Array]:
        unit = _unit(predicted, log_link)
        below, above = (np.interp(predicted, self.predictions, d) for d in (self.below, self.above))
        return predicted - unit * below, predicted + unit * above


def falls_short(coverage: float, cases: int) -> bool:
    """Whether intervals 3 points under their level would hold so few cases once in 100 tests."""
    from scipy.special import betainc  # Predicting loads this module, and needs no SciPy.

    held = coverage * cases
    return held < cases and bool(betainc(cases - held, held + 1, 1 - (LEVEL - 0.03)) < 0.01)


def _unit(predicted: Array, log_link: bool) -> Array:
    return np.sqrt(np.abs(predicted) + 1e-300) if log_link else np.ones(len(predicted))
