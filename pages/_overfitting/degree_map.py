"""The map of cross-validated error over degree and λ."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import RED, shade
from core.charts.marks import boxes, points
from core.experiments.overfitting import degree_map
from core.experiments.overfitting.degree_map import LAMS, Map, Settings
from core.experiments.overfitting.sweeps import DEGREES
from core.solvers.stacks import Directions
from core.wording import count, number
from pages._ui import controls, glossary
from pages._ui.text import setting
from pages._ui.view import View

from . import shared

BEST = "Best"
WORST_SHADE = 8
"""Errors this many times the least, or more, get the darkest colour."""


def ask() -> Settings:
    degree = controls.ladder("Degree to follow", "degree", BEST, [BEST, *map(str, DEGREES)])
    rows, noise = shared.ask_rows_and_noise(Settings.samples.rows)
    folds = controls.slider("Folds", "folds", min(Settings.folds, rows), 2, min(20, rows), 1)
    with controls.more():
        samples = shared.ask_samples(rows, noise)
    return Settings(samples, folds, None if degree == BEST else int(degree))


def verdict(found: Map) -> str:
    row, column = found.best
    along, rivals = found.along, found.near_best - 1
    if found.degree == DEGREES[row]:
        others = count(rivals, "other cell") if rivals else "no other cell"
        ending = f"The map has {others} within {degree_map.NEAR - 1:.0%} of its best score."
    else:
        ending = (
            f"Degree {found.degree} scores {number(along.validation[0], 2)} at the weakest λ, and "
            f"{number(along.validation[along.best], 2)} at λ = {number(LAMS[along.best], 2)}."
        )
    return (
        f"Cross-validation picks **degree {DEGREES[row]} with λ = {number(LAMS[column], 2)}**. It "
        f"scores {number(found.errors.min(), 2)} there, and {number(found.test_error, 2)} on "
        f"a test set. {ending}"
    )


def readings(found: Map) -> dict[str, object]:
    (row, column), along = found.best, found.along
    return {
        "Best degree": row + 1,
        "Best λ": along.values[column],
        "Its cross-validated error": found.errors.min(),
        "Its test error": found.test_error,
        "Other cells near the best": found.near_best - 1,
        "Near, as a share of the best": round(degree_map.NEAR - 1, 2),
        "Degree followed": found.degree,
        "Its error at the weakest λ": along.validation[0],
        "Its least error": along.validation[along.best],
        "At λ": along.values[along.best],
    }


def picture(found: Map) -> Picture:
    samples, along, x = found.settings.samples, found.along, found.settings.samples.grid()
    clock = Clock("λ", LAMS, labels=[setting("λ", lam, 2) for lam in LAMS], rest=along.best)
    fit = shared.moving_fit(clock, x, along.curves(x))
    errors = {"Training": along.training, "Cross-validated": along.validation}
    across, title = shared.log_axis("λ", LAMS), "Error at the ring's degree"
    return Picture(
        clock,
        _map_chart(found, clock),
        side=[
            shared.fit_chart("Fit at the ring", samples, [fit]),
            shared.error_chart(clock, across, errors, samples.noise, title=title),
        ],
    )


def _map_chart(found: Map, clock: Clock) -> Chart:
    least, degrees = found.errors.min(), DEGREES[:, None]
    half = np.sqrt(LAMS[1] / LAMS[0])
    colours = shade(np.log(found.errors / least) / np.log(WORST_SHADE))
    tips = [
        [
            f"degree {degree} · λ = {number(lam, 2)} · error {number(e)}"
            for lam, e in zip(LAMS, row, strict=True)
        ]
        for degree, row in zip(DEGREES, found.errors, strict=True)
    ]
    keys = [number(least * factor, 2) for factor in np.geomspace(1, WORST_SHADE, 4)]
    keys[-1] = f"≥ {keys[-1]}"
    row, column = found.best
    return Chart(
        "Cross-validated error",
        Axis("λ", "log", (LAMS[0] / half, LAMS[-1] * half)),
        Axis("Degree", limits=(0.5, len(DEGREES) + 0.5), whole=True),
        [
            boxes(
                *(LAMS / half, degrees - 0.5, LAMS * half, degrees + 0.5),
                colour=colours,
                tip=tips,
                data={"x": LAMS, "y": degrees, "Cross-validated error": found.errors},
            ),
            points(LAMS[column], DEGREES[row], series="Best", colour=RED, size=70),
            points(
                LAMS, found.degree, only=clock.frames, colour=RED, size=330, hollow=True, data={}
            ),
        ],
        alt="A heat map of the cross-validated error for each degree and λ. Yellow is best.",
        legend=dict(zip(keys, shade(np.linspace(0, 1, 4)).tolist(), strict=True)),
    )


def explain(found: Map) -> None:
    folds = found.folds
    st.latex(
        rf"\text{{score}} = \frac{{1}}{{{folds}}} \sum_{{j=1}}^{{{folds}}} "
        r"\text{error on fold } j"
    )
    glossary.prose(
        f"*Cross-validation* cuts the points into {folds} parts, called folds, and tests on each "
        "fold a ridge (L2) fit to the other folds. The next lesson shows it step by step. Each "
        f"cell here is one such score, so the map holds {folds * found.errors.size:,} fits.\n\n"
        "A low degree (the bottom) or a strong penalty (the right) underfits. A high degree with a "
        "weak penalty (the top left) overfits, unless points are plentiful. In between lies a "
        "valley: with the right λ, too high a degree does little harm. The best score is the "
        "lowest of many, partly by luck, so it is no fair estimate of that model's error. That "
        "takes a test set."
    )


VIEW = View(
    question="Lower the degree, or raise λ?",
    ask=ask,
    compute=degree_map.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [degree_map.cross_validate_degrees, Directions],
    presets={
        "Degree 15": {"degree": "15"},
        "Few points": {"rows": 12},
        "Many points": {"rows": 100, "seed": 1},
    },
)
