"""Named functions of x and y, each chosen for one lesson about optimizers."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import pi, sqrt

import numpy as np

from ..checks import Array, InputError
from .formula import Formula

Point = tuple[float, float]


@dataclass(frozen=True)
class Surface:
    """A formula, where to look at it and start on it, and its lowest points if it has any."""

    text: str
    lesson: str = field(default="", repr=False)
    start: Point = (-2.0, 1.5)
    minima: tuple[Point, ...] = ()
    centre: Point = (0.0, 0.0)
    radius: float = 3.0
    pace: float = 1.0
    """Scales the suggested rates of plain descent and its kin, so that the lesson shows."""

    @cached_property
    def formula(self) -> Formula:
        return Formula(self.text)

    def starting_at(self, start: Point) -> "Surface":
        """The surface with another start, or the nearest one in view where it has a value."""
        points = np.column_stack([start, self.grid(21)])
        usable = points[:, np.abs(self.formula.value(points)) < 1e100]
        if not usable.size:
            raise InputError("This function has no finite value anywhere on the map. Change it.")
        x, y = usable[:, np.hypot(*(usable - points[:, :1])).argmin()].round(6).tolist()
        return replace(self, start=(x, y))

    def grid(self, size: int) -> Array:
        """size × size points over the square in view, with shape (2, size²)."""
        side = np.linspace(-self.radius, self.radius, size)
        return np.reshape(np.meshgrid(self.centre[0] + side, self.centre[1] + side), (2, -1))


SURFACES = {
    "Ravine": Surface(
        "x^2/50 + y^2",
        "Steep one way and shallow the other, so no single rate suits both.",
        start=(-4.5, 1.2), minima=((0, 0),), centre=(-1.7, 0), pace=1.9,
    ),
    "Bowl": Surface(
        "(x-1)^2 + y^2 + 1",
        "The same curvature in every direction: plain descent goes straight home.",
        start=(-1.5, 2), minima=((1, 0),), pace=0.3,
    ),
    "Saddle": Surface(
        "x^2 + y^4/8 - y^2",
        "The slope all but vanishes at a point that is no minimum.",
        start=(-2.5, 0.001), minima=((0, 2), (0, -2)),
    ),
    "Plateau": Surface(
        "1 - exp(-(x^2 + y^2))",
        "Nearly flat far from the pit: only methods that rescale the gradient get moving.",
        start=(-2.4, 1.6), minima=((0, 0),),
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
        "The ravine turned by 45°: a rate for each coordinate no longer helps.",
        start=(-2.7, -1), minima=((0, 0),), pace=1.8,
    ),
    "Flat valley": Surface(
        "(x-1)^2",
        "A whole line of minima: the start, or a penalty, picks one.",
        start=(3, 2), minima=((1, 2), (1, 0)), centre=(1, 0.5), pace=0.3,
    ),
    "Quartic bowl": Surface(
        "x^4 + y^4",
        "The curvature fades near the minimum, so a fixed rate slows to a crawl.",
        start=(-1.6, 1), minima=((0, 0),), radius=2,
    ),
    "Diamond": Surface(
        "|x| + 2|y|",
        "The slope never shrinks, so a fixed rate chatters around the tip for ever.",
        start=(-2.5, 1.5), minima=((0, 0),), pace=0.1,
    ),
    "Endless saddle": Surface(
        "x^2 - y^2",
        "There is no minimum at all: whoever escapes the saddle runs away.",
        start=(-2.5, 0.01), pace=0.1,
    ),
    "Cliff": Surface(
        "tanh(6x) + ((x+2)^2 + y^2)/8",
        "One huge gradient at the edge can throw a run far off, or choke its rate.",
        start=(2.5, 1.5), minima=((-2, 0),), pace=2,
    ),
    "Ring": Surface(
        "(x^2 + y^2 - 4)^2/8 + x/4",
        "A circular trough with a slight tilt: the way down keeps turning.",
        start=(2.6, 0.6), minima=((-2.059779, 0),),
    ),
    "Two layers": Surface(
        "(xy - 1)^2",
        "The smallest deep network: two curves of minima with a saddle between them.",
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
        start=(-0.3, -1.2), radius=5,
        minima=((3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127)),
    ),
    "Beale": Surface(
        "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        "Steep walls beside a nearly flat floor: the walls set the rate.",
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
        start=(-1.9, -1), minima=((0.089842, -0.712656), (-0.089842, 0.712656)), radius=2,
    ),
    "Styblinski-Tang": Surface(
        "(x^4 - 16x^2 + 5x + y^4 - 16y^2 + 5y)/2",
        "Each coordinate picks its own well, and only one pair of choices is best.",
        start=(4.6, -0.2), minima=((-2.903534, -2.903534),), radius=5,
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
