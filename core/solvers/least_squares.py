"""Exact least squares and ridge."""

from typing import Any

from ..checks import Array, check_number
from .path import fit_path


def least_squares(
    X: Any, y: Any, lam: float = 0.0, standardize: bool = True, fit_intercept: bool = True
) -> tuple[Array, float]:
    """The weights and intercept that minimise mean (Xw + b − y)² + lam · Σ w².

    Where many weights fit equally well, it returns those of least norm: in raw units under
    `standardize=False`, and otherwise in units of each column's standard deviation.

    >>> weights, intercept = least_squares([[0], [1], [2], [3]], [1, 3, 5, 7])
    >>> weights.round(12), round(intercept, 12)
    (array([2.]), 1.0)
    """
    lams = [check_number("lam", lam, at_least=0)]
    path = fit_path(
        X, y, l1_ratio=0.0, lams=lams, standardize=standardize, fit_intercept=fit_intercept
    )
    return path.weights[0], float(path.intercepts[0])
