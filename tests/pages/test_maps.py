"""What a landscape's image shows, read back from its SVG."""

import re
from urllib.parse import unquote

import numpy as np

from core import Formula
from core.charts.maps import contour_map


def test_the_arrows_point_against_the_gradient():
    formula, centre, radius = Formula("x^2 + 3y^2 + xy"), (1.0, -0.5), 2.0
    svg = unquote(str(contour_map(formula, centre, radius).columns["url"]))
    strokes = re.search("fill='none'.* d='M(.*?)'", svg)[1].split("M")
    numbers = np.array([re.findall(r"-?\d+", stroke)[:4] for stroke in strokes], dtype=float)
    tails, shafts = (numbers * [1, -1, 1, -1] * radius / 500).T.reshape(2, 2, -1)
    gradient = formula.gradient(np.c_[list(centre)] + tails + shafts / 2)
    cosines = (shafts * gradient).sum(axis=0) / np.hypot(*shafts) / np.hypot(*gradient)
    assert len(cosines) > 500
    assert cosines.max() < -0.98
