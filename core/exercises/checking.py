"""Judge an answer: find the variant of the model that returns the same numbers."""

import secrets
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from html import escape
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
    def trial(function: Answer) -> Any:
        return exercise.trial(function, np.random.default_rng(seed))

    def explains(variant: Answer) -> bool:
        models = trial(variant)
        if not all(reading.agrees(next(models)) for reading in readings):
            return False
        if not error:
            return True
        # Plain Python raises an error where NumPy returns nan.
        model = next(models, None) if isinstance(error, ArithmeticError) else None
        return model is not None and not np.isfinite(model.value).all()

    rehearsal = None
    with suppress(Exception, SystemExit):  # Any imports happen now, and are not taken for calls.
        rehearsal = next(trial(answer))
    readings: list[Reading] = []
    error: BaseException | None = None
    try:
        for reading in trial(watched(answer)):
            readings.append(reading)  # Those before an error are kept.
    except NotImplementedError:
        return Result(exercise.name, Verdict.UNWRITTEN, "Not written yet.", seed)
    except (Exception, SystemExit) as raised:
        error = raised

    if any(explains(variant) for _, variant in exercise.variants(0)):
        return Result(exercise.name, Verdict.PASSED, "Passed.", seed)
    known = (
        words
        for mistakes in range(1, MOST_MISTAKES + 1)
        for words, variant in exercise.variants(mistakes)
        if explains(variant)
    )
    if rehearsal and readings and not rehearsal.agrees(readings[0]):
        message = "The same call returns something else the second time. Keep no state outside it."
        return Result(exercise.name, Verdict.WRONG, message, seed)
    message = next(known, failure(error) if error else "")
    if error:
        return Result(exercise.name, Verdict.WRONG, message, seed)

    # The answer is compared with the right formulation that it follows for longest.
    models = max(
        (list(trial(variant)) for _, variant in exercise.variants(0)),
        key=lambda models: _first_difference(readings, models),
    )
    at = _first_difference(readings, models)
    yours, right = readings[at], models[at]
    message = message or (
        f"The first difference: {yours.name} is {written(yours.value)}, but should be "
        f"{written(right.value)}."
    )
    if not (bowl := yours.bowl):
        return Result(exercise.name, Verdict.WRONG, message, seed)
    on_bowl = [i for i, reading in enumerate(readings) if reading.bowl is bowl]
    runs = {
        name: _trace(bowl, [each[i] for i in on_bowl])
        for name, each in (("Right", models), ("Yours", readings))
    }
    return Result(exercise.name, Verdict.WRONG, message, seed, runs, bowl, on_bowl.index(at) + 1)


def _first_difference(readings: Sequence[Reading], models: Sequence[Reading]) -> int:
    return [*map(Reading.agrees, readings, models)].index(False)


def _trace(bowl: Bowl, steps: Sequence[Reading]) -> Trace:
    """The run, as far as its numbers are finite."""
    weights = np.array([bowl.start, *(step.value for step in steps)])
    losses = np.asarray(bowl.value(weights.T))
    sound = np.logical_and.accumulate(np.isfinite(losses))
    return Trace(weights[sound], losses[sound], Status.MAX_STEPS if sound[-1] else Status.DIVERGED)
