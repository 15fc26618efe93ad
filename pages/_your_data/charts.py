"""The four pictures of a report."""

from typing import Any

import numpy as np

from core.charts import Axis, Chart, Layer
from core.charts.colours import BLUE, GREY, ORANGE, VALIDATION, palette
from core.charts.marks import band, boxes, labels, line, note, points, rule
from core.tables.report import Report
from core.tables.wording import printable
from core.wording import number, shortened
from pages._ui.text import error_name

LAMBDA = Axis("Strength λ", "log")
TALL, SHORT = 320, 250
MOST_POINTS, MOST_CLASSES, MOST_BARS, MOST_LINES, NAMED_LINES = 1500, 10, 10, 40, 6


def against_actual(report: Report) -> Chart:
    actual, predicted = report.test_targets, report.test_predictions
    shown = slice(None, None, -(-len(actual) // MOST_POINTS))
    x, y = predicted[shown], actual[shown]
    ends = [min(x.min(), y.min()), max(x.max(), y.max())]
    target = printable(report.model.target, 30)
    return Chart(
        "Test rows" if len(x) == len(actual) else f"{len(x):,} of the test rows",
        Axis(f"Predicted {target}"),
        Axis(f"Actual {target}"),
        [
            line(
                ends,
                ends,
                dashed=True,
                width=1.2,
                colour=GREY,
                series="Perfect prediction",
                data={},
            ),
            points(
                x,
                y,
                size=35 if len(x) < 300 else 14,
                opacity=0.65,
                series="Test row",
                legend=False,
                data={"x": x, "y": y, "row": report.study.split.test[shown] + 1},
            ),
        ],
        alt=f"Actual against predicted values on the test rows. {report.verdict()}",
        height=TALL,
    )


def confusion_matrix(report: Report) -> Chart:
    every, classes = report.confusion(), report.model.classes
    shown = np.sort(np.argsort(-every.sum(axis=1), kind="stable")[:MOST_CLASSES])
    counts, names = every[np.ix_(shown, shown)], [classes[k] for k in shown]
    actual, predicted = np.indices(counts.shape)
    shares = counts / np.maximum(every[shown].sum(axis=1, keepdims=True), 1)
    ink = np.where(counts == 0, GREY, np.where(actual == predicted, BLUE, ORANGE))
    opacity = np.char.mod("%02x", (np.where(counts == 0, 20, 50) + 100 * shares).astype(int))
    short = shortened(names, 40)
    tips = [
        [f"{n:,} of {name} taken for {guess}" for guess, n in zip(short, row, strict=True)]
        for name, row in zip(short, counts, strict=True)
    ]
    cells: dict[str, Any] = {"x": predicted, "y": actual, "Rows": counts}
    corners = (predicted - 0.48, actual - 0.48, predicted + 0.48, actual + 0.48)
    return Chart(
        "Test rows" if len(shown) == len(classes) else f"Test rows of {len(shown)} common classes",
        Axis("Predicted", names=names),
        Axis("Actual", names=names, reverse=True),
        [
            boxes(*corners, colour=np.char.add(ink, opacity), tip=tips, data=cells),
            labels(predicted, actual, counts.astype(str), size=16 if len(shown) < 5 else 11),
        ],
        alt=f"The confusion matrix of the test rows. {report.verdict()}",
        height=TALL,
        legend={"Right": BLUE, "Wrong": ORANGE},
    )


def weights(report: Report) -> Chart:
    """A table of the weights, with each one's effect as a bar behind its name."""
    every = report.weights()
    shown = every[every["weight"] != 0].head(MOST_BARS)
    full, names = _names(report, shown.index.to_numpy(), 32)
    effects, place = shown["effect"].abs().to_numpy(), np.arange(len(shown))
    edge = 1.5 * effects.max() if len(shown) else 1.0
    values = [f"{'+' if weight > 0 else ''}{number(weight)}" for weight in shown["weight"]]
    shares = [f"{share:.0%}" for share in shown["survival"]]
    tips = [
        f"{printable(feature, 200)}: one standard deviation more adds {number(effect)}"
        for feature, effect in zip(shown["feature"], shown["effect"], strict=True)
    ]
    colours = np.where(shown["weight"] > 0, BLUE, ORANGE)
    directions = ["Lowers", "Raises"]
    if len(report.model.classes) == 2:
        directions = [f"Towards {label}" for label in shortened(report.model.classes, 18)]
    bars: dict[str, Any] = {"x": effects, "Weight": shown["weight"], "Survives": shown["survival"]}
    heading = np.arange(-1, len(shown))
    layers = [
        boxes(
            0,
            place - 0.4,
            effects,
            place + 0.4,
            colour=colours,
            opacity=0.35,
            tip=tips,
            series=full,
            legend=False,
            data=bars,
        ),
        labels(0, place, names, align="left", dx=5),
        labels(edge, heading, ["Weight", *values], align="right", dx=-60),
        labels(edge, heading, ["Survives", *shares], align="right"),
    ]
    return Chart(
        "Largest weights",
        Axis("Effect of one standard deviation", limits=(0, edge)),
        Axis("", limits=(-1.5, max(len(shown), 6) - 0.4), reverse=True),
        layers if len(shown) else [note("Every weight is 0: no column helped.")],
        alt=report.weight_sentence(),
        height=TALL,
        legend={directions[1]: BLUE, directions[0]: ORANGE},
    )


def validation_curve(report: Report) -> Chart:
    search = report.search
    means, errors = search.mean_losses, search.standard_errors
    wide = means.min() > 0 and means.max() > 30 * means.min()
    low = np.maximum(means - errors, means / 10)
    return Chart(
        "Cross-validation",
        LAMBDA,
        Axis(error_name(report.model.classes), "log" if wide else "linear"),
        [
            band(search.lams, low, means + errors, colour=VALIDATION, series="± 1 SE"),
            line(search.lams, means, colour=VALIDATION, series="Validation"),
            rule(x=report.model.lam, series="Chosen λ"),
        ],
        alt=f"The validation error at each λ. {report.penalty_sentence()}",
        height=SHORT,
    )


def path(report: Report) -> Chart:
    lams, effects = report.search.lams, report.path_effects()
    final = np.abs(report.model.weights * report.spreads).ravel()
    shown = np.lexsort((-np.abs(effects).max(axis=0), -final))[:MOST_LINES]
    full, names = (np.array(names)[:, None] for names in _names(report, shown, 24))
    rank = np.arange(len(shown))[:, None]
    first, rest = slice(NAMED_LINES), slice(NAMED_LINES, None)
    curves = effects[:, shown].T

    def lines(part: slice, **options: Any) -> Layer:
        data = {"x": lams, "y": curves[part], "Feature": full[part]}
        return line(lams, curves[part], series=names[part], group=rank[part], data=data, **options)

    layers = [
        lines(first, colour=palette(rank[first])),
        rule(x=report.model.lam, series="Chosen λ", legend=False),
    ]
    if len(shown) > NAMED_LINES:
        layers.insert(0, lines(rest, colour=GREY, width=1, opacity=0.5, legend=False))
    return Chart(
        "Path of the weights",
        LAMBDA,
        Axis("Effect"),
        layers,
        alt="Each feature's effect, shrinking towards 0 as λ grows.",
        height=SHORT,
    )


def _names(report: Report, positions: np.ndarray, longest: int) -> tuple[list[str], list[str]]:
    """Full and short names for weights, given by their place in the flattened weights."""
    features, outputs = report.model.features, report.outputs
    output, feature = np.divmod(positions, len(features))
    parts = [[features[j] for j in feature], [outputs[k] for k in output]]
    if len(outputs) == 1:
        return parts[0], shortened(parts[0], longest)
    short = shortened(parts[0], longest - 10), shortened(parts[1], 10)
    return list(map("{} → {}".format, *parts)), list(map("{} → {}".format, *short))
