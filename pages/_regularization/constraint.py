"""The penalty as a constraint: a circle or a diamond that touches a contour of the loss."""

from typing import Any

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import FIT, INK, ORANGE, PINK, SKY
from core.charts.live import followed, looks, zero_rings
from core.charts.maps import WEIGHTS, contour_map, origin_lines, square, weights_tex
from core.charts.marks import line, note, points, polygon, rule, segments
from core.checks import Array
from core.experiments.regularization import constraint
from core.experiments.regularization.constraint import BUDGETS, LAMS, Outcome, Settings, Sweep
from core.experiments.regularization.norm_ball import TURNS, NormBall, refine
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import setting, tex
from pages._ui.view import View

from .shared import SIZES, ask_loss, weight_axis, weights_note, weights_text

POWERS = {"L1": 1, "L2": 2}
NAMES = {"L1": "Lasso (L1)", "L2": "Ridge (L2)"}
SHAPES = {1: "diamond", 2: "circle"}
BY_LAM, BY_BUDGET = "Strength λ", "Budget δ"


def ask() -> Settings:
    surface = ask_loss("Tilted bowl")
    power = POWERS[controls.choice("Penalty", "penalty", "L1", list(POWERS), format_func=NAMES.get)]
    hint = "The player sets this one, and the other follows."
    by_lam = controls.choice("Play over", "set", BY_LAM, [BY_LAM, BY_BUDGET], help=hint) == BY_LAM
    if by_lam:
        return Settings(surface, power, controls.played("lam", 2.0, LAMS))
    return Settings(surface, power, budget=controls.played("delta", 1.0, BUDGETS))


def verdict(sweep: Sweep) -> list[str]:
    return [_sentence(sweep, frame) for frame in range(len(sweep.values))]


def _sentence(sweep: Sweep, frame: int) -> str:
    w, shape = sweep.weights[frame], SHAPES[sweep.settings.power]
    best, delta = weights_text(w), f"δ = {number(sweep.budgets[frame])}"
    match sweep.outcomes[frame]:
        case Outcome.EMPTY:
            return f"The loss has **no value** inside the {shape} with {delta}. Allow a larger δ."
        case Outcome.PLUNGES:
            return (
                f"Somewhere inside this {shape} the loss drops so sharply that it may have **no "
                "minimum**. So no best point can be named, with a constraint or with a penalty."
            )
        case Outcome.ENDLESS:
            return (
                f"With λ = {number(sweep.values[frame])}, loss + penalty is still falling at the "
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
                f"With {delta} the {shape} changes nothing: the loss is lowest at **{best}**, "
                "which it already allows. That is the same as **λ = 0**."
            )
    pair = f"The strength **λ = {number(sweep.lams[frame])}** and the budget **{delta}**"
    if not w.any():
        return f"{pair} go together: the {shape} has shrunk to a point, and both weights are 0."
    detail = f"It is on the edge of the {shape}, and neither weight is 0."
    if not w.all():
        zero = WEIGHTS[bool(w[0])]
        detail = f"That is a corner of the diamond, so **{zero} is exactly 0**."
        if shape == "circle":
            detail = f"A circle has no corners: {zero} is 0 because the loss gains nothing from it."
    elif np.abs(w).min() < 1e-3 * np.abs(w).max():
        detail = f"It is on the edge of the {shape}."
    return f"{pair} pick the same point, **{best}**. {detail}"


def readings(sweep: Sweep) -> dict[str, object]:
    frame = sweep.chosen
    return {
        "Outcome": sweep.outcomes[frame].name,
        "Strength λ": sweep.settings.lam if sweep.settings.budget is None else sweep.lams[frame],
        "Budget δ": sweep.budgets[frame],
        "Best point": sweep.weights[frame].tolist(),
    }


def picture(sweep: Sweep) -> Picture:
    name, key = ("λ", "lam") if sweep.settings.budget is None else ("δ", "delta")
    labels = [setting(name, value) for value in sweep.values]
    clock = Clock(name, sweep.values, labels=labels, rest=sweep.chosen, key=key)
    return Picture(clock, _map(clock, sweep), side=[_losses(clock, sweep), _weights(clock, sweep)])


def _outline(clock: Clock, name: str, corners: Array) -> dict[str, Any]:
    """The options of a shape in each frame. Its corners are numbered, since some coincide."""
    data = {"x": corners[0], "y": corners[1], "Corner": 1 + np.arange(corners.shape[-1])}
    return {"series": name, "only": clock.frames[:, None], "data": data}


def _map(clock: Clock, sweep: Sweep) -> Chart:
    surface, power = sweep.surface, sweep.settings.power
    turns = np.append(TURNS[:: 64 if power == 1 else 4], 0)
    outline = sweep.ball.point(sweep.radii[:, None], turns)
    allowed = _outline(clock, "Allowed", outline)
    contours = sweep.contours.transpose(2, 0, 1)
    return Chart(
        "Where the constraint meets a contour",
        *square(surface.centre, surface.radius),
        [
            contour_map(surface.formula, surface.centre, surface.radius),
            *origin_lines(),
            polygon(*outline, colour=SKY, opacity=0.5, **allowed),
            line(*outline, colour=SKY, legend=False, **allowed),
            line(*contours, colour=ORANGE, **_outline(clock, "Equal loss", contours)),
            points(*sweep.weights.T, colour=FIT, size=30, data={}),
            points(
                *sweep.weights.T,
                only=clock.frames,
                colour=FIT,
                size=130,
                series="Best point",
            ),
        ],
        alt=f"A map of the loss. A shrinking {SHAPES[power]} touches a contour at its best point.",
        true_aspect=True,
    )


