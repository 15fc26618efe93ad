"""Lasso and elastic-net paths for the squared loss."""

import numpy as np

from ..checks import Array
from ..losses import Squared
from ..regularizers import ElasticNet
from .accelerated import accelerate, most_members
from .active_set import TOLERANCE, Quadratic, most_urgent
from .grids import default_lams, ladder
from .products import add_rows, inner
from .results import Path, convergence_notes
from .sample import EPS, Design, Flags, Indices

BATCH = 12  # This many λ are checked against all the columns in one matrix product.
MARGIN = 0.85  # A column is taken in when its pull is foretold to reach this share of λ.
SMALL = 50
CANCELLATION = 1e3  # Terms this much larger than y leave the Gram matrix too few digits.


class Lasso:
    """The problem on one sample. `correlations` is the loss's slope at w = 0, negated."""

    def __init__(self, design: Design, l1_ratio: float) -> None:
        self.design, self.unit = design, ElasticNet(1.0, l1_ratio)
        gram = design.gram()
        if gram is None:
            self.columns, self.target = design.unscaled()
            self.hessian = None
            self.correlations = self._pull(self.target[None], np.arange(design.features))[0]
        else:
            self.hessian, self.correlations = 2 * gram[0], 2 * gram[1]
        self.steepest = float(np.abs(self.correlations).max()) * (design.target_spread > 0)

    def fit(self, lams: Array | None) -> Path:
        l1_ratio = self.unit.l1_ratio
        lams = default_lams(self.design, l1_ratio, self.steepest) if lams is None else lams
        rungs, places = ladder(lams, self.steepest / l1_ratio, 0.7)
        scaled, optimal = self._solve(rungs)
        weights, intercepts = self.design.restore(scaled[places], self.design.sample.mean[-1])
        optimal = optimal[places]
        return Path(lams, weights, intercepts, optimal, notes=convergence_notes(lams, optimal))

    def _solve(self, lams: Array) -> tuple[Array, Flags]:
        """The weights at each of the falling `lams`, and whether they are optimal."""
        design, d = self.design, self.design.features
        if self.steepest == 0:
            return np.zeros((len(lams), d)), np.ones(len(lams), dtype=np.bool_)
        if self.hessian is None:
            weights, optimal = self._solve_wide(lams)
        else:
            problem = Quadratic(np.arange(d), self.hessian, np.ones(d))
            weights, optimal = problem.solve(self.correlations, lams, self.unit)
        terms = np.abs(weights) @ design.spread
        doubtful = ~optimal | (terms > CANCELLATION * design.target_spread)
        if d <= SMALL:  # QR is cheap here, so use it too where rounding error rivals λ.
            doubtful |= terms * (1e4 * EPS * design.spread.max()) > lams
        if doubtful.any():
            root, target = design.root()
            for i in np.flatnonzero(doubtful):
                if np.count_nonzero(weights[i]) <= most_members(design.count, d):
                    start = weights[i - 1] if i else np.zeros(d)
                    penalty = ElasticNet(lams[i], self.unit.l1_ratio)
                    weights[i], optimal[i] = solve_by_qr(root, target, penalty, start)
        return weights, optimal

    def _pull(self, residuals: Array, features: Indices) -> Array:
        """The loss's slope by the weights of `features`, negated, for each row of residuals."""
        scale = self.design.factor[features] * (2 / self.design.count)
        return inner(residuals, self.columns, features) * scale

    def _residuals(self, weights: Array) -> Array:
        residuals = np.tile(self.target, (len(weights), 1))
        for w, residual in zip(weights * -self.design.factor, residuals, strict=True):
            add_rows(self.columns, (w != 0).nonzero()[0], w, residual)
        return residuals

    def _solve_wide(self, lams: Array) -> tuple[Array, Flags]:
        """Solve on the likely columns alone, check the others, and take in any that were missed."""
        design, thresholds = self.design, self.unit.l1 * lams
        weights = np.zeros((len(lams), design.features))
        optimal = np.zeros(len(lams), dtype=np.bool_)
        problem = Quadratic(np.arange(0), np.zeros((0, 0)), np.zeros(0))
        rounding = 8 * EPS * design.spread * design.target_spread
        outside = np.arange(design.features)
        urgency = np.abs(self.correlations) / thresholds[:BATCH][-1]
        done = 0
        while done < len(lams):
            new = most_urgent(urgency, max(64, int(np.count_nonzero(problem.weights))))
            if len(problem.members) + len(new) > most_members(design.count, design.features):
                self._solve_crowded(lams, weights, optimal, done)
                break
            new, outside = outside[new], np.delete(outside, new)
            members = np.concatenate([problem.members, new])
            problem.extend(new, self._pull(self.columns[new] * design.factor[new, None], members))

            batch = slice(done, done + BATCH)
            found = problem.solve(self.correlations[members], lams[batch], self.unit)
            weights[batch, members], optimal[batch] = found
            pull = self._pull(self._residuals(weights[batch]), outside)
            reach = np.abs(pull) - rounding[outside]
            missed = reach.max(axis=1, initial=0) > (1 + TOLERANCE) * thresholds[batch]
            good = int(missed.argmax()) if missed.any() else len(pull)

            # Pulls are piecewise linear in λ, so a line through the last two foretells the next.
            known, ahead = thresholds[batch][-2:], thresholds[: done + good + BATCH][-1]
            lead = (known[-1] - ahead) / (known[0] - known[-1]) if len(known) == 2 else 0.0
            urgency = np.abs(pull[-1] + lead * (pull[-1] - pull[-len(known)])) / (MARGIN * ahead)
            if good < len(pull):
                urgency = np.maximum(urgency, reach[good] / (MARGIN**2 * thresholds[done + good]))
            done += good
        return weights, optimal

    def _solve_crowded(self, lams: Array, weights: Array, optimal: Flags, first: int) -> None:
        """Fill in the rest of a path that has too many weights for a matrix of their own."""
        design = self.design
        stretch = np.sqrt(len(self.target) / design.count)  # The mean is over `count` rows.
        columns = self.columns * (stretch * design.factor[:, None])
        for i in range(first, len(lams)):
            penalty = ElasticNet(lams[i], self.unit.l1_ratio)
            weights[i], optimal[i] = accelerate(
                columns, stretch * self.target, Squared(), penalty,
                np.ones(design.features), weights[max(i - 1, 0)], 1e-6 * penalty.l1,
            )  # fmt: skip


