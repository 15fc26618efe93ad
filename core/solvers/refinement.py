"""Iterative refinement: the last digits of a least-squares fit, which any factorisation loses."""

import numpy as np

from ..checks import Array
from ..design.matrix import Design


def refine(design: Design, weights: Array, intercept: float) -> tuple[Array, float]:
    """Correct a least-squares fit by Newton steps whose gradient is finer than a float.

    Only a fit of full rank, whose columns stand well clear of their rounding error, can gain. A
    large and well-conditioned one has 12 digits already, and is left alone.
    """
    live = design.scaling.factor > 0
    if not (design.summary and design.has_rows and design.weights is None and live.any()):
        return weights, intercept
    mean, size = design.moments.mean[:-1][live], design.moments.magnitude[:-1][live]
    gram = design.summary.covariance()[:-1, :-1][live][:, live]
    if not design.fit_intercept:
        gram = gram + mean[:, None] * mean
    variances, axes = np.linalg.eigh(gram / size / size[:, None])
    if variances[0] < 1e-11 or (design.count * design.features > 10**5 and variances[0] > 1e-3):
        return weights, intercept
    weights = weights.copy()
    for _ in range(1 if variances[0] > 1e-5 else 3):
        parts = [_residual_products(X, y, weights, intercept) for _, X, y in design.blocks()]
        products = np.sum(parts, axis=0) / design.count
        lift = float(products[-1]) if design.fit_intercept else 0.0
        step = axes @ ((products[:-1][live] - mean * lift) / size @ axes / variances) / size
        weights[live] += step
        if design.fit_intercept:
            intercept += lift - float(step @ mean)
    return weights, intercept


def _residual_products(X: Array, y: Array, weights: Array, intercept: float) -> Array:
    """[X, 1]ᵀ (y − Xw − b), nearly free of rounding error.

    The leading bits of the numbers multiply and add up exactly. Only the rest is rounded.
    """
    table = np.column_stack([X, np.ones(len(X)), y])
    units = np.ldexp(1.0, np.frexp(np.abs(table).max(axis=0))[1])
    table /= units
    bits = (53 - max(table.shape).bit_length()) // 2
    high, low = _split(table, bits)
    combination = np.append(-weights, [-intercept, 1.0]) * units
    leading, rest = _split(combination, bits)
    residual, residual_rest = _split(high @ leading, bits)
    residual_rest += high @ rest + low @ combination
    products: Array = (residual @ high + (residual @ low + residual_rest @ table)) * units
    return products[:-1]


def _split(values: Array, bits: int) -> tuple[Array, Array]:
    """Round to so many bits below the largest value, and return that and the remainder."""
    pivot = np.ldexp(1.5, np.frexp(max(values.max(), -values.min()))[1] + 52 - bits)
    leading = (values + pivot) - pivot
    return leading, values - leading
