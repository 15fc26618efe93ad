"""What an estimator learns from, once it is checked."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..checks import Array


class Target(NamedTuple):
    """The y of one fit, in the form that the loss takes. One class against the rest has many."""

    y: Array
    offset: Array | None
    """In the shape of y."""
    title: str = ""
    """What to put before a warning about this fit."""


class Data(NamedTuple):
    """The checked arguments of a fit. `y` is as it came, and `weights` include any class's."""

    X: Any
    y: NDArray[Any]
    weights: Array | None
    targets: list[Target]
