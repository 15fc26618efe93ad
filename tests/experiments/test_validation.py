import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss, recall_score
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from core.datasets import Dataset, load
from core.experiments.polynomials import Samples
from core.experiments.validation import folds, leakage, nested, repeats, splitting
from core.experiments.validation.scenarios import ROWS, Groups, RareClass, Time
from core.solvers.stacks import growing_fits
from core.splits import holdout, k_fold

quick = settings(max_examples=25, deadline=None, derandomize=True)


def generated(rows=40, seed=0):
    return Samples(rows=rows, noise=0.3, seed=seed)


def peer_error(X, y, k):
    return np.mean((cross_val_predict(LinearRegression(), X, y, cv=KFold(k)) - y) ** 2)


@quick
@given(st.integers(2, 60), st.data())
def test_k_fold_equals_scikit_learns(rows, data):
    k = data.draw(st.integers(2, rows))
    for ours, theirs in zip(k_fold(rows, k), KFold(k).split(np.zeros(rows)), strict=True):
        assert [part.tolist() for part in ours] == [part.tolist() for part in theirs]


@pytest.mark.parametrize(("rows", "share", "held"), [(40, 0.3, 12), (40, 0.2, 8), (4, 0.1, 1)])
def test_holdout_keeps_back_its_share(rows, share, held):
    train, test = holdout(rows, share)
    assert len(test) == held
    assert [*train, *test] == list(range(rows))


@pytest.mark.parametrize(
    ("data", "k"), [(generated(), 3), (generated(20), None), (load("Diabetes"), 10)]
)
def test_both_estimates_equal_scikit_learns(data, k):
    run = folds.run(folds.Settings(data, folds=k))
    X, y, test = run.table.X, run.table.y, run.holdout.held_out
    train = np.delete(np.arange(len(y)), test)
    assert run.running_estimates[-1] == pytest.approx(peer_error(X, y, k or len(y)))
    peer = LinearRegression().fit(X[train], y[train])
    assert run.holdout.coefficients == pytest.approx([peer.intercept_, *peer.coef_])
    errors = (peer.predict(X) - y) ** 2
    assert run.holdout.validation_error == pytest.approx(errors[test].mean())
    assert run.holdout.training_error == pytest.approx(errors[train].mean())


def test_the_true_error_is_the_error_on_many_fresh_rows():
    run = folds.run(folds.Settings())
    fitted = np.polynomial.Polynomial.fit(run.table.X[:, 0], run.table.y, 5)
    x, y = generated().truth.sample(400_000, 0.3, seed=1)
    assert run.true_error == pytest.approx(np.mean((fitted(x) - y) ** 2), rel=0.01)


@pytest.mark.parametrize("name", ["Breast cancer", "Wine"])
def test_a_class_target_gets_the_log_loss(name):
    run = folds.run(folds.Settings(load(name)))
    X, y, test = run.table.X, run.table.y, run.folds[0].held_out
    train = np.delete(np.arange(len(y)), test)
    classifier = LogisticRegression(C=1 / (2 * len(train) * folds.CLASS_LAM), tol=1e-9)
    odds = (
        make_pipeline(StandardScaler(), classifier).fit(X[train], y[train]).predict_proba(X[test])
    )
    assert run.errors[0] == pytest.approx(log_loss(y[test], odds), rel=1e-3)
    assert run.folds[0].outputs == pytest.approx(odds[np.arange(len(test)), y[test]], abs=1e-3)


@pytest.mark.parametrize("y", [[0, 0, 0, 0, 0, 1], [0, 0, 0, 2, 2, 1]])
def test_a_class_that_a_fold_never_saw_costs_the_loss_of_uniform_probabilities(y):
    classes = tuple("abc"[: max(y) + 1])
    table = Dataset("Your table", np.arange(6.0)[:, None], np.array(y), ("x",), classes)
    run = folds.run(folds.Settings(table, folds=None))
    assert run.errors[run.table.y == 1] == pytest.approx([np.log(len(classes))])
    assert np.isfinite(run.errors).all()


