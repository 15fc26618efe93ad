"""Separators, encodings, titles, headers, footers and ragged rows."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.checks import InputError
from core.tables.options import Limits
from core.tables.reader import read_table
from core.tables.reader.delimited import read_text

CLEAN = "city,price,sold\nKöln,1.5,10\nLyon,2.25,20\nOslo,4,35\n"
TABLE = {"city": ["Köln", "Lyon", "Oslo"], "price": [1.5, 2.25, 4], "sold": [10, 20, 35]}
HEAD, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **options):
    return read_table(text.encode(), **options)


def cells(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def notes(table):
    return " ".join(table.attrs["notes"])


SPELLINGS = {
    "clean": (CLEAN, "commas"),
    "crlf": (CLEAN.replace("\n", "\r\n"), "commas"),
    "cr": (CLEAN.replace("\n", "\r"), "commas"),
    "double spaced": (CLEAN.replace("\n", "\r\r\n"), "commas"),
    "every other line": (CLEAN.replace("\n", "\n\n"), "blank lines"),
    "no last newline": (CLEAN.strip(), "commas"),
    "tabs": (CLEAN.replace(",", "\t"), "tabs"),
    "bars": (CLEAN.replace(",", "|"), "vertical bars"),
    "spaces": (CLEAN.replace(",", "   "), "spaces"),
    "spaces and decimal commas": (EUROPEAN.replace(";", " "), "spaces"),
    "spaces after commas": (CLEAN.replace(",", " , "), "commas"),
    "spaces and a sentence": (
        "These are our latest sales\n" + CLEAN.replace(",", " "),
        "line 1, ab",
    ),
    "european": (EUROPEAN, "comma as the decimal"),
    "sep line": ("sep=:\n" + CLEAN.replace(",", ":"), "line 2"),
    "titles": ("Sales, by city\nYear,2024\n\n" + CLEAN, "lines 1 and 2"),
    "many titles": ("A title\n" * 9 + CLEAN, "lines 1, 2, 3 and 6 more"),
    "title with a comma": ("Sales, by city\n" + CLEAN, "line 1, above"),
    "padded title": ("Sales;;\n;;\n" + EUROPEAN, "line 1, above"),
    "merged groups": (",Result,\n" + CLEAN, "line 1, above"),
    "comments": (f"# a, b, c, d\n{HEAD}\n# checked\n{BODY}", "line 3, a comment"),
    "numpy header": ("# " + CLEAN, "line 1"),
    "numpy header and spaces": ("# " + CLEAN.replace(",", " "), "line 1"),
    "units": (f"{HEAD}\n,$,-\n{BODY}", "line 2, a second heading"),
    "units in words": (f"{HEAD}\nname,euros,pieces\n{BODY}", "line 2, a second heading"),
    "three headings": (f"{HEAD}\nWhere?,Cost?,Many?\nQID1,QID2,QID3\n{BODY}", "lines 2 and 3"),
    "scattered notes": (CLEAN + "Source:,,\n,our shops,\n,,draft\n", "lines 5, 6 and 7, a note"),
    "arff": (
        "% A comment\n@relation r\n@attribute city {Köln,Lyon,Oslo}\n@ATTRIBUTE 'price' real\n"
        "@attribute sold real\n@data\n" + BODY.replace("Lyon", "'Lyon'"),
        "line 6",
    ),
    "blank rows": (CLEAN.replace("Lyon", ",,\n\nLyon") + ",,\n", "blank lines 3 and 4"),
    "blank columns": ("".join(f",{line},,\n" for line in CLEAN.split()), "3 blank columns"),
    "trailing commas": (HEAD + "\n" + BODY.replace("\n", ",\n"), "1 blank column"),
    "joined files": (CLEAN.replace("Oslo", HEAD + "\nOslo"), "line 4, where the header"),
    "total": (CLEAN + "Total,7.75,65\n", "line 5, a total"),
    "partial total": (CLEAN + "\nGrand total,,65\n", "line 6, a total"),
    "unlabelled total": (CLEAN + ",7.75,65\n", "line 5, a total"),
    "total and mean": (CLEAN + "Total,7.75,65\nAverage,2.58,21.67\n", "lines 5 and 6, a total"),
    "source": (CLEAN + "Source: shops, markets, and fairs\n", "line 5, a note"),
    "footnotes": (CLEAN + "Total,7.75,65\n\nProvisional,,\n* rounded,,\n", "lines 7 and 8, a note"),
    "sentence": (CLEAN + "All prices include tax at 20%\n", "line 5, a note"),
    "fenced": (f"```csv\n{CLEAN}```\n", "line 6, a note"),
    "markdown": (
        "".join(f"| {line.replace(',', ' | ')} |\n" for line in [HEAD, "-,-,-", *BODY.split()]),
        "line 2",
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_table_and_says_what_was_done(spelling):
    text, said = SPELLINGS[spelling]
    table = read(text)
    assert cells(table) == TABLE
    assert said in notes(table)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    table = read_table(CLEAN.encode(encoding))
    assert cells(table) == TABLE
    assert table.attrs["settings"]["encoding"] == encoding


def test_another_encoding_can_be_named_and_carries_over_to_a_second_file():
    data = "город,n\nМосква,1\n".encode("cp1251")
    first = read_table(data, encoding="cp1251")
    second = read_table(data, hint=first.attrs["settings"])
    assert cells(first) == cells(second) == {"город": ["Москва"], "n": [1]}
    assert cells(read(CLEAN, hint=first.attrs["settings"])) == TABLE


def numbered(*columns):
    return {f"column {j}": column for j, column in enumerate(columns, 1)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BODY, numbered(*TABLE.values())),
        ("1,5;2,5\n3,5;4,5\n", numbered([1.5, 3.5], [2.5, 4.5])),
        ("1.5 2\n3.5 4\n", numbered([1.5, 3.5], [2, 4])),
        ("1,2,3\n4,9,6\n", numbered([1, 4], [2, 9], [3, 6])),
        ("?,2\n3,4\n5,6\n", numbered([None, 3, 5], [2, 4, 6])),
        ("1,,\n2,1,2\n3,3,4\n", numbered([1, 2, 3], [None, 1, 3], [None, 2, 4])),
        ("Title\n1,7,3\n4,9,6\n", numbered([1, 4], [7, 9], [3, 6])),
        ("x,s\ny,s\nx,t\n", numbered(["x", "y", "x"], ["s", "s", "t"])),
        ("1990,1995\n1985,1980\n", numbered([1990, 1985], [1995, 1980])),
        ("7\n8\n", numbered([7, 8])),
        ("land,2021,2022\nPeru,5,7\n", {"land": ["Peru"], "2021": [5], "2022": [7]}),
        ("land,2021\nPeru,5\nChad,6\n", {"land": ["Peru", "Chad"], "2021": [5, 6]}),
        ("0,1\n0.5,7\n0.25,9\n", {"0": [0.5, 0.25], "1": [7, 9]}),
        ("land,1/22/20\nPeru,5\nChad,6\n", {"land": ["Peru", "Chad"], "1/22/20": [5, 6]}),
        ("a,b\nx,y\n", {"a": ["x"], "b": ["y"]}),
        ("#,b\n1,2\n", {"#": [1], "b": [2]}),
        ("# of rooms,b\n1,2\n", {"# of rooms": [1], "b": [2]}),
        ("colour,b\n#fff,2\n#000,3\n", {"colour": ["#fff", "#000"], "b": [2, 3]}),
        ("a,a,,a (2)\n1,2,3,4\n", {"a": [1], "a (3)": [2], "column 3": [3], "a (2)": [4]}),
        (",x\n0,a\n1,b\n", {"column 1": [0, 1], "x": ["a", "b"]}),
        ("a,b\n,-\nx,1\n", {"a": ["x"], "b": [1]}),
        ("a,b\nname,metres\nx,1\ny,2\n", {"a": ["x", "y"], "b": [1, 2]}),
        ("a,b\nx,late\nx,1\ny,2\n", {"a": ["x", "x", "y"], "b": ["late", "1", "2"]}),
        (",x\nr,1\ns,2\n", {"column 1": ["r", "s"], "x": [1, 2]}),
        ('"x" "y"\n"1" 5 6\n"2" 7 8\n', {"column 1": [1, 2], "x": [5, 7], "y": [6, 8]}),
        ('"unit\nprice", b \n1,2\n', {"unit price": [1], "b": [2]}),
        ("price\n1,5\n2,25\n", {"price": [1.5, 2.25]}),
        ("price\n1,5\n?\n2,25\n", {"price": [1.5, None, 2.25]}),
        ("unit price\n1 500\n20\n", {"unit price": [1500, 20]}),
        ("x y\n1 500\n2 600\n", {"x": [1, 2], "y": [500, 600]}),
        ("full name\nAda King\nAlan Kay\n", {"full name": ["Ada King", "Alan Kay"]}),
        ("street\n12 High St\n7 Low Rd\n", {"street": ["12 High St", "7 Low Rd"]}),
        ("say\nyes\nno, thanks\nmaybe\n", {"say": ["yes", "no, thanks", "maybe"]}),
        (
            "big city   n\nNew York   1\nRome       2\n",
            {"big city": ["New York", "Rome"], "n": [1, 2]},
        ),
        ('a,b\n"x\n\ny, z",1\n5" pipe,2\n', {"a": ["x\n\ny, z", '5" pipe'], "b": [1, 2]}),
        ('a, b\n1, "x, y"\n', {"a": [1], "b": ["x, y"]}),
        ("a;b\nx, y, z;1\nu, v, w;2\n", {"a": ["x, y, z", "u, v, w"], "b": [1, 2]}),
        ("a,b,c\n1,2\n3,4,5\n", {"a": [1, 3], "b": [2, 4], "c": [None, 5]}),
        ("w,h\nsky,4,3\nsky,8,2\n", {"column 1": ["sky", "sky"], "w": [4, 8], "h": [3, 2]}),
        ("# mean n\n90 1.5 7\n91 2.5 3\n", {"column 1": [90, 91], "mean": [1.5, 2.5], "n": [7, 3]}),
        (
            "a b\n1 2\n3 5\n4 7 draft\n",
            {"a": [1, 3, 4], "b": [2, 5, 7], "column 3": [None, None, "draft"]},
        ),
        ("a,b\n1,\n2,\n", {"a": [1, 2], "b": [None, None]}),
    ],
)
def test_headers_and_shapes(text, expected):
    assert cells(read(text)) == expected


@pytest.mark.parametrize(
    "row", ["Total,3,12", "Paris,,", "Paris,7.75,65", ",7.75,12", "\nParis,3,", "Note,3,12"]
)
def test_a_last_row_of_data_is_kept(row):
    assert len(read(CLEAN + row)) == 4


def test_a_category_called_total_is_kept_with_a_word():
    table = read("sex,n\nmale,1\nfemale,2\nTotal,1.4\nmale,4\nfemale,5\nTotal,4.6\n")
    assert len(table) == 6
    assert "Kept lines 4 and 7" in notes(table)


def test_subtotals_that_add_up_are_left_out():
    rows = "North,1\nNorth,2\nNorth Total,3\nSouth,4\nSouth,7\nSouth Total,11\nGrand Total,14\n"
    assert cells(read("area,n\n" + rows))["n"] == [1, 2, 4, 7]


def test_a_category_called_average_is_data():
    rows = [f"{['Good', 'Poor', 'Average'][i % 3]},{2000 + i % 7}" for i in range(30)]
    assert len(read("\n".join(["quality,year", *rows]))) == 30


def test_a_separator_outside_ascii():
    assert cells(read('a§b\n"x§y"§1\nç§2\n', separator="§")) == {"a": ["x§y", "ç"], "b": [1, 2]}


@given(st.lists(st.lists(st.text('a ,"\n', max_size=4), min_size=1, max_size=4), min_size=1))
def test_ragged_rows_are_split_as_they_were_written(rows):
    rows = [[f"x{cell}" for cell in row] for row in rows]
    csv.writer(file := io.StringIO()).writerows(rows)
    grid, _ = read_text(file.getvalue().encode(), "utf-8", ",", {}, Limits(), [])
    assert [grid.row(i) for i in range(len(grid))] == [[c.strip() for c in row] for row in rows]
    heights = [1 + "".join(row).count("\n") for row in rows]
    assert grid.lines.tolist() == np.cumsum([1, *heights[:-1]]).tolist()


def test_a_first_column_of_long_texts():
    texts = [" ".join(f"word {i * j}" for j in range(300)) for i in range(20)]
    text = "text,n\n" + "".join(f"{text},{i}\n" for i, text in enumerate(texts))
    assert cells(read(text)) == {"text": texts, "n": list(range(20))}


def test_the_header_can_be_set():
    assert list(read("a,b\nc,d\n1,2\n", header=2)) == ["c", "d"]
    assert list(read("5,9\n1,2\n", header=1)) == ["5", "9"]
    assert cells(read("a,b\nc,d\n", header=None)) == numbered(["a", "c"], ["b", "d"])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_settings_read_the_same_table_again(spelling):
    first = read(SPELLINGS[spelling][0])
    names = "encoding", "separator", "decimal", "header", "sheet", "day_first"
    options = {name: first.attrs["settings"][name] for name in names}
    assert cells(read(SPELLINGS[spelling][0], **options)) == TABLE


def test_blank_rows_can_be_kept():
    table = read("a,b\n,\n1,2\n\n,\n", keep_blank_rows=True)
    assert cells(table) == {"a": [None, 1, None], "b": [None, 2, None]}
    assert cells(read("\na\n1\n\n2\n\n", keep_blank_rows=True)) == {"a": [1, None, 2]}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "nothing in it"),
        (" \n,,\n", {}, "nothing in it"),
        ("a,b\n", {}, "no rows under the header on line 1"),
        (CLEAN + "Paris, TX,3,4\n", {}, "4 cells on line 5.*Paris.*3 columns"),
        ("a,b\n1,5,2\n1,7,3\n", {}, "3 cells on line 2"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", {}, "2 cells on line 3"),
        ('a,b\n"x,1\ny,2\n"z,3\n', {}, "Line 2.*quote"),
        ('a,b\nx,1\n"y,2', {}, "Line 3.*quote"),
        ('{"a": [1, 2]}', {}, "not a table"),
        ("<!DOCTYPE html><table>", {}, "not a table"),
        ("a\0,\0b\0", {"encoding": "cp1252"}, "set `encoding"),
        (CLEAN, {"header": 9}, "no header on line 9"),
        (CLEAN, {"header": 0}, "`header` must be"),
        (CLEAN, {"encoding": "ascii"}, "Line 2 is not ascii"),
        (CLEAN, {"encoding": "klingon"}, "not an encoding"),
        (CLEAN, {"separator": "ab"}, "`separator` must be"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"day_first": "yes"}, "day_first must be"),
        (CLEAN, {"kinds": {"city": "float"}}, "number, date or text"),
        ("", {"name": "upload.csv"}, "^upload.csv: "),
    ],
)
def test_refusals_name_the_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


LONG = [f"r{i},{i / 4},{i % 7}" for i in range(5000)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("odd", "label"),
    [
        ("odd,1,2", "odd"),
        ("odd,1", "odd"),
        ('"o,d",1,2', "o,d"),
        ('"o\nd",1,2', "o\nd"),
        ('"o\n3,4,5\nd",1,2', "o\n3,4,5\nd"),
        (' "o,d",1,2', "o,d"),
        ("\nodd,1,2", "odd"),
    ],
)
def test_a_long_file_reads_as_a_short_one_does(odd, label, newline):
    lines = ["Title", "", "k,x,y", *LONG[:2500], odd, *LONG[2500:], "z,oops,1", "Source: made up"]
    table = read(newline.join(lines))
    labels = [f"r{i}" for i in range(5000)]
    assert table["k"].tolist() == [*labels[:2500], label, *labels[2500:], "z"]
    assert table["x"].sum() == 1 + 5000 * 4999 / 8
    assert f'"oops" on line {5005 + odd.count(chr(10))}' in notes(table)


def test_stray_quotes_in_a_long_file_never_swallow_rows():
    lines = ["k,x,y", *LONG[:2500], '"a,1,2', "b,1,2", '"c,1,2', *LONG[2500:]]
    with pytest.raises(InputError, match="Line 2502"):
        read("\n".join(lines))


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_a_wide_file(separator):
    values = np.random.default_rng(0).normal(size=(6, 1200)).round(4)
    frame = pd.DataFrame(values).add_prefix("gene")
    text = frame.to_csv(sep=separator, index=False, decimal="," if separator == ";" else ".")
    pd.testing.assert_frame_equal(read(text), frame)


WORDS = st.text('abé ,;|\t"\n', max_size=8).map(lambda middle: f"w{middle}z")
COLUMNS = [
    st.floats(allow_nan=False, allow_infinity=False, min_value=-1e15, max_value=1e15),
    st.integers(-(10**12), 10**12),
    st.datetimes(pd.Timestamp("1900-01-01"), pd.Timestamp("2100-01-01")),
    WORDS,
]


@given(
    st.data(),
    st.lists(st.sampled_from(COLUMNS), min_size=1, max_size=5),
    st.integers(1, 12),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_is_written_is_read_back(data, kinds, count, marks, encoding, quoting):
    separator, decimal = marks
    expected = {"id": list(range(count))}
    for j, kind in enumerate(kinds):
        expected[f"c{j}"] = data.draw(st.lists(kind | st.none(), min_size=count, max_size=count))
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting)
    writer.writerow(expected)
    for row in zip(*expected.values(), strict=True):
        writer.writerow(repr(x).replace(".", decimal) if isinstance(x, float) else x for x in row)
    assert cells(read_table(file.getvalue().encode(encoding), decimal=decimal)) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("place", range(0, 40, 3))
def test_a_long_file_reads_alike_wherever_its_ends_are_cut(monkeypatch, ending, place):
    rows = [f"{i},{i * i},w{i % 3}" for i in range(40)]
    rows[place] = f'{place},7,"two\nlines"'
    text = "\n".join(["A title", "", "a,b,c", *rows, "", "Source: made up", ""])
    data = text.replace("\n", ending).encode()
    whole = read_table(data)
    assert whole.shape == (40, 3)
    for size in range(30, 130, 7):
        monkeypatch.setattr("core.tables.reader.delimited.END_BYTES", size)
        cut = read_table(data)
        assert cut.equals(whole)
        assert cut.attrs == whole.attrs
