"""Each claim of the validation page, against the run's raw numbers."""

import numpy as np
import pytest

from core.datasets import load
from core.experiments.polynomials import Samples
from core.experiments.validation import folds, leakage, nested, repeats, splitting
from core.experiments.validation.scenarios import Groups, RareClass, Time

from .claims import mixes, says
from .driving import view_of

SPLITS = {
    "rows": [20, 40, 100],
    "noise": [0.1, 0.3, 1.0],
    "degree": range(1, 9),
    "folds": [2, 5, 20, None],
    "share": [0.1, 0.25, 0.5],
    "seed": range(100),
}


def verdict(label, run):
    return view_of("validation", label).verdict(run)


def chosen(mix):
    samples = Samples("Wave", mix["rows"], mix["noise"], mix["seed"])
    return samples, mix["degree"], mix["folds"], mix["share"]


def says_how_far_off(sentence, words, estimate, truth):
    if abs(estimate - truth) < 0.005 * truth:
        says(sentence, f"{words} on target", estimate)
    else:
        side = "high" if estimate > truth else "low"
        says(sentence, f"{words} #% too {side}", estimate, 100 * abs(estimate - truth) / truth)


@pytest.mark.parametrize("mix", mixes(**SPLITS))
def test_both_estimates_are_those_of_fits_made_here(mix):
    run = folds.run(folds.Settings(*chosen(mix)))
    x, y, rows = run.table.X[:, 0], run.table.y, mix["rows"]

    def squared_errors(held):
        fit = np.polynomial.Legendre.fit(np.delete(x, held), np.delete(y, held), mix["degree"])
        return (fit(x[held]) - y[held]) ** 2

    held, parts = round(mix["share"] * rows), np.array_split(range(rows), mix["folds"] or rows)
    sentence, estimate = verdict("Folds", run), squared_errors(np.arange(rows)[-held:]).mean()
    says(sentence, "checks # examples and estimates an error of #", held, estimate)
    estimate = np.concatenate([squared_errors(part) for part in parts]).mean()
    says(sentence, "fits # times, checks all # and estimates #", len(parts), rows, estimate)


def test_the_loss_chart_of_leave_one_out_holds_every_fold():
    run = folds.run(folds.Settings(load("Diabetes"), folds=None))
    picture = view_of("validation", "Folds").picture(run)
    table = picture.side[0].table(picture.clock)
    validation = table[table["series"] == "Validation"]["Squared error"]
    assert validation.tolist()[1:] == run.errors.tolist()
    assert len(run.errors) == 442


@pytest.mark.parametrize("mix", mixes(**SPLITS, reshuffle=[False, True]))
def test_each_typical_miss_is_the_median_distance_from_the_truth(mix):
    run = repeats.run(repeats.Settings(*chosen(mix), 100, mix["reshuffle"]))
    sentence, truth = verdict("Many data sets", run), run.true_errors[:, mix["degree"]]
    misses = {m.name.lower(): np.abs(m.errors[:, mix["degree"]] - truth) for m in run.methods}
    if mix["reshuffle"]:
        assert np.ptp(misses["leave-one-out"]) == 0
        says(sentence, "true error of # by #", truth[0], misses["leave-one-out"][0])
        return
    says(sentence, "Over # new data sets, with a true error of about #", 100, np.median(truth))
    for name, miss in misses.items():
        says(sentence, f"# for {name}", np.median(miss))


def test_a_table_gets_the_repeats_that_were_asked_for():
    run = repeats.run(repeats.Settings(load("Diabetes"), folds=20, repeats=300))
    assert [len(method.errors) for method in run.methods] == [300] * 3
    says(verdict("Many data sets", run), "In # shuffles", 300)


@pytest.mark.parametrize("mix", mixes(leak=[True, False], rows=[30, 200], features=[20, 200]))
def test_each_frame_of_leakage_has_its_own_accuracies(mix):
    run = leakage.run(leakage.Settings(**mix))
    reported = (run.leaky if mix["leak"] else run.honest).accuracy
    for at, sentence in enumerate(verdict("Leakage", run)):
        assert ("before the split" in sentence) == mix["leak"]
        says(sentence, "the best # of # noise", at + 1, mix["features"])
        words = "accuracy of #%. On a test set the model gets #%"
        says(sentence, words, 100 * reported[:, at].mean(), 100 * run.test_accuracy[:, at].mean())


@pytest.mark.parametrize("mix", mixes(rows=[20, 50], signal=[0, 0.3, 0.8], seed=range(100)))
def test_each_frame_of_nested_validation_has_its_own_scores(mix):
    run = nested.run(nested.Settings(**mix))
    for at, (tried, sentence) in enumerate(zip(nested.TRIED, verdict("Nested", run), strict=True)):
        truth, won = run.true_errors[:, at].mean(), run.winning_scores[:, at].mean()
        says(sentence, "# model", tried)
        says(sentence, "scores # where its true error is #", won, truth)
        assert ("too low**. N" in sentence) == (won < 0.995 * truth)
        says_how_far_off(sentence, "says #,", run.nested_scores[:, at].mean(), truth)
        says(sentence, "takes # fits in place of #", 5 * 4 * tried + 5, 5 * tried)


@pytest.mark.parametrize(
    "mix", mixes(kind=[Groups, Time, RareClass], strength=[0, 0.5, 1], folds=[3, 5, 10])
)
def test_each_split_is_as_far_from_the_truth_as_is_said(mix):
    run = splitting.run(splitting.Settings(mix["kind"](mix["strength"]), mix["folds"]))
    sentence, truth = verdict("Other splits", run), run.true_errors.mean()
    says(sentence, "averages #. Plain #-fold", truth, mix["folds"])
    says_how_far_off(sentence, "fold says #,", run.plain.estimates.mean(), truth)
    says_how_far_off(sentence, "split says #,", run.suited.estimates.mean(), truth)
