"""From a design and a loss to `Corners`, and along the path."""

from typing import Any

import numpy as np

from ...checks import Array, Flags
from ...design.matrix import Design
from ...design.scaling import Scaling
from ...design.sparse import SparseDesign
from ...losses import Loss
from ..grids import continuation, default_lams
from ..penalty import Penalty
from ..results import Path
from ..ridge import decompose
from .corners import Corners
from .dual_ascent import DualAscent
from .simplex import Simplex

MOST_WEIGHTS = 6500  # The simplex method keeps a square matrix of this size.
MOST_WITH_L2, MOST_WITH_BOTH = 400, 1000  # Beyond these, dual ascent is the faster.
FADING = np.array([1e-4, 1e-8, 1e-12, 0])


def fit_piecewise(design: Design, loss: Loss, penalty: Penalty, lams: Array | None) -> Path:
    """Follow the path down from the fit of the intercept and any free columns."""
    Z, spreads, scaling, axes = _columns(design, penalty)
    y, level, unit = _targets(design)
    targets, own = design.targets, penalty.of(np.arange(len(spreads)))
    far = 1 + np.abs(targets)
    low, high = (design.shares * loss.slope(targets + side * far, targets) for side in (-1, 1))
    l1 = np.append(own.l1 * own.factors / spreads, 0)
    l2 = np.append(own.l2 * own.factors * unit / spreads**2, 0)
    problem = Corners(Z, y, low, high, l1, l2, np.append(own.positive, False))

    unpenalised = lams is not None and not lams.any()
    most = MOST_WITH_BOTH if own.l1 else MOST_WITH_L2
    simplex = Simplex(problem, most if own.l2 and not unpenalised else MOST_WEIGHTS)
    top = _lam_max(simplex, design.fit_intercept) if own.l1 else np.inf
    if lams is None:
        lams = default_lams(design, own.l1, own.l1 and own.l1 * top, penalty.factors)
    if unpenalised:  # A fading L2 penalty picks the shortest of several minima: the widest margin.
        grid = FADING / (l2.max() or 1)
        places: Any = np.full(len(lams), -1)
    else:
        grid, places = continuation(lams, top if own.l1 else 0.0, 0.3)
    found, optimal, iterations = _follow(simplex, grid, top)

    found = found[places]
    for w in found if design.fit_intercept else ():
        used = np.flatnonzero(w)
        w[-1] += problem.best_shift((w @ Z if 4 * len(used) > len(w) else w[used] @ Z[used]) - y)
    weights = unit * found[:, :-1] / spreads
    weights = weights if axes is None else weights @ axes
    weights, intercepts = scaling.restore(weights, unit * found[:, -1] + level)
    return Path(lams, weights, intercepts, optimal[places], iterations=iterations or 1)


def _follow(simplex: Simplex, lams: Array, top: float) -> tuple[Array, Flags, int]:
    """The fits at falling λ, whether each is the minimum, and the steps that they took."""
    problem, ascent = simplex.problem, None
    found, optimal = np.tile(simplex.solution(), (len(lams), 1)), lams >= top
    for i in np.flatnonzero(lams < top):
        lam = min(float(lams[i]), 1e100)
        if not simplex.outgrown:
            optimal[i] = simplex.minimise(lam)
        if simplex.outgrown and lam and problem.l2.any():
            ascent = ascent or DualAscent(
                problem, simplex.multipliers * problem.l1.any(), simplex.solution()
            )
            optimal[i] = ascent.minimise(lam)
        found[i] = (ascent or simplex).solution()
        if ascent and not lam:  # It cannot take λ = 0, but no fit is better than a perfect one.
            optimal[i] = problem.loss(found[i] @ problem.Z - problem.y) < 1e-9
    return found, optimal, simplex.iterations + (ascent.iterations if ascent else 0)


def _lam_max(simplex: Simplex, fit_intercept: bool) -> float:
    """Fit the free variables, and return a λ from which on all the others stay at 0."""
    problem, (gradient, _) = simplex.problem, simplex.descend(0.0)
    if len(simplex.working) == 1:  # Tied rows can then share a slope, whatever their order.
        shift = problem.best_shift(-problem.y) * fit_intercept
        gradient = problem.Z @ problem.balanced(shift - problem.y)
    steepness = problem.excess(gradient, 0.0)
    counted = (steepness > 1e-13) & (problem.l1 > 0)
    return float(np.max(steepness[counted] / problem.l1[counted], initial=0))


def _targets(design: Design) -> tuple[Array, float, float]:
    """y less its offsets, as `level` + `unit` × numbers of a typical size of 1."""
    y = design.targets - design.offsets
    level = float(np.median(y)) * design.fit_intercept
    sizes = np.abs(y - level)
    unit = float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
    return (y - level) / unit, level, unit


def _columns(design: Design, penalty: Penalty) -> tuple[Any, Array, Scaling, Array | None]:
    """Columns of root mean square 1 and the intercept's, their sizes before, and their origin.

    A sparse matrix is not centred, which the intercept makes up for.
    """
    spreads, scaling, axes = design.spreads[0], design.scaling, None
    if isinstance(design, SparseDesign):
        from scipy import sparse

        origin, table = design.shifted if design.fit_intercept else (scaling.centre, design.table)
        spreads = np.where(spreads > 0, spreads, 1)
        last = sparse.csr_array(np.full((1, design.count), float(design.fit_intercept)))
        lines = table.multiply(scaling.factor / spreads).T.tocsr()
        return (
            sparse.vstack([lines, last], format="csr"),
            spreads,
            Scaling(origin, scaling.factor),
            None,
        )
    alike = (penalty.factors == 1).all() and not penalty.positive.any()
    if not penalty.l1 and alike and design.count < min(design.features, MOST_WITH_L2):
        axes = decompose(design, 0.0).axes  # Ridge does not mind a rotation, and these are few.
        axes /= np.sqrt(np.vecdot(axes, axes))[:, None]
    Z = design.columns().matrix
    if axes is not None:
        Z = np.vstack([axes @ Z[:-1], Z[-1]])
        spreads = np.sqrt(Z[:-1] ** 2 @ design.shares)
    spreads = np.where(spreads > 0, spreads, 1)
    Z[:-1] /= spreads[:, None]
    return Z, spreads, scaling, axes
