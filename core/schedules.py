"""Learning-rate schedules: the share of its rate that an optimizer uses at step t = 1, 2, …"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from .checks import Array, check_count, check_number


@dataclass(frozen=True)
class Schedule(ABC):
    @abstractmethod
    def share(self, t: Array, steps: int) -> Array:
        """η_t / η at the steps `t` of a run that is `steps` long."""


@dataclass(frozen=True)
class Constant(Schedule):
    """The same rate throughout."""

    def share(self, t: Array, steps: int) -> Array:
        return np.ones_like(t)


@dataclass(frozen=True)
class StepDecay(Schedule):
    """Multiply the rate by `factor` after each `every` steps."""

    every: int = 100
    factor: float = 0.5

    def __post_init__(self) -> None:
        check_count("every", self.every)
        check_number("factor", self.factor, above=0, at_most=1)

    def share(self, t: Array, steps: int) -> Array:
        return self.factor ** ((t - 1) // self.every)


@dataclass(frozen=True)
class InverseTime(Schedule):
    """1 / (1 + decay · (t − 1)). With `decay=1` this is 1/t."""

    decay: float = 1.0

    def __post_init__(self) -> None:
        check_number("decay", self.decay, at_least=0)

    def share(self, t: Array, steps: int) -> Array:
        return 1 / (1 + self.decay * (t - 1))


@dataclass(frozen=True)
class Cosine(Schedule):
    """Rise in a straight line for `warmup` steps, then fall toward 0 along half a cosine."""

    warmup: int = 0

    def __post_init__(self) -> None:
        check_count("warmup", self.warmup, at_least=0)

    def share(self, t: Array, steps: int) -> Array:
        rise = t / max(self.warmup, 1)
        fall = (1 + np.cos(np.pi * (t - 1 - self.warmup) / max(steps - self.warmup, 1))) / 2
        return np.where(t <= self.warmup, rise, fall)
