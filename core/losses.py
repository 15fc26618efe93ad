"""Losses: what one row's score costs. A model's loss is their mean over the rows.

`slope` and `curvature` are the first and second derivatives by the score. They and `value` are all
that a new loss must have. The rest tells a solver what it needs, so that none asks for a class.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .checks import Array, Flags, Indices, InputError, Values, check_number


def exp(z: Values) -> Values:
    """e^z. Compiled loops have a vectorised form of it: see compiling/exponential.py."""
    return np.exp(z)


def sigmoid(z: Values) -> Values:
    """1 / (1 + e^−z), with the exponent capped just short of overflow."""
    return 1 / (1 + exp(np.minimum(-z, 700.0)))


def capped_exp(z: Values) -> Values:
    """e^z up to about 10¹⁵², which is beyond any target and can still be squared."""
    return exp(np.minimum(z, 350.0))


def log_softmax(scores: Values) -> Values:
    """Log-probabilities from scores. The classes lie along the first axis."""
    shifted = scores - np.max(scores, axis=0)  # Changes no probability, and e^z cannot overflow.
    return shifted - np.log(np.sum(np.exp(shifted), axis=0))


def softmax(scores: Values) -> Values:
    """p_k = e^z_k / Σ_j e^z_j. The classes lie along the first axis."""
    odds = exp(scores - np.max(scores, axis=0))
    return odds / sum(odds)


def quantile(y: Array, q: float, weights: Array | None = None) -> float:
    """The value below which a share q of the weight lies. In a gap, it is the middle."""
    if weights is None:
        return float(np.quantile(y, q, method="averaged_inverted_cdf"))
    near = np.clip([q - 1e-12, q + 1e-12], 0, 1)
    return float(np.quantile(y, near, weights=weights, method="inverted_cdf").mean())


def zero_one(margin: Values) -> Values:
    """1 for a wrong answer, 0 for a right one. It is flat, so no optimizer can follow it."""
    return 1.0 * (margin <= 0)


@dataclass(frozen=True)
class Loss(ABC):
    """The cost of giving `score` to a row whose target is `y`."""

    classifies: ClassVar[bool] = False  # It takes labels only.
    multiclass: ClassVar[bool] = False  # Each class has a score, along the first axis.
    probabilistic: ClassVar[bool] = False  # It is −log of the true class's probability.

    smooth: ClassVar[bool] = True  # Its slope has no jump.
    convex: ClassVar[bool] = False  # Known to be convex. The direct solvers test any other loss.
    of_error: ClassVar[bool] = False  # It depends on score − y alone.
    least_squares: ClassVar[bool] = False  # It is (score − y)², so a Gram matrix sums up the rows.

    def __init_subclass__(cls) -> None:
        """What is known of a formula is not passed on to a subclass that rewrites it."""
        formulas = ("value", "slope", "curvature")
        for fact in ("smooth", "convex", "of_error", "least_squares"):
            source = next(base for base in cls.__mro__ if fact in vars(base))
            if any(getattr(cls, name) is not getattr(source, name, None) for name in formulas):
                setattr(cls, fact, getattr(Loss, fact))

    @abstractmethod
    def value(self, score: Values, y: Values) -> Values: ...

    @abstractmethod
    def slope(self, score: Values, y: Values) -> Values: ...

    @abstractmethod
    def curvature(self, score: Values, y: Values) -> Values: ...

    def coupling(self, score: Array, y: Array) -> Array | None:
        """u, if the second derivative by the scores of two different classes is −u_j u_k."""
        return None

    def hessian(self, score: Array, y: Array) -> Array:
        """The second derivatives by each pair of a row's scores: shape (scores, scores, ...)."""
        curvature, u = np.asarray(self.curvature(score, y)), self.coupling(score, y)
        if u is None:
            return curvature[None, None]
        blocks = -u[:, None] * u
        blocks[np.diag_indices(len(u))] = curvature
        return blocks

    def encode(self, codes: Indices, classes: int) -> Array:
        """Targets from positions among the classes: one-hot columns, or else −1 and +1."""
        if self.multiclass:
            return np.asarray(np.arange(classes)[:, None] == codes, dtype=np.float64)
        return 2.0 * codes - 1.0

    def check_targets(self, y: Array) -> None:  # noqa: B027  Most losses take any number.
        """Raise an `InputError` if the loss has no meaning for one of these numbers."""

    def intercept(self, y: Array, weights: Array | None = None) -> float:
        """A score to start from, before any column is looked at."""
        return 0.0 if self.classifies else quantile(y, 0.5, weights)

    def predict(self, score: Values) -> Values:
        """The number that a score stands for: the inverse of the link function."""
        return score


@dataclass(frozen=True)
class Squared(Loss):
    """(score − y)². With y = ±1 this is also (margin − 1)²."""

    convex = of_error = least_squares = True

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

    convex = of_error = True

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
class Quantile(Loss):
    """q for each unit that the score is too low, and 1 − q for each that it is too high.

    It is least where a share q of the targets lie below the score. Also called the pinball loss.
    """

    q: float = 0.5

    convex, of_error, smooth = True, True, False

    def __post_init__(self) -> None:
        check_number("q", self.q, above=0, below=1)

    def value(self, score: Values, y: Values) -> Values:
        return np.maximum(self.q * (y - score), (self.q - 1) * (y - score))

    def slope(self, score: Values, y: Values) -> Values:
        return (1 - self.q) * (score > y) - self.q * (score < y)

    def curvature(self, score: Values, y: Values) -> Values:
        return 0 * score

    def intercept(self, y: Array, weights: Array | None = None) -> float:
        return quantile(y, self.q, weights)


