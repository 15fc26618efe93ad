"""Predict, then run: the learner commits to an answer, and the run decides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import streamlit as st

from . import controls
from .controls import Preset

Result = TypeVar("Result")


@dataclass(frozen=True)
class Prediction(Generic[Result]):
    question: str
    choices: Sequence[str]
    answer: str
    """The choice that the lesson means to teach. A test holds it against `outcome`."""
    preset: Preset
    outcome: Callable[[Result], str]
    """The choice that came true in the preset's run."""
    explanation: Callable[[Result], str]
    """Why, in that run's numbers."""


def ask_predictions(
    predictions: Sequence[Prediction[Result]], run: Callable[[Preset], Result]
) -> None:
    """A guess puts its preset on screen. It is marked by `run`, whatever is on screen by then."""
    st.header("Predict, then run", anchor=False)
    for prediction in predictions:
        key = f"guess:{prediction.question}"
        load = controls.loader(prediction.preset, "prediction")
        with st.container(border=True, gap="small"):
            guess = st.pills(
                prediction.question,
                prediction.choices,
                key=key,
                on_change=_commit,
                args=(key, load),
                wrap=True,
            )
            if guess is None:
                continue
            marks = st.session_state.setdefault("_marks", {})
            if key not in marks:
                result = run(prediction.preset)
                marks[key] = prediction.outcome(result), prediction.explanation(result)
            outcome, explanation = marks[key]
            if guess == outcome:
                st.success(f"**Right.** {explanation}")
            else:
                st.warning(f"**The run says: {outcome}.** {explanation}")


def _commit(key: str, load: Callable[[], None]) -> None:
    if st.session_state[key] is not None:
        load()
