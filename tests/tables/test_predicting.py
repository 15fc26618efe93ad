import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.tables.fitting import fit_file
from core.tables.model import Model
from core.tables.predicting import predict_file, predictions_csv
from core.tables.study import Choices
from tests.tables.examples import graded, houses, messy_houses

SAMPLE = Path(__file__).parents[2] / "docs" / "sample-model-2.json"
FIRST_SAMPLE = SAMPLE.with_name("sample-model.json")


def saved(table, target="price", reading=None, **writing):
    data = table.to_csv(index=False, **writing).encode()
    report = fit_file(data, Choices(target), **(reading or {}))
    return Model.from_json(report.model.to_json()), report


def predicted(model, text):
    return predict_file(model, text.encode())["prediction"].tolist()


def test_the_sample_model_loads_and_predicts_what_the_docs_work_out():
    model = Model.from_json(SAMPLE.read_bytes())
    text = "region,area\nnorth,100\nsouth,100\neast,100\nwest,\nsouth,175\nsouth,900\n"
    assert predicted(model, text) == pytest.approx([290, 250, 260, 265, 425, 500])
    assert json.loads(model.to_json()) == json.loads(SAMPLE.read_bytes())


@pytest.mark.parametrize("name", ["sample", "numbers", "two-classes", "three-classes"])
def test_a_version_1_file_predicts_what_its_release_did(name):
    folder = Path(__file__).with_name("version_1")
    text = (FIRST_SAMPLE if name == "sample" else folder / f"{name}.json").read_text()
    assert json.loads(text)["version"] == 1
    loaded, expected = Model.from_json(text), pd.read_csv(folder / f"{name}-predicted.csv")
    for model in (loaded, Model.from_json(loaded.to_json())):
        result = predict_file(model, folder / f"{name}.csv")
        pd.testing.assert_frame_equal(result[expected.columns], expected, rtol=1e-12)
        assert "lower" not in result


def test_a_saved_model_repeats_its_test_predictions_on_reordered_columns():
    table = messy_houses()
    report = saved(table)[1]
    model = Model.from_json(report.tested.to_json())
    second = table.iloc[report.study.split.test, ::-1].drop(columns=["price", "id"])
    assert predicted(model, second.to_csv(index=False, sep=";")) == pytest.approx(
        report.test_predictions
    )


def test_every_row_gets_a_prediction_and_gaps_are_reported():
    model, report = saved(houses())
    rows = ["100,5,atlantis,0", ",,,", "NA,5,north,0", "100,5,atlantis,0", "soon,5,,0"]
    result = predict_file(model, "\n".join(["area,age,region,noise", *rows]).encode())
    assert len(result) == 5 and np.isfinite(result["prediction"]).all()
    mean = report.study.target.values.mean()
    assert result["prediction"][1] == pytest.approx(mean)
    notes = " ".join(result.attrs["notes"])
    assert '"atlantis"' in notes and '"soon"' in notes and "Missing cells" in notes


def test_a_missing_column_is_named():
    model, _ = saved(houses())
    with pytest.raises(InputError, match=r'lacks "area".*"Area" misspelt'):
        predicted(model, "Area,age,region,noise\n1,2,north,3\n")


def test_one_ambiguous_row_is_read_as_the_first_file_was():
    rng = np.random.default_rng(0)
    days = rng.integers(0, 1000, 200)
    table = pd.DataFrame(
        {
            "x": rng.normal(size=200).round(4),
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "shop": rng.choice(["01", "1", "A"], 200),
        }
    )
    table["price"] = 100 * table["x"] + days + 500 * (table["shop"] == "01")
    model, _ = saved(table, sep=";", decimal=",", date_format="%d/%m/%Y")
    expected = 123.4 + 31 + 500
    assert predicted(model, "x;when;shop\n1,234;01/02/2020;01\n") == [
        pytest.approx(expected, abs=1)
    ]


@pytest.mark.parametrize(
    "labels", [["01", "02"], ["FALSE", "TRUE"], ["-1", "+1"], ["1.0", "2.0", "10.0"], ["né", "a,b"]]
)
def test_class_labels_come_back_as_they_were_written(labels):
    table = graded(houses(), labels).rename(columns={"grade": "class"})
    table.loc[0, "class"] = None
    model, _ = saved(table, "class")
    result = predict_file(model, table.to_csv(index=False).encode())
    assert set(result["prediction"]) == set(labels)
    assert np.mean(result["prediction"] == table["class"]) > 0.65
    total = result[[f"probability of {label}" for label in labels]].sum(axis=1)
    np.testing.assert_allclose(total, 1)


def test_files_without_a_header_may_omit_the_target():
    table = houses()[["price", "area", "age", "region"]]
    model, _ = saved(table, "column 1", header=False)
    assert predicted(model, "100,10,north\n") == predicted(model, "0,100,10,north\n")
    assert predicted(model, "100,10,north\n") == [pytest.approx(260, abs=3)]
    with pytest.raises(InputError, match="same order"):
        predicted(model, "100,10\n")


