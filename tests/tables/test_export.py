import csv
import io
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.tables.export import csv_text, write_atomically


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1"])
@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_formulas_are_neutralised_in_names_and_cells(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype), "x": [1]})
    assert cells(csv_text(frame)) == [["'" + text, "x"], ["'" + text, "1"]]


@pytest.mark.parametrize("text", ["-1", "+1", "-0.5", "-1e-3", "-", "+", "a=b", "A+"])
def test_labels_that_compute_nothing_are_kept(text):
    assert cells(csv_text(pd.DataFrame({text: [text]}))) == [[text], [text]]


def test_a_formula_after_a_semicolon_stays_inside_quotes():
    assert csv_text(pd.DataFrame({"a;=1": ["b;=2"]})) == '"a;=1"\n"b;=2"\n'


@given(st.lists(st.text('ab ,;"\n\ré'), min_size=1), st.floats(allow_nan=False))
def test_text_and_numbers_come_back_exactly(texts, number):
    texts = ["x" + text for text in texts]
    rows = cells(csv_text(pd.DataFrame({"t": texts, "n": number})))[1:]
    assert [(text, float(n)) for text, n in rows] == [(text, number) for text in texts]


def test_a_long_table_comes_out_whole():
    frame = pd.DataFrame({"n": np.arange(250_000), "t": "a,b"})
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(csv_text(frame))), frame)


def test_dates_gaps_and_empty_frames():
    frame = pd.DataFrame({"d": pd.to_datetime(["2020-01-02", None]), "x": [np.nan, 1.5]})
    assert csv_text(frame) == "d,x\n2020-01-02,\n,1.5\n"
    assert csv_text(frame[:0]) == "d,x\n"


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    write_atomically({path: b"old"})

    written = []

    def full_after_one_file(descriptor):
        if written:
            raise OSError(28, "No space left on device")
        written.append(descriptor)

    monkeypatch.setattr(os, "fsync", full_after_one_file)
    with pytest.raises(OSError, match=r"No space.*refit\.py"):
        write_atomically({path: b"new", tmp_path / "refit.py": b"script"})
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("model.json", b"old")]
