"""Edited points in a link: they are the data, and a damaged list of them counts for nothing."""

import numpy as np
import pytest

from core.charts.handles import MOST_POINTS

from .driving import view_of
from .experiments import missing, script_and_sentence, sentence_on_screen, settings_at
from .test_scripts import output_of

VIEWS = [
    *(("learning", label) for label in ("Examples", "Line", "Landscape", "Descent")),
    ("overfitting", "Fit"),
    ("overfitting", "Outlier"),
    ("classification", "Boundary"),
]
pytestmark = pytest.mark.parametrize(("page", "label"), VIEWS)


def spelled(label, rows):
    """Boundary's points take the two classes by turns."""
    rows = [[*row, i % 2] if label == "Boundary" else row for i, row in enumerate(rows)]
    return "~".join("_".join(map(str, row)) for row in rows), rows


def scattered(count):
    return np.random.default_rng(0).uniform(0, 1, (count, 2)).round(3).tolist()


@pytest.mark.parametrize(
    "rows",
    [
        scattered(MOST_POINTS),
        [[0, 0], [0.5, 0.5], [1, 1]],
        [[1, 0], [1, 1], [1, 1], [0, 0], [0, 0]],
        [[0.99 + i / 1000, i % 2] for i in range(-2, 11)],
    ],
    ids=["the most", "in line", "on top of each other", "crowded"],
)
def test_the_points_of_a_link_are_drawn_and_fitted(page, label, rows, capsys):
    view, (word, rows) = view_of(page, label), spelled(label, np.round(rows, 3).tolist())
    settings = settings_at(view, {"points": word})
    result = view.compute(settings)
    (movable,) = (chart.points for chart in view.picture(result).charts if chart.points)
    assert np.array_equal(movable.rows, rows)
    script, sentence = script_and_sentence(view, settings)
    assert sentence != sentence_on_screen(view, view.compute(settings_at(view, {})))
    assert "nan" not in sentence
    assert not missing(sentence, output_of(script, capsys))


def test_damaged_points_fall_back_to_the_usual_ones(page, label):
    view, sound = view_of(page, label), scattered(4)
    damaged = [
        scattered(MOST_POINTS + 1),
        sound[:2],
        [*sound, [0.5, "nan"]],
        [*sound, [1e9, 0]],
        [*sound, [0.5]],
        [*sound, ["<b>", 0]],
        [[0.5, 0], [0.5, 0.5], [0.5, 1]],
    ]
    words = [spelled(label, rows)[0] for rows in damaged]
    for word in *words, "", "~", "0_0_0~1_1_0~1_0_0", "0_0_0~1_1_1~1_0_2":
        assert settings_at(view, {"points": word}) == settings_at(view, {}), word
