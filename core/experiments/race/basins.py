"""A basin map: one optimizer from thousands of starts, and where each one ends."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...objectives.surfaces import Surface
from ...stepping import Optimizer
from ..crowd import crowd_losses
from ..frames import frame_steps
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
class Basins:
    track: Track
    optimizer: Optimizer
    minima: list[tuple[Array, float]]
    """Each minimum and its loss, lowest first."""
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
        strips.append(track.crowd(optimizer, starts, optimizer.lr, costs))
        progress(len(strips) / STRIPS)
    weights = np.concatenate(strips, axis=2)
    losses, ends = crowd_losses(track.objective, weights, track.regularizer), weights[:, -1]

    fates = np.full(SIDE**2, ELSEWHERE)
    fates[np.isinf(losses[-1]) | ~(np.abs(ends) < 1e3 * surface.radius).all(axis=0)] = DIVERGED
    minima = _busiest_minima(track, ends[:, fates == ELSEWHERE])
    for i, (minimum, _) in enumerate(minima):
        near = np.hypot(*(ends - minimum[:, None])) < NEAR * surface.radius
        fates[near & (fates == ELSEWHERE)] = i
    some = np.arange(SIDE**2).reshape(SIDE, SIDE)[3::7, 3::7].ravel()
    grid = fates.reshape(SIDE, SIDE)
    medians = np.median(losses[:, np.isfinite(losses[0])], axis=1)
    return Basins(track, optimizer, minima, grid, costs, weights[..., some], fates[some], medians)


def _busiest_minima(track: Track, ends: Array) -> list[tuple[Array, float]]:
    """The true minima beside which the most runs ended."""
    reach = NEAR * track.distance
    cells = np.round(ends[0] / reach) + 1j * np.round(ends[1] / reach)
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    minima: list[tuple[Array, float]] = []
    for end in ends.T[firsts[np.argsort(-counts, kind="stable")[: 3 * MOST_BASINS]]]:
        if len(minima) < MOST_BASINS and all(np.hypot(*(end - w)) > 2 * reach for w, _ in minima):
            minimum, loss = track.settle(end)
            if np.hypot(*(minimum - end)) < reach and _is_pit(track, minimum, loss):
                minima.append((minimum, loss))
    return sorted(minima, key=lambda minimum: (round(minimum[1], 9), *minimum[0]))


def _is_pit(track: Track, w: Array, loss: float) -> bool:
    """Whether the ground rises all around w. This needs no gradient, so it suits a corner too."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ring = w[:, None] + 0.01 * track.distance * np.array([np.cos(angles), np.sin(angles)])
    return bool((track.problem(ring).value(ring) >= loss).all())
