"""What a network gives at each place in the picture's plane."""

import numpy as np

from ...checks import Array
from .examples import EDGE, TRAINING, Examples
from .training import Fit


def places(examples: Examples) -> Array:
    """Where each example is drawn. One feature leaves the second axis to a numeric target."""
    across, up = (examples.X @ examples.plane).T
    if len(examples.features) == 1:
        spread = np.random.default_rng(0).uniform(-1, 1, len(up))
        up = spread if examples.classes else examples.y
    return np.column_stack([across, up])


def window(examples: Examples, generated: bool) -> Array:
    """The lower and the upper corner. A table's few far rows must not squash the rest."""
    if generated:
        return np.array([[-EDGE, -EDGE], [EDGE, EDGE]])
    at = places(examples)[examples.sets == TRAINING]
    low, high = np.quantile(at, [0.02, 0.98], axis=0)
    corners = [1.3 * low - 0.3 * high, 1.3 * high - 0.3 * low]
    return np.asarray(np.clip(corners, at.min(axis=0), at.max(axis=0)) + np.c_[[-0.3, 0.3]])


def cell_centres(corners: Array, side: int) -> Array:
    """x and y of a square grid's cells, with shape (2, side, side). Row 0 is lowest."""
    shares = (np.arange(side)[:, None] + 0.5) / side
    return np.array(np.meshgrid(*(corners[0] + shares * (corners[1] - corners[0])).T))


def outputs_at(fit: Fit, grid: Array, first_layer: int = 1) -> list[Array]:
    """Each layer's outputs from that layer on, as (frames, units, ...) on a grid of (2, ...)."""
    X = grid.reshape(2, -1).T @ fit.examples.plane.T
    frames = [
        [layer.astype(np.float32) for layer in fit.network.outputs(w, X)[first_layer:]]
        for w in fit.weights
    ]
    layers = map(np.array, zip(*frames, strict=True))
    return [layer.reshape(*layer.shape[:2], *grid.shape[1:]) for layer in layers]
