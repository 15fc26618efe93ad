"""The stopping rule: when a run is over, and how it ended.

A short step proves nothing, since a plateau, a saddle or a tiny rate gives one too. It only
prompts the test of `is_minimum`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.linalg import norm

from .checks import Array
from .differences import STEP, central_differences
from .objectives.base import Penalised

PATIENCE = 25  # Short steps in a row that make a stall. Momentum can pause and then go on.
MOST_AXES = 200  # Beyond this many weights, a whole Hessian would cost more than the run.
KRYLOV_AXES = 20
FLAT = 1e-4  # An axis is flat if it has less than this share of the largest curvature.


class Status(Enum):
    """How a run ended. The value is its name in a sentence."""

    CONVERGED = "converged"
    MAX_STEPS = "out of steps"
    STALLED = "stalled"
    DIVERGED = "diverged"


class StoppingRule:
    """Watches the steps of one run. With `relative`, `tol` is a share of the way from the start."""

    def __init__(
        self,
        problem: Penalised,
        start: Array,
        tol: float,
        *,
        patience: int = PATIENCE,
        relative: bool = False,
    ) -> None:
        self.problem, self.start, self.tol = problem, start, tol
        self.patience, self.relative = patience, relative
        self.w, self.steps, self.streak = start, 0, 0
        self.first_short = start
        self.first_length = self.length = self.longest = 0.0

    def after(self, w: Array) -> Status | None:
        """How the run ends with this step to w, or None if it goes on."""
        # On a few numbers, Python's own arithmetic is several times faster than NumPy's.
        if len(w) < 30:
            length = math.dist(w.tolist(), self.w.tolist())
        else:
            length = math.sqrt((move := w - self.w).dot(move))
        if not math.isfinite(length):
            return Status.DIVERGED
        self.w, self.length, self.steps = w, length, self.steps + 1
        if length > self.longest:
            self.first_length, self.longest = self.first_length or length, length
        if not self.tol or length >= self.tol * self._unit():
            self.streak = 0
            return None
        self.streak += 1
        if self.streak == 1:
            self.first_short = w
        if self.streak == self.patience:
            return self.at_end()
        # The test costs many steps, so it is repeated only as the streak doubles.
        return Status.CONVERGED if self.streak.bit_count() == 1 and self._arrived() else None

    def at_end(self) -> Status:
        """How the run ends if it takes no more steps."""
        if not self.streak:
            return Status.MAX_STEPS
        return Status.CONVERGED if self._arrived() else Status.STALLED

    def speeding_up(self, *, downhill: bool) -> bool:
        """Whether the steps have grown. On the way into a deep minimum they grow too, but less."""
        if downhill:
            return self.length == self.longest > 100 * self.first_length
        return self.length >= self.first_length

    def _unit(self) -> float:
        return (float(norm(self.w - self.start)) or 1.0) if self.relative else 1.0

    def _arrived(self) -> bool:
        return is_minimum(self.problem, self.w, self.start, self.tol, self._unit())


def is_minimum(problem: Penalised, w: Array, start: Array, tol: float, unit: float = 1.0) -> bool:
    """Whether the function is level at w, and stops falling close by in every direction tried.

    Each axis of the curvature is judged alone, or a steep one would hide a shallow one.
    """
    tiny, scale = min(math.sqrt(tol), 0.01), min(float(norm(w - start)), unit)
    near = max(tol * unit, tiny * scale, 4 * float(np.spacing(norm(w))))
    slope, first_slope = problem.subgradient(w), problem.subgradient(start)
    if not np.isfinite(slope).all():
        return False
    curvatures, axes = _principal_axes(problem, w, slope)
    slopes = slope @ axes
    steep = np.abs(slopes) > tiny * np.abs(first_slope @ axes) + 1e-12 * norm(first_slope)
    if steep.any() and not _slopes_cancel(problem, w, near, axes[:, steep]):
        return False

    # A slope can fade beside a steep start's and still be large, and at a flat saddle the
    # curvature says nothing. So look at the function itself.
    reach = max(near, 0.004 * scale)
    close = np.abs(slopes) < reach * curvatures
    left = float(np.sum(slopes[close] ** 2 / curvatures[close]))
    bends = np.abs(axes * np.sqrt(np.abs(curvatures))).T
    probe = _Probe(problem, w[:, None], start, reach, scale, left, bends)
    largest = np.abs(curvatures).max(initial=0)
    if problem.objective.convex and problem.regularizer.is_elastic_net:
        newton = axes @ (slopes / (np.abs(curvatures) + (1e-10 * largest or 1)))
        return not (newton.any() and probe.falls(newton[:, None] / norm(newton)))
    flat = curvatures <= FLAT * largest
    if probe.falls(_directions(axes)):
        return False
    # A way down may follow a curved valley, which any straight line climbs out of.
    steps_down = ~flat & (len(w) <= 10)  # Each costs a gradient for every point tried.
    walls = axes[:, steps_down] / np.sqrt(curvatures[steps_down])
    return not (flat.any() and not flat.all() and probe.falls(_directions(axes[:, flat]), walls))


def _principal_axes(problem: Penalised, w: Array, slope: Array) -> tuple[Array, Array]:
    """The Hessian's eigenvalues and eigenvectors, or for many weights a Krylov space's."""
    # A weight that the penalty holds at its corner cannot move, whatever the curvature there.
    free = (w != 0) | (slope != 0) | (problem.loss.gradient(w) == 0)
    if len(w) <= MOST_AXES:
        basis = np.eye(len(w))[:, free]
        # Differences also feel a corner, and a curvature that is 0 only at w itself.
        exact = problem.objective.convex
        hessian = problem.hessian(w) if exact else central_differences(problem.subgradient, w).T
        bent = np.nan_to_num(hessian, posinf=0, neginf=0) @ basis
    else:
        basis, bent = np.zeros((2, len(w), min(KRYLOV_AXES, free.sum())))
        seeds = [slope[free], np.random.default_rng(0).normal(size=free.sum())]
        for k in range(basis.shape[1]):
            basis[free, k] = np.linalg.qr(np.column_stack([basis[free, :k], seeds[k]]))[0][:, k]
            h = STEP * max(1, np.abs(w).max())
            ahead, behind = (problem.subgradient(w + way * basis[:, k]) for way in (h, -h))
            bent[:, k] = np.nan_to_num((ahead - behind) / (2 * h), posinf=0, neginf=0)
            seeds.append(bent[free, k])
    # The flat axes are those along which no slope changes. That holds beside a crease too, where
    # the differences are far from symmetric.
    ways, sizes, _ = np.linalg.svd(basis.T @ bent)
    curved = ways[:, sizes > 0.01 * sizes.max(initial=0)]
    hessian = curved.T @ basis.T @ bent @ curved
    ways[:, : len(hessian)] = curved @ np.linalg.eigh(hessian + hessian.T)[1]
    return np.sum((basis @ ways) * (bent @ ways), axis=0), basis @ ways


def _directions(axes: Array) -> Array:
    """Unit vectors as columns: the axes, some of their diagonals, and other mixtures of them."""
    count = axes.shape[1]
    if count < 2:
        return axes
    random = np.random.default_rng(0).normal(size=(count, 32))
    mixtures = np.hstack([np.eye(count), np.sign(random), random])
    return np.asarray(axes @ (mixtures / norm(mixtures, axis=0)))


def _slopes_cancel(problem: Penalised, w: Array, radius: float, axes: Array) -> bool:
    """Whether some mean of the slopes around w is 0, as at a minimum with or without a corner."""
    uphill = axes @ (problem.subgradient(w) @ axes)
    if problem.subgradient(w - radius * uphill / norm(uphill)) @ uphill > 0:
        return False  # The usual case, at the price of one gradient: it goes on downhill.
    offsets = radius * _directions(axes)
    slopes = axes.T @ _at(problem, problem.subgradient, w[:, None] + np.hstack([offsets, -offsets]))
    slopes = slopes[:, np.isfinite(slopes).all(axis=0)]
    if not ((slopes >= 0).any(axis=1) & (slopes <= 0).any(axis=1)).all():
        return False
    if len(slopes) == 1:
        return True
    from scipy.optimize import nnls

    slopes /= np.abs(slopes).max(axis=1, keepdims=True, initial=1e-300)
    shares_add_up = np.ones(slopes.shape[1])
    return bool(nnls(np.vstack([shares_add_up, slopes]), np.eye(len(slopes) + 1)[0])[1] < 1e-7)


def _at(problem: Penalised, method: Callable[[Array], Array], points: Array) -> Array:
    """`method` at each column of `points`, a few at a time."""
    firsts = range(0, points.shape[1], problem.most_runs)
    return np.concatenate([method(points[:, i : i + problem.most_runs]) for i in firsts], axis=-1)


@dataclass(frozen=True)
class _Probe:
    """Follows lines outward from w, each until the function rises."""

    problem: Penalised
    w: Array
    start: Array
    reach: float
    """How far away the minimum may be."""
    scale: float
    left: float
    """What is still to gain along the axes whose lowest point is within reach."""
    bends: Array
    """The axes times the roots of their curvatures. They size the function's terms."""

    def falls(self, lines: Array, walls: Array | None = None) -> bool:
        """Whether some line falls on both sides of w, falls beyond reach, or lies on a plateau."""
        rays, here = np.hstack([lines, -lines]), self._heights(self.w, walls)[0]
        lowest, going = np.full(rays.shape[1], here), np.arange(rays.shape[1])
        # A valley's direction is known only roughly, so close to w its walls would hide it.
        radius = self.reach / 4**5 if walls is None else 1e-4
        while len(going) and radius < 1e6 * (self.reach + 1 + norm(self.w)):
            points = self.w + radius * rays[:, going]
            change = self._heights(points, walls) - lowest[going]
            terms = abs(here) + np.sum((self.bends @ (np.abs(points) + self.scale)) ** 2, axis=0)
            rounding = 1e-14 * terms
            fell = change < -rounding - self.left
            lowest[going[fell]] += change[fell]
            on_a_ridge = (lowest < here).reshape(2, -1).all(axis=0).any()
            if on_a_ridge or (radius > self.reach and fell.any()):
                return True
            going, radius = going[change <= rounding], 4 * radius
        if (
            len(going) == len(lowest) > 0
        ):  # All flat. It may have been thrown here, or begun far out.
            elsewhere = self.problem.value(np.column_stack([self.start, 0 * self.start]))
            if (elsewhere < lowest.min() - 1e-14 * abs(here)).any():
                return True
        return bool(len(going)) and self._underflows(self.w + radius * rays[:, going] + 1e-3)

    def _heights(self, points: Array, walls: Array | None) -> Array:
        """The function at each point, or lower after two Newton steps down the `walls`."""
        problem = self.problem
        heights = _at(problem, problem.value, points)
        if walls is not None and walls.size:
            for _ in range(2):
                points = points - walls @ (walls.T @ _at(problem, problem.subgradient, points))
                heights = np.fmin(heights, _at(problem, problem.value, points))
        return heights

    def _underflows(self, points: Array) -> bool:
        """Whether the function only looks flat, because its slope is too small for a float."""
        some = points[:, :: 1 + points.shape[1] // 8]
        try:
            with np.errstate(under="raise"):  # A `Function` answers the error with NaN.
                return bool(np.isnan(self.problem.value(some) + self.problem.gradient(some)).any())
        except FloatingPointError:
            return True
