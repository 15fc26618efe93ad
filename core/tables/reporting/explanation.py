"""One row's prediction, as the sum of its columns' parts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...checks import Array, InputError
from ...wording import count, listed, number, percent
from ..effects import parts
from ..predicting import predict_table
from ..report import Report
from ..wording import printable, quoted
from .sentences import score_name, shown_effect

MOST_PARTS = 10


@dataclass(frozen=True, eq=False)
class Explanation:
    """`start` and the `parts` add up to the score of `output`. The largest part is first."""

    position: int
    output: int
    start: float
    names: list[str]
    parts: Array
    sentence: str


def explain(report: Report, position: int) -> Explanation:
    """How the saved model predicts the row at `position` in the table."""
    model, row = report.model, report.table.iloc[[position]]
    rows = np.array([position])
    if not model.exposures(report.study.sources, rows)[0] > 0:
        raise InputError(
            f"Row {position + 1:,} has no exposure, so it has no parts. Choose another."
        )
    found = parts(model, report.study.sources, rows)
    output = int((found.values[0].sum(axis=0) + found.intercept).argmax())
    by_name = dict(zip(found.names, found.values[0, :, output], strict=True))
    labels = [
        f"{term.name} = {_cell(row[term.name].iloc[0])}"
        if term.columns == (term.name,)
        else term.name
        for term in report.terms
    ]
    values = [by_name[term.name] for term in report.terms]
    if model.exposure:
        labels.append(f"{model.exposure} = {_cell(row[model.exposure].iloc[0])}")
        values.append(found.offset[0])
    order = np.argsort(-np.abs(values), kind="stable")
    names, sizes = [labels[i] for i in order], np.take(np.array(values, dtype=float), order)
    if len(names) > MOST_PARTS + 1:
        names[MOST_PARTS:] = [count(len(names) - MOST_PARTS, "other")]
        sizes = np.append(sizes[:MOST_PARTS], sizes[MOST_PARTS:].sum())
    start = float(found.intercept[output])
    sentence = _sentence(report, position, output, start, names, sizes)
    return Explanation(position, output, start, names, sizes, sentence)


def _sentence(
    report: Report, position: int, output: int, start: float, names: list[str], sizes: Array
) -> str:
    model, row = report.model, report.table.iloc[[position]]
    predicted = predict_table(model, row).iloc[0]
    begins, total = (float(shown_effect(report, score)) for score in (start, start + sizes.sum()))
    if model.classes:
        label = predicted["prediction"]
        chance = percent(predicted[f"probability of {label}"])
        answer = f"{quoted(label)}, with a probability of {chance}"
    else:
        low, middle, high = (number(predicted[c]) for c in ("lower", "prediction", "upper"))
        answer = f"{middle} (90% interval: {low} to {high})"
    verbs = ("takes away", "adds") if model.link != "log" else ("multiplies it by",) * 2
    largest = [
        f"{name} {verbs[size > 0]} {number(abs(size))}"
        for name, size in zip(names[:2], shown_effect(report, sizes).tolist(), strict=False)
    ]
    is_held = not model.classes and not np.isclose(total, predicted["prediction"])
    actual = _cell(row[model.target].iloc[0])
    actual = quoted(actual) if model.classes and row[model.target].notna().all() else actual
    scale = f" for the {score_name(report, output)}" * bool(model.classes)
    return (
        f"Row {position + 1:,} is predicted as {answer}. In the table it is {actual}."
        + f" From a starting value of {number(begins)}{scale}, {listed(largest)}." * bool(names)
        + " Predictions are held near the range of the training targets." * is_held
    )


def _cell(value: object) -> str:
    if value is None or value is pd.NaT or value != value:
        return "missing"
    return (
        f"{value:.7g}"
        if isinstance(value, float)
        else printable(str(value).removesuffix(" 00:00:00"), 24)
    )
