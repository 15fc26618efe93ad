"""Test scores with 95% intervals, by the jackknife: leave out one block of rows at a time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..checks import Array, Indices

_TINY = 1e-300


@dataclass(frozen=True)
class Score:
    """`interval` is None where the test rows are too few to give one."""

    value: float
    baseline: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Scores:
    """`has_skill` if the model's loss is below the baseline's by more than chance explains."""

    metrics: dict[str, Score]
    has_skill: bool


def score_numbers(actual: Array, predicted: Array, baseline: float, blocks: Indices) -> Scores:
    """RMSE and, if the test targets vary, R². The baseline always predicts the training mean."""
    sums = _Jackknife(blocks)
    centred = actual - actual.mean()
    errors, plain = sums.means((actual - predicted) ** 2), sums.means((actual - baseline) ** 2)
    metrics = {}
    if np.ptp(actual) > 0:
        variance = sums.means(centred**2) - sums.means(centred) ** 2
        unexplained = sums.log_interval(errors, variance)
        metrics["r2"] = Score(
            float(1 - errors[0] / variance[0]),
            float(1 - plain[0] / variance[0]),
            unexplained and (1 - unexplained[1], 1 - unexplained[0]),
        )
    squares = sums.log_interval(errors, np.ones(1))
    metrics["rmse"] = Score(
        float(np.sqrt(errors[0])),
        float(np.sqrt(plain[0])),
        squares and (squares[0] ** 0.5, squares[1] ** 0.5),
    )
    return Scores(metrics, sums.is_below(errors, plain))


def score_classes(actual: Indices, probabilities: Array, shares: Array, blocks: Indices) -> Scores:
    """Accuracy and log loss. The baseline always predicts the classes' training `shares`."""
    sums = _Jackknife(blocks)
    of_truth = probabilities[np.arange(len(actual)), actual]
    losses, plain = (
        sums.means(-np.log(np.maximum(p, np.finfo(float).eps))) for p in (of_truth, shares[actual])
    )
    accuracy = sums.means(1.0 * (probabilities.argmax(axis=1) == actual))
    metrics = {
        "accuracy": Score(
            float(accuracy[0]), float(np.mean(actual == shares.argmax())), sums.wilson(accuracy)
        ),
        "log_loss": Score(float(losses[0]), float(plain[0]), sums.positive_interval(losses)),
    }
    # Skill is judged by the Brier score, which one confident mistake cannot swamp.
    brier = np.einsum("ij,ij->i", probabilities, probabilities) - 2 * of_truth + 1
    plain_brier = shares @ shares - 2 * shares[actual] + 1
    return Scores(metrics, sums.is_below(sums.means(brier), sums.means(plain_brier)))


class _Jackknife:
    """Its arrays hold a statistic of all rows, and then the same without each block in turn."""

    def __init__(self, blocks: Indices) -> None:
        self.blocks = pd.factorize(blocks)[0]
        self.count = int(self.blocks.max()) + 1
        self.sizes = np.bincount(self.blocks + 1)
        self.t = float(stdtrit(self.count - 1, 0.975))

    def means(self, values: Array) -> Array:
        remaining = np.maximum(len(values) - self.sizes, 1)
        return np.asarray((values.sum() - np.bincount(self.blocks + 1, values)) / remaining)

    def error(self, statistic: Array) -> float:
        return float(np.sqrt((self.count - 1) * np.var(statistic[1:])))

    def log_interval(self, above: Array, below: Array) -> tuple[float, float] | None:
        """An interval for the ratio, symmetric on a log scale because losses are skewed."""
        if self.count < 2:
            return None
        ratio = np.log(np.maximum(above, _TINY)) - np.log(np.maximum(below, _TINY))
        reach = self.t * self.error(ratio)
        low, high = np.exp(np.minimum([ratio[0] - reach, ratio[0] + reach], 700))
        return float(low), float(high)

    def positive_interval(self, losses: Array) -> tuple[float, float] | None:
        """The same for one mean, by the delta method: steadier if one row has most loss."""
        if self.count < 2:
            return None
        factor = np.exp(min(self.t * self.error(losses) / max(losses[0], _TINY), 700))
        return float(losses[0] / factor), float(losses[0] * factor)

    def is_below(self, losses: Array, others: Array) -> bool:
        """Clearly so by the ratio or by the difference: one wild row can blur either."""
        ratio, gain = self.log_interval(losses, others), others - losses
        if ratio is None or gain[0] <= 1e-9 * others[0]:  # A tie can differ in the last digits.
            return False
        return bool(ratio[1] < 1 or gain[0] > self.t * self.error(gain))

    def wilson(self, shares: Array) -> tuple[float, float] | None:
        """Wilson's interval, which keeps a width at 100%, for the effective number of rows."""
        if self.count < 2:
            return None
        p, error, z = float(shares[0]), self.error(shares), self.t
        n = min(p * (1 - p) / error**2, len(self.blocks)) if error > 1e-12 else self.count
        reach = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
        low, high = np.clip((p + z**2 / (2 * n) + np.array([-reach, reach])) / (1 + z**2 / n), 0, 1)
        return min(float(low), p), max(float(high), p)
