"""Where linear scores cut the picture's plane. A score there is (a, b, c) for a·x + b·y + c."""

import numpy as np

from ...checks import Array
from .samples import Sample

Corner = tuple[float, float]


def in_plane(sample: Sample, weights: Array) -> Array:
    """Scores on the picture's plane, from weights with the intercept last."""
    return np.concatenate([weights[..., :-1] @ sample.basis, weights[..., -1:]], axis=-1)


def level_lines(scores: Array, level: float, reach: float) -> Array:
    """x, y, x2, y2 of the line on which each score equals `level`, or NaN if there is none."""
    a, b, c = scores.T
    length = np.hypot(a, b)
    length = np.where(length > 1e-12, length, np.nan)
    nearest, along = (level - c) * np.array([a, b]) / length**2, reach * np.array([-b, a]) / length
    return np.concatenate([nearest - along, nearest + along])


def region(scores: Array, winner: int, reach: float) -> list[Corner]:
    """The corners of the part of a square in which score `winner` is the largest."""
    corners = [(-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)]
    for rival, (a, b, c) in enumerate((scores[winner] - scores).tolist()):
        if rival < winner and a == b == c == 0:
            return []  # A tie goes to the first class.
        corners = _cut(corners, [a * x + b * y + c for x, y in corners])
    return corners


def _cut(corners: list[Corner], leads: list[float]) -> list[Corner]:
    """The part of a polygon where the lead, given at each corner, is not negative."""
    kept = []
    for i, ((x, y), lead) in enumerate(zip(corners, leads, strict=True)):
        (x0, y0), before = corners[i - 1], leads[i - 1]
        if (before < 0) != (lead < 0):
            share = before / (before - lead)
            kept.append((x0 + share * (x - x0), y0 + share * (y - y0)))
        if lead >= 0:
            kept.append((x, y))
    return kept
