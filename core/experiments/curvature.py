"""How sharply a loss can bend, which sets the rate that suits it."""

import numpy as np

from ..checks import Array
from ..losses import CrossEntropy, Logistic
from ..objectives.base import Penalised
from ..objectives.linear import LinearModel
from ..objectives.surfaces import Surface
from ..regularizers import ElasticNet

BENDS = {Logistic(): 0.25, CrossEntropy(): 0.5}
"""The most that a loss bends. The squared losses reach 2, which also suits the hinge's corner."""


def surface_curvature(surface: Surface, regularizer: ElasticNet) -> float:
    """The largest that a descent can meet: at the start, or at any lower point in view."""
    points = np.column_stack([surface.start, surface.grid(31**2)])
    problem = Penalised(surface.formula, regularizer, points.shape)
    with np.errstate(all="ignore"):
        losses, hessians = problem.value(points), problem.hessian(points).T
        slope = np.linalg.norm(problem.gradient(points)[:, 0])
    below = hessians[(losses <= losses[0]) & np.isfinite(hessians).all(axis=(1, 2))]
    sizes = np.abs(np.linalg.eigvalsh(below)).max(axis=1)
    # A point within rounding of a pole or of the domain's edge must not set the rate for all.
    usual = np.median(sizes[sizes > 0]) if sizes.any() else 0
    largest = sizes[sizes <= 1e9 * usual].max(initial=0)
    # Flat faces have no curvature, and then the slope sets the scale.
    return float(np.clip(largest or np.nan_to_num(slope) / surface.radius or 1, 1e-100, 1e100))


def curvature_bound(model: LinearModel, regularizer: ElasticNet) -> float:
    """No weights have a larger curvature, so any rate below 2 / this is stable."""
    stretch = np.linalg.eigvalsh(model.X.T @ model.X / model.rows)[-1]
    return float(BENDS.get(model.loss, 2) * stretch + 2 * regularizer.l2)


def newton_moves(hessians: Array, gradients: Array) -> Array:
    """H⁻¹∇f for each run: the way to a stationary point. It leaves a flat direction alone."""
    known = np.asarray(np.isfinite(hessians).all(axis=(0, 1)))
    inverses = np.linalg.pinv(np.where(known, hessians, 0).T, 1e-14, hermitian=True)
    return np.where(known, np.einsum("pij,jp->ip", inverses, gradients), np.nan)


def rounded(rate: float, digits: int = 2) -> float:
    """A rate that a page can print in full."""
    return float(f"{rate:.{digits}g}")
