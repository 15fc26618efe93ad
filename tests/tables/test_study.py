"""Roles of columns, the task, and the splits."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.tables.reader import read_table
from core.tables.roles import infer_task, reason_to_leave_out
from core.tables.study import Choices, prepare
from tests.tables.examples import graded, houses

RNG = np.random.default_rng(0)
DISTINCT = RNG.choice(100_000, 100, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("column 1", range(1, 101), "row numbers"),
        ("Unnamed: 0", range(100), "row numbers"),
        ("PassengerId", DISTINCT, "IDs"),
        ("customer_id", DISTINCT % 30, "IDs that recur"),
        ("Invoice No.", DISTINCT, "IDs"),
        ("code", [f"K{n}" for n in DISTINCT], "IDs or names"),
        ("review", [f"it was {n} times better" for n in DISTINCT], "free text"),
        ("unit", ["kg"] * 100, "the same value"),
        ("2023", [np.nan] * 100, "no values"),
    ],
)
def test_columns_that_teach_nothing_are_left_out(name, values, reason):
    assert reason_to_leave_out(pd.Series(values, name=name)).startswith(reason)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", DISTINCT),
        ("income", np.sort(DISTINCT)),
        ("Number of employees", DISTINCT),
        ("price index", DISTINCT),
        ("amount paid", DISTINCT),
        ("rank", RNG.permutation(100) + 1),
        ("height", np.linspace(0, 1, 100)),
        ("vintage", range(1901, 2001)),
        ("day", range(1, 101)),
        ("ticked", ["x", None] * 50),
        ("country", [f"c{n % 40}" for n in range(100)]),
    ],
)
def test_features_that_only_resemble_ids_are_kept(name, values):
    assert reason_to_leave_out(pd.Series(values, name=name)) is None


def test_a_shuffled_index_is_left_out_but_a_first_column_without_a_header_is_not():
    table = houses().sample(120, random_state=0)
    indexed = read_table(table.to_csv().encode())
    assert prepare(indexed, Choices("price"), {}).left_out == {"column 1": "row labels"}
    unnamed = read_table(table.to_csv(header=False).encode())
    assert prepare(unnamed, Choices("column 6"), {}).left_out == {}


def test_the_user_has_the_last_word_on_columns():
    table = houses().assign(id=range(300))
    assert prepare(table, Choices("price"), {}).left_out == {"id": "row numbers"}
    assert set(prepare(table, Choices("price", use=("id",), ignore=("age",)), {}).left_out) == {
        "age"
    }


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("y", ["a", "b", "c"], "classification"),
        ("y", [2.0, 4.0, np.nan], "classification"),
        ("y", [0, 1, 2], "classification"),
        ("label", range(10), "classification"),
        ("quality", range(3, 9), "regression"),
        ("y", [0.5, 1.5, 2.5], "regression"),
    ],
)
def test_the_task_is_inferred(name, values, task):
    assert infer_task(pd.Series(values, name=name)) == task


def sides(split):
    return [(split.train, split.test), *split.folds]


@given(
    seed=st.integers(0, 1000),
    how=st.sampled_from([{}, {"stratify": True}, {"group": "site"}, {"time": "id"}]),
    folds=st.integers(2, 10),
)
def test_repeats_never_sit_on_both_sides_even_under_different_ids(seed, how, folds):
    original = np.random.default_rng(seed).integers(0, 60, 150)
    table = houses(60).assign(site=np.arange(60) % 12).iloc[original].assign(id=range(150))
    split = prepare(table, Choices("price", seed=seed, folds=folds, **how), {}).split
    assert sorted([*split.train, *split.test]) == list(range(150))
    for train, held_out in sides(split):
        assert len(held_out) and not set(original[train]) & set(original[held_out])
    assert all(set(train) | set(held_out) <= set(split.train) for train, held_out in split.folds)


def test_rows_that_are_bound_to_coincide_count_as_separate_cases():
    table = pd.DataFrame(RNG.choice(["no", "yes"], (500, 3)), columns=["adult", "crew", "lived"])
    study = prepare(table, Choices("lived"), {})
    assert len(study.split.test) == pytest.approx(100, abs=2)
    assert "separate cases" in study.notes[0]


def test_groups_stay_whole():
    site = RNG.integers(0, 20, 300)
    study = prepare(houses().assign(site=site), Choices("price", group="site"), {})
    assert "site" in study.left_out
    assert all(not set(site[a]) & set(site[b]) for a, b in sides(study.split))


def test_a_split_by_time_never_learns_from_the_future():
    day = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 50, 300), "D"))
    day[0] = pd.NaT
    study = prepare(houses().assign(day=day), Choices("price", time="day"), {})
    assert len(study.split.folds) == 5 and len(study.split.test) == pytest.approx(60, abs=8)
    assert all(day[a].max() < day[b].min() for a, b in sides(study.split))
    assert "Left out 1 row" in study.notes[0]


def test_classes_and_stratified_numbers_keep_their_shares():
    table = graded(houses(500), ["rare"] + ["common"] * 9)
    for _, held_out in sides(prepare(table, Choices("grade"), {}).split):
        assert np.mean(table["grade"][held_out] == "rare") == pytest.approx(0.1)
    price = houses(500)["price"]
    test = prepare(houses(500), Choices("price", stratify=True), {}).split.test
    assert pd.qcut(price, 10)[test].value_counts().tolist() == [10] * 10
