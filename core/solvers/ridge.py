"""Least squares and ridge in closed form, for any number of λ from one decomposition."""

from dataclasses import dataclass

import numpy as np

from ..checks import Array
from .sample import EPS, Design, Rows

GRAM_CONDITION = 1e5  # Beyond this the Gram matrix would leave fewer than 11 digits.


@dataclass(frozen=True)
class Spectrum:
    """The data along its principal `axes`, where ridge is one division for each axis."""

    axes: Array
    variances: Array
    covariances: Array

    def weights(self, lams: Array) -> Array:
        weights: Array = (self.covariances / (self.variances + lams[:, None])) @ self.axes
        return weights


def decompose(design: Design, smallest_lam: float) -> Spectrum:
    """Use the quick way if it is accurate down to `smallest_lam`, and otherwise the careful one."""
    gram = design.gram()
    if gram is None:
        columns, target = design.unscaled()
        scaled = columns * (design.factor[:, None] / np.sqrt(design.count))
        target = target / np.sqrt(design.count)
        if len(scaled) > len(target):  # The rows' Gram matrix is the smaller one.
            variances, vectors = np.linalg.eigh(scaled.T @ scaled)
            if variances[-1] < GRAM_CONDITION * (variances[0] + smallest_lam):
                return Spectrum((scaled @ vectors).T, variances, target @ vectors)
            return singular_spectrum(design)
        gram = scaled @ scaled.T, scaled @ target
    live = design.factor > 0
    variances, vectors = np.linalg.eigh(gram[0][live][:, live])
    if live.any() and variances[-1] >= GRAM_CONDITION * (variances[0] + smallest_lam):
        return singular_spectrum(design)
    axes = np.zeros((len(variances), design.features))
    axes[:, live] = vectors.T
    return Spectrum(axes, variances, axes @ gram[1])


def singular_spectrum(design: Design) -> Spectrum:
    """The singular value decomposition, less only what is rounding error in the data itself.

    Rank is judged with each column measured against its own rounding error. A cut-off relative
    to the largest column would drop small columns and smooth away high powers.
    """
    from scipy.linalg import qr

    live = np.flatnonzero(design.factor)
    if not len(live):
        return Spectrum(np.zeros((0, design.features)), np.zeros(0), np.zeros(0))
    root, target = design.root()
    rounding = EPS * (design.magnitude[:-1] * design.factor)[live]
    q, r, order = qr(root[:, live] / rounding, mode="economic", pivoting=True, check_finite=False)
    noise = 2 + np.sqrt(len(r)) + design.count**0.25
    rank = max(1, int(np.sum(np.abs(r.diagonal()) > noise)))
    rank = min(rank, design.count - design.fit_intercept)
    right, singular, left = _svd((r[:rank] * rounding[order]).T)
    axes = np.zeros((rank, design.features))
    axes[:, live[order]] = right.T
    return Spectrum(axes, singular**2, singular * (target @ q[:, :rank] @ left))


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, σ and V of a tall matrix. Jacobi's method keeps the digits of rows of unlike sizes."""
    from scipy.linalg.lapack import dgejsv

    sizes = np.abs(matrix).max(axis=1)
    if sizes.max() < 100 * sizes.min():
        u, singular, vt = np.linalg.svd(matrix, full_matrices=False)
        return u, singular, vt.T
    singular, u, v, scaling, _, _ = dgejsv(matrix, joba=2, jobr=0, jobp=1)
    return u, singular * (scaling[0] / scaling[1]), v


def refine(rows: Rows, design: Design, weights: Array, intercept: float) -> tuple[Array, float]:
    """Correct a least-squares fit by Newton steps whose gradient has 6 more digits than a float.

    Only a fit of full rank, whose columns stand well clear of their rounding error, can gain.
    """
    sample, live = design.sample, design.factor > 0
    if sample.covariance is None or not live.any():
        return weights, intercept
    mean, size = sample.mean[:-1][live], design.magnitude[:-1][live]
    gram = sample.covariance[:-1, :-1][live][:, live]
    if not design.fit_intercept:
        gram = gram + mean[:, None] * mean
    variances, axes = np.linalg.eigh(gram / size / size[:, None])
    if variances[0] < 1e-11:
        return weights, intercept
    weights = weights.copy()
    for _ in range(1 if variances[0] > 1e-5 else 3):
        pull = sum(_pull(X, y, weights, intercept) for X, y in rows.blocks()) / rows.count
        lift = float(pull[-1]) if design.fit_intercept else 0.0
        step = axes @ ((pull[:-1][live] - mean * lift) / size @ axes / variances) / size
        weights[live] += step
        if design.fit_intercept:
            intercept += lift - float(step @ mean)
    return weights, intercept


def _pull(X: Array, y: Array, weights: Array, intercept: float) -> Array:
    """[X, 1]ᵀ (y − Xw − b), nearly free of rounding error.

    The leading 20 bits of the numbers multiply and add up exactly. Only the rest is rounded.
    """
    table = np.column_stack([X, np.ones(len(X)), y])
    units = np.ldexp(1.0, np.frexp(np.abs(table).max(axis=0))[1])
    table /= units
    high, low = _split(table)
    combination = np.append(-weights, [-intercept, 1.0]) * units
    leading, rest = _split(combination)
    residual, residual_rest = _split(high @ leading)
    residual_rest += high @ rest + low @ combination
    pull: Array = (residual @ high + (residual @ low + residual_rest @ table)) * units
    return pull[:-1]


def _split(values: Array) -> tuple[Array, Array]:
    """Round to 20 bits below the largest value, and return that and the remainder."""
    pivot = np.ldexp(1.5, np.frexp(max(values.max(), -values.min()))[1] + 32)
    leading = (values + pivot) - pivot
    return leading, values - leading
