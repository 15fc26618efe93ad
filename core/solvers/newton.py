"""Proximal Newton steps, for any loss with a continuous slope.

Each step replaces the loss by a quadratic and minimises that exactly, penalty included. The
Hessian costs far more than a gradient, so it is kept for as long as it gives good steps.
"""

import math
from collections.abc import Callable

import numpy as np

from ..checks import Array
from ..losses import Loss
from ..regularizers import ElasticNet
from .accelerated import accelerate, most_members
from .active_set import Quadratic, most_urgent
from .curvature import Curvature
from .products import add_rows, inner
from .sample import EPS

MAX_STEPS = 500
INFINITE = 1e100  # A λ that leaves only the intercept.
LEAST_DAMPING = 1e-14  # Any less would not cover the rounding error in a softmax Hessian.


class Newton:
    """A fit that moves from one λ to the next.

    `columns` has shape (variables, rows), and `weights` ([classes,] variables). `penalised` is 0
    for the intercept's column of ones.
    """

    def __init__(
        self, columns: Array, targets: Array, loss: Loss, penalised: Array, l1_ratio: float
    ) -> None:
        self.columns, self.targets, self.unit = columns, targets, ElasticNet(1.0, l1_ratio)
        self.rows, classes = columns.shape[1], targets.size // columns.shape[1]
        self.weights = np.zeros((*targets.shape[:-1], len(columns)))
        self.scores = np.zeros(targets.shape)
        self.penalised = np.tile(penalised, classes)
        self.spread = np.tile(np.sqrt(np.vecdot(columns, columns) / self.rows), classes)
        free = np.flatnonzero(self.penalised == 0)
        self.model = Quadratic(free, np.zeros((len(free),) * 2), np.zeros(len(free)))
        self.crowded = False  # Whether the weights are too many for a Hessian.
        self.use(loss, 1.0)

    def use(self, loss: Loss, stiffness: float) -> None:
        """Set the loss. `stiffness` is its curvature where it has any, and scales the damping."""
        self.loss, self.stiffness, self.damping = loss, stiffness, 1e-10
        self._arrive(loss.slope(self.scores, self.targets))
        self.first_slope_size = self.slope_size
        self.history: list[tuple[float, Array, Array]] = []
        self._renew_hessian()

    def solve(self, lam: float, tolerance: float) -> bool:
        """Move to the minimum at `lam`, and say whether it was reached.

        It is, when the slopes are small beside the penalty's, and one more step promises less than
        `tolerance` times the mean square of the rows' slopes, which is on the loss's own scale.
        """
        penalty = ElasticNet(lam, self.unit.l1_ratio)
        landed = self._predict(penalty) if lam and self.history and not self.crowded else True
        previous = math.inf
        for _ in range(MAX_STEPS):
            w = self.weights.ravel()
            slack = np.where(self.penalised, penalty.subgradient(w, self.gradient), self.gradient)
            slack = np.abs(slack)
            floor, allowed = self._limits(penalty, tolerance)
            self._admit(slack / floor)
            if self.crowded:
                return self._accelerate(penalty, floor + allowed / 30)
            worst = float((slack / (floor + allowed)).max())
            goal = self._minimum(penalty, w, self.gradient)
            # Part of a step can leave a crumb where the minimum has an exact zero.
            if worst <= 1 and (landed or not w[goal == 0].any()):
                promise = -self._descent(penalty, goal) / 2
                if promise <= tolerance * self.slope_size**2 or (slack <= floor).all():
                    if 0 < lam < INFINITE:
                        self.history = [*self.history[-2:], (lam, w.copy(), self.gradient)]
                    return bool((slack <= allowed).all()) or self._is_harmless(slack)
            # Renew the Hessian once further steps have cost about as much as that would.
            self.waste += 1 if worst < previous / 4 else 3
            if self.waste > len(self.model.members) / 25:
                self._renew_hessian()
                goal = self._minimum(penalty, w, self.gradient)
            previous = worst
            landed = self._move(penalty, goal)
        return False

    def drift(self) -> float:
        """How far one more unpenalised step moves a score. Far, if there is no minimum."""
        before, penalty = self.scores, ElasticNet(0.0)
        if not self.crowded:
            self.damping = LEAST_DAMPING
            self._renew_hessian()
            self._move(penalty, self._minimum(penalty, self.weights.ravel(), self.gradient))
        moves = self.scores - before
        return float(np.abs(moves if moves.ndim == 1 else moves - moves.mean(axis=0)).max())

    def _arrive(self, slopes: Array) -> None:
        self.slopes = slopes
        self.slope_size = math.sqrt(np.einsum("i,i", slopes.ravel(), slopes.ravel()) / slopes.size)
        self.gradient = inner(slopes.reshape(-1, self.rows), self.columns).ravel() / self.rows

    def _limits(self, penalty: ElasticNet, tolerance: float) -> tuple[Array, Array]:
        """For each variable, the slope that is only rounding error, and the slope to accept."""
        sizes = np.abs(self.weights.ravel())
        rounding = 64 * EPS * float(sizes @ self.spread) * self.curvature.mean
        floor = (1e-11 * self.first_slope_size + rounding) * self.spread + 1e-200
        pull = penalty.l1 + (2 * penalty.l2 * (sizes * self.penalised).max() if penalty.l2 else 0)
        share = min(0.1, 100 * math.sqrt(tolerance))
        return floor, share * np.minimum(pull, 0.03 * self.slope_size * self.spread)

    def _is_harmless(self, slack: Array) -> bool:
        """Whether slopes that pass as rounding error can hide little, even under huge weights."""
        blank = self.loss.value(np.zeros(self.targets.shape), self.targets).mean()
        return bool(slack @ np.abs(self.weights.ravel()) <= 1e-5 * blank)

    def _predict(self, penalty: ElasticNet) -> bool:
        """Extend the last weights and gradients along log λ, and take the model's step from there.

        The model adds what a smooth curve cannot foresee: the weights that enter and leave.
        """
        at = math.log(penalty.lam)
        knots = [math.log(lam) for lam, _, _ in self.history]
        if len(knots) < 2 or not 0 < knots[-1] - at < 2 * min(-np.diff(knots)):
            return True
        shares = [math.prod((at - b) / (a - b) for b in knots if b != a) for a in knots]
        _, weights, gradients = zip(*self.history, strict=True)
        w, gradient = np.dot(shares, weights), np.dot(shares, gradients)
        self._admit(np.abs(gradient) / (0.9 * penalty.l1 + 1e-300) if penalty.l1 else 0 * w)
        if self.crowded:
            return True
        goal = self._minimum(penalty, w, gradient)
        return self._descent(penalty, goal) >= 0 or self._move(penalty, goal)

    def _admit(self, urgency: Array) -> None:
        """Take the variables that most want to leave 0 into the quadratic model."""
        members = self.model.members
        urgency[members] = 0
        new = most_urgent(urgency, max(64, len(members)) if self.unit.l1 else len(urgency))
        if not len(new):
            return
        self.crowded |= len(members) + len(new) > most_members(self.rows, len(self.columns))
        if self.crowded:
            return
        if len(new) > len(members) / 2:
            self.model.extend(new, np.zeros((len(new), len(members) + len(new))))
            self._renew_hessian()
        else:
            self.model.extend(new, self.curvature.rows(new, np.concatenate([members, new])))

    def _renew_hessian(self) -> None:
        floor = self.damping * self.stiffness
        self.curvature = Curvature(self.columns, self.targets, self.loss, self.scores, floor)
        if not self.crowded:
            self.model.replace(self.curvature.matrix(self.model.members))
        self.waste = 0.0  # Steps taken with this Hessian, beyond those predicted.

    def _minimum(self, penalty: ElasticNet, w: Array, gradient: Array) -> Array:
        """The weights that minimise the penalised quadratic with this gradient at w."""
        members = self.model.members
        start, spread = w[members], self.spread[members]
        # A flat model's minimum lies so far off that its rounding error would hide the next one.
        if np.abs(self.model.weights) @ spread > 1e3 * (np.abs(start) @ spread):
            self.model.restart(start)
        linear = self.model.times(start) - gradient[members]
        goal = np.zeros(len(w))
        goal[members] = self.model.solve(linear, np.array([penalty.lam]), self.unit)[0][0]
        return goal

    def _descent(self, penalty: ElasticNet, goal: Array) -> float:
        """The objective's first slope on the way to `goal`, with |w| taken along its chord."""
        w = self.weights.ravel()
        smooth = self.gradient + 2 * penalty.l2 * self.penalised * w
        corner = (np.abs(goal) - np.abs(w)) @ self.penalised
        return float(smooth @ (goal - w) + penalty.l1 * corner)

    def _move(self, penalty: ElasticNet, goal: Array) -> bool:
        """Go toward `goal` while the objective falls, and say whether it was reached."""
        move = goal.reshape(self.weights.shape) - self.weights
        score_move = np.zeros(self.scores.shape)
        for step, out in zip(np.atleast_2d(move), np.atleast_2d(score_move), strict=True):
            add_rows(self.columns, step.nonzero()[0], step, out)
        first = self._descent(penalty, goal)
        bend = 2 * penalty.l2 * float(move.ravel() ** 2 @ self.penalised)

        def probe(share: float) -> tuple[float, Array]:
            slopes = self.loss.slope(self.scores + share * score_move, self.targets)
            change = np.einsum("i,i", (slopes - self.slopes).ravel(), score_move.ravel())
            return first + float(change) / self.rows + share * bend, slopes

        share, slopes = line_search(probe, first, EPS * self.slope_size**2)
        self.weights = goal.reshape(move.shape) if share == 1 else self.weights + share * move
        self.scores = self.scores + share * score_move
        self._arrive(slopes)
        if share < 0.5:
            self.damping, self.waste = min(1.0, 10 * self.damping), math.inf
        elif share == 1:
            self.damping = max(LEAST_DAMPING, self.damping / 10)
        return share == 1

    def _accelerate(self, penalty: ElasticNet, allowed: Array) -> bool:
        shape = self.weights.shape
        self.weights, converged = accelerate(
            self.columns, self.targets, self.loss, penalty, self.penalised.reshape(shape),
            self.weights, allowed.reshape(shape),
        )  # fmt: skip
        self.scores = self.weights @ self.columns
        self._arrive(self.loss.slope(self.scores, self.targets))
        return converged


def line_search(
    probe: Callable[[float], tuple[float, Array]], first: float, negligible: float
) -> tuple[float, Array]:
    """The share of a step to take, and what `probe` gave with the objective's slope there.

    Slopes decide, because near the minimum they keep digits that the objective's values lose.
    """
    rise, result = probe(1.0)
    # The objective is convex, so its slopes halfway and at the end bound its change from above.
    if rise <= negligible or first >= 0 or rise + probe(0.5)[0] <= 0:
        return 1.0, result
    low, high = 0.0, 1.0
    for _ in range(100):
        share = (low + high) / 2 if low else high / 4
        rise, result = probe(share)
        if 0.05 * first <= rise <= 0:
            break
        low, high = (share, high) if rise < 0 else (low, share)
    return share, result
