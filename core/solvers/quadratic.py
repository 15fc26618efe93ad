"""A Newton step's quadratic, and two ways to minimise it without forming its Hessian.

Each changes the weights in place, and yields after every pass over the columns: how much the
objective fell, and the steepest slope that was met.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..checks import Array, Flags, Indices
from ..compiling import FAST, kernel
from ..design.columns import Columns
from .active_set import least_slope
from .shuffling import draw

LIKELY = 0.9  # Passes skip a variable at 0 whose slope is below this share of its penalty.


class Variables:
    """Some variables, of which number k × len(columns) + j is class k's weight on column j."""

    def __init__(self, columns: Columns, numbers: Indices, classes: int) -> None:
        self.columns, self.classes, self.features = columns, *np.divmod(numbers, len(columns))
        owners = (np.flatnonzero(self.classes == k) for k in range(classes))
        self.by_class = [(own, self.features[own]) for own in owners]
        self.intercepts = np.flatnonzero(self.features == len(columns) - 1)

    def scores(self, w: Array, offset: Array) -> Array:
        """In the shape of `offset`: (rows,), or (classes, rows)."""
        scores = offset.copy()
        if scores.ndim == 1:
            self.columns.add(w, self.features, scores)
        else:
            for k, (own, features) in enumerate(self.by_class):
                self.columns.add(w[own], features, scores[k])
        return scores

    def gradient(self, slopes: Array) -> Array:
        return self.columns.gradient(slopes, self.features, self.classes)


class Quadratic(NamedTuple):
    """A loss near given scores, and the penalty Σ l1 |w| + l2 w².

    The rows' shares are in their `slopes` and `curvatures`. The second derivative by the scores of
    two classes is minus the product of their `coupling`.
    """

    variables: Variables
    slopes: Array
    curvatures: Array
    coupling: Array | None
    l1: Array
    l2: Array
    positive: Flags

    def hessian(self) -> Array:
        variables, roots = self.variables, np.sqrt(self.curvatures)
        columns, features, classes = variables.columns, variables.features, variables.classes
        if len(roots) == 1:
            return columns.gram(roots, features, classes)
        coupling = 0 * roots if self.coupling is None else self.coupling
        hessian = -columns.gram(coupling, features, classes)
        for k, (own, features) in enumerate(variables.by_class):
            hessian[own[:, None], own] = columns.gram(roots[k : k + 1], features, 0 * own)
        return hessian

    def bend(self, moves: Array) -> Array:
        """How the slopes change when the scores move."""
        change: Array = self.curvatures * moves
        if self.coupling is not None:
            own = self.coupling * moves
            change -= self.coupling * (own.sum(axis=0) - own)
        return change


def conjugate_gradients(
    quadratic: Quadratic, w: Array, gradient: Array
) -> Iterator[tuple[float, float]]:
    """For a ridge penalty alone. Each variable is scaled by its typical curvature."""
    variables, ridge = quadratic.variables, 2 * quadratic.l2
    typical = quadratic.curvatures.sum(axis=1)[variables.classes]
    scales = 1 / (typical * variables.columns.spreads[variables.features] ** 2 + ridge + 1e-300)
    gradient = gradient + ridge * w
    direction, previous, zeros = np.zeros(len(w)), 1.0, np.zeros(quadratic.slopes.shape)
    while size := float(gradient @ (scales * gradient)):
        direction, previous = direction * (size / previous) - scales * gradient, size
        change = (
            variables.gradient(quadratic.bend(variables.scores(direction, zeros)))
            + ridge * direction
        )
        if not (curvature := float(direction @ change)) > 0:
            return
        w += size / curvature * direction
        gradient += size / curvature * change
        yield size * size / curvature / 2, float(np.abs(gradient).max())


