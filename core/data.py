"""The caller's numbers, checked and turned into arrays. They are never changed."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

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


def as_table(X: Any) -> NDArray[Any]:
    """Return X as a matrix of numbers, without a pass over it. Its moments reveal any NaN."""
    check_unmasked("X", X)
    if hasattr(type(X), "tocsr"):
        raise InputError("X is a sparse matrix, and the solvers are dense. Pass X.toarray().")
    with suppress(TypeError, ValueError):
        table = np.asarray(X)
        if table.dtype.kind in "fiub" and table.ndim == 2 and table.size:
            return table
    return as_floats("X", X, ndim=2)


def column_names(X: Any) -> tuple[Any, ...] | None:
    """A DataFrame's column names. The numbers that pandas gives to nameless columns are none."""
    names = tuple(getattr(X, "columns", ()))
    return names if any(isinstance(name, str) for name in names) else None


def check_squares(squares: Array, X: Any = None) -> None:
    """Name the cause, if the columns' sums of squares are not all finite."""
    if not np.isfinite(squares).all():
        if X is not None:
            as_floats("X", X, ndim=2)
        raise InputError("X or y has numbers too large to square. Rescale them below 1e150.")
