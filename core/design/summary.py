"""Rows summed up by their cross-products, which is all that least squares needs of them."""

from typing import NamedTuple

import numpy as np

from ..checks import EPS, Array
from .scaling import Moments


class Summary(NamedTuple):
    """`products` is AᵀA for A = [X − origin, y − origin, 1]. About one origin, they add up.

    The origin lies amid the rows, or a column near 10⁹ would lose all its digits.
    """

    origin: Array
    products: Array

    def moments(self) -> Moments:
        total = float(self.products[-1, -1])
        shift = self.products[-1, :-1] / total
        variance = np.maximum(self.products.diagonal()[:-1] / total - shift * shift, 0)
        return Moments(total, self.origin + shift, variance)

    def covariance(self) -> Array:
        averages: Array = self.products / self.products[-1, -1]
        return averages[:-1, :-1] - averages[-1, :-1, None] * averages[-1, :-1]

    def unexplained(self) -> float:
        """The variance of y that least squares leaves: the last pivot of a Cholesky factor."""
        covariance = self.covariance()
        # The shift covers rounding error, and gives a constant column a pivot.
        shift = 1e-13 * self.products.diagonal()[:-1] / self.products[-1, -1] + 1e-300
        try:
            return float(np.linalg.cholesky(covariance + np.diag(shift))[-1, -1] ** 2)
        except np.linalg.LinAlgError:
            return np.inf

    def without(self, part: "Summary") -> "Summary | None":
        """The summary of the other rows, unless a column of it would be mere rounding error."""
        rest = self.products - part.products
        scatter = rest.diagonal() - rest[-1] ** 2 / rest[-1, -1]
        faint = (scatter < 1e-4 * self.products.diagonal())[:-1].any()
        return None if faint else Summary(self.origin, rest)

    def squared_errors(self, weights: Array, intercepts: Array, compiled: bool) -> Array | None:
        """Each model's mean squared error on these rows, unless rounding would spoil it."""
        mix = np.empty((len(weights), len(self.products)))  # A · mix lists the rows' errors.
        mix[:, :-2], mix[:, -2] = weights, -1
        mix[:, -1] = intercepts + mix[:, :-1] @ self.origin
        squares: Array = np.vecdot(multiply(mix, self.products, compiled), mix)
        rounding = EPS * (np.abs(mix) @ np.sqrt(self.products.diagonal())) ** 2
        return squares / self.products[-1, -1] if (rounding <= 1e-8 * squares).all() else None


def multiply(left: Array, right: Array, compiled: bool) -> Array:
    """left @ right.T. Amid `compiled` loops, waking BLAS's threads does not pay."""
    if not compiled or left.size * len(right) < 10**5:
        return left @ right.T
    from .products import inner

    return inner(left, right)
