"""What an exercise is made of: a task, a trial, a model answer and the ways to vary it."""

import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checks import Array

if TYPE_CHECKING:
    from .descents import Bowl

TOLERANCE = 1e-4
"""Wide enough for float32 and for either place of ε. A mistake moves some number much further."""

Answer = Callable[..., Any]
Options = Mapping[str, Any]


class Wrong(Exception):
    """What is wrong with an answer, where that is plain without the model's numbers."""


@dataclass(frozen=True, eq=False)
class Reading:
    """Numbers that an answer returned."""

    name: str
    value: Array
    bowl: "Bowl | None" = None
    """Where the run took place, if this is one of its steps."""

    def agrees(self, model: "Reading") -> bool:
        finite = np.isfinite(model.value)
        if (np.isfinite(self.value) != finite).any():
            return False
        ours, theirs = self.value[finite], model.value[finite]
        return bool((abs(ours - theirs) <= TOLERANCE * abs(theirs).max(initial=1)).all())


@dataclass(frozen=True, eq=False)
class Exercise:
    name: str
    parameters: str
    task: str
    trial: Callable[[Answer, np.random.Generator], Iterator[Reading]]
    """Draws problems, and reads what an answer makes of them."""
    model: Answer
    """A right answer. Its keyword options turn it into the other right ones and the wrong ones."""
    mistakes: Mapping[str, Options] = field(default_factory=dict)
    """What to tell the student, and the options with which the model goes wrong in that way."""
    also_right: Sequence[Options] = ()

    def variants(self, mistakes: int) -> Iterator[tuple[str, Answer]]:
        """Each right formulation with so many of the mistakes in it, and the words for them."""
        for made in combinations(self.mistakes, mistakes):
            options = [pair for words in made for pair in self.mistakes[words].items()]
            if len(dict(options)) == len(options):  # Else one mistake would undo another.
                for form in {}, *self.also_right:
                    yield " ".join(made), partial(self.model, **{**form, **dict(options)})


def numbers(value: Any, size: int, what: str) -> Array:
    """`value` as a vector. A list or a column will do."""
    try:
        array = np.array(value)
    except (ValueError, TypeError):
        array = np.array(None)
    if array.dtype.kind in "fiu" and array.size == size:
        return array.astype(np.float64).ravel()
    wanted = f"{size} numbers" if size > 1 else "one number"
    raise Wrong(f"It should return {what} as {wanted}, but it returns {described(value)}.")


def pair(value: Any, what: str) -> tuple[Any, Any]:
    if isinstance(value, tuple | list) and len(value) == 2:
        return value[0], value[1]
    raise Wrong(f"It should return {what}, but it returns {described(value)}.")


def described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of length {len(value)}"
    return reprlib.repr(value)


def written(values: Array) -> str:
    text = ", ".join(f"{value + 0.0:.6g}" for value in values.tolist())
    return text if len(values) == 1 else f"[{text}]"
