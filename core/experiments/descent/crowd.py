"""Many plain descents at once."""

import numpy as np

from ...checks import Array, Values
from ...descent import walk
from ...objectives.base import NO_PENALTY, Penalised
from ...optimizers import GradientDescent
from .terrain import Terrain


def descend_all(terrain: Terrain, starts: Array, rates: Values, steps: int) -> tuple[Array, Array]:
    """The places, shaped (variables, steps + 1, runs), and f there. A broken run turns to NaN."""
    problem = Penalised(terrain.formula, NO_PENALTY, starts.shape)
    with np.errstate(all="ignore"):
        path = walk(problem, starts, GradientDescent(1.0), steps, lr=rates)
        places = np.stack([starts, *(w for w, _ in path)], axis=1)
    values = terrain.formula.value(places)
    sound = np.logical_and.accumulate(np.isfinite(values))
    return np.where(sound, places, np.nan), np.where(sound, values, np.nan)
