import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import (
    CrossEntropy,
    CrossValidation,
    InputError,
    Logistic,
    Path,
    Squared,
    cross_validate_path,
    fit_path,
)
from core.solvers.results import FitWarning
from core.splits import BLOCK, as_splits, assign_folds, shuffled_folds
from tests.solvers.problems import problem_for, regression

pytestmark = pytest.mark.filterwarnings("error")
LAMS = [0.05, 2.0, 0.4]


def pipeline_losses(model, X, y, cv, scoring="neg_mean_squared_error"):
    return -cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=cv, scoring=scoring)


def refitted_losses(X, y, splits, **options):
    return [
        np.mean((fit_path(X[train], y[train], **options).scores(X[test]) - y[test]) ** 2, axis=1)
        for train, test in splits
    ]


@pytest.mark.parametrize("shape", [(80, 6), (400, 64), (24, 60)])
@pytest.mark.parametrize(
    "cv",
    [KFold(4, shuffle=True, random_state=0), TimeSeriesSplit(3), ShuffleSplit(3, random_state=0)],
)
def test_fold_losses_equal_a_pipeline_that_scales_inside_each_fold(shape, cv):
    X, y = regression(*shape)
    X[:3] *= 10  # Scaling by all the rows would then differ a great deal.
    result = cross_validate_path(X, y, cv, lams=LAMS)
    for lam, losses in zip(LAMS, result.fold_losses.T, strict=True):
        peer = Lasso(lam / 2, tol=1e-12, max_iter=10**6)
        assert_allclose(losses, pipeline_losses(peer, X, y, cv), rtol=1e-6)
    assert_allclose(result.path.weights, fit_path(X, y, lams=LAMS).weights, atol=1e-10)


def test_leave_one_out_ridge_equals_a_pipeline():
    X, y = regression(15, 3)
    result = cross_validate_path(X, y, LeaveOneOut(), l1_ratio=0, lams=[0.1])
    assert_allclose(result.fold_losses[:, 0], pipeline_losses(Ridge(1.4), X, y, LeaveOneOut()))


@pytest.mark.parametrize("loss", [Logistic(), CrossEntropy()], ids=repr)
def test_class_fold_losses_equal_a_pipeline(loss):
    X, y = problem_for(loss, 90, 5)
    splits = as_splits(3, 90, y=y, stratify=True)
    result = cross_validate_path(X, y, 3, loss=loss, l1_ratio=0, lams=LAMS)
    for lam, losses in zip(LAMS, result.fold_losses.T, strict=True):
        peer = LogisticRegression(C=1 / (2 * 60 * lam), tol=1e-10, solver="newton-cholesky")
        assert_allclose(losses, pipeline_losses(peer, X, y, splits, "neg_log_loss"), rtol=1e-6)


@pytest.mark.parametrize("options", [{}, {"l1_ratio": 0}, {"fit_intercept": False}])
@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_a_column_constant_only_within_one_fold(options, size):
    X, y = regression(50, 3)
    X[:, 1] = 0.1 * size
    X[[0, 1], 1] = [7 * size, -size]
    splits, options = list(KFold(5).split(X)), options | {"lams": [0.1, 1e-6, 0]}
    result = cross_validate_path(X, y, splits, **options)
    assert_allclose(result.fold_losses, refitted_losses(X, y, splits, **options), rtol=1e-6)


@pytest.mark.parametrize("l1_ratio", [0, 1])
@pytest.mark.parametrize("noise", [0.3, 1e-7])
def test_fold_losses_keep_their_digits_with_huge_weights_or_tiny_errors(l1_ratio, noise):
    rng = np.random.default_rng(0)
    x = rng.random(60)
    X, y = x[:, None] ** np.arange(1, 13), np.sin(6 * x) + noise * rng.normal(size=60)
    options = {"l1_ratio": l1_ratio, "lams": [1e-3, 1e-9, 1e-13, 0]}
    result = cross_validate_path(X, y, 5, **options)
    assert_allclose(result.fold_losses, refitted_losses(X, y, as_splits(5, 60), **options), 1e-3)


def test_a_start_that_is_optimal_to_rounding_error_counts_as_converged():
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(2000, 30)), rng.normal(size=(2, 2000))[1]
    lams = np.geomspace(1e-3, 1, 19)
    assert cross_validate_path(X, X[:, 0] > noise, 5, loss=Logistic(), lams=lams).notes == ()


def test_splits_may_overlap_and_repeat_rows():
    X, y = regression(40, 3)
    resample = np.random.default_rng(0).integers(40, size=30)
    splits = [(resample, np.arange(30, 40)), (np.arange(40), resample)]
    result = cross_validate_path(X, y, splits, lams=LAMS)
    assert_allclose(result.fold_losses, refitted_losses(X, y, splits, lams=LAMS))


def test_the_one_standard_error_rule_takes_the_largest_lam_within_reach():
    lams = np.array([1.0, 8.0, 2.0, 4.0])
    path = Path(lams, np.zeros((4, 1)), np.zeros(4), np.ones(4, dtype=bool))
    result = CrossValidation(path, np.array([[1.0, 3.1, 3.5, 2.9], [3.0, 3.1, 3.5, 2.9]]))
    assert_allclose(result.mean_losses, [2, 3.1, 3.5, 2.9])
    assert_allclose(result.standard_errors, [1, 0, 0, 0])
    assert (result.lam_min, result.lam_1se) == (1, 4)
    assert CrossValidation(path, result.fold_losses[:1]).lam_1se == 1


