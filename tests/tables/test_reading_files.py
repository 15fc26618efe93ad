"""Workbooks, Parquet, limits, and published tables."""

import datetime
import decimal
import gzip
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.checks import InputError
from core.tables.options import Limits
from core.tables.reader import read_table
from tests.tables.examples import ods_with_a_far_cell

ROWS = [["a", "b"], *([i, i / 2] for i in range(10))]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def text(rows):
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


def cells(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def test_a_workbook_keeps_its_values():
    noon = datetime.datetime(2024, 2, 1, 12)
    rows = [
        [],
        [None, "Report"],
        [None, "day", "time", "ok", "code", 2024, "typed"],
        [None, datetime.date(2024, 1, 2), datetime.time(8, 30), True, "007", 1.234, "2,5"],
        [None, noon, datetime.timedelta(hours=30), False, 12, "#DIV/0!", 1.234],
    ]
    table = read_table(workbook(data=rows))
    assert cells(table) == {
        "day": [datetime.datetime(2024, 1, 2), noon],
        "time": ["08:30:00", "30:00:00"],
        "ok": ["TRUE", "FALSE"],
        "code": ["007", "12"],
        "2024": [1.234, None],
        "typed": [2.5, 1.234],
    }
    assert table.attrs["settings"]["header"] == 3
    assert "#DIV/0!" in " ".join(table.attrs["notes"])


def test_the_first_sheet_with_a_table_is_read_and_another_can_be_chosen():
    data = workbook(empty=[], cover=[["About"], ["Author", "A"]], data=ROWS, more=[["z"], [1]])
    table = read_table(data)
    assert table.shape == (10, 2)
    assert table.attrs["settings"]["sheet"] == "data"
    assert table.attrs["settings"]["sheets"] == ["empty", "cover", "data", "more"]
    assert cells(read_table(data, sheet="more")) == {"z": [1]}
    with pytest.raises(InputError, match=r'no sheet "nope".*"data" and "more"'):
        read_table(data, sheet="nope")
    with pytest.raises(InputError, match="nothing in it"):
        read_table(data, sheet="empty")


def test_parquet_keeps_its_values():
    data = parquet(
        {
            "n": [1, None],
            "x": [1.234, np.inf],
            "id": [2**62 + 1, 5],
            "money": [decimal.Decimal("1.250"), None],
            "day": [datetime.date(2024, 1, 2), None],
            "at": pa.array([0, None], pa.timestamp("ns", "+02:00")),
            "ok": [True, None],
            "kind": pa.array(["a", None]).dictionary_encode(),
            "nested": [[1], [2, 3]],
        }
    )
    table = read_table(data)
    assert cells(table) == {
        "n": [1, None],
        "x": [1.234, None],
        "id": [str(2**62 + 1), "5"],
        "money": [1.25, None],
        "day": [datetime.datetime(2024, 1, 2), None],
        "at": [datetime.datetime(1970, 1, 1), None],
        "ok": ["true", None],
        "kind": ["a", None],
    }
    assert 'Left out "nested"' in " ".join(table.attrs["notes"])
    assert cells(read_table(data, kinds={"n": "text"}))["n"] == ["1", None]


def test_pandas_own_index_is_left_out_and_its_periods_are_dates():
    months = pd.PeriodIndex(["2024-01", None, "2024-03"], freq="M")
    table = read_table(pd.DataFrame({"month": months}, index=[5, 2, 9]).to_parquet())
    assert cells(table) == {"month": [pd.Timestamp("2024-01"), None, pd.Timestamp("2024-03")]}


def test_a_merged_cell_fills_its_rows():
    rows = [[], [None, "Title"], [None, "site", "n"], *([None, "ab"[i // 3], i] for i in range(6))]
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=rows)))
    for area in ("B2:C2", "B4:B6", "B7:B9"):
        book.active.merge_cells(area)
    book.save(file := io.BytesIO())
    assert cells(read_table(file.getvalue())) == {"site": [*"aaabbb"], "n": [*range(6)]}


def archive():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        packed.writestr("table.csv", "a,b\n1,2\n")
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: np.random.default_rng(0).bytes(2000), "not a table"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (lambda: b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>\n", "not a table"),
        (lambda: gzip.compress(text(ROWS)), "not a table"),
        (archive, "an archive"),
        (lambda: workbook(data=ROWS)[:-50], "damaged workbook"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "damaged workbook"),
        (lambda: parquet({"a": [1]})[:-9], "damaged"),
        (lambda: parquet({"a": pa.array([], pa.int8())}), "nothing in it"),
    ],
)
def test_a_file_that_is_no_table(make, message):
    with pytest.raises(InputError, match=message):
        read_table(make())


def test_paths(tmp_path):
    (path := tmp_path / "really a workbook.csv").write_bytes(workbook(data=ROWS))
    assert read_table(path).shape == read_table(str(path)).shape == (10, 2)
    for wrong in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Check the path"):
            read_table(wrong)
    with pytest.raises(InputError, match="path or bytes"):
        read_table(3)


@pytest.mark.parametrize(
    "make",
    [
        lambda: text(ROWS),
        lambda: workbook(data=ROWS),
        lambda: parquet({"a": range(10), "b": range(10)}),
    ],
)
def test_limits_are_exact(make):
    data = make()
    sizes = {"file_bytes": len(data), "rows": 10, "columns": 2, "cells": 20}
    assert read_table(data, limits=Limits(**sizes)).shape == (10, 2)
    for name, size in sizes.items():
        with pytest.raises(InputError, match=f"more than {size - 1:,} {name.split('_')[-1]}"):
            read_table(data, limits=Limits(**{name: size - 1}))


def test_a_long_file_is_refused_before_its_end_is_parsed():
    data = text([ROWS[0], *ROWS[1:] * 30_000]) + b"\none,too,many"
    with pytest.raises(InputError, match="more than 100 rows"):
        read_table(data, limits=Limits(rows=100))


def test_packed_files_are_limited_by_their_unpacked_size():
    long = "word " * 2000
    for data in (workbook(data=[[f"{long}{i}"] for i in range(50)]), parquet({"a": [long] * 50})):
        assert len(data) < 20_000
        with pytest.raises(InputError, match="unpacks to more than 100,000 bytes"):
            read_table(data, limits=Limits(unpacked_bytes=100_000))


def test_one_far_cell_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file := io.BytesIO())
    with pytest.raises(InputError, match="stray cell far from the table"):
        read_table(file.getvalue())


