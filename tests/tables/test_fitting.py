import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import InputError
from core.tables.fitting import fit_file, fit_table
from core.tables.study import Choices
from core.tables.training import Budget
from tests.tables.examples import graded, houses, messy_houses


def fit(table, target="price", **choices):
    return fit_table(table, Choices(target, **choices))


def warned(report, *words):
    return any(all(word in warning for word in words) for warning in report.warnings)


def test_weights_are_in_the_units_of_the_data():
    table = houses(2000)
    before = table.copy()
    summary = fit(table).summary()
    truth = {"area": 2, "age": -3, "region = north": 40}
    assert {name: summary["weights"][name] for name in truth} == pytest.approx(truth, rel=0.02)
    assert summary["intercept"] == pytest.approx(50, abs=2)
    assert summary["test"]["rmse"] == pytest.approx(5, rel=0.1)
    assert summary["survival"]["area"] == 1 > summary["survival"]["noise"]
    assert summary["has_skill"] and summary["warnings"] == []
    pd.testing.assert_frame_equal(table, before)


def test_a_small_effect_beside_a_huge_one_is_found():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 500))
    report = fit(pd.DataFrame({"a": a, "b": b, "y": 3000 * a + b + 0.1 * noise}), "y")
    assert report.summary()["weights"] == pytest.approx({"a": 3000, "b": 1}, abs=0.05)


def test_test_rows_teach_the_model_nothing():
    table = messy_houses()
    first = fit(table)
    test = first.study.split.test
    table.loc[test, ["area", "price"]] *= 1000
    table.loc[test, "noise"] = np.nan
    table.loc[test, "region"] = "atlantis"
    second = fit(table)
    assert second.tested.to_json() == first.tested.to_json() and second.steps == first.steps
    assert second.model.to_json() != first.model.to_json()
    assert second.summary()["test"]["rmse"] > 100 * first.summary()["test"]["rmse"]


def test_each_fold_imputes_and_scales_by_its_own_rows():
    table = houses(80).drop(columns="region")
    table.loc[::3, "age"] = np.nan
    report = fit(table, straight=True)
    X, y, losses = table.drop(columns="price").to_numpy(), table["price"].to_numpy(), []
    for train, held_out in report.study.split.folds:
        lasso = Lasso(alpha=report.path.lams[12] / 2, tol=1e-12)
        peer = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler(), lasso)
        errors = peer.fit(X[train], y[train]).predict(X[held_out]).clip(0) - y[held_out]
        losses.append(np.mean(errors**2))
    assert report.path.validation[12] == pytest.approx(np.mean(losses), rel=2e-3)


def test_scores_equal_scikit_learns():
    report = fit(houses())
    y, split = report.study.target.values, report.study.split
    summary, plain = report.summary(), np.full(len(split.test), y[split.train].mean())
    for key, predicted in (("test", report.test_predictions), ("baseline", plain)):
        assert summary[key] == pytest.approx(
            {
                "r2": metrics.r2_score(y[split.test], predicted),
                "rmse": metrics.root_mean_squared_error(y[split.test], predicted),
            }
        )
    report = fit(graded(houses(), ["a", "b", "c"]), "grade")
    actual, p = report.test_targets, report.test_predictions
    assert report.summary()["test"] == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, p.argmax(axis=1)),
            "log_loss": metrics.log_loss(actual, p),
        }
    )


@pytest.mark.parametrize("shape", [(200, 10), (80, 200)])
@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("copies", [1, 4])
def test_pure_noise_shows_no_skill_even_with_repeated_rows(shape, classes, copies):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=shape)).add_prefix("x")
    table["y"] = rng.choice(["no", "yes"], shape[0]) if classes else rng.normal(size=shape[0])
    report = fit(pd.concat([table] * copies, ignore_index=True), "y")
    assert not report.scores.has_skill
    assert warned(report, "no skill") and report.verdict().startswith("No skill")


@pytest.mark.parametrize(
    "numbers", [1001 + np.arange(300), np.flatnonzero(np.arange(330) % 11)], ids=["late", "gaps"]
)
def test_the_row_numbers_of_a_sorted_table_do_not_leak_its_target(numbers):
    noise = houses().assign(price=np.sort(np.random.default_rng(0).normal(size=300)), ref=numbers)
    for table in (noise, noise.sample(frac=1, random_state=0)):
        report = fit(table)
        assert report.study.left_out == {"ref": "row numbers"} and not report.scores.has_skill


@pytest.mark.parametrize("column", ["area", "price"])
def test_a_frequent_word_among_numbers_is_a_missing_value(column):
    table = houses().round({"price": -1})
    gaps = table.index % 6 == 1
    worded = table.assign(**{column: table[column].astype(str).mask(gaps, "pending")})
    summary = fit_file(worded.to_csv(index=False).encode(), Choices("price")).summary()
    blank = fit(table.assign(**{column: table[column].mask(gaps)})).summary()
    assert summary["weights"] == blank["weights"] and '"pending"' in " ".join(summary["notes"])


