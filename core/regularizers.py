"""Regularizers: what each weight costs. A model's penalty is their sum over the weights.

Every penalty here is l1·|w| + l2·w². The smooth part joins the loss's gradient. |w| has a corner
at 0, so it gets a step of its own, `soft_threshold`, which can land on 0 exactly.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from .checks import Values, check_number


def soft_threshold(w: Values, threshold: Values) -> Values:
    """Move w toward 0 by `threshold`, and stop at 0."""
    return w - np.minimum(np.maximum(w, -threshold), threshold)


@dataclass(frozen=True)
class Regularizer(ABC):
    """A penalty of strength `lam`.

    `proximal=False` swaps the threshold step for adding l1·sign(w) to the gradient, under which
    a weight chatters around 0 and never rests there.
    """

    lam: float
    proximal: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        check_number("lam", self.lam, at_least=0)

    @property
    @abstractmethod
    def l1(self) -> float:
        """The factor of |w|."""

    @property
    def l2(self) -> float:
        """The factor of w²."""
        return self.lam - self.l1

    @property
    def threshold(self) -> float:
        """How far a step of rate 1 shrinks a weight."""
        return self.l1 if self.proximal else 0.0

    def value(self, w: Values) -> Values:
        return self.l1 * np.abs(w) + self.l2 * w**2

    def gradient(self, w: Values) -> Values:
        """The gradient of all that the threshold step does not handle."""
        return 2 * self.l2 * w + (self.l1 - self.threshold) * np.sign(w)

    def subgradient(self, w: Values, loss_gradient: Values) -> Values:
        """The smallest slope of loss + penalty at w. It is 0 at a minimum, even on the corner."""
        slope = loss_gradient + 2 * self.l2 * w + self.l1 * np.sign(w)
        return soft_threshold(slope, self.l1 * (w == 0))


@dataclass(frozen=True)
class L2(Regularizer):
    """λ Σ w²: pulls every weight toward 0."""

    @property
    def l1(self) -> float:
        return 0.0


@dataclass(frozen=True)
class L1(Regularizer):
    """λ Σ |w|: sets some weights to exactly 0."""

    @property
    def l1(self) -> float:
        return self.lam


@dataclass(frozen=True)
class ElasticNet(Regularizer):
    """λ (r Σ |w| + (1 − r) Σ w²), where r is `l1_ratio`."""

    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("l1_ratio", self.l1_ratio, at_least=0, at_most=1)

    @property
    def l1(self) -> float:
        return self.lam * self.l1_ratio
