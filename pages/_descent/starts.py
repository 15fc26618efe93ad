"""Many starts on one curve, each coloured by the minimum that it finds."""

from typing import Any

import numpy as np
import streamlit as st

from core import Status
from core.charts import Chart, Clock, Picture
from core.charts.colours import GREY, INK, palette
from core.charts.live import STEP
from core.charts.maps import weights_tex
from core.charts.marks import labels, line, points
from core.experiments.descent import starts
from core.experiments.descent.starts import NOWHERE, Runs, Settings
from core.experiments.descent.steps import descend_all
from core.experiments.descent.surfaces import CURVES
from core.wording import percent
from pages._ui import controls, glossary
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import place, tex
from pages._ui.view import View

from . import ask, charts, words


def settings() -> Settings:
    surface, rate = ask.surface(CURVES, "Waves"), ask.rate(Settings.rate)
    with controls.more():
        return Settings(surface, rate, ask.budget(Settings.steps))


def verdict(runs: Runs) -> str:
    start, fate, trace = place(runs.own.surface.start), runs.fates[0], runs.own.trace
    if not runs.minima:
        return f"No smooth minimum was found in view. From {start}: {words.ending(runs.own)}"
    lowest = runs.minima[0]
    if fate != NOWHERE:
        found = runs.minima[fate]
        kind = "the **lowest** minimum in view" if fate in runs.lowest else "a **local** minimum"
        yours = f"finds {kind}: L = {words.height(found.value)} at {place(found.place)}"
    elif trace.status is Status.CONVERGED:  # At a corner, or at one of too many to list.
        yours = (
            f"finds a minimum: L = {words.height(trace.losses[-1])} at {place(trace.weights[-1])}"
        )
    else:
        yours = f"has **not settled** in a minimum after {runs.settings.steps} steps"
    return (
        f"From {start}, descent {yours}. Of all the starts in view, "
        f"**{percent(runs.lowest_share)}** reach the lowest, "
        f"L = {words.height(lowest.value)}."
    )


def readings(runs: Runs) -> dict[str, object]:
    trace = runs.own.trace
    found = {
        "Start": trace.weights[0, 0],
        "Learning rate": runs.settings.rate,
        "Budget of steps": runs.settings.steps,
        "Your run": f"{trace.status.value} at step {trace.steps}",
        "Its end": f"w = {trace.weights[-1, 0]}, L = {trace.losses[-1]}",
        "Share of the starts that reach the lowest minimum": runs.lowest_share
        if runs.minima
        else 0,
    }
    for i, point in enumerate(runs.minima):
        found[f"Minimum {i + 1}"] = f"w = {point.place[0]}, L = {point.value}"
    return found


def picture(runs: Runs) -> Picture:
    clock, surface = Clock("Step", runs.steps), runs.own.surface
    now = clock.frames[:, None]
    colours = np.where(runs.fates == NOWHERE, GREY, palette(runs.fates))
    few = np.unique(np.linspace(1, len(colours) - 1, 24).astype(int).clip(0, len(colours) - 1))
    x, f = runs.places, runs.values
    ends = np.array([*(place(point.place) for point in runs.minima), "no minimum"])[runs.fates]
    others: dict[str, Any] = {"group": few, "colour": colours[few], **charts.named("Other runs")}
    across, up, layers = charts.ground(surface)
    starts = {"x": x[0, 1:], "y": f[0, 1:], "Ends at": ends[1:]}
    layers += [
        points(x[0, 1:], f[0, 1:], size=24, colour=colours[1:], tip="a start", data=starts),
        points(x[:, few], f[:, few], size=130, only=now, **others),
        points(x[0, 0], f[0, 0], size=160, hollow=True, colour=INK, series="Your start"),
        points(x[:, 0], f[:, 0], size=70, colour=INK, only=clock.frames, series="Your run"),
    ]
    if 0 < len(runs.minima) <= 8:
        shares = [f"{percent(runs.share(i))} end here" for i in range(len(runs.minima))]
        places, values = np.array([(point.place[0], point.value) for point in runs.minima]).T
        layers.append(labels(places, values, shares, dy=17))
    alt = "The graph of the loss, with each start coloured by the minimum that it leads to."
    main = charts.on_ground("Where each start leads", surface, across, up, layers, alt)
    steps = clock.values
    weights = Chart(
        "Weight of each run",
        STEP,
        charts.padded("Weight w", *surface.grid(2)[0]),
        [
            line(steps[:, None], x[:, few], width=1.4, opacity=0.7, since=now, **others),
            line(steps, x[:, 0], colour=INK, since=clock.frames, **charts.named("Your run")),
        ],
        alt="The weight of each run against the step, following the player.",
    )
    return Picture(clock, main, [weights])


def explain(runs: Runs) -> None:
    glossary.prose(
        "Every run follows the same rule, and only the start differs. The curve is coloured by "
        "where a start at that point ends, and is grey where it does not settle in view."
    )
    slope = weights_tex(runs.own.surface, "x")
    st.latex(rf"w \gets w - {tex(runs.settings.rate)} \left({slope}\right)")
    glossary.prose(
        "With small steps, descent cannot cross a hill, so it ends in the valley where it began, "
        "which may hold only a local minimum. Long steps can jump over one. The usual remedy is to "
        "try several starts and keep the lowest end. A loss with just one valley, like that of "
        "linear regression, has no such problem."
    )


VIEW = View(
    question="Does it matter where you start?",
    ask=settings,
    compute=starts.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [starts.run, descend_all],
    presets={
        "A lucky start": {"x": 0.5},
        "Two valleys": {"function": "Two valleys"},
        "Long jumps": {"function": "Two valleys", "rate": 0.3, "x": 2.35},
        "One valley": {"function": "Parabola"},
        "Type your own": {"function": YOUR_FORMULA},
    },
)
