import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from core import L1, L2, InputError, Squared, datasets
from core.datasets import Dataset
from core.experiments.classification import boundary, margins, separable, softmax
from core.experiments.classification.geometry import level_lines, region
from core.experiments.classification.samples import from_table, two_classes
from pages._classification import separable as separable_view

seeded = settings(max_examples=15, deadline=None, derandomize=True)


def table(X, y):
    X = np.asarray(X, dtype=float)
    names = tuple(f"c{i}" for i in range(X.shape[1]))
    return Dataset("Your table", X, np.asarray(y), names, tuple("abcdefghij"[: max(y) + 1]))


def test_the_squared_boundary_is_the_least_squares_fit():
    comparison = boundary.run(boundary.Settings())
    X, y = comparison.sample.training
    exact = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), 2 * y - 1)[0]
    assert comparison.squared.weights[-1] == pytest.approx(exact, abs=1e-4)
    assert comparison.mistakes(comparison.squared) == np.sum((X @ exact[:2] + exact[2] > 0) != y)


@pytest.mark.parametrize("rival", list(margins.LOSSES.values())[1:])
@pytest.mark.parametrize("seed", range(3))
def test_far_correct_rows_drag_only_the_squared_loss(rival, seed):
    comparison = boundary.run(boundary.Settings(rival=rival, seed=seed))
    far = comparison.sample.training[0][boundary.NEAR :]
    assert comparison.near_only.predictions(far)[-1].all()  # They were right already.
    squared, others = (
        comparison.mistakes(comparison.squared, held_out=True),
        (comparison.near_only, comparison.rival),
    )
    assert squared > 2 * max(comparison.mistakes(fit, held_out=True) for fit in others)


def test_the_undragged_fit_sees_the_same_near_rows():
    with_far, without = (boundary.clouds(far, 8, seed=3).training[0] for far in (12, 0))
    assert (with_far[: boundary.NEAR] == without).all()


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("Squared", lambda m: (m - 1) ** 2),
        ("Squared hinge", lambda m: np.clip(1 - m, 0, None) ** 2),
        ("Hinge", lambda m: np.clip(1 - m, 0, None)),
        ("Logistic", lambda m: np.log(1 + np.exp(-m))),
    ],
)
def test_the_error_rate_is_flat_where_a_loss_slopes(name, formula):
    turn = margins.run(margins.Settings(margins.LOSSES[name]))
    X, y = turn.sample.training
    upright = np.array([90.0])
    assert turn.losses(upright) == pytest.approx(formula(1.5 * X[:, 1] * (2 * y - 1)).mean())
    assert turn.error_rates(upright) == pytest.approx(1 - metrics.accuracy_score(y, X[:, 1] > 0))
    assert turn.nudges_felt == (0, len(margins.ANGLES))


def test_only_the_squared_loss_charges_much_for_being_surely_right():
    shares = {
        name: margins.run(margins.Settings(loss, gap=1.0)).overshoot_share
        for name, loss in margins.LOSSES.items()
    }
    assert shares["Squared"] > 0.5
    assert shares["Hinge"] == shares["Squared hinge"] == 0


def can_be_separated(X, y):
    rows = (2 * y - 1)[:, None] * np.column_stack([X, np.ones(len(X))])
    return linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(X)), bounds=(None, None)).success


@seeded
@given(st.sampled_from([-1.5, -0.6, -0.3, 0.1, 0.4, 2.0]), st.integers(0, 99))
def test_the_verdict_on_growth_agrees_with_a_linear_programme(gap, seed):
    growth = separable.run(separable.Settings(gap=gap, seed=seed))
    words, apart = separable_view.verdict(growth), can_be_separated(*growth.sample.training)
    assert apart or gap < 0
    assert ("hold the weights back" if apart else "never stop") not in words


def test_separable_weights_keep_growing_unless_penalised():
    growth = separable.run(separable.Settings(steps=4000))
    assert growth.mistakes == 0
    assert (np.diff(growth.free.norms[-25:]) > 0.1).all()
    assert not growth.settled(growth.free)
    assert growth.settled(growth.penalised)
    X, y = growth.sample.training
    peer = LogisticRegression(C=1 / (2 * len(y) * growth.settings.lam), tol=1e-10).fit(X, y)
    assert growth.penalised.weights[-1] == pytest.approx([*peer.coef_[0], *peer.intercept_], 1e-4)


def test_overlap_stops_the_growth():
    growth = separable.run(separable.Settings(gap=-1.0))
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(*growth.sample.training)
    assert growth.settled(growth.free)
    assert growth.free.norms[-1] == pytest.approx(np.linalg.norm(peer.coef_), rel=1e-3)


def test_weights_that_grow_despite_mistakes_are_not_called_settled():
    # Rows with a 1 are all of one class, so that column's weight has no best value.
    X, y = [[1]] * 6 + [[0]] * 200, [1] * 6 + [0, 1] * 100
    growth = separable.run(separable.Settings(table(X, y), steps=4000))
    assert growth.mistakes > 0
    assert "has not settled" in separable_view.verdict(growth)


