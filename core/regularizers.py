"""Regularizers: what each weight costs. A model's penalty is their sum over the weights.

A smooth penalty adds its gradient to the loss's. One with a corner, as |w| has at 0, takes a
proximal step of its own after the optimizer's, which can land on the corner exactly.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from .checks import InputError, Values, check_number
from .differences import central_differences


def soft_threshold(w: Values, threshold: Values) -> Values:
    """Move w toward 0 by `threshold`, and stop at 0."""
    return w - np.minimum(np.maximum(w, -threshold), threshold)


@dataclass(frozen=True)
class Regularizer(ABC):
    """A penalty of strength `lam`. A subclass writes `value`, and if it likes `gradient` or `prox`.

    Each is elementwise, and describes the whole penalty. `proximal=False` follows the gradient
    even if there is a `prox`: under L1 a weight then chatters around 0, and never rests there.
    """

    lam: float
    proximal: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        check_number("lam", self.lam, at_least=0)

    @abstractmethod
    def value(self, w: Values) -> Values:
        """Each weight's cost, `lam` included."""

    def gradient(self, w: Values) -> Values:
        return central_differences(lambda u: self.value(u[0]), np.array([w]))[0]

    def prox(self, w: Values, step: Values) -> Values:
        """The u that minimises (u − w)² / 2 + step · value(u)."""
        raise NotImplementedError

    @property
    def has_prox(self) -> bool:
        """Whether descent takes the proximal step, in place of following the gradient."""
        return self.proximal and type(self).prox is not Regularizer.prox

    @property
    def is_elastic_net(self) -> bool:
        """Whether it costs l1·|w| + l2·w², which is convex and suits the direct solvers."""
        return type(self).value is ElasticNet.value

    def curvature(self, w: Values) -> Values:
        return central_differences(lambda u: self.gradient(u[0]), np.array([w]))[0]

    def subgradient(self, w: Values, loss_gradient: Values) -> Values:
        """The smallest slope of loss + penalty at w. It is 0 at a minimum, even on a corner."""
        if not self.has_prox:
            return loss_gradient + self.gradient(w)
        step = 1e-7 * (1 + np.abs(w)) / (np.abs(loss_gradient) + (self.lam or 1))
        return (w - self.prox(w - step * loss_gradient, step)) / step

    @np.errstate(all="ignore")
    def check(self) -> None:
        """Refuse methods that describe different penalties, as one that is inherited can."""
        if type(self).__module__ == __name__:
            return
        name, w = type(self).__name__, np.array([-2.3, -0.37, 0.19, 0.83, 3.1])
        if np.shape(self.value(w)) != w.shape:
            raise InputError(f"{name}.value must return each weight's own cost, not their sum.")
        if self.has_prox:
            step = np.full_like(w, 0.1 / (self.lam or 1))
            nearby = self.prox(w, step) + np.array([[0], [-1e-3], [1e-3]])
            costs = [(u - w) ** 2 / 2 + step * self.value(u) for u in nearby]
            if np.argmin(costs, axis=0).any():
                raise InputError(
                    f"{name}.prox(w, step) does not minimise (u − w)² / 2 + step · value(u). "
                    "Write a prox that does, or pass proximal=False."
                )
        else:
            slopes = Regularizer.gradient(self, w)
            error = np.abs(self.gradient(w) - slopes)
            if (error > 1e-4 * np.abs(slopes) + 1e-8 * np.abs(self.value(w))).any():
                raise InputError(f"{name}.gradient is not the slope of its value. Write it anew.")


@dataclass(frozen=True)
class ElasticNet(Regularizer):
    """λ (r Σ |w| + (1 − r) Σ w²), where r is `l1_ratio`."""

    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("l1_ratio", self.l1_ratio, at_least=0, at_most=1)

    @property
    def l1(self) -> float:
        """The factor of |w|."""
        return self.lam * self.l1_ratio

    @property
    def l2(self) -> float:
        """The factor of w²."""
        return self.lam - self.l1

    @property
    def has_prox(self) -> bool:
        return self.proximal and self.l1 > 0

    def value(self, w: Values) -> Values:
        return self.l1 * np.abs(w) + self.l2 * w**2

    def gradient(self, w: Values) -> Values:
        return self.l1 * np.sign(w) + 2 * self.l2 * w

    def prox(self, w: Values, step: Values) -> Values:
        return soft_threshold(w, step * self.l1) / (1 + 2 * step * self.l2)

    def curvature(self, w: Values) -> Values:
        return 2 * self.l2 + 0 * w

    def subgradient(self, w: Values, loss_gradient: Values) -> Values:
        return soft_threshold(loss_gradient + self.gradient(w), self.l1 * (w == 0))


@dataclass(frozen=True)
class L1(ElasticNet):
    """λ Σ |w|: sets some weights to exactly 0."""

    l1_ratio: float = field(default=1.0, init=False, repr=False)


@dataclass(frozen=True)
class L2(ElasticNet):
    """λ Σ w²: pulls every weight toward 0."""

    l1_ratio: float = field(default=0.0, init=False, repr=False)


@dataclass(frozen=True)
class PositiveElasticNet(ElasticNet):
    """The elastic net on weights that may not fall below 0."""

    @property
    def has_prox(self) -> bool:
        return True

    def prox(self, w: Values, step: Values) -> Values:
        return np.maximum(w - step * self.l1, 0.0) / (1 + 2 * step * self.l2)

    def subgradient(self, w: Values, loss_gradient: Values) -> Values:
        slope = loss_gradient + self.l1 + 2 * self.l2 * w
        return np.where(w > 0, slope, np.minimum(slope, 0))
