"""Lasso and elastic-net paths for the squared loss, by the active-set method on a Gram matrix."""

import numpy as np

from ..checks import EPS, Array, Flags, Indices
from ..design.matrix import Design, aligned
from ..design.products import add_rows, inner
from ..losses import Squared
from ..regularizers import ElasticNet
from .active_set import ActiveSet
from .fista import fista
from .grids import continuation, default_lams
from .penalty import Penalty
from .qr_active_set import solve_by_qr
from .results import Path
from .working_set import WorkingSetSolver, largest_working_set

CANCELLATION = 1e3  # Terms this much larger than y leave the Gram matrix too few digits.
RESOLUTION = 1e6  # λ must be this much larger than the rounding error in a slope.


def fit_lasso(design: Design, penalty: Penalty, lams: Array | None) -> Path:
    """The path of λ × `penalty`."""
    gram, wide = design.gram(), None
    if gram is None:
        wide = WideLasso(design, penalty)
        model, linear = wide.model, wide.linear
    else:  # With the whole Gram matrix at hand, the path is one call of the active-set method.
        model, linear = ActiveSet(2 * gram[0], penalty), 2 * gram[1]
    spread, target_spread = design.spreads
    gradient, rounding = -linear, spread * (64 * EPS * target_spread)
    if not penalty.factors.all():  # The path starts from the fit of the free columns.
        endless = np.array([1e200])
        if wide:
            gradient = wide.gradients(wide.solve(endless)[0], np.arange(len(linear)))[1][0]
        else:
            gradient += model.times(model.solve(linear, endless)[0][0])
    steepest = penalty.steepest(gradient, rounding) if target_spread else 0.0
    lams = default_lams(design, penalty.l1, steepest, penalty.factors) if lams is None else lams
    if not (target_spread and linear.any()):
        zeros = np.zeros((len(lams), design.features))
        return Path(lams, *design.restore(zeros), np.ones(len(lams), dtype=np.bool_))
    grid, places = continuation(lams, steepest / penalty.l1 if penalty.l1 else 0.0, 0.7)
    w, optimal = wide.follow(grid, gradient) if wide else model.solve(linear, grid)
    _redo_doubtful(design, penalty, grid, w, optimal)
    return Path(lams, *design.restore(w[places]), optimal[places], iterations=model.iterations)


class WideLasso(WorkingSetSolver):
    """Only the working set's columns enter the Gram matrix."""

    def __init__(self, design: Design, penalty: Penalty) -> None:
        self.penalty, self.rows, self.factor = penalty, design.count, design.scaling.factor
        self.rounding = 8 * EPS * design.spreads[0] * design.spreads[1]
        self.columns, self.target = design.unscaled()
        self.working, self.model = np.arange(0), ActiveSet(np.zeros((0, 0)), penalty)
        self.linear = self._slopes(self.target[None], np.arange(design.features))[0]
        if len(free := np.flatnonzero(penalty.factors == 0)):
            self.admit(free)

    def admit(self, new: Indices) -> None:
        self.working = np.append(self.working, new)
        if not self.first_order:
            columns = aligned(len(new), len(self.target))
            self.columns.take(new, axis=0, out=columns, mode="clip")
            rows = self._slopes(columns, self.working) * self.factor[new, None]
            self.model.extend(rows, self.penalty.of(self.working))

    def solve(self, lams: Array) -> tuple[Array, Flags]:
        if not self.first_order:
            return self.model.solve(self.linear[self.working], lams)
        columns = self.columns[self.working] * self.factor[self.working, None]
        w, fits = np.pad(self.model.weights, (0, len(columns) - len(self.model.weights))), []
        for lam in lams:
            penalty = ElasticNet(lam, self.penalty.l1)
            options = (
                Squared(),
                penalty,
                *self.penalty.of(self.working)[1:],
                0.0,
                w,
                1e-6 * penalty.l1,
            )
            fits.append(fista(columns, self.target, 1 / self.rows, *options))
            w = fits[-1][0]
        return np.array([w for w, _ in fits]), np.array([optimal for _, optimal in fits])

    def gradients(self, weights: Array, variables: Indices) -> tuple[Indices, Array]:
        corner = np.ones(len(weights), dtype=np.bool_)
        if not self.penalty.l2:  # While no sign changes, a lasso path is a straight line.
            signs = np.sign(weights)
            corner[1:-1] = (signs[:-2] != signs[2:]).any(axis=1)
        errors, full = aligned(int(corner.sum()), len(self.target)), np.zeros(len(self.columns))
        errors[:] = -self.target
        for w, error in zip(weights[corner] * self.factor[self.working], errors, strict=True):
            full[self.working] = w
            add_rows(self.columns, self.working[w != 0], full, error)
        return corner.nonzero()[0], self._slopes(errors, variables)

    def _slopes(self, errors: Array, features: Indices) -> Array:
        return inner(errors, self.columns, features) * (self.factor[features] * (2 / self.rows))


def _redo_doubtful(
    design: Design, penalty: Penalty, lams: Array, weights: Array, optimal: Flags
) -> None:
    """Solve again, by QR, wherever the Gram matrix's rounding error may have spoilt the fit."""
    spread, target_spread = design.spreads
    terms = np.einsum("ij,j", np.abs(weights), spread)
    resolved = lams / (RESOLUTION * EPS * spread.max()) - target_spread
    optimal &= terms <= np.minimum(resolved, CANCELLATION * target_spread)
    if optimal.all():
        return
    root, target = design.root()
    for i in np.flatnonzero(~optimal):
        if np.count_nonzero(weights[i]) <= largest_working_set(design.count, design.features):
            start = weights[i - 1] if i else np.zeros(design.features)
            weights[i], optimal[i] = solve_by_qr(root, target, penalty, lams[i], start)
