import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model as peers
from sklearn.datasets import load_diabetes, load_iris
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from core import (
    L1,
    L2,
    Adam,
    Classifier,
    ClassifierCV,
    Cosine,
    CrossEntropy,
    ElasticNet,
    FitWarning,
    GradientDescent,
    Hinge,
    Huber,
    InputError,
    InverseTime,
    Lion,
    Logistic,
    Nesterov,
    Newton,
    Regressor,
    RegressorCV,
    Squared,
    SquaredHinge,
    Status,
)

N = 200
rng = np.random.default_rng(0)
X = StandardScaler().fit_transform(rng.normal(size=(N, 5)) + rng.normal(size=(N, 1)) / 2)
Y = X @ [2, -1, 0, 0, 0.5] + 3 + rng.normal(size=N)
TWO = np.where(Y > 3, "yes", "no")
THREE = np.array(["low", "mid", "high"])[np.digitize(Y, [2, 4])]
NET = ElasticNet(0.2)
DESCENT = {"regularizer": NET, "optimizer": Nesterov(0.05)}
SOLVERS = pytest.mark.parametrize("optimizer", [None, Nesterov(0.05)], ids=["direct", "descent"])


def assert_same_model(ours, theirs, atol=1e-5):
    assert_allclose(ours.coef_, theirs.coef_, atol=atol)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=atol)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        Regressor(),
        Classifier(),
        RegressorCV(),
        ClassifierCV(),
        Regressor(regularizer=ElasticNet(0.01), optimizer=Adam(0.05), epochs=100),
        Classifier(optimizer=Adam(0.05), batch_size=16, epochs=20),
        Classifier(Hinge(), L2(0.01)),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learns_checks(estimator):
    # scikit-learn excuses its own SGD from the same two. Full batches must pass them.
    reason = "A repeated row is shuffled into other batches than a weighted one."
    names = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    excused = dict.fromkeys(names, reason) if getattr(estimator, "batch_size", None) else None
    results = check_estimator(estimator, expected_failed_checks=excused)
    assert set(names) <= {result["check_name"] for result in results}


@SOLVERS
@pytest.mark.parametrize("ratio", [0, 0.3, 1])
def test_penalties_convert_to_scikit_learns(ratio, optimizer):
    lam, exact = 0.3, {"tol": 1e-12}
    peer = {
        0: peers.Ridge(alpha=N * lam),
        0.3: peers.ElasticNet(lam * (1 - ratio / 2), l1_ratio=ratio / (2 - ratio), **exact),
        1: peers.Lasso(alpha=lam / 2, **exact),
    }[ratio].fit(X, Y)
    ours = Regressor(regularizer=ElasticNet(lam, ratio), optimizer=optimizer).fit(X, Y)
    assert_same_model(ours, peer, atol=1e-4)
    assert_array_equal(ours.coef_ == 0, peer.coef_ == 0)
    assert ours.status_ is Status.CONVERGED


@pytest.mark.parametrize("y", [TWO, THREE], ids=["logistic", "softmax"])
@pytest.mark.parametrize(("penalty", "r"), [(L1(0.02), 1), (L2(0.02), 0), (ElasticNet(0.02), 0.5)])
def test_class_penalties_convert_to_scikit_learns(penalty, r, y):
    C = 1 / (N * penalty.lam * (2 - r))
    options = {"l1_ratio": r / (2 - r), "solver": "saga", "random_state": 0}
    peer = peers.LogisticRegression(C=C, tol=1e-10, max_iter=10_000, **options).fit(X, y)
    ours = Classifier(regularizer=penalty).fit(X, y)
    assert_allclose(ours.coef_, peer.coef_, atol=1e-3)
    assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-3)
    assert_array_equal(ours.classes_, peer.classes_)


