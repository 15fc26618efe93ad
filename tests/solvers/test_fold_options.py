"""Cross-validation with weights, offsets, scores and several mixes of the penalty."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model, metrics
from sklearn.model_selection import cross_val_score

from core import CrossEntropy, Hinge, InputError, Logistic, Squared, cross_validate_path, fit_path
from core.losses import Poisson, Quantile
from core.splits import k_fold, splits_of
from tests.solvers.problems import problem_for, regression

pytestmark = pytest.mark.filterwarnings("error")
LAMS = [0.2, 0.02]


def problem(loss, rows, columns):
    if loss.classifies:
        return problem_for(loss, rows, columns)
    X, y = regression(rows, columns)
    return X, np.round(np.exp(y / 4)) if isinstance(loss, Poisson) else y


@pytest.mark.parametrize("columns", [4, 70])
@pytest.mark.parametrize(
    "loss", [Squared(), Logistic(), CrossEntropy(), Poisson(), Quantile(0.3)], ids=str
)
def test_whole_weights_equal_repeated_rows(loss, columns):
    X, y = problem(loss, 90, columns)
    counts, fold = np.random.default_rng(0).integers(0, 4, 90), np.arange(90) % 3
    options = {"loss": loss, "lams": LAMS, "l1_ratio": 0.7}
    weighted = cross_validate_path(X, y, splits_of(fold), sample_weight=counts, **options)
    X, y, fold = (np.repeat(values, counts, axis=0) for values in (X, y, fold))
    repeated = cross_validate_path(X, y, splits_of(fold), **options)
    assert_allclose(weighted.fold_losses, repeated.fold_losses, rtol=1e-5)


@pytest.mark.parametrize("loss", [Squared(), Poisson()], ids=str)
@pytest.mark.parametrize(
    ("scoring", "metric"),
    [
        ("r2", metrics.r2_score),
        ("explained_variance", metrics.explained_variance_score),
        ("neg_mean_squared_error", lambda *a, **k: -metrics.mean_squared_error(*a, **k)),
        ("neg_root_mean_squared_error", lambda *a, **k: -metrics.root_mean_squared_error(*a, **k)),
        ("neg_mean_absolute_error", lambda *a, **k: -metrics.mean_absolute_error(*a, **k)),
    ],
)
def test_every_option_reaches_the_fold_and_its_score(loss, scoring, metric):
    X, y = problem(loss, 60, 4)
    rng, (train, test) = np.random.default_rng(1), k_fold(60, 3)[0]
    weights, offset = rng.uniform(1, 5, 60), rng.normal(size=60) / 3
    options = {"loss": loss, "lams": LAMS, "penalty_factors": [0, 1, 2, 1], "positive": True}
    result = cross_validate_path(
        X, y, [(train, test)], sample_weight=weights, offset=offset, scoring=scoring, **options
    )
    own = fit_path(
        X[train], y[train], sample_weight=weights[train], offset=offset[train], **options
    )
    guesses = loss.predict(own.scores(X[test], offset[test]))
    expected = [metric(y[test], guess, sample_weight=weights[test]) for guess in guesses]
    assert_allclose(-result.fold_losses[0], expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("loss", "scoring"),
    [(Logistic(), name) for name in ("accuracy", "roc_auc", "neg_log_loss", "neg_brier_score")]
    + [(CrossEntropy(), name) for name in ("accuracy", "f1_macro", "roc_auc_ovr", "neg_log_loss")],
    ids=str,
)
def test_scores_of_classes_equal_scikit_learns(loss, scoring):
    X, codes = problem(loss, 90, 3)
    X, y, cv = X.round(), 2 * codes - 1, k_fold(90, 3)  # Some scores tie.
    options = {"l1_ratio": 0.0, "lams": [0.01], "standardize": False}
    result = cross_validate_path(X, y, cv, loss=loss, scoring=scoring, **options)
    peer = linear_model.LogisticRegression(
        C=1 / (2 * 0.01 * 60), solver="newton-cholesky", tol=1e-12
    )
    expected = cross_val_score(peer, X, y, cv=cv, scoring=scoring)
    assert_allclose(-result.fold_losses[:, 0], expected, rtol=1e-6)


@pytest.mark.parametrize("loss", [Logistic(), CrossEntropy(), Squared()], ids=str)
@pytest.mark.parametrize("name", ["accuracy", "roc_auc"])
def test_a_weighted_name_equals_the_function_of_that_name(loss, name):
    X, y = problem(Logistic(), 80, 3)
    weights = np.random.default_rng(0).integers(0, 4, 80)
    options = {"lams": [9, *LAMS], "sample_weight": weights, "cv": k_fold(80, 4)}

    def own(model, X, y, sample_weight):
        scores = model.decision_function(X) if loss.classifies else model.predict(X)
        if name == "accuracy":
            return metrics.accuracy_score(y > 0, scores > 0, sample_weight=sample_weight)
        return metrics.roc_auc_score(y, scores, sample_weight=sample_weight)

    named, called = (
        cross_validate_path(X, 2 * y - 1, loss=loss, scoring=s, **options) for s in (name, own)
    )
    assert_allclose(named.fold_losses, called.fold_losses)


def test_the_best_score_is_the_highest_and_is_printed_as_it_is():
    result = cross_validate_path(*regression(100, 5), 5, scoring="r2")
    best = -result.mean_losses[result.index_min]
    assert best == (-result.mean_losses).max() > 0.8
    assert result.lams[0] > result.lam_1se > result.lam_min
    assert f"held-out r2 {best:.4g}" in repr(result)


@pytest.mark.parametrize(
    ("loss", "options", "reason"),
    [
        (Squared(), {"scoring": "mse"}, "no name 'mse'"),
        (Squared(), {"scoring": 3}, "must be a name"),
        (Squared(), {"scoring": "accuracy"}, "scores classes"),
        (Logistic(), {"scoring": "r2"}, "scores numbers"),
        (CrossEntropy(), {"scoring": "roc_auc"}, "two classes"),
        (Hinge(), {"scoring": "neg_log_loss"}, "predict_proba"),
        (Squared(), {"scoring": "r2", "cv": 30}, "undefined on a fold"),
        (Squared(), {"l1_ratio": []}, "l1_ratio"),
        (Squared(), {"l1_ratio": [0.5, 2]}, "l1_ratio"),
        (Squared(), {"sample_weight": np.ones(29)}, "30 rows but sample_weight has 29"),
        (Squared(), {"sample_weight": np.arange(30) < 9, "cv": k_fold(30, 3)}, "weight of zero"),
    ],
    ids=str,
)
def test_what_cannot_be_scored_is_refused(loss, options, reason):
    with pytest.raises(InputError, match=reason):
        cross_validate_path(*problem(loss, 30, 2), loss=loss, lams=LAMS, **{"cv": 3} | options)


@pytest.mark.parametrize("shape", [(80, 6), (40, 60)])
def test_a_list_of_mixes_returns_the_best_of_their_own_searches(shape):
    X, y = regression(*shape)
    ratios = [0.0, 1.0, 0.3]
    result = cross_validate_path(X, y, iter(k_fold(len(y), 4)), l1_ratio=ratios)
    alone = [cross_validate_path(X, y, k_fold(len(y), 4), l1_ratio=r) for r in ratios]
    for candidate, own in zip(result.candidates, alone, strict=True):
        assert_allclose(candidate.fold_losses, own.fold_losses, rtol=1e-8)
    best = np.argmin([own.mean_losses.min() for own in alone])
    assert (result.l1_ratio, result.lam_min) == (ratios[best], pytest.approx(alone[best].lam_min))


@pytest.mark.parametrize("cv", [4, k_fold(200, 3)], ids=["shuffled", "listed"])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_dask_takes_weights_and_offsets(cv, fit_intercept):
    da = pytest.importorskip("dask.array")
    X, y = regression(200, 4)
    rng = np.random.default_rng(0)
    weights, offset = 1e6 * rng.integers(0, 4, 200) * (np.arange(200) >= 30), rng.normal(size=200)
    options = {"cv": cv, "offset": offset, "fit_intercept": fit_intercept, "lams": [*LAMS, 0]}
    chunked = da.from_array(X, (30, 2))
    lazy = cross_validate_path(chunked, y, sample_weight=da.from_array(weights, 77), **options)
    plain = cross_validate_path(X, y, sample_weight=weights, **options)
    assert_allclose(lazy.fold_losses, plain.fold_losses, rtol=1e-9)
    assert_allclose(lazy.path.weights, plain.path.weights, rtol=1e-9)
    for bad, reason in (-weights, "negative"), (0 * weights, "above zero"), (weights[1:], "199"):
        with pytest.raises(InputError, match=reason):
            cross_validate_path(chunked, y, sample_weight=bad, **options)
