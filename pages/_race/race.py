"""The race itself, on a map or on real data."""

import math

import streamlit as st

from core import Status, Surface
from core.charts import Chart, Clock, Picture
from core.charts.live import weight_chart
from core.experiments.race.race import Race, Racer, run
from core.wording import number
from pages._ui import controls
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.view import View

from . import charts, listing, words
from .ask import ask_with_pin


def picture(race: Race) -> Picture:
    clock = charts.race_clock(race)
    size = charts.size_chart(clock, race)
    if isinstance(race.track.ground, Surface):
        return Picture(clock, charts.map_chart(clock, race), [charts.loss_chart(clock, race), size])
    loss = charts.loss_chart(clock, race, main=True)
    return Picture(clock, loss, [size, _leader_weights(clock, race)])


def map_picture(race: Race) -> Picture:
    """The map alone, for the home page."""
    clock = charts.race_clock(race)
    return Picture(clock, charts.map_chart(clock, race, draggable=False))


def standings_and_pin(race: Race) -> None:
    words.standings(race)
    if race.pinned and not charts.rivals(race):
        st.caption("The pinned race is on another problem, so it is not shown.")
    st.button(
        "Unpin" if race.pinned else "Pin this race to compare",
        icon=":material/push_pin:",
        help="A pinned race stays as faint lines and extra columns while you change the settings.",
        on_click=controls.pin,
        args=(not race.pinned,),
    )


def _leader_weights(clock: Clock, race: Race) -> Chart:
    leader = race.standings[0]
    weights = charts.at_frames(clock, [leader.trace.weights])[0]
    largest = sorted((-abs(leader.trace.weights[-1])).argsort()[:8])
    names = charts.weight_names(race.track)
    return weight_chart(
        clock,
        weights[:, largest],
        [names[i] for i in largest],
        title="Leader's largest weights",
        colour=charts.colour_of(leader.entry),
        sideways=True,
    )


def _racer(race: Race, name: str) -> Racer:
    return next(racer for racer in race.racers if racer.entry.name == name)


def _first_step(racer: Racer) -> float:
    return math.dist(*racer.trace.weights[:2])


def _fate(racer: Racer) -> str:
    fates = {Status.DIVERGED: "It diverges", Status.CONVERGED: "It arrives sooner"}
    return fates.get(racer.trace.status, "It arrives later")


def _duel(first: str, second: str, **changes: object) -> dict[str, object]:
    return {"racers": [first, second], **changes}


VIEW = View(
    question="Which optimizer reaches the minimum first?",
    ask=ask_with_pin,
    compute=run,
    verdict=words.verdict,
    picture=picture,
    extra=standings_and_pin,
    explain=words.explain,
    sources=listing.sources,
    readings=listing.readings,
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
            "Gradient descent zigzags down the ravine. What if its learning rate is 20% higher?",
            ["It arrives sooner", "It arrives later", "It diverges"],
            "It diverges",
            {"boost": 1.2, "racers": ["Gradient descent"]},
            lambda race: _fate(race.racers[0]),
            lambda race: (
                f"The steep direction has curvature {number(race.track.curvature)}, so any "
                f"learning rate above {number(race.track.rate_limit)} overshoots by more each "
                f"time. At {number(race.racers[0].optimizer.lr)} it has diverged by step"
                f" {race.racers[0].trace.steps}."
            ),
        ),
        Prediction(
            "On a nearly flat plateau, who reaches the minimum first?",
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
