"""Lasso and elastic-net paths for the squared loss, by the active-set method on a Gram matrix."""

import numpy as np

from ..checks import EPS, Array, Flags, Indices
from ..design.matrix import Design, aligned
from ..losses import Squared
from .active_set import ActiveSet
from .grids import continuation, default_lams, few
from .penalty import Penalty
from .proximal_newton import ProximalNewton
from .qr_active_set import solve_by_qr
from .results import Path
from .working_set import ALWAYS_EXACT, WorkingSetSolver, largest_hessian

CANCELLATION = 1e3  # Terms this much larger than y leave the Gram matrix too few digits.
RESOLUTION = 1e6  # λ must be this much larger than the rounding error in a slope.
LARGEST_QR = 2000


def fit_lasso(design: Design, penalty: Penalty, lams: Array | None) -> Path:
    """The path of λ × `penalty`."""
    gram, wide, origin = design.gram(), None, np.zeros(design.features)
    # Under an L2 part each further digit takes a round, which a long path of many columns saves.
    precision = 0.01 if design.features > ALWAYS_EXACT and (lams is None or not few(lams)) else 0.0
    if gram is None:
        wide = WideLasso(design, penalty, precision)
        model, gradient = wide.model, wide.at_zero
    else:  # With the whole Gram matrix at hand, the path is one call of the active-set method.
        model, gradient = ActiveSet(2 * gram[0], penalty), -2 * gram[1]
    (spread, target_spread), at_zero = design.spreads, gradient
    if not penalty.factors.all():  # The path starts from the fit of the free columns.
        endless = np.array([1e200])
        if wide:
            gradient = wide.gradients(
                wide.row_slopes(wide.solve(endless)[0]), np.arange(len(origin))
            )[0]
        else:
            gradient = at_zero + model.solve(origin, at_zero, endless)[0][0] @ model.parts.hessian
    steepest = target_spread and penalty.steepest(gradient, spread * (64 * EPS * target_spread))
    lams = default_lams(design, penalty.l1, steepest, penalty.factors) if lams is None else lams
    if not (steepest or (target_spread and at_zero.any())):
        zeros = np.zeros((len(lams), design.features))
        return Path(lams, *design.restore(zeros), np.ones(len(lams), dtype=np.bool_))

    grid, places = continuation(lams, steepest / penalty.l1 if penalty.l1 else 0.0, 0.7)
    w, optimal = (
        wide.follow(grid, gradient) if wide else model.solve(origin, at_zero, grid, precision)
    )
    used = wide.working if wide else None
    # Rounding error in the Gram matrix may have spoilt a fit whose terms cancel.
    terms = np.abs(w) @ (spread if used is None else spread[used])
    resolved = grid[: len(w)] / (RESOLUTION * EPS * spread.max()) - target_spread
    optimal &= terms <= np.minimum(resolved, CANCELLATION * target_spread)
    if wide and len(w) < len(grid):
        used, w, optimal = wide.finish(grid, few(lams), w, optimal)
    if not optimal.all() and design.has_root:
        w, used = design.scaling.widen(w, used), None
        _redo_by_qr(design, penalty, grid, w, optimal)
    steps = int(model.parts.counts[1])
    return Path(lams, *design.restore(w[places], used), optimal[places], iterations=steps)


class WideLasso(WorkingSetSolver):
    """Only the working set's columns enter the Gram matrix."""

    def __init__(self, design: Design, penalty: Penalty, precision: float) -> None:
        self.penalty, self.shares, self.precision = penalty, design.shares, precision
        self.rounding = 8 * EPS * design.spreads[0] * design.spreads[1]
        self.columns = design.columns()
        self.target = design.targets - design.fit_intercept * design.moments.mean[-1]
        self.working, self.model = np.arange(0), ActiveSet(np.zeros((0, 0)), penalty)
        everyone, slopes = np.arange(design.features), -2 * self.shares * self.target
        self.at_zero = self.columns.gradient(slopes[None], everyone, 0 * everyone)
        if len(free := np.flatnonzero(penalty.factors == 0)):
            self.admit(free)

    def can_hold(self, working: Indices) -> bool:
        """An L2 part changes the Cholesky factor at each λ, which makes it dearer."""
        size = len(working)
        active = min(size, np.count_nonzero(self.model.parts.weights) + 0.2 * size)
        by_gram = active * (active + size) * (1.2 if self.penalty.l2 else 0.5)
        passes = 4 if self.columns.acts_sparse else 14  # Sparse columns are seldom correlated.
        is_cheaper = by_gram < 1.5e5 + passes * self.columns.costs(working)[0]
        return size <= ALWAYS_EXACT or (is_cheaper and size <= largest_hessian(self.columns))

    def admit(self, new: Indices) -> None:
        self.working = np.append(self.working, new)
        rows = self.columns.last_rows(2 * self.shares, self.working, len(new))
        self.model.extend(rows, self.penalty.of(self.working))

    def solve(self, lams: Array) -> tuple[Array, Flags]:
        at_zero = self.at_zero[self.working]
        return self.model.solve(0 * at_zero, at_zero, lams, self.precision)

    def row_slopes(self, weights: Array) -> Array:
        errors = aligned(len(weights), len(self.target))
        errors[:] = -self.target
        for w, error in zip(weights, errors, strict=True):
            self.columns.add(w, self.working, error)
        errors *= 2 * self.shares
        return errors[:, None]

    def finish(
        self, lams: Array, tight: set[float], weights: Array, optimal: Flags
    ) -> tuple[Indices, Array, Flags]:
        """Hand the rest of the path to proximal Newton, which can do without a Gram matrix."""
        fit = ProximalNewton(self.columns, self.target, self.shares, Squared(), self.penalty, 0.0)
        fit.tight, free = tight, np.count_nonzero(self.penalty.factors == 0)
        fit.admit(self.working[free:])  # It has the free columns, and then the intercept.
        fit.jump(np.insert(weights[-1] if len(weights) else self.model.parts.weights, free, 0.0))
        rest, verdicts = fit.follow(lams[len(weights) :], fit.whole_gradient())
        both = np.zeros((len(lams), len(fit.working) - 1))
        both[: len(weights), : weights.shape[1]] = weights
        both[len(weights) :] = np.delete(rest, free, axis=1)
        self.model.parts.counts[1] += fit.iterations
        return np.delete(fit.working, free), both, np.append(optimal, verdicts)


def _redo_by_qr(
    design: Design, penalty: Penalty, lams: Array, weights: Array, optimal: Flags
) -> None:
    root, target = design.root()
    for i in np.flatnonzero(~optimal):
        if np.count_nonzero(weights[i]) <= LARGEST_QR:
            start = weights[i - 1] if i else np.zeros(design.features)
            weights[i], optimal[i] = solve_by_qr(root, target, penalty, lams[i], start)
