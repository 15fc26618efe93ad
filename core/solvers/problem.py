"""The options of a path, checked once, and their use on any set of rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..checks import Array, InputError, check_kind, check_number
from ..data import as_floats
from ..losses import CrossEntropy, Hinge, Huber, Logistic, Loss, Squared, SquaredHinge
from .results import Path
from .ridge import decompose, refine
from .sample import CentredSample, Design, Flags, Rows, Sample, TallSample, is_tall

LOSSES = (Squared, Huber, Logistic, Hinge, SquaredHinge, CrossEntropy)
GRID = np.linspace(0, 1, 100)
SEPARABLE = (
    "The classes are separable, wholly or in part: larger weights always fit them better. The "
    "weights are finite, but only the penalty sets their size. Choose λ by cross-validation."
)


@dataclass(frozen=True)
class Problem:
    """What to minimise. With `lams` None, each sample gets a grid of its own."""

    loss: Loss
    l1_ratio: float
    lams: Array | None
    standardize: bool
    fit_intercept: bool

    @classmethod
    def checked(
        cls, loss: Any, l1_ratio: Any, lams: Any, standardize: Any, fit_intercept: Any
    ) -> "Problem":
        loss = Squared() if loss is None else check_kind("loss", loss, Loss, "Squared()")
        if not isinstance(loss, LOSSES):
            names = ", ".join(kind.__name__ for kind in LOSSES)
            raise InputError(f"Paths take the losses {names}. For {loss!r}, use minimize.")
        if lams is not None:
            lams = as_floats("lams", [lams] if np.isscalar(lams) else lams, ndim=1).copy()
            check_number("Each λ", float(lams.min()), at_least=0)
        for name, flag in (("standardize", standardize), ("fit_intercept", fit_intercept)):
            if not isinstance(flag, bool | np.bool_):
                raise InputError(f"{name} must be True or False, but it is {flag!r}.")
        l1_ratio = check_number("l1_ratio", l1_ratio, at_least=0, at_most=1)
        return cls(loss, l1_ratio, lams, bool(standardize), bool(fit_intercept))

    @property
    def is_ridge(self) -> bool:
        """Whether there is no L1 penalty. Then the squared loss needs nothing compiled."""
        return self.l1_ratio == 0 or (self.lams is not None and not self.lams.any())

    def products(self, rows: Rows, origin: Array) -> Array:
        if self.is_ridge:
            return rows.products(origin)
        from .products import shifted_products

        return shifted_products(rows, origin)

    def summarize(self, rows: Rows) -> Sample:
        """One pass over the rows, in the form that suits their shape."""
        if not is_tall(rows.count, rows.features):
            return CentredSample(rows)
        origin = rows.origin()
        return TallSample(rows, origin, self.products(rows, origin))

    def fit(self, rows: Rows) -> Path:
        if isinstance(self.loss, Squared):
            return self.fit_sample(self.summarize(rows), rows)
        sample = CentredSample(Rows(rows.X, np.zeros(len(rows.X)), rows.index))
        targets = rows.y if rows.index is None else rows.y[..., rows.index]
        return self._fit_general(Design(sample, self.standardize, self.fit_intercept), targets)

    def fit_sample(self, sample: Sample, rows: Rows | None = None) -> Path:
        """Fit the squared loss. Given the `rows` too, a fit at λ = 0 gets its last digits right."""
        design = Design(sample, self.standardize, self.fit_intercept)
        if self.is_ridge:
            lams = self._grid(design, 0.0)
            scaled = decompose(design, float(lams.min())).weights(lams)
            optimal = np.ones(len(lams), dtype=np.bool_)
        else:
            from .lasso import Lasso

            lasso = Lasso(design, self.l1_ratio)
            lams = self._grid(design, lasso.steepest)
            rungs, places = _ladder(lams, lasso.steepest / self.l1_ratio, 0.7)
            scaled, optimal = (found[places] for found in lasso.solve(rungs))
            if not lams.all():
                scaled[lams == 0] = decompose(design, 0.0).weights(np.zeros(1))
                optimal[lams == 0] = True
        weights, intercepts = design.restore(scaled, sample.mean[-1])
        if rows is not None and not lams.all():
            i = lams.argmin()
            weights[lams == 0], intercepts[lams == 0] = refine(
                rows, design, weights[i], intercepts[i]
            )
        return Path(lams, weights, intercepts, optimal, notes=_unconverged(lams, optimal))

    def _fit_general(self, design: Design, targets: Array) -> Path:
        from .general import LOOSE, TIGHT, General

        l1_ratio = 0.0 if self.is_ridge else self.l1_ratio
        # Ridge does not mind a rotation, and principal axes are few and well conditioned.
        rotate = l1_ratio == 0 and (
            design.features > design.count
            or self._grid(design, 0.0).min() < 1e-8 * np.max(design.spread) ** 2
        )
        solver = General(design, targets, self.loss, l1_ratio, rotate)
        lams = self._grid(design, solver.steepest)
        top = solver.steepest / l1_ratio if l1_ratio else 0.01 * np.max(design.spread) ** 2
        rungs, places = _ladder(lams, top, 0.3 if l1_ratio else 0.01)
        if not lams.all():
            rungs, places = np.append(rungs, 0.0), np.where(lams == 0, len(rungs), places)
        tolerances = np.full(len(rungs), LOOSE)
        tolerances[places] = np.where((len(lams) <= 20) | (lams == 0), TIGHT, LOOSE)
        scaled, centre_scores, optimal = (part[places] for part in solver.solve(rungs, tolerances))
        notes = _unconverged(lams, optimal)
        if isinstance(self.loss, Logistic | CrossEntropy) and rungs[-1] < solver.steepest / 999:
            apart = np.all(self.loss.value(solver.fit.scores, targets) < np.log(2))
            if apart or (rungs[-1] == 0 and solver.fit.drift() > 0.1):
                notes = (*notes, SEPARABLE)
        return Path(lams, *design.restore(scaled, centre_scores), optimal, notes=notes)

    def _grid(self, design: Design, steepest: float) -> Array:
        """The caller's λ, or 100 that fall evenly on a log scale from where all weights are 0."""
        if self.lams is not None:
            return self.lams
        depth = 1e-3 if design.count > design.features else 1e-2
        top = (steepest / self.l1_ratio if self.l1_ratio else 0.0) or 1.0
        bottom = top * depth
        if self.l1_ratio < 1 and design.spread.any():
            # The L2 part acts on the scale of the columns' variances, whatever the scale of y.
            variances = design.spread[design.spread > 0] ** 2
            if self.l1_ratio == 0:
                top, bottom = 1e3 * variances.max(), 1e-2 * depth * variances.min()
            bottom = min(bottom, 0.1 * variances.max() / (1 - self.l1_ratio))
        grid: Array = top * (bottom / top) ** GRID
        return grid

    def at(self, lams: Array) -> "Problem":
        return replace(self, lams=lams)


def _ladder(lams: Array, top: float, ratio: float) -> tuple[Array, Any]:
    """Falling λ that start near `top` and include the positive `lams`, and where those are.

    Each fit starts from the one before, so rungs are added wherever λ falls by more than `ratio`.
    """
    if lams[-1] > 0 and lams[0] >= ratio * top:
        falls = lams[1:] / np.maximum(lams[:-1], 1e-300)
        if np.all((ratio <= falls) & (falls < 1)):
            return lams, slice(None)
    rungs: list[float] = []
    floor = 1e-16 * top
    for lam in np.unique(lams[lams > 0])[::-1].tolist():
        while (top := top * ratio) > max(lam, floor):
            rungs.append(top)
        rungs.append(lam)
        top = min(top / ratio, lam)
    ladder = np.array(rungs)
    return ladder, np.minimum(np.searchsorted(-ladder, -lams), len(ladder) - 1)


def _unconverged(lams: Array, optimal: Flags) -> tuple[str, ...]:
    if optimal.all():
        return ()
    return (
        f"The solver did not converge at {np.sum(~optimal)} of {len(lams)} values of λ, the "
        f"largest being {lams[~optimal].max():.3g}. Use a larger λ, or drop near-copies of columns.",
    )