@pytest.mark.parametrize("optimizer", [None, Newton(1)], ids=["direct", "descent"])
def test_one_class_against_the_rest(optimizer):
    peer = OneVsRestClassifier(peers.LogisticRegression(C=1 / (N * 0.02), tol=1e-10)).fit(X, THREE)
    ours = Classifier(Logistic(), L2(0.01), optimizer).fit(X, THREE)
    assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize(
    ("loss", "y", "peer"),
    [
        (Squared(), TWO, peers.RidgeClassifier(alpha=N * 0.01)),
        (Squared(), THREE, peers.RidgeClassifier(alpha=N * 0.01)),
        (Hinge(), TWO, SVC(kernel="linear", C=1 / (N * 0.02), tol=1e-9)),
        (SquaredHinge(), THREE, LinearSVC(C=1 / (N * 0.02), intercept_scaling=100, tol=1e-10)),
    ],
)
def test_losses_without_probabilities(loss, y, peer):
    ours = Classifier(loss, L2(0.01)).fit(X, y)
    assert_allclose(ours.decision_function(X), peer.fit(X, y).decision_function(X), atol=5e-3)
    assert not hasattr(ours, "predict_proba")


def test_two_class_softmax_agrees_with_logistic():
    softmax = Classifier(CrossEntropy(), L2(0.02)).fit(X, TWO)
    logistic = Classifier(Logistic(), L2(0.01)).fit(X, TWO)
    assert_allclose(softmax.predict_proba(X), logistic.predict_proba(X), atol=1e-4)


def test_an_outlier_drags_the_squared_fit_and_not_hubers():
    clean, y = Regressor().fit(X, Y), np.append(1e4, Y[1:])
    assert_same_model(Regressor(Huber()).fit(X, y), clean, atol=0.15)
    assert np.abs(Regressor().fit(X, y).coef_ - clean.coef_).max() > 10


@pytest.mark.parametrize(
    ("name", "degree", "digits"),
    [
        ("Norris", 1, 12), ("Pontius", 2, 12), ("NoInt1", 1, 12), ("NoInt2", 1, 12),
        ("Longley", 1, 12), ("Filip", 10, 6.3), ("Wampler1", 5, 12), ("Wampler2", 5, 12),
        ("Wampler3", 5, 12), ("Wampler4", 5, 12), ("Wampler5", 5, 11),
    ],
)  # fmt: skip
def test_nist_certified_digits(reference_data, name, degree, digits):
    lines = (reference_data / "nist" / f"{name}.dat").read_text().splitlines()
    certified = [float(line.split()[1]) for line in lines[30:60] if re.match(r"\s*B\d+\s", line)]
    table, intercept = np.loadtxt(lines[60:]), not name.startswith("NoInt")
    powers = np.hstack([table[:, 1:] ** power for power in range(1, degree + 1)])
    fit = Regressor(fit_intercept=intercept).fit(powers, table[:, 0])
    assert_allclose([fit.intercept_] * intercept + list(fit.coef_), certified, rtol=10.0**-digits)


def test_an_exact_polynomial_keeps_its_digits():
    powers = np.arange(21.0)[:, None] ** np.arange(1, 6)
    fit = Regressor().fit(powers, 1 + powers.sum(axis=1))
    assert_allclose([fit.intercept_, *fit.coef_], 1, rtol=1e-12)


def test_degree_eight_on_eight_points_takes_the_least_norm():
    x = np.arange(1, 9) / 5
    powers, y = x[:, None] ** np.arange(1, 9), np.sin(x) + 0.1 * X[:8, 0]
    fit = Regressor(standardize=False).fit(powers, y)
    least = np.linalg.pinv(powers - powers.mean(axis=0), rcond=1e-12) @ (y - y.mean())
    assert_allclose(fit.predict(powers), y, atol=1e-9)
    assert_allclose(fit.coef_, least, rtol=1e-6)


@SOLVERS
def test_units_and_offsets_of_x_change_nothing(optimizer):
    scales, offsets = np.array([1e-9, 1e9, 1, 1, 1e3]), np.array([0, 0, 1e9, -1e9, 1e10])
    model = Regressor(regularizer=NET, optimizer=optimizer)
    plain = model.fit(X, Y).coef_, model.predict(X)
    model.fit(X * scales + offsets, Y + 1e9)
    assert_allclose(model.coef_ * scales, plain[0], atol=1e-4)
    assert_allclose(model.predict(X * scales + offsets) - 1e9, plain[1], atol=1e-3)


@SOLVERS
@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_units_of_y_change_nothing(optimizer, scale):
    ours = Regressor(regularizer=ElasticNet(0.1, 0), optimizer=optimizer).fit(X, Y * scale)
    assert_allclose(ours.coef_ / scale, peers.Ridge(N * 0.1).fit(X, Y).coef_, atol=1e-5)


