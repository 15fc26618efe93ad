from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import Cosine, GradientDescent, InverseTime, StepDecay, minimize
from core.experiments.stochastic import batches, cloud, floor, stream
from core.experiments.stochastic.line import START, Line, means_up_to, train

quick = settings(max_examples=20, deadline=None, derandomize=True)


@quick
@given(st.integers(0, 99), st.floats(-5, 5), st.floats(-5, 5))
def test_the_gap_is_the_training_error_above_that_of_numpy_s_fit(seed, w, b):
    line = Line(seed=seed)
    x, y = line.model.X[:, 0], line.model.y
    least = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    assert line.gaps(np.array([w, b])) == pytest.approx(np.mean((w * x + b - y) ** 2) - least)


def test_a_run_is_the_library_s_own():
    model, options = Line().model, {"schedule": Cosine(5), "seed": 3}
    trace = minimize(model, START, GradientDescent(0.1), steps=60, tol=0, batch_size=7, **options)
    assert train(model, 0.1, 60, 7, **options) == pytest.approx(trace.weights)


def test_means_cover_each_value_once():
    assert means_up_to(np.arange(7.0), np.array([0, 2, 6])).tolist() == [0, 1.5, 4.5]


def test_the_full_batch_follows_its_closed_form_one_step_an_epoch():
    result = batches.run(batches.Settings())
    line, full = result.settings.line, result.runs[0]
    shrink = np.eye(2) - full.rate * 2 * line.model.X.T @ line.model.X / line.rows
    for cost, weights in zip(result.costs, full.weights, strict=True):
        left = np.linalg.matrix_power(shrink, cost // line.rows) @ (START - line.best)
        assert weights == pytest.approx(line.best + left)


def test_a_short_last_batch_is_charged_only_for_its_rows():
    result = batches.run(batches.Settings(Line(rows=50), batch_size=20, epochs=2))
    steps = dict(zip(result.costs.tolist(), result.runs[1].steps.tolist(), strict=True))
    assert [steps[cost] for cost in (19, 20, 49, 50, 99, 100)] == [0, 1, 2, 3, 5, 6]
    assert result.runs[2].steps.tolist() == result.costs.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_small_batches_arrive_on_fewer_rows(seed):
    full, mini, single = batches.run(batches.Settings(Line(seed=seed), epochs=10)).runs
    assert max(single.arrival, mini.arrival) < full.arrival / 2


def test_one_diverging_run_leaves_the_others_alone():
    full, mini, single = batches.run(batches.Settings(rates=(0.3, 0.1, 2.0))).runs
    assert single.diverged
    assert single.arrival is None
    assert not (full.diverged or mini.diverged)


def test_the_cloud_s_formula_equals_the_spread_over_every_possible_batch():
    line = Line(rows=8)
    result = cloud.run(cloud.Settings(line))
    assert result.gradient == pytest.approx(line.model.gradient(result.weights))
    for size, expected in zip(result.sizes, result.expected_spreads, strict=True):
        parts = (line.model.subset(list(rows)) for rows in combinations(range(8), size))
        misses = np.array([part.gradient(result.weights) for part in parts]) - result.gradient
        assert misses.mean(axis=0) == pytest.approx([0, 0], abs=1e-12)
        assert np.sqrt((misses**2).sum(axis=1).mean()) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_cloud_drawn_has_the_formula_s_spread(seed):
    result = cloud.run(cloud.Settings(Line(seed=seed)))
    assert result.spreads == pytest.approx(result.expected_spreads, rel=0.12, abs=1e-12)


@pytest.mark.parametrize("distance", [0.0, 0.1])
def test_an_uphill_estimate_is_one_whose_step_raises_the_error(distance):
    result = cloud.run(cloud.Settings(distance=distance))
    gaps = result.settings.line.gaps
    rises = gaps(result.weights - 1e-7 * result.estimates[:-1]) > gaps(result.weights)
    assert (rises == result.uphill[:-1]).all()
    assert not result.uphill[-1].any()


@pytest.mark.parametrize(("rate", "size"), [(0.1, 1), (0.1, 2), (0.2, 10), (0.3, 25)])
def test_both_constant_rates_end_on_the_floor_of_the_law(rate, size):
    result = floor.run(floor.Settings(Line(), rate, size, steps=2000))
    assert result.levels[:2] == pytest.approx(result.floors, rel=0.2)
    assert result.floored.all()


def test_the_floor_s_runs_match_the_library_s_on_many_rows():
    """With so many rows that none comes twice, shuffled epochs are independent batches."""
    line = Line(rows=20_000)
    gaps = line.gaps(train(line.model, 0.05, 10_000, 2))
    result = floor.run(floor.Settings(line, 0.05, 2))
    assert result.levels[0] == pytest.approx(gaps[1000:].mean(), rel=0.2)


def test_the_full_batch_is_stable_up_to_two_over_the_curvature_and_has_no_floor():
    line = Line(rows=50)
    result = floor.run(floor.Settings(line, batch_size=50))
    curvature = 2 * np.linalg.norm(line.model.X, 2) ** 2 / 50
    assert result.stability_limit == pytest.approx(2 / curvature)
    assert result.levels[0] < 1e-20
    assert not result.floors.any()
    assert not result.floored.any()


@pytest.mark.parametrize("schedule", [InverseTime(0.05), StepDecay(250, 0.3), Cosine(50)])
def test_a_schedule_gets_below_the_floor(schedule):
    constant, smaller, scheduled = floor.run(floor.Settings(schedule=schedule)).levels
    assert max(smaller, scheduled) < constant / 10


def test_a_run_that_is_merely_slow_has_not_reached_a_floor():
    assert not floor.run(floor.Settings(rate=0.002, steps=200)).floored.any()


def test_without_noise_there_is_no_floor():
    result = floor.run(floor.Settings(Line(noise=0)))
    assert result.levels[0] < 1e-20
    assert not result.floored.any()


def test_the_stream_predicts_each_row_before_it_learns_from_it():
    result = stream.run(stream.Settings())
    for learner, decay in enumerate([0, stream.DECAY.decay]):
        (w, b), errors = START, []
        for t, (x, y) in enumerate(zip(result.x, result.y, strict=True)):
            miss, rate = w * x + b - y, result.settings.rate / (1 + decay * t)
            w, b = w - rate * 2 * miss * x, b - rate * 2 * miss
            errors.append(miss**2)
        assert result.weights[learner, -1] == pytest.approx([w, b])
        assert result.errors[learner] == pytest.approx(np.reshape(errors, (-1, 20)).mean(axis=1))
        assert result.late_errors[learner] == pytest.approx(np.mean(errors[500:]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("drift", stream.DRIFTS)
def test_a_constant_rate_wins_just_when_the_truth_moves(drift, seed):
    constant, decaying = stream.run(stream.Settings(drift, seed=seed)).late_errors
    assert (constant < decaying) == (drift != "None")
