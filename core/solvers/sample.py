import numpy as np

from ..checks import EPS, Array, Flags
from ..data import as_table as as_table
from ..data import check_squares as check_squares


def varying(mean: Array, deviation: Array) -> tuple[Flags, Array]:
    magnitude = np.hypot(deviation, mean)
    return deviation > 2 * EPS * magnitude, magnitude