@SOLVERS
def test_constant_and_duplicated_columns(optimizer):
    fit = Regressor(regularizer=NET, optimizer=optimizer).fit(np.c_[X, X[:, 0], [0.1] * N], Y)
    assert fit.coef_[-1] == 0
    assert fit.coef_[0] == pytest.approx(fit.coef_[-2], rel=1e-3)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
def test_descent_and_the_direct_solver_solve_one_problem(standardize, fit_intercept):
    table = np.c_[X * [0.5, 1, 2, 1, 1] + 0.3, [2.0] * N]
    options = {"standardize": standardize, "fit_intercept": fit_intercept}
    direct = Regressor(regularizer=NET, **options).fit(table, Y)
    assert_same_model(Regressor(**DESCENT, **options, epochs=9000).fit(table, Y), direct, 1e-3)


@SOLVERS
def test_more_columns_than_rows(optimizer):
    wide = StandardScaler().fit_transform(X.reshape(20, 50))
    fit = Regressor(regularizer=ElasticNet(1, 0), optimizer=optimizer).fit(wide, Y[:20])
    assert_same_model(fit, peers.Ridge(20).fit(wide, Y[:20]))


@SOLVERS
@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.float64, object])
def test_any_numeric_type_goes_in_read_only(optimizer, dtype):
    whole = (10 * X).round()
    table = np.asfortranarray(whole.astype(dtype))
    table.flags.writeable = False
    model = Regressor(regularizer=NET, optimizer=optimizer)
    assert_allclose(model.fit(table, Y).coef_, model.fit(whole.tolist(), Y).coef_, atol=1e-9)


@pytest.mark.parametrize("optimizer", [None, Adam(0.1)], ids=["direct", "descent"])
def test_separable_classes_get_finite_weights_and_a_warning(optimizer):
    apart = X[np.abs(X[:, 0]) > 0.1]
    with pytest.warns(FitWarning, match="separable"):
        fit = Classifier(optimizer=optimizer).fit(apart, apart[:, 0] > 0)
    assert np.isfinite(fit.coef_).all()
    assert_array_equal(fit.predict(apart), apart[:, 0] > 0)


def test_labels_may_be_fractions_but_not_a_quantity():
    halves = np.where(Y > 3, 1.5, 0.5)
    assert Classifier().fit(X, halves).score(X, halves) == Classifier().fit(X, TWO).score(X, TWO)
    with pytest.raises(InputError, match="continuous"):
        Classifier().fit(X, Y)
    with pytest.raises(InputError, match="limit is 1,000"):
        Classifier().fit(np.zeros((2000, 1)), np.arange(2000))


@pytest.mark.parametrize(
    "y",
    [["a", None, "b"], pd.Series(["a", None, "b"], dtype="string"), [0, np.nan, 1], [0, np.inf, 1]],
)
def test_missing_labels_are_refused(y):
    with pytest.raises(InputError, match="NaN"):
        Classifier().fit(X[:3], y)


def test_a_stream_that_opens_with_one_class_must_name_the_rest():
    with pytest.raises(InputError, match="classes="):
        Classifier(optimizer=Adam(0.1)).partial_fit(X[:2], ["yes", "yes"])


def test_divergence_is_an_error_that_leaves_the_last_fit():
    model = Regressor(**DESCENT).fit(X, Y)
    before = model.predict(X)
    for epochs in 10, 1000:  # Before the numbers overflow, and after.
        with pytest.raises(InputError, match=r"diverged.*Lower lr"):
            model.set_params(optimizer=Nesterov(5), epochs=epochs).fit(X[:, :2], Y)
    assert_array_equal(model.predict(X), before)


def test_a_run_that_ends_far_from_the_minimum_warns():
    with pytest.warns(FitWarning, match="did not converge"):
        slow = Regressor(regularizer=NET, optimizer=Nesterov(1e-6), epochs=20).fit(X, Y)
    assert (slow.status_, len(slow.loss_history_)) == (Status.MAX_STEPS, 20)
    with pytest.warns(FitWarning, match="above the .* that it started from"):
        Regressor(regularizer=L2(0.1), optimizer=Lion(0.1), epochs=1, tol=0).fit(X, Y * 1e-9)


