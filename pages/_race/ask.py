"""The controls of the race page."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial

import streamlit as st

from core import OPTIMIZERS, SURFACES, InputError, Momentum, Surface, datasets
from core.datasets import Dataset
from core.experiments.race.race import Settings
from core.experiments.race.track import CLASSIC, Entry, Track
from pages._ui import controls
from pages._ui.surfaces import START, YOUR_FORMULA, ask_start, ask_typed

ENTRIES = {
    entry.name: entry
    for entry in (Entry(kind, second=second) for second in (False, True) for kind in OPTIMIZERS)
}
# The settings that a visitor may change, each with its label and range.
SETTINGS = {
    "lr": ("η", 1e-12, 1e6),
    "alpha": ("α", 0.0, 0.9999),
    "beta1": ("β₁", 0.0, 0.9999),
    "beta2": ("β₂", 0.0, 0.9999),
    "weight_decay": ("decay", 0.0, 10.0),
    "damping": ("damping μ", 1e-12, 1e6),
}
BUDGETS = [20, 50, 100, 200, 300, 500, 1000]


def ask(
    *,
    problem: str = "Ravine",
    tables: bool = False,
    solo: bool = False,
    tuned: bool = False,
    most_steps: int = 1000,
) -> Settings:
    """`tables` offers real data too, `solo` asks for one racer, and `tuned` for no rates."""
    ground = ask_ground(problem, tables)
    if solo:
        names: Sequence[str] = [
            controls.menu("Optimizer", "optimizer", "Momentum", list(OPTIMIZERS))
        ]
    else:
        names = controls.several(
            "Racers",
            "racers",
            [entry.name for entry in CLASSIC],
            list(ENTRIES),
            help="Add a name with (2) to race one optimizer twice, with other settings.",
            max_selections=len(OPTIMIZERS),
        )
    boost = 1.0 if tuned else ask_boost()
    visible = {name: {"alpha": _alpha(name)} for name in names if name == "Momentum"}
    batch = "All"
    if isinstance(ground, Dataset):
        batch = controls.ladder(
            "Examples in a batch", "batch", "32", ["1", "4", "8", "32", "128", "All"]
        )
    with controls.more():
        steps = controls.steps(min(300, most_steps), [n for n in BUDGETS if n <= most_steps])
        if isinstance(ground, Surface):
            ground = ask_start(ground)
        regularizer = controls.penalty("None", 0.1, controls.decades(1e-4, 10))
        schedule = controls.schedule("Constant", steps)
        seed = controls.seed() if tuned or batch != "All" else 0
        entries = tuple(
            _entry(ENTRIES[name], tuned, visible.get(name, {})) for name in dict.fromkeys(names)
        )
    batch_size = None if batch == "All" else int(batch)
    return Settings(Track(ground, regularizer, schedule, steps, batch_size, seed), entries, boost)


def ask_with_pin() -> Settings:
    now, pinned = ask(tables=True), controls.pinned(partial(ask, tables=True))
    try:
        if pinned:
            pinned.track.field(pinned.entries)
    except InputError:  # Only a damaged link pins a race that nobody can run.
        return now
    return replace(now, pinned=pinned)


def ask_ground(default: str, tables: bool) -> Surface | Dataset:
    names = [*SURFACES]
    names.insert(6, YOUR_FORMULA)
    if tables:
        names[7:7] = controls.table_names(datasets.REGRESSION + datasets.CLASSIFICATION)
    # A start or a rate that suited the last problem would not suit the next.
    name = controls.menu("Problem", "problem", default, names, forgets=(*START, "*.lr", "pin"))
    if name == YOUR_FORMULA:
        return ask_typed()
    if table := controls.table(name):
        return table
    st.caption(SURFACES[name].lesson)
    return SURFACES[name]


def ask_boost() -> float:
    boosts = [0.01, 0.03, 0.1, 0.3, 0.5, 0.8, 1.0, 1.2, 1.5, 2.0, 3.0, 10.0, 30.0, 100.0]
    return controls.ladder("Multiply the learning rates by", "boost", 1.0, boosts)


def _alpha(name: str) -> float:
    hint = "The share of the last step that is added to the next. At 0 it is plain descent."
    _, low, high = SETTINGS["alpha"]
    return controls.slider(
        f"{name}'s α", f"{name}.alpha", Momentum.alpha, low, high, 0.01, format="%g", help=hint
    )


def _entry(entry: Entry, tuned: bool, asked: Mapping[str, float]) -> Entry:
    """A row of boxes for what was not `asked` already. An empty box keeps the usual value."""
    offered = [f for f in fields(OPTIMIZERS[str(entry.kind)]) if f.name in SETTINGS][tuned:]
    offered = [setting for setting in offered if setting.name not in asked]
    chosen = [*asked.items()]
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom", wrap=False):
        for setting in offered:
            label, low, high = SETTINGS[setting.name]
            value = controls.optional_number(
                f"**{entry.name}** {label}" if setting is offered[0] else label,
                f"{entry.name}.{setting.name}",
                low,
                high,
                placeholder="auto" if setting.name == "lr" else f"{setting.default:g}",
            )
            if value is not None:
                chosen.append((setting.name, value))
    return replace(entry, settings=tuple(chosen))
