"""Judge an answer: find the variant of the model that returns the same numbers."""

import secrets
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from html import escape
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checks import InputError, check_count
from ..descent import Trace
from ..stopping import Status
from .calling import failure, quietly, watched
from .descents import Bowl
from .exercise import Answer, Exercise, Reading, written
from .tasks import chosen

if TYPE_CHECKING:
    from ..charts.plot_altair import AltairChart

MOST_MISTAKES = 2
"""The most that are looked for in one answer."""


class Verdict(IntEnum):
    """From worst to best."""

    ABSENT = 0
    UNWRITTEN = 1
    WRONG = 2
    PASSED = 3


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    name: str
    verdict: Verdict
    message: str
    seed: int
    """`check` draws the same problems again from it."""
    runs: Mapping[str, Trace] = field(default_factory=dict)
    """A wrong optimizer's run and the right one, on `bowl`."""
    bowl: Bowl | None = None
    step: int = 0
    """The first at which they differ."""

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.name}: {'Wrong. ' * (self.verdict is Verdict.WRONG)}{self.message}"

    def chart(self) -> "AltairChart":
        """Both runs, if there are `runs`."""
        from ..charts.plot_altair import as_altair
        from ..charts.plot_runs import parting

        if not self.bowl:
            raise InputError("Only a wrong optimizer has runs to draw.")
        return as_altair(parting(self.runs, self.bowl, self.step))

    def _repr_html_(self) -> str:
        sign, colour = ("✓", "#009e73") if self.passed else ("✗", "#d55e00")
        html = f'<p><b style="color: {colour}">{sign}</b> {escape(repr(self))}</p>'
        if self.runs:  # As an image, which shows with no network and in a saved notebook.
            from ..charts.plot_altair import png

            image = b64encode(png(self.chart())).decode()
            html += f'<img alt="Your run and the right one" src="data:image/png;base64,{image}">'
        return html


def seed_or_fresh(seed: int | None) -> int:
    return secrets.randbelow(10**6) if seed is None else check_count("seed", seed, at_least=0)


def check(name: str, answer: Answer, seed: int | None = None) -> Result:
    """Try `answer` on fresh problems, or on those of `seed`."""
    (exercise,) = chosen([name])
    if not callable(answer):
        raise InputError(f"Pass the function itself, as in check({name!r}, {name}).")
    with quietly():
        return _judge(exercise, answer, seed_or_fresh(seed))


def _judge(exercise: Exercise, answer: Answer, seed: int) -> Result:
    def trial(function: Answer) -> Iterator[Reading]:
        return exercise.trial(function, np.random.default_rng(seed))

    def wrong(message: str, *drawing: Any) -> Result:
        return Result(exercise.name, Verdict.WRONG, message, seed, *drawing)

    rehearsal, _ = _read(islice(trial(answer), 1))  # Imports happen now, unwatched.
    readings, error = _read(trial(watched(answer)))
    if isinstance(error, NotImplementedError):
        return Result(exercise.name, Verdict.UNWRITTEN, "Not written yet.", seed)
    # The answer is held against the right formulation that it follows for longest.
    rights = [[*trial(variant)] for _, variant in exercise.variants(0)]
    models = max(rights, key=lambda models: _agreement(readings, models))
    at = _agreement(readings, models)
    if at == len(readings) and not error:
        return Result(exercise.name, Verdict.PASSED, "Passed.", seed)
    if rehearsal and readings and not _agreement(rehearsal, readings):
        return wrong(
            "The same call returns something else the second time. Keep no state outside it."
        )

    def mistakes(explains: Callable[[Iterator[Reading]], bool]) -> str:
        sizes = range(1, MOST_MISTAKES + 1)
        variants = (variant for size in sizes for variant in exercise.variants(size))
        return next((words for words, variant in variants if explains(trial(variant))), "")

    def agrees(model: Iterator[Reading]) -> bool:
        return _agreement(readings, model) == len(readings)

    def breaks_alike(model: Iterator[Reading]) -> bool:
        """Plain Python raises an ArithmeticError where NumPy returns nan."""
        return agrees(model) and not all(np.isfinite(r.value).all() for r in islice(model, 1))

    if error and at == len(readings):
        known = mistakes(breaks_alike) if isinstance(error, ArithmeticError) else ""
        return wrong(known or failure(error))
    yours, right = readings[at], models[at]
    message = mistakes(agrees) or (
        f"The first difference: {yours.name} is {written(yours.value)}, but should be "
        f"{written(right.value)}."
    )
    if not (bowl := yours.bowl):
        return wrong(message)
    runs = {"Right": _trace(bowl, models), "Yours": _trace(bowl, readings)}
    return wrong(message, runs, bowl, sum(reading.bowl is bowl for reading in readings[: at + 1]))


def _read(trial: Iterator[Reading]) -> tuple[list[Reading], BaseException | None]:
    """The readings, and any error that cut them short."""
    readings = []
    try:
        for reading in trial:
            readings.append(reading)
    except (Exception, SystemExit) as error:
        return readings, error
    return readings, None


def _agreement(readings: Iterable[Reading], models: Iterable[Reading]) -> int:
    """How many readings agree before one does not."""
    return sum(takewhile(bool, map(Reading.agrees, readings, models)))


def _trace(bowl: Bowl, readings: Iterable[Reading]) -> Trace:
    """The run on `bowl`, as far as its numbers are finite."""
    weights = np.array([bowl.start, *(each.value for each in readings if each.bowl is bowl)])
    losses = np.asarray(bowl.value(weights.T))
    sound = np.logical_and.accumulate(np.isfinite(losses))
    return Trace(weights[sound], losses[sound], Status.MAX_STEPS if sound[-1] else Status.DIVERGED)