def test_names_that_collide_stay_apart():
    table = houses().rename(columns={"noise": "region = north", "age": "prediction"})
    model, report = saved(table)
    assert len(report.summary()["weights"]) == model.weights.size
    result = predict_file(model, table.to_csv(index=False).encode())
    assert result.columns.is_unique and result["prediction"].corr(table["price"]) > 0.99


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLE.read_text()[:200], "damaged"),
        (b"\x80\x04\x95pickle", "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"weights": {}}', "not a Descent Lab model"),
        ('{"format": "descentlab-model", "version": 3}', "version 3.*Upgrade"),
        (SAMPLE.read_text().replace("40.0", "NaN"), "damaged"),
        (SAMPLE.read_text().replace("40.0,", ""), "damaged: `weights`"),
    ],
    ids=range(7),
)
def test_a_damaged_or_newer_model_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Model.from_json(text)


@given(st.data())
def test_any_damage_is_refused_or_harmless(data):
    sample = data.draw(st.sampled_from([SAMPLE, FIRST_SAMPLE]))
    parent = document = json.loads(sample.read_bytes())
    while True:
        key = data.draw(
            st.sampled_from(list(parent if type(parent) is dict else range(len(parent))))
        )
        if not (isinstance(parent[key], dict | list) and parent[key] and data.draw(st.booleans())):
            break
        parent = parent[key]
    parent[key] = data.draw(st.sampled_from([None, "x", -1, 10**400, True, [], {}, [[]], ["x"]]))
    try:
        result = predicted(Model.from_json(json.dumps(document)), "area,region\n1,north\n")
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(result).all()


def test_columns_that_the_model_does_not_need_pass_through_as_written():
    model, _ = saved(houses())
    text = b"area,age,region,noise,seen,batch,paid\n100,10,north,0,01/02/2020,1e5,$5\n"
    row = predict_file(model, text).iloc[0]
    assert row[["seen", "batch", "paid"]].tolist() == ["01/02/2020", "1e5", "$5"]


@pytest.mark.parametrize(("separator", "mark"), [(";", ","), (",", ".")])
@pytest.mark.parametrize("area", ["100", "100.50"])
def test_the_csv_keeps_the_files_cells_and_decimal_mark(separator, mark, area):
    model, _ = saved(houses())
    cells = [cell.replace(".", mark) for cell in [area, "010", "NORTH", "0", "-36.37"]]
    text = "\n".join(map(separator.join, [["area", "age", "region", "noise", "lat"], cells]))
    pieces, _, rows = predictions_csv(model, text.encode())
    row = b"".join(pieces).decode().splitlines()[1].split(separator)
    assert rows == 1 and row[:5] == cells and all(mark in cell for cell in row[5:])
    assert float(row[5].replace(mark, ".")) == pytest.approx(260, abs=3)


def test_a_file_in_another_style_does_not_inherit_the_decimal_mark():
    points, commas = saved(houses())[0], saved(houses(), sep=";", decimal=",")[0]
    plain = "area,age,region,noise\n100.125,10,north,0\n"
    assert predicted(commas, plain) == pytest.approx(predicted(points, plain))
    with pytest.raises(InputError, match="Set `decimal"):
        predicted(points, "area;age;region;noise\n100,125;10;north;0\n")


@pytest.mark.parametrize("first", ["-,-,-,-", "ask,ask,north,ask"])
def test_a_first_row_without_numbers_gets_its_prediction(first):
    model, _ = saved(houses())
    assert len(predicted(model, f"area,age,region,noise\n{first}\n100,10,north,0\n")) == 2


def test_a_label_is_the_same_in_other_capitals_or_with_a_decimal_zero():
    clean = houses().assign(zone=np.arange(300) % 3)
    clean["price"] += 100 * (clean["zone"] == 2)
    mixed = clean.assign(
        region=clean["region"].mask(clean.index % 4 == 0, clean["region"].str.upper())
    )
    reading = {"kinds": {"zone": "text"}}
    (model, report), (tidy, _) = (saved(table, reading=reading) for table in (mixed, clean))
    np.testing.assert_array_equal(model.weights, tidy.weights)
    assert '"NORTH" as "north"' in " ".join(report.notes)
    text = "area,age,region,noise,zone\n100,10,North,0,2.0\n"
    assert predicted(model, text) == pytest.approx([360], abs=4)


@pytest.mark.parametrize("first", ["{:.0%}", "{}"])
@pytest.mark.parametrize("second", ["10%", "0.1"])
def test_a_percentage_is_the_same_as_its_fraction(first, second):
    shares = np.random.default_rng(0).integers(0, 50, 200) / 100
    model, _ = saved(pd.DataFrame({"off": map(first.format, shares), "price": 9 - 10 * shares}))
    assert predicted(model, f"off,who\n{second},me\n") == pytest.approx([8], abs=0.01)


def test_two_digit_years_keep_their_order_and_their_century():
    years = np.random.default_rng(0).integers(1930, 2006, 200)
    born = [f"15/06/{year % 100:02}" for year in years]
    model, _ = saved(pd.DataFrame({"born": born, "price": 2020 - years}))
    assert predicted(model, "born,who\n15/06/31,me\n") == pytest.approx([89], abs=0.2)


def test_a_report_and_a_model_show_themselves_in_a_few_lines():
    model, report = saved(houses())
    assert repr(model).count("\n") < 3 and "of 5 features" in repr(model)
    assert repr(report).count("\n") < 3 and report.verdict() in " ".join(repr(report).split())


def test_true_is_true_after_a_spreadsheet_has_saved_it():
    table = houses()
    model, _ = saved(table.assign(region=table["region"] == "north"))
    text = "area,age,region,noise\n100,10,TRUE,0\n100,10,false,0\n"
    assert predicted(model, text) == pytest.approx([260, 220], abs=3)
