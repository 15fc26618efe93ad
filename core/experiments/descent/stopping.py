"""The stopping rule ‖Δw‖ < ε, beside what would have happened without it."""

from dataclasses import dataclass

import numpy as np

from ...descent import Status
from ...objectives.surfaces import Surface
from . import steps
from .surfaces import CURVES

BUDGET = 1000


@dataclass(frozen=True)
class Settings:
    surface: Surface = CURVES["Terrace"]
    rate: float = 0.05
    tol: float = 0.01


@dataclass(frozen=True, eq=False)
class Stop:
    walk: steps.Walk
    onward: steps.Walk
    """The same run with a far smaller ε."""
    slope: float
    """The gradient's length where the run stopped."""
    curvature: float
    """The least curvature where the run stopped."""

    @property
    def endless(self) -> bool:
        return self.onward.trace.status is Status.DIVERGED


def run(settings: Settings) -> Stop:
    walk, onward = (
        steps.run(steps.Settings(settings.surface, settings.rate, BUDGET, tol=tol))
        for tol in (settings.tol, settings.tol * 1e-4)
    )
    slope = float(np.hypot.reduce(walk.slopes[-1], initial=0))
    curvature = float(walk.surface.curvatures(walk.trace.weights[-1:].T)[0, 0])
    return Stop(walk, onward, slope, curvature)
