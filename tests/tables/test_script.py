import io
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

from core.tables.fitting import fit_file, fit_table
from core.tables.predicting import predict_file, predict_table
from core.tables.script import script_rows, script_text
from core.tables.study import Choices
from tests.tables.examples import graded, houses, messy_houses, policies, reviews, waves

AWKWARD = {
    "area": "a.b[0]: \"m²\" ''' \\",
    "age": '"""); raise SystemExit #',
    "region": "${target} $lam {x}",
}


@pytest.fixture
def run_script(tmp_path, monkeypatch, capsys):
    def run(report, *arguments):
        script = tmp_path / "refit.py"
        script.write_text(script_text(report, "rows.parquet"), encoding="utf-8")
        (tmp_path / "rows.parquet").write_bytes(script_rows(report))
        monkeypatch.setattr(sys, "argv", [str(script), *map(str, arguments)])
        runpy.run_path(str(script), run_name="__main__")
        out, run.weights = capsys.readouterr()
        return pd.read_csv(io.StringIO(out))

    return run


@pytest.mark.parametrize(
    ("labels", "l1_ratio"),
    [(None, 1), (None, 0.5), (None, 0), (["low", "it's high"], 0), (["a", "b", "c"], 1)],
)
def test_the_script_refits_and_predicts_the_same(run_script, tmp_path, labels, l1_ratio):
    def write(table, name):
        table = (graded(table, labels) if labels else table).rename(columns=AWKWARD)
        table.to_csv(tmp_path / name, index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
        return tmp_path / name

    first = messy_houses()
    first.loc[::9, "area"] = -200
    second = messy_houses(40, seed=5).replace({"region": {"west": "atlantis"}}).iloc[:, ::-1]
    second.loc[::7, "area"] = -200
    choices = Choices("grade" if labels else "price", l1_ratio=l1_ratio, missing_codes=(-200,))
    report = fit_file(write(first, "first.csv"), choices)

    theirs = run_script(report, write(second, "second.csv"))
    ours = predict_file(report.model, tmp_path / "second.csv")[theirs.columns]
    assert len(theirs.columns) == 1 + len(labels or [])
    pd.testing.assert_frame_equal(theirs, ours, rtol=0, atol=2e-4)


@pytest.mark.parametrize(
    ("table", "choices"),
    [
        (waves(400).mask(np.eye(400, 5, dtype=bool)), Choices("y")),
        (waves(400).assign(y=lambda table: np.where(table["y"] > 0, "up", "down")), Choices("y")),
        (
            policies(500).assign(w=np.resize([1, 4], 500)),
            Choices("claims", exposure="years", weight="w"),
        ),
        (reviews(), Choices("y")),
    ],
    ids=["bends", "bends of two classes", "exposure and weights", "words"],
)
def test_the_script_refits_every_kind_of_model(run_script, tmp_path, table, choices):
    report = fit_table(table, choices)
    assert report.model.bends or report.model.exposure or "text" in report.model.kinds
    new = table.apply(lambda cells: 3 * cells if cells.dtype.kind == "f" else cells)
    new.to_csv(tmp_path / "new.csv", index=False)
    theirs = run_script(report, tmp_path / "new.csv")
    ours = predict_table(report.model, new)[theirs.columns]
    pd.testing.assert_frame_equal(theirs, ours, rtol=0, atol=1e-3)


@pytest.mark.parametrize("name", ["new.csv", "new.xlsx"])
def test_the_script_reads_a_file_by_its_own_marks_and_prints_weights(run_script, tmp_path, name):
    report = fit_file(houses().to_csv(index=False, sep=";", decimal=",").encode(), Choices("price"))
    new = houses(20, seed=1)
    (new.to_csv if name == "new.csv" else new.to_excel)(tmp_path / name, index=False)
    ours = predict_table(report.model, new)["prediction"]
    np.testing.assert_allclose(run_script(report, tmp_path / name)["prediction"], ours, rtol=1e-6)
    printed = dict(line.rsplit(maxsplit=1) for line in run_script.weights.splitlines()[1:])
    assert float(printed["area"]) == pytest.approx(report.summary()["weights"]["area"], rel=1e-5)


def test_the_script_reads_marks_and_money_as_the_command_does(run_script, tmp_path):
    table = houses()
    table["garage"] = np.resize(["None", "One", "NA", "Two", "#N/A"], 300)
    table["market"] = np.resize(["NA", "EU", "APAC"], 300)
    table["sold"] = ["TRUE", *np.resize(["True", "False"], 299)]
    table["price"] += 25 * (table["sold"] != "False")
    table["price"] += 20 * (table["garage"] == "None") + 30 * (table["market"] == "NA")
    table["area"] = [f"{100 * area:,.0f} EUR" for area in table["area"]]
    table.to_csv(tmp_path / "table.csv", index=False)
    report = fit_file(tmp_path / "table.csv", Choices("price"))
    ours = predict_file(report.model, tmp_path / "table.csv")["prediction"]
    np.testing.assert_allclose(run_script(report, tmp_path / "table.csv")["prediction"], ours)


def test_the_script_agrees_on_penguins_whose_species_are_separable(run_script, reference_data):
    path = reference_data / "tables/penguins.csv"
    report = fit_file(path, Choices("species"))
    theirs = run_script(report, path)
    ours = predict_file(report.model, path)[theirs.columns]
    pd.testing.assert_frame_equal(theirs, ours, rtol=0, atol=2e-4)


def test_the_script_holds_no_weights_and_defaults_to_the_test_rows(run_script):
    report = fit_file(messy_houses().to_csv(index=False).encode(), Choices("price"))
    assert f"{report.model.weights[0, 0]:.6f}"[:6] not in script_text(report, "rows.parquet")
    np.testing.assert_allclose(run_script(report)["prediction"], report.test_predictions, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("Auto.data", "mpg"),
        ("SeoulBikeData.csv", "Rented Bike Count"),
        ("world-data-2023.csv", "Life expectancy"),
        ("ENB2012_data.xlsx", "Y1"),
    ],
)
def test_the_script_agrees_on_real_tables(run_script, reference_data, name, target):
    path = reference_data / "tables" / name
    report = fit_file(path, Choices(target))
    ours = predict_file(report.model, path)["prediction"]
    np.testing.assert_allclose(run_script(report, path)["prediction"], ours, atol=1e-4 * ours.std())
