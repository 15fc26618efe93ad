"""Weights, offsets, sparse rows and constraints, by the direct solvers and by an optimizer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model as peers
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from core import (
    L1,
    L2,
    Adam,
    AdamW,
    Classifier,
    ClassifierCV,
    Cosine,
    CrossEntropy,
    ElasticNet,
    Gamma,
    GradientDescent,
    InputError,
    InverseTime,
    LinearModel,
    LineSearch,
    Lion,
    Logistic,
    Nesterov,
    Newton,
    Poisson,
    Quantile,
    Regressor,
    RegressorCV,
    minimize,
)
from core.solvers import training

N = 120
rng = np.random.default_rng(0)
X = rng.exponential(size=(N, 6)) * (rng.random((N, 6)) < 0.4)
SCORE = X @ [0.6, -0.5, 0, 0.3, -0.2, 0]
Y = SCORE + 3 + rng.normal(size=N) / 2
COUNTS, AMOUNTS = rng.poisson(np.exp(SCORE / 2 + 1)), rng.gamma(4, np.exp(SCORE / 2))
TWO = np.where(Y > 3.3, "yes", "no")
THREE = np.array(["low", "mid", "high"])[np.digitize(Y, [2.7, 3.5])]
REPEATS, OFFSET = rng.integers(0, 4, N), rng.normal(size=N) / 3
NET, DESCENT = ElasticNet(0.02), Nesterov(0.05)
SOLVERS = pytest.mark.parametrize("optimizer", [None, DESCENT], ids=["direct", "descent"])
LAMS = [0.3, 0.03, 0.003]


def assert_same_model(ours, theirs, atol=1e-5):
    assert_allclose(ours.coef_, theirs.coef_, atol=atol)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=atol)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (Regressor(regularizer=NET), Y),
        (Regressor(Poisson(), NET, DESCENT, epochs=5, tol=0), COUNTS),
        (Regressor(None, L2(0.1), Newton(0.5), epochs=2, tol=0), Y),
        (Classifier(regularizer=NET), THREE),
        (Classifier(None, NET, LineSearch(1), epochs=5, tol=0), THREE),
    ],
)
@pytest.mark.parametrize("table", [np.asarray, sparse.csr_array])
def test_a_whole_weight_repeats_the_row(model, y, table):
    weighted = clone(model).fit(table(X), y, sample_weight=REPEATS)
    repeated = clone(model).fit(X.repeat(REPEATS, axis=0), y.repeat(REPEATS))
    assert_same_model(weighted, repeated, atol=1e-10 if model.optimizer else 1e-4)
    assert_allclose(weighted.loss_history_, repeated.loss_history_)


@pytest.mark.parametrize(
    ("loss", "y", "offset"),
    [(None, Y, OFFSET), (Poisson(), COUNTS, OFFSET), (Gamma(), AMOUNTS, OFFSET)],
)
def test_descent_reaches_the_direct_minimum_under_every_option(loss, y, offset):
    options = {"penalty_factors": [1, 0, 9, 0.2, 1, 0], "positive": True}
    direct, descent = (
        Regressor(loss, NET, optimizer, **options).fit(sparse.csr_array(X), y, REPEATS, offset)
        for optimizer in (None, DESCENT)
    )
    assert_same_model(descent, direct, atol=1e-3)
    assert descent.coef_[1] == 0 < descent.coef_[0]  # Unpenalised, and yet kept from below 0.
    assert descent.status_.value == "converged"


@pytest.mark.parametrize("optimizer", [LineSearch(1), DESCENT])
@pytest.mark.parametrize("loss", [CrossEntropy(), Logistic()])
def test_each_class_takes_its_own_offset(loss, optimizer):
    offset = np.random.default_rng(1).normal(size=(N, 3))
    direct, descent = (
        Classifier(loss, NET, rule, penalty_factors=[2, 0.5, 1, 1, 1, 1]).fit(
            X, THREE, REPEATS, offset
        )
        for rule in (None, optimizer)
    )
    assert_allclose(descent.predict_proba(X, offset), direct.predict_proba(X, offset), atol=1e-3)
    assert_allclose(direct.decision_function(X, offset) - direct.decision_function(X), offset)


@SOLVERS
def test_counts_with_an_exposure_are_rates_with_weights(optimizer):
    exposure = np.exp(OFFSET)
    ours = Regressor(Poisson(), optimizer=optimizer).fit(X, COUNTS, offset=OFFSET)
    peer = peers.PoissonRegressor(alpha=0, tol=1e-10).fit(X, COUNTS / exposure, exposure)
    assert_allclose(ours.predict(X), peer.predict(X), rtol=1e-3)
    assert_allclose(ours.predict(X, OFFSET), exposure * peer.predict(X), rtol=1e-3)
    assert ours.score(X, COUNTS, offset=OFFSET) != ours.score(X, COUNTS)


def test_weighted_batches_reach_the_weighted_quantile():
    loss, weights = Quantile(0.8), np.where(Y > 3, 1.0, 5.0)
    peer = peers.QuantileRegressor(quantile=0.8, alpha=0).fit(X, Y, weights)
    ours = Regressor(loss, None, Adam(0.03), 8, 300, 0, schedule=Cosine()).fit(X, Y, weights)
    best = np.average(loss.value(peer.predict(X), Y), weights=weights)
    assert best <= ours.loss_history_[-1] < 1.005 * best


@pytest.mark.parametrize("class_weight", ["balanced", {"yes": 3}])
def test_class_weights_are_scikit_learns(class_weight):
    ours = Classifier(class_weight=class_weight).fit(X, TWO, REPEATS)
    peer = peers.LogisticRegression(C=np.inf, class_weight=class_weight, tol=1e-10, max_iter=999)
    assert_same_model(ours, peer.fit(X, TWO, REPEATS), atol=2e-3)


def test_a_class_of_weight_zero_is_absent():
    ours = Classifier(regularizer=NET, class_weight={"mid": 0}).fit(X, THREE)
    assert ours.classes_.tolist() == ["high", "low"]
    assert_same_model(
        ours, Classifier(regularizer=NET).fit(X[THREE != "mid"], THREE[THREE != "mid"])
    )


@given(
    st.sampled_from([None, L2(0.3), L2(50), L1(0.2), ElasticNet(0.3), ElasticNet(4000, 1e-5)]),
    st.sampled_from([1, 3, 50]),
    st.booleans(),
    st.booleans(),
    st.integers(0, 99),
)
def test_sparse_rows_take_the_steps_of_dense_ones(penalty, batch, standardize, intercept, seed):
    rng = np.random.default_rng(seed)
    table = rng.normal(1, size=(40, 30)) * (rng.random((40, 30)) < 0.1)
    table[:, 0], table[:, 1], y = 7, 0, rng.normal(size=40)
    model = Regressor(None, penalty, GradientDescent(0.004), batch, 3, 0, standardize, intercept)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.estimators.issue", lambda notes: None)  # Three epochs may not help.
        model.set_params(schedule=InverseTime(0.01))
        dense, thin = clone(model).fit(table, y), model.fit(sparse.csr_array(table), y)
    assert_same_model(thin, dense, atol=1e-10)
    assert_array_equal(thin.coef_ == 0, dense.coef_ == 0)
    assert_allclose(thin.loss_history_, dense.loss_history_)


@pytest.mark.parametrize(("penalty", "standardize"), [(L2(0.05), True), (L1(0.02), False)])
def test_plain_descent_steps_only_the_filled_cells(monkeypatch, penalty, standardize):
    model = Classifier(None, penalty, GradientDescent(0.02), 1, 3, 0, standardize)
    dense = clone(model).fit(X, THREE, REPEATS)
    monkeypatch.delattr(training, "run_sparse_epoch")
    assert_same_model(model.fit(sparse.csr_array(X), THREE, REPEATS), dense, atol=1e-10)


def test_a_table_too_large_to_be_dense():
    rows, columns = (
        np.arange(60_000).repeat(2),
        np.random.default_rng(0).integers(0, 10**6, 120_000),
    )
    table = sparse.coo_array((np.ones(120_000), (rows, columns)), shape=(60_000, 10**6))
    y = table @ np.random.default_rng(1).normal(size=10**6)
    model = Regressor(optimizer=GradientDescent(2e-6), batch_size=1, epochs=5, tol=0)
    assert model.fit(table, y).score(table, y) > 0.9


def test_a_streams_weights_count_across_its_parts():
    model = Regressor(optimizer=GradientDescent(0.1), schedule=InverseTime(0.1))
    for _ in range(150):
        model.partial_fit(sparse.csr_array([[1.0]]), [0.0], [3.0]).partial_fit([[1.0]], [4.0])
    assert model.predict([[1.0]]) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("kind", [sparse.csc_matrix, sparse.coo_array, sparse.lil_matrix])
@pytest.mark.parametrize(
    ("model", "y"),
    [(RegressorCV(lams=LAMS), Y), (ClassifierCV(loss=Logistic(), lams=LAMS), THREE)],
)
def test_cross_validation_of_sparse_rows(model, y, kind):
    dense, thin = (clone(model).fit(table, y, REPEATS) for table in (X, kind(X)))
    assert_allclose(thin.result_.fold_losses, dense.result_.fold_losses, rtol=1e-3)
    assert_allclose(thin.score(kind(X), y), dense.score(X, y), rtol=1e-3)


@pytest.mark.parametrize(
    ("model", "y"), [(RegressorCV(), Y), (ClassifierCV(loss=Logistic()), THREE)]
)
def test_a_list_of_ratios_keeps_the_best(model, y):
    each = {r: clone(model).set_params(l1_ratio=r, lams=LAMS).fit(X, y) for r in (0, 0.5, 1)}
    best = min(each, key=lambda ratio: each[ratio].result_.mean_losses.min())
    chosen = clone(model).set_params(l1_ratio=list(each), lams=LAMS).fit(X, y)
    assert chosen.l1_ratio_ == best
    assert_same_model(chosen, each[best])


def test_scoring_is_that_of_cross_val_score():
    ours = ClassifierCV(cv=KFold(3), lams=LAMS, scoring="balanced_accuracy").fit(X, TWO)
    plain = Classifier(regularizer=L1(ours.lam_))
    scores = cross_val_score(plain, X, TWO, cv=KFold(3), scoring="balanced_accuracy")
    assert -ours.result_.mean_losses.min() == pytest.approx(scores.mean())


@pytest.mark.parametrize(
    "model", [ClassifierCV(), Classifier(None, NET), Classifier(None, NET, DESCENT, tol=0)]
)
def test_behind_encoders(model):
    noise = np.random.default_rng(0).choice([f"w{i}" for i in range(30)], (N, 3))
    words = (
        pd.DataFrame(noise).assign(clue=np.where(TWO == "yes", "good", "bad")).rename(columns=str)
    )
    for encoder, rows in (OneHotEncoder(), words), (TfidfVectorizer(), words.agg(" ".join, axis=1)):
        pipeline = make_pipeline(encoder, clone(model)).fit(rows[:100], TWO[:100])
        assert pipeline.score(rows[100:], TWO[100:]) == 1


def test_minimize_takes_sparse_weighted_rows():
    objective = LinearModel(
        sparse.csr_array(X), COUNTS, Poisson(), sample_weight=REPEATS, offset=OFFSET
    )
    direct = Regressor(Poisson()).fit(X, COUNTS, REPEATS, OFFSET)
    found = minimize(objective, np.zeros(7), Newton(0.5)).weights[-1]
    assert_allclose(found, [*direct.coef_, direct.intercept_], atol=1e-4)


@pytest.mark.parametrize("model", [Regressor(), Regressor(optimizer=DESCENT), RegressorCV()])
@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"sample_weight": -REPEATS}, "negative"),
        ({}, {"sample_weight": 0 * REPEATS}, "zero for every row"),
        ({}, {"sample_weight": REPEATS[1:]}, "sample_weight has 119"),
        ({}, {"offset": OFFSET[1:]}, "offset has 119"),
        ({}, {"offset": OFFSET * np.nan}, "NaN"),
        ({}, {"X": sparse.csr_array(np.where(X > 3, np.nan, X))}, "NaN"),
        ({"loss": Poisson()}, {"y": COUNTS - 1}, "counts of 0 or more"),
        ({"loss": Gamma()}, {"y": COUNTS}, "positive amounts"),
        ({"penalty_factors": [1, 2]}, {}, "penalty_factors has 2"),
        ({"penalty_factors": -np.ones(6)}, {}, "negative"),
        ({"positive": "yes"}, {}, "positive"),
    ],
)
def test_bad_options_are_refused(model, settings, arguments, message):
    with pytest.raises(InputError, match=message):
        clone(model).set_params(**settings).fit(**{"X": X, "y": Y} | arguments)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Classifier(class_weight="even"), "balanced"),
        (Classifier(class_weight={"Yes": 2}), "names 'Yes'"),
        (Classifier(class_weight={"yes": -1}), "at least 0"),
        (Classifier(class_weight={"yes": 0}), "one class"),
        (Classifier(Poisson()), "Use a Regressor"),
        (Classifier(optimizer=Lion(0.1), positive=True), "positive=True.*Lion"),
        (Classifier(optimizer=AdamW(0.1), positive=True), "positive=True.*AdamW"),
        (Classifier(None, L1(1, proximal=False), DESCENT, positive=True), "proximal step"),
    ],
)
def test_what_cannot_be_served_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(X, TWO)


def test_a_stream_cannot_balance_its_classes():
    with pytest.raises(InputError, match="needs all the rows"):
        Classifier(optimizer=DESCENT, class_weight="balanced").partial_fit(X, TWO)
