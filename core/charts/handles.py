"""What a visitor may take hold of on a chart."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

FEWEST_POINTS, MOST_POINTS = 3, 150


@dataclass(frozen=True)
class Handle:
    """A place that stands for some settings, such as the start of a descent."""

    name: str
    x: float
    y: float
    sets: Callable[[float, float], Mapping[str, object]]
    """The settings, by their keys in a link, that put it at another x and y."""
    along: Literal["x", "y", "xy"] = "xy"


@dataclass(frozen=True)
class Board:
    """Where data points may be put. With `classes`, each has a class's number after its x and y."""

    x: tuple[float, float]
    y: tuple[float, float]
    classes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class DataPoints:
    """Points that can be dragged, added and removed. A layer of the chart draws them."""

    board: Board
    rows: ArrayLike
