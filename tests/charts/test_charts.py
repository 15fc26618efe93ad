import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.charts import Axis, Chart, Clock
from core.charts.marks import arrows, band, boxes, labels, line, points, rule
from core.wording import shortened

CLOCK = Clock("Step", [0, 10, 20])


def rows(layers, x=Axis("a"), y=Axis("b")):  # noqa: B008
    table = Chart("Title", x, y, layers, alt="").table(CLOCK)
    return [list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]


def test_a_curve_its_preview_and_its_dot_are_one_set_of_rows():
    loss, now = [1 / 3, 1e-300, np.nan], CLOCK.frames
    layers = [
        line(CLOCK.values, loss),
        line(CLOCK.values, loss, since=now, series="Adam"),
        points(CLOCK.values, loss, only=now, series="Adam"),
        rule(x=CLOCK.values, only=now),
        labels(0, 0, "a label"),
        points(5, 5, data={}),
    ]
    assert rows(layers, Axis("Step"), Axis("Loss", "log", (0.1, 0.2))) == [
        ["series", "Step", "Loss"],
        ["Adam", 0, 1 / 3],
        ["Adam", 10, 1e-300],
    ]


def test_equal_points_of_one_layer_or_of_two_series_all_stay():
    layers = [points([1, 1], 2), points(3, 4, series="A"), points(3, 4, series="B")]
    assert sorted(rows(layers)[1:]) == [["A", 3, 4], ["B", 3, 4], ["Title", 1, 2], ["Title", 1, 2]]


def test_a_frame_is_given_as_the_clock_s_value_and_a_position_as_its_name():
    layer = boxes([-0.4, 0.6], 0, [0.4, 1.4], [5, 6], only=[1, 2], tip="bars")
    assert rows([layer], Axis("Class", names=["cat", "dog"])) == [
        ["series", "at Step", "Class", "b", "b (to)"],
        ["bars", 10, "cat", 0, 5],
        ["bars", 20, "dog", 0, 6],
    ]


def test_marks_may_say_what_they_stand_for():
    cells = boxes(0, 0, 1, 1, series="Cells", data={"x": [7, 8], "Rows": [2, 3]})
    assert rows([cells]) == [["series", "a", "Rows"], ["Cells", 7, 2], ["Cells", 8, 3]]


def test_an_arrow_is_one_row_and_a_band_keeps_both_edges():
    layers = [*arrows(0, 1, 2, 3, series="Arrow"), band(4, 5, 6, series="Band")]
    assert rows(layers)[1:] == [["Arrow", 0, 2, 1, 3], ["Band", 4, None, 5, 6]]


PIECES = st.sampled_from(["a", "b", " ", "…", " (1)", "a long shared phrase ", "x" * 30])


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.lists(PIECES, max_size=5).map("".join), max_size=9, unique=True))
def test_different_names_never_get_the_same_label(names):
    short = shortened(names)
    assert len(set(short)) == len(names)
    assert all(len(label) <= 28 for label in short)


@pytest.mark.parametrize("tail", ["", " during your last stay at one of our hotels?"])
def test_an_axis_keeps_the_part_in_which_long_names_differ(tail):
    names = [f"How satisfied were you with the {part}{tail}" for part in ("food", "room")]
    chart = Chart("", Axis("Weight"), Axis("", names=names), [points([1, 2], [0, 1])], alt="")
    food, room = chart.specification()["datasets"]["window"]["y_words"][0].as_py().split("\n")
    assert "food" in food
    assert "room" in room


def test_a_chart_needs_no_streamlit():
    code = "import sys, core.charts; assert not {'streamlit', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
