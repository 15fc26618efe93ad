"""The full batch, mini-batches and single rows on one fit, with cost counted in rows seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ..frames import frame_steps
from .line import START, Line, train

ARRIVED = 0.01
"""A run has arrived when its gap to the best fit first falls to this share of the start's."""


@dataclass(frozen=True)
class Settings:
    line: Line = Line()
    batch_size: int = 10
    epochs: int = 8
    rates: tuple[float, float, float] = (0.3, 0.15, 0.04)
    """For the full batch, mini-batches and single rows."""
    start: tuple[float, ...] = tuple(START.tolist())


@dataclass(frozen=True, eq=False)
class Run:
    batch_size: int
    rate: float
    steps: NDArray[np.int64]
    """The steps finished at each of the result's `costs`."""
    weights: Array
    gaps: Array
    """The training error above the best fit's. NaN once the run has diverged."""
    arrival: int | None
    """The rows seen on arriving. A run that goes on to diverge has not arrived."""

    @property
    def diverged(self) -> bool:
        return bool(np.isnan(self.gaps[-1]))


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: Settings
    costs: NDArray[np.int64]
    runs: list[Run]
    """In the order of the rates."""


def run(settings: Settings) -> Comparison:
    line, budget = settings.line, settings.epochs * settings.line.rows
    # The full batch moves only as an epoch ends, so the clock stops just before and just after.
    ends = line.rows * np.arange(1, settings.epochs + 1)
    costs = np.unique(np.concatenate([frame_steps(budget, 80), ends - 1, ends]))
    runs = []
    sizes = line.rows, min(settings.batch_size, line.rows), 1
    for size, rate in zip(sizes, settings.rates, strict=True):
        epoch = np.diff([*range(0, line.rows, size), line.rows])  # The last batch may be short.
        seen = np.cumsum([0, *np.tile(epoch, settings.epochs)])
        weights = train(line.model, rate, len(seen) - 1, size, settings.start, seed=line.seed)
        gaps = line.gaps(weights)
        near = seen[gaps <= ARRIVED * gaps[0]]
        arrival = int(near[0]) if len(near) and np.isfinite(gaps[-1]) else None
        steps = seen.searchsorted(costs, side="right") - 1
        runs.append(Run(size, rate, steps, weights[steps], gaps[steps], arrival))
    return Comparison(settings, costs, runs)
