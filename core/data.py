"""The caller's rows and targets, checked and turned into arrays. They are never changed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .checks import Array, InputError
from .losses import CrossEntropy, Loss, MarginLoss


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


def as_classes(y: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted class labels, and each row's position among them."""
    check_unmasked("y", y)
    labels = np.asarray(y)
    if labels.ndim != 1:
        raise InputError(f"y must be a flat list of labels, but its shape is {labels.shape}.")
    try:
        classes, codes = np.unique(labels, return_inverse=True)
        # NumPy turns the NaN in a list of words into the word "nan", so look at the list itself.
        given = y if isinstance(y, list | tuple) else classes
        missing = any(label is None or label != label for label in given)
    except TypeError:
        missing = True
    if missing:
        raise InputError("y has NaN, missing or mixed kinds of labels. Drop or relabel those rows.")
    if len(classes) < 2:
        raise InputError("y has only one class. A classifier needs rows of two or more.")
    return classes, codes


def as_targets(y: Any, loss: Loss, rows: int) -> tuple[Array, NDArray[Any] | None]:
    """Return `y` in the form that `loss` takes, and the class labels if it is a class loss.

    That is numbers for regression, ±1 for a margin loss (the larger label is +1), and one-hot
    columns of shape (classes, rows) for cross-entropy.
    """
    classes = None
    if isinstance(loss, CrossEntropy):
        classes, codes = as_classes(y)
        targets = (np.arange(len(classes))[:, None] == codes).astype(np.float64)
    elif isinstance(loss, MarginLoss):
        classes, codes = as_classes(y)
        if len(classes) > 2:
            raise InputError(
                f"{type(loss).__name__} separates two classes, but y has {len(classes)}. "
                "Use CrossEntropy()."
            )
        targets = 2.0 * codes - 1.0
    else:
        targets = as_floats("y", y, ndim=1)
    if targets.shape[-1] != rows:
        raise InputError(f"X has {rows} rows but y has {targets.shape[-1]}. They must match.")
    return targets, classes