def far_xlsx():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["SF100000"] = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def one_text_repeated():
    column = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int8), ["word " * 20_000])
    return parquet({"a": column})


GREEDY = {
    "ods": lambda: ods_with_a_far_cell(100_000, 500),
    "xlsx": far_xlsx,
    "parquet": one_text_repeated,
    "gzip": lambda: gzip.compress(b"1,2\n" * 2_000_000),
    "one line": lambda: b"," * 9_000_000,
    "one wide line": lambda: b"a,b\n" * 50_000 + b"," * 900,
    "blank lines": lambda: b"a," * 900 + b"\n" * 9_000_000,
    "quotes": lambda: b'" ",' * 500_000,
    "spaces": lambda: b"1  " * 3_000_000,
}
MEASURE = """
import pathlib, resource, sys
from core import InputError, read_table
from core.tables.options import Limits

def peak():
    return int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

read_table(b"title\\na,b\\n1,2")
start = peak()
for path in sys.argv[1:]:
    try:
        read_table(path, limits=Limits(10**7, 3 * 10**7, 10**5, 1000, 10**6))
    except InputError as error:
        # A child's peak starts from its parent's.
        print(max(peak(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) - start, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
def test_a_small_file_that_asks_for_gigabytes_is_refused_in_little_memory(tmp_path):
    assert read_table(ods_with_a_far_cell(3, 3), header=None).shape == (2, 2)
    for name, make in GREEDY.items():
        (tmp_path / name).write_bytes(make())
    command = [sys.executable, "-c", MEASURE, *(tmp_path / name for name in GREEDY)]
    lines = subprocess.check_output(command, text=True).splitlines()
    for name, line in zip(GREEDY, lines, strict=True):
        assert ("not a table" if name == "gzip" else "the limit") in line
        assert int(line.split()[0]) < 100_000, line


def test_published_tables(reference_data):
    folder = reference_data / "tables"
    expectations = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert set(expectations) == {path.name for path in folder.iterdir()} - {"expected.json"}
    for name, expected in expectations.items():
        table = read_table(folder / name)
        assert table.shape == (expected["rows"], expected["columns"]), name
        empty = [column for column in table if table[column].isna().all()]
        assert empty == expected.get("named_but_empty_columns", []), name
        numeric = set(table.drop(columns=empty).select_dtypes("number"))
        assert numeric == {column or "column 1" for column in expected["numeric"]}, name
        target = table[expected["target"]]
        assert target.isna().sum() == expected.get("missing_in_target", 0), name
        if "class_counts" in expected:
            assert target.value_counts().to_dict() == expected["class_counts"], name
        else:
            assert target.mean() == pytest.approx(expected["mean_of_target"], rel=1e-12), name
        if "missing_code" in expected:
            assert (target == expected["missing_code"]).sum() == expected["missing_code_in_target"]


def test_two_spellings_of_a_published_table_agree(reference_data):
    def read(name):
        return read_table(reference_data / "tables" / name)

    comma = read("winequality-red-decimal-comma.csv").drop(columns="Id")
    pd.testing.assert_frame_equal(comma, read("winequality-red.csv"))
    pd.testing.assert_frame_equal(*(read(f"Auto.{end}").iloc[:, :8] for end in ("csv", "data")))
