"""The basin map: where each start ends."""

from functools import partial

import numpy as np
import streamlit as st

from core.experiments.crowd import run_crowd
from core.experiments.race import basins
from core.experiments.race.basins import DIVERGED, ELSEWHERE, SIDE, Basins
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import bars, curves
from pages._ui.maps import minimum_mark, region_image
from pages._ui.marks import labels, picture, points
from pages._ui.player import player
from pages._ui.text import count, number
from pages._ui.theme import BLUE, GREY, PALETTE
from pages._ui.view import View

from . import charts, words
from .ask import ask

LETTERS = "ABCDEF"
BROKEN = "#4a3b47"


def verdict(result: Basins) -> str:
    found = len(result.minima)
    opening = f"None of the {SIDE**2:,} starts reaches a minimum"
    if found:
        (x, y), loss = result.minima[0]
        opening = (
            f"The starts end in {count(found, 'basin')}. **{result.share(0):.0%}** reach A at"
            f" ({number(round(x, 4))}, {number(round(y, 4))}), where the loss is"
            f" {number(round(loss, 8))}"
        )
    return (
        f"{opening}; {result.share(ELSEWHERE):.0%} are elsewhere at the end, and"
        f" {result.share(DIVERGED):.0%} diverge."
    )


def show(result: Basins) -> None:
    surface, found = charts.surface_of(result.track), len(result.minima)
    # The two negative fates count from the end of these lists.
    names = [*LETTERS[:found], "Diverged", "Elsewhere"]
    colours = np.array([*PALETTE[:found], BROKEN, GREY])
    fates = [*range(found), DIVERGED, ELSEWHERE]
    clock = player("Gradient evaluations", result.costs, rest=0)

    x, y, (contours, *_) = charts.ground(result.track)
    starts = surface.grid(SIDE**2)
    image = region_image(result.fates % len(names), colours.tolist())
    minima = np.reshape([w for w, _ in result.minima], (-1, 2)).T
    layers = [
        contours,
        picture(image, *starts[:, 0], *starts[:, -1], opacity=0.5),
        points(
            *result.paths, size=22, colour=colours[result.path_fates], only=clock.frames[:, None]
        ),
        minimum_mark(*minima),
        labels(minima[0], minima[1], names[:found], dx=12, dy=-9, size=15),
    ]
    main, side = st.columns([3, 2])
    with main:
        chart(
            "Each start, coloured by its end",
            x,
            y,
            layers,
            alt=(
                "A map of starts coloured by the minimum they reach, with some of the runs as dots."
            ),
            height=MAIN,
            true_aspect=True,
            table=lambda: {
                "x": starts[0],
                "y": starts[1],
                "end": np.array(names)[result.fates.ravel()],
            },
        )
    with side:
        shares = [100 * result.share(fate) for fate in fates]
        chart(
            "Where they end",
            Axis("% of starts", limits=(0, 100)),
            Axis("", names=names, reverse=True),
            [bars(names, shares, sideways=True, colour=colours)],
            alt="The share of the starts that end at each minimum.",
        )
        chart(
            "Median loss",
            Axis(clock.name, limits=(0, None)),
            Axis("Loss", "symlog"),
            curves(clock, {"Median": result.median_losses}, [BLUE], legend=False),
            alt="The median loss of the runs against cost, growing with the player.",
            clock=clock,
        )


def explain(result: Basins) -> None:
    words.explain_problem(result.track)
    st.markdown(
        f"The optimizer runs from every point of a {SIDE} × {SIDE} grid. *Elsewhere* means still on"
        f" the way, stalled, or at a minimum other than the {basins.MOST_BASINS} busiest. Plain"
        " descent has tidy basins. Momentum carries a run over ridges, which folds the basins into"
        " each other."
    )
    words.explain_rules({type(result.optimizer).__name__: result.optimizer})


VIEW = View(
    question="Where does each start end?",
    ask=partial(ask, solo=True),
    compute=basins.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [basins.run, run_crowd],
    presets={
        "Tidy": {"problem": "Himmelblau", "optimizer": "Gradient descent"},
        "Tangled": {"problem": "Himmelblau", "boost": 1.5},
        "Newton's shards": {"problem": "Six-hump camel", "optimizer": "Newton", "steps": 100},
    },
)
