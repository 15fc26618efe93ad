"""How the model came to be, and how it reaches one prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...charts import Axis, Chart, Clock
from ...charts.colours import BLUE, GREY, INK, ORANGE, TRAINING, VALIDATION
from ...charts.marks import band, boxes, labels, line, points, rule, segments
from ...checks import Array
from ...wording import number
from ..effects import Term
from ..report import Report
from ..wording import printable
from .explanation import Explanation
from .sentences import path_sentence, score_name, shown_effect, steps_sentence

MOST_BARS = 8
_LOSSES = np.array([["Training"], ["Validation"]]), np.array([[TRAINING], [VALIDATION]])


def steps(report: Report) -> Chart:
    losses = np.array([(step.training, step.validation) for step in report.steps]).T
    place, (names, colours) = np.arange(len(report.steps)), _LOSSES
    kept = next(i for i, step in enumerate(report.steps) if step.kept)
    return Chart(
        "Loss at each step",
        Axis("", names=[step.name.capitalize() for step in report.steps]),
        _loss_axis(report, losses),
        [
            line(place, losses, series=names, colour=colours),
            points(place, losses, series=names, colour=colours, legend=False),
            points(kept, losses[1, kept], size=220, hollow=True, colour=INK, series="Kept"),
        ],
        alt=steps_sentence(report),
    )


def path(report: Report, clock: Clock) -> Chart:
    found, (names, colours) = report.path, _LOSSES
    losses = np.array([found.training, found.validation])
    low = np.maximum(found.validation - found.errors, found.validation / 10)
    high = found.validation + found.errors
    return Chart(
        "Loss along the path",
        Axis("Strength λ", "log", reverse=True),
        _loss_axis(report, losses),
        [
            band(
                found.lams, low, high, colour=VALIDATION, series="± 1 standard error", legend=False
            ),
            line(found.lams, losses, series=names, colour=colours),
            rule(x=found.lams[found.chosen], series="Chosen λ"),
            points(found.lams, losses, size=90, colour=colours, only=clock.frames, data={}),
        ],
        alt=f"The training and validation loss at each λ. {path_sentence(report, found.chosen)}",
    )


def _loss_axis(report: Report, losses: Array) -> Axis:
    if 0 < 8 * losses.min() < losses.max():
        return Axis(report.loss_name, "log", decades=4)
    return Axis(report.loss_name, limits=(0, None))


def importances(terms: Sequence[Term], clock: Clock | None = None) -> Chart:
    """The first terms' importance. With a `clock`, each has one for each frame."""
    shown = terms[:MOST_BARS]
    sizes, place = np.array([term.importance for term in shown]).T, np.arange(len(shown))
    bars = (0, place - 0.36, sizes, place + 0.36)
    data = {"x": sizes, "y": place}
    return Chart(
        "Importance" + f": {len(shown)} largest" * (len(shown) < len(terms)),
        Axis("Standard deviation of the effect", limits=(0, None)),
        Axis("", names=[term.name for term in shown], reverse=True),
        [boxes(*bars, data=data, only=clock.frames[:, None]) if clock else boxes(*bars, data=data)],
        alt="How much each column, or pair of columns, moves the prediction.",
    )


def waterfall(report: Report, row: Explanation) -> Chart:
    """The parts of one prediction, each bar starting where the one above it ends."""
    scores = row.start + np.cumsum([0, *row.parts])
    ends, parts = shown_effect(report, scores), shown_effect(report, row.parts)
    place, last, is_factor = np.arange(len(scores)), len(scores), report.model.link == "log"
    words = np.array(
        [
            f"Starting value: {number(float(ends[0]))}",
            *(
                f"{printable(name, 48)}: {'×' if is_factor else '+' * (part > 0)}{number(part)}"
                for name, part in zip(row.names, parts.tolist(), strict=True)
            ),
            f"Total: {number(float(ends[-1]))}",
        ]
    )
    # A label stands above its bar, and runs towards the side that has more room.
    lows, highs = np.sort([np.append(scores[0], scores), np.append(scores, scores[-1])], axis=0)
    leftward, above = lows - scores.min() > scores.max() - highs, np.arange(last + 1) - 0.45
    texts = [
        labels(shown_effect(report, x[side]), above[side], words[side], align=align, dx=dx)
        for x, side, align, dx in ((lows, ~leftward, "left", 4), (highs, leftward, "right", -4))
        if side.any()
    ]
    bars = boxes(
        *(ends[:-1], place[1:] - 0.2, ends[1:], place[1:] + 0.2),
        colour=np.where(row.parts > 0, BLUE, ORANGE),
        series=np.where(row.parts > 0, "Raises", "Lowers"),
        tip=words[1:-1],
        data={"Part": row.names, "Factor" if is_factor else "Size": parts},
    )
    totals: dict[str, Any] = {"Part": ["Starting value", "Total"], "x": ends[[0, -1]]}
    return Chart(
        f"Row {row.position + 1:,}",
        Axis(score_name(report, row.output), "log" if is_factor else "linear"),
        Axis("", limits=(-0.8, last + 0.3), reverse=True),
        [
            segments(ends, place, ends, place + 1, width=1, colour=GREY, opacity=0.5, data={}),
            *([bars] if row.names else []),
            points(ends[[0, -1]], [0, last], size=90, colour=INK, data=totals),
            *texts,
        ],
        alt=row.sentence,
    )
