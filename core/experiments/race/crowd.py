"""Many runs of one optimizer at once, on a budget of gradient evaluations."""

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, Values
from ...descent import walk
from ...stepping import Optimizer
from .track import Track


def run_crowd(
    track: Track, optimizer: Optimizer, starts: Array, rates: Values, costs: NDArray[np.int64]
) -> Array:
    """Where each run is when it has spent each of `costs`: shape (d, costs, runs).

    `starts` is (d, runs). A step that needs more than one gradient is charged for them all.
    """
    size, runs = starts.shape
    seen = np.zeros((len(costs) + 1, runs), dtype=bool)
    weights = np.empty((size, len(costs) + 1, runs))  # The spare slot takes what is over budget.
    weights[:, 0] = starts
    path = walk(
        track.problem(starts),
        starts,
        optimizer,
        track.steps,
        lr=rates,
        schedule=track.schedule,
        batch_size=track.batch_size,
        seed=track.seed,
    )
    spent: Values = 0
    with np.errstate(all="ignore"):
        for w, state in path:
            spent = spent + optimizer.cost(state, size)
            slot = costs.searchsorted(spent)
            place = (slot, np.arange(runs)) if slot.ndim else (slot, slice(None))
            weights[:, *place], seen[place] = w, True
            if slot.min() == len(costs):
                break
    latest = np.maximum.accumulate(seen * np.arange(len(seen))[:, None])[:-1]
    return np.take_along_axis(weights, latest[None], axis=1)


def crowd_losses(track: Track, weights: Array) -> Array:
    """The loss at each of `run_crowd`'s points, and infinity for a run that has broken down."""
    problem = track.problem(weights[:, 0])
    with np.errstate(all="ignore"):
        losses = np.array([problem.value(w) for w in weights.swapaxes(0, 1)])
    return np.where(np.logical_and.accumulate(np.isfinite(losses)), losses, np.inf)
