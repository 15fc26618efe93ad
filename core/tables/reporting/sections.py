"""The parts of a report, each a question with its picture and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...charts import Clock, Picture
from ...wording import number
from ..effects import Term
from ..report import Report
from . import fit_charts, score_charts, sentences
from .effect_charts import effect_charts
from .explanation import explain
from .sample import Sample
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
    sample = Sample.of(report)
    term = _most_telling(sample)
    (main,) = effect_charts(sample, [term])
    picture = Picture(None, main, [steps, fit_charts.importances(report.terms)])
    return Section([report.verdict()], picture, [*notes, main.alt, sample.key([term])])


def _most_telling(sample: Sample) -> Term:
    """Of the most important columns, one that bends, or else the first with more than two bars."""
    terms = sample.report.terms
    singles = [term for term in terms if term.kind != "pair"][:3] or terms
    if sample.bend(bent := max(singles, key=sample.bend)) > singles[0].importance / 3:
        return bent
    return min(singles, key=lambda term: term.kind == "categories" and len(term.grids[0]) < 3)


def effects(report: Report, first: int = 0, most: int = EFFECTS_AT_ONCE) -> Section:
    """The terms from number `first` on, in order of importance."""
    terms, sample = report.terms[first : first + most], Sample.of(report)
    charts = effect_charts(sample, terms)
    left = 1 if len(charts) % 2 else 2  # The others stand in columns of two.
    main, *under = charts[:left] or [fit_charts.steps(report)]
    return Section(
        [sentences.effects_sentence(report)],
        Picture(None, main, charts[left:], under=under)
        if len(charts) != 2
        else Picture(None, charts),
        [sample.key(terms), *(chart.alt for chart in charts)],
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
        + "The saved model learned from this row too." * (position in report.study.rows)
    )
    return Section([row.sentence], Picture(None, fit_charts.waterfall(report, row)), [how])
