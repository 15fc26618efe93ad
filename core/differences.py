"""Derivatives from nearby values, for a function that brings none of its own."""

from collections.abc import Callable

import numpy as np

from .checks import Array, Values

STEP = 6e-6  # The cube root of the rounding error, which balances it against the formula's own.


@np.errstate(all="ignore")
def central_differences(f: Callable[[Array], Values], w: Array) -> Array:
    """Row j is (f(w + h) − f(w − h)) / 2h, for a small step h in weight j."""
    rows = []
    for j in range(len(w)):
        h = np.zeros(w.shape)
        for size in np.maximum(np.abs(w[j]), 1), np.abs(w[j]):  # The second never steps across 0.
            h[j] = STEP * size
            row = (f(w + h) - f(w - h)) / (2 * h[j])
            if np.isfinite(row).all():
                break
        rows.append(row)
    return np.array(rows)


def across_corner(gradient: Callable[[Array], Array], w: Array) -> Array:
    """The mean of the slopes on two sides of w. It stands in for the 0 / 0 at the tip of a cone."""
    # Whole multiples of a power of two are added and taken away without rounding.
    h = (2**20 * np.spacing(np.maximum(np.abs(w), 1)).T * np.arange(1, len(w) + 1)).T
    return (gradient(w + h) + gradient(w - h)) / 2
