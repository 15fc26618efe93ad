"""One curve, many starts, and the minimum that each of them finds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...objectives.surfaces import Surface
from ..frames import frame_steps
from . import stationary, steps
from .surfaces import CURVES

STARTS = 300
NEAR = 0.02
"""A run has found a minimum if its last two places are within this share of the view's radius."""
NOWHERE = -1


@dataclass(frozen=True)
class Settings:
    surface: Surface = CURVES["Waves"]
    rate: float = 0.05
    steps: int = 100


@dataclass(frozen=True, eq=False)
class Runs:
    """Run 0 is from the surface's own start. The others are spread over the view."""

    settings: Settings
    own: steps.Walk
    minima: list[stationary.Point]
    """Those found in view, lowest first."""
    steps: NDArray[np.int64]
    places: Array
    """Shape (steps, runs)."""
    values: Array
    fates: NDArray[np.int64]
    """A position in `minima`, or NOWHERE."""

    @property
    def lowest(self) -> list[int]:
        """The positions in `minima` of those that tie for lowest."""
        values = np.array([point.value for point in self.minima])
        return [i for i, v in enumerate(values) if np.isclose(v, values[0], 1e-12, 1e-9)]

    @property
    def lowest_share(self) -> float:
        """The share of the spread starts that end in a lowest minimum, or on its level floor."""
        level = np.abs(self.values[-1] - self.minima[0].value) < 1e-12
        return float(np.mean((level | np.isin(self.fates, self.lowest))[1:]))

    def share(self, fate: int) -> float:
        """The share of the spread starts with this fate."""
        return int((self.fates[1:] == fate).sum()) / max(len(self.fates) - 1, 1)


def run(settings: Settings) -> Runs:
    own = steps.run(steps.Settings(settings.surface, settings.rate, settings.steps))
    surface = own.surface
    minima = sorted(stationary.run(stationary.Settings(surface)).minima, key=lambda p: p.value)
    starts = np.column_stack([surface.start, surface.grid(STARTS)])
    starts = starts[:, np.isfinite(surface.formula.value(starts))]
    (places,), values = steps.descend_all(surface, starts, settings.rate, settings.steps)
    fates = np.full(starts.shape[1], NOWHERE)
    if minima:
        away = np.array([np.abs(places[-2:] - point.place).max(axis=0) for point in minima])
        fates = np.where(away.min(axis=0) < NEAR * surface.radius, away.argmin(axis=0), NOWHERE)
    shown = frame_steps(settings.steps, 45)
    return Runs(settings, own, minima, shown, places[shown], values[shown], fates)