def test_doubt_about_an_ignored_column_stops_nothing():
    data = houses().assign(seen="01/02/2020").to_csv(index=False).encode()
    assert fit_file(data, Choices("price", ignore=("seen",))).scores.has_skill


def test_classes_that_differ_only_in_capitals_are_one():
    table = graded(houses(), ["no", "yes"])
    report = fit(table.assign(grade=table["grade"].mask(table.index < 50, "Yes")), "grade")
    assert report.model.classes == ("no", "yes") and '"Yes" as "yes"' in " ".join(report.notes)


@pytest.mark.parametrize("labels", [None, ["a", "b"], ["a", "b", "c"]])
def test_the_summary_alone_gives_the_predictions(labels):
    table = messy_houses().drop(columns="sold")
    table = graded(table, labels) if labels else table
    report = fit(table, table.columns[-1], straight=True)
    summary, rows = json.loads(json.dumps(report.summary())), table
    features = {name: rows[name] for name in ("area", "age", "noise")}
    features |= {f"{name} is missing": rows[name].isna() for name in ("age", "region")}
    for level in ("north", "west"):
        features[f"region = {level}"] = (rows["region"] == level).mask(rows["region"].isna())
    X = pd.DataFrame(features).astype(float).fillna(summary["fills"])[list(summary["weights"])]
    weights = np.array([pd.Series(w) for w in summary["weights"].values()])
    scores = X.to_numpy() @ weights + pd.Series(summary["intercept"]).to_numpy()
    if labels:
        odds = np.exp(scores * [0, 1] if len(labels) == 2 else scores)
        scores = odds / odds.sum(axis=1, keepdims=True)
    predicted = report.model.predict(report.study.sources, report.study.rows)
    np.testing.assert_allclose(scores.squeeze().clip(*summary["bounds"]), predicted)


def test_rows_without_a_target_are_reported():
    table = houses()
    table.loc[:6, "price"] = [np.nan] * 6 + [np.inf]
    report = fit(table)
    assert (report.summary()["rows"], report.summary()["rows_read"]) == (293, 300)
    assert warned(report, "7 rows", "missing")


@pytest.mark.parametrize(
    "leak",
    [
        lambda price: price * 1.2 + np.resize([1, -1], len(price)),
        lambda price: np.exp(price / 40),
        lambda price: pd.qcut(price, 12, labels=list("abcdefghijkl")).astype("str"),
        lambda price: price.where(price.index % 2 == 0),
    ],
)
def test_a_near_copy_of_a_numeric_target_is_named(leak):
    table = houses()
    assert warned(fit(table.assign(tax=leak(table["price"]))), '"tax"', "copies")


@pytest.mark.parametrize("codes", [{"no": "n", "yes": "y"}, {"no": 0, "yes": 1}, {"yes": 3.5}])
def test_a_near_copy_of_a_class_is_named(codes):
    table = graded(houses(), ["no", "yes"])
    table["echo"] = table["grade"].map(codes)
    table.loc[:3, "grade"] = "yes"
    assert warned(fit(table, "grade"), '"echo"', "copies")


def test_a_copy_of_a_very_rare_class_is_named():
    table = houses(20_000).assign(fraud=np.arange(20_000) % 1000 == 0).drop(columns="price")
    assert warned(fit(table.assign(refund=50.0 * table["fraud"]), "fraud"), '"refund"', "copies")


def test_collinear_columns_are_named():
    table = houses()
    assert warned(fit(table.assign(feet=table["area"] * 10.76)), "collinear", '"feet"', '"area"')
    total = table["area"] + 3 * table["age"] + 50 * table["noise"]
    assert warned(fit(table.assign(total=total)), "collinear", '"total"')
    city = table["region"] + (table.index % 3).astype(str)
    assert warned(fit(table.assign(city=city)), "collinear", '"city" and "region"')


@pytest.mark.parametrize("code", [-9, 9999, -1])
def test_a_missing_value_code_is_named_and_can_be_declared(code):
    table = houses()
    table.loc[::20, "area"] = code
    report = fit(table)
    assert warned(report, str(code), '"area"') and report.suspected_codes == (code,)
    declared = fit(table, missing_codes=(code,))
    blank = fit(table.replace({"area": {code: np.nan}}))
    assert declared.summary()["weights"] == blank.summary()["weights"]
    assert declared.suspected_codes == ()


@pytest.mark.parametrize("code", [-200, -999])
def test_a_clear_code_is_missing_unless_it_is_kept_or_ordinary_elsewhere(code):
    table = houses()
    table.loc[::20, "area"] = code
    report, blank = fit(table), fit(table.replace({"area": {code: np.nan}}))
    assert report.summary()["weights"] == blank.summary()["weights"]
    assert report.model.missing_codes == (code,) and f"Took {code} for" in " ".join(report.notes)
    kept = fit(table, keep=(code,))
    assert kept.model.missing_codes == kept.suspected_codes == ()
    unsure = fit(table.assign(balance=code + np.arange(300) % 7 - 3))
    assert unsure.model.missing_codes == () and warned(unsure, str(code), '"area"')


