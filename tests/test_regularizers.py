import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from core import L1, L2, ElasticNet, InputError
from core.regularizers import soft_threshold

WEIGHTS = np.array([-2.5, -0.3, 0.01, 4.0])


@pytest.mark.parametrize(
    ("regularizer", "expected"), [(L1(0.5), 3.5), (L2(0.5), 12.5), (ElasticNet(2, 0.25), 41)]
)
def test_values_worked_by_hand(regularizer, expected):
    assert regularizer.value(np.array([3.0, -4.0, 0.0])).sum() == expected


@pytest.mark.parametrize("kind", [L1, L2, ElasticNet])
def test_the_gradient_is_the_numerical_derivative(kind):
    penalty = kind(0.3)
    numerical = (penalty.value(WEIGHTS + 1e-6) - penalty.value(WEIGHTS - 1e-6)) / 2e-6
    assert_allclose(penalty.gradient(WEIGHTS), numerical, atol=1e-8)
    assert_allclose(penalty.subgradient(WEIGHTS, 1.0), numerical + 1, atol=1e-8)


def test_only_a_proximal_l1_part_takes_a_proximal_step():
    penalties = [L1(2), L1(2, proximal=False), L2(2), ElasticNet(2, 0.25)]
    assert [penalty.has_prox for penalty in penalties] == [True, False, False, True]


@given(st.floats(-5, 5), st.floats(0, 3), st.floats(0, 1))
def test_the_proximal_step_minimises_distance_plus_penalty(w, step, ratio):
    grid, penalty = np.linspace(-5, 5, 10_001), ElasticNet(0.7, ratio)
    best = grid[np.argmin((grid - w) ** 2 / 2 + step * penalty.value(grid))]
    assert penalty.prox(w, step) == pytest.approx(best, abs=1e-3)


def test_the_corner_absorbs_a_slope_of_up_to_lam():
    slopes = L1(1).subgradient(np.zeros(4), np.array([-3, -1, 0.5, 1.25]))
    assert slopes.tolist() == [-2, 0, 0, 0.25]


@given(st.floats(-5, 5), st.floats(0, 5))
def test_soft_threshold_minimises_distance_plus_penalty(w, threshold):
    grid = np.linspace(-5, 5, 10_001)
    best = grid[np.argmin((grid - w) ** 2 / 2 + threshold * np.abs(grid))]
    assert soft_threshold(w, threshold) == pytest.approx(best, abs=1e-3)
    assert (soft_threshold(w, threshold) == 0) == (abs(w) <= threshold)


@pytest.mark.parametrize("lam", [-1, math.nan, math.inf, "0.1", None, True])
@pytest.mark.parametrize("kind", [L1, L2, ElasticNet])
def test_a_bad_lam_is_refused(kind, lam):
    with pytest.raises(InputError, match="lam"):
        kind(lam)


@pytest.mark.parametrize("l1_ratio", [-0.1, 1.1, math.nan])
def test_a_bad_l1_ratio_is_refused(l1_ratio):
    with pytest.raises(InputError, match="l1_ratio"):
        ElasticNet(1, l1_ratio)
