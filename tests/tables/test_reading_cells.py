"""Numbers, dates, text and missing values."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.checks import InputError
from core.tables.reader import read_table


def read(cells, separator="\t", name="x", **options):
    rows = [f'{i}{separator}"{cell}"' for i, cell in enumerate(cells)]
    return read_table("\n".join([f"i{separator}{name}", *rows]).encode(), **options)


def values(table):
    return [None if pd.isna(value) else value for value in table.iloc[:, -1]]


def notes(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    "cases",
    [
        {"1,234.5": 1234.5, "1,000": 1000, "7": 7},
        {"1.234,5": 1234.5, "1.000": 1000, "-0,25": -0.25},
        {"1.234.567": 1234567, "2.000": 2000},
        {"1 234,5": 1234.5, "1\u00a0000": 1000, "2\u202f000\u202f000": 2e6},
        {"1'234.5": 1234.5, "1’000": 1000},
        {"12,34,567": 1234567, "₹1,00,000.50": 100000.5},
        {"$5": 5, "-$1,200.50": -1200.5, "$-3": -3, "($4.00)": -4, "$ (2.50)": -2.5, "$ -": None},
        {"5,5 €": 5.5, "-3 €": -3, "€2": 2},
        {"kr. 5,50": 5.5, "7 kr.": 7},
        {"USD 5": 5, "6.5 USD": 6.5},
        {"12.5%": 12.5, "-3 %": -3, "0": 0},
        {"(300)": -300, "45-": -45, "−2": -2, "+7": 7, "- 4": -4},
        {"1e-3": 0.001, "2.5E+2": 250, ".5": 0.5, "3.": 3},
        {"1,5e-3": 0.0015, "-1,0E2": -100},
        {"8290*": 8290, "1.5†": 1.5, "7": 7},
        {"1.234": 1.234, "5.678": 5.678},
        {"1.5": 1.5, "2,5": 2.5},
        {"１２．５": 12.5, " 3 ": 3},
        {"1": 1, "?": None, "NA": None, "#N/A": None, "-": None, "None": None, "": None},
        {"1.5": 1.5, "inf": None, "-Infinity": None},
        {"1,5": 1.5, "inf": None, "2": 2},
        {"0.1234567890123456789": 0.1234567890123456789, "1e300": 1e300},
    ],
)
def test_numbers(cases):
    assert values(read(cases)) == list(cases.values())


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "{}%"]),
)
def test_any_amount_in_any_style(cents, marks, style):
    written = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert values(read(map(style.format, written))) == [cent / 100 for cent in cents]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["007", "12"], "leading zeros"),
        (["12345678901234567891", "12345678901234567892"], "too long"),
        (["9007199254740993", "1"], "too long"),
        (["1", "2", "3", "4+", "4+"], '"4+" on lines 5 and 6'),
        (["1", "1,2", "3,4"] * 20 + ["1,2,4", "2,3,4", "1,3,4"], "not all cells are numbers"),
        (["$5", "€6"], "mixes $ and €"),
        (["50%", "0.5"], "percentages and fractions"),
        (["NA", "DE", "FR"], 'Kept "NA"'),
        (["None", "Low", "none", "Unknown"], ""),
        (["+", "-"], ""),
        (["True", "False"], ""),
        (["08:30", "17:45:10"], ""),
        (["18.00.00", "19.00.00", "10.00.00"], ""),
        (["1.2.3", "10.0.0.1", "0x1F", "1-2", "12,34,5"], ""),
        (["=1+1", "{0}", "<b>"], ""),
    ],
)
def test_text_stays_as_written(cells, said):
    table = read(cells)
    assert values(table) == cells
    assert said in notes(table)


def test_marks_for_missing_in_text():
    table = read(["male", "NA", "?", "", "#N/A", "-", "female"])
    assert values(table) == ["male", None, None, None, None, None, "female"]
    assert 'Read "#N/A", "-", "?" and "NA" as missing in "x"' in notes(table)


def test_a_stray_word_among_numbers_is_named():
    table = read([1, 2, "{oops}", 4, 5])
    assert values(table) == [1, 2, None, 4, 5]
    assert '"{oops}" on line 4' in notes(table)


def test_a_late_surprise_is_seen():
    assert values(read([*range(60_000), "2.5"]))[-2:] == [59_999, 2.5]
    assert values(read([*range(3000), "007"]))[-2:] == ["2999", "007"]


def test_the_table_can_be_changed_in_place():
    table = read_table(b"a,b,c,d\n1.5,2,2024-01-31,x\n")
    assert [dtype.kind for dtype in table.dtypes] == ["f", "i", "M", "O"]
    table.iloc[0] = [2.5, 3, pd.Timestamp("2020-01-01"), "y"]
    assert table.iloc[0].tolist() == [2.5, 3, pd.Timestamp("2020-01-01"), "y"]


@pytest.mark.parametrize(
    "cases",
    [
        {"2024-01-31": "2024-01-31", "2024-02-01T08:30:15.25": "2024-02-01 08:30:15.25", "?": None},
        {"2024/1/5": "2024-01-05", "2024.02.03 7:05": "2024-02-03 07:05"},
        {"31/01/2024": "2024-01-31", "01/02/2024": "2024-02-01", "": None},
        {"1/31/24 12:05 AM": "2024-01-31 00:05", "1/2/99 1:00 pm": "1999-01-02 13:00"},
        {"01.02.2024": "2024-02-01", "3.4.2024 18.30": "2024-04-03 18:30"},
        {"5-Jan-24": "2024-01-05", "March 3rd, 2021": "2021-03-03", "01FEB2020": "2020-02-01"},
        {"Tue, 02 Jan 2024 10:00:00 GMT": "2024-01-02 10:00"},
        {
            "2024-03-31T01:30+01:00": "2024-03-31 00:30",
            "2024-03-31T03:30+02:00": "2024-03-31 01:30",
        },
        {"2024-01-01 22:00 -0530": "2024-01-02 03:30", "2024-01-01 00:00:00 UTC": "2024-01-01"},
        {"2024/03/01 1:05:09 PM GMT+5:30": "2024-03-01 07:35:09"},
        {"28/05/96": "1996-05-28", "06/01/55": "1955-01-06", "01/01/02": "2002-01-01"},
        {"2024-03": "2024-03-01", "Apr 2024": "2024-04-01"},
        {"1500-01-01": "1500-01-01", "9999-12-31": "9999-12-31"},
    ],
)
def test_dates(cases):
    assert values(read(cases)) == [date and pd.Timestamp(date) for date in cases.values()]


def test_an_impossible_date_is_named():
    table = read([f"{day}/02/2023" for day in range(24, 30)])
    assert values(table)[-2:] == [pd.Timestamp("2023-02-28"), None]
    assert '"29/02/2023" on line 7' in notes(table)


@pytest.mark.parametrize("cell", ["45322", "20240131"])
def test_numbers_are_dates_only_if_the_name_or_the_caller_says_so(cell):
    date = [pd.Timestamp("2024-01-31"), None]
    assert values(read([cell, ""], name="order_date")) == date
    assert values(read([cell, ""], kinds={"x": "date"})) == date
    assert values(read([cell, ""], name="updates")) == [int(cell), None]


@pytest.mark.parametrize(
    ("cells", "separator", "option", "answers"),
    [
        (["7", "1,234"], "\t", "decimal", {".": 1234, ",": 1.234}),
        (["7", "1.234"], ";", "decimal", {".": 1.234, ",": 1234}),
        (["468", "12.500"], "\t", "decimal", {".": 12.5, ",": 12500}),
        (
            ["01/01/2024", "01/02/2024"],
            ",",
            "day_first",
            {True: pd.Timestamp("2024-02-01"), False: pd.Timestamp("2024-01-02")},
        ),
    ],
)
def test_doubt_is_refused_until_an_option_or_a_hint_settles_it(cells, separator, option, answers):
    with pytest.raises(InputError, match=f'line 3, "{cells[1]}" in column "x".*Set `{option}'):
        read(cells, separator)
    for choice, answer in answers.items():
        assert values(read(cells, separator, **{option: choice}))[1] == answer
        assert values(read(cells, separator, hint={option: choice}))[1] == answer


def test_other_columns_settle_doubt_before_a_hint_does():
    data = b"a;b;c;d\n0,5;1.234;31/01/2024;01/02/2024\n"
    table = read_table(data, hint={"decimal": ".", "day_first": False})
    assert (table["b"][0], table["d"][0]) == (1234, pd.Timestamp("2024-02-01"))


def test_commas_in_a_comma_separated_file_group_thousands():
    table = read(["52,000", "61,500"], ",")
    assert values(table) == [52000, 61500]
    assert "thousands separator" in notes(table)


def test_dates_in_both_orders_do_not_settle_a_third():
    with pytest.raises(InputError, match="line 4"):
        read(["31/01/2024", "01/31/2024", "01/02/2024"])


def test_kinds_overrule_the_guess():
    assert values(read(["1", "1.0", ""], kinds={"x": "text", "gone": "date"})) == ["1", "1.0", None]
    assert values(read(["007", "a", "b"], kinds={"x": "number"})) == [7, None, None]
    assert values(read(["2024"], kinds={"x": "date"})) == [pd.Timestamp("2024-01-01")]
    for kind, code in {"number": "f", "date": "M", "text": "O"}.items():
        assert read([""], kinds={"x": kind})["x"].dtype.kind == code
    with pytest.raises(InputError, match=r"should hold numbers.*lines 2, 3"):
        read("abcde", kinds={"x": "number"})


def test_a_second_file_of_one_row_reads_as_the_first_did():
    header = "code;land;sex;cost;day\n"
    first = read_table(f"{header}007;NA;NA;2,5;31/01/2024\n1;DE;male;3;01/01/2024\n".encode())
    kinds = {"code": "text", "land": "text", "sex": "text", "cost": "number", "day": "date"}
    hint = json.loads(json.dumps(first.attrs["settings"]))
    second = read_table(f"{header}1;NA;NA;1,234;01/02/2024\n".encode(), kinds=kinds, hint=hint)
    row = second.iloc[0].fillna("missing").tolist()
    assert row == ["1", "NA", "missing", 1.234, pd.Timestamp("2024-02-01")]
