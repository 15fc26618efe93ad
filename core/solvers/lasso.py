"""Lasso and elastic-net paths for the squared loss."""

import numpy as np

from ..checks import Array
from ..regularizers import ElasticNet
from .accelerated import most_members
from .active_set import Quadratic
from .careful import solve_by_qr
from .grids import default_lams, ladder
from .results import Path, convergence_notes
from .sample import EPS, Design, Flags
from .wide import WideLasso

CANCELLATION = 1e3  # Terms this much larger than y leave the Gram matrix too few digits.
SMALL = 50  # With so few columns QR is cheap, and is also used where rounding error rivals λ.


class TallLasso:
    """With the whole Gram matrix at hand, the path is one call of the active-set method."""

    def __init__(self, gram: tuple[Array, Array], unit: ElasticNet) -> None:
        self.hessian, self.first_pulls, self.unit = 2 * gram[0], 2 * gram[1], unit

    def solve(self, lams: Array) -> tuple[Array, Flags]:
        d = len(self.hessian)
        problem = Quadratic(np.arange(d), self.hessian, np.ones(d))
        return problem.solve(self.first_pulls, lams, self.unit)


def fit_lasso(design: Design, unit: ElasticNet, lams: Array | None) -> Path:
    """The path of the penalties λ × `unit`, for positive λ."""
    gram = design.gram()
    solver = WideLasso(design, unit) if gram is None else TallLasso(gram, unit)
    steepest = float(np.abs(solver.first_pulls).max()) if design.target_spread else 0.0
    lams = default_lams(design, unit.l1, steepest) if lams is None else lams
    if steepest:
        rungs, places = ladder(lams, steepest / unit.l1, 0.7)
        scaled, optimal = solver.solve(rungs)
        _redo_doubtful(design, unit, rungs, scaled, optimal)
        scaled, optimal = scaled[places], optimal[places]
    else:
        scaled, optimal = np.zeros((len(lams), design.features)), np.ones(len(lams), dtype=np.bool_)
    weights, intercepts = design.restore(scaled, design.sample.mean[-1])
    return Path(lams, weights, intercepts, optimal, notes=convergence_notes(lams, optimal))


def _redo_doubtful(
    design: Design, unit: ElasticNet, lams: Array, weights: Array, optimal: Flags
) -> None:
    """Solve again, by QR, wherever the Gram matrix's rounding error may have spoilt the fit."""
    terms = np.einsum("ij,j", np.abs(weights), design.spread)
    trusted = optimal & (terms <= CANCELLATION * design.target_spread)
    if design.features <= SMALL:
        trusted &= terms * (1e4 * EPS * design.spread.max()) <= lams
    if trusted.all():
        return
    root, target = design.root()
    for i in np.flatnonzero(~trusted):
        if np.count_nonzero(weights[i]) <= most_members(design.count, design.features):
            start = weights[i - 1] if i else np.zeros(design.features)
            penalty = ElasticNet(lams[i], unit.l1_ratio)
            weights[i], optimal[i] = solve_by_qr(root, target, penalty, start)