def solve_by_qr(
    root: Array, target: Array, penalty: ElasticNet, start: Array
) -> tuple[Array, bool]:
    """Minimise ‖root·w − target‖² + penalty, on columns too ill-conditioned for a Gram matrix.

    This is the active-set method again, with a fresh QR factorisation at each step.
    """
    from scipy.linalg import solve_triangular

    w, signs = start.copy(), np.sign(start)
    sizes = np.linalg.norm(root, axis=0)
    ridge = np.sqrt(penalty.l2) + 4 * EPS * sizes
    allowed = TOLERANCE * penalty.l1 + 8 * EPS * sizes * np.linalg.norm(target)
    for _ in range(100 + 20 * len(root)):
        active = np.flatnonzero(signs)
        q, r = np.linalg.qr(np.vstack([root[:, active], np.diag(ridge[active])]))
        q = q[: len(root)]
        shrinkage = solve_triangular(r, signs[active], trans="T", check_finite=False)
        fitted = target @ q - penalty.l1 / 2 * shrinkage
        goal = solve_triangular(r, fitted, check_finite=False)
        crossing = np.flatnonzero(signs[active] * goal < 0)
        if len(crossing):
            shares = w[active][crossing] / (w[active] - goal)[crossing]
            w[active] += shares.min() * (goal - w[active])
            blocking = active[crossing[shares.argmin()]]
            w[blocking] = signs[blocking] = 0
            continue
        w[active] = goal
        pull = 2 * (target - q @ fitted) @ root  # Through Q, huge weights cannot cancel.
        excess = (np.abs(pull) - penalty.l1 - allowed) * (signs == 0)
        if excess.max() <= 0:
            return w, True
        signs[excess.argmax()] = np.sign(pull[excess.argmax()])
    return w, False
