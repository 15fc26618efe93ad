"""A function of one or two variables, the part of it in view, and where to start on it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...checks import Array, InputError
from ...objectives.formula import Formula
from ...objectives.surfaces import SURFACES

HUGE = 1e20  # Larger values and slopes cannot be drawn.
FARTHEST = 1000.0
"""How far from the origin a start may be."""


@dataclass(frozen=True)
class Terrain:
    text: str
    start: tuple[float, ...]
    """Its length is the number of variables."""
    centre: tuple[float, ...]
    radius: float

    @cached_property
    def formula(self) -> Formula:
        return Formula(self.text)

    @property
    def variables(self) -> int:
        return len(self.start)

    def grid(self, count: int) -> Array:
        """About `count` points spread evenly over the view, with shape (variables, points)."""
        side = np.linspace(-self.radius, self.radius, round(count ** (1 / self.variables)))
        return np.reshape(np.meshgrid(*(c + side for c in self.centre)), (self.variables, -1))

    def slopes(self, w: Array) -> Array:
        """The gradient at each column of `w`, and NaN where the function has no value."""
        with np.errstate(all="ignore"):
            return np.where(np.isfinite(self.formula.value(w)), self.formula.gradient(w), np.nan)

    def curvatures(self, w: Array) -> Array:
        """The Hessian's eigenvalues at each column of `w`, least first: f″ in one variable."""
        with np.errstate(all="ignore"):
            hessians = self.formula.hessian(w).T
        known = np.isfinite(hessians).all(axis=(1, 2)) & np.isfinite(self.formula.value(w))
        values = np.linalg.eigvalsh(np.where(known[:, None, None], hessians, 0))
        return np.where(known, values.T, np.nan)

    def starting_at(self, start: tuple[float, ...]) -> "Terrain":
        """The terrain with another start, in view.

        A start with no value or no slope moves well inside the nearest part of the domain.
        """
        if self._usable(np.array(start)[:, None]).size:
            return replace(self, start=start).holding(np.array([start]))
        for radius in np.geomspace(self.radius, FARTHEST, 7):
            usable = self._usable(replace(self, radius=radius).grid(10_000).round(4))
            if usable.size:
                nearest = usable[:, [np.linalg.norm(usable.T - start, axis=1).argmin()]]
                around = usable[:, np.linalg.norm(usable - nearest, axis=0) <= self.radius / 2]
                inner = around[:, np.linalg.norm(around.T - around.mean(axis=1), axis=1).argmin()]
                moved = tuple(inner.tolist())
                centre = self.centre if radius == self.radius else moved
                return replace(self, start=moved, centre=centre)
        raise InputError(
            f"No point was found within {FARTHEST:,.0f} of the origin where this function has a "
            "value and a slope that can be drawn. Change it, or type a start where it has."
        )

    def holding(self, points: Array) -> "Terrain":
        """The view, widened if need be to hold each row of `points`."""
        centre = np.array(self.centre)
        if (np.abs(points - centre) <= self.radius).all():
            return self
        low = np.minimum(points.min(axis=0), centre - self.radius)
        high = np.maximum(points.max(axis=0), centre + self.radius)
        radius = 0.6 * float((high - low).max())
        return replace(self, centre=tuple(((low + high) / 2).tolist()), radius=radius)

    def heights(self, *held: float) -> tuple[float, float]:
        """The range of values worth drawing: with the start's and `held`, but without a pole's."""
        values = self.formula.value(self._usable(np.column_stack([self.start, self.grid(400)])))
        low, high = np.quantile(values, [0.1, 0.9])
        reach = 0.6 * (high - low) or np.inf
        kept = [values[0], *held, *np.clip([values.min(), values.max()], low - reach, high + reach)]
        return float(min(kept)), float(max(kept))

    def _usable(self, w: Array) -> Array:
        sizes = np.abs([self.formula.value(w), *self.slopes(w)])
        return w[:, (sizes < HUGE).all(axis=0)]


def typed(formula: Formula, variables: int, radius: float) -> Terrain:
    """A terrain for a formula about which nothing is known."""
    start = (2 * radius / 3, radius / 2)[:variables]
    return Terrain(formula.text, tuple(round(c, 2) for c in start), (0.0,) * variables, radius)


def _surface(name: str) -> Terrain:
    surface = SURFACES[name]
    return Terrain(surface.text, surface.start, surface.centre, surface.radius)


CURVES = {
    "Parabola": Terrain("(x-1)^2 + 1", (-2.0,), (1.0,), 3.6),
    "Two valleys": Terrain("x^4/4 - x^2 + x/2 + 2", (2.1,), (0.0,), 2.4),
    "Waves": Terrain("x^2/8 + sin(2x) + 1", (3.4,), (0.0,), 5.0),
    "Hill": Terrain("3exp(-x^2/2)", (-1.8,), (0.0,), 3.0),
    "Terrace": Terrain("x^4/4 + 2x^3/3 + x/20 + 2", (1.0,), (-0.8,), 2.1),
    "Plateau": Terrain("1 - exp(-x^2)", (2.8,), (0.0,), 3.5),
    "Corner": Terrain("|x|", (-2.1,), (0.0,), 3.0),
}
MAPS = {
    "Bowl": Terrain(SURFACES["Bowl"].text, SURFACES["Bowl"].start, (0.3, 0.6), 2.0),
    "Four wells": Terrain("(x^2 - 2)^2/4 + (y^2 - 2)^2/4 + x/3 + y/6", (0.4, 0.3), (0.0, 0.0), 2.2),
    **{name: _surface(name) for name in ("Ravine", "Tilted ravine", "Saddle", "Flat valley")},
}
TERRAINS = CURVES | MAPS
