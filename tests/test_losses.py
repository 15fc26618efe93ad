import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special
from sklearn import metrics

from core import CrossEntropy, Hinge, Huber, InputError, Logistic, Squared, SquaredHinge, softmax
from core.losses import Gamma, Poisson, Quantile, log_softmax, sigmoid, zero_one

ELEMENTWISE = [Squared(), Huber(0.7), Quantile(0.8), Logistic(), Hinge(), SquaredHinge()]
SCORES = np.linspace(-4, 4, 41) + 0.013  # Clear of every corner.
H = 1e-6
finite = st.floats(-1000, 1000)


@pytest.mark.parametrize("y", [-1.0, 1.0])
@pytest.mark.parametrize("loss", ELEMENTWISE, ids=str)
def test_derivatives_match_numerical_ones(loss, y):
    for function, derivative in (loss.value, loss.slope), (loss.slope, loss.curvature):
        numerical = (function(SCORES + H, y) - function(SCORES - H, y)) / (2 * H)
        assert_allclose(derivative(SCORES, y), numerical, atol=1e-7)


def test_cross_entropy_derivatives_match_numerical_ones():
    loss, scores = CrossEntropy(), np.random.default_rng(0).normal(size=(4, 6))
    y = np.eye(4)[:, [0, 1, 2, 3, 0, 1]]
    for k, nudge in enumerate(H * np.eye(4)[:, :, None]):
        rise = loss.value(scores + nudge, y) - loss.value(scores - nudge, y)
        bend = loss.slope(scores + nudge, y) - loss.slope(scores - nudge, y)
        assert_allclose(loss.slope(scores, y)[k], rise / (2 * H), atol=1e-8)
        assert_allclose(loss.curvature(scores, y)[k], bend[k] / (2 * H), atol=1e-8)


@pytest.mark.parametrize(
    ("loss", "score", "y", "expected"),
    [
        (Squared(), 5, 2, 9),
        (Squared(), -3, -1, 4),  # Right and confident, and punished for it.
        (Huber(2), 1.5, 0, 2.25),
        (Huber(2), -5, 0, 16),
        (Hinge(), 0.25, -1, 1.25),
        (Hinge(), 3, 1, 0),
        (SquaredHinge(), -2, 1, 9),
        (SquaredHinge(), -3, -1, 0),
        (Logistic(), 0, 1, math.log(2)),
        (Logistic(), math.log(3), -1, math.log(4)),
        (Logistic(), -1000, 1, 1000),
        (Logistic(), 50, 1, math.exp(-50)),
    ],
)
def test_values_worked_by_hand(loss, score, y, expected):
    assert loss.value(score, y) == pytest.approx(expected, rel=1e-14, abs=0)


@given(st.sampled_from(ELEMENTWISE), finite, finite, st.sampled_from([-1.0, 1.0]))
def test_every_loss_lies_above_its_tangents(loss, a, b, y):
    with np.errstate(over="raise", invalid="raise"):
        tangent = loss.value(a, y) + loss.slope(a, y) * (b - a)
        assert loss.value(b, y) >= max(tangent - 1e-8, 0)
        assert loss.curvature(a, y) >= 0


@given(st.lists(finite, min_size=2, max_size=6))
def test_softmax_and_sigmoid_match_scipy(scores):
    scores = np.array(scores)
    assert_allclose(softmax(scores), special.softmax(scores), atol=1e-15)
    assert_allclose(log_softmax(scores), special.log_softmax(scores), atol=1e-12)
    assert_allclose(sigmoid(scores), special.expit(scores), rtol=1e-14, atol=1e-300)


def test_softmax_is_finite_at_scores_of_a_thousand():
    scores, y = np.array([1000.0, -1000.0, 0.0]), np.array([0.0, 1.0, 0.0])
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert softmax(scores).tolist() == [1, 0, 0]
        assert CrossEntropy().value(scores, y) == 2000
        assert CrossEntropy().slope(scores, y).tolist() == [1, -1, 0]


def test_cross_entropy_of_two_classes_is_the_logistic_loss():
    scores, y = np.stack([0 * SCORES, SCORES]), np.array([[0.0], [1.0]])
    assert_allclose(CrossEntropy().value(scores, y), Logistic().value(SCORES, 1.0))


def test_zero_one_is_flat_on_either_side():
    assert zero_one(np.array([-9, -0.1, 0, 0.1, 9])).tolist() == [1, 1, 1, 0, 0]


@pytest.mark.parametrize("delta", [0, -1, math.nan, "1"])
def test_huber_refuses_a_bad_delta(delta):
    with pytest.raises(InputError, match="delta"):
        Huber(delta)


@pytest.mark.parametrize(
    ("loss", "y"), [(Poisson(), 0.0), (Poisson(), 7.0), (Gamma(), 0.3)], ids=str
)
def test_log_link_derivatives_match_numerical_ones(loss, y):
    for function, derivative in (loss.value, loss.slope), (loss.slope, loss.curvature):
        numerical = (function(SCORES + H, y) - function(SCORES - H, y)) / (2 * H)
        assert_allclose(derivative(SCORES, y), numerical, atol=1e-7)


@pytest.mark.parametrize(
    ("loss", "least", "metric"),
    [
        (Poisson(), 0, lambda y, mean: metrics.mean_poisson_deviance(y, mean) / 2),
        (Gamma(), 1, lambda y, mean: metrics.mean_gamma_deviance(y, mean) / 2),
        (Quantile(0.9), -3, lambda y, s: metrics.mean_pinball_loss(y, s, alpha=0.9)),
    ],
)
def test_values_equal_scikit_learns_metrics_and_the_intercept_is_the_best(loss, least, metric):
    y = least + np.arange(41.0) % 7
    assert loss.value(SCORES, y).mean() == pytest.approx(metric(y, loss.predict(SCORES)))
    near = loss.value(loss.intercept(y) + np.array([[-1e-3], [0], [1e-3]]), y).mean(axis=1)
    assert near.argmin() == 1


@pytest.mark.parametrize("loss", [Poisson(), Gamma()], ids=str)
def test_wild_scores_do_not_overflow_and_still_point_back(loss):
    scores, y = np.array([-1e100, -1e4, 1e4, 1e100]), np.full(4, 3.0)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert (loss.value(scores, y) > 1000).all()
        assert np.sign(loss.slope(scores, y)).tolist() == [-1, -1, 1, 1]
        assert np.isfinite([loss.curvature(scores, y), loss.predict(scores)]).all()


@pytest.mark.parametrize(("loss", "bad"), [(Poisson(), -1), (Gamma(), 0), (Gamma(), -2)], ids=str)
def test_a_target_with_no_meaning_is_named(loss, bad):
    with pytest.raises(InputError, match=rf"{type(loss).__name__} takes .* y\[2\] is {bad}"):
        loss.check_targets(np.array([1.0, 2.0, bad]))


@pytest.mark.parametrize("q", [0, 1, 50, math.nan, "0.5"])
def test_quantile_refuses_a_bad_share(q):
    with pytest.raises(InputError, match="q must"):
        Quantile(q)


@pytest.mark.parametrize("loss", [Squared(), Quantile(0.25), Poisson(), Gamma()], ids=str)
@pytest.mark.parametrize("counts", [[1, 0, 3, 2, 2], [0, 5, 1, 1, 0], [2, 2, 0, 3, 1]], ids=str)
def test_a_weighted_intercept_equals_that_of_repeated_rows(loss, counts):
    y = np.array([1.0, 2, 4, 8, 16])
    assert loss.intercept(y, np.array(counts) / 7) == pytest.approx(
        loss.intercept(y.repeat(counts))
    )
