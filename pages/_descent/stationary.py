"""Stationary points, found where the slope is 0 and named by their curvature."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from core.charts import Axis, Chart, Clock, Layer, Picture
from core.charts.colours import BLUE, GREY, INK, ORANGE, PINK, RED
from core.charts.maps import weights_tex
from core.charts.marks import labels, line, note, points, rule
from core.experiments.curvature import newton_moves
from core.experiments.descent import stationary
from core.experiments.descent.stationary import Kind, Point, Settings, Survey
from core.experiments.descent.surfaces import FUNCTIONS
from core.wording import listed, number
from pages._ui import glossary
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import place, table
from pages._ui.view import View

from . import ask, charts, words

LOOKS = {
    Kind.MINIMUM: (BLUE, "minima"),
    Kind.MAXIMUM: (RED, "maxima"),
    Kind.SADDLE: (ORANGE, "saddles"),
    Kind.INFLECTION: (ORANGE, "inflections"),
    Kind.UNDECIDED: (PINK, "undecided"),
}
"""Each kind's colour and plural."""


def verdict(survey: Survey) -> str:
    if not survey.points:
        return (
            "The search finds **no point** in view where the gradient is 0. A minimum can still "
            "lie at a corner, at an edge, or out of view."
        )
    counts = Counter(point.kind for point in survey.points)
    slope = "slope" if survey.surface.variables == 1 else "gradient"
    heights = {words.height(point.value) for point in survey.points}
    if counts[Kind.UNDECIDED] == len(survey.points) > 8 and len(heights) == 1:
        return (
            f"The {slope} is 0 at **many points**, all with L = {heights.pop()}, and "
            f"{len(survey.points)} of them are shown. A curvature of 0 cannot say what they are."
        )
    found = listed(
        [f"**{n} {k.value if n == 1 else LOOKS[k][1]}**" for k in Kind if (n := counts[k])]
    )
    opening = f"Where the {slope} is 0, the search finds {found}."
    if survey.crowded:
        opening = f"The {slope} is 0 at many points. Those shown are {found}."
    if not survey.minima:
        silent = " A curvature of 0 decides nothing." * (Kind.UNDECIDED in counts)
        return opening + silent
    lowest = min(survey.minima, key=lambda point: point.value)
    which = "At the minimum," if len(survey.minima) == 1 else "At the lowest minimum found,"
    return f"{opening} {which} {place(lowest.place)}, L = {words.height(lowest.value)}."


def readings(survey: Survey) -> dict[str, object]:
    kinds = [point.kind.value for point in survey.points]
    found: dict[str, object] = {f"Points of kind {kind}": kinds.count(kind) for kind in kinds}
    for i, point in enumerate(survey.points, start=1):
        found[f"Point {i}"] = f"{point.kind.value} at {point.place.tolist()}, L = {point.value}"
    return {"Stationary points": len(kinds)} | found


def picture(survey: Survey) -> Picture:
    surface, found = survey.surface, survey.points
    across, up, layers = charts.ground(surface)
    clock = None
    if found:
        names = [f"Point {i + 1} of {len(found)}" for i in range(len(found))]
        saddles = [i for i, point in enumerate(found) if point.kind is Kind.SADDLE]
        clock = Clock("Point", np.arange(len(found)) + 1, labels=names, rest=[*saddles, 0][0])
        x, y = np.array([[*point.place, point.value][:2] for point in found]).T
        layers += _marks(found, clock, x, y, legend=True)
        if not survey.crowded:
            kinds = np.array([point.kind.value for point in found])
            low = kinds == Kind.MINIMUM.value  # Named from below, where the curve is not.
            layers += [
                labels(x[at], y[at], kinds[at], dy=dy) for at, dy in ((low, 21), (~low, -21))
            ]
    alt = "The function, with a coloured dot wherever its gradient is 0."
    main = charts.on_ground("Stationary points", surface, across, up, layers, alt, dragged=None)
    if surface.variables == 1:
        return Picture(clock, main, [*_derivatives(survey, clock, across)])
    return Picture(clock, main, [*_slices(survey, clock)] if clock else [])


def list_points(survey: Survey) -> None:
    if survey.points:
        st.markdown(table([_row(point) for point in survey.points]))


def _marks(
    found: list[Point], clock: Clock, x: ArrayLike, y: ArrayLike, legend: bool = False
) -> list[Layer]:
    kinds, colours = [p.kind.value.capitalize() for p in found], [LOOKS[p.kind][0] for p in found]
    return [
        points(x, y, size=100, series=kinds, colour=colours, legend=legend),
        points(x, y, size=380, hollow=True, colour=INK, only=clock.frames, data={}),
    ]