def test_the_history_ends_at_the_objective_of_the_fit():
    fit = Regressor(**DESCENT).fit(7 * X + 2, Y)
    objective = np.mean((fit.predict(7 * X + 2) - Y) ** 2) + NET.value(7 * fit.coef_).sum()
    assert fit.loss_history_[-1] == pytest.approx(objective)


def test_the_seed_decides_the_run_on_any_thread():
    def fit(seed):
        return Regressor(**DESCENT, batch_size=20, epochs=9, tol=0, random_state=seed).fit(X, Y)

    with ThreadPoolExecutor(3) as pool:
        first, again, other = (model.coef_.tolist() for model in pool.map(fit, [1, 1, 2]))
    assert first == again != other


def test_partial_fit_goes_on_exactly_where_it_stopped():
    options = {**DESCENT, "batch_size": 32, "tol": 0, "schedule": InverseTime(0.1)}
    whole, parts = Regressor(**options, epochs=5).fit(X, Y), Regressor(**options, epochs=2)
    parts.fit(X, Y)
    for _ in range(3):
        parts = pickle.loads(pickle.dumps(parts)).partial_fit(X, Y)
    assert_same_model(parts, whole, atol=1e-12)
    assert_allclose(parts.loss_history_, whole.loss_history_)


def test_a_stream_of_single_rows_learns_its_scaling():
    table, model = X * [1e-6, 1, 1e6, 1, 1] + 1000, Classifier(optimizer=Adam(0.02))
    for i in list(range(N)) * 5:
        model.partial_fit(table[[i]], TWO[[i]], classes=["yes", "no"])
    best = Classifier().fit(table, TWO).predict_proba(table)
    assert np.abs(model.predict_proba(table) - best).mean() < 0.03


def test_a_refused_chunk_leaves_the_stream_as_it_was():
    model, untouched = (Classifier(optimizer=Adam(0.1)).partial_fit(X, TWO) for _ in range(2))
    for message, *chunk in [
        ("NaN", X * np.nan, TWO),
        ("features", X[:, :2], TWO),
        ("'low'|'mid'|'high'", X, THREE),
        ("classes must stay", X, TWO, ["yes", "no", "maybe"]),
    ]:
        with pytest.raises(InputError, match=message):
            model.partial_fit(*chunk)
    for message, change in [
        ("diverged", {"optimizer": Adam(1e9)}),
        ("stream has none", {"schedule": Cosine()}),
        ("must keep", {"fit_intercept": False}),
    ]:
        with pytest.raises(InputError, match=message):
            model.set_params(**change).partial_fit(X + 1, TWO)
        model.set_params(**untouched.get_params())
    assert_same_model(model.partial_fit(X, TWO), untouched.partial_fit(X, TWO), atol=0)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Regressor(loss="squared"), "loss"),
        (Regressor(loss=Hinge()), "Classifier"),
        (Regressor(regularizer=0.1), "regularizer"),
        (Regressor(optimizer=Adam), "optimizer"),
        (Regressor(optimizer=Lion(0.1), regularizer=L1(0.1)), "cannot take an L1"),
        (Regressor(batch_size=0), "batch_size"),
        (Regressor(epochs=2.5), "epochs"),
        (Regressor(tol=-1), "tol"),
        (Regressor(standardize="no"), "standardize"),
        (Regressor(random_state=-1), "random_state"),
        (Regressor(schedule="cosine"), "schedule"),
        (RegressorCV(rule="best"), "rule"),
        (RegressorCV(l1_ratio=2), "l1_ratio"),
        (RegressorCV(cv=N + 1), "folds"),
    ],
)
def test_bad_settings_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(X, Y)


@pytest.mark.parametrize("model", [Regressor(), Regressor(**DESCENT), RegressorCV()], ids=str)
@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (np.where(X[3, 2] == X, np.nan, X), Y, r"X\[3, 2\] is NaN"),
        (X, np.append(np.inf, Y[1:]), "infinit"),
        (X, Y[1:], "must match"),
        (X[:, 0], Y, "2D"),
        (X * 1e200, Y, "Rescale"),
        (pd.DataFrame({"city": TWO}), Y, "string"),
        (X, TWO, "real numbers"),
    ],
)
def test_bad_data_is_refused(model, table, y, message):
    with pytest.raises(InputError, match=message):
        model.fit(table, y)


