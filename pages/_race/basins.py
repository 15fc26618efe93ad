"""The basin map: where each start ends."""

from functools import partial

import numpy as np
import streamlit as st

from core.charts import Axis
from core.charts.colours import GREY, INK, PALETTE
from core.charts.marks import image as picture
from core.charts.marks import labels, line, points
from core.experiments.batched import run_batched
from core.experiments.race import basins
from core.experiments.race.basins import DIVERGED, ELSEWHERE, SIDE, Basins
from core.wording import number
from pages._ui.charts import MAIN, chart
from pages._ui.live import followed
from pages._ui.maps import minimum_mark, region_image
from pages._ui.player import player
from pages._ui.text import place
from pages._ui.view import View

from . import charts, words
from .ask import ask

LETTERS = "ABCDEF"
BROKEN = "#4a3b47"


def verdict(result: Basins) -> str:
    found = len(result.minima)
    sentences = [f"None of the {SIDE**2:,} starts reaches a minimum."]
    if found:
        w, loss = result.minima[0].places[:, 0], result.minima[0].loss
        share = (
            f"Of the starts, **{result.share(0):.0%}** reach A, at {place(w)}, where the loss is"
        )
        sentences = [f"{share} {number(round(loss, 8))}."]
    if found > 1:
        sentences.insert(0, f"The map shows the basins of **{found} minima**.")
    for fate, what in (ELSEWHERE, "end elsewhere"), (DIVERGED, "diverge"):
        if result.share(fate) >= 0.005:
            sentences.append(f"About {result.share(fate):.0%} {what}.")
    if found == 1 and result.share(0) == 1:
        sentences.append("For a map on which the start matters, try *Tidy*.")
    return " ".join(sentences)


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
    minima = np.reshape([m.places[:, 0] for m in result.minima], (-1, 2)).T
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
            "Basins",
            x,
            y,
            layers,
            alt=(
                "A map of starts coloured by the minimum they reach, with some of the runs as dots."
            ),
            height=MAIN,
            true_aspect=True,
            legend={
                f"{names[f]}: {result.share(f):.0%}": colours[f] for f in fates if result.share(f)
            },
            table=lambda: {
                "x": starts[0],
                "y": starts[1],
                "end": np.array(names)[result.fates.ravel()],
            },
        )
    cost = Axis(clock.name, limits=(0, None))
    with side:
        chart(
            "Median loss",
            cost,
            Axis("Loss", "symlog"),
            followed(clock, result.median_losses, colour=INK),
            alt="The median loss of the runs against cost, with a dot that follows the player.",
            clock=clock,
        )
        runs, tints = result.paths[0, :, ::4].T, colours[result.path_fates[::4], None]
        chart(
            "Weight x of some runs",
            cost,
            Axis("x", limits=x.limits),
            [
                line(
                    clock.values,
                    runs,
                    width=1.2,
                    opacity=0.6,
                    colour=tints,
                    group=np.arange(len(runs))[:, None],
                ),
                points(clock.values, runs, size=22, colour=tints, only=clock.frames),
            ],
            alt="The weight x of some of the runs against cost, coloured by where each ends.",
            clock=clock,
        )


def explain(result: Basins) -> None:
    words.explain_problem(result.track)
    st.markdown(
        f"The optimizer runs from every point of a {SIDE} × {SIDE} grid, and each start takes the"
        " colour of the minimum that it reaches. A patch of one colour is that minimum's *basin*."
        " The dots are some of the runs: press play to see them go.\n\n*Elsewhere* means still on"
        f" the way, stalled, or at a minimum other than the {basins.MOST_BASINS} busiest. A start"
        " outside the function's domain counts as diverged. Plain descent has tidy basins. Momentum"
        " carries a run over ridges, which folds the basins into each other."
    )
    words.explain_rules({type(result.optimizer).__name__: result.optimizer})


VIEW = View(
    question="Where does each start end?",
    ask=partial(ask, solo=True),
    compute=basins.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [basins.run, run_batched],
    presets={
        "Tidy": {"problem": "Himmelblau", "optimizer": "Gradient descent"},
        "Tangled": {"problem": "Himmelblau", "boost": 10.0},
        "Newton's shards": {"problem": "Six-hump camel", "optimizer": "Newton", "steps": 100},
    },
)
