"""A fair contest: the same tuning, the same starts, the same batches and the same budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, InputError
from ...stepping import Optimizer
from ..batched import batched_losses
from ..frames import frame_steps
from .race import Settings
from .track import Entry, Track

RATES, WIDER, WIDENINGS = 16, 9, 3
"""Rates are three to a decade. While the best is at an edge, `WIDER` more are tried beyond it."""
TUNING_STARTS, FINAL_STARTS = 3, 11
FLOOR, CEILING = 1e-10, 1e3
"""Gaps count as shares of the start's, and only between these."""
USABLE = 0.01


@dataclass(frozen=True, eq=False)
class Contestant:
    entry: Entry
    optimizer: Optimizer
    """At its tuned rate."""
    rates: Array
    tuning_scores: Array
    usable_rates: int
    """How many of the first `RATES` closed 99% of the gap. A wider search earns no more."""
    gaps: Array
    """Shape (costs, starts), from starts that the tuning never saw."""
    score: float

    @property
    def quartiles(self) -> Array:
        """Of the gap over the starts: shape (3, costs)."""
        return np.quantile(self.gaps, [0.25, 0.5, 0.75], axis=1)


@dataclass(frozen=True, eq=False)
class Contest:
    track: Track
    costs: NDArray[np.int64]
    """In gradient evaluations."""
    contestants: list[Contestant]
    refusals: list[str]

    @property
    def standings(self) -> list[Contestant]:
        return sorted(self.contestants, key=lambda contestant: contestant.score)


def run(settings: Settings, progress: Callable[[float], None] = lambda _: None) -> Contest:
    """`progress` hears what share of the work is done."""
    track = settings.track
    optimizers, refusals = track.field(settings.entries)
    if (lowest := track.lowest) is None:
        raise InputError(
            "This function falls without end, so there is no optimum to race to. Add an L2 penalty,"
            " or choose another."
        )
    starts = _starts_nearby(track, TUNING_STARTS + FINAL_STARTS)
    start_gap = max(float(np.median(track.problem(starts).value(starts))) - lowest, 1e-100)

    @np.errstate(over="ignore")
    def gaps(weights: Array) -> Array:
        losses = batched_losses(track.objective, weights, track.regularizer)
        return np.clip((losses - lowest) / start_gap, FLOOR, CEILING)

    costs = frame_steps(track.steps, 70)
    final = replace(track, seed=track.seed + 1)  # Fresh batches, like the starts.
    contestants = []
    for entry, optimizer in optimizers.items():
        rates, scores, usable = tune(track, optimizer, starts[:, :TUNING_STARTS], gaps)
        tuned = replace(optimizer, lr=float(rates[scores.argmin()]))
        weights = final.runs(tuned, starts[:, TUNING_STARTS:], tuned.lr, costs)
        reached = gaps(weights)
        score = float(np.median(typical_gap(reached, costs)))
        contestants.append(Contestant(entry, tuned, rates, scores, usable, reached, score))
        progress(len(contestants) / len(optimizers))
    return Contest(track, costs, contestants, refusals)


def tune(
    track: Track, optimizer: Optimizer, starts: Array, gaps: Callable[[Array], Array]
) -> tuple[Array, Array, int]:
    """A grid search: the rates tried, rising, their typical gaps, and `usable_rates`."""
    costs = np.linspace(0, track.steps, 11).astype(np.int64)
    rates, tried = optimizer.lr * np.logspace(-2.5, 2.5, RATES), np.empty((2, 0))
    for widening in range(1 + WIDENINGS):
        each = np.tile(starts, len(rates)), rates.repeat(starts.shape[1])
        reached = gaps(track.runs(optimizer, *each, costs)).reshape(len(costs), len(rates), -1)
        scores, ends = np.median([typical_gap(reached, costs), reached[-1]], axis=2)
        if not widening:
            usable = int((ends < USABLE).sum())
        tried = np.unique(np.hstack([tried, [rates, scores]]), axis=1)
        if 0 < (best := tried[1].argmin()) < len(tried[1]) - 1:
            break
        rates = tried[0, best] * 10 ** (np.arange(1, WIDER + 1) / (3 if best else -3))
    return tried[0], tried[1], usable


def typical_gap(gaps: Array, costs: NDArray[np.int64]) -> Array:
    """The geometric mean of the gap over the budget, which rewards both speed and depth."""
    return np.asarray(np.exp(np.trapezoid(np.log(gaps), costs, axis=0) / costs[-1]))


def _starts_nearby(track: Track, count: int) -> Array:
    """Seeded starts around the track's own, which stands in for any outside the domain."""
    start = track.start[:, None]
    noise = np.random.default_rng(track.seed).normal(size=(len(start), count))
    starts = start + 0.05 * track.distance * noise
    return np.where(np.isfinite(track.problem(starts).value(starts)), starts, start)
