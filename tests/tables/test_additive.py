"""Curves, interactions, links and words, on tables whose true model is known."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import PoissonRegressor

from core import InputError
from core.tables.effects import parts
from core.tables.fitting import fit_table
from core.tables.model import Model
from core.tables.predicting import OUTSIDE, predict_table
from core.tables.study import Choices
from core.tables.training import Budget
from tests.tables.examples import graded, houses, policies, reviews, waves, waves_mean


@pytest.fixture(scope="module")
def wavy():
    return fit_table(waves(), Choices("y"))


def predicted(report, table):
    return predict_table(Model.from_json(report.model.to_json()), table)


def test_each_column_gets_the_shape_that_it_has(wavy):
    shapes = {term.name: term.kind for term in wavy.terms if term.importance > 0.05}
    assert shapes == {"line": "line", "wave": "curve", "a × b": "pair"}
    summary = json.loads(json.dumps(wavy.summary(), allow_nan=False))
    assert summary["weights"]["line"] == pytest.approx(2, abs=0.05)
    assert "wave" not in summary["weights"] and summary["terms"]["wave"]["kind"] == "curve"
    new = waves(seed=1)
    assert np.std(predicted(wavy, new)["prediction"] - waves_mean(new)) < 0.12


def test_the_effects_are_the_true_ones(wavy):
    terms = {term.name: term for term in wavy.terms}
    (x,), (a, b) = terms["wave"].grids, terms["a × b"].grids
    np.testing.assert_allclose(terms["wave"].effect[0], np.sin(3 * x), atol=0.25)
    assert np.std(terms["a × b"].effect[0] - np.outer(a, b)) < 0.1


def test_the_steps_show_each_gain(wavy):
    assert [step.name for step in wavy.steps] == ["baseline", "lines", "curves", "interactions"]
    losses = [step.validation for step in wavy.steps]
    assert losses == sorted(losses, reverse=True) and wavy.steps[-1].kept
    assert wavy.steps[-1].training < losses[-1] == pytest.approx(0.3**2, rel=0.2)
    path = wavy.path
    assert path.validation.argmin() == path.chosen and (np.diff(path.training) < 1e-9).all()
    assert all(len(term.effect) == len(path.lams) for term in path.terms)


@pytest.mark.parametrize("labels", [None, ["a", "b", "c"]])
def test_the_parts_add_up_to_the_score_and_lie_on_the_curves(wavy, labels):
    report = wavy
    if labels:
        table = waves(500)
        report = fit_table(table.assign(y=pd.qcut(table["y"], 3, labels)), Choices("y"))
    sources, rows = report.study.sources, report.study.rows
    found = parts(report.model, sources, rows)
    np.testing.assert_allclose(
        found.values.sum(axis=1) + found.intercept, report.model.scores(sources, rows).T, atol=1e-9
    )
    np.testing.assert_allclose(found.values.mean(axis=0), 0, atol=1e-9)
    wave = next(term for term in report.terms if term.name == "wave")
    on_curve = np.interp(report.table["wave"], wave.grids[0], wave.effect[-1])
    np.testing.assert_allclose(found.values[:, found.names.index("wave"), -1], on_curve, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_straight_data_keeps_plain_weights(seed):
    model = fit_table(houses(seed=seed), Choices("price")).model
    assert model.bends == () and model.link == "identity"


def test_straight_lines_can_be_asked_for():
    report = fit_table(waves(300), Choices("y", straight=True))
    assert report.model.bends == () and [step.name for step in report.steps][-1] == "lines"


def test_far_values_are_pointed_out_and_give_sane_predictions(wavy):
    table = waves().head(3).assign(wave=[0, 1e6, 0], line=[0, 0, -1e6])
    result = predicted(wavy, table)
    assert result[OUTSIDE].tolist() == ["", "wave", "line"]
    assert result["prediction"].abs().max() < 2 * waves()["y"].abs().max()
    assert "outside the training range" in " ".join(result.attrs["notes"])
    assert OUTSIDE not in predicted(wavy, waves())


def prices(rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["size", "grade"])
    return table.assign(
        y=np.exp(5 + table["size"] + 0.5 * table["grade"]) * rng.gamma(20, 0.05, rows)
    )


def test_prices_get_a_log_link_and_are_never_negative():
    report, new = fit_table(prices(1000, 0), Choices("y")), prices(1000, 1)
    assert report.model.link == "log" and predicted(report, new)["lower"].min() >= 0
    straight = fit_table(prices(1000, 0), Choices("y", straight=True))
    assert predicted(straight, new)["prediction"].min() == 0


@pytest.mark.parametrize("make", [waves, prices])
def test_intervals_hold_nine_new_targets_in_ten_at_every_level(make):
    result = predicted(fit_table(make(1500, 2), Choices("y")), make(9000, 3))
    inside = result["y"].between(result["lower"], result["upper"])
    assert 0.88 < inside.mean() < 0.93
    assert inside.groupby(pd.qcut(result["prediction"], 3)).mean().between(0.85, 0.95).all()


def test_counts_with_an_exposure_match_poisson_regression():
    table = policies()
    report = fit_table(table, Choices("claims", exposure="years"))
    peer = PoissonRegressor(alpha=0).fit(
        table[["risk"]], table["claims"] / table["years"], sample_weight=table["years"]
    )
    assert report.summary()["weights"] == pytest.approx({"risk": peer.coef_[0]}, rel=0.1)
    assert report.model.link == "log" and report.scores.has_skill and report.warnings == []
    new = pd.DataFrame({"risk": 0.0, "years": [1, 3, np.nan]})
    expected = np.exp(peer.intercept_) * new["years"]
    np.testing.assert_allclose(predicted(report, new)["prediction"], expected, rtol=0.05)


def test_a_few_claims_are_counts_and_their_exposure_is_no_leak():
    table = policies().assign(claims=lambda table: table["claims"].clip(upper=4))
    report = fit_table(table, Choices("claims"))
    assert report.model.link == "log" and report.warnings == []


def test_rows_count_by_their_weights():
    table = houses(600).assign(w=np.resize([1, 1e-6, 1, 0], 600))
    table.loc[table["w"] < 1, "price"] += 5 * table["area"]
    summary = fit_table(table, Choices("price", weight="w")).summary()
    assert summary["weights"]["area"] == pytest.approx(2, rel=0.02) and summary["rows"] == 450
    assert summary["test"]["rmse"] == pytest.approx(5, rel=0.25) and "w" not in summary["weights"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"weight": "noise"}, '"noise" must hold numbers, 0 or more'),
        ({"exposure": "region", "target": "area"}, '"region" must hold numbers'),
        ({"exposure": "area", "target": "noise"}, "needs a target of counts"),
        ({"weight": "price"}, "is the target"),
    ],
)
def test_a_bad_exposure_or_weight_is_refused(choices, message):
    with pytest.raises(InputError, match=message):
        fit_table(houses(), Choices(**{"target": "price", **choices}))


@pytest.mark.parametrize("columns", [["text", "y"], ["x", "text", "y"]])
def test_words_are_used_when_they_help(columns):
    report = fit_table(reviews()[columns], Choices("y"))
    weights = report.summary()["weights"]
    assert weights["text has superb"] == pytest.approx(3, abs=0.5) and not report.study.left_out
    new = pd.DataFrame({"x": 0.0, "text": ["SUPERB, unheard of!", None]})
    assert -np.diff(predicted(report, new)["prediction"]) == weights["text has superb"]


def test_words_that_do_not_help_are_left_out():
    table = reviews().assign(y=lambda table: table["x"] + np.random.default_rng(1).normal(size=400))
    report = fit_table(table, Choices("y"))
    assert list(report.model.kinds) == ["x"] and "free text" in report.study.left_out["text"]


def test_a_large_table_is_searched_on_a_sample_and_fitted_whole():
    table = waves(6000)
    report = fit_table(table, Choices("y"), budget=Budget(cells=150_000))
    assert 0 < len(report.model.bends) <= 150_000 / 6000
    assert predicted(report, table)["prediction"].mean() == pytest.approx(table["y"].mean())
    assert report.summary()["test"]["r2"] > 0.9


def test_two_classes_get_auc_precision_and_recall():
    from sklearn import metrics

    table = graded(houses(600), list("abcdefg")).assign(grade=lambda table: table["grade"] == "a")
    table["w"] = np.resize([1, 2, 5], 600)
    report = fit_table(table, Choices("grade", weight="w"))
    actual, p, w = report.test_targets, report.test_predictions[:, 1], report.test_weights
    recall = metrics.recall_score(actual, p > 0.5, sample_weight=w)
    expected = {
        "auc": metrics.roc_auc_score(actual, p, sample_weight=w),
        "precision": metrics.precision_score(actual, p > 0.5, sample_weight=w),
        "recall": recall,
    }
    assert {name: report.summary()["test"][name] for name in expected} == pytest.approx(expected)
    assert f'{recall:.0%} of the "True" rows' in report.verdict()
