"""Adam's bias correction, made once and made twice."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core import Adam, Status, Surface
from core.charts import Axis, Chart, Clock, Picture
from core.charts.live import STEP
from core.experiments.frames import frame_steps
from core.experiments.race.correction import Corrections, Settings, TwiceCorrectedAdam, run
from core.experiments.race.race import Racer
from core.experiments.race.track import Track
from core.wording import count, number
from pages._ui import controls, glossary
from pages._ui.surfaces import ask_start
from pages._ui.view import View

from . import charts, words
from .ask import BUDGETS, ask_boost, ask_ground


def ask() -> Settings:
    surface, boost = ask_ground("Ravine", tables=False), ask_boost()
    assert isinstance(surface, Surface)
    steps = controls.steps(500, BUDGETS)
    with controls.more():
        return Settings(Track(ask_start(surface), steps=steps), boost)


def verdict(result: Corrections) -> str:
    right, wrong = result.race.racers
    overflow = f" Its v overflows at step {result.overflow}." if result.overflow else ""
    return (
        f"From a loss of {number(right.trace.losses[0])}, Adam {_fate(right)}. Corrected twice, it "
        f"{_fate(wrong)}.{overflow}"
    )


def _fate(racer: Racer) -> str:
    trace = racer.trace
    verbs = {Status.CONVERGED: "converges", Status.STALLED: "stalls", Status.DIVERGED: "diverges"}
    return (
        f"**{verbs.get(trace.status, 'is still moving')}** after {count(trace.steps, 'step')}, at "
        f"{number(trace.losses[-1])}"
    )


def readings(result: Corrections) -> dict[str, object]:
    found: dict[str, object] = {"Loss at the start": result.race.racers[0].trace.losses[0]}
    for racer in result.race.racers:
        trace = racer.trace
        found[racer.entry.name] = (
            f"{trace.status.value} at step {trace.steps}, loss {trace.losses[-1]}"
        )
    return found | {"Step at which v overflows": result.overflow}


def picture(result: Corrections) -> Picture:
    race, entries = result.race, [racer.entry for racer in result.race.racers]
    clock = Clock("Step", frame_steps(race.track.steps, 150))
    kept = charts.at_frames(clock, list(result.kept))
    with np.errstate(all="ignore"):
        powers = np.log10(np.where((kept > 0) & np.isfinite(kept), kept, np.nan))
    sizes = Chart(
        "The v that each keeps",
        STEP,
        Axis("v, as a power of 10"),
        charts.trails(clock, entries, clock.values, powers),
        alt="The average of squared gradients that each Adam keeps, against the step.",
    )
    gaps = charts.at_frames(clock, [r.trace.losses - (race.lowest or 0) for r in race.racers])
    loss = replace(  # A run that has stalled stays in the picture, as a level line.
        charts.loss_chart(clock, race), layers=charts.trails(clock, entries, clock.values, gaps)
    )
    return Picture(clock, charts.map_chart(clock, race), [loss, sizes])


def explain(result: Corrections) -> None:
    glossary.prose(
        "Adam keeps two running averages: $m$ of the gradients $g$, and $v$ of their squares. Both "
        "start at 0, so at first they are too small. Bias correction makes up for that at step $t$:"
    )
    st.latex(r"\hat m = \frac{m}{1 - \beta_1^t} \qquad \hat v = \frac{v}{1 - \beta_2^t}")
    glossary.prose(
        r"The corrected values are for this step only. Some course notes keep them in place of $m$ "
        r"and $v$, so that the next step corrects them again. Then $v$ is multiplied by 1,000, by "
        r"500, by 333 and so on. Each step is divided by $\sqrt{\hat v}$, so the steps shrink to "
        "nothing, wherever the minimum is."
    )
    words.explain_rules({racer.entry.name: racer.optimizer for racer in result.race.racers})


VIEW = View(
    question="What if Adam corrects its bias twice?",
    ask=ask,
    compute=run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [Adam, TwiceCorrectedAdam, run],
    presets={
        "An easy bowl": {"problem": "Bowl"},
        "Ten times the learning rate": {"boost": 10.0},
        "Banana": {"problem": "Rosenbrock", "steps": 1000},
    },
)
