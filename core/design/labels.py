"""From the caller's y to the targets that a loss takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, Indices, InputError
from ..data import as_floats, check_unmasked
from ..losses import Loss

MAX_CLASSES = 1000


def as_classes(y: Any) -> tuple[NDArray[Any], Indices]:
    """Return the sorted class labels, and each row's position among them."""
    check_unmasked("y", y)
    labels = np.asarray(y)
    if labels.ndim != 1:
        raise InputError(f"y must be a flat list of labels, but its shape is {labels.shape}.")
    if labels.dtype.kind in "fiub" and labels.size:  # Two numbers need no sorting.
        low, high = labels.min(), labels.max()
        if np.logical_xor(labels == low, labels == high).all():
            return np.array([low, high]), (labels == high).astype(np.intp)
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


def codes_among(
    y: NDArray[Any],
    classes: NDArray[Any],
    mend: str = "Name every class in the first call of partial_fit.",
) -> Indices:
    """Each row's position among sorted `classes` that were settled before."""
    strange = y[~np.isin(y, classes)]
    if len(strange):
        raise InputError(
            f"y has the label {strange.tolist()[0]!r}, which is not in {classes.tolist()}. {mend}"
        )
    return np.searchsorted(classes, y)


def check_classes(classes: NDArray[Any], rows: int) -> None:
    """Refuse a quantity that was passed for labels, before each value gets weights of its own."""
    count, mend = len(classes), "If it is a quantity, use a Regressor or the squared loss."
    if count > min(20, max(2, rows / 2)) and classes.dtype.kind == "f" and (classes % 1).any():
        raise InputError(f"Unknown label type: y is continuous, with {count:,} values. {mend}")
    if count > MAX_CLASSES:
        raise InputError(f"y has {count:,} classes, and the limit is {MAX_CLASSES:,}. {mend}")


def as_targets(y: Any, loss: Loss, rows: int) -> tuple[Array, NDArray[Any] | None]:
    """Return `y` in the form that `loss` takes, and the sorted labels if it is a class loss."""
    classes = None
    if loss.classifies:
        classes, codes = as_classes(y)
        if loss.multiclass:
            check_classes(classes, rows)
        elif len(classes) > 2:
            raise InputError(
                f"{type(loss).__name__} separates two classes, but y has {len(classes)}. "
                "Use CrossEntropy()."
            )
        targets = loss.encode(codes, len(classes))
    else:
        targets = as_floats("y", y, ndim=1)
        loss.check_targets(targets)
    if targets.shape[-1] != rows:
        raise InputError(f"X has {rows} rows but y has {targets.shape[-1]}. They must match.")
    return targets, classes


def weighted_targets(
    y: Any, loss: Loss, rows: int, weights: Array | None
) -> tuple[Array, NDArray[Any] | None]:
    """The same, as if rows of weight 0 were not there. They get another row's target."""
    if weights is None or weights.all() or np.shape(y) != (rows,):
        return as_targets(y, loss, rows)
    check_unmasked("y", y)
    places = np.where(weights > 0, np.arange(rows), weights.argmax())
    given = [y[i] for i in places] if isinstance(y, list) else np.asarray(y)[places]
    return as_targets(given, loss, rows)


def class_codes(targets: Array) -> Indices:
    """Each row's position among the classes: the inverse of `Loss.encode`."""
    codes: Indices = targets.argmax(axis=0) if targets.ndim == 2 else 1 * (targets > 0)
    return codes
