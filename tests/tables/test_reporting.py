"""A report's sentences, charts and HTML, on tables whose true model is known."""

import re
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from core import InputError
from core.charts import Axis, Chart, marks, still
from core.tables.fitting import fit_table
from core.tables.predicting import predict_table
from core.tables.reporting import sections, sentences
from core.tables.reporting.explanation import explain
from core.tables.reporting.thresholds import TwoClasses
from core.tables.study import Choices

from .examples import graded, houses, messy_houses

ODD_NAME = '</style><script>alert(1)</script><img src="x"> & **b**'


def bent(rows=600):
    """y = 3·x² + 2·z + 4·z·(in the north), with noise of standard deviation 0.3."""
    rng = np.random.default_rng(0)
    x, z = rng.uniform(-2, 2, (2, rows))
    side = rng.choice(["north", "south"], rows)
    y = 3 * x**2 + 2 * z + 4 * z * (side == "north") + rng.normal(0, 0.3, rows)
    return pd.DataFrame({"x": x, "z": z, "side": side, "y": y})


def claims(rows=1500):
    """Counts at a rate that each unit of x multiplies by 2."""
    rng = np.random.default_rng(0)
    x, years = rng.uniform(-2, 2, rows), rng.uniform(0.2, 3, rows)
    return pd.DataFrame({"x": x, "years": years, "claims": rng.poisson(years * 2**x)})


def reviews(rows=400):
    rng = np.random.default_rng(0)
    words = np.array([f"word{chr(97 + i)}" for i in range(26)] + ["superb"])
    texts = [" ".join(rng.choice(words, 9)) for _ in range(rows)]
    stars = [3.0 * ("superb" in text) for text in texts] + rng.normal(0, 0.3, rows)
    return pd.DataFrame({"review": texts, "stars": stars})


TABLES = {
    "lines": houses,
    "bent": bent,
    "messy": lambda: messy_houses().drop(columns="price").assign(price=messy_houses()["price"]),
    "counts": claims,
    "words": reviews,
    "two": lambda: graded(houses(), ["cheap", "dear"]),
    "many": lambda: graded(houses(), list("abcdefgh")),
    "noise": lambda: pd.DataFrame(np.random.default_rng(0).normal(size=(40, 6))).add_prefix("x"),
}


@cache
def fitted(name):
    table = TABLES[name]()
    exposure = "years" if name == "counts" else None
    return fit_table(table, Choices(table.columns[-1], exposure=exposure, straight=name == "many"))


def chart_of(section, title):
    return next(chart for chart in section.picture.charts if chart.title.startswith(title))


@pytest.mark.parametrize("name", TABLES)
def test_every_section_draws_and_has_a_sentence_for_each_frame(name):
    report = fitted(name)
    makers = sections.overview, sections.effects, sections.regularization, sections.test
    for section in (*(make(report) for make in makers), sections.one_row(report, 3)):
        clock, charts = section.picture.clock, section.picture.charts
        assert len(section.answers) == (len(clock.values) if clock else 1)
        assert not re.search(r"\bnan\b", " ".join([*section.answers, *section.notes]))
        assert len({chart.title for chart in charts}) == len(charts)
        for chart in charts:
            assert len(chart.table(clock)) and chart.specification()["layer"]
    assert not re.search(r"\bnan\b", report.html() + report.text())


def test_a_curve_is_drawn_where_the_truth_is_and_its_rows_lie_around_it():
    rows = chart_of(sections.effects(fitted("bent")), "Effect of x").table()
    gaps = (rows["Adds to y"] - (3 * rows["x"] ** 2 - 4)).groupby(rows["series"])
    assert gaps.std()["Effect"] < 0.3 and 0.2 < gaps.std()["Row"] < 0.45
    assert gaps.mean().abs().max() < 0.4


@pytest.mark.parametrize(
    ("name", "said", "truth"),
    [
        ("lines", 'each extra unit of "area" raises the predicted "price" by', 2),
        ("lines", 'each extra unit of "age" lowers the predicted "price" by', 3),
        ("lines", 'to "north" raises the predicted "price" by', 40),
        ("counts", 'each extra unit of "x" multiplies the predicted "claims" by', 2),
        ("words", 'the word "superb" in "review" raises the predicted "stars" by', 3),
    ],
)
def test_a_sentence_gives_the_true_effect(name, said, truth):
    notes = " ".join(sections.effects(fitted(name)).notes)
    assert float(re.search(rf"{said} (\d+(\.\d+)?)", notes)[1]) == pytest.approx(truth, rel=0.06)


