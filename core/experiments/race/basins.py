"""A basin map: one optimizer from thousands of starts, and where each one ends."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...objectives.surfaces import Surface
from ...stepping import Optimizer
from ..batched import batched_losses
from ..frames import frame_steps
from .minima import RING, pattern_search
from .race import Settings
from .track import Track

SIDE = 65
STRIPS = 5
"""The map is run a strip at a time, so that it can report its progress."""
MOST_BASINS = 6
NEAR = 0.05
"""A run has ended at a minimum if it is within this share of the map's radius."""
ELSEWHERE, DIVERGED = -1, -2


@dataclass(frozen=True, eq=False)
class Minimum:
    places: Array
    """Shape (2, points): one point, or some of a whole line or floor of equal minima."""
    loss: float


@dataclass(frozen=True, eq=False)
class Basins:
    track: Track
    optimizer: Optimizer
    minima: list[Minimum]
    """Lowest first."""
    fates: NDArray[np.int64]
    """For a SIDE × SIDE grid of starts: a position in `minima`, ELSEWHERE or DIVERGED."""
    costs: NDArray[np.int64]
    paths: Array
    """The runs from a coarser grid of starts: shape (2, costs, runs)."""
    path_fates: NDArray[np.int64]
    median_losses: Array

    def share(self, fate: int) -> float:
        return float(np.mean(self.fates == fate))


def run(settings: Settings, progress: Callable[[float], None] = lambda _: None) -> Basins:
    """`progress` hears what share of the work is done."""
    track, surface = settings.track, settings.track.ground
    assert isinstance(surface, Surface)
    optimizer = track.optimizer(settings.entries[0], settings.boost)
    costs = frame_steps(track.steps, 50)
    strips = []
    for starts in np.array_split(surface.grid(SIDE**2), STRIPS, axis=1):
        strips.append(track.runs(optimizer, starts, optimizer.lr, costs))
        progress(len(strips) / STRIPS)
    weights = np.concatenate(strips, axis=2)
    losses, ends = batched_losses(track.objective, weights, track.regularizer), weights[:, -1]

    fates = np.full(SIDE**2, ELSEWHERE)
    fates[np.isinf(losses[-1]) | ~(np.abs(ends) < 1e3 * surface.radius).all(axis=0)] = DIVERGED
    minima = _claim(track, ends, losses[-1], fates) if (fates == ELSEWHERE).any() else []
    some = np.arange(SIDE**2).reshape(SIDE, SIDE)[3::7, 3::7].ravel()
    grid = fates.reshape(SIDE, SIDE)
    medians = np.median(losses[:, np.isfinite(losses[0])], axis=1)
    return Basins(track, optimizer, minima, grid, costs, weights[..., some], fates[some], medians)


def _claim(track: Track, ends: Array, losses: Array, fates: NDArray[np.int64]) -> list[Minimum]:
    """The minima beside which the most runs ended. Each writes its position into `fates`."""
    reach, problem = NEAR * track.distance, track.problem(ends)
    busiest = _one_per_cell(ends[:, fates == ELSEWHERE], reach)[:, : 3 * MOST_BASINS]
    # On a line of minima, nudged copies of a point settle beside it, and just as low.
    seeds = busiest[:, None] + reach / 4 * np.hstack([0 * RING[:, :1], RING[:, ::4]])
    settled, history = pattern_search(problem, seeds.reshape(2, -1), reach / 50)
    settled, heights = settled.reshape(seeds.shape), history[-1].reshape(seeds.shape[1:])
    places, levels = settled[:, 0], heights[0]
    apart = np.hypot(*(settled - places[:, None])) > reach / 8
    flat = (apart & np.isclose(heights, levels, 1e-12, 1e-12)).any(axis=0)

    found: list[tuple[Minimum, NDArray[np.bool_]]] = []
    free = fates == ELSEWHERE
    # Beside a pole, the loss is still falling late in the search.
    settles = np.isclose(history[-len(history) // 4, : len(levels)], levels, 1e-3, 1e-3)
    for i in np.flatnonzero(
        settles & np.isfinite(levels) & (np.hypot(*(places - busiest)) < reach)
    ):
        if any(m.places.shape[1] > 1 and abs(m.loss - levels[i]) < 1e-9 for m, _ in found):
            continue
        w = places[:, [i]]
        mine = free & (np.hypot(*(ends - w)) < reach)
        if flat[i] and mine.any():
            rim = np.nanmax(problem.value(w + reach * RING[..., 0]))
            mine = free & (levels[i] - 1e-9 <= losses) & (losses <= rim)
            w = _one_per_cell(ends[:, mine], reach)
        if mine.any() and len(found) < MOST_BASINS:
            found.append((Minimum(w, float(levels[i])), mine))
            free = free & ~mine
    found.sort(key=lambda pair: (round(pair[0].loss, 9), *pair[0].places[:, 0].round(6)))
    for fate, (_, mine) in enumerate(found):
        fates[mine] = fate
    return [minimum for minimum, _ in found]


def _one_per_cell(points: Array, side: float) -> Array:
    """A point from each square that holds any, the fullest square first."""
    cells = np.round(points[0] / side) + 1j * np.round(points[1] / side)
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    return points[:, firsts[np.argsort(-counts, kind="stable")]]
