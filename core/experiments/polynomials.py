"""Polynomials fitted to noisy samples of a known curve, so that a fit's true error is known too.

Leading axes hold separate data sets, which are all fitted at once: x and y have shape (..., rows).
A polynomial is its coefficients from the constant upwards, with shape (..., degree + 1).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import leggauss

from ..checks import Array, Values

_NODES, _WIDTHS = leggauss(40)  # This quadrature is exact for the square of degree 39.


@dataclass(frozen=True)
class Curve:
    """The truth behind the samples, for x from `low` to `high`."""

    at: Callable[[Array], Array]
    latex: str
    low: float = -1.0
    high: float = 1.0

    def grid(self, points: int) -> Array:
        return np.linspace(self.low, self.high, points)

    def sample(
        self, shape: int | tuple[int, ...], noise: float, seed: Values, *, even: bool = False
    ) -> tuple[Array, Array]:
        """x and y = curve + Gaussian noise. x is uniformly random, or with `even` a grid.

        `shape` is rows, or (data sets, rows). `seed` is whatever `default_rng` takes.
        """
        rng = np.random.default_rng(seed)
        errors = rng.normal(size=shape)
        if even:
            x = np.broadcast_to(self.grid(errors.shape[-1]), shape)
        else:
            x = rng.uniform(self.low, self.high, shape)
        return x, self.at(x) + noise * errors

    def quadrature(self) -> tuple[Array, Array]:
        """Points and shares such that f(points) @ shares is the mean of f over the range."""
        return self.low + (self.high - self.low) * (_NODES + 1) / 2, _WIDTHS / 2

    def true_error(self, coefficients: Array, noise: float) -> Array:
        """The mean squared error on endless fresh rows."""
        x, shares = self.quadrature()
        error: Array = (predict(coefficients, x) - self.at(x)) ** 2 @ shares + noise**2
        return error


CURVES = {
    "Wave": Curve(lambda x: np.sin(np.pi * x), r"\sin \pi x"),
    "Hill": Curve(lambda x: 2 * np.exp(-4 * x**2) - 1, r"2e^{-4x^2} - 1"),
    "Parabola": Curve(lambda x: 1.5 * x**2 + 0.5 * x - 1, r"1.5x^2 + 0.5x - 1"),
    "sin x": Curve(np.sin, r"\sin x", low=0.2, high=1.6),
}


def powers(x: Array, degree: int) -> Array:
    """The features x, x², … on a new last axis.

    >>> powers(np.array([2.0, 3.0]), 3).tolist()
    [[2.0, 4.0, 8.0], [3.0, 9.0, 27.0]]
    """
    return np.asarray(np.cumprod(np.repeat(x[..., None], degree, axis=-1), axis=-1))


def predict(coefficients: Array, x: Array) -> Array:
    """Each polynomial at x, with shape (..., points)."""
    features = powers(x, coefficients.shape[-1] - 1)
    values: Array = coefficients[..., :1] + np.matvec(features, coefficients[..., 1:])
    return values


def mean_squared_error(coefficients: Array, x: Array, y: Array) -> Array:
    errors: Array = np.mean((predict(coefficients, x) - y) ** 2, axis=-1)
    return errors


class Directions:
    """Least squares along the singular directions of the features, where it is one division each.

    So one decomposition serves every λ and every step of descent. A `lam` or `steps` with axes of
    its own is broadcast against the data sets. With no penalty, no two rows may have the same x.
    """

    def __init__(self, features: Array, y: Array) -> None:
        rows = y.shape[-1]
        self.centre, self.level = features.mean(axis=-2), y.mean(axis=-1, keepdims=True)
        left, sizes, axes = np.linalg.svd(features - self.centre[..., None, :], full_matrices=False)
        # The intercept uses up one row. Cutting off more, by size, would smooth the curve.
        kept = slice(rows - 1)
        self.axes = axes[..., kept, :]
        self.variances = (sizes**2 / rows)[..., kept]
        self.covariances = (np.vecmat(y - self.level, left) * sizes / rows)[..., kept]

    def ridge(self, lam: Values = 0.0) -> Array:
        """The intercept and weights that minimise mean error² + λ Σ w²; of least norm at λ = 0."""
        return self._polynomial(self.covariances / (self.variances + np.asarray(lam)[..., None]))

    def descent(self, steps: Values, lr: float, lam: float = 0.0) -> Array:
        """Where gradient descent on the centred features stands after `steps` steps from w = 0.

        Each step closes the share 2·lr·(variance + λ) of a direction's gap, which must be below 1.
        """
        closing = np.log1p(-2 * lr * (self.variances + lam))
        arrived = -np.expm1(np.asarray(steps)[..., None] * closing)
        return self._polynomial(arrived * self.covariances / (self.variances + lam))

    def _polynomial(self, along_axes: Array) -> Array:
        weights = np.vecmat(along_axes, self.axes)
        intercept = self.level - np.vecdot(weights, self.centre)[..., None]
        return np.concatenate([intercept, weights], axis=-1)


def fit(x: Array, y: Array, degree: int, lam: Values = 0.0) -> Array:
    """The least-squares polynomial in raw powers of x, with an L2 penalty of strength `lam`.

    >>> x = np.array([0.0, 1.0, 2.0, 3.0])
    >>> fit(x, 1 - 2 * x + 3 * x**2, degree=2).round(9)
    array([ 1., -2.,  3.])
    """
    return Directions(powers(x, degree), y).ridge(lam)