@pytest.mark.parametrize("name", [None, "Iris", "Wine"])
def test_softmax_matches_scikit_learn(name):
    chosen = softmax.Settings(name and datasets.load(name), True, regularizer=L2(0.02), steps=500)
    model = softmax.run(chosen)
    sample = model.sample
    X, y = sample.training
    peer = LogisticRegression(C=1 / (2 * len(y) * 0.02), tol=1e-10, max_iter=1000).fit(X, y)
    unseen, truth = sample.X[sample.held_out], sample.y[sample.held_out]
    assert model.fit.weights[-1, :, :-1] == pytest.approx(peer.coef_, abs=1e-3)
    assert (model.confusion[-1] == metrics.confusion_matrix(truth, peer.predict(unseen))).all()
    assert model.held_out_accuracy[-1] == pytest.approx(peer.score(unseen, truth))
    assert model.training_accuracy[-1] == pytest.approx(peer.score(X, y))
    assert model.held_out_losses[-1] == pytest.approx(
        metrics.log_loss(truth, peer.predict_proba(unseen)), abs=1e-3
    )
    assert model.probabilities[-1] == pytest.approx(
        peer.predict_proba(sample.X[[model.followed]])[0], abs=1e-3
    )


def test_probabilities_stay_finite_at_huge_scores():
    model = softmax.run(softmax.Settings(magnify=1000.0))
    assert model.scores.min() < -1000 < 1000 < model.scores.max()
    assert model.probabilities.sum(axis=1) == pytest.approx(1)
    assert sorted(model.probabilities[-1]) == pytest.approx([0, 0, 1])


def test_a_click_follows_the_nearest_held_out_row():
    sample = softmax.run(softmax.Settings()).sample
    assert (
        softmax.run(softmax.Settings(near=tuple(sample.places[-7]))).followed == len(sample.y) - 7
    )


def test_a_picture_is_exact_for_two_columns_and_owns_up_for_more():
    chosen = softmax.Settings(datasets.load("Breast cancer"))
    assert softmax.run(chosen).misdrawn == 0
    model = softmax.run(replace(chosen, all_columns=True))
    X = model.sample.X
    peer = PCA(2).fit(model.sample.training[0])
    shadows = peer.inverse_transform(peer.transform(X))
    assert model.sample.spread_shown == pytest.approx(peer.explained_variance_ratio_.sum())
    differ = model.fit.predictions(shadows)[-1] != model.fit.predictions(X)[-1]
    assert model.misdrawn == differ.sum() > 0


def test_held_out_rows_teach_the_model_nothing():
    wine = datasets.load("Wine")
    held_out = from_table(wine, softmax.Settings().seed).held_out
    spoiled = replace(wine, X=np.where(held_out[:, None], 1e3 * wine.X[:, ::-1], wine.X))
    assert np.bincount(wine.y[held_out]) / np.bincount(wine.y) == pytest.approx(0.25, abs=0.02)
    for all_columns in (False, True):
        first, second = (softmax.run(softmax.Settings(t, all_columns)) for t in (wine, spoiled))
        assert first.sample.features == second.sample.features
        assert (first.fit.weights == second.fit.weights).all()


def test_the_best_pair_may_be_two_columns_that_say_little_alone():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 6))
    y = np.arange(400) % 2
    X[:, 0] += y
    X[:, 4] = X[:, 2] + 0.2 * y + 0.02 * X[:, 4]
    assert two_classes(table(X, y), 1, seed=0).features == ("c2", "c4")


@seeded
@given(st.lists(st.integers(0, 4), min_size=10, max_size=30), st.integers(1, 5), st.integers(0, 9))
def test_small_tables_with_rare_classes_train_on_every_class(labels, columns, seed):
    y = [0, 5, *labels]
    X = np.column_stack([np.random.default_rng(seed).normal(size=(len(y), columns)), [7] * len(y)])
    model = softmax.run(softmax.Settings(table(X, y), True, regularizer=L1(0.01), seed=seed))
    assert len(set(model.sample.training[1])) == len(model.sample.classes) == len(set(y))
    assert model.confusion[-1].sum() == model.sample.held_out.sum() > 0
    assert np.isfinite(model.held_out_losses).all()
    assert model.fit.losses[-1] < model.fit.losses[0]
    comparison = boundary.run(boundary.Settings(table(X, y), Squared(), steps=30, seed=seed))
    assert np.isfinite(comparison.squared.weights).all()


@pytest.mark.parametrize(
    ("X", "y", "reason"),
    [([[1], [2], [3]], [0, 1, 1], "rows"), ([[1]] * 8, [0, 1] * 4, "No column varies")],
)
def test_a_table_that_cannot_serve_is_refused(X, y, reason):
    with pytest.raises(InputError, match=reason):
        from_table(table(X, y), seed=0)


@seeded
@given(st.integers(2, 10), st.integers(0, 999), st.booleans())
def test_regions_tile_the_square_and_belong_to_the_top_score(classes, seed, tied):
    scores = np.random.default_rng(seed).normal(size=(classes, 3))
    scores[1] = scores[0] if tied else scores[1]
    area = 0
    for k in range(classes):
        if corners := region(scores, k, reach=3):
            x, y = np.transpose(corners)
            area += (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
            assert (scores @ [x.mean(), y.mean(), 1]).argmax() == k
    assert area == pytest.approx(36)
    x, y, x2, y2 = level_lines(scores, 2.0, reach=3)
    for ends in (x, y), (x2, y2):
        assert np.sum(scores[:, :2].T * ends, axis=0) + scores[:, 2] == pytest.approx(2)


def test_the_defaults_of_both_pages_load_no_numba_or_scikit_learn():
    code = """
import sys
from tests.pages.driving import all_views, visit
for page, label in all_views():
    if page in ("classification", "regularization"):
        assert not visit(page, view=label).exception
assert not {"numba", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
