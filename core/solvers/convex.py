"""Paths for every smooth convex loss but the squared one."""

import numpy as np

from ..checks import EPS, Array, InputError
from ..design.columns import Columns
from ..design.matrix import Design
from ..losses import Loss
from .grids import continuation, default_lams, few
from .penalty import Penalty
from .proximal_newton import TIGHT, ProximalNewton
from .results import Path
from .ridge import decompose
from .smoothing import Smoothing

SEPARABLE = (
    "The classes are separable, wholly or in part, so larger weights always fit them better. "
    "These weights are finite, but the data does not fix their size: let a penalty do that."
)


@np.errstate(all="ignore")  # A trial step may overflow a loss, and is then shortened.
def fit_convex(design: Design, loss: Loss, penalty: Penalty, lams: Array | None) -> Path:
    """Follow the path down from the fit of the intercept and any free columns."""
    spread, axes, l1_ratio = design.spreads[0], None, penalty.l1
    factors, alike = penalty.factors, (penalty.factors == 1).all() and not penalty.positive.any()
    variance = float(spread.max()) ** 2
    if l1_ratio == 0:
        lams = default_lams(design, 0.0, 0.0, factors) if lams is None else lams
        # Ridge does not mind a rotation, and the principal axes are few and well conditioned.
        is_hard = design.features > design.count or lams.min() < 1e-8 * variance
        if alike and is_hard and design.has_root:
            axes = decompose(design, 0.0).axes
            axes /= np.sqrt(np.vecdot(axes, axes))[:, None]
    if axes is None:
        columns = design.columns()
    else:
        rotated = np.vstack([design.times(axes), np.full(design.count, 1.0 * design.fit_intercept)])
        columns = Columns(rotated, np.sqrt(rotated**2 @ design.shares))
        penalty = penalty.of(np.arange(len(axes)))
    fit, level = _start(design, columns, loss, penalty)

    gradient = fit.whole_gradient()
    gradient[fit.working] = 0
    steepest = fit.penalty.steepest(gradient, fit.rounding)
    lams = default_lams(design, l1_ratio, steepest, factors) if lams is None else lams
    if l1_ratio:
        grid, places = continuation(lams, steepest / l1_ratio, 0.3)
    else:
        # A hinge is flat beyond the margin. Of its many minima at λ = 0, this finds the widest.
        by_stages = lams.any() or (loss.classifies and not loss.probabilistic)
        grid, places = continuation(lams, variance if by_stages else 0.0, 0.01)
    fit.tight = few(lams)
    working, optimal = fit.follow(grid, gradient)
    used, where = np.unique(fit.variables.features, return_inverse=True)
    found, optimal = np.zeros((len(lams), fit.classes, len(used))), optimal[places]
    found[:, fit.variables.classes, where] = working[places]
    # A softmax is blind to what all the classes share, which shows in slopes that add up to 0.
    if loss.multiclass and (np.abs(fit.slopes.sum(axis=0)) <= 1e-12 * fit.shares).all():
        free = (~fit.penalty.positive & (fit.penalty.factors * l1_ratio == 0))[used]
        found[..., free] -= found[..., free].mean(axis=1, keepdims=True)
    found = found.reshape(len(lams), *design.y.shape[:-1], -1)

    weights = found[..., :-1]
    if axes is not None:  # Rotated back, huge weights may cancel so badly that the fit is lost.
        weights = weights @ axes
        blur = EPS * (np.abs(weights) @ spread).reshape(len(lams), -1).max(axis=1)
        optimal &= blur <= 1e-3 * np.abs(fit.targets).max()
    separable = loss.probabilistic and grid[-1] < steepest / 999 and _separable(fit, lams)
    among = used[:-1] if axes is None else None
    weights, intercepts = design.scaling.restore(weights, found[..., -1] + level, among)
    notes = (SEPARABLE,) if separable else ()
    return Path(lams, weights, intercepts, optimal, notes=notes, iterations=fit.iterations or 1)


def _start(
    design: Design, columns: Columns, loss: Loss, penalty: Penalty
) -> tuple[ProximalNewton, float]:
    """The solver that suits the loss, at the best intercept, and any level taken off y."""
    y, offset, level = design.targets, design.offsets, 0.0
    if loss.of_error:
        y, offset = y - offset, 0.0
    start = loss.intercept(y) - float(np.mean(offset)) if design.fit_intercept else 0.0
    if loss.of_error:  # A huge offset in y would cost the scores their digits.
        y, level, start = y - start, start, 0.0
    costs = {s: np.mean(loss.value(np.full(y.shape, s) + offset, y)) for s in {0.0, start}}
    if not (finite := [s for s in costs if np.isfinite(costs[s])]):
        raise InputError(f"{loss!r} is not finite at a score of {start:g}. Give it an intercept().")
    method = ProximalNewton
    may_be_narrow = not (loss.classifies or loss.least_squares)
    if may_be_narrow and not np.any(loss.slope(y, y)):  # It is least at the target.
        method = Smoothing
    start = min(finite, key=costs.__getitem__)
    fit = method(columns, y, design.shares, loss, penalty, start, offset)
    fit.minimise(1.0, TIGHT)
    fit.forget()
    return fit, level


def _separable(fit: ProximalNewton, lams: Array) -> bool:
    """Whether the loss alone has no minimum: every row is right, or the scores keep drifting."""
    all_right = bool(np.all(fit.loss.value(fit.scores, fit.targets) < np.log(2)))
    return all_right or (not lams.any() and fit.drift() > 0.1)
