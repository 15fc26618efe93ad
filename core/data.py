"""The caller's numbers, checked and turned into arrays. They are never changed."""

from contextlib import suppress
from typing import Any

import numpy as np

from .checks import Array, InputError


def check_unmasked(name: str, values: Any) -> None:
    """NumPy's conversions drop a mask, and would fit the numbers that it hides."""
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Fill them in, or drop their rows.")


def as_floats(name: str, values: Any, ndim: int) -> Array:
    """Return `values` as finite float64 numbers with `ndim` axes, copied only if need be."""
    check_unmasked(name, values)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers only, none missing: {error}.") from None
    if array.ndim != ndim or array.size == 0:
        wanted = "a table of rows and columns" if ndim == 2 else "a flat list of numbers"
        raise InputError(f"{name} must be {wanted}, not empty, but its shape is {array.shape}.")
    if not np.isfinite(array).all():
        place = ", ".join(str(i) for i in np.argwhere(~np.isfinite(array))[0])
        raise InputError(f"{name}[{place}] is NaN or infinite. Fill it in or drop it.")
    return array


def as_row_values(name: str, values: Any, rows: int) -> Array:
    """Return one finite number for each row."""
    array = as_floats(name, values, ndim=1)
    if len(array) != rows:
        raise InputError(f"X has {rows} rows but {name} has {len(array)}. They must match.")
    return array


def as_weights(sample_weight: Any, rows: int) -> Array | None:
    """Return the rows' weights, or None if there are none. One number stands for every row."""
    if sample_weight is None:
        return None
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = as_row_values("sample_weight", given, rows)
    check_not_negative("sample_weight", weights)
    if not weights.any():
        raise InputError("sample_weight is zero for every row. Give some row a weight above zero.")
    return weights


def as_offset(offset: Any, shape: tuple[int, ...]) -> Array:
    """Return an offset for scores of this shape: (rows,), or (classes, rows)."""
    if len(shape) == 1:
        return as_row_values("offset", offset, shape[0])
    if np.shape(offset) != shape[::-1]:
        raise InputError(
            f"offset needs a row for each row of X and a column for each class: {shape[::-1]}. "
            f"Its shape is {np.shape(offset)}."
        )
    return np.ascontiguousarray(as_floats("offset", offset, ndim=2).T)


def check_not_negative(name: str, values: Array) -> None:
    if values[place := values.argmin()] < 0:
        raise InputError(f"{name}[{place}] is {values[place]:g}, but none may be negative.")


def is_sparse(X: Any) -> bool:
    return hasattr(type(X), "tocsr")


def as_sparse(X: Any) -> Any:
    """Return any SciPy sparse matrix as a CSR array of finite float64 numbers, each cell once."""
    from scipy.sparse import csr_array

    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"X must be a table of rows and columns, but its shape is {X.shape}.")
    if X.dtype.kind not in "fiub":
        raise InputError(f"X must hold real numbers only, but its type is {X.dtype}.")
    table = csr_array(X, dtype=np.float64)
    if not table.has_canonical_format:
        table = table.copy()
        table.sum_duplicates()
    if not (finite := np.isfinite(table.data)).all():
        cell = finite.argmin()
        place = f"{np.searchsorted(table.indptr, cell, side='right') - 1}, {table.indices[cell]}"
        raise InputError(f"X[{place}] is NaN or infinite. Fill it in or drop it.")
    return table


def as_table(X: Any) -> Any:
    """Return X as a matrix of numbers. A dense one is not read: its moments reveal any NaN."""
    check_unmasked("X", X)
    if is_sparse(X):
        return as_sparse(X)
    with suppress(TypeError, ValueError):
        table = np.asarray(X)
        if table.dtype.kind in "fiub" and table.ndim == 2 and table.size:
            return table
    return as_floats("X", X, ndim=2)


def column_names(X: Any) -> tuple[Any, ...] | None:
    """A DataFrame's column names. The numbers that pandas gives to nameless columns are none."""
    names = tuple(getattr(X, "columns", ()))
    return names if any(isinstance(name, str) for name in names) else None


def by_name(X: Any, columns: tuple[Any, ...] | None) -> Any:
    """A DataFrame with its columns in the order of those that a model was fitted to."""
    if not columns or not (names := column_names(X)) or names == columns:
        return X
    if missing := sorted(set(columns) - set(names)):
        raise InputError(f"X lacks columns that the model was fitted to: {missing[:5]}.")
    return X[list(columns)]


def check_squares(squares: Array, X: Any = None) -> None:
    """Name the cause, if the columns' sums of squares are not all finite."""
    if not np.isfinite(squares).all():
        if X is not None:
            as_floats("X", X, ndim=2)
        raise InputError("X or y has numbers too large to square. Rescale them below 1e150.")
