"""A race: every optimizer from the same start, at its own rate."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array
from ...descent import Status, Trace, minimize
from ...stepping import Optimizer
from .track import CLASSIC, Entry, Track

TOL = 1e-6
ARRIVED = 0.001
"""A racer has arrived once its gap to the lowest loss stays below this share of the start's."""
ARRIVED_NOISILY = 0.05
"""On mini-batches nobody settles, so it is enough to get below this share once."""


@dataclass(frozen=True)
class Settings:
    track: Track = Track()
    entries: tuple[Entry, ...] = CLASSIC
    boost: float = 1.0
    """Multiplies every racer's rate."""
    pinned: "Settings | None" = None
    """Another race to compare with."""


@dataclass(frozen=True, eq=False)
class Racer:
    entry: Entry
    optimizer: Optimizer
    trace: Trace
    arrival: int | None = None

    @property
    def norms(self) -> Array:
        """‖w‖ at each step."""
        return np.asarray(np.hypot.reduce(self.trace.weights, axis=1, initial=0))


@dataclass(frozen=True, eq=False)
class Race:
    track: Track
    racers: list[Racer]
    refusals: list[str]
    lowest: float | None
    """The lowest loss known, or None if the loss seems to fall without end."""
    pinned: "Race | None"

    @property
    def standings(self) -> list[Racer]:
        """First those that arrived, soonest first; then the rest by loss; last the diverged."""
        return sorted(
            self.racers,
            key=lambda racer: (
                racer.trace.status is Status.DIVERGED and self.lowest is not None,
                np.inf if racer.arrival is None else racer.arrival,
                racer.trace.losses[-1],
            ),
        )


def run(settings: Settings) -> Race:
    track, lowest = settings.track, settings.track.lowest
    optimizers, refusals = track.field(settings.entries, settings.boost)
    problem = track.objective, track.start
    traces = {
        entry: minimize(*problem, optimizer, track.regularizer, track.steps, TOL, **track.rules)
        for entry, optimizer in optimizers.items()
    }
    if lowest is not None:  # The search for it can miss a narrow pit that a racer falls into.
        lowest = min(lowest, *(float(trace.losses.min()) for trace in traces.values()))
    racers = []
    for entry, trace in traces.items():
        step = None
        if lowest is not None and trace.status is not Status.DIVERGED:
            step = arrival(trace.losses - lowest, track.noisy)
        racers.append(Racer(entry, optimizers[entry], trace, step))
    return Race(track, racers, refusals, lowest, run(settings.pinned) if settings.pinned else None)


def arrival(gaps: Array, noisy: bool = False) -> int | None:
    """The step from which the gap stays small, or at which a noisy one first is."""
    if noisy:
        near = np.flatnonzero(gaps <= ARRIVED_NOISILY * gaps[0])
        return int(near[0]) if len(near) else None
    away = np.flatnonzero(gaps > ARRIVED * gaps[0])
    step = int(away.max(initial=-1)) + 1
    return step if step < len(gaps) else None
