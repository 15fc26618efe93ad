"""Examples with a number as their target, and the same examples with a class as their target."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, check_number
from ..polynomials import Pairs, unzipped

STUDENTS: Pairs = (
    *((0.3, 3.0), (0.5, 4.6), (0.8, 3.6), (1.1, 5.9), (1.3, 4.5)),
    *((1.6, 6.8), (1.9, 5.8), (2.2, 8.2), (2.4, 7.1), (2.7, 8.9)),
)
"""Made-up students: hours of study a day, and the mark out of 10 in an exam."""


@dataclass(frozen=True)
class Settings:
    examples: Pairs = STUDENTS
    pass_mark: float = 5.0


@dataclass(frozen=True, eq=False)
class Targets:
    settings: Settings
    hours: Array
    marks: Array
    passed: NDArray[np.bool_]


def run(settings: Settings) -> Targets:
    hours, marks = unzipped(settings.examples)
    return Targets(settings, hours, marks, marks >= check_number("pass_mark", settings.pass_mark))
