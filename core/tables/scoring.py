"""Test scores with 95% intervals, by the jackknife: leave out one block of rows at a time."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..checks import Array, Flags, Indices

_TINY = 1e-300


@dataclass(frozen=True)
class Score:
    """`interval` is None where the test rows are too few to give one."""

    value: float
    baseline: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Scores:
    """`has_skill` if the model's loss is below the baseline's by more than chance explains.

    It is `undecided` if the loss is far lower, but the test has too few blocks to rule out chance.
    `coverage` is the share of test targets within their 90% prediction intervals.
    """

    metrics: dict[str, Score]
    has_skill: bool
    undecided: bool = False
    coverage: float | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rows of one block are not independent. Blocks `in_time` may resemble their neighbours too."""

    blocks: Indices
    weights: Array | None = None
    in_time: bool = False


def score_numbers(
    actual: Array, predicted: Array, baseline: Array | float, evidence: Evidence
) -> Scores:
    """RMSE and, if the test targets vary, R²."""
    sums = _Jackknife(evidence)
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
    return Scores(metrics, *sums.judge(errors, plain))


def score_classes(
    actual: Indices, probabilities: Array, shares: Array, evidence: Evidence
) -> Scores:
    """Accuracy and log loss; for two classes also AUC, and the rarer one's precision and recall.

    The baseline always predicts the classes' training `shares`.
    """
    sums, guesses = _Jackknife(evidence), probabilities.argmax(axis=1)
    of_truth = probabilities[np.arange(len(actual)), actual]
    losses, plain = (
        sums.means(-np.log(np.maximum(p, np.finfo(float).eps))) for p in (of_truth, shares[actual])
    )
    accuracy = sums.means(1.0 * (guesses == actual))
    metrics = {
        "accuracy": Score(
            float(accuracy[0]),
            float(sums.means(1.0 * (actual == shares.argmax()))[0]),
            sums.wilson(accuracy),
        ),
        "log_loss": Score(float(losses[0]), float(plain[0]), sums.positive_interval(losses)),
    }
    if len(shares) == 2 and np.ptp(actual) > 0:
        metrics["auc"] = _auc(actual == 1, probabilities[:, 1], sums)
        rare = rarer_class(shares)
        for name, among in (("precision", guesses == rare), ("recall", actual == rare)):
            if among.any():
                own = _Jackknife(Evidence(evidence.blocks[among], sums.weights[among]))
                right = own.means(1.0 * (guesses == actual)[among])
                chance = sums.means(1.0 * (actual == rare))[0] if name == "precision" else 0
                metrics[name] = Score(float(right[0]), float(chance), own.wilson(right))
    # Skill is judged by the Brier score, which one confident mistake cannot swamp.
    brier = np.einsum("ij,ij->i", probabilities, probabilities) - 2 * of_truth + 1
    plain_brier = shares @ shares - 2 * shares[actual] + 1
    return Scores(metrics, *sums.judge(sums.means(brier), sums.means(plain_brier)))


def rarer_class(shares: Array) -> int:
    """Of two. A tie goes to the second."""
    return int(shares[1] <= shares[0])


def _auc(positive: Flags, scores: Array, sums: "_Jackknife") -> Score:
    """The chance that a positive row outscores a negative one, with DeLong's interval."""
    ranks, beaten = np.unique(scores, return_inverse=True)[1], np.zeros(len(scores))
    for side in (positive, ~positive):
        others = np.bincount(ranks, sums.weights * ~side) / sums.weights[~side].sum()
        beaten[side] = (others.cumsum() - others / 2)[ranks[side]]
    share = float(np.average(positive, weights=sums.weights))
    auc = float(np.average(beaten[positive], weights=sums.weights[positive]))
    influence = np.where(positive, (beaten - auc) / share, (1 - beaten - auc) / (1 - share))
    return Score(auc, 0.5, sums.wilson(auc + sums.means(influence)))


class _Jackknife:
    """Its arrays hold a statistic of all rows, and then the same without each block in turn."""

    def __init__(self, evidence: Evidence) -> None:
        self.blocks, self.in_time = (
            np.unique(evidence.blocks, return_inverse=True)[1],
            evidence.in_time,
        )
        self.weights = np.ones(len(self.blocks)) if evidence.weights is None else evidence.weights
        self.count = int(self.blocks.max()) + 1
        self.t = float(stdtrit(self.count - 1, 0.975))

    def means(self, values: Array) -> Array:
        totals, sizes = (np.bincount(self.blocks + 1, self.weights * v) for v in (values, 1))
        return np.asarray((totals.sum() - totals) / np.maximum(sizes.sum() - sizes, _TINY))

    def error(self, statistic: Array) -> float:
        deviations = statistic[1:] - statistic[1:].mean()
        variance = (self.count - 1) * np.mean(deviations**2)
        if self.in_time and variance > 0:  # Blocks that follow their neighbours count as fewer.
            likeness = deviations[1:] @ deviations[:-1] / (deviations @ deviations)
            likeness = np.clip(likeness + (1 + 3 * likeness) / self.count, 0, 0.9)  # Less its bias.
            variance *= (1 + likeness) / (1 - likeness)
        return float(np.sqrt(variance))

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

    def judge(self, losses: Array, others: Array) -> tuple[bool, bool]:
        """Whether the model has skill, and whether that is undecided."""
        has_skill = self.is_below(losses, others)
        return has_skill, bool(not has_skill and self.count < 5 and losses[0] < others[0] / 2)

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
