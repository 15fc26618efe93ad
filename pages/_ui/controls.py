"""Controls that show the settings in the page's address, and change them there.

A control's `key` is its name in links and in presets. A value that the control could not have
produced is dropped, so a damaged link falls back to the defaults. A change to a control returns
the settings that it `forgets` to their defaults; `*` there matches any text.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import (
    L1,
    L2,
    Constant,
    Cosine,
    ElasticNet,
    InverseTime,
    Schedule,
    StepDecay,
    datasets,
)
from core.datasets import Dataset

from . import address, presenting
from .address import go as go
from .uploads import uploaded

T = TypeVar("T")
Number = TypeVar("Number", int, float)
Preset = Mapping[str, object]
"""Values by control key. Every control that it leaves out returns to its default."""

GENERATED, YOUR_TABLE = "Generated", "Your table"
EVERYTHING = ("*",)


def loader(preset: Preset, cause: address.Cause = "control") -> Callable[[], None]:
    """A callback that sets up `preset` in the view that is being drawn."""
    return partial(go, preset, EVERYTHING, cause=cause, place=address.here().place)


def settings_of(ask: Callable[[], T], preset: Preset) -> T:
    """What `ask` would return after `preset`, whatever is on screen."""
    with address.elsewhere(address.as_query(preset)):
        return ask()


def pinned(ask: Callable[[], T]) -> T | None:
    """The settings that `pin` set aside, to compare with those on screen."""
    link = address.read(address.PIN, None, lambda words: words[-1])
    return None if link is None else settings_of(ask, parse_qs(link, keep_blank_values=True))


def pin(on: bool = True) -> None:
    """From a callback: keep the settings on screen as a link within the link, or let them go."""
    query = {key: words for key, words in address.here().used.items() if key != address.PIN}
    go({address.PIN: urlencode(query, doseq=True) if on else None})


def _show(
    key: str, value: T, widget: partial[Any], forgets: Sequence[str] = (), **options: Any
) -> T:
    """Draw a `widget` that stands at `value`, and that writes any change to the address.

    Its label is its first argument. A widget that shows something else is replaced, never set: the
    browser would go on reporting its old value for a moment, which would pass for a change.
    """
    here = address.here()
    if not here.on_screen:
        return value
    names = st.session_state.setdefault("_widgets", {})
    name = names.get(key, "")
    if not name.startswith(f"{here.page}:") or st.session_state.get(name, ...) != value:
        name = names[key] = f"{here.page}:{address.serial()}:{key}"
    place = None if key == address.VIEW else here.place
    with presenting.place(key, widget.args[0]):
        widget(
            key=name,
            on_change=lambda: go({key: st.session_state[name]}, forgets, place=place),
            **options,
        )
    return value


def _one_of(choices: Sequence[T], words: list[str]) -> T:
    for choice in choices:
        if isinstance(choice, int | float) and choice == float(words[-1]):
            return choice
        if address.spell(choice) == words[-1:]:
            return choice
    raise ValueError


def _between(low: Number, high: Number, words: list[str]) -> Number:
    value = float(words[-1])
    if not low <= value <= high or (isinstance(low, int) and value % 1):
        raise ValueError
    return type(low)(value)


def played(key: str, default: T, values: Sequence[T]) -> T:
    """A setting whose only control is the player, whose clock names the same `key`."""
    return address.read(key, default, partial(_one_of, values))


def played_number(key: str, low: float, high: float) -> float | None:
    """The same for any number in a range, or None if the link names none."""
    return address.read(key, None, partial(_between, float(low), float(high)))


def slider(
    label: str, key: str, default: Number, low: Number, high: Number, step: Number, **options: Any
) -> Number:
    value = address.read(key, default, partial(_between, low, high))
    return _show(key, value, partial(st.slider, label, low, high, value, step), **options)


def ladder(label: str, key: str, default: T, rungs: Sequence[T], **options: Any) -> T:
    """A slider over the given values."""
    options.setdefault("format_func", lambda v: f"{v:g}" if isinstance(v, float) else str(v))
    value = played(key, default, rungs)
    return _show(key, value, partial(st.select_slider, label, rungs, value), **options)


def decades(low: float, high: float, marks: Sequence[float] = (1, 2, 5)) -> list[float]:
    """Rungs for a `ladder` on a log scale: 0.01, 0.02, 0.05, 0.1, …"""
    values = (float(f"{mark}e{power}") for power in range(-16, 10) for mark in marks)
    return [value for value in values if low <= value <= high]


def choice(label: str, key: str, default: T, choices: Sequence[T], **options: Any) -> T:
    """A few short choices, side by side."""
    value = played(key, default, choices)
    widget = partial(st.segmented_control, label, choices, default=value, required=True)
    return _show(key, value, widget, **options)


def menu(label: str, key: str, default: T, choices: Sequence[T], **options: Any) -> T:
    value = played(key, default, choices)
    return _show(key, value, partial(st.selectbox, label, choices, choices.index(value)), **options)


def several(
    label: str, key: str, default: Sequence[T], choices: Sequence[T], **options: Any
) -> tuple[T, ...]:
    """One or more choices. Choosing none means the default."""

    def parse(words: list[str]) -> list[T]:
        offered = {address.spell(choice)[0]: choice for choice in choices}
        chosen = [offered[word] for word in dict.fromkeys(words) if word in offered]
        if not chosen and words != [""]:
            raise ValueError
        return chosen[: options.get("max_selections")]

    value = address.read(key, list(default), parse)
    _show(key, value, partial(st.multiselect, label, choices, value), **options)
    return tuple(value or default)


def ticks(label: str, key: str, ticked: list[str], names: Mapping[str, str]) -> None:
    """Any number of the words in `names`, for a key that the caller reads."""
    widget = partial(st.pills, label, list(names), selection_mode="multi", default=ticked)
    _show(key, ticked, widget, format_func=names.get, wrap=True)


def switch(label: str, key: str, default: bool, **options: Any) -> bool:
    value = address.read(
        key, default, lambda words: bool(["false", "true"].index(words[-1].lower()))
    )
    return _show(key, value, partial(st.toggle, label, value), **options)


def number(
    label: str, key: str, default: float, low: float, high: float, step: float, **options: Any
) -> float:
    value = address.read(key, default, partial(_between, float(low), float(high)))
    widget = partial(st.number_input, label, low, high, value, step, format="%g")
    return _show(key, value, widget, **options)


def optional_number(label: str, key: str, low: float, high: float, **options: Any) -> float | None:
    """A typed number, or None while the box is empty."""
    value = played_number(key, low, high)

    def widget(label: str, key: str, **options: Any) -> None:
        st.session_state.setdefault(key, value)  # Only a box with no default can be emptied.
        st.number_input(label, low, high, None, format="%g", key=key, **options)

    return _show(key, value, partial(widget, label), **options)


def text(label: str, key: str, default: str, max_chars: int, **options: Any) -> str:
    value = address.read(key, default, lambda words: words[-1][:max_chars])
    _show(key, value, partial(st.text_input, label, value, max_chars), **options)
    return value.strip() or default


def seed(default: int = 0, forgets: Sequence[str] = ()) -> int:
    return slider(
        "Random seed",
        "seed",
        default,
        0,
        99,
        1,
        help="Another seed, another draw.",
        forgets=forgets,
    )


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


def penalty(default: str, lam: float, lams: Sequence[float]) -> ElasticNet:
    """None, L2, L1 or Elastic (half of each), and its λ."""
    kinds: dict[str, type[ElasticNet]] = {
        "None": L2,
        "L2": L2,
        "L1": L1,
        "Elastic": ElasticNet,
    }
    hint = "L2 is called ridge, L1 the lasso, and half of each the elastic net."
    kind = choice("Regularization", "penalty", default, list(kinds), help=hint)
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
    return schedules[menu("Learning rate schedule", "schedule", default, list(schedules))]


def steps(default: int, rungs: Sequence[int]) -> int:
    return ladder("Budget of steps", "steps", default, rungs)


def more() -> DeltaGenerator:
    """The fold for the controls that most visitors do not need."""
    return st.expander("More settings", icon=":material/tune:")
