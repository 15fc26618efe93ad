"""Least squares on the first 1, 2, 3, … columns, for a whole stack of data sets at once.

X has shape (..., rows, columns), with independent columns, and y has shape (..., rows). The QR
decomposition of the first j columns is a corner of that of them all, so one serves every model.
"""

import numpy as np

from ...checks import Array
from ...splits import Split


def with_ones(X: Array) -> Array:
    """X behind a first column of ones, whose weight is the intercept."""
    return np.concatenate([np.ones((*X.shape[:-1], 1)), X], axis=-1)


def growing_fits(X: Array, y: Array) -> Array:
    """Weights of shape (..., columns, models). Model j uses the columns up to j.

    >>> growing_fits(with_ones(np.array([[0.0], [1], [2]])), np.array([1.0, 3, 5])).T.round(9)
    array([[3., 0.],
           [1., 2.]])
    """
    size = X.shape[-1]
    triangle = np.asarray(np.linalg.qr(np.concatenate([X, y[..., None]], axis=-1), mode="r"))
    gains = np.linalg.inv(triangle[..., :size, :size]) * triangle[..., None, :size, size]
    return np.cumsum(gains, axis=-1)


def validation_errors(X: Array, y: Array, splits: list[Split]) -> Array:
    """Each model's mean squared error over all the validation rows: shape (..., models)."""
    misses = [
        X[..., test, :] @ growing_fits(X[..., train, :], y[..., train]) - y[..., test, None]
        for train, test in splits
    ]
    errors: Array = np.mean(np.concatenate(misses, axis=-2) ** 2, axis=-2)
    return errors


def leave_one_out_errors(X: Array, y: Array) -> Array:
    """The same for leave-one-out, without its fits.

    Leaving a row out divides its miss by 1 − h, where h is the row's share in its own prediction.
    """
    basis = np.linalg.qr(X).Q
    predictions = np.cumsum(basis * (y[..., None, :] @ basis), axis=-1)
    room = np.maximum(1 - np.cumsum(basis**2, axis=-1), np.finfo(float).eps)
    errors: Array = np.mean(((predictions - y[..., None]) / room) ** 2, axis=-2)
    return errors
