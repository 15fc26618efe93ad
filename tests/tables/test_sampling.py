import numpy as np
import pandas as pd

from core.tables.fitting import fit_table
from core.tables.sampling import as_dataset
from core.tables.study import Choices
from tests.tables.examples import graded, houses


def sample_of(table, target):
    return as_dataset(fit_table(table, Choices(target)), "mine")


def test_the_sample_is_bounded_and_keeps_rows_whole():
    table = houses(3000)
    table.insert(0, "street", [f"s{n % 60}" for n in range(3000)])
    sample = sample_of(table, "price")
    assert sample.X.shape == (1000, 30) and sample.features[:3] == ("area", "age", "noise")
    rows = set(zip(table["area"], table["age"], table["price"], strict=True))
    assert set(zip(sample.X[:, 0], sample.X[:, 1], sample.y, strict=True)) <= rows


def test_repeats_and_rare_classes_are_left_out():
    table = graded(houses(100), ["b", "c"])
    table.loc[0, "grade"] = "a"
    sample = sample_of(pd.concat([table, table], ignore_index=True), "grade")
    assert sample.classes == ("b", "c")
    assert np.take(sample.classes, sample.y).tolist() == table["grade"][1:].tolist()


def test_too_few_rows_give_no_sample():
    assert sample_of(houses(10), "price") is None
