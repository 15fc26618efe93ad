"""X as training sees it: dense or sparse, standardised as it is read, and never copied whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..checks import Array
from ..data import is_sparse
from ..design.matrix import BLOCK_CELLS
from ..design.scaling import Scaling

Cells: TypeAlias = tuple[Array, NDArray[Any], NDArray[Any]]
"""A CSR matrix: the filled cells' values, their columns, and where each row's begin."""


@dataclass(frozen=True, eq=False)
class ScaledRows:
    """Acts as the matrix (X − centre) · factor, with any ones beside it."""

    X: Any
    scaling: Scaling
    fit_intercept: bool

    __array_ufunc__ = None  # So that NumPy leaves `array @ self` to this class.

    @property
    def shape(self) -> tuple[int, int]:
        return self.X.shape[0], self.X.shape[1] + self.fit_intercept

    @property
    def farthest(self) -> float:
        """The most deviations between 0 and a centre."""
        return float(np.abs(self.scaling.centre * self.scaling.factor).max())

    def __getitem__(self, rows: Any) -> "ScaledRows":
        X = self.X
        if not (is_sparse(X) and isinstance(rows, slice) and rows.step is None):
            return replace(self, X=X[rows])
        # SciPy's own slice copies the cells, which takes longer than a product with them.
        first, last, _ = rows.indices(X.shape[0])
        part, starts = type(X)((last - first, X.shape[1])), X.indptr[first : last + 1]
        cells = slice(starts[0], starts[-1])
        part.data, part.indices, part.indptr = X.data[cells], X.indices[cells], starts - starts[0]
        return replace(self, X=part)

    def __matmul__(self, weights: Array) -> Array:
        features = self.X.shape[1]
        points, intercepts = weights[:features].T * self.scaling.factor, weights[features:].sum(0)
        scores = np.empty((len(points), self.shape[0]))
        for rows, X, centre in self._blocks():
            shift = intercepts - np.einsum("kj,j", points, centre)
            np.add(points @ X.T, shift[:, None], out=scores[:, rows])
        return scores.T

    def __rmatmul__(self, slopes: Array) -> Array:
        totals = sum(
            slopes[:, rows] @ X - np.outer(slopes[:, rows].sum(axis=1), centre)
            for rows, X, centre in self._blocks()
        )
        both = np.column_stack([totals * self.scaling.factor, slopes.sum(axis=1)])
        return both[:, : self.shape[1]]

    def toarray(self) -> Array:
        Z = self.scaling.apply(self.X.toarray() if is_sparse(self.X) else self.X)
        return np.column_stack([Z, np.ones(len(Z))]) if self.fit_intercept else Z

    def _blocks(self) -> Iterator[tuple[slice, Any, Array]]:
        """Rows, and the centre left to subtract. A large one must cancel before any rounding."""
        X, centre = self.X, self.scaling.centre
        if is_sparse(X) or self.farthest < 30:
            yield slice(None), X, centre
            return
        size = 1 + BLOCK_CELLS // X.shape[1]
        for first in range(0, len(X), size):
            yield slice(first, first + size), X[first : first + size] - centre, 0 * centre


def cells_of(X: Any) -> Cells:
    # Without a sign, an index is spared the test for counting from the end.
    columns, starts = (read_only(a).view(f"u{a.itemsize}") for a in (X.indices, X.indptr))
    return read_only(X.data), columns, starts


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """So that writable and read-only input share their compiled code."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
