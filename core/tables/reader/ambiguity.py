"""Cells that can be read in two ways, such as 1,234 and 01/02/2024."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...checks import Indices
from .grid import Mask


@dataclass(frozen=True)
class Readings:
    """A column's values by each of two conventions, with NaN or NaT where a cell does not fit.

    The conventions are named as the option names them: "." and ",", or True and False.
    """

    values: dict[Any, NDArray[Any]]
    proven: frozenset[Any]
    """The conventions that some cell needs: 0,5 needs the comma, and 31/01/2024 the day first."""
    doubtful: Indices
    """The cells that fit both, with different values."""

    @classmethod
    def compare(cls, values: dict[Any, NDArray[Any]]) -> "Readings":
        (one, first), (other, second) = values.items()
        fits_one, fits_other = ~np.isnan(first), ~np.isnan(second)
        needs = {one: fits_one & ~fits_other, other: fits_other & ~fits_one}
        proven = frozenset(convention for convention, cells in needs.items() if cells.any())
        return cls(values, proven, np.flatnonzero(fits_one & fits_other & (first != second)))

    @classmethod
    def certain(cls, values: NDArray[Any], *proven: object) -> "Readings":
        return cls({None: values}, frozenset(proven), np.empty(0, np.intp))

    def unread(self) -> Mask:
        """The cells that fit neither convention."""
        return np.asarray(np.isnan(self.by(None)))

    def by(self, convention: object) -> NDArray[Any]:
        """The values by one convention, and by the other in the cells that need it."""
        best, *rest = (
            self.values[key] for key in sorted(self.values, key=lambda k: k != convention)
        )
        return np.where(np.isnan(best), rest[0], best) if rest else best
