"""Least squares for a whole stack of small data sets at once, with NumPy alone.

X has shape (..., rows, columns) and y has shape (..., rows). Nothing here checks its input or
looks for dependent columns: one data set, or a user's, goes to `least_squares` or `fit_path`.
"""

from dataclasses import replace

import numpy as np

from ..checks import Array, Values
from .ridge import Spectrum


class Directions:
    """Least squares along the singular directions of the features, where it is one division each.

    So one decomposition serves every λ and every step of descent. A `lam` or `steps` with axes of
    its own is broadcast against the data sets. With no penalty, no two rows may be the same.
    """

    def __init__(self, features: Array, y: Array, sample_weight: Values = 1.0) -> None:
        shares = np.broadcast_to(sample_weight, y.shape)
        shares = shares / shares.sum(axis=-1, keepdims=True)
        self.centre, self.level = np.vecmat(shares, features), np.vecdot(shares, y)[..., None]
        centred = (features - self.centre[..., None, :]) * np.sqrt(shares)[..., None]
        left, sizes, axes = np.linalg.svd(centred, full_matrices=False)
        covariances = np.vecmat((y - self.level) * np.sqrt(shares), left) * sizes
        # The intercept uses up one row. Cutting off more, by size, would smooth the curve.
        kept = slice(y.shape[-1] - 1)
        self.spectrum = Spectrum(axes[..., kept, :], sizes[..., kept] ** 2, covariances[..., kept])

    def ridge(self, lam: Values = 0.0) -> Array:
        """The intercept and weights that minimise mean error² + λ Σ w²; of least norm at λ = 0."""
        return self._coefficients(self.spectrum.weights(lam))

    def descent(self, steps: Values, lr: float, lam: float = 0.0) -> Array:
        """Where gradient descent on the centred features stands after `steps` steps from w = 0.

        Each step closes the share 2·lr·(variance + λ) of a direction's gap, which must be below 1.
        """
        closing = np.log1p(-2 * lr * (self.spectrum.variances + lam))
        arrived = -np.expm1(np.asarray(steps)[..., None] * closing)
        so_far = replace(self.spectrum, covariances=arrived * self.spectrum.covariances)
        return self._coefficients(so_far.weights(lam))

    def _coefficients(self, weights: Array) -> Array:
        intercept = self.level - np.vecdot(weights, self.centre)[..., None]
        return np.concatenate([intercept, weights], axis=-1)


def with_ones(X: Array) -> Array:
    """X behind a first column of ones, whose weight is the intercept."""
    return np.concatenate([np.ones((*X.shape[:-1], 1)), X], axis=-1)


def growing_fits(X: Array, y: Array) -> Array:
    """Weights of shape (..., columns, models). Model j uses the columns up to j.

    The QR decomposition of the first j columns is a corner of that of them all, so one is enough.

    >>> growing_fits(with_ones(np.array([[0.0], [1], [2]])), np.array([1.0, 3, 5])).T.round(9)
    array([[3., 0.],
           [1., 2.]])
    """
    size = X.shape[-1]
    triangle = np.asarray(np.linalg.qr(np.concatenate([X, y[..., None]], axis=-1), mode="r"))
    gains = np.linalg.inv(triangle[..., :size, :size]) * triangle[..., None, :size, size]
    return np.cumsum(gains, axis=-1)


def leave_one_out_errors(X: Array, y: Array) -> Array:
    """The leave-one-out squared error of each of `growing_fits`' models: shape (..., models).

    Leaving a row out divides its miss by 1 − h, where h is the row's share in its own prediction.
    """
    basis = np.linalg.qr(X).Q
    predictions = np.cumsum(basis * (y[..., None, :] @ basis), axis=-1)
    room = np.maximum(1 - np.cumsum(basis**2, axis=-1), np.finfo(float).eps)
    errors: Array = np.mean(((predictions - y[..., None]) / room) ** 2, axis=-2)
    return errors


def products(x: Array, y: Array) -> Array:
    """The sums of 1, x, y, x², xy and y² along axis 0: all that a line's fit or error needs."""
    pairs = (np.einsum("i...,i...->...", a, b) for a, b in [(x, x), (x, y), (y, y)])
    return np.array(np.broadcast_arrays(float(len(x)), x.sum(axis=0), y.sum(axis=0), *pairs))


def fit_line(sums: Array) -> tuple[Array, Array]:
    """The slope and intercept, from `products`. Subtracting a fold's sums leaves its rows out."""
    n, x, y, xx, xy, _ = sums
    slope = (n * xy - x * y) / (n * xx - x * x)
    return slope, (y - slope * x) / n


def total_error(a: Array, b: Array, sums: Array) -> Array:
    """Σ (ax + b − y)², multiplied out."""
    n, x, y, xx, xy, yy = sums
    total: Array = a * (a * xx + 2 * (b * x - xy)) + b * (b * n - 2 * y) + yy
    return total
