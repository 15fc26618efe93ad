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


def ask_predictions(predictions: Sequence[Prediction[Result]], result: Result) -> None:
    st.header("Predict, then run", anchor=False)
    marked = st.session_state.setdefault("_marked", {})
    for prediction in predictions:
        question = prediction.question
        with st.container(border=True, gap="small"):
            guess = st.pills(
                question,
                prediction.choices,
                key=f"guess:{question}",
                on_change=_commit,
                args=(prediction,),
                wrap=True,
            )
            if guess is None:
                continue
            if st.session_state.get("_committed") == question:
                # Kept, because the learner may go on to change the controls.
                marked[question] = prediction.outcome(result), prediction.explanation(result)
                del st.session_state["_committed"]
            outcome, explanation = marked[question]
            if guess == outcome:
                st.success(f"**Right.** {explanation}")
            else:
                st.warning(f"**The run says: {outcome}.** {explanation}")


def _commit(prediction: Prediction[Result]) -> None:
    if st.session_state[f"guess:{prediction.question}"] is not None:
        controls.load(prediction.preset)
        st.session_state["_committed"] = prediction.question