@dataclass(frozen=True)
class LogLinkLoss(Loss):
    """A loss whose score is the logarithm of the prediction, so the columns' effects multiply."""

    def intercept(self, y: Array, weights: Array | None = None) -> float:
        mean = np.average(y, weights=weights)
        return float(np.log(mean or 1e-12))  # Counts that are all 0 have no best score.

    def predict(self, score: Values) -> Values:
        return capped_exp(score)

    def _refuse(self, y: Array, wrong: Flags, wanted: str, mend: str) -> None:
        if wrong.any():
            i = int(wrong.argmax())
            raise InputError(
                f"{type(self).__name__} takes {wanted}, but y[{i}] is {y[i]:g}. {mend}"
            )


@dataclass(frozen=True)
class Poisson(LogLinkLoss):
    """e^s − y·s + y·log y − y for a count y ≥ 0 and a score s: half the Poisson deviance."""

    convex = True

    def value(self, score: Values, y: Values) -> Values:
        log_y = np.log(y + (y == 0))  # 0 · log 0 is 0.
        return capped_exp(score) - y - y * (score - log_y)

    def slope(self, score: Values, y: Values) -> Values:
        return capped_exp(score) - y

    def curvature(self, score: Values, y: Values) -> Values:
        return capped_exp(score)

    def check_targets(self, y: Array) -> None:
        self._refuse(y, y < 0, "counts of 0 or more", "For negative numbers, use Squared().")


@dataclass(frozen=True)
class Gamma(LogLinkLoss):
    """y·e^−s + s − log y − 1 for an amount y > 0 and a score s: half the Gamma deviance."""

    convex = True

    def value(self, score: Values, y: Values) -> Values:
        return y * capped_exp(-score) - 1 + (score - np.log(y))

    def slope(self, score: Values, y: Values) -> Values:
        return 1 - y * capped_exp(-score)

    def curvature(self, score: Values, y: Values) -> Values:
        return y * capped_exp(-score)

    def check_targets(self, y: Array) -> None:
        self._refuse(y, y <= 0, "positive amounts", "Drop such rows. Poisson() takes 0 as well.")


@dataclass(frozen=True)
class MarginLoss(Loss):
    """A loss for two classes, y = ±1, that depends on the margin m = y · score alone."""

    classifies = True


@dataclass(frozen=True)
class Logistic(MarginLoss):
    """log(1 + e^−m)."""

    convex = probabilistic = True

    def value(self, score: Values, y: Values) -> Values:
        m = y * score
        return np.maximum(-m, 0.0) + np.log1p(np.exp(-np.abs(m)))  # So that e^−m cannot overflow.

    def slope(self, score: Values, y: Values) -> Values:
        return -y * sigmoid(-y * score)

    def curvature(self, score: Values, y: Values) -> Values:
        p = sigmoid(-np.abs(score))  # The smaller probability keeps its digits.
        return p * (1 - p)

    def intercept(self, y: Array, weights: Array | None = None) -> float:
        """The log-odds, if both classes are there."""
        p = float(np.average(y > 0, weights=weights))
        return float(np.log(p / (1 - p))) if 0 < p < 1 else 0.0


@dataclass(frozen=True)
class Hinge(MarginLoss):
    """max(0, 1 − m)."""

    convex, smooth = True, False

    def value(self, score: Values, y: Values) -> Values:
        return np.maximum(0.0, 1 - y * score)

    def slope(self, score: Values, y: Values) -> Values:
        return -y * (y * score < 1)

    def curvature(self, score: Values, y: Values) -> Values:
        return 0 * score


@dataclass(frozen=True)
class SquaredHinge(MarginLoss):
    """max(0, 1 − m)²."""

    convex = True

    def value(self, score: Values, y: Values) -> Values:
        return np.maximum(0.0, 1 - y * score) ** 2

    def slope(self, score: Values, y: Values) -> Values:
        return -2 * y * np.maximum(0.0, 1 - y * score)

    def curvature(self, score: Values, y: Values) -> Values:
        return 2.0 * (y * score < 1)


@dataclass(frozen=True)
class CrossEntropy(Loss):
    """−log p of the true class. Scores and one-hot targets have the classes on the first axis."""

    classifies = multiclass = probabilistic = convex = True

    def value(self, score: Values, y: Values) -> Values:
        return -np.sum(y * log_softmax(score), axis=0)

    def slope(self, score: Values, y: Values) -> Values:
        return softmax(score) - y

    def curvature(self, score: Values, y: Values) -> Values:
        """The Hessian's diagonal."""
        p = softmax(score)
        return p * (1 - p)

    def coupling(self, score: Array, y: Array) -> Array | None:
        return np.asarray(softmax(score))


def usual_loss(classes: int) -> Loss:
    """The loss for a target with so many classes. A number has 0."""
    return {0: Squared(), 2: Logistic()}.get(classes, CrossEntropy())
