"""The values of λ that a path visits."""

import numpy as np

from ..checks import Array, Indices
from ..design.matrix import Design

STEPS = np.linspace(0, 1, 100)
FEW = 20


def default_lams(
    design: Design, l1_ratio: float, steepest: float, factors: Array | None = None
) -> Array:
    """100 values that fall evenly on a log scale, from where every weight is 0 or nearly so.

    `steepest` is the loss's largest slope by any weight at 0, divided by its penalty factor.
    """
    depth = 1e-3 if design.count > design.features else 1e-2
    top = (steepest / l1_ratio if l1_ratio else 0.0) or 1.0
    bottom = top * depth
    spread, factors = design.spreads[0], np.ones(design.features) if factors is None else factors
    if l1_ratio < 1 and (penalised := spread * factors > 0).any():
        # The L2 part acts on the scale of the columns' variances, whatever the scale of y.
        variances = spread[penalised] ** 2 / factors[penalised]
        if l1_ratio == 0:
            top, bottom = 1e3 * variances.max(), 1e-2 * depth * variances.min()
        bottom = min(bottom, 0.1 * variances.max() / (1 - l1_ratio))
    lams: Array = top * (bottom / top) ** STEPS
    return lams


def few(lams: Array) -> set[float]:
    """The λ that get the tight tolerance: all of a few, and none of a long path."""
    return set(lams.tolist()) if len(lams) <= FEW else set()


def continuation(lams: Array, top: float, ratio: float) -> tuple[Array, Indices | slice]:
    """Falling values that start near `top` and include `lams`, and where `lams` are among them.

    Each fit starts from the one before, so values are added wherever λ falls by more than `ratio`.
    """
    upper, lower = lams[:-1], lams[1:]
    if lams[0] >= ratio * top and ((ratio * upper <= lower) & (lower < upper)).all():
        return lams, slice(None)
    grid: list[float] = []
    floor = 1e-16 * top
    for lam in np.unique(lams)[::-1].tolist():
        while ratio * top > max(lam, floor):
            top *= ratio
            grid.append(top)
        grid.append(lam)
        top = min(top, lam)
    return np.array(grid), np.searchsorted(-np.array(grid), -lams)
