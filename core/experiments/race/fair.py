"""A fair contest: the same tuning, the same starts, the same batches and the same budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, InputError
from ...descent import RUNAWAY
from ...stepping import Optimizer
from ..crowd import crowd_losses
from ..frames import frame_steps
from .race import Settings
from .track import Entry, Track

RATE_FACTORS = np.logspace(-2.5, 2.5, 16)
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
    """How many of the rates tried closed 99% of the gap."""
    gaps: Array
    """Shape (costs, starts), from starts that the tuning never saw."""
    norms: Array
    """The median size of the weights at each cost."""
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
    starts = _starts_nearby(track, TUNING_STARTS + FINAL_STARTS)
    tuning_starts = np.tile(starts[:, :TUNING_STARTS], len(RATE_FACTORS))
    tuning_costs = np.linspace(0, track.steps, 11).astype(np.int64)

    trials, bests = {}, []
    for entry, optimizer in optimizers.items():
        rates = np.repeat(optimizer.lr * RATE_FACTORS, TUNING_STARTS)
        weights = track.crowd(optimizer, tuning_starts, rates, tuning_costs)
        trials[entry] = losses = crowd_losses(track.objective, weights, track.regularizer)
        bests.append((losses.min(), weights.reshape(len(weights), -1)[:, losses.argmin()]))
        progress(len(trials) / len(optimizers) / 2)
    best_loss, best_weights = min(bests, key=lambda best: best[0])
    start_loss = float(np.median(track.problem(starts).value(starts)))
    if best_loss < -RUNAWAY * (1 + abs(start_loss)):
        raise InputError(
            "This function falls without end, so there is no optimum to race to. Add an L2 penalty,"
            " or choose another."
        )
    lowest = track.lowest(best_weights)

    def gaps(losses: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.clip((losses - lowest) / max(start_loss - lowest, 1e-100), FLOOR, CEILING)

    costs = frame_steps(track.steps, 70)
    final = replace(track, seed=track.seed + 1)  # Fresh batches, like the starts.
    contestants = []
    for entry, optimizer in optimizers.items():
        tried = gaps(trials[entry]).reshape(len(tuning_costs), -1, TUNING_STARTS)
        scores = np.median(typical_gap(tried, tuning_costs), axis=1)
        rates = optimizer.lr * RATE_FACTORS
        tuned = replace(optimizer, lr=float(rates[scores.argmin()]))
        weights = final.crowd(tuned, starts[:, TUNING_STARTS:], tuned.lr, costs)
        reached = gaps(crowd_losses(track.objective, weights, track.regularizer))
        sizes = np.linalg.norm(np.clip(np.nan_to_num(weights, nan=1e30), -1e30, 1e30), axis=0)
        contestants.append(
            Contestant(
                entry,
                tuned,
                rates,
                scores,
                usable_rates=int((np.median(tried[-1], axis=1) < USABLE).sum()),
                gaps=reached,
                norms=np.median(sizes, axis=1),
                score=float(np.median(typical_gap(reached, costs))),
            )
        )
        progress((1 + len(contestants) / len(optimizers)) / 2)
    return Contest(track, costs, contestants, refusals)


def typical_gap(gaps: Array, costs: NDArray[np.int64]) -> Array:
    """The geometric mean of the gap over the budget, which rewards both speed and depth."""
    return np.asarray(np.exp(np.trapezoid(np.log(gaps), costs, axis=0) / costs[-1]))


def _starts_nearby(track: Track, count: int) -> Array:
    """Seeded starts around the track's own, which stands in for any outside the domain."""
    start = track.start[:, None]
    noise = np.random.default_rng(track.seed).normal(size=(len(start), count))
    starts = start + 0.05 * track.distance * noise
    return np.where(np.isfinite(track.problem(starts).value(starts)), starts, start)
