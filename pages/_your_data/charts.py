"""The four pictures of a report."""

import numpy as np

from core.tables.report import Report
from core.tables.wording import printable
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.marks import band, boxes, labels, line, note, points, rule
from pages._ui.text import error_name, number
from pages._ui.theme import BLUE, GREY, ORANGE, VALIDATION, palette

LAMBDA = Axis("Strength λ", "log")
TALL, SHORT = 320, 250
MOST_POINTS, MOST_CLASSES, MOST_BARS, MOST_LINES, NAMED_LINES = 1500, 10, 10, 40, 6


def predicted_against_actual(report: Report) -> None:
    actual, predicted = report.test_targets, report.test_predictions
    shown = slice(None, None, -(-len(actual) // MOST_POINTS))
    x, y = predicted[shown], actual[shown]
    ends = [min(x.min(), y.min()), max(x.max(), y.max())]
    target = printable(report.model.target, 30)
    chart(
        "Test rows" if len(x) == len(actual) else f"{len(x):,} of the test rows",
        Axis(f"Predicted {target}"),
        Axis(f"Actual {target}"),
        [
            line(ends, ends, dashed=True, width=1.2, colour=GREY, series="Perfect prediction"),
            points(x, y, size=35 if len(x) < 300 else 14, opacity=0.65),
        ],
        alt=f"Actual against predicted values on the test rows. {report.verdict()}",
        height=TALL,
        table=lambda: {
            "row": report.study.split.test + 1,
            "actual": actual,
            "predicted": predicted,
        },
    )


def confusion_matrix(report: Report) -> None:
    every, classes = report.confusion(), report.model.classes
    shown = np.sort(np.argsort(-every.sum(axis=1), kind="stable")[:MOST_CLASSES])
    counts, names = every[np.ix_(shown, shown)], [printable(classes[k], 18) for k in shown]
    actual, predicted = np.indices(counts.shape)
    shares = counts / np.maximum(every[shown].sum(axis=1, keepdims=True), 1)
    ink = np.where(counts == 0, GREY, np.where(actual == predicted, BLUE, ORANGE))
    opacity = np.char.mod("%02x", (np.where(counts == 0, 20, 50) + 100 * shares).astype(int))
    tips = [
        [f"{n:,} of {name} taken for {guess}" for guess, n in zip(names, row, strict=True)]
        for name, row in zip(names, counts, strict=True)
    ]
    corners = (predicted - 0.48, actual - 0.48, predicted + 0.48, actual + 0.48)
    chart(
        "Test rows" if len(shown) == len(classes) else f"Test rows of {len(shown)} common classes",
        Axis("Predicted", names=names),
        Axis("Actual", names=names, reverse=True),
        [
            boxes(*corners, colour=np.char.add(ink, opacity), tip=tips),
            labels(predicted, actual, counts.astype(str), size=16 if len(shown) < 5 else 11),
        ],
        alt=f"The confusion matrix of the test rows. {report.verdict()}",
        height=TALL,
        legend={"Right": BLUE, "Wrong": ORANGE},
        table=lambda: {
            "actual": np.repeat(classes, len(classes)),
            "predicted": np.tile(classes, len(classes)),
            "rows": every.ravel(),
        },
    )


def weights(report: Report) -> None:
    """A table of the weights, with each one's effect as a bar behind its name."""
    every = report.weights()
    shown = every[every["weight"] != 0].head(MOST_BARS)
    names = _names(report, shown.index.to_numpy(), 32)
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
        directions = [f"Towards {printable(label, 18)}" for label in report.model.classes]
    heading = np.arange(-1, len(shown))
    layers = [
        boxes(0, place - 0.4, effects, place + 0.4, colour=colours, opacity=0.35, tip=tips),
        labels(0, place, names, align="left", dx=5),
        labels(edge, heading, ["Weight", *values], align="right", dx=-60),
        labels(edge, heading, ["Survives", *shares], align="right"),
    ]
    chart(
        "Largest weights",
        Axis("Effect of one standard deviation", limits=(0, edge)),
        Axis("", limits=(-1.5, max(len(shown), 6) - 0.4), reverse=True),
        layers if len(shown) else [note("Every weight is 0: no column helped.")],
        alt=report.weight_sentence(),
        height=TALL,
        legend={directions[1]: BLUE, directions[0]: ORANGE},
        table=lambda: {name: every[name] for name in every.columns},
    )


def validation_curve(report: Report) -> None:
    search = report.search
    means, errors = search.mean_losses, search.standard_errors
    wide = means.min() > 0 and means.max() > 30 * means.min()
    low = np.maximum(means - errors, means / 10)
    chart(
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
        table=lambda: {"λ": search.lams, "validation error": means, "standard error": errors},
    )


def path(report: Report) -> None:
    lams, effects = report.search.lams, report.path_effects()
    final = np.abs(report.model.weights * report.spreads).ravel()
    shown = np.lexsort((-np.abs(effects).max(axis=0), -final))[:MOST_LINES]
    names, rank = np.array(_names(report, shown, 24))[:, None], np.arange(len(shown))[:, None]
    first, rest = slice(NAMED_LINES), slice(NAMED_LINES, None)
    curves = effects[:, shown].T
    layers = [
        line(
            lams, curves[first], series=names[first], group=rank[first], colour=palette(rank[first])
        ),
        rule(x=report.model.lam, series="Chosen λ", legend=False),
    ]
    if len(shown) > NAMED_LINES:
        others = line(
            lams,
            curves[rest],
            series=names[rest],
            group=rank[rest],
            colour=GREY,
            width=1,
            opacity=0.5,
            legend=False,
        )
        layers.insert(0, others)
    chart(
        "Path of the weights",
        LAMBDA,
        Axis("Effect"),
        layers,
        alt="Each feature's effect, shrinking towards 0 as λ grows.",
        height=SHORT,
    )


def _names(report: Report, positions: np.ndarray, longest: int) -> list[str]:
    """Short names for weights, given by their place in the flattened weights."""
    features, outputs = report.model.features, report.outputs
    pairs = (divmod(int(position), len(features)) for position in positions)
    if len(outputs) == 1:
        return [printable(features[j], longest) for _, j in pairs]
    return [
        f"{printable(features[j], longest - 10)} → {printable(outputs[k], 10)}" for k, j in pairs
    ]
