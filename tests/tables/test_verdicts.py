"""Skill is claimed where there is some, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from benchmarks.false_skill import KINDS
from core.tables.fitting import fit_table
from core.tables.intervals import Intervals, falls_short
from core.tables.study import Choices
from tests.tables.examples import houses


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "classes" not in kind])
def test_noise_seldom_shows_skill_and_is_never_called_a_copy(kind):
    reports = [fit_table(*KINDS[kind](np.random.default_rng(seed))) for seed in range(12)]
    assert sum(report.scores.has_skill for report in reports) <= 1
    assert not any("copies" in warning for report in reports for warning in report.warnings)


def series(y):
    return pd.DataFrame({"day": pd.date_range("2020", periods=len(y)), "y": y})


def test_a_real_trend_and_a_real_cause_are_forecast():
    rng = np.random.default_rng(0)
    cause, noise = rng.normal(size=(2, 300))
    for table in (series(np.arange(300) / 10 + noise), series(2 * cause + noise).assign(x=cause)):
        report = fit_table(table, Choices("y", time="day"))
        assert report.scores.has_skill and report.warnings == []


def test_the_baseline_in_time_is_the_last_value_if_that_does_better():
    y = np.cumsum(np.random.default_rng(0).normal(0.2, 1, 200))
    report = fit_table(series(y), Choices("y", time="day"))
    assert report.summary()["baseline"]["rmse"] == pytest.approx(
        np.mean((y[160:] - y[159]) ** 2) ** 0.5
    )
    assert "last known value" in report.verdict()


def test_the_saved_model_learns_the_newest_rows():
    table = series(np.random.default_rng(0).normal(size=200)).assign(new=np.arange(200) >= 170)
    table["x"] = np.resize([0, 1, 3], 200)
    table["y"] += 10 * table["new"] + 5 * table["x"]
    report = fit_table(table, Choices("y", time="day"))
    assert report.summary()["weights"]["new = True"] == pytest.approx(10, abs=1)
    assert "new = True" not in report.tested.features and "all 200 rows" in " ".join(report.notes)


def test_intervals_that_miss_the_test_rows_are_pointed_out():
    noise = np.random.default_rng(0).normal(size=300) * np.where(np.arange(300) < 240, 1, 4)
    report = fit_table(series(noise), Choices("y", time="day"))
    assert any("within their 90% prediction intervals" in warning for warning in report.warnings)


@pytest.mark.parametrize("cases", [1, 4, 10, 40, 1000])
def test_a_shortfall_is_one_that_chance_seldom_gives(cases):
    held = np.arange(cases + 1)
    flagged = [falls_short(k / cases, cases) for k in held]
    assert flagged == list(binom.cdf(held, cases, 0.87) < 0.01)


def test_intervals_in_time_hold_their_worst_period():
    rng = np.random.default_rng(0)
    periods = [(np.zeros(400), drift + rng.normal(size=400)) for drift in (0, 0, 0, 0, 2)]
    pooled = Intervals.learned(*np.hstack(periods), False)
    later, shares = 2 + rng.normal(size=5000), []
    for intervals in pooled, pooled.widened(periods, False):
        lower, upper = intervals.around(np.zeros(1), False)
        shares.append(np.mean((lower <= later) & (later <= upper)))
    assert shares[0] < 0.8 and 0.87 < shares[1] < 0.93


def test_the_columns_that_add_up_to_the_target_are_named():
    table = houses()
    report = fit_table(table.assign(price=table["area"] + table["age"]), Choices("price"))
    assert any('sum of "area" and "age",' in warning for warning in report.warnings)


def test_one_test_group_is_too_few_to_judge():
    table = houses().assign(town=[f"town {i % 6}" for i in range(300)])
    report = fit_table(table, Choices("price", group="town"))
    assert report.verdict().startswith("Too few test groups") and not report.scores.has_skill
    assert not any("no skill" in warning for warning in report.warnings)
