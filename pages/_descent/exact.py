"""Linear regression by formula and by descent: the same weights, at different costs."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import BLUE, ORANGE
from core.charts.live import STEP, curves, looks
from core.charts.marks import boxes, line, points, rule
from core.checks import Array
from core.experiments.descent import exact
from core.experiments.descent.exact import BUDGET, FEATURES, ROWS, Contest, Settings
from core.wording import count, number, percent
from pages._ui import controls, glossary
from pages._ui.text import tex
from pages._ui.view import View

MOST_BARS = 20
DESCENT, EXACT = BLUE, ORANGE


def settings() -> Settings:
    features = controls.ladder("Features", "features", Settings.features, FEATURES)
    rho = controls.ladder("Correlation", "rho", 0.0, [0.0, 0.3, 0.6, 0.9])
    tols = controls.decades(1e-8, 0.01, marks=(1,))
    tol = controls.ladder("Stop at a step shorter than ε", "tol", Settings.tol, tols)
    with controls.more():
        return Settings(features, rho, tol, controls.seed())


def verdict(contest: Contest) -> str:
    steps, (memory, work) = int(contest.steps[-1]), contest.ratios
    spent = f"all {BUDGET:,} of its steps" if steps == BUDGET else count(steps, "step")
    effort = f"{number(work, 2)} times the work" if work > 1 else f"{percent(work)} of the work"
    return (
        f"After {spent}, descent is within **{number(contest.difference, 2)}** of every exact "
        f"weight. With {contest.settings.features} features it needs **{percent(memory)} of the "
        f"memory** and **{effort}** of solving exactly."
    )


def readings(contest: Contest) -> dict[str, object]:
    return {
        "Steps": contest.steps[-1],
        "Largest difference from an exact weight": contest.difference,
        "Features": contest.settings.features,
        "Memory, as a multiple of the exact solution's": contest.ratios[0],
        "Work, as a multiple of the exact solution's": contest.ratios[1],
    }


def picture(contest: Contest) -> Picture:
    clock = Clock("Step", contest.steps)
    layers = [
        rule(y=contest.lowest, colour=EXACT, series="Exact"),
        *curves(clock, {"Descent": contest.losses}, [DESCENT]),
    ]
    alt = "Descent's training error against the step, falling to that of the exact solution."
    error = Chart("Training error", STEP, Axis("Error", "log"), layers, alt=alt)
    ours, theirs = contest.descent, contest.exact
    costs = [
        _costs(contest, "Memory, beside the data", "Numbers held", theirs.memory, ours.memory),
        _costs(contest, "Work", "Multiplications", theirs.work, ours.work),
    ]
    return Picture(clock, [_weights(contest, clock), error], below=costs)


def _costs(contest: Contest, title: str, unit: str, *costs: Array) -> Chart:
    each = looks(["Exact", "Descent"], [EXACT, DESCENT])
    layers = [
        rule(x=contest.settings.features, series="This run"),
        line(FEATURES, costs, **each),
        points(FEATURES, costs, size=30, legend=False, **each),
    ]
    alt = f"{unit} by each method, against the number of features."
    return Chart(title, Axis("Features", "log"), Axis(unit, "log"), layers, alt=alt)


def _weights(contest: Contest, clock: Clock) -> Chart:
    weights, solution = contest.weights[:, :MOST_BARS], contest.solution[:MOST_BARS]
    at, now = np.arange(len(solution)) + 1, clock.frames[:, None]
    return Chart(
        "Weights" if len(contest.solution) <= MOST_BARS else f"First {MOST_BARS} weights",
        Axis("Feature", limits=(0.4, len(at) + 0.6), whole=True),
        Axis("Weight"),
        [
            boxes(
                at - 0.35,
                0,
                at + 0.35,
                weights,
                colour=DESCENT,
                only=now,
                series="Descent",
                data={"x": at, "y": weights},
            ),
            points(at, solution, size=60, hollow=True, colour=EXACT, series="Exact"),
        ],
        alt="A bar for each of descent's weights, and a ring at its exact value.",
    )


def explain(contest: Contest) -> None:
    glossary.prose(
        f"The matrix $X$ holds $n$ = {ROWS:,} examples with $d$ = {contest.settings.features} "
        "features each. Linear regression predicts all their targets at once, as $Xw$, "
        "and its loss, the training error, is the mean squared error. That is a bowl, so "
        "setting the gradient to 0 gives equations that can be solved exactly. Descent walks down "
        "the same bowl:"
    )
    st.latex(
        r"\text{exact: } X^\top X\, w = X^\top y \qquad \text{descent: } "
        rf"w \gets w - {tex(contest.rate, 2)} \cdot \tfrac{{2}}{{n}} X^\top (Xw - y)"
    )
    glossary.prose(
        "A textbook solver holds a $d \\times d$ matrix, and takes about $nd^2/2 + d^3/6$ "
        "multiplications. Descent can read one example at a time, holding only the weights and the "
        "gradient, and takes about $2nd$ a step. The charts count these, with the steps of a real "
        "run at each size. Correlated features make a ravine, which costs descent many more steps. "
        "But descent suits any loss that has a gradient, and most losses have no exact solution."
    )


VIEW = View(
    question="Why not just solve for the minimum?",
    ask=settings,
    compute=exact.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [exact.run, exact.descend, exact.exact_costs, exact.descent_costs],
    presets={
        "Few features": {"features": 2},
        "Many features": {"features": 200},
        "Correlated": {"rho": 0.9},
        "More digits": {"tol": 1e-8},
    },
)
