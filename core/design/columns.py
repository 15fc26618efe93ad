"""A design laid out by columns, for the solvers that work on a few of them at a time."""

import numpy as np

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from .matrix import BLOCK_CELLS
from .products import add_rows, inner, weighted_gram


class Columns:
    """The columns of Z, and a last one for the intercept: ones, or zeros if there is none.

    `spreads` has their root mean squares. Where a method takes `features` and `classes`, entry v
    of each names the column and the class of one variable. Arrays over the rows have a first axis
    for the classes.
    """

    def __init__(self, matrix: Array, spreads: Array) -> None:
        self.matrix, self.spreads, self.rows = matrix, spreads, matrix.shape[1]
        self.data, self.starts = matrix.ravel(), self.rows * np.arange(len(matrix) + 1)
        self.index: Indices | None = None  # Each cell's row, unless every cell is stored.
        self.centres = np.zeros(len(matrix))  # What is still to be taken off the stored columns.

    def __len__(self) -> int:
        return len(self.spreads)

    @property
    def acts_sparse(self) -> bool:
        """Whether a solver should choose its steps for columns that are mostly empty."""
        return False

    def products(self, vectors: Array, features: Indices) -> Array:
        """Each vector's product with each of these columns."""
        return inner(vectors, self.matrix, features)

    def bounds(self, shares: Array, rms: float, peak: float, mean: float) -> Array:
        """No column's mean product with a vector of these sizes is larger (Cauchy and Schwarz)."""
        return self.spreads * rms

    def gradient(self, slopes: Array, features: Indices, classes: Indices) -> Array:
        """The product of each variable's column with its class's slopes."""
        out = np.empty(len(features))
        _dots(self.matrix, features, classes, slopes, out)
        return out

    def add(self, w: Array, features: Indices, out: Array) -> None:
        """Add these columns, times the weights `w`, to `out`."""
        add_rows(self.matrix, features, w, out)

    def gram(self, roots: Array, features: Indices, classes: Indices) -> Array:
        """The Gram matrix of the variables' columns, each multiplied by its class's `roots`."""
        return weighted_gram(self.matrix, features, roots, classes)

    def last_rows(self, shares: Array, features: Indices, count: int) -> Array:
        """The last rows of the Gram matrix of these columns, with rows weighted by `shares`."""
        new, step = features[-count:], max(12, BLOCK_CELLS // self.rows)  # Few copies at a time.
        parts = (self.matrix[new[first : first + step]] for first in range(0, count, step))
        return np.vstack([self.products(np.multiply(x, shares, out=x), features) for x in parts])

    def costs(self, features: Indices) -> tuple[float, float]:
        """Roughly the nanoseconds for one pass over these columns, and for their Gram matrix."""
        cells = len(features) * self.rows
        return 0.17 * cells, (1 + 0.025 * len(features)) * cells


@kernel(fastmath=FAST, allocates=False)
def _dots(matrix: Array, features: Indices, classes: Indices, slopes: Array, out: Array) -> None:
    """Memory serves four streams faster than one. At the end the last variable is repeated."""
    last = len(features) - 1
    for v0 in range(0, len(features), 4):
        v1, v2, v3 = v0 + (v0 < last), v0 + 2 * (v0 + 1 < last), v0 + 3 * (v0 + 2 < last)
        j0, j1, j2, j3 = features[v0], features[v1], features[v2], features[v3]
        k0, k1, k2, k3 = classes[v0], classes[v1], classes[v2], classes[v3]
        a = b = c = d = 0.0
        for i in range(matrix.shape[1]):
            a += matrix[j0, i] * slopes[k0, i]
            b += matrix[j1, i] * slopes[k1, i]
            c += matrix[j2, i] * slopes[k2, i]
            d += matrix[j3, i] * slopes[k3, i]
        out[v0], out[v1], out[v2], out[v3] = a, b, c, d
