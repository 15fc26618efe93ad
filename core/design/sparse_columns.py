"""Sparse columns. They are stored uncentred, and each product corrects for that."""

from typing import Any

import numpy as np

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from .columns import Columns
from .matrix import BLOCK_CELLS
from .products import mirror
from .scaling import Scaling


class SparseColumns(Columns):
    """The columns (x − centre) · factor of a CSR matrix, and the intercept's."""

    def __init__(self, table: Any, scaling: Scaling, spreads: Array) -> None:
        self.spreads, self.rows = spreads, table.shape[0]
        by_columns, ones = table.tocsc(), self.rows * int(spreads[-1])
        self.starts = np.append(by_columns.indptr, table.nnz + ones).astype(np.intp)
        self.sizes = np.diff(self.starts)
        self.data = np.repeat(np.append(scaling.factor, 1.0), self.sizes)
        self.data[: table.nnz] *= by_columns.data
        index = [by_columns.indices, np.arange(ones)]  # Unsigned, it needs no test for x[-1].
        self.index: Any = np.concatenate(index, dtype=np.uint32, casting="unsafe")
        self.centres = np.append(scaling.centre * scaling.factor, 0.0)
        self._cells = self.data, self.index, self.starts

    def products(self, vectors: Array, features: Indices) -> Array:
        fours = np.zeros((-(-len(vectors) // 4), self.rows, 4))
        for i, vector in enumerate(vectors):
            fours[i // 4, :, i % 4] = vector
        out, sums = np.empty((4 * len(fours), len(features))), np.zeros(4 * len(fours))
        sums[: len(vectors)] = vectors.sum(axis=1)
        _products(*self._cells, self.centres, features, fours, sums, out)
        return out[: len(vectors)]

    def bounds(self, shares: Array, rms: float, peak: float, mean: float) -> Array:
        """A column meets the vector only in its filled cells, and by its centre."""
        mean_size = np.sqrt(self.sizes * shares.max() * (self.spreads**2 + self.centres**2))
        by_cells: Array = mean_size * peak + np.abs(self.centres) * mean
        return np.asarray(np.minimum(self.spreads * rms, by_cells))

    def gradient(self, slopes: Array, features: Indices, classes: Indices) -> Array:
        out = np.empty(len(features))
        _dots(*self._cells, self.centres, features, classes, slopes, np.zeros(len(slopes)), out)
        return out

    def add(self, w: Array, features: Indices, out: Array) -> None:
        _add(*self._cells, self.centres, features, w, out)

    def gram(self, roots: Array, features: Indices, classes: Indices) -> Array:
        return mirror(self._upper_rows(roots, features, classes, len(features)), len(features))

    def last_rows(self, shares: Array, features: Indices, count: int) -> Array:
        backwards = features[::-1].copy()
        rows = self._upper_rows(np.sqrt(shares)[None], backwards, 0 * features, count)
        rows[:, :count] = mirror(rows, count)
        return rows[::-1, ::-1]

    def _upper_rows(self, roots: Array, features: Indices, classes: Indices, count: int) -> Array:
        """The upper triangle of a Gram matrix's first rows. Only one row's filled cells meet."""
        # With weights h, Σh (x − a)(y − b) = Σhxy − a Σh (y − b/2) − b Σh (x − a/2).
        centres, sums = self.centres[features], np.empty((len(roots), len(features)))
        for k, root in enumerate(roots):
            pairs = root * roots
            sums[k] = self.gradient(pairs, features, classes) + centres * pairs.sum(1)[classes] / 2
        _centring(centres, sums, classes, out := np.empty((count, len(features))))
        ends, places = (
            np.zeros(self.rows + 1, np.intp),
            np.empty(self.sizes[features].sum(), np.uint32),
        )
        _by_rows(
            *self._cells, features, classes, roots, values := np.empty(len(places)), places, ends
        )
        add_row_products(values, places, ends, out)
        return out

    @property
    def acts_sparse(self) -> bool:
        """A small table takes the very steps of its dense form."""
        return bool(self.rows * len(self) > BLOCK_CELLS)

    def costs(self, features: Indices) -> tuple[float, float]:
        if not self.acts_sparse:
            return super().costs(features)
        cells, size = float(self.sizes[features].sum()), len(features)
        return 0.9 * cells + 10 * size, (8 + 0.7 * cells / self.rows) * cells + 2 * size**2


@kernel(fastmath=FAST, allocates=False)
def add_row_products(values: Array, places: Any, starts: Indices, out: Array) -> None:
    """Add the upper triangle of AᵀA to the rows that `out` has. A is CSR, with sorted rows."""
    for i in range(len(starts) - 1):
        for a in range(starts[i], starts[i + 1]):
            x, j = values[a], places[a]
            if j >= len(out):
                break
            for b in range(np.uintp(a), np.uintp(starts[i + 1])):
                out[j, places[b]] += x * values[b]


@kernel(allocates=False)
def _centring(centres: Array, sums: Array, classes: Indices, out: Array) -> None:
    for a in range(len(out)):
        for b in range(a, len(centres)):
            out[a, b] = -centres[a] * sums[classes[a], b] - centres[b] * sums[classes[b], a]


@kernel(allocates=False)
def _by_rows(
    data: Array, index: Any, starts: Indices, features: Indices, classes: Indices, roots: Array,
    values: Array, places: Any, ends: Indices,
) -> None:  # fmt: skip
    """Write the variables' columns, times `roots`, as a CSR matrix. It is a counting sort."""
    for j in features:
        for cell in range(starts[j], starts[j + 1]):
            ends[index[cell]] += 1
    for i in range(1, len(ends)):
        ends[i] += ends[i - 1]
    for v in range(len(features) - 1, -1, -1):
        for cell in range(starts[features[v]], starts[features[v] + 1]):
            i = index[cell]
            ends[i] -= 1
            values[ends[i]], places[ends[i]] = data[cell] * roots[classes[v], i], v


@kernel(fastmath=FAST, allocates=False)
def _products(
    data: Array, index: Any, starts: Indices, centres: Array, features: Indices,
    fours: Array, sums: Array, out: Array,
) -> None:  # fmt: skip
    """The vectors lie side by side in fours, so that one load from memory serves four."""
    for group in range(len(fours)):
        k = 4 * group
        for v in range(len(features)):
            j = features[v]
            a, b = -centres[j] * sums[k], -centres[j] * sums[k + 1]
            c, d = -centres[j] * sums[k + 2], -centres[j] * sums[k + 3]
            for cell in range(np.uintp(starts[j]), np.uintp(starts[j + 1])):
                x, i = data[cell], index[cell]
                a, b = a + x * fours[group, i, 0], b + x * fours[group, i, 1]
                c, d = c + x * fours[group, i, 2], d + x * fours[group, i, 3]
            out[k, v], out[k + 1, v], out[k + 2, v], out[k + 3, v] = a, b, c, d


@kernel(fastmath=FAST, allocates=False)
def _dots(
    data: Array, index: Any, starts: Indices, centres: Array, features: Indices, classes: Indices,
    slopes: Array, sums: Array, out: Array,
) -> None:  # fmt: skip
    for k in range(len(slopes)):
        total = 0.0
        for i in range(slopes.shape[1]):
            total += slopes[k, i]
        sums[k] = total
    for v in range(len(features)):
        j, k = features[v], classes[v]
        total = -centres[j] * sums[k]
        for cell in range(np.uintp(starts[j]), np.uintp(starts[j + 1])):
            total += data[cell] * slopes[k, index[cell]]
        out[v] = total


@kernel(fastmath=FAST, allocates=False)
def _add(
    data: Array, index: Any, starts: Indices, centres: Array, features: Indices, w: Array,
    out: Array,
) -> None:  # fmt: skip
    shift = 0.0
    for v in range(len(features)):
        j, weight = features[v], w[v]
        if weight != 0:
            shift += weight * centres[j]
            for cell in range(np.uintp(starts[j]), np.uintp(starts[j + 1])):
                out[index[cell]] += weight * data[cell]
    for i in range(len(out)):
        out[i] -= shift