def test_a_long_table_gets_fewer_folds_and_says_so():
    X = np.random.default_rng(0).normal(size=(600, 2))
    run = folds.run(folds.Settings(Dataset("Your table", X[:, :1], X[:, 1], ("x",)), folds=None))
    assert (run.name, run.capped) == ("500-fold", True)
    assert not folds.run(folds.Settings(folds=None)).capped


@quick
@given(st.integers(0, 99))
def test_growing_fits_keep_their_digits_at_degree_8_on_ten_rows(seed):
    x, y = generated(10, seed).data_sets(2)
    weights = growing_fits(x[..., None] ** np.arange(9), y)
    for degree in range(9):
        exact = np.polynomial.Polynomial.fit(x[1], y[1], degree).convert().coef
        assert weights[1, :, degree] == pytest.approx(np.pad(exact, (0, 8 - degree)), rel=1e-5)


@pytest.mark.parametrize("data", [generated(30), load("Diabetes")])
def test_each_repeat_equals_the_fits_made_one_by_one(data):
    setup = repeats.Settings(data, repeats=4)
    (X, y), run = repeats.data_sets(setup), repeats.run(setup)
    assert [method.fits for method in run.methods] == [1, 5, y.shape[1]]
    for method in run.methods[1:]:
        assert method.errors[2, 4] == pytest.approx(peer_error(X[2, :, 1:5], y[2], method.fits))


def test_k_fold_misses_by_less_than_holdout_and_picks_better():
    run = repeats.run(repeats.Settings(repeats=500))
    held, five, _ = run.methods
    assert run.median_deviation(five) < 0.8 * run.median_deviation(held)
    assert run.good_choices(five) > run.good_choices(held)


def test_reshuffling_hides_most_of_the_miss():
    covered = 0
    for seed in range(100):
        run = repeats.run(
            repeats.Settings(generated(seed=seed), folds=10, repeats=40, reshuffle=True)
        )
        low, high = run.band(run.methods[1])
        covered += low <= 0 <= high
        assert np.ptp(run.deviations(run.methods[2])) == 0
    assert covered < 50  # A real 95% band would cover about 95.
    fresh = repeats.run(repeats.Settings(folds=10))
    assert np.ptp(fresh.deviations(fresh.methods[2])) > 0.05


def test_a_real_table_is_always_reshuffled_and_has_no_truth():
    run = repeats.run(repeats.Settings(load("Diabetes"), repeats=20))
    assert run.reshuffled
    assert run.true_errors is None


def test_leaky_and_honest_scores_equal_scikit_learns():
    run = leakage.run(leakage.Settings(features=200, seed=3))
    X, y = np.random.default_rng(3).normal(size=(50, 200)), run.y
    choose = SelectKBest(lambda X, y: abs(X[y > 0].mean(axis=0) - X[y < 0].mean(axis=0)), k=7)
    leaky = cross_val_predict(LinearRegression(), choose.fit_transform(X, y), y, cv=KFold(5))
    honest = cross_val_predict(make_pipeline(choose, LinearRegression()), X, y, cv=KFold(5))
    assert run.leaky.scores[:, 6] == pytest.approx(leaky)
    assert run.honest.scores[:, 6] == pytest.approx(honest)


@pytest.mark.parametrize("seed", range(3))
def test_only_the_leak_finds_skill_in_noise(seed):
    run = leakage.run(leakage.Settings(seed=seed))
    assert run.leaky.accuracy[:, 9].mean() > 0.8
    assert run.honest.accuracy[:, 9].mean() == pytest.approx(0.5, abs=0.07)
    assert run.test_accuracy[:, 9].mean() == pytest.approx(0.5, abs=0.03)


