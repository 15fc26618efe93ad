import numpy as np
import pytest
from scipy.stats import binomtest

from core.tables.scoring import Evidence, score_classes, score_numbers


@pytest.mark.parametrize("copies", [1, 5])
def test_intervals_cover_the_true_scores_about_95_times_in_100(copies):
    rng = np.random.default_rng(0)
    truth, covered = {"r2": 0.8, "rmse": 1.0}, {"r2": 0, "rmse": 0}
    for _ in range(2000):
        signal, noise = np.repeat(rng.normal(size=(2, 40)), copies, axis=1)
        blocks = Evidence(np.repeat(np.arange(40), copies))
        for name, score in score_numbers(2 * signal + noise, 2 * signal, 0, blocks).metrics.items():
            covered[name] += score.interval[0] <= truth[name] <= score.interval[1]
    assert all(0.925 < count / 2000 < 0.97 for count in covered.values())


@pytest.mark.parametrize("right", [100, 170, 200])
def test_the_accuracy_interval_is_wilsons(right):
    actual = (np.arange(200) >= right).astype(int)
    scores = score_classes(
        actual, np.tile([0.9, 0.1], (200, 1)), np.ones(2) / 2, Evidence(np.arange(200))
    )
    expected = binomtest(right, 200).proportion_ci(method="wilson")
    assert scores.metrics["accuracy"].interval == pytest.approx(tuple(expected), abs=1e-3)


def test_useless_predictions_seldom_pass_for_skill():
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(1000, 2, 50))
    claims = sum(
        score_numbers(y, 0.05 * guess, 0, Evidence(np.arange(50))).has_skill for y, guess in draws
    )
    assert claims <= 30


def test_one_wild_row_does_not_hide_skill():
    actual, blocks = np.arange(60) % 2, Evidence(np.arange(60))
    probabilities = np.abs(np.eye(2)[actual] - 1e-4)
    probabilities[0] = [1e-9, 1 - 1e-9]
    assert score_classes(actual, probabilities, np.ones(2) / 2, blocks).has_skill
    y = np.append(np.random.default_rng(0).normal(size=59), 30)
    assert score_numbers(y, 0.99 * y, 0, blocks).has_skill


def test_degenerate_tests_give_no_nan():
    flat = score_numbers(np.ones(5), np.ones(5), 0.5, Evidence(np.arange(5)))
    assert set(flat.metrics) == {"rmse"} and flat.metrics["rmse"].value == 0
    single = score_numbers(np.arange(5.0), np.arange(5.0), 0.5, Evidence(np.zeros(5, int)))
    assert single.metrics["r2"].interval is None and not single.has_skill and single.undecided