@pytest.mark.parametrize("model", [RegressorCV(), Classifier(), Regressor(**DESCENT)], ids=str)
def test_columns_are_matched_by_name(model):
    frame, y = pd.DataFrame(X, columns=list("abcde")), 1.0 * (Y > 3)
    model.fit(frame, y)
    assert model.feature_names_in_.tolist() == list("abcde")
    assert_allclose(model.predict(frame[list("edcba")]), model.predict(frame))
    for message, other in ("missing:\n- e", frame[list("abcd")]), ("unseen", frame.assign(f=1)):
        with pytest.raises(InputError, match=message):
            model.predict(other)


def test_a_streams_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=list("abcde"))
    plain, mixed = (Regressor(**DESCENT).partial_fit(frame, Y) for _ in range(2))
    assert_same_model(plain.partial_fit(frame, Y), mixed.partial_fit(frame[list("edcba")], Y), 0)


def test_searches_reach_nested_parameters():
    model = Regressor(Huber(1), L2(1), Newton(1), epochs=20, tol=0)
    grid = {"regularizer__lam": [1e-3, 9], "optimizer__lr": [1e-9, 0.5], "loss__delta": [9]}
    best = GridSearchCV(make_pipeline(model), {f"regressor__{k}": v for k, v in grid.items()}, cv=2)
    chosen = best.fit(X, Y).best_estimator_[0]
    assert (chosen.loss, chosen.regularizer, chosen.optimizer) == (Huber(9), L2(1e-3), Newton(0.5))
    assert model.get_params()["regularizer__lam"] == 1
    assert model.set_params(regularizer__lam=3, regularizer=L1(1)).regularizer == L1(3)
    with pytest.raises(InputError, match="regularizer is None"):
        Regressor().set_params(regularizer__lam=1)
    with pytest.raises(InputError, match="lam must be"):
        model.set_params(regularizer__lam=-1)


@pytest.mark.parametrize("model", [Regressor(regularizer=L1(4)), RegressorCV(rule="1se")], ids=str)
def test_select_from_model_keeps_the_weights_that_are_not_zero(model):
    selector = SelectFromModel(model).fit(*load_diabetes(return_X_y=True, scaled=False))
    assert_array_equal(selector.get_support(), selector.estimator_.coef_ != 0)
    assert 4 <= selector.get_support().sum() < 10


def test_n_iter_counts_epochs_or_the_solvers_steps():
    model = Regressor(**DESCENT, epochs=7, tol=0).fit(X, Y)
    assert (model.n_iter_, model.partial_fit(X, Y).n_iter_) == (7, 8)
    assert Regressor().fit(X, Y).n_iter_ == 1 < ClassifierCV().fit(X, TWO).n_iter_


@pytest.mark.parametrize("y", [TWO, THREE], ids=["logistic", "softmax"])
def test_log_probabilities_keep_their_digits(y):
    ours = Classifier(regularizer=L2(0.02)).fit(X, y)
    peer = peers.LogisticRegression(C=1 / (N * 0.04), tol=1e-10).fit(X, y)
    assert_allclose(ours.predict_log_proba(X), peer.predict_log_proba(X), atol=1e-3)
    assert -np.inf < ours.predict_log_proba(1e4 * X).min() < -1000
    assert not hasattr(Classifier(Hinge()), "predict_log_proba")


def test_grid_search_over_a_pipeline_finds_the_true_degree():
    x = X[:, :1]
    grid = {"polynomialfeatures__degree": [1, 3], "regressor__regularizer": [L2(1e-4), L1(50)]}
    search = GridSearchCV(make_pipeline(PolynomialFeatures(), Regressor()), grid)
    best = search.fit(x, x[:, 0] ** 3 + X[:, 1] / 10).best_params_
    assert list(best.values()) == [3, L2(1e-4)]


def test_cross_validation_matches_a_pipeline_that_scales_in_each_fold():
    table, y = load_diabetes(return_X_y=True, scaled=False)
    lams, folds = [20, 5, 0.1], KFold(4)
    model = RegressorCV(cv=folds, lams=lams).fit(table, y)
    for lam, ours in zip(lams, model.result_.fold_losses.T, strict=True):
        peer = make_pipeline(StandardScaler(), peers.Lasso(lam / 2, tol=1e-10, max_iter=100_000))
        losses = -cross_val_score(peer, table, y, cv=folds, scoring="neg_mean_squared_error")
        assert_allclose(ours, losses, rtol=1e-3)


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_the_rule_picks_the_lam_that_is_refitted(rule):
    model = RegressorCV(rule=rule).fit(X, Y)
    assert model.lam_ == getattr(model.result_, f"lam_{rule}")
    assert_same_model(model, Regressor(regularizer=L1(model.lam_)).fit(X, Y), atol=1e-3)


