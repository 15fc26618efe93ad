"""A formula with a view of it and a start on it, and named ones that each teach one lesson."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import pi, sqrt

import numpy as np

from ..checks import Array, InputError
from .formula import Formula

Point = tuple[float, ...]
HUGE = 1e20  # Larger values and slopes cannot be drawn.
FARTHEST = 1000.0
"""How far from the origin a start may be."""


@dataclass(frozen=True)
class Surface:
    """A formula of x, or of x and y: where to start and look, and its lowest points if known."""

    text: str
    lesson: str = field(default="", repr=False)
    start: Point = (-2.0, 1.5)
    """Its length is the number of variables."""
    minima: tuple[Point, ...] = ()
    centre: Point = (0.0, 0.0)
    radius: float = 3.0
    pace: float = 1.0
    """Scales the suggested rates of plain descent and its kin, so that the lesson shows."""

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

    def starting_at(self, start: tuple[float, ...]) -> "Surface":
        """The surface with another start.

        A start with no value or no slope moves well inside the nearest part of the domain.
        """
        if self._usable(np.array(start)[:, None]).size:
            return replace(self, start=start)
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

    def holding(self, points: Array) -> "Surface":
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


SURFACES = {
    "Ravine": Surface(
        "x^2/50 + y^2",
        "Steep one way and shallow the other, so no single learning rate suits both.",
        start=(-4.5, 1.2), minima=((0, 0),), centre=(-1.7, 0), pace=1.9,
    ),
    "Bowl": Surface(
        "(x-1)^2 + y^2 + 1",
        "Equally curved in every direction: plain descent goes straight to the minimum.",
        start=(-1.5, 2), minima=((1, 0),), pace=0.3,
    ),
    "Saddle": Surface(
        "x^2 + y^4/8 - y^2",
        "The gradient is almost 0 at a point that is no minimum.",
        start=(-2.5, 0.001), minima=((0, 2), (0, -2)),
    ),
    "Plateau": Surface(
        "1 - exp(-(x^2 + y^2))",
        "Nearly flat far from the pit: only methods that rescale the gradient get moving.",
        start=(-2.6, 1.8), minima=((0, 0),),
    ),
    "Rosenbrock": Surface(
        "(1-x)^2 + 100(y - x^2)^2",
        "The curved valley is easy to find and slow to follow.",
        start=(-1.2, 2), minima=((1, 1),), centre=(0, 1), radius=1.7, pace=2,
    ),
    "Several minima": Surface(
        "(x^2 + y^2)/6 - 2exp(-2((x-1)^2 + y^2)) - exp(-3((x+1.2)^2 + (y-1)^2))",
        "A shallow pit on the way catches whoever lacks the speed to roll through it.",
        start=(-2.7, 2.1), minima=((0.959878, -0.000001),),
    ),
    "Tilted ravine": Surface(
        "(x + y)^2/40 + (x - y)^2/2",
        "The ravine turned by 45°: a learning rate for each coordinate no longer helps.",
        start=(-2.7, -1), minima=((0, 0),), pace=1.8,
    ),
    "Flat valley": Surface(
        "(x-1)^2",
        "A whole line of minima: the start, or a penalty, picks one.",
        start=(3, 2), minima=((1, 2), (1, 0)), centre=(1, 0.5), pace=0.3,
    ),
    "Quartic bowl": Surface(
        "x^4 + y^4",
        "The curvature fades near the minimum, so a fixed learning rate becomes very slow.",
        start=(-1.6, 1), minima=((0, 0),), radius=2,
    ),
    "Diamond": Surface(
        "|x| + 2|y|",
        "The gradient never shrinks, so a fixed learning rate never settles on the tip.",
        start=(-2.5, 1.5), minima=((0, 0),), pace=0.1,
    ),
    "Endless saddle": Surface(
        "x^2 - y^2",
        "There is no minimum at all: whoever escapes the saddle runs away.",
        start=(-2.5, 0.01), pace=0.1,
    ),
    "Cliff": Surface(
        "tanh(6x) + ((x+2)^2 + y^2)/8",
        "One huge gradient at the edge can throw a run far off, or shrink its later steps.",
        start=(2.5, 1.5), minima=((-2, 0),), pace=4,
    ),
    "Ring": Surface(
        "(x^2 + y^2 - 4)^2/8 + x/4",
        "A circular trough with a slight tilt: the way down keeps turning.",
        start=(2.6, 0.6), minima=((-2.059779, 0),),
    ),
    "Two layers": Surface(
        "(xy - 1)^2",
        "Two weights multiplied, as in a deep network: two whole curves of minima.",
        start=(-1.8, 2), minima=((1, 1), (-2, -0.5)),
    ),
    "Double well": Surface(
        "(x^2 - 2)^2/4 + y^2/2",
        "Two equal minima: momentum can carry a run over the ridge between them.",
        start=(-2.7, 2), minima=((sqrt(2), 0), (-sqrt(2), 0)),
    ),
    "Himmelblau": Surface(
        "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        "Four equal minima, so the start and the method decide which is found.",
        start=(0.3, -4.7), radius=5,
        minima=((3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127)),
    ),
    "Beale": Surface(
        "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        "Steep walls beside a nearly flat floor: the walls limit the learning rate.",
        start=(0.7, 1.4), minima=((3, 0.5),), centre=(1.5, 0), radius=2.2, pace=4,
    ),
    "Booth": Surface(
        "(x + 2y - 7)^2 + (2x + y - 5)^2",
        "Least squares with two equations: every linear regression has this shape.",
        start=(-4, 4.5), minima=((1, 3),), centre=(0, 3), radius=5,
    ),
    "Six-hump camel": Surface(
        "(4 - 2.1x^2 + x^4/3)x^2 + xy + (4y^2 - 4)y^2",
        "Six minima, of which only two are the lowest.",
        start=(1.5, 1.3), minima=((0.089842, -0.712656), (-0.089842, 0.712656)), radius=2,
    ),
    "Styblinski-Tang": Surface(
        "(x^4 - 16x^2 + 5x + y^4 - 16y^2 + 5y)/2",
        "Each coordinate picks its own well, and only one pair of choices is best.",
        start=(4.9, -0.2), minima=((-2.903534, -2.903534),), radius=5,
    ),
    "Branin": Surface(
        "(y - 5.1x^2/(4pi^2) + 5x/pi - 6)^2 + 10(1 - 1/(8pi))cos(x) + 10",
        "Three equal minima along one winding valley.",
        start=(6, 13), minima=((-pi, 12.275), (pi, 2.275), (3 * pi, 2.475)),
        centre=(2.5, 7), radius=8,
    ),
    "Rastrigin": Surface(
        "20 + x^2 + y^2 - 10cos(2pi x) - 10cos(2pi y)",
        "A bowl covered in pits: the gradient knows nothing of the bowl.",
        start=(-2.4, 1.6), minima=((0, 0),),
    ),
}  # fmt: skip
