"""Three rates from one start, and the limit beyond which no rate can settle."""

from dataclasses import dataclass, replace

import numpy as np

from ...checks import Array
from ...descent import Status
from ...objectives.surfaces import Surface
from . import stationary, steps
from .surfaces import CURVES


@dataclass(frozen=True)
class Settings:
    surface: Surface = replace(CURVES["Parabola"], start=(-0.8,))
    rates: tuple[float, ...] = (0.01, 0.3, 1.1)
    steps: int = 50


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: Settings
    surface: Surface
    walks: list[steps.Walk]
    minimum: stationary.Point | None
    """Of the stationary points that curve only up, the nearest to where the best run ended."""
    sweep: Array
    """Many rates, rising, among them the chosen ones."""
    finals: Array
    """f after the last step, for each rate of `sweep`. NaN if the run broke down."""

    @property
    def limit(self) -> float | None:
        """A step multiplies the distance left by 1 − η · curvature, which must stay above −1."""
        return 2 / float(self.minimum.curvatures[-1]) if self.minimum else None


def run(settings: Settings) -> Comparison:
    walks = [steps.run(steps.Settings(settings.surface, r, settings.steps)) for r in settings.rates]
    best = max(walks, key=lambda walk: (walk.trace.status is not Status.DIVERGED, walk.gain))
    surface = best.surface
    points = stationary.run(stationary.Settings(surface)).points
    minima = [p for p in points if p.curvatures[0] >= 0 and _has_curvature(surface, p)]
    end = surface.start if best.trace.status is Status.DIVERGED else best.trace.weights[-1]
    minimum = min(minima, key=lambda point: np.abs(point.place - end).max(), default=None)
    sweep = np.geomspace(min(1e-3, *settings.rates), max(5, *settings.rates), 240)
    sweep = np.union1d(sweep, settings.rates)
    starts = np.tile(np.array(surface.start)[:, None], len(sweep))
    _, values = steps.descend_all(surface, starts, sweep, settings.steps)
    return Comparison(settings, surface, walks, minimum, sweep, values[-1].copy())


def _has_curvature(surface: Surface, point: stationary.Point) -> bool:
    """Not where it is 0, nor where it jumps, as that of max(x, 0)² does."""
    beside = surface.curvatures(point.place[:, None] + 1e-6)[-1, 0]
    return bool(abs(beside - point.curvatures[-1]) < 0.01 * point.curvatures[-1])
