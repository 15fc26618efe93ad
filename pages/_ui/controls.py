"""Controls whose values live in the URL, so that a link is the whole experiment.

A control's `key` is its name in the URL and in presets. Streamlit drops a value that the control
could not have produced, so a damaged link falls back to the defaults.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import (
    L1,
    L2,
    Constant,
    Cosine,
    ElasticNet,
    InverseTime,
    Regularizer,
    Schedule,
    StepDecay,
    datasets,
)
from core.datasets import Dataset

from .uploads import uploaded

T = TypeVar("T")
Number = TypeVar("Number", int, float)
Preset = Mapping[str, object]
"""Values by control key. Every control that it leaves out returns to its default."""

GENERATED, YOUR_TABLE = "Generated", "Your table"


def load(preset: Preset) -> None:
    """From a callback: set every control of the coming run from `preset`."""
    st.session_state["_loading"] = preset


def finish_loading() -> None:
    st.session_state.pop("_loading", None)


def _bound(key: str, default: object) -> dict[str, Any]:
    if (preset := st.session_state.get("_loading")) is not None:
        st.session_state[key] = preset.get(key, default)
    return {"key": key, "bind": "query-params"}


def slider(
    label: str, key: str, default: Number, low: Number, high: Number, step: Number, **options: Any
) -> Number:
    value: Number = st.slider(label, low, high, default, step, **_bound(key, default), **options)
    return value


def ladder(label: str, key: str, default: T, rungs: Sequence[T], **options: Any) -> T:
    """A slider over the given values."""
    options.setdefault("format_func", lambda v: f"{v:g}" if isinstance(v, float) else str(v))
    value: T = st.select_slider(label, rungs, default, **_bound(key, default), **options)
    return value


def decades(low: float, high: float, marks: Sequence[float] = (1, 2, 5)) -> list[float]:
    """Rungs for a `ladder` on a log scale: 0.01, 0.02, 0.05, 0.1, …"""
    values = (float(f"{mark}e{power}") for power in range(-16, 10) for mark in marks)
    return [value for value in values if low <= value <= high]


def choice(label: str, key: str, default: T, choices: Sequence[T], **options: Any) -> T:
    """A few short choices, side by side."""
    value: T = st.segmented_control(
        label, choices, default=default, required=True, **_bound(key, default), **options
    )
    return value


def menu(label: str, key: str, default: T, choices: Sequence[T], **options: Any) -> T:
    index = list(choices).index(default)
    value: T = st.selectbox(label, choices, index, **_bound(key, default), **options)
    return value


def several(
    label: str, key: str, default: Sequence[T], choices: Sequence[T], **options: Any
) -> tuple[T, ...]:
    """One or more choices. Choosing none means the default."""
    bound = _bound(key, list(default))
    return tuple(st.multiselect(label, choices, default, **bound, **options) or default)


def switch(label: str, key: str, default: bool, **options: Any) -> bool:
    return st.toggle(label, default, **_bound(key, default), **options)


def optional_number(label: str, key: str, low: float, high: float, **options: Any) -> float | None:
    """A typed number, or None while the box is empty."""
    value = st.number_input(label, low, high, None, format="%g", **_bound(key, None), **options)
    return value if value is not None and low <= value <= high else None


def text(label: str, key: str, default: str, max_chars: int, **options: Any) -> str:
    typed = st.text_input(label, default, max_chars, **_bound(key, default), **options)
    return typed.strip() or default


def seed(default: int = 0) -> int:
    return slider("Random seed", "seed", default, 0, 99, 1, help="Another seed, another draw.")


def table_names(names: Sequence[str], suits: Callable[[Dataset], bool] = bool) -> list[str]:
    """`names`, and the visitor's own table if they have one that `suits` the lesson."""
    own = uploaded()
    return [*names, YOUR_TABLE] if own and suits(own) else [*names]


def table(name: str) -> Dataset | None:
    """A bundled table or the visitor's own, or None if the name means something else."""
    if name == YOUR_TABLE:
        return uploaded()
    return datasets.load(name) if name in datasets.REGRESSION + datasets.CLASSIFICATION else None


def data(names: Sequence[str], suits: Callable[[Dataset], bool] = bool) -> Dataset | None:
    """The menu of tables. None stands for generated rows, which are the default."""
    return table(menu("Data", "data", GENERATED, table_names([GENERATED, *names], suits)))


def penalty(default: str, lam: float, lams: Sequence[float]) -> Regularizer:
    """None, L2, L1 or Elastic (half of each), and its λ."""
    kinds: dict[str, type[Regularizer]] = {
        "None": L2,
        "L2": L2,
        "L1": L1,
        "Elastic": ElasticNet,
    }
    kind = choice("Penalty", "penalty", default, list(kinds))
    lam = ladder("Strength λ", "lam", lam, lams, disabled=kind == "None")
    return kinds[kind](0.0 if kind == "None" else lam)


def schedule(default: str, steps: int) -> Schedule:
    """A learning-rate schedule, stretched to suit a run of `steps`."""
    schedules = {
        "Constant": Constant(),
        "Step": StepDecay(max(steps // 4, 1), 0.3),
        "1/t": InverseTime(50 / steps),
        "Cosine with warm-up": Cosine(steps // 20),
    }
    return schedules[menu("Rate schedule", "schedule", default, list(schedules))]


def steps(default: int, rungs: Sequence[int]) -> int:
    return ladder("Budget of steps", "steps", default, rungs)


def set_point(*point: float) -> None:
    """From a click on a chart: fill the boxes keyed x and y."""
    st.session_state.update(zip("xy", (float(f"{c:.3g}") for c in point), strict=False))


def more() -> DeltaGenerator:
    """The fold for the controls that most visitors do not need."""
    return st.expander("More settings", icon=":material/tune:")
