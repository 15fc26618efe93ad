"""The charts of the softmax view."""

from collections.abc import Callable

import numpy as np

from core.charts import Axis, Chart, Clock, Layer
from core.charts.colours import GREEN, INK, RED, TRAINING, VALIDATION, palette
from core.charts.handles import Handle
from core.charts.live import bars, curves
from core.charts.marks import boxes, labels, note, points, polygon
from core.checks import Array
from core.experiments.classification.geometry import in_plane, region
from core.experiments.classification.softmax import Classes
from core.wording import number

from . import shared


def regions(model: Classes) -> Chart:
    sample, reach = model.sample, shared.reach(model.sample)
    corners = [
        (x, y, k, frame)
        for frame, scores in enumerate(in_plane(sample, model.fit.weights))
        for k in range(len(scores))
        for x, y in region(scores, k, reach)
    ]
    x, y, winner, frame = np.transpose(corners)
    owners = np.char.add("Region of ", np.take(sample.classes, winner.astype(int)))
    held_out = np.union1d(shared.drawn(sample, held_out=True), model.followed)
    places = sample.places
    across, up = places[model.followed]
    at, wrong = np.nonzero(model.wrong[:, np.searchsorted(sample.held_out.nonzero()[0], held_out)])
    return shared.rows_chart(
        "Regions",
        sample,
        [
            polygon(
                x, y, series=owners, colour=palette(winner), only=frame, opacity=0.16, legend=False
            ),
            shared.dots(sample, shared.drawn(sample), size=16, opacity=0.55),
            shared.dots(sample, held_out, size=55, legend=False),
            points(
                *places[held_out[wrong]].T,
                only=at,
                hollow=True,
                size=55,
                shape="M-1,-1L1,1M-1,1L1,-1",
                colour=INK,
                tip="a test example that is misclassified",
            ),
            points(
                *places[model.followed], hollow=True, size=260, colour=INK, tip="the ringed example"
            ),
            note("Large dots: test examples.  ✕ wrong", corner="bottom left"),
        ],
        alt="The plane coloured by the winning class, with the examples. Crosses mark mistakes.",
        handles=[Handle("Ringed example", across, up, lambda x, y: {"x": x, "y": y})],
    )


def one_row(clock: Clock, model: Classes) -> list[Chart]:
    classes = Axis("", names=model.sample.classes)
    low, high = min(model.scores.min(), 0), max(model.scores.max(), 0)
    room = 0.15 * (high - low) or 1
    scores = Chart(
        "Ringed dot: scores",
        classes,
        Axis("Score z", limits=(low - room / 3, high + room)),
        _bars(clock, model, model.scores, lambda score: number(round(score, 3))),
        alt="One bar for each class: its score for the ringed example.",
    )
    probabilities = Chart(
        "Its probabilities",
        classes,
        Axis("Probability p", limits=(0, 1.12)),
        _bars(clock, model, model.probabilities, chance),
        alt="One bar for each class: its probability for the ringed example. They add up to 1.",
    )
    return [scores, probabilities]


def chance(p: float) -> str:
    """Softmax never quite gives 0 or 1, though rounding may."""
    return "<0.01" if p < 0.01 else ">0.99" if p > 0.99 else f"{p:.2f}"


def _bars(
    clock: Clock, model: Classes, values: Array, short: Callable[[float], str]
) -> list[Layer]:
    names, frame = model.sample.classes, clock.frames[:, None]
    k = np.arange(len(names))
    layer = bars(names, values, colour=palette(k), only=frame)
    if len(names) > 5:  # No room for the numbers, which the tooltips still give.
        return [layer]
    words = [[short(value) for value in row] for row in values.tolist()]
    return [layer, labels(k, np.maximum(values, 0), words, dy=-8, size=11, only=frame)]


def losses(clock: Clock, model: Classes) -> Chart:
    both = {"Training": model.fit.losses, "Test": model.held_out_losses}
    return Chart(
        "Loss",
        shared.step_axis(model.steps),
        Axis("Cross-entropy", limits=(0, None)),
        curves(clock, both, [TRAINING, VALIDATION]),
        alt="The cross-entropy against the step, on the training set and on the test set.",
    )


def confusion(model: Classes) -> Chart:
    names = model.sample.classes
    frame, truth, guess = np.nonzero(model.confusion)
    counts = model.confusion[frame, truth, guess]
    strength = 40 + 130 * counts // model.confusion[0].sum(axis=1)[truth]
    colours = np.where(truth == guess, GREEN, RED) + np.char.mod("%02x", strength)
    tips = np.where(truth == guess, "right", "wrong")
    cells = guess - 0.48, truth - 0.48, guess + 0.48, truth + 0.48
    return Chart(
        "Confusion matrix",
        Axis("Predicted class", names=names),
        Axis("True class", names=names, reverse=True),
        [
            boxes(
                *cells,
                colour=colours,
                only=frame,
                series=tips,
                legend=False,
                data={"x": guess, "y": truth, "Examples": counts},
            ),
            labels(guess, truth, counts.astype(str), size=13, only=frame),
        ],
        alt="A grid that counts the test examples by their true class and their predicted class.",
    )
