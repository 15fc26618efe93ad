"""The race itself, on a map or on real data."""

import math
from functools import partial

import streamlit as st

from core import Status, Surface
from core.charts import Clock
from core.charts.colours import OPTIMIZER_COLOURS
from core.experiments.race.race import Race, Racer, run
from core.wording import number
from pages._ui.charts import MAIN, chart
from pages._ui.controls import set_point
from pages._ui.live import weight_bars
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.view import View

from . import charts, listing, words
from .ask import ask


def show(race: Race) -> None:
    pinned: Race | None = st.session_state.get("_pinned")
    comparable = pinned if pinned and _same_ground(race, pinned) else None
    clock = charts.start_clock(race)
    main, side = st.columns([3, 2])
    if isinstance(race.track.ground, Surface):
        with main:
            draw_map(clock, race, comparable)
        with side:
            charts.loss_chart(clock, race, comparable)
            charts.size_chart(clock, race)
    else:
        with main:
            charts.loss_chart(clock, race, comparable, height=MAIN)
        with side:
            charts.size_chart(clock, race)
            _leader_weights(clock, race)
    words.standings(race, pinned)
    st.button(
        "Unpin" if pinned else "Pin this race to compare",
        key="_pin",
        icon=":material/push_pin:",
        help="A pinned race stays as faint lines and extra columns while you change the settings.",
        on_click=lambda: st.session_state.update(_pinned=None if pinned else race),
    )


def _same_ground(race: Race, other: Race) -> bool:
    return race.track.objective == other.track.objective or race.track.ground is other.track.ground


def draw_map(clock: Clock, race: Race, pinned: Race | None = None, clickable: bool = True) -> None:
    x, y, layers = charts.ground(race.track)
    if pinned:
        old = charts.at_frames(clock, [racer.trace.weights for racer in pinned.racers])
        entries = [racer.entry for racer in pinned.racers]
        layers += charts.lines(entries, old[..., 0], old[..., 1], opacity=0.3, legend=False)
    paths = charts.at_frames(clock, [racer.trace.weights for racer in race.racers])
    entries = [racer.entry for racer in race.racers]
    layers += charts.trails(clock, entries, paths[..., 0], paths[..., 1], legend=True, size=80)
    if clickable:
        layers.append(charts.CLICK_HINT)
    chart(
        "Paths" if clickable else "A race down a ravine",
        x,
        y,
        layers,
        alt="A contour map of the loss, with each optimizer's path from the start.",
        clock=clock,
        height=MAIN,
        true_aspect=True,
        table=lambda: charts.traces(race),
        on_click=set_point if clickable else None,
    )


def _leader_weights(clock: Clock, race: Race) -> None:
    leader = race.standings[0]
    weights = charts.at_frames(clock, [leader.trace.weights])[0]
    largest = sorted((-abs(leader.trace.weights[-1])).argsort()[:8])
    names = charts.weight_names(race.track)
    weight_bars(
        clock,
        weights[:, largest],
        [names[i] for i in largest],
        title="Leader's largest weights",
        colour=OPTIMIZER_COLOURS[leader.entry.kind],
        sideways=True,
    )


def _racer(race: Race, name: str) -> Racer:
    return next(racer for racer in race.racers if racer.entry.name == name)


def _first_step(racer: Racer) -> float:
    return math.dist(*racer.trace.weights[:2])


def _fate(racer: Racer) -> str:
    fates = {Status.DIVERGED: "It flies off", Status.CONVERGED: "It arrives sooner"}
    return fates.get(racer.trace.status, "It arrives later")


def _duel(first: str, second: str, **changes: object) -> dict[str, object]:
    return {"racers": [first, second], **changes}


VIEW = View(
    question="Which optimizer gets down first?",
    ask=partial(ask, tables=True),
    compute=run,
    verdict=words.verdict,
    show=show,
    explain=words.explain,
    sources=listing.sources,
    script=listing.script,
    presets={
        "Zigzag": _duel(
            "Gradient descent",
            "Momentum",
            **{"Momentum.lr": 0.5, "Momentum.alpha": 0.65, "steps": 100},
        ),
        "Look ahead": _duel("Momentum", "Nesterov", problem="Booth", steps=100),
        "Crawl": _duel("AdaGrad", "RMSprop", **{"AdaGrad.lr": 0.03, "RMSprop.lr": 0.03}),
        "Plateau": _duel("Gradient descent", "AdaGrad", problem="Plateau", steps=100),
        "Banana": _duel("RMSprop", "Adam", problem="Rosenbrock", steps=1000),
        "Too fast": {"boost": 1.5},
        "Real data": {"problem": "Breast cancer"},
        "Type your own": {"problem": YOUR_FORMULA},
    },
    predictions=[
        Prediction(
            "Gradient descent zigzags down the ravine. What if its rate is 20% higher?",
            ["It arrives sooner", "It arrives later", "It flies off"],
            "It flies off",
            {"boost": 1.2, "racers": ["Gradient descent"]},
            lambda race: _fate(race.racers[0]),
            lambda race: (
                f"The steep direction has curvature {number(race.track.curvature)}, so any rate"
                f" above {number(race.track.rate_limit)} overshoots by more each time. At"
                f" {number(race.racers[0].optimizer.lr)} it is gone by step"
                f" {race.racers[0].trace.steps}."
            ),
        ),
        Prediction(
            "On a nearly flat plateau, who reaches the pit first?",
            ["Gradient descent", "Adam"],
            "Adam",
            _duel("Gradient descent", "Adam", problem="Plateau"),
            lambda race: race.standings[0].entry.name,
            lambda race: (
                "Adam divides by the gradient's size, so its first step is "
                f"{number(_first_step(_racer(race, 'Adam')))} long. Gradient descent's is only "
                f"{number(_first_step(_racer(race, 'Gradient descent')))}."
            ),
        ),
    ],
)
