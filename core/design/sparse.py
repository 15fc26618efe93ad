"""The design matrix of a sparse X, which is never made dense.

Centring would fill every cell, so it is left to the products: Zw = Xw − centre·w. That loses no
digits while a column is mostly zeros, whose mean is then below its deviation. The other columns
are shifted at once, which at most doubles their cells.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array
from ..data import check_squares, is_sparse
from .matrix import BLOCK_CELLS, Design, r_factor
from .scaling import Moments, Scaling
from .summary import Summary

if TYPE_CHECKING:
    from .columns import Columns


def design_of(X: Any, y: Array, *options: Any, **more: Any) -> Design:
    """The design of a dense matrix, or of a sparse one from `as_sparse`."""
    return (SparseDesign if is_sparse(X) else Design)(X, y, *options, **more)


class SparseDesign(Design):
    """X is a CSR array, as `as_sparse` returns it."""

    X: Any

    @cached_property
    def table(self) -> Any:
        """These rows of X."""
        return self.X if self.rows is None else self.X[self.rows]

    @cached_property
    def shifted(self) -> tuple[Array, Any]:
        """An origin for the columns of X, and these rows less it."""
        origin = self.origin()[:-1]
        return origin, self._less(origin)

    @property
    def is_tall(self) -> bool:
        cells = self.X.nnz * self.count / self.X.shape[0]
        return super().is_tall and self.features**2 <= max(2 * cells, BLOCK_CELLS)

    @property
    def has_root(self) -> bool:
        return self.is_tall or self.count * self.features <= BLOCK_CELLS

    def scores(self, weights: Array, compiled: bool = False) -> Array:
        used = np.flatnonzero(weights.any(axis=0))
        return np.ascontiguousarray((self.table[:, used] @ weights[:, used].T).T)

    def times(self, w: Array) -> Array:
        (origin, table), flat = self.shifted, (w * self.scaling.factor).reshape(-1, self.features)
        scores = table @ flat.T - flat @ (self.scaling.centre - origin)
        return np.asarray(scores.T.reshape(*w.shape[:-1], -1))

    def transposed_times(self, r: Array) -> Array:
        (origin, table), flat = self.shifted, r.reshape(-1, self.count)
        total = flat @ table - flat.sum(axis=1, keepdims=True) * (self.scaling.centre - origin)
        return np.asarray((total * self.scaling.factor).reshape(*r.shape[:-1], -1))

    def origin(self) -> Array:
        origin, weights = (
            super().origin(),
            None if self.weights is None else self._own(self.weights),
        )
        if len(tried := np.flatnonzero(origin[:-1])):
            rows = self.count if weights is None else np.count_nonzero(weights)
            filled = np.bincount(self.table.indices, minlength=self.features)
            origin[tried] *= 2 * filled[tried] > rows
        return origin

    @np.errstate(over="ignore", invalid="ignore")
    def summarise(self, compiled: bool, origin: Array | None = None) -> Summary:
        from .products import mirror
        from .sparse_columns import add_row_products

        origin = self.origin() if origin is None else origin
        table, weights = self._less(origin[:-1]), np.ones(self.count)
        data, rest = table.data, np.array([self.targets - origin[-1], weights])
        if self.weights is not None:
            weights = self._own(self.weights)
            data = data * np.sqrt(weights).repeat(np.diff(table.indptr))
        products = np.zeros((self.features + 2, self.features + 2))
        cells = data, table.indices.astype(np.uint32), table.indptr.astype(np.intp)
        add_row_products(*cells, products)
        products[:-2, -2:], products[-2:, -2:] = (
            table.T @ (rest * weights).T,
            rest * weights @ rest.T,
        )
        check_squares(products.diagonal())
        return Summary(origin, mirror(products, len(products)))

    @cached_property
    @np.errstate(over="ignore", invalid="ignore")
    def moments(self) -> Moments:
        if self.summary is not None:
            return self.summary.moments()
        origin, table = self.shifted
        squares = type(table)((table.data**2, table.indices, table.indptr), shape=table.shape)
        shift = self.shares @ table
        variance = np.maximum(self.shares @ squares - shift**2, 0)
        check_squares(variance)
        y = Moments.of(np.atleast_2d(self.targets)[:1].T, self.shares)
        mean = np.append(origin + shift, y.mean)
        return Moments(self.count, mean, np.append(variance, y.variance))

    def columns(self) -> "Columns":
        from .sparse_columns import SparseColumns

        origin, table = self.shifted if self.fit_intercept else (0.0, self.table)
        scaling = Scaling(self.scaling.centre - origin, self.scaling.factor)
        return SparseColumns(table, scaling, np.append(self.spreads[0], self.fit_intercept))

    def unscaled(self) -> tuple[Array, Array]:
        """An R factor stands for the rows. It is updated by a few of them at a time."""
        origin, r = self.origin(), np.zeros((0, self.features + 2))
        for part, X, y in self.blocks():
            block = np.column_stack([np.ones(len(X)), X - origin[:-1], np.atleast_2d(y)[0]])
            block[:, -1] -= origin[-1]
            r = r_factor(np.vstack([r, block * np.sqrt(self.count * self.shares[part, None])]))
        # R's first row holds the means, and the rest is centred.
        means, r[0] = r[0] + r[0, 0] * np.append(0, origin), 0
        r = r if self.fit_intercept else np.vstack([r, means])
        return r[:, 1:-1].T, r[:, -1]

    def _dense(self, places: Any) -> NDArray[Any]:
        part = self.X[places]
        block = np.zeros(part.shape)
        block[np.arange(len(block)).repeat(np.diff(part.indptr)), part.indices] = part.data
        return block

    def _less(self, origin: Array) -> Any:
        table, moved = self.table, np.flatnonzero(origin)
        if not len(moved):
            return table
        cells = np.tile(origin[moved], self.count), np.tile(moved, self.count)
        shift = type(table)((*cells, len(moved) * np.arange(self.count + 1)), shape=table.shape)
        return table - shift
