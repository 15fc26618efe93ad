"""The design matrix: some rows of X and y, centred and scaled as they are read."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, Indices, InputError
from ..data import check_squares
from .labels import class_codes
from .scaling import Moments, Scaling
from .summary import Summary, multiply

if TYPE_CHECKING:
    from .columns import Columns

BLOCK_CELLS = 2**18  # 2 MB: a block stays in the cache between being shifted and multiplied.
PLAIN = np.float64, np.float32, np.int64  # The types that compiled loops read.


class Design:
    """The matrix Z = (X − centre) · factor, with the targets y and the rows' `weights`.

    An `offset` is added to each row's score. The scaling is learned from the design's own rows,
    unless one is given. X is never changed, and a subset shares it. In `moments`, `centred` and
    `summary`, y is one more column after X's.
    """

    has_rows = True
    compiled = False  # Whether its solver loads Numba anyway.

    def __init__(
        self,
        X: NDArray[Any],
        y: Array,
        standardize: bool = True,
        fit_intercept: bool = True,
        weights: Array | None = None,
        scaling: Scaling | None = None,
        offset: Array | None = None,
    ) -> None:
        self.offset = offset
        self.X, self.y, self.weights, self._given = X, y, weights, scaling
        self.standardize, self.fit_intercept = standardize, fit_intercept
        self.count, self.features = int(X.shape[0]), int(X.shape[1])
        self.rows: Indices | None = None  # Where a subset's rows are in X, y and `weights`.
        self.summary: Summary | None = None

    def subset(self, rows: Indices | None, summary: Summary | None = None) -> "Design":
        """Some rows, or with None all, less any of weight 0; and their summary if it is known."""
        options = self.standardize, self.fit_intercept, self.weights, self._given, self.offset
        part = type(self)(self.X, self.y, *options)
        part.rows, part.summary = self.rows if rows is None else self._places(rows), summary
        if self.weights is not None and not (kept := part._own(self.weights) > 0).all():
            if not kept.any():
                raise InputError("Every row of a fold has a weight of zero. Use fewer folds.")
            part.rows = part._places(np.flatnonzero(kept))
        part.count = self.count if part.rows is None else len(part.rows)
        return part

    def rescaled(self, factors: Array) -> "Design":
        """The same rows, with each column of Z multiplied by a factor."""
        other = copy(self)
        vars(other).pop("spreads", None)
        other.scaling = Scaling(self.scaling.centre, self.scaling.factor * factors)
        return other

    @property
    def is_tall(self) -> bool:
        """Whether the whole Gram matrix is worth computing."""
        return self.count >= 2 * self.features

    @property
    def has_root(self) -> bool:
        """Whether `root` and `unscaled` take little more memory than X."""
        return True

    @property
    def targets(self) -> Array:
        return self._own(self.y)

    @property
    def offsets(self) -> Array | float:
        """What is added to these rows' scores."""
        return 0.0 if self.offset is None else self._own(self.offset)

    @cached_property
    def classes(self) -> Indices:
        """Under a class loss, the classes that these rows have."""
        return np.flatnonzero(np.bincount(class_codes(self.targets)))

    @cached_property
    def shares(self) -> Array:
        """Each row's part in a mean. They add up to 1."""
        if self.weights is None:
            return np.full(self.count, 1 / self.count)
        weights = self._own(self.weights)
        return np.asarray(weights / weights.sum())

    def blocks(self) -> Iterator[tuple[slice, NDArray[Any], Array]]:
        """A few rows at a time: their places in this design, their X as it came, and their y."""
        size = max(256 if self.is_tall else 8, BLOCK_CELLS // self.features)
        for first in range(0, self.count, size):
            places = self._places(part := slice(first, first + size))
            yield part, self._dense(places), self.y[..., places]

    def scores(self, weights: Array, compiled: bool = False) -> Array:
        """Xw in the units of X, for each row w of `weights`."""
        weights = np.ascontiguousarray(weights)
        blocks = (np.ascontiguousarray(X, dtype=np.float64) for _, X, _ in self.blocks())
        return np.concatenate([multiply(weights, X, compiled) for X in blocks], axis=1)

    def times(self, w: Array) -> Array:
        """Zw for each w along the last axis, with shape (..., rows)."""
        centre, w = self.scaling.centre, w * self.scaling.factor
        return np.concatenate([w @ (X - centre).T for _, X, _ in self.blocks()], axis=-1)

    def transposed_times(self, r: Array) -> Array:
        """Zᵀr for each r along the last axis, with shape (..., features)."""
        total = sum(r[..., part] @ (X - self.scaling.centre) for part, X, _ in self.blocks())
        return np.asarray(total * self.scaling.factor)

    def origin(self) -> Array:
        """A point amid the rows of [X, y]: the median of three of them."""
        three = np.array([0, self.count // 2, self.count - 1])
        if self.weights is not None:  # A row of little weight may lie anywhere.
            three = np.searchsorted(self.shares.cumsum(), [1 / 6, 1 / 2, 5 / 6])
        three, corners = self._places(three), np.empty((3, self.features + 1))
        corners[:, :-1], corners[:, -1] = self._dense(three), np.atleast_2d(self.y)[0, three]
        corners.sort(axis=0)
        return np.asarray(corners[1])

    @np.errstate(over="ignore", invalid="ignore")
    def summarise(self, compiled: bool, origin: Array | None = None) -> Summary:
        """One pass over the rows, by `compiled` loops if allowed and if they are the faster."""
        origin, size = self.origin() if origin is None else origin, self.features + 2
        plain = self.weights is None and self.X.dtype in PLAIN
        # Beyond 600 columns BLAS is the faster, and on a small table it makes no difference.
        if compiled and plain and size <= 600 and self.count * size * (size + 30) > 5e5:
            from .products import cross_products

            products = cross_products(self, origin)
        else:
            products = np.zeros((size, size))
            for part, X, y in self.blocks():
                block = np.empty((len(X), size), order="F" if np.isfortran(X) else "C")
                np.subtract(X, origin[:-1], out=block[:, :-2])
                block[:, -2], block[:, -1] = y - origin[-1], 1
                if self.weights is not None:
                    block *= np.sqrt(self.weights[self._places(part), None])
                products += block.T @ block
        check_squares(products.diagonal(), self.X)
        return Summary(origin, products)

    @cached_property
    @np.errstate(over="ignore", invalid="ignore")
    def centred(self) -> tuple[Moments, Array]:
        """The moments, and a copy of the columns less their means: (features + 1, rows)."""
        origin, columns = self.origin(), aligned(self.features + 2, self.count)
        if self.compiled and columns.size > 5e4 and self.X.dtype in PLAIN:
            from .products import centre

            mean, variance = centre(self, origin, columns)
        else:
            own = columns[:-1]
            for part, X, y in self.blocks():
                np.subtract(X.T, origin[:-1, None], out=own[:-1, part])
                own[-1, part] = np.atleast_2d(y)[0] - origin[-1]
            shift = np.einsum("ij,j", own, self.shares)
            own -= shift[:, None]
            mean, variance = origin + shift, np.einsum("ij,ij,j->i", own, own, self.shares)
        check_squares(variance, self.X)
        return Moments(self.count, mean, variance), columns[:-1]

    @cached_property
    def moments(self) -> Moments:
        return self.centred[0] if self.summary is None else self.summary.moments()

    @cached_property
    def scaling(self) -> Scaling:
        if self._given is not None:
            return self._given
        both = self.moments.scaling(self.standardize, self.fit_intercept)
        return Scaling(both.centre[:-1], both.factor[:-1])

    @cached_property
    def spreads(self) -> tuple[Array, float]:
        """The root mean square of each column of Z, and of y less any intercept."""
        sizes = self.moments.deviation if self.fit_intercept else self.moments.magnitude
        return sizes[:-1] * self.scaling.factor, float(sizes[-1])

    def columns(self) -> "Columns":
        """A copy of Z, for compiled loops."""
        from .columns import Columns

        spreads = np.append(self.spreads[0], self.fit_intercept)
        factor, (moments, columns) = self.scaling.factor, self.centred
        del self.centred  # One copy is enough: it is made again if it is asked for.
        if not self.fit_intercept:
            columns += moments.mean[:, None]
        columns[:-1] *= factor[:, None]
        columns[-1] = self.fit_intercept
        return Columns(columns, spreads)

    def gram(self) -> tuple[Array, Array] | None:
        """ZᵀZ / n and Zᵀy / n, if the design has a summary."""
        if self.summary is None:
            return None
        mean, factor, moments = self.moments.mean, self.scaling.factor, self.summary.covariance()
        if not self.fit_intercept:
            moments = moments + mean[:, None] * mean
        scaled = moments[:-1] * factor[:, None]
        return scaled[:, :-1] * factor, scaled[:, -1]

    def unscaled(self) -> tuple[Array, Array]:
        """Columns C and a target t, not to be changed: n × squared loss = ‖(factor·w) C − t‖²."""
        moments, columns = self.centred
        if self.weights is not None:
            columns = columns * np.sqrt(self.count * self.shares)
        if not self.fit_intercept:
            columns = np.column_stack([columns, np.sqrt(self.count) * moments.mean])
        return columns[:-1], columns[-1]

    def root(self) -> tuple[Array, Array]:
        """A matrix A of at most d + 1 rows and a target t, with squared loss = ‖Aw − t‖².

        Unlike the Gram matrix, it does not square the condition number.
        """
        both = np.vstack(self.unscaled()).T
        if len(both) > self.features + 1:
            both = r_factor(both)
        both /= np.sqrt(self.count)
        return both[:, :-1] * self.scaling.factor, both[:, -1]

    def restore(self, w: Array, used: Indices | None = None) -> tuple[Array, Array]:
        """The weights and intercepts in the units of X, of least-squares fits to Z."""
        return self.scaling.restore(w, self.fit_intercept * self.moments.mean[-1], used)

    def squared_errors(self, weights: Array, intercepts: Array, compiled: bool) -> Array | None:
        """Each model's mean squared error, if it can be had without reading the rows."""
        return self.summary and self.summary.squared_errors(weights, intercepts, compiled)

    def _dense(self, places: Any) -> NDArray[Any]:
        return np.asarray(self.X[places])

    def _own(self, values: Array) -> Array:
        return values if self.rows is None else values.take(self.rows, axis=-1)

    def _places(self, rows: Any) -> Any:
        return rows if self.rows is None else self.rows[rows]


def aligned(rows: int, length: int) -> Array:
    """An empty matrix that starts on a cache line, which vector instructions read fastest."""
    flat = np.empty(rows * length + 8)
    return flat[-flat.ctypes.data % 64 // 8 :][: rows * length].reshape(rows, length)


def r_factor(matrix: Array) -> Array:
    """R of the QR factorisation: few rows, with the same products of columns as `matrix`."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))
