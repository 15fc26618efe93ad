"""How the model did on the test rows."""

from typing import Any

import numpy as np

from ...charts import Axis, Chart, Clock
from ...charts.colours import BLUE, GREY, INK, ORANGE, RED
from ...charts.marks import band, boxes, labels, line, points, rule
from ...wording import count, percent, shortened
from ..report import Report
from ..wording import printable
from .sentences import outside_rows
from .thresholds import TwoClasses

MOST_POINTS, MOST_CLASSES = 1500, 10
_SHARE = (0, 1)


def against_actual(report: Report) -> Chart:
    actual, predicted = report.test_targets, report.test_predictions
    shown = np.arange(len(actual))[:: -(-len(actual) // MOST_POINTS)]
    shown = shown[np.argsort(predicted[shown], kind="stable")]
    x, y, rows = predicted[shown], actual[shown], report.study.split.test[shown]
    ends = [min(x.min(), y.min()), max(x.max(), y.max())]
    layers = [
        line(ends, ends, dashed=True, width=1.2, colour=INK, series="Perfect prediction", data={}),
        points(
            x,
            y,
            size=35 if len(x) < 300 else 14,
            opacity=0.65,
            series="Test row",
            legend=False,
            data={"x": x, "y": y, "row": rows + 1},
        ),
    ]
    if report.test_interval:
        lower, upper = (end[shown] for end in report.test_interval)
        layers.insert(0, band(x, lower, upper, series="90% interval"))
    if (far := np.isin(rows, outside_rows(report)[0])).any():
        data = {"x": x[far], "y": y[far], "row": rows[far] + 1}
        name = "Outside the training range"
        layers.append(
            points(x[far], y[far], size=90, hollow=True, colour=RED, series=name, data=data)
        )
    target = printable(report.model.target, 30)
    is_skewed = report.tested.link == "log" and 0 < 30 * ends[0] < ends[1]
    return Chart(
        "Test rows" if len(x) == len(actual) else f"{len(x):,} of the test rows",
        Axis(f"Predicted {target}", "log" if is_skewed else "linear"),
        Axis(f"Actual {target}", "log" if is_skewed else "linear", decades=5),
        layers,
        alt=f"Actual against predicted values on the test rows. {report.verdict()}",
    )


def errors(report: Report) -> Chart:
    residuals = report.test_targets - report.test_predictions
    if is_long := len(residuals) >= 1000:  # A few far errors would leave one bar for all the rest.
        residuals = np.sort(residuals)[len(residuals) // 200 : -(len(residuals) // 200)]
    counts, edges = np.histogram(residuals, int(np.clip(len(residuals) ** 0.5 * 1.5, 5, 40)))
    data = {"x": edges[:-1], "x2": edges[1:], "y": counts}
    return Chart(
        "Errors" + ": the middle 99%" * is_long,
        Axis("Actual − predicted"),
        Axis("Test rows", whole=True),
        [boxes(edges[:-1], 0, edges[1:], counts, opacity=0.7, data=data), rule(x=0)],
        alt="A histogram of the errors on the test rows.",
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
        legend={"Right": BLUE, "Wrong": ORANGE},
    )


def precision_and_recall(test: TwoClasses, clock: Clock) -> Chart:
    found = test.outcomes(clock.values)
    shares = np.array([found.precision, found.recall])
    names, colours = np.array([["Precision"], ["Recall"]]), np.array([[BLUE], [ORANGE]])
    return Chart(
        "Precision and recall",
        Axis(f"Threshold on the probability of {printable(test.name, 24)}", limits=_SHARE),
        Axis("Share", limits=_SHARE),
        [
            line(clock.values, shares, width=2.5, series=names, colour=colours),
            rule(x=clock.values, only=clock.frames),
            points(clock.values, shares, size=90, colour=colours, only=clock.frames, data={}),
        ],
        alt="Precision and recall on the test rows at each threshold, which the player moves.",
    )


def roc_curve(test: TwoClasses, clock: Clock, auc: str) -> Chart:
    levels = np.quantile(test.probabilities, np.linspace(0, 1, 500), method="nearest")
    every, now = test.outcomes(np.unique([-1, *levels, *clock.values])), test.outcomes(clock.values)
    return Chart(
        f"ROC curve: AUC {auc}",
        Axis("False positive rate", limits=_SHARE),
        Axis("Recall", limits=_SHARE),
        [
            line(_SHARE, _SHARE, dashed=True, width=1.2, colour=GREY, series="Chance"),
            line(every.false_positive_rate, every.recall),
            points(now.false_positive_rate, now.recall, size=90, only=clock.frames, data={}),
        ],
        alt=f"Recall against the false positive rate. The area under the curve is {auc}.",
    )


def calibration(test: TwoClasses) -> Chart:
    predicted, observed, rows = test.calibration()
    data = {"x": predicted, "y": observed, "Rows": rows}
    tips = [f"{percent(y)} of {count(int(n), 'row')}" for y, n in zip(observed, rows, strict=True)]
    many = rows >= 10
    return Chart(
        "Calibration",
        Axis("Predicted probability", limits=_SHARE),
        Axis("Observed share", limits=_SHARE),
        [
            line(_SHARE, _SHARE, dashed=True, width=1.2, colour=GREY, series="Perfect"),
            line(predicted, np.where(many, observed, np.nan), data={}),
            points(predicted, observed, colour=np.where(many, BLUE, GREY), tip=tips, data=data),
        ],
        alt="How often the class occurs among test rows with about the same predicted probability.",
        legend={} if many.all() else {"Under 10 rows": GREY},
    )