@pytest.mark.parametrize("loss", [None, Logistic(), Squared()], ids=str)
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_a_cross_validated_classifier_is_the_plain_one_at_its_lam(loss, y):
    model = ClassifierCV(loss=loss, rule="1se").fit(X, y)
    plain = Classifier(loss, L1(model.lam_)).fit(X, y)
    assert_allclose(model.coef_, plain.coef_, atol=1e-2)
    assert not model.result_.path.weights[0].any()


def test_one_against_the_rest_goes_down_the_grid_while_the_loss_falls():
    table = np.c_[X[:, 0], X[:, 0] + 1e-4 * X[:, 1]]
    labels = np.digitize(X[:, 1], [-0.5, 0.5])
    model = ClassifierCV(l1_ratio=0, loss=Squared()).fit(table, labels)
    exact = Classifier(Squared()).fit(table, labels)
    assert model.score(table, labels) >= exact.score(table, labels) - 0.02 > 0.6


def test_a_class_rarer_than_the_folds_gets_a_warning():
    table, y = load_iris(return_X_y=True)
    with pytest.warns(FitWarning) as caught:
        model = ClassifierCV().fit(table[:102], np.array(["a", "b", "c"])[y[:102]])
    assert any("'c' is rare" in str(warning.message) for warning in caught)
    assert np.isfinite(model.coef_).all()


@pytest.mark.parametrize("loss", [Logistic(), Squared()])
def test_one_against_the_rest_names_a_rare_class_once_by_its_label(loss):
    rows, labels = load_iris(return_X_y=True)
    labels = np.array(list("abc"))[labels]
    labels[0] = "z"
    with pytest.warns(FitWarning):
        model = ClassifierCV(loss=loss, lams=[0.1]).fit(rows, labels)
    assert [note.partition(":")[0] for note in model.notes_] == ["The class 'z' is rare"]


@pytest.mark.parametrize("optimizer", [None, Adam(0.1)])
def test_numbers_that_would_be_misread_are_refused(optimizer):
    rows, targets = load_diabetes(return_X_y=True)
    model = Regressor(optimizer=optimizer, epochs=1, tol=0).fit(rows, targets)
    masked = np.ma.masked_greater(rows, 0.1)
    for call, message in [
        (lambda: model.fit(masked, targets), "masked"),
        (lambda: model.fit(rows, np.ma.masked_greater(targets, 99)), "masked"),
        (lambda: model.predict(masked), "masked"),
        (lambda: model.fit(rows * 1e-200, targets), "too small"),
        (lambda: model.fit(rows, targets * 1e200), "too large"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize(
    ("scales", "offsets", "lr"), [([1e6, 1], 0, 4e-13), ([1, 1e-9], 0, 0.3), (1, [1e6, 0], 4e-13)]
)
def test_a_large_column_does_not_hide_that_another_was_never_learned(scales, offsets, lr):
    rows = np.random.default_rng(0).normal(size=(200, 2))
    model = Regressor(optimizer=GradientDescent(lr), standardize=False)
    with pytest.warns(FitWarning, match="did not converge"):
        model.fit(rows * scales + offsets, rows @ [1, 3] + 5)
    assert model.status_ is not Status.CONVERGED


def test_a_table_of_several_blocks_gets_the_right_scaling_and_loss():
    rows = np.random.default_rng(0).normal(size=(20_003, 5)) * 3 + 1e6
    targets = rows[:, 0] - rows[:, 1]
    model = Regressor(optimizer=GradientDescent(0.5), epochs=1, tol=0).fit(rows, targets)
    errors, centred = targets - np.median(targets), rows - rows.mean(axis=0)
    assert_allclose(model.coef_, errors @ centred / len(rows) / centred.var(axis=0), atol=1e-7)
    assert_allclose(model.loss_history_, np.mean((model.predict(rows) - targets) ** 2), rtol=1e-6)
