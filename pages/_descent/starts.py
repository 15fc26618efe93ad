"""Many starts on one curve, each coloured by the minimum that it finds."""

from typing import Any

import numpy as np
import streamlit as st

from core.experiments.descent import starts
from core.experiments.descent.starts import NOWHERE, Runs, Settings
from core.experiments.descent.steps import descend_all
from core.experiments.descent.surfaces import CURVES
from pages._ui import controls
from pages._ui.charts import MAIN, chart
from pages._ui.live import STEP
from pages._ui.marks import labels, line, points
from pages._ui.player import player
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import place, tex
from pages._ui.theme import GREY, INK, palette
from pages._ui.view import View

from . import ask, charts, words


def settings() -> Settings:
    surface, rate = ask.surface(CURVES, "Waves"), ask.rate(Settings.rate)
    with controls.more():
        return Settings(surface, rate, ask.budget(Settings.steps))


def verdict(runs: Runs) -> str:
    start, fate = place(runs.surface.start), runs.fates[0]
    if not runs.minima:
        return (
            "No smooth minimum was found in view, so no start can settle in one. Try another "
            "function."
        )
    lowest = runs.minima[0]
    if fate == NOWHERE:
        yours = (
            f"From {start}, descent has **not settled** in a minimum after {runs.settings.steps} "
            "steps."
        )
    else:
        found = runs.minima[fate]
        kind = "the **lowest** minimum in view" if fate in runs.lowest else "a **local** minimum"
        yours = (
            f"From {start}, descent finds {kind}: f = {words.height(found.value)} at "
            f"{place(found.place)}."
        )
    return (
        f"{yours} Of all the starts in view, **{runs.share(*runs.lowest):.0%}** reach the "
        f"lowest, f = {words.height(lowest.value)}."
    )


def show(runs: Runs) -> None:
    clock = player("Step", runs.steps)
    now = clock.frames[:, None]
    colours = np.where(runs.fates == NOWHERE, GREY, palette(runs.fates))
    few = np.unique(np.linspace(1, len(colours) - 1, 24).astype(int).clip(0, len(colours) - 1))
    x, f = runs.places, runs.values
    across, up, layers = charts.ground(runs.surface)
    layers += [
        points(x[0, 1:], f[0, 1:], size=24, colour=colours[1:], tip="a start"),
        points(x[:, few], f[:, few], size=130, colour=colours[few], only=now),
        points(x[0, 0], f[0, 0], size=160, hollow=True, colour=INK, series="Your start"),
        points(x[:, 0], f[:, 0], size=70, colour=INK, only=clock.frames, series="Your run"),
    ]
    if 0 < len(runs.minima) <= 8:
        shares = [f"{runs.share(i):.0%} end here" for i in range(len(runs.minima))]
        places, values = np.array([(point.place[0], point.value) for point in runs.minima]).T
        layers.append(labels(places, values, shares, dy=17))
    main, side = st.columns([3, 2])
    with main:
        alt = "The graph of f, with each start coloured by the minimum that it leads to."
        title = "Click to move the start"
        charts.draw(title, runs.surface, across, up, layers, alt=alt, clock=clock, height=MAIN)
    with side:
        looks: dict[str, Any] = {"group": few, "colour": colours[few], "since": now}
        for title, axis, values in ("Loss", up, f), ("Weight x", across, x):
            layers = [
                line(clock.values[:, None], values[:, few], width=1.2, opacity=0.7, **looks),
                line(clock.values, values[:, 0], colour=INK, since=clock.frames),
            ]
            alt = f"{title} of each run against the step, following the player."
            chart(title, STEP, axis, layers, alt=alt, clock=clock)


def explain(runs: Runs) -> None:
    st.markdown(
        "Every run follows the same rule, and only the start differs. The curve is coloured by "
        "where a start at that point ends, and is grey where it does not settle in view."
    )
    slope = words.short(runs.surface.formula.latex("x"))
    st.latex(rf"x \gets x - {tex(runs.settings.rate)} \left({slope}\right)")
    st.markdown(
        "With small steps, descent cannot cross a hill, so it ends in the valley where it began. "
        "Long steps can jump over one, for better or worse. The usual remedy is to try several "
        "starts and keep the lowest end. A loss with just one valley, like that of linear "
        "regression, needs no such luck."
    )


VIEW = View(
    question="Does it matter where you start?",
    ask=settings,
    compute=starts.run,
    verdict=verdict,
    show=show,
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
