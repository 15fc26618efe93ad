"""Batched runs: one optimizer from many starts at once, on a budget of gradient evaluations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, Values
from ..descent import walk
from ..objectives.base import NO_PENALTY, Objective, Penalised
from ..regularizers import Regularizer
from ..stepping import Optimizer


def run_batched(
    objective: Objective,
    starts: Array,
    optimizer: Optimizer,
    costs: NDArray[np.int64],
    regularizer: Regularizer = NO_PENALTY,
    **options: Any,
) -> Array:
    """Where each run is when it has spent each of `costs`: shape (d, costs, runs).

    `starts` is (d, runs), and `options` are those of `walk`. A step costs 1, unless it needs more
    than one gradient.
    """
    size, runs = starts.shape
    seen = np.zeros((len(costs) + 1, runs), dtype=bool)
    weights = np.empty((size, len(costs) + 1, runs))  # The spare slot takes what is over budget.
    weights[:, 0] = starts
    first = starts[:, 0] if runs == 1 else starts  # One run needs no elementwise optimizer.
    problem = Penalised(objective, regularizer, first.shape)
    path = walk(problem, first, optimizer, int(costs[-1]), **options)
    spent: Values = 0
    with np.errstate(all="ignore"):
        for w, state in path:
            spent = spent + optimizer.cost(state, size)
            slot = costs.searchsorted(spent)
            place = (slot, np.arange(runs)) if slot.ndim else (slot, slice(None))
            weights[:, *place], seen[place] = w.reshape(size, runs), True
            if (slot.min() if slot.ndim else slot) == len(costs):
                break
    latest = np.maximum.accumulate(seen * np.arange(len(seen))[:, None])[:-1]
    return np.take_along_axis(weights, latest[None], axis=1)


def batched_losses(
    objective: Objective, weights: Array, regularizer: Regularizer = NO_PENALTY
) -> Array:
    """The loss at each of `run_batched`'s points, and infinity for a run that has broken down."""
    problem = Penalised(objective, regularizer, weights[:, 0].shape)
    with np.errstate(all="ignore"):
        losses = np.array([problem.value(w) for w in weights.swapaxes(0, 1)])
    return np.where(np.logical_and.accumulate(np.isfinite(losses)), losses, np.inf)