@pytest.mark.parametrize(("loss", "classes"), [(Logistic(), 1), (CrossEntropy(), 2)])
@pytest.mark.parametrize("count", [1, 3])
def test_a_class_rarer_than_the_folds_gets_finite_losses_and_a_warning(loss, classes, count):
    X, _ = regression(40, 1)
    y = np.arange(40) % classes
    y[np.argsort(X[:, 0])[20 : 20 + count]] = 7
    with pytest.warns(FitWarning, match=f"class 7 is rare: it has {count} of"):
        result = cross_validate_path(X, y, 5, loss=loss, lams=[0.1, 0.01])
    assert np.isfinite(result.path.weights).all()
    assert result.fold_losses.max() < 2


@given(rows=st.integers(2, 60), folds=st.integers(2, 60), stratify=st.booleans())
def test_folds_are_even_and_use_each_row_once(rows, folds, stratify):
    folds, y = min(folds, rows), np.arange(rows) ** 2 % 5
    splits = as_splits(folds, rows, y=y, stratify=stratify)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(rows))
    assert all(sorted([*train, *test]) == list(range(rows)) for train, test in splits)
    counts = np.array([np.bincount(y[test], minlength=5) for _, test in splits])
    assert np.ptp(counts.sum(axis=1)) <= 1
    assert not stratify or np.ptp(counts, axis=0).max() <= 1


def test_the_seed_decides_the_shuffle():
    X, y = regression(40, 3)
    first, again, other = (cross_validate_path(X, y, seed=s).fold_losses for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_any_stretch_of_rows_can_find_its_folds_alone():
    rows = 2 * BLOCK + 11
    fold = assign_folds(rows, 7, 3)
    assert np.ptp(np.bincount(fold)) <= 1
    assert_array_equal(shuffled_folds(7, 3, BLOCK, rows), fold[BLOCK:])


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_a_group_is_never_on_both_sides(cv):
    groups = np.random.default_rng(0).choice(list("abcdefg"), 50)
    for train, test in as_splits(cv, 50, groups=groups):
        assert len(test)
        assert not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 21}, "21 folds of only 20 rows"),
        ({"cv": 1}, "2 or more"),
        ({"cv": 2.5}, "whole number"),
        ({"cv": "five"}, "whole number"),
        ({"cv": KFold(30)}, "cannot split"),
        ({"cv": []}, "list of"),
        ({"cv": [([0, 1], [20])]}, "from 0 to 19"),
        ({"cv": [([0, 1], [])]}, "one or more"),
        ({"cv": 3, "groups": [0, 1] * 10}, "only 2 groups"),
        ({"groups": [0, 1]}, "each of the 20 rows"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_splits_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        cross_validate_path(*regression(20, 2), **options)


def test_leave_one_out_on_a_huge_table_is_refused():
    with pytest.raises(InputError, match="too many"):
        as_splits(10**6, 10**6)


@pytest.mark.parametrize(
    "options",
    [
        {"groups": [None, 1, 2] * 2},
        {"groups": [np.nan, 1, 2] * 2},
        {"groups": [[1], [1, 2]] * 3},
        {"cv": KFold},
        {"cv": np.array(2)},
        {"cv": [([0, 1], [[2], [3, 4]])]},
    ],
)
def test_malformed_groups_and_splits_are_input_errors(options):
    with pytest.raises(InputError, match=next(iter(options))):
        as_splits(**{"cv": 2, "rows": 6} | options)


def test_a_common_class_that_a_fold_never_sees_is_not_called_rare():
    X, _ = regression(40, 3)
    result = cross_validate_path(X, np.arange(40) // 20, KFold(2), loss=Logistic(), warn=False)
    assert "The class 1 is missing from the training rows" in " ".join(result.notes)


def explained(result, X, y):
    return 1 - np.mean((result.path.scores(X)[result.index_min] - y) ** 2) / y.var()


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("size", [1e-2, 3e-3, 1e-4, 1e-6])
def test_the_default_grid_reaches_what_only_a_difference_explains(l1_ratio, size):
    a, d = np.random.default_rng(0).normal(size=(2, 200))
    X = np.column_stack([a, a + size * d])
    assert explained(cross_validate_path(X, d, 5, l1_ratio=l1_ratio), X, d) > 0.999


@pytest.mark.parametrize("rows", [60, 300])
def test_the_default_grid_goes_on_while_the_loss_falls_on_spectra(rows):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 100)
    peaks = np.exp(-(((x - np.linspace(0.3, 0.7, 6)[:, None]) / 0.2) ** 2))
    amounts = rng.random((rows, 6))
    X, y = amounts @ peaks + 1e-6 * rng.normal(size=(rows, 100)), amounts[:, 2]
    result = cross_validate_path(X, y, 5)
    assert len(result.lams) == 100
    short = cross_validate_path(X, y, 5, lams=fit_path(X, y).lams)
    assert short.index_min == 99
    assert result.mean_losses.min() < min(1e-4 * y.var(), 0.01 * short.mean_losses.min())


def test_the_default_grid_goes_on_for_classes_too():
    rng = np.random.default_rng(0)
    a, d = rng.normal(size=(2, 300))
    X, y = np.column_stack([a, a + 1e-3 * d]), 3 * d > rng.logistic(size=300)
    result = cross_validate_path(X, y, 3, loss=Logistic(), l1_ratio=0)
    assert result.mean_losses.min() < 0.4


@pytest.mark.parametrize("loss", [None, Logistic()], ids=repr)
def test_the_default_grid_of_ordinary_data_is_that_of_the_path(loss):
    X, y = problem_for(loss or Squared(), 200, 5)
    assert_allclose(cross_validate_path(X, y, 3, loss=loss).lams, fit_path(X, y, loss).lams)