def _losses(clock: Clock, sweep: Sweep) -> Chart:
    delta, losses, widest = sweep.budgets, sweep.losses, sweep.budgets.max() or 1
    reach = widest / 5
    known = np.clip(losses[np.isfinite(losses)].tolist() or [0], -1e30, 1e30)
    margin = np.ptp(known) / 12
    rise = sweep.lams * reach
    tangents = delta - reach, losses + rise, delta + reach, losses - rise
    words = [
        "no λ fits this δ" if np.isnan(lam) else f"λ = {number(lam)}" for lam in sweep.lams.tolist()
    ]
    return Chart(
        "λ is the steepness of this curve",
        Axis("Budget δ, shrinking", limits=(0, widest), reverse=True),
        Axis("Lowest loss", limits=(known.min() - margin, known.max() + margin)),
        [
            line(delta, losses, colour=ORANGE, data={}),
            segments(
                *tangents,
                only=clock.frames,
                colour=INK,
                series="Tangent",
                legend=False,
                data={"x": delta, "λ": sweep.lams},
            ),
            points(
                delta,
                losses,
                only=clock.frames,
                colour=FIT,
                size=70,
                series="Lowest loss",
                legend=False,
            ),
            note(words, only=clock.frames),
        ],
        alt="The lowest loss that is allowed against the budget, with a tangent as steep as λ.",
    )


def _weights(clock: Clock, sweep: Sweep) -> Chart:
    across = Axis(BY_LAM, "log") if clock.key == "lam" else Axis(BY_BUDGET, reverse=True)
    at, _ = np.nonzero(sweep.weights == 0)
    words = ["" if np.isnan(w).any() else weights_note(w) for w in sweep.weights]
    return Chart(
        "Weights",
        across,
        weight_axis(sweep.weights),
        [
            rule(y=0, opacity=0.4),
            *followed(clock, sweep.weights.T, **looks(WEIGHTS, [SKY, PINK])),
            zero_rings(clock.values[at], 0, at, 130),
            note(words, corner="top right", only=clock.frames),
        ],
        alt="Both weights as the constraint tightens. A ring marks an exact zero.",
    )


def explain(sweep: Sweep) -> None:
    surface, size = sweep.surface, SIZES[sweep.settings.power]
    linked = sweep.outcomes[sweep.chosen] in (Outcome.ACTIVE, Outcome.SLACK)
    lam = tex(sweep.lams[sweep.chosen]) if linked else r"\lambda"
    delta = tex(sweep.budgets[sweep.chosen]) if linked else r"\delta"
    st.latex(f"L = {weights_tex(surface)}")
    st.latex(
        rf"\begin{{aligned}} \text{{Penalty:}} \quad & \min\ L + {lam}\,({size}) \\ "
        rf"\text{{Constraint:}} \quad & \min\ L \text{{ with }} {size} \le {delta} \end{{aligned}}"
    )
    glossary.prose(
        "You can add a penalty for large weights, or a constraint that limits their size to a "
        "budget δ. That allows a diamond for lasso (L1), and a circle for ridge (L2). The best "
        "allowed point is where the lowest contour just reaches the allowed region. A diamond's "
        "corners stick out along the axes, so they are often reached first, and there one weight "
        "is 0.\n\n"
        "λ is the Lagrange multiplier: the loss that one more unit of budget would save. Each λ "
        "whose sum has a minimum has its δ. If the loss is not *convex* (bowl-shaped), the best "
        "point can jump, and the budgets that it skips have no λ. The points here come from a fine "
        "search along each edge, which could miss a very narrow pit."
    )


VIEW = View(
    question="Why does lasso (L1) end on a corner?",
    ask=ask,
    compute=constraint.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [NormBall, refine],
    presets={
        "Corner": {"penalty": "L1", "lam": 2.0},
        "Edge": {"lam": 0.5},
        "Circle": {"penalty": "L2", "lam": 1.0},
        "Loose constraint": {"set": BY_BUDGET, "delta": 4.0},
        "No λ fits": {"problem": "Two pits", "set": BY_BUDGET, "delta": 3.0},
        "Type your own": {"problem": YOUR_FORMULA},
    },
    predictions=[
        Prediction(
            "The diamond sets w₂ to 0. Swap it for a circle, with the tight budget δ = 0.25. What "
            "is w₂?",
            ["Exactly 0", "Small, but not 0"],
            "Small, but not 0",
            {"penalty": "L2", "set": BY_BUDGET, "delta": 0.25},
            lambda sweep: (
                "Exactly 0" if sweep.weights[sweep.chosen, 1] == 0 else "Small, but not 0"
            ),
            lambda sweep: (
                f"The best point is {weights_text(sweep.weights[sweep.chosen])}. Near an axis a "
                "circle allows a little w₂ for almost no w₁, so any w₂ that helps the loss is kept."
            ),
        )
    ],
)
