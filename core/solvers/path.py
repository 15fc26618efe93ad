"""Penalty paths: one linear model for each strength λ of the penalty."""

from dataclasses import replace
from typing import Any

from ..losses import Loss
from .chunks import is_chunked, summarize_chunks
from .problem import Problem
from .results import FitWarning, Path, issue

__all__ = ["FitWarning", "Path", "fit_path"]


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
    problem = Problem.checked(loss, l1_ratio, lams, standardize, fit_intercept)
    if is_chunked(X):
        path = problem.fit_sample(summarize_chunks(X, y, problem.loss))
    else:
        rows, classes = problem.read(X, y)
        path = problem.fit(rows)
        if classes is not None:
            path = replace(path, classes=classes)
    if warn:
        issue(path.notes)
    return path