def test_nested_scores_equal_a_grid_search_inside_a_cross_validation():
    setup = nested.Settings(rows=20)
    (X, y, _), run = nested.draw(setup), nested.run(setup)
    X, y, four = X[:, 0, :4], y[:, 0, 0], nested.TRIED.index(4)
    pickers = [SelectKBest(lambda X, y, j=j: 1.0 * (np.arange(4) == j), k=1) for j in range(4)]

    def search(k):
        model, grid = make_pipeline(pickers[0], LinearRegression()), {"selectkbest": pickers}
        return GridSearchCV(model, grid, cv=KFold(k), scoring="neg_mean_squared_error")

    assert run.winning_scores[0, four] == pytest.approx(-search(5).fit(X, y).best_score_)
    predictions = cross_val_predict(search(4), X, y, cv=KFold(5))
    assert run.nested_scores[0, four] == pytest.approx(np.mean((predictions - y) ** 2))


def test_a_candidates_true_error_is_its_error_on_many_fresh_rows():
    setup = nested.Settings(signal=0.8)
    X, y, correlations = nested.draw(setup)
    line, rho = np.polyfit(X[:, 0, 1], y[:, 0, 0], 1), correlations[0, 1]
    x, fresh = np.random.default_rng(0).multivariate_normal([0, 0], [[1, rho], [rho, 1]], 400_000).T
    error = np.mean((np.polyval(line, x) - fresh) ** 2)
    assert nested.run(setup).truths[1] == pytest.approx(error, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_the_winning_score_flatters_and_the_nested_one_does_not(seed):
    run = nested.run(nested.Settings(seed=seed))
    won, nested_score, truth = run.means[:, nested.TRIED.index(50)]
    assert won / truth - 1 < -0.1
    assert -0.03 < nested_score / truth - 1 < 0.1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scenario", [Groups(), Time(), RareClass()])
def test_plain_k_fold_misleads_and_the_suited_split_does_not(scenario, seed):
    run = splitting.run(splitting.Settings(scenario, seed=seed))
    assert abs(run.plain.estimates.mean() / run.true_errors.mean() - 1) > 0.6
    assert abs(run.suited.estimates.mean() / run.true_errors.mean() - 1) < 0.25


@pytest.mark.parametrize("scenario", [Groups(0), RareClass(0)])
def test_with_nothing_amiss_the_two_splits_agree(scenario):
    run = splitting.run(splitting.Settings(scenario))
    assert run.plain.estimates.mean() == pytest.approx(run.suited.estimates.mean(), rel=0.06)


@pytest.mark.parametrize("k", [3, 5, 10])
def test_suited_splits_keep_their_promises(k):
    for train, test in Groups().splits(k, 0):
        assert not set(train // 4) & set(test // 4)
    assert all(train.max() < test.min() for train, test in Time().splits(k, 0))
    assert np.ptp([np.sum(test < 5) for _, test in RareClass().splits(k, 0)]) <= 1


def test_time_ordered_folds_equal_scikit_learns():
    theirs = TimeSeriesSplit(5).split(np.zeros(ROWS))
    for ours, peer in zip(Time().splits(5, 0), theirs, strict=True):
        assert [part.tolist() for part in ours] == [part.tolist() for part in peer]


@pytest.mark.parametrize("scenario", [Groups(), Time(), RareClass()])
def test_each_folds_fit_and_error_equal_scikit_learns(scenario):
    run = splitting.run(splitting.Settings(scenario))
    X, y, rare = scenario.features(run.x)[:, 1:], run.y, isinstance(scenario, RareClass)
    for (train, test), error in zip(run.plain.splits, run.plain.errors, strict=True):
        shares = compute_sample_weight("balanced", y[train]) * ROWS / len(train) if rare else None
        scores = Ridge(splitting.PENALTY).fit(X[train], y[train], shares).predict(X[test])
        if rare:
            assert error == pytest.approx(
                1 - recall_score(y[test] > 0, scores > 0, zero_division=0)
            )
        else:
            assert error == pytest.approx(np.mean((scores - y[test]) ** 2))
