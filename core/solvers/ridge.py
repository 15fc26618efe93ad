"""Least squares and ridge in closed form, for any number of λ from one decomposition."""

from dataclasses import dataclass

import numpy as np

from ..checks import EPS, Array, Values
from ..design.matrix import Design
from .grids import default_lams
from .refinement import refine
from .results import Path

GRAM_CONDITION = 1e5  # Beyond this the Gram matrix would leave fewer than 11 digits.


@dataclass(frozen=True)
class Spectrum:
    """The data along its principal `axes`, where ridge is one division for each axis.

    An axis may have any length: its covariance is divided by that length. Any leading dimensions
    hold separate data sets.
    """

    axes: Array
    variances: Array
    covariances: Array

    def weights(self, lam: Values) -> Array:
        along = self.covariances / (self.variances + np.asarray(lam)[..., None])
        return np.asarray(along @ self.axes if self.axes.ndim == 2 else np.vecmat(along, self.axes))


def fit_ridge(design: Design, lams: Array | None) -> Path:
    lams = default_lams(design, 0.0, 0.0) if lams is None else lams
    weights, intercepts = design.restore(decompose(design, float(lams.min())).weights(lams))
    if not lams.all():
        zero, i = lams == 0, lams.argmin()
        weights[zero], intercepts[zero] = refine(design, weights[i], intercepts[i])
    return Path(lams, weights, intercepts, np.ones(len(lams), dtype=np.bool_))


def fit_by_lsmr(design: Design, zeros: Array) -> Path:
    """Least squares by products alone. Its steps stay among the rows, so it has the least norm."""
    from scipy.sparse.linalg import LinearOperator, lsmr

    roots, shape = np.sqrt(design.shares), (design.count, design.features)
    products = (lambda w: roots * design.times(w), lambda r: design.transposed_times(roots * r))
    target = design.targets - design.fit_intercept * design.moments.mean[-1]
    operator = LinearOperator(shape, *products)
    w, reason, steps, *_ = lsmr(operator, roots * target, 0, 1e-14, 1e-14, conlim=0, maxiter=20_000)
    weights, converged = np.tile(w, (len(zeros), 1)), np.full(len(zeros), reason < 6)
    return Path(zeros, *design.restore(weights), converged, iterations=max(steps, 1))


def decompose(design: Design, smallest_lam: float) -> Spectrum:
    """Use a Gram matrix if that is accurate down to `smallest_lam`, and otherwise an SVD."""
    gram, factor = design.gram(), design.scaling.factor
    if gram is None:
        columns, target = design.unscaled()
        scaled = columns * (factor[:, None] / np.sqrt(design.count))
        target = target / np.sqrt(design.count)
        if len(scaled) >= len(target):  # The rows' Gram matrix is the smaller one.
            variances, vectors = np.linalg.eigh(scaled.T @ scaled)
            variances, vectors = variances[1:], vectors[:, 1:]  # Centring empties one direction.
            if not len(variances) or not _is_mild(variances, smallest_lam):
                return _singular_spectrum(design)
            return Spectrum(vectors.T @ scaled.T, variances, target @ vectors)
        gram = scaled @ scaled.T, scaled @ target
    live = factor > 0
    variances, vectors = np.linalg.eigh(gram[0][live][:, live])
    if live.any() and not _is_mild(variances, smallest_lam):
        return _singular_spectrum(design)
    axes = np.zeros((len(variances), design.features))
    axes[:, live] = vectors.T
    return Spectrum(axes, variances, axes @ gram[1])


def _is_mild(variances: Array, lam: float) -> bool:
    return bool(variances[-1] / GRAM_CONDITION < variances[0] + lam)


def _singular_spectrum(design: Design) -> Spectrum:
    """The singular value decomposition, less only what is rounding error in the data itself.

    Rank is judged with each column measured against its own rounding error. A cut-off relative
    to the largest column would drop small columns and smooth away high powers.
    """
    from scipy.linalg import qr

    live = np.flatnonzero(design.scaling.factor)
    if not len(live):
        return Spectrum(np.zeros((0, design.features)), np.zeros(0), np.zeros(0))
    root, target = design.root()
    rounding = EPS * (design.moments.magnitude[:-1] * design.scaling.factor)[live]
    q, r, order = qr(root[:, live] / rounding, mode="economic", pivoting=True, check_finite=False)
    noise = 2 + np.sqrt(len(r)) + design.count**0.25
    rank = max(1, int(np.sum(np.abs(r.diagonal()) > noise)))
    rank = min(rank, design.count - design.fit_intercept)
    r, sizes = np.asarray(r[:rank], dtype=np.float64), rounding[order]
    if rank < min(len(live), design.count - design.fit_intercept):
        basis, mixing = np.linalg.qr((np.hstack([np.eye(rank), _dependencies(r, noise)]) * sizes).T)
        left, singular, right = _svd(r[:, :rank] @ mixing.T)
        right = basis @ right
    else:
        left, singular, right = _svd(r * sizes)
    axes = np.zeros((rank, design.features))
    axes[:, live[order]] = right.T
    return Spectrum(axes, singular**2, singular * (target @ q[:, :rank] @ left))


def _dependencies(r: Array, noise: float) -> Array:
    """Each dependent column as a mix of the independent ones, which come first in `r`.

    Shares that are only rounding error become 0, or the error in a large column could stand in
    for a small column.
    """
    independent, dependent = r[:, : len(r)], r[:, len(r) :]
    mixes = np.linalg.solve(independent, dependent)
    doubt = noise * np.linalg.norm(np.linalg.inv(independent), axis=1)[:, None]
    clean = mixes * (np.abs(mixes) > doubt)
    harmless = np.linalg.norm(independent @ (clean - mixes), axis=0) < 10 * noise
    return np.where(harmless, clean, mixes)


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, σ and V. Jacobi's method keeps the digits of small columns beside large ones."""
    from scipy.linalg.lapack import dgejsv

    sizes = np.abs(matrix).max(axis=0)
    if sizes.max() < 100 * sizes.min():
        u, singular, vt = np.linalg.svd(matrix, full_matrices=False)
        return u, singular, vt.T
    wide = len(matrix) < len(sizes)
    singular, u, v, scaling, _, _ = dgejsv(matrix.T if wide else matrix, joba=2, jobr=0, jobp=1)
    singular *= scaling[0] / scaling[1]
    return (v, singular, u) if wide else (u, singular, v)
