"""Each claim of the overfitting page, against errors that are worked out here."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial

from core import L1, L2, ElasticNet
from core.experiments.overfitting import (
    bias_variance,
    degree_map,
    double_descent,
    fitting,
    outlier,
    remedies,
)
from core.experiments.polynomials import CURVES, Samples, fit
from pages._overfitting.shared import LAMS, ROWS

from .claims import mixes, says
from .driving import view_of

DATA = {"curve": list(CURVES), "rows": ROWS, "noise": [0.05, 0.1, 0.25, 0.6], "seed": range(100)}


def samples_of(mix):
    return Samples(*(mix[key] for key in DATA))


def verdict(label, run):
    return view_of("overfitting", label).verdict(run)


def errors(polynomials, points):
    x, y = points
    return np.array([np.mean((Polynomial(p)(x) - y) ** 2) for p in polynomials])


@pytest.mark.parametrize("mix", mixes(**DATA, kind=[L2, L2, L1, ElasticNet], lam=[0] * 9 + LAMS))
def test_each_degree_is_diagnosed_by_its_own_errors(mix):
    samples = samples_of(mix)
    run = fitting.run(fitting.Settings(samples, penalty=mix["kind"](mix["lam"])))
    fits = run.by_degree.coefficients
    training, validation = errors(fits, samples.training()), errors(fits, samples.validation())
    plain = errors(run.unpenalised.coefficients, samples.validation())
    for at, sentence in enumerate(verdict("Fit", run)):
        words = "Degree # has training error # and validation error #, and its largest weight is #."
        says(sentence, words, at + 1, training[at], validation[at], np.abs(fits[at, 1:]).max())
        memorised = training[at] < 0.01 * samples.noise**2
        if sentence.startswith("**Good fit"):
            assert not memorised
            assert validation[at] <= 1.5 * plain.min()
        else:
            assert memorised or validation[at] > 1.25 * plain.min()
        if sentence.startswith("**Overfit"):
            assert training[at] < validation[at]
            assert at > 0 or memorised
        if sentence.startswith("**Underfit"):
            assert not memorised
            assert mix["lam"] or plain[at:].min() < validation[at]
        if "cures" in sentence or "much less" in sentence:
            assert validation[at] < plain[at] / (2 if "much less" in sentence else 1)
        if mix["lam"]:
            says(sentence, "Without the penalty the validation error is #", plain[at])
        elif "o other degree does better" in sentence:
            assert plain[at] == pytest.approx(plain.min())
        else:
            says(sentence, "Degree # does best", plain.argmin() + 1)


@pytest.mark.parametrize("degree", [12, 15])
def test_the_cure_by_l2_is_recognised(degree):
    before, after = (fitting.run(fitting.Settings(penalty=L2(lam))) for lam in (0, 1e-3))
    assert verdict("Fit", before)[degree - 1].startswith("**Overfit.")
    assert verdict("Fit", after)[degree - 1].startswith("**Good fit: regularization cures")


def test_a_penalty_that_holds_a_high_degree_back_too_much_underfits():
    strong, weak = (
        fitting.run(fitting.Settings(Samples("Hill", 5, 0.05, 166), penalty=L2(lam)))
        for lam in (0.01, 0.003)
    )
    assert weak.by_degree.validation[8] < strong.by_degree.validation[8] / 1.5
    assert verdict("Fit", strong)[8].startswith("**Underfit")


def test_a_parabola_that_misses_a_wave_underfits_though_a_stronger_penalty_helps():
    run = fitting.run(fitting.Settings(Samples("Wave", 5, 0.05, 19), penalty=L2(1e-5)))
    assert run.by_degree.training[1] > 20 * run.unpenalised.validation.min()
    assert verdict("Fit", run)[1].startswith("**Underfit")


@pytest.mark.parametrize("lam", [0, 1e-8])
def test_a_fit_through_every_point_is_an_overfit(lam):
    run = fitting.run(fitting.Settings(Samples(rows=10), penalty=L2(lam)))
    assert all(sentence.startswith("**Overfit") for sentence in verdict("Fit", run)[8:])


@pytest.mark.parametrize("mix", mixes(**DATA, degree=range(1, 16), lam=[0] * 9 + LAMS))
def test_training_overfits_only_if_the_validation_error_rises(mix):
    samples = samples_of(mix)
    run = fitting.run(fitting.Settings(samples, mix["degree"], L2(mix["lam"]), descend=True))
    sweep, sentence = run.descent.sweep, verdict("Fit", run)
    validation = errors(sweep.coefficients, samples.validation())
    says(sentence, "After # steps the validation error is #", sweep.values[-1], validation[-1])
    assert ("overfits" in sentence) == (validation[-1] > 1.2 * validation.min())
    if "overfits" in sentence:
        words = "least, #, near step #"
        says(sentence, words, validation.min(), sweep.values[validation.argmin()])


@pytest.mark.parametrize("mix", mixes(**DATA, lam=[0] * 9 + LAMS))
def test_the_larger_of_bias_and_variance_is_named(mix):
    run = bias_variance.run(bias_variance.Settings(samples_of(mix), lam=mix["lam"]))
    total = run.squared_bias + run.variance
    for at, sentence in enumerate(verdict("Bias–variance", run)):
        assert sentence.startswith("**More bias") == (run.squared_bias[at] > run.variance[at])
        says(sentence, "At degree #,", at + 1)
        says(sentence, "variance is #.", run.variance[at])
        assert total[int(sentence.split()[-1][:-1]) - 1] == pytest.approx(total.min())
        if "almost 0" in sentence:
            assert run.squared_bias[at] < 0.01 * run.error[at]
        else:
            says(sentence, "bias² is #", run.squared_bias[at])


@pytest.mark.parametrize("mix", mixes(**DATA, degree=range(1, 16)))
def test_the_winning_remedy_has_the_least_test_error(mix):
    samples = samples_of(mix)
    run = remedies.run(remedies.Settings(samples, mix["degree"]))
    tuned = [
        trial.sweep.coefficients[errors(trial.sweep.coefficients, samples.validation()).argmin()]
        for trial in run.trials.values()
    ]
    before, *after = errors([run.untreated, *tuned], samples.test())
    helpful, sentence = sum(error < 0.99 * before for error in after), verdict("Remedies", run)
    assert sentence.startswith("**No remedy helps") == (not helpful)
    if helpful:
        says(sentence, "the test error from # to #", before, min(after))
        assert list(run.trials)[np.argmin(after)] in sentence.split("**")[1]
        assert f"remedies, {'all' if helpful == 7 else helpful} help" in sentence


@pytest.mark.parametrize(
    "mix", mixes(**DATA | {"rows": ROWS[:10]}, lam=[0] * 20 + LAMS, damping=[0, 1, 2])
)
def test_double_descent_is_claimed_when_the_error_falls_rises_and_falls(mix):
    run = double_descent.run(double_descent.Settings(samples_of(mix), mix["lam"], mix["damping"]))
    error, sentence = run.validation, verdict("Double descent", run)
    low = error[: mix["rows"] - 2].argmin()
    assert ("No clear rise" in sentence) == (error[low:].max() <= 1.5 * max(error[[low, -1]]))
    if "No clear rise" not in sentence:
        assert ("Double descent" in sentence) == (error[low] < error[0] / 1.1)
        words = "from # at degree # up to # at degree #, then falls to #"
        top = low + error[low:].argmax()
        says(sentence, words, error[low], low + 1, error[top], run.degrees[top], error[-1])


@pytest.mark.parametrize("mix", mixes(**DATA, folds=[2, 3, 5], degree=[None, 1, 7, 15]))
def test_the_cell_picked_is_the_lowest_of_the_map(mix):
    run = degree_map.run(degree_map.Settings(samples_of(mix), mix["folds"], mix["degree"]))
    (row, column), *_ = np.argwhere(run.errors == run.errors.min())
    sentence, lam = verdict("Degree × λ", run), degree_map.LAMS[column]
    says(sentence, "picks degree # with λ = #. It scores #", row + 1, lam, run.errors.min())
    if mix["degree"] not in (None, row + 1):
        own = run.errors[mix["degree"] - 1]
        says(sentence, "scores # at the weakest λ, and # at", own[0], own.min())
    elif rivals := np.sum(run.errors <= 1.1 * run.errors.min()) - 1:
        says(sentence, "has # other cell", rivals)


@pytest.mark.parametrize(
    "mix", mixes(lift=[-20, -1, 3, 20], place=[-1, 0, 0.5], delta=[0.1, 1, 30], rows=ROWS)
)
def test_the_outliers_shift_is_that_of_least_squares(mix):
    run = outlier.run(outlier.Settings(**mix))
    lifted = mix["lift"] * (np.arange(mix["rows"]) == run.outlier)
    slope, intercept = np.polyfit(run.x, lifted, 1)
    sentence = verdict("Outlier", run)
    says(sentence, "the squared-loss line by #", np.sqrt(intercept**2 + slope**2 / 3))
    residual = (run.y - Polynomial(run.huber.coefficients[-1])(run.x))[run.outlier]
    assert ("within δ" in sentence) == (abs(residual) <= mix["delta"])
    if "within δ" not in sentence:
        pulls = np.abs(run.y - np.polyval(np.polyfit(run.x, run.y, 1), run.x))
        says(sentence, "has #% of all", 100 * pulls[run.outlier] / pulls.sum())


@pytest.mark.parametrize("wild", [0, 4, 9])
def test_among_edited_points_the_outlier_is_found_and_left_out(wild):
    x = np.linspace(-1, 1, 10)
    y = 2 * x + 0.1 * np.cos(9 * x) - 5 * (np.arange(10) == wild)
    run = outlier.run(outlier.Settings(edited=tuple(zip(x, y, strict=True))))
    slope, intercept = np.polyfit(x, y, 1) - np.polyfit(np.delete(x, wild), np.delete(y, wild), 1)
    assert run.outlier == wild
    says(verdict("Outlier", run), "squared-loss line by #", np.sqrt(intercept**2 + slope**2 / 3))


@pytest.mark.parametrize("degree", [1, 2, 6])
def test_points_that_share_an_x_get_the_least_squares_fit(degree):
    x, y = np.array([-1, -1, -1, 0.2, 1, 1]), np.array([0, 1, 5, 1, -1, 0.0])
    best = np.polyval(np.polyfit(x, y, min(degree, 2)), x)
    assert Polynomial(fit(x, y, degree))(x) == pytest.approx(best)
    assert np.abs(fit(x, y, degree)).max() < 2
