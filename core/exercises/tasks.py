"""Every exercise, in the order of the course."""

from collections.abc import Sequence

from ..checks import InputError
from ..wording import listed
from .descents import DESCENTS
from .exercise import Exercise
from .folds import K_FOLD
from .formulas import GRADIENTS, RIDGE, SOFT_THRESHOLD, SOFTMAX

EXERCISES = {
    exercise.name: exercise
    for exercise in (*GRADIENTS, *DESCENTS, K_FOLD, RIDGE, SOFT_THRESHOLD, SOFTMAX)
}


def chosen(names: Sequence[str]) -> list[Exercise]:
    """The exercises with these names, or all of them if there are no names."""
    for name in names:
        if not isinstance(name, str) or name not in EXERCISES:
            raise InputError(f"There is no exercise {name!r}. There are {listed([*EXERCISES])}.")
    return [EXERCISES[name] for name in dict.fromkeys(names or EXERCISES)]