def _derivatives(survey: Survey, clock: Clock | None, across: Axis) -> Iterator[Chart]:
    surface, found = survey.surface, survey.points
    grid = surface.grid(401)
    bends = [point.curvatures[0] for point in found]
    for title, name, (curve,), marked in (
        ("Find them: the slope is 0", "L′(w)", surface.slopes(grid), [0.0] * len(found)),
        ("Name them: the curvature's sign", "L″(w)", surface.curvatures(grid), bends),
    ):
        usual = np.quantile(np.append(curve[np.abs(curve) < 1e20], 0), [0.08, 0.92])
        up = charts.padded(name, min(*usual, *marked, 0), max(*usual, *marked, 0))
        layers = [rule(y=0), charts.graph(grid[0], curve, up, colour=GREY, **charts.named(name))]
        if clock:
            layers += _marks(found, clock, [p.place[0] for p in found], marked)
        yield Chart(title, across, up, layers, alt=f"The graph of {name}.")


def _slices(survey: Survey, clock: Clock) -> Iterator[Chart]:
    distances = np.linspace(-0.25, 0.25, 31) * survey.surface.radius
    cuts = np.array([survey.slices(point, distances) for point in survey.points])
    for axis, title in enumerate(("A cut along the least curvature", "A cut along the greatest")):
        curvatures = np.array([point.curvatures[axis] for point in survey.points])
        signs = np.sign(curvatures).astype(int)
        ways = np.array(["flat", "bends up", "bends down"])[signs]
        colours = np.array([PINK, BLUE, RED])[signs, None]
        text = [f"curvature {number(c)}: {way}" for c, way in zip(curvatures, ways, strict=True)]
        reach = 1.3 * float(np.abs(cuts[np.isfinite(cuts)]).max(initial=0)) or 1.0
        yield Chart(
            title,
            Axis("Distance from the point"),
            Axis("Change in L", limits=(-reach, reach)),
            [
                line(
                    distances,
                    cuts[:, axis],
                    colour=colours,
                    only=clock.frames[:, None],
                    **charts.named("Cut"),
                ),
                points(0, 0, colour=INK, data={}),
                note(text, only=clock.frames),
            ],
            alt=f"{title}, through the ringed point.",
        )


def _row(point: Point) -> dict[str, str]:
    return {
        "Where": place(point.place),
        "Loss": words.height(point.value),
        "Curvature": " and ".join(map(number, point.curvatures)),
        "So it is": point.kind.value,
    }


def explain(survey: Survey) -> None:
    def by(variables: str) -> str:
        return weights_tex(survey.surface, variables)

    glossary.prose(
        "Calculus finds a minimum without steps: set the gradient to 0 and solve. Each solution is "
        "a *stationary point*. But a maximum is stationary too, so each needs a second test, "
        "of its *curvature*: how fast the slope itself changes."
    )
    if survey.surface.variables == 1:
        st.latex(rf"L'(w) = {by('x')} = 0 \qquad L''(w) = {by('xx')}")
        test = (
            "Positive $L''$ means a minimum, and negative a maximum. If it is 0, look at the "
            "slope on either side."
        )
    else:
        st.latex(
            rf"\nabla L = \begin{{pmatrix}} {by('x')} \\ {by('y')} \end{{pmatrix}} = 0 \qquad "
            rf"H = \begin{{pmatrix}} {by('xx')} & {by('xy')} \\ {by('xy')} & {by('yy')} "
            rf"\end{{pmatrix}}"
        )
        test = (
            "The *Hessian* $H$ holds the second derivatives. Its eigenvalues are the least and the "
            "greatest curvature in any direction. Both positive means a minimum, both negative a "
            "maximum, and one of each a *saddle*, like a mountain pass."
        )
    glossary.prose(
        f"{test} A *local* minimum is lower than its surroundings, and a *global* one is lowest of "
        "all. Most such equations cannot be solved by hand, so this page solves them by Newton's "
        "method, from guesses all over the view."
    )


VIEW = View(
    question="Is every stationary point a minimum?",
    ask=lambda: Settings(ask.surface(FUNCTIONS, "Two valleys", start=None)),
    compute=stationary.run,
    verdict=verdict,
    picture=picture,
    extra=list_points,
    readings=readings,
    explain=explain,
    sources=lambda _: [stationary.level_places, newton_moves, stationary.classify],
    presets={
        "(w₁−1)² + w₂² + 1": {"function": "Bowl"},
        "Saddle": {"function": "Saddle"},
        "All three kinds": {"function": "Four wells"},
        "No curvature": {"function": YOUR_FORMULA, "formula": "x^3", "radius": 1.0},
        "Type your own": {"function": YOUR_FORMULA},
    },
)