@pytest.mark.parametrize("name", ["bent", "messy", "counts", "two"])
def test_a_row_s_parts_add_up_to_its_prediction(name):
    report = fitted(name)
    predicted = predict_table(report.model, report.table)
    for position in range(5):
        row = explain(report, position)
        score = row.start + row.parts.sum()
        total = {"identity": score, "log": np.exp(score), "logit": 1 / (1 + np.exp(-score))}
        column = "probability of dear" if name == "two" else "prediction"
        assert total[report.model.link] == pytest.approx(predicted[column][position])


def test_a_row_with_no_exposure_is_not_explained():
    table = claims(200)
    table.loc[0, "years"], table.loc[1, "years"] = np.nan, 0
    report = fit_table(table, Choices("claims", exposure="years", straight=True))
    for position in (0, 1):
        with pytest.raises(InputError, match="no exposure"):
            explain(report, position)
    assert "Row 3 is predicted" in report.html()


def test_an_accent_is_one_category_however_it_is_encoded():
    table = houses().replace("north", "K\u00f6ln")
    mixed = table.copy()
    mixed.loc[::4, "region"] = mixed["region"].str.normalize("NFD")
    clean, read = (fit_table(t, Choices("price", straight=True)) for t in (table, mixed))
    assert mixed["region"].nunique() == 4
    assert read.summary()["weights"] == clean.summary()["weights"]


def test_the_path_runs_from_no_effect_to_the_chosen_one():
    report = fitted("bent")
    section = sections.regularization(report)
    assert "underfits" in section.answers[0] and "chose" in section.answers[section.frame]
    rows = chart_of(section, "Effect of x").table(section.picture.clock)
    heights = rows[rows["series"] == "Effect"].groupby("at λ")["Adds to y"].agg(np.ptp)
    assert heights.iloc[-1] < 0.5
    assert heights[report.path.lams[report.path.chosen]] == pytest.approx(12, abs=1)


def test_thresholds_agree_with_scikit_learn_under_ties_and_weights():
    rng = np.random.default_rng(0)
    chances, weights = rng.random(3000).round(1), rng.random(3000)
    test = TwoClasses("yes", rng.random(3000) < chances, chances, weights)
    for threshold in (0, 0.3, 0.55, 1):
        (tn, fp), (fn, tp) = confusion_matrix(
            test.is_positive, chances > threshold, sample_weight=weights
        )
        assert [*vars(test.outcomes(threshold)).values()] == pytest.approx([tp, fp, fn, tn])
    every = test.outcomes([-1, *np.unique(chances)])
    area = -np.trapezoid(every.recall, every.false_positive_rate)
    assert area == pytest.approx(roc_auc_score(test.is_positive, chances, sample_weight=weights))
    predicted, observed, rows = test.calibration()
    assert observed == pytest.approx(predicted, abs=0.08) and rows.sum() == 3000


def test_the_usual_threshold_gives_the_scores_of_the_table():
    report = fitted("two")
    found = sections.two_classes(report).outcomes(0.5)
    for name in ("precision", "recall"):
        assert getattr(found, name) == pytest.approx(report.scores.metrics[name].value)


def test_a_test_row_beyond_the_training_range_is_named_and_ringed():
    table = houses().assign(day=np.arange(300) // 2)
    table["price"] += table["day"]
    report = fit_table(table, Choices("price", time="day"))
    said = sentences.outside_sentence(report)
    assert said.startswith("60 test rows lie outside") and '"day"' in said and "241, 242" in said
    rows = sections.test(report).picture.main.table()
    assert (rows["series"] == "Outside the training range").sum() == 60


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_names_stay_text_in_the_html_file(classes):
    table = graded(houses(), [f"{ODD_NAME}{k}" for k in range(classes)]) if classes else houses()
    table["region"] = ODD_NAME + table["region"]
    report = fit_table(
        table.add_prefix(ODD_NAME), Choices(ODD_NAME + table.columns[-1], straight=True)
    )
    tags, attributes, texts = set(), set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, pairs: (tags.add(tag), attributes.update(dict(pairs)))
    parser.handle_data = texts.append
    parser.feed(report.html())
    assert "path" in tags and not tags & {"script", "img", "link", "a", "iframe"}
    assert not attributes & {"src", "href"} and any(ODD_NAME in text for text in texts)


def test_a_still_chart_puts_the_marks_of_its_frame_in_their_places():
    layers = [
        marks.line([1, 10, np.nan, 100], [0, 1, 2, 4]),
        marks.points([1, 10], [1, 3], only=[0, 1]),
        marks.boxes(1, 0, 10, 2),
        marks.rule(y=1),
    ]
    chart = Chart("T", Axis("x", "log", (1, 100)), Axis("y", limits=(0, 4)), layers, alt="")
    paths = [path.get("d").replace(".00", "") for path in still.figure(chart, 1).iter("path")]
    assert paths == ["M0 100L50 75M100 0", "M50 25L50 25", "M0 100H50V50H0z", "M0 75L100 75"]
