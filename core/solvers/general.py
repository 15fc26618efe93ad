"""Paths for every loss but the squared one."""

import numpy as np

from ..checks import Array
from ..losses import CrossEntropy, Hinge, Huber, Logistic, Loss, SquaredHinge
from .grids import default_lams, ladder
from .newton import INFINITE, Newton
from .piecewise import solve_hinge, solve_huber
from .results import Path, convergence_notes
from .ridge import decompose
from .sample import EPS, Design

LOOSE, TIGHT = 3e-8, 1e-15  # The tolerances of a long path, and of a few fits asked for alone.
FEW = 20
SEPARABLE = (
    "The classes are separable, wholly or in part, so larger weights always fit them better. "
    "These weights are finite, but the data does not fix their size: let a penalty do that."
)


def fit_general(
    design: Design, targets: Array, loss: Loss, l1_ratio: float, lams: Array | None
) -> Path:
    """Follow the path down from the fit of the intercept alone. It uses up the design's columns."""
    variance = float(design.spread.max()) ** 2
    axes = None
    if l1_ratio == 0:
        lams = default_lams(design, 0.0, 0.0) if lams is None else lams
        # Ridge does not mind a rotation, and the principal axes are few and well conditioned.
        if design.features > design.count or lams.min() < 1e-8 * variance:
            axes = decompose(design, 0.0).axes
            axes /= np.sqrt(np.vecdot(axes, axes))[:, None]
    level = float(np.median(targets)) if isinstance(loss, Huber) and design.fit_intercept else 0.0
    columns = _columns(design, axes)
    penalised = np.append(np.ones(len(columns) - 1), not design.fit_intercept)
    fit = Newton(columns, targets - level, loss, penalised, l1_ratio)

    _solve(fit, loss, INFINITE, TIGHT)
    pulls = np.abs(fit.gradient) * fit.penalised
    steepest = float(np.max(pulls * (pulls > 1e-13 * fit.slope_size * fit.spread)))
    lams = default_lams(design, l1_ratio, steepest) if lams is None else lams
    if l1_ratio:
        rungs, places = ladder(lams, steepest / l1_ratio, 0.3)
    else:
        # A hinge is flat beyond the margin. Of its many minima at λ = 0, this finds the widest.
        by_stages = lams.any() or isinstance(loss, Hinge | SquaredHinge)
        rungs, places = ladder(lams, variance if by_stages else 0.0, 0.01)
    tolerances = np.full(len(rungs), LOOSE)
    tolerances[places] = TIGHT if len(lams) <= FEW else LOOSE

    found = np.zeros((len(rungs), *fit.weights.shape))
    optimal = np.zeros(len(rungs), dtype=np.bool_)
    for i, (lam, tolerance) in enumerate(zip(rungs.tolist(), tolerances.tolist(), strict=True)):
        optimal[i] = _solve(fit, loss, lam, tolerance)
        found[i] = fit.weights
    found, optimal = found[places], optimal[places]
    if isinstance(loss, CrossEntropy):  # Softmax is blind to what all the classes share.
        found -= found.mean(axis=1, keepdims=True) * (penalised * l1_ratio == 0)

    weights = found[..., :-1]
    if axes is not None:  # Rotated back, huge weights may cancel so badly that the fit is lost.
        weights = weights @ axes
        blur = EPS * (np.abs(weights) @ design.spread).reshape(len(lams), -1).max(axis=1)
        optimal &= blur <= 1e-3 * np.abs(fit.targets).max()

    notes = convergence_notes(lams, optimal)
    if rungs[-1] < steepest / 999 and _separable(fit, loss, unpenalised=not lams.any()):
        notes += (SEPARABLE,)
    return Path(lams, *design.restore(weights, found[..., -1] + level), optimal, notes=notes)


def _columns(design: Design, axes: Array | None) -> Array:
    """The scaled columns, and a last one for the intercept: ones, or zeros if there is none."""
    columns = design.sample.columns()
    if not design.fit_intercept:
        columns += design.sample.mean[:, None]
    if axes is None:
        columns[:-1] *= design.factor[:, None]
    else:
        columns = np.vstack([(axes * design.factor) @ columns[:-1], columns[-1]])
    columns[-1] = design.fit_intercept
    return columns


def _solve(fit: Newton, loss: Loss, lam: float, tolerance: float) -> bool:
    if isinstance(loss, Hinge):
        return solve_hinge(fit, lam)
    if isinstance(loss, Huber):
        return solve_huber(fit, loss, lam, tolerance)
    return fit.solve(lam, tolerance)


def _separable(fit: Newton, loss: Loss, unpenalised: bool) -> bool:
    """Whether the loss alone has no minimum: every row is right, or the scores keep drifting."""
    if not isinstance(loss, Logistic | CrossEntropy):
        return False
    all_right = bool(np.all(loss.value(fit.scores, fit.targets) < np.log(2)))
    return all_right or (unpenalised and fit.drift() > 0.1)
