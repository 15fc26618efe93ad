"""Penalty paths: one linear model for each strength λ of the penalty."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, InputError, check_flag, check_kind, check_number
from ..data import as_floats, as_offset, as_table, as_weights, check_not_negative, column_names
from ..design.chunks import SummarisedDesign, factor_chunks, is_chunked
from ..design.labels import weighted_targets
from ..design.matrix import Design
from ..design.sparse import design_of
from ..losses import Loss, Squared
from .convexity import check_convex
from .penalty import Penalty
from .results import FitWarning, Path, issue
from .ridge import fit_by_lsmr, fit_ridge

__all__ = ["FitWarning", "Path", "Problem", "fit_path"]


def fit_path(
    X: Any,
    y: Any,
    loss: Loss | None = None,
    l1_ratio: float = 1.0,
    lams: Any = None,
    standardize: bool = True,
    fit_intercept: bool = True,
    *,
    sample_weight: Any = None,
    offset: Any = None,
    penalty_factors: Any = None,
    positive: bool = False,
    warn: bool = True,
) -> Path:
    """Minimise mean loss(w·x + b, y) + λ (r Σ|w| + (1 − r) Σw²) at each λ, with r = `l1_ratio`.

    `loss` is `Squared()` unless given. `lams` may come in any order, which the result keeps; by
    default 100 values fall from the smallest λ at which every weight is 0. `standardize` makes
    the penalty act on columns of unit standard deviation; the weights come back in the units of
    X either way. With `warn=False` no `FitWarning` is issued, and `notes` still has the sentences.

    `sample_weight` weights the mean loss, and the columns' means and deviations: a whole number
    equals repeating the row. `offset` is added to each row's score. Column j's penalty is
    multiplied by `penalty_factors[j]`, and 0 leaves it free. `positive` keeps the weights at 0 or
    above.

    X may be a SciPy sparse matrix, which is never made dense. With the squared loss, X and y may
    be Dask arrays or DataFrames, which are read once.

    >>> path = fit_path([[-1, 1], [1, 1], [-1, -1], [1, -1]], [-2, 4, -4, 2], lams=[8, 4, 1])
    >>> path.weights.round(9)
    array([[0. , 0. ],
           [1. , 0. ],
           [2.5, 0.5]])
    """
    problem = Problem.checked(loss, l1_ratio, lams, penalty_factors, positive)
    options = check_flag("standardize", standardize), check_flag("fit_intercept", fit_intercept)
    if is_chunked(X):
        parts = factor_chunks(X, y, problem.loss, sample_weight, offset)
        design: Design = SummarisedDesign(parts, options)
        classes = None
    else:
        design, classes = problem.read(X, y, options, sample_weight, offset)
    path, names = problem.fit(design), column_names(X)
    if names or classes is not None:
        path = replace(path, classes=classes, columns=names)
    if warn:
        issue(path.notes)
    return path


@dataclass(frozen=True)
class Problem:
    """What to minimise, on any design. With `lams` None, each design gets a grid of its own."""

    loss: Loss
    l1_ratio: float
    lams: Array | None
    factors: Array | None = None
    positive: bool = False

    @classmethod
    def checked(
        cls, loss: Any, l1_ratio: Any, lams: Any = None, factors: Any = None, positive: Any = False
    ) -> "Problem":
        loss = Squared() if loss is None else check_kind("loss", loss, Loss, "Squared()")
        if lams is not None:
            lams = as_floats("lams", [lams] if np.isscalar(lams) else lams, ndim=1).copy()
            check_number("Each λ", float(lams.min()), at_least=0)
            check_number("Each λ", float(lams.max()), at_most=1e300)
        if factors is not None:
            factors = as_floats("penalty_factors", factors, ndim=1).copy()
            check_not_negative("penalty_factors", factors)
            if ((factors > 1e50) | ((factors > 0) & (factors < 1e-50))).any():
                raise InputError("Each of penalty_factors must be 0, or from 1e-50 to 1e50.")
        l1_ratio = check_number("l1_ratio", l1_ratio, at_least=0, at_most=1)
        return cls(loss, l1_ratio, lams, factors, check_flag("positive", positive))

    def read(
        self,
        X: Any,
        y: Any,
        options: tuple[bool, bool],
        sample_weight: Any = None,
        offset: Any = None,
    ) -> tuple[Design, NDArray[Any] | None]:
        """The caller's rows and any class labels, if the loss can be fitted to them.

        Least squares has its offset taken off y.
        """
        X = as_table(X)
        weights = as_weights(sample_weight, X.shape[0])
        targets, classes = weighted_targets(y, self.loss, X.shape[0], weights)
        if not self.loss.convex:
            check_convex(self.loss, targets)
        offset = None if offset is None else as_offset(offset, targets.shape)
        if offset is not None and self.loss.least_squares:
            targets, offset = targets - offset, None
        weights = None if weights is None else weights / weights.max()
        return design_of(X, targets, *options, weights, offset=offset), classes

    def at(self, lams: Array) -> "Problem":
        return Problem(self.loss, self.l1_ratio, lams, self.factors, self.positive)

    def penalty(self, features: int) -> Penalty:
        factors = np.ones(features) if self.factors is None else self.factors
        if len(factors) != features:
            raise InputError(
                f"X has {features} columns but penalty_factors has {len(factors)}. They must match."
            )
        return Penalty(self.l1_ratio * self.has_l1, factors, np.full(features, self.positive))

    @cached_property
    def has_l1(self) -> bool:
        """Without an L1 penalty, the squared loss needs nothing compiled."""
        return self.l1_ratio > 0 and (self.lams is None or bool(self.lams.any()))

    def prepare(self, design: Design) -> Design:
        """The design with a summary if that serves. Any copy of X that it makes goes with it."""
        if design.summary is not None:
            return design
        tall = self.loss.least_squares and design.is_tall
        return design.subset(None, design.summarise(self.has_l1) if tall else None)

    def fit(self, design: Design) -> Path:
        path = self._solve(self.prepare(design))
        if path.converged.all():
            return path
        missed = path.lams[~path.converged]
        note = (
            f"The solver did not converge at {len(missed)} of {len(path.lams)} values of λ, the "
            f"largest being {missed.max():.3g}. Use a larger λ, or drop columns that nearly copy "
            "others."
        )
        return replace(path, notes=(note, *path.notes))

    def _solve(self, design: Design) -> Path:
        lams, least_squares = self.lams, self.loss.least_squares
        penalty = self.penalty(design.features)
        if least_squares and not self.has_l1 and not self.positive:
            if lams is not None and not lams.any():
                return fit_ridge(design, lams) if design.has_root else fit_by_lsmr(design, lams)
            if design.has_root and self.factors is None:
                return fit_ridge(design, lams)
            if design.has_root and penalty.factors.all():  # As if the columns were smaller.
                return fit_ridge(design.rescaled(penalty.factors**-0.5), lams)
        if lams is not None and not lams.all() and lams.any():
            return self._in_two_parts(design, lams)
        design.compiled = True  # The solvers below load Numba.
        if least_squares:
            from .lasso import fit_lasso

            return fit_lasso(design, penalty, lams)
        if not self.loss.smooth:
            from .piecewise.path import fit_piecewise

            return fit_piecewise(design, self.loss, penalty, lams)
        from .convex import fit_convex

        return fit_convex(design, self.loss, penalty, lams)

    def _in_two_parts(self, design: Design, lams: Array) -> Path:
        """Fit λ = 0 apart from the rest, so that it gets the weights of least norm."""
        rest, zero = (self.at(part)._solve(design) for part in (lams[lams > 0], np.zeros(1)))
        places = np.where(lams > 0, np.cumsum(lams > 0) - 1, -1)
        return Path(
            lams,
            np.concatenate([rest.weights, zero.weights])[places],
            np.concatenate([rest.intercepts, zero.intercepts])[places],
            np.concatenate([rest.converged, zero.converged])[places],
            notes=tuple(dict.fromkeys(rest.notes + zero.notes)),
            iterations=rest.iterations + zero.iterations,
        )
