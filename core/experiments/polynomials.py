"""Polynomials fitted to noisy samples of a known curve, so that a fit's true error is known too.

Leading axes hold separate data sets: x and y have shape (..., rows).
A polynomial is its coefficients from the constant upwards, with shape (..., degree + 1).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import leggauss

from ..checks import Array, InputError, Values, check_count, check_number
from ..solvers.path import fit_path
from ..solvers.stacks import Directions

POWER_NAMES = ("x", *(f"x{p}" for p in "²³⁴⁵⁶⁷⁸⁹"), *(f"x¹{p}" for p in "⁰¹²³⁴⁵"))
VALIDATION_POINTS, TEST_POINTS = 200, 2000
_NODES, _WIDTHS = leggauss(40)  # This quadrature is exact for the square of degree 39.

Points = tuple[Array, Array]
"""x and y."""
Pairs = tuple[tuple[float, ...], ...]
"""(x, y) for each point, as settings hold them."""


def unzipped(pairs: Pairs) -> Points:
    """
    >>> unzipped(((0, 5), (1, 7)))
    (array([0., 1.]), array([5., 7.]))
    """
    if any(len(pair) != 2 for pair in pairs) or not np.isfinite(pairs).all():
        raise InputError("Each point must be a pair (x, y) of finite numbers.")
    if len({x for x, _ in pairs}) < 2:
        raise InputError("The points must have at least two different values of x.")
    x, y = np.array(pairs, dtype=float).T
    return x, y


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
    ) -> Points:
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
        """The mean squared error on an endless test set."""
        x, shares = self.quadrature()
        error: Array = (predict(coefficients, x) - self.at(x)) ** 2 @ shares + noise**2
        return error


CURVES = {
    "Wave": Curve(lambda x: np.sin(np.pi * x), r"\sin \pi x"),
    "Hill": Curve(lambda x: 2 * np.exp(-4 * x**2) - 1, r"2e^{-4x^2} - 1"),
    "Parabola": Curve(lambda x: 1.5 * x**2 + 0.5 * x - 1, r"1.5x^2 + 0.5x - 1"),
    "sin x": Curve(np.sin, r"\sin x", low=0.2, high=1.6),
}


@dataclass(frozen=True)
class Samples:
    """Noisy samples of a curve. Each set has a random stream of its own."""

    curve: str = "Wave"
    rows: int = 14
    noise: float = 0.25
    seed: int = 20
    edited: Pairs = ()
    """Training points to use in place of the `rows` samples."""

    def __post_init__(self) -> None:
        if self.curve not in CURVES:
            raise InputError(f"curve must be one of {list(CURVES)}, but it is {self.curve!r}.")
        check_count("rows", self.rows, at_least=3, at_most=10_000)
        check_number("noise", self.noise, at_least=0)
        check_count("seed", self.seed, at_least=0)

    @property
    def truth(self) -> Curve:
        return CURVES[self.curve]

    def training(self) -> Points:
        """At evenly spaced x, unless they are edited."""
        if self.edited:
            return unzipped(self.edited)
        return self.truth.sample(self.rows, self.noise, self.seed, even=True)

    def validation(self) -> Points:
        return self.truth.sample(VALIDATION_POINTS, self.noise, [self.seed, 1])

    def test(self) -> Points:
        return self.truth.sample(TEST_POINTS, self.noise, [self.seed, 2])

    def data_sets(self, count: int, *, even: bool = False) -> Points:
        return self.truth.sample((count, self.rows), self.noise, self.seed, even=even)

    def grid(self, points: int = 100) -> Array:
        """Where to draw a fit: densest at the ends, where polynomials swing fastest."""
        shares: Array = (1 - np.cos(np.linspace(0, np.pi, points))) / 2
        return self.truth.low + (self.truth.high - self.truth.low) * shares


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


def directions(x: Array, y: Array, degree: int) -> Directions:
    """Least squares in powers of x. Points that share an x count as one, at their mean y."""
    if y.ndim == 1 and len(set(x.tolist())) < len(x):
        x, place, counts = np.unique(x, return_inverse=True, return_counts=True)
        return Directions(powers(x, degree), np.bincount(place, y) / counts, counts)
    return Directions(powers(x, degree), y)


def fit(x: Array, y: Array, degree: int, lam: Values = 0.0, l1_ratio: float = 0.0) -> Array:
    """The least-squares polynomial in raw powers of x, at each λ of a penalty.

    With no L1 part, x and y may hold many data sets.

    >>> x = np.array([0.0, 1.0, 2.0, 3.0])
    >>> fit(x, 1 - 2 * x + 3 * x**2, degree=2).round(9)
    array([ 1., -2.,  3.])
    """
    if not l1_ratio:
        return directions(x, y, degree).ridge(lam)
    features, lams = powers(x, degree), np.ravel(lam)
    path = fit_path(features, y, l1_ratio=l1_ratio, lams=lams, standardize=False, warn=False)
    return np.column_stack([path.intercepts, path.weights]).reshape(*np.shape(lam), -1)
