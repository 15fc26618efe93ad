"""What a landscape's image shows, read back from its SVG."""

import re
from urllib.parse import unquote

import numpy as np
import pytest

from core import Formula, Surface
from core.charts.maps import contour_map
from core.experiments.descent import steps


def test_the_arrows_point_against_the_gradient():
    formula, centre, radius = Formula("x^2 + 3y^2 + xy"), (1.0, -0.5), 2.0
    svg = unquote(str(contour_map(formula, centre, radius).columns["url"]))
    strokes = re.search("fill='none'.* d='m(.*?)'", svg)[1].split("m")
    moves = np.array([re.findall(r"-?\d+", stroke) for stroke in strokes], dtype=float)
    starts = moves.reshape(-1, 2).cumsum(axis=0)[::5]
    numbers = np.c_[starts, moves[:, 2:4]]
    tails, shafts = (numbers * [1, -1, 1, -1] * radius / 500).T.reshape(2, 2, -1)
    gradient = formula.gradient(np.c_[list(centre)] + tails + shafts / 2)
    cosines = (shafts * gradient).sum(axis=0) / np.hypot(*shafts) / np.hypot(*gradient)
    assert len(cosines) > 500
    assert cosines.max() < -0.98


@pytest.mark.parametrize("text", ["sin(5x) sin(5y)", "sin(20x) sin(20y)", "sin(999 x y)"])
def test_three_maps_of_a_jagged_formula_fit_in_a_rerun(text):
    assert len(str(contour_map(Formula(text), (0.0, 0.0), 3.0).columns["url"])) < 125_000


def test_a_run_that_flies_off_a_bounded_loss_does_not_take_the_map_with_it():
    surface = Surface("sin(999 x y)")
    walks = [steps.run(steps.Settings(surface, rate=rate)) for rate in np.geomspace(0.01, 1, 12)]
    assert max(abs(walk.trace.weights).max() for walk in walks) > 1e20
    assert max(walk.surface.radius for walk in walks) < 1e7
