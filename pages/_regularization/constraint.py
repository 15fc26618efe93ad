"""The penalty as a fence: a circle or a diamond that touches a contour of the loss."""

import numpy as np
import streamlit as st

from core.experiments.regularization import constraint
from core.experiments.regularization.constraint import Outcome, Settings, Sweep
from core.experiments.regularization.fence import TURNS, Fence, zoom
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import followed, looks, zero_rings
from pages._ui.maps import contour_map, origin_lines, square
from pages._ui.marks import line, note, points, polygon, rule, segments
from pages._ui.player import Clock, player
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import number, setting, tex
from pages._ui.theme import FIT, INK, L1_COLOUR, L2_COLOUR, ORANGE, PINK, SKY
from pages._ui.view import View

from .shared import LAMS, SIZES, ask_loss, weight_axis, weights_note, weights_text

POWERS = {"L1": 1, "L2": 2}
SHAPES = {1: "diamond", 2: "circle"}
COLOURS = {1: L1_COLOUR, 2: L2_COLOUR}
BY_LAM, BY_BUDGET = "Strength λ", "Budget δ"
BUDGETS = [0.05, 0.1, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 7.0, 10.0]


def ask() -> Settings:
    surface = ask_loss("Tilted bowl")
    power = POWERS[controls.choice("Penalty", "penalty", "L1", list(POWERS))]
    hint = "Set either one, and the other follows."
    by_lam = controls.choice("You set", "set", BY_LAM, [BY_LAM, BY_BUDGET], help=hint) == BY_LAM
    if by_lam:
        return Settings(surface, power, controls.ladder(BY_LAM, "lam", 2.0, LAMS))
    return Settings(surface, power, budget=controls.ladder(BY_BUDGET, "delta", 1.0, BUDGETS))


def verdict(sweep: Sweep) -> str:
    shape, best = SHAPES[sweep.settings.power], weights_text(sweep.best)
    delta = f"δ = {number(sweep.budgets[sweep.chosen])}"
    match sweep.outcome:
        case Outcome.EMPTY:
            return f"The loss has **no value** inside the {shape} with {delta}. Allow a larger δ."
        case Outcome.PLUNGES:
            return (
                f"Somewhere inside this {shape} the loss drops so sharply that it may have **no "
                "bottom**. So no best point can be named, with a fence or with a penalty."
            )
        case Outcome.ENDLESS:
            return (
                f"With λ = {number(sweep.settings.lam)}, loss + penalty is still falling at the "
                "far end of the search, so it seems to have **no minimum**, and no δ goes with "
                "this λ."
            )
        case Outcome.NO_LAMBDA:
            return (
                f"Inside the {shape} with {delta} the best point is **{best}**, but **no λ** leads "
                "there: under any penalty, some other point is lower."
            )
        case Outcome.SLACK:
            return (
                f"With {delta} the {shape} holds nothing back: the loss is lowest at **{best}**, "
                "which it already allows. That is the same as **λ = 0**."
            )
    pair = f"The strength **λ = {number(sweep.lams[sweep.chosen])}** and the budget **{delta}**"
    if not sweep.best.any():
        return f"{pair} go together: the {shape} has shrunk to a point, and both weights are 0."
    detail = f"It is on the edge of the {shape}, and neither weight is 0."
    if (zero := _zero(sweep)) is not None:
        detail = f"That is a corner of the diamond, so **{zero} is exactly 0**."
        if shape == "circle":
            detail = f"A circle has no corners: {zero} is 0 because the loss gains nothing from it."
    elif np.abs(sweep.best).min() < 1e-3 * np.abs(sweep.best).max():
        detail = f"It is on the edge of the {shape}."
    return f"{pair} pick the same point, **{best}**. {detail}"


def _zero(sweep: Sweep) -> str | None:
    return next((name for name, w in zip("xy", sweep.best, strict=True) if w == 0), None)


def show(sweep: Sweep) -> None:
    labels = [setting("δ", delta) for delta in sweep.budgets]
    clock = player("δ", sweep.budgets, labels=labels, rest=sweep.chosen)
    budget = Axis("Budget δ, shrinking", limits=(0, sweep.budgets[0]), reverse=True)
    main, side = st.columns([3, 2])
    with main:
        _map(clock, sweep)
    with side:
        _losses(clock, sweep, budget)
        _weights(clock, sweep, budget)


