"""The simplex method with Barrodale and Roberts's long steps, extended to an L2 penalty.

The objective is a sum of *terms* with a corner each: one for each row's error, and one for each
weight. Some terms are *held* in their corners. Each has an *edge*: a direction that moves it by 1
and no other held term. A step follows the steepest edge across corners for as long as the objective
falls, and holds the term that stops it.

An L2 penalty can also stop a step between corners. The edge then becomes *free*. Free edges are
kept conjugate to all the others, so a Newton step along them needs no equations solved.
"""

from typing import Any

import numpy as np

from ...checks import Array, Indices
from ...data import is_sparse
from .corners import Corners
from .lines import Lines
from .steps import FREE, Terms, take_steps

WALL = 1e200  # The slope that keeps a weight from falling below 0.
JITTER = 1e-9  # The targets are moved by up to this, as tied corners would stall the steps.
LISTED = 128  # The edges to choose among, if reading them all would cost more than the rows do.
MAX_ROUNDS, MAX_REPAIRS = 500, 3


class Simplex:
    """A fit that moves from one λ to the next, on a `working` set of variables.

    `held[e]` is the term of `edges[e]`, or FREE. The terms of the weights follow those of the rows.
    """

    def __init__(self, problem: Corners, most: int) -> None:
        self.problem, self.most, self.rows = problem, most, len(problem.y)
        self.y = problem.y + JITTER * np.random.default_rng(0).random(self.rows)
        self.sides = np.where(self.y > 0, -1.0, 1.0)
        self.working, self.held = np.empty(0, np.intp), np.empty(0, np.intp)
        self.w, self.edges = np.empty(0), np.empty((0, 0))
        self.multipliers = np.where(self.sides > 0, problem.high, problem.low)
        self.iterations, self.outgrown = 0, False
        self._work_on(np.flatnonzero(problem.l1 + problem.l2 == 0))

    def minimise(self, lam: float) -> bool:
        """Move to the minimum at `lam` and say whether it was reached, unless it is `outgrown`."""
        repairs = 0
        for _ in range(MAX_ROUNDS):
            gradient, optimal = self.descend(lam)
            excess = self.problem.excess(gradient, lam)
            violated = excess > 1e-11 * np.abs(self.multipliers).sum()
            missed = np.count_nonzero(violated) - np.count_nonzero(violated[self.working])
            if missed:
                if not self._renew(excess, int(missed)):
                    self.outgrown = True
                    return False
            elif optimal or repairs == MAX_REPAIRS or not self._repair():
                return optimal
            else:
                repairs += 1
        return False

    def descend(self, lam: float) -> tuple[Array, bool]:
        """Solve on the working set. Returns the loss's slope by every variable, and a verdict."""
        problem, rows, working = self.problem, self.rows, self.working
        l1, l2 = lam * problem.l1[working], problem.l2[working]
        low = np.concatenate([problem.low, np.where(problem.positive[working], -WALL, -l1)])
        terms = Terms(np.empty(len(low)), self.sides, low, np.concatenate([problem.high, l1]))
        slopes = np.empty(len(low))
        is_large = len(l2) ** 2 > 2 * max(LISTED**2, len(self.lines[0].data))
        few = LISTED if is_large and not l2.any() else len(l2)
        self.iterations += take_steps(
            *self.lines, self.y, terms, l2, 2 * lam, self.w, self.edges, self.held, slopes, few
        )
        self.multipliers = slopes[:rows]
        gradient = problem.Z @ self.multipliers

        # The duality gap, from errors and slopes that owe nothing to the updates of the edges.
        costs = np.maximum(np.where(low > -WALL, low, 0) * terms.errors, terms.high * terms.errors)
        residual = np.abs(gradient[working] + slopes[rows:] + 2 * lam * l2 * self.w)
        gap = (costs - slopes * terms.errors).sum() + residual @ np.abs(self.w)
        size = np.abs(self.multipliers).sum()
        small = gap <= 1e-8 * costs.sum() + JITTER
        return gradient, bool(small and residual.max(initial=0) <= 1e-8 * size)

    def solution(self) -> Array:
        """Every variable's weight, with the held rows moved to their true corners."""
        problem, w = self.problem, np.zeros(len(self.problem.l1))
        jitter = np.concatenate([self.y - problem.y, np.zeros(len(self.w) + 1)])
        move = jitter[self.held] @ self.edges
        own = self.w - move
        own[np.abs(own) <= 1e-4 * np.abs(move)] = 0  # It was there for the jitter alone.
        w[self.working] = own
        return np.where(problem.positive, np.maximum(w, 0), w)

    def _renew(self, excess: Array, missed: int) -> bool:
        """Swap the idle variables of the working set for the likeliest others, if there is room."""
        used = self.working[self.sides[self.rows :] != 0]
        size, spare = len(self.w), max(24, len(used) // 4)
        if not self.problem.l1.any():
            size += missed
        elif size - len(used) < spare // 2:
            size = len(used) + spare
        if size > self.most:
            return False
        excess[used] = np.inf
        everyone = len(excess) <= 2 * max(len(used), 64)
        self._work_on(np.argsort(-excess)[: None if everyone else size])
        return True

    def _work_on(self, wanted: Indices) -> None:
        """New variables take the slots of those that are not wanted, and then further ones."""
        rows, old, size = self.rows, len(self.w), len(wanted)
        new = np.setdiff1d(wanted, self.working, assume_unique=True)
        slots = np.append(np.flatnonzero(~np.isin(self.working, wanted)), np.arange(old, size))
        if size > old:
            edges, self.edges = self.edges, np.zeros((size, size))
            self.edges[:old, :old] = edges
            self.held = np.append(self.held, rows + np.arange(old, size))
            self.working, zeros = np.resize(self.working, size), np.zeros(size - old)
            self.w, self.sides = np.append(self.w, zeros), np.append(self.sides, zeros)
        self.working[slots] = new
        self.block = self.problem.Z[self.working]
        self.lines = Lines.of(self.block), Lines.of(self.block.T)
        # A new variable's edge makes up for what it does to the held rows.
        of_rows, order = (self.held != FREE) & (self.held < rows), np.argsort(self.held)
        own = order[np.searchsorted(self.held, rows + slots, sorter=order)]
        self.edges[own] = -(self.block[slots][:, self.held * of_rows] * of_rows @ self.edges)
        self.edges[own, slots] = 1

    def _repair(self) -> bool:
        """Compute the edges afresh, as their updates gather rounding error."""
        normals, rows, held = self.edges * self.problem.l2[self.working], self.rows, self.held
        of_rows, of_weights = (held != FREE) & (held < rows), held >= rows
        normals[of_rows] = _dense(self.block[:, held[of_rows]]).T
        normals[of_weights] = np.eye(len(held))[held[of_weights] - rows]
        try:
            self.edges = np.ascontiguousarray(np.linalg.inv(normals).T)
        except np.linalg.LinAlgError:
            return False
        self.edges[:, held[of_weights] - rows] = 0  # Exactly, so that the held weights stay at 0.
        self.edges[of_weights, held[of_weights] - rows] = 1
        return True


def _dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)
