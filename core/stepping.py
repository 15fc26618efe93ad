"""What every optimizer has in common: how its update rule becomes one step on an objective."""

from dataclasses import dataclass, fields
from typing import ClassVar, TypeAlias

import numpy as np

from .checks import Array, InputError, Values, check_number
from .objectives.base import Penalised
from .regularizers import Regularizer, soft_threshold

State: TypeAlias = tuple[Values, ...]

# Settings that share a name share a meaning, so one table checks every optimizer.
_SHARE = {"at_least": 0.0, "below": 1.0}
_BOUNDS: dict[str, dict[str, float]] = {
    "lr": {"above": 0},
    "eps": {"above": 0},
    "damping": {"above": 0},
    "weight_decay": {"at_least": 0},
    "alpha": _SHARE,
    "beta1": _SHARE,
    "beta2": _SHARE,
    "sufficient": _SHARE,
}


@dataclass(frozen=True)
class Optimizer:
    """An update rule over explicit state.

    A subclass names its state in `slots` and writes `update`. To take an L1 penalty it also
    writes `rate`. Keep both elementwise: then the same lines serve one run, hundreds of runs on a
    trailing axis, and a compiled loop.
    """

    lr: float

    slots: ClassVar[tuple[str, ...]] = ()
    """The names of the state's parts. Each starts at 0."""
    rule: ClassVar[str] = ""
    """The update in LaTeX."""
    why_no_l1: ClassVar[str] = "it has no `rate` method to scale the threshold by"

    def __post_init__(self) -> None:
        for setting in fields(self):
            if setting.name in _BOUNDS:
                check_number(setting.name, getattr(self, setting.name), **_BOUNDS[setting.name])

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        """A rate to start from, given the largest curvature and how far there is to go."""
        return 1 / curvature

    def init(self, w: Array) -> State:
        return tuple(np.zeros_like(w) for _ in self.slots)

    def lookahead(self, w: Values, state: State) -> Values:
        """Where the gradient is taken."""
        return w

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        """The move to subtract from w, and the next state. `lr` is the rate at step t = 1, 2, …"""
        raise NotImplementedError(f"{type(self).__name__} has no elementwise update.")

    def rate(self, state: State, t: float, lr: Values) -> Values:
        """Each coordinate's own step size."""
        raise InputError(
            f"{type(self).__name__} cannot take an L1 penalty: {self.why_no_l1}. "
            "Use L2, or another optimizer."
        )

    def shrink(
        self, w: Values, state: State, t: float, lr: Values, threshold: Values
    ) -> tuple[Values, State]:
        """L1's proximal step. Any scale but the coordinate's own would solve for another λ."""
        return soft_threshold(w, self.rate(state, t, lr) * threshold), state

    def check(self, regularizer: Regularizer) -> None:
        """Refuse a regularizer under which the true minimiser would not be a fixed point."""
        if regularizer.threshold:
            self.rate(self.init(np.zeros(1)), 1, self.lr)

    def step(
        self, objective: Penalised, w: Array, state: State, t: int, lr: Values
    ) -> tuple[Array, State]:
        g = objective.gradient(self.lookahead(w, state))
        move, state = self.update(g, state, t, lr)
        if objective.thresholds is None:
            return w - move, state
        return self.shrink(w - move, state, t, lr, objective.thresholds)

    def cost(self, state: State, size: int) -> Values:
        """The work of the step that led to `state`, in gradient evaluations, for `size` weights."""
        return 1
