"""The rows of a dense or sparse matrix, in one form that compiled loops can read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, Indices
from ...compiling import FAST, kernel
from ...data import is_sparse


class Lines(NamedTuple):
    """Line i is `data[starts[i]:starts[i + 1]]`, at `places`. A dense matrix needs no places."""

    data: Array
    places: NDArray[np.uint32]
    starts: Indices

    @classmethod
    def of(cls, matrix: Any) -> "Lines":
        if is_sparse(matrix):
            matrix = matrix.tocsr()
            return cls(matrix.data, matrix.indices.astype(np.uint32), matrix.indptr.astype(np.intp))
        starts = matrix.shape[1] * np.arange(len(matrix) + 1)
        return cls(np.ascontiguousarray(matrix).ravel(), np.empty(0, np.uint32), starts)


@kernel(fastmath=FAST, inline=True, allocates=False)
def dot_line(lines: Lines, i: int, vector: Array) -> float:
    first, last, total = np.uintp(lines.starts[i]), np.uintp(lines.starts[i + 1]), 0.0
    if len(lines.places):
        for k in range(first, last):
            total += lines.data[k] * vector[lines.places[k]]
    else:
        for k in range(last - first):
            total += lines.data[first + k] * vector[k]
    return total


@kernel(fastmath=FAST, inline=True, allocates=False)
def add_line(lines: Lines, i: int, times: float, vector: Array) -> None:
    first, last = np.uintp(lines.starts[i]), np.uintp(lines.starts[i + 1])
    if len(lines.places):
        for k in range(first, last):
            vector[lines.places[k]] += times * lines.data[k]
    else:
        for k in range(last - first):
            vector[k] += times * lines.data[first + k]