def test_columns_that_go_missing_together_share_one_flag():
    table = houses()
    table.loc[::9, ["area", "age"]] = table.loc[::7, "noise"] = np.nan
    flags = [name for name in fit(table).model.features if name.endswith("is missing")]
    assert flags == ["area is missing", "noise is missing"]


def test_ordinary_extremes_are_not_taken_for_codes():
    rng = np.random.default_rng(0)
    table = houses().assign(score=rng.integers(60, 100, 300), change=rng.integers(-1, 8, 300))
    assert fit(table).suspected_codes == ()


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_rare_class_is_named_and_survives_every_split(count):
    table = graded(houses(200), ["a", "c"])
    table.loc[: count - 1, "grade"] = "b"
    report = fit(table, "grade")
    assert warned(report, "Rare", '"b"')
    assert report.model.classes == ("a", "b", "c") and report.scores.has_skill
    json.dumps(report.summary(), allow_nan=False)


def test_dates_become_features():
    weights = fit(messy_houses(3000)).summary()["weights"]
    july, may = (weights.get(f"sold: month = {month}", 0) for month in ("July", "May"))
    assert july - may == pytest.approx(30, abs=6)
    assert "sold: days" in weights and not any("hour" in name for name in weights)


def test_categories_are_pooled_to_fit_the_memory_allowed():
    table = houses(2000).assign(street=[f"s{i % 150}" for i in range(2000)])
    report = fit_table(table, Choices("price"), budget=Budget(category_cells=50_000))
    assert 20 < len(report.model.features) <= 50_000 / 1600 + 3
    assert any("rare categories" in note for note in report.notes)


@pytest.mark.parametrize("budget", [Budget(scores=600), Budget(weights=12)])
def test_many_classes_are_refused_beyond_the_budget(budget):
    with pytest.raises(InputError, match="With 3 classes the limit is"):
        fit_table(graded(houses(), ["a", "b", "c"]), Choices("grade"), budget=budget)


def test_the_one_standard_error_rule_and_ridge():
    assert fit(houses(), rule="1se").model.lam > fit(houses()).model.lam
    assert fit(houses(), l1_ratio=0).model.weights.all()


def test_progress_only_moves_forward():
    shares = []
    fit_table(houses(), Choices("price"), progress=lambda share, stage: shares.append(share))
    assert len(shares) > 10 and shares == sorted(shares) and shares[0] >= 0 and shares[-1] <= 1


@pytest.mark.parametrize(
    ("table", "choices", "message"),
    [
        (houses(), {"target": "Prise"}, 'Did you mean "price"'),
        (houses(), {"ignore": ("aera",)}, 'Did you mean "area"'),
        (houses(9), {}, "at least 10 rows"),
        (houses().assign(price=3.0), {}, "one value only"),
        (houses().assign(price=np.nan), {}, "no values"),
        (houses(), {"target": "region", "task": "regression"}, "needs numbers"),
        (houses(), {"task": "classification"}, "limit is 50 classes"),
        (messy_houses(), {"target": "sold"}, "holds dates"),
        (houses()[["price"]], {}, "only the target"),
        (houses(), {"group": "region"}, "at least 5"),
        (houses(), {"time": "region"}, "dates or numbers"),
        (houses(), {"time": "age", "group": "region"}, "Choose one"),
        (houses(), {"use": ("price",)}, "is the target"),
        (houses(), {"folds": 1}, "`folds` must be"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_cause(table, choices, message):
    with pytest.raises(InputError, match=message):
        fit(table, **choices)


REAL_TABLES = {
    "winequality-red.csv": ("quality", "r2", 0.2),
    "winequality-red-decimal-comma.csv": ("quality", "r2", 0.2),
    "AirQualityUCI.csv": ("C6H6(GT)", "r2", 0.95),
    "Auto.csv": ("mpg", "r2", 0.7),
    "Auto.data": ("mpg", "r2", 0.7),
    "airquality.csv": ("Ozone", "r2", 0.3),
    "penguins.csv": ("species", "accuracy", 0.95),
    "titanic.csv": ("Survived", "accuracy", 0.72),
    "worldbank_life_expectancy.csv": ("2022", "r2", 0.9),
    "SeoulBikeData.csv": ("Rented Bike Count", "r2", 0.4),
    "world-data-2023.csv": ("Life expectancy", "r2", 0.7),
    "gapminder.tsv": ("lifeExp", "r2", 0.85),
    "ENB2012_data.xlsx": ("Y1", "r2", 0.9),
}


@pytest.mark.parametrize("name", REAL_TABLES)
def test_real_tables_go_from_file_to_report(reference_data, name):
    target, metric, least = REAL_TABLES[name]
    expected = json.loads((reference_data / "tables/expected.json").read_text())[name]
    report = fit_file(reference_data / "tables" / name, Choices(target))
    summary = report.summary()
    absent = expected.get("missing_in_target", 0) + expected.get("missing_code_in_target", 0)
    assert summary["rows"] == expected["rows"] - absent
    assert summary["test"][metric] > least and summary["has_skill"]
    assert report.assumed_codes == ((-200,) if "missing_code" in expected else ())
    assert target in report.text()
