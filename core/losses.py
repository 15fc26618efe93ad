"""Losses: what one row's score costs. A model's loss is their mean over the rows.

`slope` and `curvature` are the first and second derivatives by the score.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from .checks import Values, check_number


def sigmoid(z: Values) -> Values:
    """1 / (1 + e^−z), with the exponent capped just short of overflow."""
    return 1 / (1 + np.exp(np.minimum(-z, 700.0)))


def log_softmax(scores: Values) -> Values:
    """Log-probabilities from scores. The classes lie along the first axis."""
    shifted = scores - np.max(scores, axis=0)  # Changes no probability, and e^z cannot overflow.
    return shifted - np.log(np.sum(np.exp(shifted), axis=0))


def softmax(scores: Values) -> Values:
    """p_k = e^z_k / Σ_j e^z_j. The classes lie along the first axis."""
    odds = np.exp(scores - np.max(scores, axis=0))
    return odds / sum(odds)


def zero_one(margin: Values) -> Values:
    """1 for a wrong answer, 0 for a right one. It is flat, so no optimizer can follow it."""
    return 1.0 * (margin <= 0)


@dataclass(frozen=True)
class Loss(ABC):
    """The cost of giving `score` to a row whose target is `y`."""

    @abstractmethod
    def value(self, score: Values, y: Values) -> Values: ...

    @abstractmethod
    def slope(self, score: Values, y: Values) -> Values: ...

    @abstractmethod
    def curvature(self, score: Values, y: Values) -> Values: ...


@dataclass(frozen=True)
class Squared(Loss):
    """(score − y)². With y = ±1 this is also (margin − 1)²."""

    def value(self, score: Values, y: Values) -> Values:
        return (score - y) ** 2

    def slope(self, score: Values, y: Values) -> Values:
        return 2 * (score - y)

    def curvature(self, score: Values, y: Values) -> Values:
        return 2 + 0 * score


@dataclass(frozen=True)
class Huber(Loss):
    """e² for an error e up to δ, and the straight line 2δ|e| − δ² beyond."""

    delta: float = 1.0

    def __post_init__(self) -> None:
        check_number("delta", self.delta, above=0)

    def value(self, score: Values, y: Values) -> Values:
        error = np.abs(score - y)
        capped = np.minimum(error, self.delta)
        return capped * (2 * error - capped)

    def slope(self, score: Values, y: Values) -> Values:
        return 2 * np.minimum(np.maximum(score - y, -self.delta), self.delta)

    def curvature(self, score: Values, y: Values) -> Values:
        return 2.0 * (np.abs(score - y) <= self.delta)


@dataclass(frozen=True)
class MarginLoss(Loss):
    """A loss for two classes, y = ±1, that depends on the margin m = y · score alone."""


@dataclass(frozen=True)
class Logistic(MarginLoss):
    """log(1 + e^−m)."""

    def value(self, score: Values, y: Values) -> Values:
        m = y * score
        return np.maximum(-m, 0.0) + np.log1p(np.exp(-np.abs(m)))  # So that e^−m cannot overflow.

    def slope(self, score: Values, y: Values) -> Values:
        return -y * sigmoid(-y * score)

    def curvature(self, score: Values, y: Values) -> Values:
        p = sigmoid(-np.abs(score))  # The smaller probability keeps its digits.
        return p * (1 - p)


@dataclass(frozen=True)
class Hinge(MarginLoss):
    """max(0, 1 − m)."""

    def value(self, score: Values, y: Values) -> Values:
        return np.maximum(0.0, 1 - y * score)

    def slope(self, score: Values, y: Values) -> Values:
        return -y * (y * score < 1)

    def curvature(self, score: Values, y: Values) -> Values:
        return 0 * score


@dataclass(frozen=True)
class SquaredHinge(MarginLoss):
    """max(0, 1 − m)²."""

    def value(self, score: Values, y: Values) -> Values:
        return np.maximum(0.0, 1 - y * score) ** 2

    def slope(self, score: Values, y: Values) -> Values:
        return -2 * y * np.maximum(0.0, 1 - y * score)

    def curvature(self, score: Values, y: Values) -> Values:
        return 2.0 * (y * score < 1)


@dataclass(frozen=True)
class CrossEntropy(Loss):
    """−log p of the true class. Scores and one-hot targets have the classes on the first axis."""

    def value(self, score: Values, y: Values) -> Values:
        return -np.sum(y * log_softmax(score), axis=0)

    def slope(self, score: Values, y: Values) -> Values:
        return softmax(score) - y

    def curvature(self, score: Values, y: Values) -> Values:
        """The Hessian's diagonal. Between two different classes it is −p_j p_k."""
        p = softmax(score)
        return p * (1 - p)