def _map(clock: Clock, sweep: Sweep) -> None:
    surface, power, frame = sweep.surface, sweep.settings.power, clock.frames[:, None]
    turns = np.append(TURNS[:: 64 if power == 1 else 4], 0)
    outline = sweep.fence.point(sweep.radii[:, None], turns)
    chart(
        "Where the fence meets a contour",
        *square(surface.centre, surface.radius),
        [
            contour_map(surface.formula, surface.centre, surface.radius),
            *origin_lines(),
            polygon(*outline, only=frame, colour=COLOURS[power], series="Allowed", opacity=0.3),
            line(
                *sweep.contours.transpose(2, 0, 1), only=frame, colour=ORANGE, series="Equal loss"
            ),
            points(*sweep.weights.T, colour=FIT, series="Track as λ grows", size=16),
            points(*sweep.weights.T, only=clock.frames, colour=FIT, size=130),
        ],
        alt=f"A map of the loss. A shrinking {SHAPES[power]} touches a contour at its best point.",
        clock=clock,
        height=MAIN,
        true_aspect=True,
        table=lambda: (
            {"δ": sweep.budgets, "λ": sweep.lams, "loss": sweep.losses}
            | dict(zip("xy", sweep.weights.T, strict=True))
        ),
    )


def _losses(clock: Clock, sweep: Sweep, budget: Axis) -> None:
    delta, losses, reach = sweep.budgets, sweep.losses, sweep.budgets[0] / 5
    known = np.clip(losses[np.isfinite(losses)].tolist() or [0], -1e30, 1e30)
    margin = np.ptp(known) / 12
    rise = sweep.lams * reach
    tangents = delta - reach, losses + rise, delta + reach, losses - rise
    words = [
        "no λ fits this δ" if np.isnan(lam) else f"λ = {number(lam)}" for lam in sweep.lams.tolist()
    ]
    chart(
        "λ is the steepness of this curve",
        budget,
        Axis("Lowest loss", limits=(known.min() - margin, known.max() + margin)),
        [
            line(delta, losses, colour=ORANGE),
            segments(*tangents, only=clock.frames, colour=INK),
            points(delta, losses, only=clock.frames, colour=FIT, size=70),
            note(words, only=clock.frames),
        ],
        alt="The lowest loss inside the fence against the budget, with a tangent as steep as λ.",
        clock=clock,
    )


def _weights(clock: Clock, sweep: Sweep, budget: Axis) -> None:
    at, _ = np.nonzero(sweep.weights == 0)
    words = ["" if np.isnan(w).any() else weights_note(w) for w in sweep.weights]
    chart(
        "Weights",
        budget,
        weight_axis(sweep.weights),
        [
            rule(y=0, opacity=0.4),
            *followed(clock, sweep.weights.T, **looks(["x", "y"], [SKY, PINK])),
            zero_rings(sweep.budgets[at], 0, at, 130),
            note(words, corner="top right", only=clock.frames),
        ],
        alt="Both weights against the budget. A ring marks an exact zero.",
        clock=clock,
    )


def explain(sweep: Sweep) -> None:
    surface, size = sweep.surface, SIZES[sweep.settings.power]
    linked = sweep.outcome in (Outcome.TOUCHES, Outcome.SLACK)
    lam = tex(sweep.lams[sweep.chosen]) if linked else r"\lambda"
    delta = tex(sweep.budgets[sweep.chosen]) if linked else r"\delta"
    st.latex(rf"f = {surface.formula.latex()}")
    st.latex(
        rf"\begin{{aligned}} \text{{Penalty:}} \quad & \min\ f + {lam}\,({size}) \\ "
        rf"\text{{Fence:}} \quad & \min\ f \text{{ with }} {size} \le {delta} \end{{aligned}}"
    )
    st.markdown(
        "You can charge for large weights, or fence them in with a budget δ. The best allowed "
        "point is where the lowest contour just reaches the fence. A diamond's corners stick out "
        "along the axes, so they are often reached first, and at a corner one weight is 0.\n\n"
        "λ is the Lagrange multiplier: the loss that one more unit of budget would save. Each λ "
        "whose sum has a minimum has its δ. If the loss is not *convex* (bowl-shaped), the track "
        "can jump, and the budgets that it skips have no λ. The points here come from a fine "
        "search along each fence, which could miss a very narrow pit."
    )


VIEW = View(
    question="Why does L1 land on a corner?",
    ask=ask,
    compute=constraint.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [Fence, zoom],
    presets={
        "Corner": {"penalty": "L1", "lam": 2.0},
        "Edge": {"lam": 0.5},
        "Circle": {"penalty": "L2", "lam": 1.0},
        "Roomy fence": {"set": BY_BUDGET, "delta": 4.0},
        "No λ fits": {"problem": "Two pits", "set": BY_BUDGET, "delta": 3.0},
        "Type your own": {"problem": YOUR_FORMULA},
    },
    predictions=[
        Prediction(
            "The diamond sets y to 0. Swap it for a circle, with the tight budget δ = 0.25. What "
            "is y?",
            ["Exactly 0", "Small, but not 0"],
            "Small, but not 0",
            {"penalty": "L2", "set": BY_BUDGET, "delta": 0.25},
            lambda sweep: "Exactly 0" if sweep.best[1] == 0 else "Small, but not 0",
            lambda sweep: (
                f"The best point is {weights_text(sweep.best)}. Near an axis a circle allows a "
                "little y for almost no x, so any y that helps the loss is worth keeping."
            ),
        )
    ],
)
