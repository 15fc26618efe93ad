"""The parts of a report, each a question with its picture and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...charts import Chart, Clock, Picture
from ...wording import number
from ..report import Report
from . import fit_charts, score_charts, sentences
from .effect_charts import Sample, effect_charts
from .explanation import explain
from .thresholds import TwoClasses

THRESHOLDS = (0.001, 0.002, 0.005, *(k / 100 for k in range(1, 100)))
EFFECTS_AT_ONCE = 6


@dataclass(frozen=True, eq=False)
class Section:
    """It has one of `answers` for each frame of the picture's clock, or else only one."""

    answers: Sequence[str]
    picture: Picture
    notes: Sequence[str] = ()
    """More sentences, and how to read the picture. Any may be empty."""

    @property
    def frame(self) -> int:
        return self.picture.clock.rest if self.picture.clock else 0


def overview(report: Report) -> Section:
    steps = fit_charts.steps(report)
    notes = [sentences.score_sentence(report), sentences.steps_sentence(report)]
    if not report.terms:
        notes.append(sentences.effects_sentence(report))
        return Section([report.verdict()], Picture(None, steps), notes)
    # The most important column, unless another shows better why straight lines were not enough.
    sample, singles = Sample.of(report), [t for t in report.terms if t.kind != "pair"][:3]
    first = (singles or report.terms)[0]
    term = max(
        [first, *(t for t in singles if sample.bend(t) > first.importance / 3)], key=sample.bend
    )
    side = [steps, fit_charts.importances(report.terms)]
    notes += [sentences.effect_sentence(report, term), sample.key([term])]
    return Section([report.verdict()], Picture(None, effect_charts(sample, [term])[0], side), notes)


def effects(report: Report, first: int = 0, most: int = EFFECTS_AT_ONCE) -> Section:
    """The terms from number `first` on, in order of importance."""
    terms, sample = report.terms[first : first + most], Sample.of(report)
    charts: list[Chart] = effect_charts(sample, terms)
    across = 3 if len(charts) > 4 else 2
    if len(charts) > across:
        charts = [replace(chart, height=225) for chart in charts]
    return Section(
        [sentences.effects_sentence(report)],
        Picture(None, charts[:across] or fit_charts.steps(report), below=charts[across:]),
        [sample.key(terms), *(sentences.effect_sentence(report, term) for term in terms)],
    )


def regularization(report: Report) -> Section:
    path = report.path
    labels = [f"λ = {number(lam)}" for lam in path.lams.tolist()]
    clock = Clock("λ", path.lams, labels=labels, rest=path.chosen)
    singles = [term for term in path.terms if term.kind != "pair"][:3]
    side = effect_charts(Sample.of(report), singles, clock)
    if path.terms:
        side.insert(min(len(side), 1), fit_charts.importances(path.terms, clock))
    return Section(
        [sentences.path_sentence(report, frame) for frame in range(len(path.lams))],
        Picture(clock, fit_charts.path(report, clock), side),
        [
            f"{sentences.penalty_sentence(report)} A large λ holds every effect at 0. As it falls, "
            "the effects grow and bend, and the training loss falls with it."
        ],
    )


def test(report: Report, threshold: float = 0.5, key: str | None = None) -> Section:
    """For two classes the clock runs over `THRESHOLDS`, and has the `key` in a link."""
    notes = [report.split_sentence(), sentences.outside_sentence(report)]
    if not report.model.classes:
        picture = Picture(None, score_charts.against_actual(report), [score_charts.errors(report)])
        return Section([sentences.interval_sentence(report) or report.verdict()], picture, notes)
    if (auc := report.scores.metrics.get("auc")) is None:
        picture = Picture(None, score_charts.confusion_matrix(report))
        return Section([report.verdict()], picture, notes)
    rows, labels = two_classes(report), [f"Threshold {value:g}" for value in THRESHOLDS]
    clock = Clock("Threshold", THRESHOLDS, labels=labels, rest=THRESHOLDS.index(threshold), key=key)
    side = [score_charts.roc_curve(rows, clock, f"{auc.value:.3f}"), score_charts.calibration(rows)]
    how = (
        "AUC, the area under the ROC curve, is the chance that a row of the class gets a higher "
        "probability than a row of the other. The probabilities are calibrated if the class occurs "
        "as often as they say."
    )
    return Section(
        sentences.threshold_sentences(rows, clock.values),
        Picture(clock, score_charts.precision_and_recall(rows, clock), side),
        [how, *notes],
    )


def two_classes(report: Report) -> TwoClasses:
    """The test rows, with the rarer class as the positive one."""
    rare, weights = report.rare_class, report.test_weights
    return TwoClasses(
        report.model.classes[rare],
        report.test_targets == rare,
        report.test_predictions[:, rare],
        np.ones(len(report.test_targets)) if weights is None else weights,
    )


def one_row(report: Report, position: int) -> Section:
    row = explain(report, position)
    how = (
        "The starting value is that of an average row, and each column moves it by its effect. "
        "This is the saved model, which learned from all rows, this one too."
    )
    return Section([row.sentence], Picture(None, fit_charts.waterfall(report, row)), [how])
