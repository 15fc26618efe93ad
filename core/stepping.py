"""What every optimizer has in common: how its update rule becomes one step on an objective."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, TypeAlias

import numpy as np

from .checks import Array, InputError, Values, check_number
from .objectives.base import Penalised
from .regularizers import Regularizer

State: TypeAlias = tuple[Values, ...]


def positive(default: float) -> Any:
    """A field that must be above 0."""
    return field(default=default, metadata={"bounds": {"above": 0}})


def fraction(default: float) -> Any:
    """A field that must be at least 0, and below 1."""
    return field(default=default, metadata={"bounds": {"at_least": 0, "below": 1}})


@dataclass(frozen=True)
class Optimizer:
    """An update rule over explicit state.

    A subclass names its state in `slots` and writes `update`. To take a proximal step, as L1
    does, it also writes `rate`. Ours are elementwise, so the same lines serve one run, hundreds of
    runs on a trailing axis, and a compiled loop.
    """

    lr: float

    slots: ClassVar[tuple[str, ...]] = ()
    """The names of the state's parts. Each starts at 0."""
    rule: ClassVar[str] = ""
    """The update in LaTeX."""
    why_no_l1: ClassVar[str] = "it has no `rate` method to scale the threshold by"

    def __post_init__(self) -> None:
        check_number("lr", self.lr, above=0)
        for setting in fields(self):
            if bounds := setting.metadata.get("bounds"):
                check_number(setting.name, getattr(self, setting.name), **bounds)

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
        raise InputError(f"{type(self).__name__} needs an `update` method, or a `step` of its own.")

    def rate(self, state: State, t: float, lr: Values) -> Values:
        """Each coordinate's own step size."""
        raise InputError(
            f"{type(self).__name__} cannot take an L1 penalty, or any proximal step: "
            f"{self.why_no_l1}. Use L2, or another optimizer."
        )

    def proximal_step(
        self, w: Values, state: State, t: float, lr: Values, penalty: Penalised | Regularizer
    ) -> tuple[Values, State]:
        """Any step size but the coordinate's own would solve for another λ."""
        return penalty.prox(w, self.rate(state, t, lr)), state

    def check(self, regularizer: Regularizer) -> None:
        """Refuse a regularizer under which the true minimiser would not be a fixed point."""
        regularizer.check()
        if regularizer.has_prox:
            self.rate(self.init(np.zeros(1)), 1, self.lr)

    def step(
        self, objective: Penalised, w: Array, state: State, t: int, lr: Values
    ) -> tuple[Array, State]:
        g = objective.gradient(self.lookahead(w, state))
        move, state = self.update(g, state, t, lr)
        if objective.has_prox:
            return self.proximal_step(w - move, state, t, lr, objective)
        return w - move, state

    def cost(self, state: State, size: int) -> Values:
        """The work of the step that led to `state`, in gradient evaluations, for `size` weights."""
        return 1
