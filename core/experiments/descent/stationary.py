"""Stationary points: solve ∇f = 0, then let the curvature say what each solution is."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ...checks import Array
from ...objectives.surfaces import Surface
from ..curvature import newton_moves
from .surfaces import CURVES

MOST = 16
APART = 1e-3
"""Points closer than this share of the view's radius count as one."""


class Kind(Enum):
    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    SADDLE = "saddle"
    INFLECTION = "inflection"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Settings:
    surface: Surface = CURVES["Two valleys"]


@dataclass(frozen=True, eq=False)
class Point:
    place: Array
    value: float
    curvatures: Array
    """The Hessian's eigenvalues, least first. One that is 0 but for rounding is exactly 0."""
    kind: Kind


@dataclass(frozen=True, eq=False)
class Survey:
    surface: Surface
    points: list[Point]
    """From left to right."""
    crowded: bool
    """Whether more were found than the `MOST` kept."""

    @property
    def minima(self) -> list[Point]:
        return [point for point in self.points if point.kind is Kind.MINIMUM]

    def slices(self, point: Point, distances: Array) -> Array:
        """How f changes from `point` along each of the Hessian's axes, in `curvatures`' order."""
        formula = self.surface.formula
        _, axes = np.linalg.eigh(formula.hessian(point.place))
        along = point.place[:, None, None] + axes[:, :, None] * distances
        return np.asarray(formula.value(along) - point.value)


def run(settings: Settings) -> Survey:
    surface = settings.surface
    with np.errstate(all="ignore"):
        places = level_places(surface)
        points = classify(surface, places) if places.size else []
    points.sort(key=lambda point: (point.kind is Kind.UNDECIDED, point.value))
    kept = sorted(points[:MOST], key=lambda point: point.place.tolist())
    return Survey(surface, kept, len(points) > MOST)


def level_places(surface: Surface) -> Array:
    """The solutions of ∇f = 0 in view that Newton's method reaches from a grid of guesses."""
    w = surface.grid(225)
    steepness = np.linalg.norm(surface.slopes(w), axis=0)
    steep = np.quantile(np.append(steepness[np.isfinite(steepness)], 0), 0.75)
    moves = np.full_like(w, np.inf)
    for _ in range(80):
        moving = np.abs(moves).max(axis=0) > 1e-11 * surface.radius
        if not moving.any():
            break
        at = w[:, moving]
        moves[:, moving] = newton_moves(surface.formula.hessian(at), surface.slopes(at))
        w[:, moving] -= moves[:, moving]
        moves[:, (np.abs(w.T - surface.centre) > 2 * surface.radius).any(axis=1)] = np.nan

    # The slope must be tiny all around: a corner has no slope, though its formula may give 0.
    around = np.abs([surface.slopes(near) for near in _neighbours(w, 1e-9 * surface.radius)])
    level = around.max(axis=0) <= 1e-4 * steep
    settled = np.abs(moves) < 1e-6 * surface.radius
    in_view = surface.radius >= np.abs(w.T - surface.centre).T
    w = w[:, (level & settled & in_view).all(axis=0)]
    same = np.abs(w[:, :, None] - w[:, None]).max(axis=0) < APART * surface.radius
    return w[:, ~np.tril(same, -1).any(axis=1)]


def classify(surface: Surface, w: Array) -> list[Point]:
    """The second-derivative test. Where f″ = 0, the slope on either side decides."""
    neighbours = _neighbours(w, APART * surface.radius)
    curvatures = surface.curvatures(w)
    # A curvature counts as 0 if it is nothing beside how much it changes close by.
    change = np.fmax.reduce([np.abs(surface.curvatures(n) - curvatures) for n in neighbours])
    noise = 0.01 * np.nan_to_num(change) + 1e-12 * np.abs(curvatures).max(axis=0)
    curvatures = np.where(np.abs(curvatures) > noise, curvatures, 0)

    signs, mixed = np.sign(curvatures), Kind.SADDLE
    if surface.variables == 1:
        right, left = (np.sign(surface.slopes(near)[0]) for near in neighbours)
        signs, mixed = np.where(signs, signs, [right, -left]), Kind.INFLECTION
    kinds = {(1, 1): Kind.MINIMUM, (-1, -1): Kind.MAXIMUM, (-1, 1): mixed, (1, -1): mixed}
    values = surface.formula.value(w)
    return [
        Point(place.round(7), float(value), curves, kinds.get(tuple(sign), Kind.UNDECIDED))
        for place, value, curves, sign in zip(w.T, values, curvatures.T, signs.T, strict=True)
    ]


def _neighbours(w: Array, distance: float) -> list[Array]:
    return [w + side * distance * axis[:, None] for axis in np.eye(len(w)) for side in (1, -1)]
