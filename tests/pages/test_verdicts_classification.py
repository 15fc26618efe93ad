"""Each claim of the classification page, against predictions made here from the weights."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import expit
from scipy.special import softmax as peer_softmax
from sklearn.linear_model import LogisticRegression

from core import L2
from core.datasets import CLASSIFICATION, Dataset, load
from core.experiments.classification import boundary, logistic, margins, separable, softmax

from .claims import mixes, says
from .driving import view_of

TABLES = [None, None, *CLASSIFICATION]
GAPS = [-1.5, -0.6, -0.3, 0.1, 0.4, 2.0]


def verdict(label, run):
    return view_of("classification", label).verdict(run)


def table(mix):
    return mix["table"] and load(mix["table"])


def margins_of(fit, sample):
    w = fit.weights[-1]
    return (2 * sample.y - 1) * (sample.X @ w[:-1] + w[-1])


@pytest.mark.parametrize(
    "mix",
    mixes(hours=[0, 1.5, 3], rows=[10, 60], luck=[0.1, 0.35, 1], steps=[10, 300], seed=range(100)),
)
def test_each_steps_probability_is_the_sigmoid_of_its_score(mix):
    run = logistic.run(logistic.Settings(**mix))
    x, y = run.sample.X[:, 0], run.sample.y
    for step, (w, b), sentence in zip(
        run.steps, run.fit.weights, verdict("Logistic", run), strict=True
    ):
        score = w * mix["hours"] + b
        says(sentence, "At step #, a student with x = # hours", step, mix["hours"])
        says(sentence, "the score #.", round(score, 2))
        if 0.005 < expit(score) < 0.995:
            says(sentence, "probability of #%", 100 * expit(score))
        assert ("**pass**" in sentence) == (expit(score) > 0.5)
        says(sentence, "right for # of the #", np.sum((w * x + b > 0) == y), mix["rows"])


def test_logistic_regression_arrives_at_scikit_learns_fit():
    run = logistic.run(logistic.Settings(steps=3000))
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(*run.sample.training)
    assert run.fit.weights[-1] == pytest.approx([peer.coef_[0, 0], peer.intercept_[0]], rel=1e-3)


@pytest.mark.parametrize(
    "mix",
    mixes(
        table=TABLES,
        rival=list(margins.LOSSES.values())[1:],
        far_rows=[0, 2, 12, 40],
        distance=[2, 4, 12],
        steps=[30, 300],
        seed=range(100),
    ),
)
def test_the_mistakes_are_those_of_the_last_step(mix):
    run = boundary.run(boundary.Settings(**mix | {"table": table(mix)}))
    sample, held, sentence = run.sample, run.sample.held_out, verdict("Boundary", run)
    squared, rival = (margins_of(fit, sample) for fit in (run.squared, run.rival))
    wrong = np.sum(squared[held] < 0)
    says(
        sentence, "After # steps the squared loss gets # wrong of #", mix["steps"], wrong, sum(held)
    )
    says(sentence, "loss #.", np.sum(rival[held] < 0))
    if mix["table"] or not mix["far_rows"]:
        says(sentence, "they get # and # wrong", sum(squared[~held] < 0), sum(rival[~held] < 0))
        says(sentence, "penalizes # example", np.sum(squared[~held] > 1))
        return
    alone = np.sum(margins_of(run.near_only, sample)[held] < 0)
    says(sentence, "without them the squared loss gets # wrong", alone)
    assert ("no harm" in sentence) == (wrong <= alone)
    assert ("boundary away" in sentence) == (wrong > 1.25 * alone)


@pytest.mark.parametrize(
    "mix",
    mixes(
        loss=list(margins.LOSSES.values()),
        rows=[6, 16, 60],
        length=[0.5, 3.0],
        gap=GAPS,
        seed=range(100),
    ),
)
def test_the_nudges_that_cross_a_row_are_counted(mix):
    run = margins.run(margins.Settings(**mix))
    X, y = run.sample.training
    turns = np.radians([margins.ANGLES, margins.ANGLES + 0.01])[..., None]
    signed = (2 * y - 1) * mix["length"] * (np.cos(turns) * X[:, 0] + np.sin(turns) * X[:, 1])
    sentence, jumps = verdict("Losses", run), np.count_nonzero(np.diff((signed <= 0).sum(2).T))
    assert f"changes at **{jumps or 'none'}** of them" in sentence
    slopes = np.count_nonzero(np.diff(mix["loss"].value(signed, 1).mean(2).T))
    assert f"loss at **{'every one' if slopes == len(margins.ANGLES) else slopes}**" in sentence


@pytest.mark.parametrize(
    "mix",
    mixes(
        table=TABLES,
        gap=GAPS,
        lam=[1e-4, 0.01, 1],
        chosen_class=[1, 2, 3],
        steps=[100, 1000],
        seed=range(100),
    ),
)
def test_weights_settle_only_where_a_minimum_exists(mix):
    run = separable.run(separable.Settings(**mix | {"table": table(mix)}))
    (X, y), sentence = run.sample.training, verdict("Separable", run)
    signed = (2 * y - 1)[:, None] * np.column_stack([X, np.ones(len(X))])
    apart = linprog([0, 0, 0], -signed, -np.ones(len(X)), bounds=(None, None)).success

    def slope(fit, lam):
        w = fit.weights[-1]
        return np.abs(-(1 / (1 + np.exp(signed @ w))) @ signed / len(X) + 2 * lam * w * [1, 1, 0])

    assert apart or "never stop" not in sentence
    if "never stop" not in sentence:
        says(
            sentence, "# of # training examples", np.sum(signed @ run.free.weights[-1] < 0), len(X)
        )
    if "**settles**" in sentence:
        assert not apart
        assert slope(run.free, 0).max() < 2e-3
    if "(L2) it settles" in sentence:
        assert slope(run.penalised, mix["lam"]).max() < 2e-3
    says(sentence.partition("With ridge")[2], "at #", np.hypot(*run.penalised.weights[-1, :2]))


@pytest.mark.parametrize(
    "mix",
    mixes(
        table=TABLES,
        all_columns=[False, True],
        classes=[2, 3, 6],
        regularizer=[L2(0), L2(1)],
        steps=[10, 100],
        magnify=[0.01, 1, 1000],
        seed=range(100),
    ),
)
def test_softmax_reports_the_last_steps_accuracy_and_probability(mix):
    run = softmax.run(softmax.Settings(**mix | {"table": table(mix)}))
    sample, held, sentence = run.sample, run.sample.held_out, verdict("Softmax", run)
    scores = sample.X @ run.fit.weights[-1, :, :-1].T + run.fit.weights[-1, :, -1]
    right = scores.argmax(axis=1) == sample.y
    says(sentence, "After # steps the model gets # of #", mix["steps"], sum(right[held]), sum(held))
    says(sentence, "right (#%), and #%", 100 * right[held].mean(), 100 * right[~held].mean())
    if "ringed example" in sentence:
        own, truth = mix["magnify"] * scores[run.followed], sample.y[run.followed]
        says(sentence, "score of #", own[truth])
        probability = peer_softmax(own)[truth]
        if "almost" in sentence:
            assert probability == pytest.approx(int(sentence[-4]), abs=0.005)
        else:
            says(sentence, "probability of #", probability)


@pytest.mark.parametrize("measured", [0, 1])
def test_a_table_whose_telling_columns_are_discrete_fills_the_picture(measured):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(0, [2, 3, 2], (300, 3)), rng.normal(size=(300, measured))])
    y = 1 * (X[:, 0] + X[:, 1] / 2 + rng.normal(size=300) / 2 > 1)
    own = Dataset("Your table", 1.0 * X, y, tuple("abcd"[: 3 + measured]), ("no", "yes"))
    sample = boundary.run(boundary.Settings(own)).sample
    assert sample.features == (("a", "d") if measured else ("a", "b"))
    assert len(np.unique(sample.places.round(1), axis=0)) > 100
    # Jitter never carries a row halfway to its column's next value.
    assert np.abs(sample.places - sample.X)[:, 0].max() < np.ptp(sample.X[:, 0]) / 2
