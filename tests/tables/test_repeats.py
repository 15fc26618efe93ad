"""Copies of a row never flatter a score, and rows that only coincide are not taken for copies."""

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.tables.fitting import fit_table
from core.tables.sampling import as_dataset
from core.tables.study import Choices, prepare


def noise(rows, columns, coarse=False, seed=0):
    rng = np.random.default_rng(seed)
    shape = (rows, columns + 1)
    cells = rng.integers(0, 2, shape) if coarse else rng.normal(size=shape)
    return pd.DataFrame(cells).add_prefix("x").rename(columns={f"x{columns}": "y"})


def assert_apart(table, **choices):
    """Rows with the same index label are copies."""
    study = prepare(table, Choices("y", **choices), {})
    for train, held_out in [(study.split.train, study.split.test), *study.split.folds]:
        assert len(held_out) and not set(table.index[train]) & set(table.index[held_out])
    return study


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("even", [True, False])
def test_copies_of_a_short_table_of_yes_and_no_stay_together(even, seed):
    table = noise(40, 5, coarse=True, seed=seed)
    copies = 20 if even else np.random.default_rng(seed).integers(5, 30, 40)
    table = table.loc[table.index.repeat(copies)]
    assert_apart(table)
    assert not fit_table(table, Choices("y")).scores.has_skill


def test_a_coarse_table_copied_whole_counts_as_no_more_evidence_than_itself():
    table = noise(100, 3, coarse=True)
    study = prepare(pd.concat([table] * 30), Choices("y"), {})
    assert np.bincount(study.units).tolist() == [30] * 100


def test_in_a_coarse_table_an_id_that_recurs_marks_the_copies():
    table = noise(300, 2, coarse=True).assign(name=[f"n{i}" for i in range(300)])
    study = assert_apart(pd.concat([table, table[:70]]))
    assert study.units.max() == 299


@pytest.mark.parametrize(
    "serial",
    [
        lambda n: np.random.default_rng(0).choice(10**7, n, replace=False),
        lambda n: pd.date_range("2020-01-01", periods=n, freq="67min"),
    ],
)
def test_copies_are_found_under_a_serial_of_any_name(serial):
    table = pd.concat([noise(60, 40)] * 5).assign(ref=serial(300))
    assert 'but "ref"' in assert_apart(table).notes[0]
    assert not fit_table(table, Choices("y")).scores.has_skill


def test_a_measurement_in_whole_numbers_still_tells_rows_apart():
    rng = np.random.default_rng(0)
    towns = noise(20, 6).drop(columns="y").sample(600, replace=True, random_state=0)
    table = towns.assign(income=rng.choice(10**6, 600, replace=False), y=rng.integers(0, 2, 600))
    assert prepare(table, Choices("y"), {}).units.max() == 599


@pytest.mark.parametrize("size", [1, 4])
def test_groups_that_copy_each_other_are_joined(size):
    table = pd.concat([noise(60, 40)] * 5).assign(site=np.arange(300) // size)
    study = assert_apart(table, group="site")
    assert len(study.split.test) == 60
    report = fit_table(table, Choices("y", group="site"))
    assert not report.scores.has_skill and len(as_dataset(report, "").y) == 60


def test_where_copies_link_all_groups_they_are_not_scored():
    table = pd.concat([noise(200, 3), noise(200, 3)[:80]])
    table["site"] = np.random.default_rng(0).integers(0, 10, 280)
    study = assert_apart(table, group="site")
    assert "out of the test" in study.notes[-1]
    sites = table["site"].to_numpy()
    assert not set(sites[study.split.train]) & set(sites[study.split.test])
    with pytest.raises(InputError, match="repeat one another"):
        assert_apart(pd.concat([noise(30, 3)] * 10).assign(site=np.arange(300) // 30), group="site")


@pytest.mark.parametrize("levels", [2, 10, 60])
def test_separate_cases_of_a_coarse_table_keep_their_skill(levels):
    rng = np.random.default_rng(0)
    kind = rng.integers(0, levels, 3001)
    y = rng.random(3001) < np.linspace(0.1, 0.9, levels)[kind]
    report = fit_table(pd.DataFrame({"kind": kind.astype(str), "y": y}), Choices("y"))
    assert report.scores.has_skill and len(np.unique(report.study.split.test_blocks)) > 500