def coordinate_descent(
    quadratic: Quadratic, w: Array, gradient: Array, seed: Any
) -> Iterator[tuple[float, float]]:
    """Minimise by one variable at a time.

    Dense columns take turns at random: if they are correlated, a fixed order can need a hundred
    times the passes. Sparse ones seldom are, and are read faster in a fixed order.
    """
    variables, slopes, curvatures, coupling, l1, l2, positive = quadratic
    columns, features, slopes = variables.columns, variables.features, slopes.copy()
    intercepts, has_intercept = variables.intercepts, bool(columns.spreads[-1])
    likely = (w != 0) | (np.abs(gradient) >= LIKELY * l1)
    likely[intercepts] = False
    orders = [own[likely[own]] for own, _ in variables.by_class]
    means, diagonal = np.zeros(len(w)), np.zeros(len(w))
    coupled = np.zeros(slopes.shape)  # coupling × how far the scores have moved.
    while True:
        gain = steepest = 0.0
        for k, order in enumerate(orders):
            if coupling is not None:
                others = coupling[k] * (coupled.sum(axis=0) - coupled[k])
                slopes[k] -= others
                before = slopes[k].copy()
            own_gain, own_steepest, lift = _sweep(
                columns.data, columns.index, columns.starts, columns.centres, has_intercept,
                order, seed, features, l1, l2, positive,
                curvatures[k], means, diagonal, slopes[k], w,
            )  # fmt: skip
            w[intercepts[k]] += lift
            gain, steepest = gain + own_gain, max(steepest, own_steepest)
            if coupling is not None:
                coupled[k] += coupling[k] * (slopes[k] - before) / curvatures[k]
                slopes[k] += others
        yield gain, steepest


@kernel(fastmath=FAST, allocates=False)
def _sweep(
    data: Array, index: Any, starts: Indices, centres: Array, has_intercept: bool,
    order: Indices, seed: Any, features: Indices, l1: Array, l2: Array, positive: Flags,
    curvatures: Array, means: Array, diagonal: Array, slopes: Array, w: Array,
) -> tuple[float, float, float]:  # fmt: skip
    """One pass. It returns the gain, the steepest slope met, and how far the intercept moves.

    The intercept follows each move, as if the column were centred under the curvatures. That would
    change every row's slope, so it is summed in `drop` and applied at the end. A column's entries
    of `means` and `diagonal` are filled in when they are first needed.
    """
    total = drop = lift = steepest = 0.0
    if has_intercept:
        for i in range(len(slopes)):
            total, drop = total + curvatures[i], drop + slopes[i]
        drop /= total
    gain = total * drop * drop / 2
    for place in range(len(order)):
        v = draw(order, place, len(order), seed) if index is None else order[place]
        j = features[v]
        first, count = np.uintp(starts[j]), np.uintp(starts[j + 1] - starts[j])
        gradient = 0.0
        if diagonal[v] == 0:
            mean = square = 0.0
            for cell in range(count):
                x, i = data[first + cell], _row(index, first, cell)
                gradient += x * slopes[i]
                mean, square = mean + x * curvatures[i], square + x * x * curvatures[i]
            means[v] = mean / total if has_intercept else 0.0
            diagonal[v] = square * (1 + 1e-13) - mean * means[v] + 1e-300
        else:
            for cell in range(count):
                gradient += data[first + cell] * slopes[_row(index, first, cell)]
        gradient -= drop * means[v] * total
        # Seen from 0, the variable's own parabola has its minimum one Newton step away.
        curvature = diagonal[v] + 2 * l2[v]
        best = -least_slope(0.0, gradient - diagonal[v] * w[v], l1[v], 0.0, positive[v]) / curvature
        move, w[v] = best - w[v], best
        if move != 0:
            for cell in range(count):
                i = _row(index, first, cell)
                slopes[i] += move * data[first + cell] * curvatures[i]
            drop, lift = drop + move * means[v], lift + move * centres[j]
            gain += curvature * move * move / 2
            steepest = max(steepest, curvature * abs(move))
    for i in range(len(slopes)):
        slopes[i] -= drop * curvatures[i]
    return gain, steepest, lift - drop


@kernel(inline=True, allocates=False)
def _row(index: Any, first: Any, cell: Any) -> Any:
    """The row of a column's cell. For dense columns the test is compiled away."""
    if index is None:
        return cell
    return np.uintp(index[first + cell])
