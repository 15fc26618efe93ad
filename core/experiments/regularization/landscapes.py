"""Descent on loss + penalty, beside the same descent on the loss alone."""

from dataclasses import dataclass, replace

import numpy as np

from ...checks import Array
from ...descent import Trace, minimize
from ...objectives.base import NO_PENALTY, Penalised
from ...objectives.surfaces import Surface
from ...optimizers import OPTIMIZERS
from ...regularizers import L2, ElasticNet
from ...stepping import Optimizer
from ..curvature import rounded, surface_curvature
from .surfaces import LOSSES

LATE = 100
"""How many steps at the end of a run are searched for chatter."""


@dataclass(frozen=True)
class Settings:
    surface: Surface = LOSSES["Flat valley"]
    regularizer: ElasticNet = L2(0.1)
    optimizer: str = "Gradient descent"
    boost: float = 1.0
    """Multiplies the rate that suits the surface."""
    steps: int = 1000


@dataclass(frozen=True, eq=False)
class Descent:
    settings: Settings
    optimizer: Optimizer
    trace: Trace
    unpenalised: Trace
    losses: Array
    penalties: Array
    """At each step, the two parts of `trace.losses`."""
    lower: Array | None
    """A point of the map where the sum is lower than at the run's end, if there is one."""

    @property
    def end(self) -> Array:
        end: Array = self.trace.weights[-1]
        return end

    @property
    def crossings(self) -> list[int]:
        """How often each weight changed its sign in the last `LATE` steps."""
        signs = np.sign(self.trace.weights[-LATE - 1 :])
        return [int(n) for n in (signs[1:] * signs[:-1] < 0).sum(axis=0)]

    def zero_since(self, weight: int) -> int:
        """The step from which a weight that ends at exactly 0 stays there."""
        return int(np.flatnonzero(self.trace.weights[:, weight]).max(initial=-1)) + 1


def descend(settings: Settings) -> tuple[Optimizer, Trace]:
    surface, regularizer = settings.surface, settings.regularizer
    kind, curvature = OPTIMIZERS[settings.optimizer], surface_curvature(surface, regularizer)
    rate = rounded(kind.sensible_lr(curvature / surface.pace, surface.radius))
    optimizer = kind(rounded(rate * settings.boost, 6))
    trace = minimize(surface.formula, surface.start, optimizer, regularizer, settings.steps)
    return optimizer, trace


def run(settings: Settings) -> Descent:
    surface, regularizer = settings.surface, settings.regularizer
    optimizer, trace = descend(settings)
    unpenalised = trace
    if regularizer.lam:
        _, unpenalised = descend(replace(settings, regularizer=NO_PENALTY))

    grid = surface.grid(61**2)
    sums = Penalised(surface.formula, regularizer, grid.shape).value(grid)
    sums = np.where(np.isnan(sums), np.inf, sums)
    clearly_lower = trace.losses[-1] - 1e-6 * np.abs(trace.losses[[0, -1]]).sum()
    lower = grid[:, sums.argmin()] if sums.min() < clearly_lower else None

    path = trace.weights.T
    penalties = regularizer.value(path).sum(axis=0) if regularizer.lam else 0 * trace.losses
    losses = surface.formula.value(path)
    return Descent(settings, optimizer, trace, unpenalised, losses, penalties, lower)
