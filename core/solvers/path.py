"""Penalty paths: one linear model for each strength λ of the penalty."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, check_flag, check_kind, check_number
from ..data import as_floats, as_table, column_names
from ..design.chunks import SummarisedDesign, factor_chunks, is_chunked
from ..design.labels import as_targets
from ..design.matrix import Design
from ..losses import Loss, Squared
from ..regularizers import ElasticNet
from .convexity import check_convex
from .results import FitWarning, Path, issue
from .ridge import fit_ridge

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
    warn: bool = True,
) -> Path:
    """Minimise mean loss(w·x + b, y) + λ (r Σ|w| + (1 − r) Σw²) at each λ, with r = `l1_ratio`.

    `loss` is `Squared()` unless given. `lams` may come in any order, which the result keeps; by
    default 100 values fall from the smallest λ at which every weight is 0. `standardize` makes
    the penalty act on columns of unit standard deviation; the weights come back in the units of
    X either way. With `warn=False` no `FitWarning` is issued, and `notes` still has the sentences.

    With the squared loss, X and y may be Dask arrays or DataFrames, which are read once.

    >>> path = fit_path([[-1, 1], [1, 1], [-1, -1], [1, -1]], [-2, 4, -4, 2], lams=[8, 4, 1])
    >>> path.weights.round(9)
    array([[0. , 0. ],
           [1. , 0. ],
           [2.5, 0.5]])
    """
    problem = Problem.checked(loss, l1_ratio, lams)
    options = check_flag("standardize", standardize), check_flag("fit_intercept", fit_intercept)
    if is_chunked(X):
        design: Design = SummarisedDesign(factor_chunks(X, y, problem.loss), options)
        classes = None
    else:
        design, classes = problem.read(X, y, options)
    path = replace(problem.fit(design), classes=classes, columns=column_names(X))
    if warn:
        issue(path.notes)
    return path


@dataclass(frozen=True)
class Problem:
    """What to minimise, on any design. With `lams` None, each design gets a grid of its own."""

    loss: Loss
    l1_ratio: float
    lams: Array | None

    @classmethod
    def checked(cls, loss: Any, l1_ratio: Any, lams: Any = None) -> "Problem":
        loss = Squared() if loss is None else check_kind("loss", loss, Loss, "Squared()")
        if lams is not None:
            lams = as_floats("lams", [lams] if np.isscalar(lams) else lams, ndim=1).copy()
            check_number("Each λ", float(lams.min()), at_least=0)
            check_number("Each λ", float(lams.max()), at_most=1e300)
        return cls(loss, check_number("l1_ratio", l1_ratio, at_least=0, at_most=1), lams)

    def read(
        self, X: Any, y: Any, options: tuple[bool, bool]
    ) -> tuple[Design, NDArray[Any] | None]:
        """The caller's rows and any class labels, if the loss can be fitted to them."""
        X = as_table(X)
        targets, classes = as_targets(y, self.loss, len(X))
        if not self.loss.convex:
            check_convex(self.loss, targets)
        return Design(X, targets, *options), classes

    def at(self, lams: Array) -> "Problem":
        return Problem(self.loss, self.l1_ratio, lams)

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
        if least_squares and not self.has_l1:
            return fit_ridge(design, lams)
        if lams is not None and not lams.all() and lams.any():
            return self._in_two_parts(design, lams)
        # These two load Numba.
        if least_squares:
            from .lasso import fit_lasso

            return fit_lasso(design, ElasticNet(1.0, self.l1_ratio), lams)
        from .convex import fit_convex

        return fit_convex(design, self.loss, self.l1_ratio * self.has_l1, lams)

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
