"""Proximal Newton steps, for any loss with a continuous slope.

Each step replaces the loss by a quadratic and minimises that exactly, penalty included. The
Hessian costs far more than a gradient, so it is kept for as long as it gives good steps.
"""

import numpy as np

from ..checks import Array
from ..losses import Loss, softmax
from ..regularizers import ElasticNet
from .accelerated import accelerate, most_members
from .active_set import Quadratic
from .sample import BLOCK_CELLS, EPS, Indices

TOLERANCE = 1e-4  # The slope that counts as zero, as a share of the penalty's.
MAX_STEPS = 500


class Newton:
    """A fit that moves from one λ to the next.

    `columns` has shape (variables, rows), and `weights` ([classes,] variables). `penalised` is 0
    for the intercept's column of ones.
    """

    def __init__(self, columns: Array, targets: Array, penalised: Array, l1_ratio: float) -> None:
        self.columns, self.targets, self.unit = columns, targets, ElasticNet(1.0, l1_ratio)
        self.rows = columns.shape[1]
        self.weights = np.zeros((*targets.shape[:-1], len(columns)))
        self.penalised = np.broadcast_to(penalised, self.weights.shape).ravel()
        spread = np.sqrt(np.vecdot(columns, columns) / self.rows)
        self.spread = np.broadcast_to(spread, self.weights.shape).ravel()
        self.scores = np.zeros(targets.shape)
        free = np.flatnonzero(self.penalised == 0)
        self.model = Quadratic(free, np.zeros((len(free),) * 2), np.zeros(len(free)))
        self.limit = most_members(self.rows, len(columns))
        self.crowded = False
        self.loss: Loss | None = None
        self.damping = 0.0

    def use(self, loss: Loss, typical_curvature: float) -> None:
        """Set the loss. `typical_curvature` scales the damping, for rows that have none."""
        self.loss, self.typical_curvature = loss, typical_curvature
        self.slopes = loss.slope(self.scores, self.targets)
        self.gradient = self._gradient()
        self.slope_size = max(float(np.sqrt(np.mean(self.slopes**2))), 1e-300)
        self.damping, self.stale = 1e-10, True
        self.waste = 0.0

    def solve(self, lam: float, guess: Array | None = None, tolerance: float = TOLERANCE) -> bool:
        """Move to the minimum at `lam`, by way of `guess`, and say whether it was reached."""
        penalty = ElasticNet(lam, self.unit.l1_ratio)
        previous, whole_step = np.inf, True
        for step in range(MAX_STEPS):
            w = self.weights.ravel()
            slack = np.where(self.penalised, penalty.subgradient(w, self.gradient), self.gradient)
            excess = np.abs(slack) / self._allowed(penalty, tolerance)
            worst = float(excess.max())
            if worst <= 1 and whole_step:  # Only a whole step lands on exact zeros.
                return True
            self._admit(excess)
            if self.crowded:
                return self._accelerate(penalty, tolerance)
            if step == 0 and guess is not None and not self.stale:
                self._step(penalty, guess)
                continue
            # Renew the Hessian once slow progress has cost about as much as that would.
            self.waste += min(1.0, 4 * worst / previous)
            if self.stale or self.waste > len(self.model.members) / 25:
                self._renew_hessian()
            previous = worst
            whole_step = self._step(penalty, None)
        return False

    def drift(self) -> float:
        """How far one more unpenalised step moves a score. Far, if there is no minimum."""
        before = self.scores
        if not self.crowded:
            self.damping = 0.0
            self._renew_hessian()
            self._step(ElasticNet(0.0, 0.0), None)
        moves = self.scores - before
        return float(np.abs(moves if moves.ndim == 1 else moves - moves.mean(axis=0)).max())

    def _allowed(self, penalty: ElasticNet, tolerance: float) -> Array:
        """The slope that passes for zero, for each variable."""
        sizes = np.abs(self.weights.ravel())
        pull = penalty.l1 + 2 * penalty.l2 * float(np.max(sizes * self.penalised))
        natural = self.slope_size * self.spread
        rounding = 4 * EPS * float(sizes @ self.spread) * self.curvature_size * self.spread
        allowed: Array = tolerance * np.minimum(pull, 0.01 * natural) + 1e-11 * natural + rounding
        return allowed + 1e-300

    curvature_size = 0.0

    def _gradient(self) -> Array:
        gradient: Array = (self.slopes @ self.columns.T).ravel() / self.rows
        return gradient

    def _admit(self, excess: Array) -> None:
        """Take the variables that most want to leave 0 into the quadratic model."""
        outside = excess.copy()
        outside[self.model.members] = 0
        new = np.flatnonzero(outside > 1)
        most = max(64, len(self.model.members)) if self.unit.l1 else len(new)
        if len(new) > most:
            new = new[np.argpartition(-outside[new], most)[:most]]
        self.crowded |= len(self.model.members) + len(new) > self.limit
        if len(new) and not self.crowded:
            if self.stale:
                self.model.extend(new, lambda new, members: np.zeros((len(new), len(members))))
            else:
                self.model.extend(new, self._hessian)

    def _renew_hessian(self) -> None:
        assert self.loss is not None
        curvatures = self.loss.curvature(self.scores, self.targets)
        self.curvature_size = float(curvatures.mean())
        self.curvatures = curvatures + self.damping * self.typical_curvature + 1e-100
        if self.targets.ndim == 2:
            self.probabilities = softmax(self.scores)
        self.model.replace(self._hessian(self.model.members, self.model.members))
        self.stale, self.waste = False, 0.0

    def _hessian(self, first: Indices, second: Indices) -> Array:
        """The Hessian between two sets of variables, where it was last renewed."""
        if self.targets.ndim == 1:
            return self._products(first, second, np.sqrt(self.curvatures)[None])
        hessian = -self._products(first, second, self.probabilities)
        roots, p = np.sqrt(self.curvatures), len(self.columns)
        for k in np.unique(first // p):
            left, right = first // p == k, second // p == k
            hessian[np.ix_(left, right)] = self._products(first[left], second[right], roots)
        return hessian

    def _products(self, first: Indices, second: Indices, row_weights: Array) -> Array:
        """Mean products of variables' columns, each times the row weights of its class."""
        total = np.zeros((len(first), len(second)))
        size = max(256, BLOCK_CELLS // max(len(second), 1))
        for start in range(0, self.rows, size):
            part = slice(start, start + size)
            classes, features = np.divmod(second, len(self.columns))
            right = self.columns[features, part]
            right *= row_weights[classes if len(row_weights) > 1 else 0, part]
            total += right[len(second) - len(first) :] @ right.T
        return total / self.rows

    def _step(self, penalty: ElasticNet, guess: Array | None) -> bool:
        """Move toward the model's minimum, and say whether the whole way was taken."""
        assert self.loss is not None
        model, w = self.model, self.weights.ravel()
        old = w[model.members]
        linear = model.hessian @ old - self.gradient[model.members]
        new = model.solve(linear, np.array([penalty.lam]), self.unit)[0][0]
        move = np.zeros(len(w))
        move[model.members] = new - old
        score_move = move.reshape(self.weights.shape) @ self.columns

        share = self._search(penalty, old, new - old, score_move)
        w[model.members] = new if share == 1 else old + share * (new - old)
        self.scores = self.scores + share * score_move
        self.gradient = self._gradient()
        if share < 0.5:
            self.damping, self.stale = min(1.0, max(self.damping, 1e-14) * 10), True
        elif share == 1:
            self.damping /= 10
        return share == 1

    def _search(self, penalty: ElasticNet, w: Array, move: Array, score_move: Array) -> float:
        """How much of a step to take. Slopes decide, since they keep digits that values lose."""
        assert self.loss is not None
        loss, mask = self.loss, self.model.penalised
        corner = penalty.l1 * float((np.abs(w + move) - np.abs(w)) @ mask)
        bend, lean = (2 * penalty.l2 * float((move * mask) @ v) for v in (move, w))

        def probe(share: float) -> tuple[float, Array]:
            slopes = loss.slope(self.scores + share * score_move, self.targets)
            rise = float(np.vdot(slopes, score_move)) / self.rows
            return rise + corner + lean + share * bend, slopes

        first = float(np.vdot(self.slopes, score_move)) / self.rows + corner + lean
        rise, self.slopes = probe(1.0)
        # The objective is convex, so these two slopes bound its change from above.
        if rise <= 0 or first >= 0 or rise + probe(0.5)[0] <= 0:
            return 1.0
        low, high = 0.0, 1.0
        for _ in range(100):
            share = (low + high) / 2 if low else high / 4
            rise, self.slopes = probe(share)
            if 0.05 * first <= rise <= 0:
                break
            low, high = (share, high) if rise < 0 else (low, share)
        return share

    def _accelerate(self, penalty: ElasticNet, tolerance: float) -> bool:
        assert self.loss is not None
        shape = self.weights.shape
        self.weights, converged = accelerate(
            self.columns, self.targets, self.loss, penalty, self.penalised.reshape(shape),
            self.weights, self._allowed(penalty, tolerance).reshape(shape),
        )  # fmt: skip
        self.scores = self.weights @ self.columns
        self.slopes = self.loss.slope(self.scores, self.targets)
        self.gradient = self._gradient()
        return converged
