"""One outlier, and a straight line trained on the squared loss and on the Huber loss."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, check_count, check_number
from ...descent import Trace, minimize
from ...losses import Huber, Loss, Squared
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ..frames import at_steps, frame_steps
from ..polynomials import Curve, Pairs, Points, predict, unzipped

LINE = Curve(lambda x: 1 - x, "1 - x")
RATE = 0.2


@dataclass(frozen=True)
class Settings:
    lift: float = 8.0
    """How far the outlier is moved up."""
    place: float = 0.9
    """The row nearest this x becomes the outlier."""
    delta: float = 0.3
    rows: int = 14
    noise: float = 0.25
    seed: int = 0
    edited: Pairs = ()
    """Points to use in place of those. The one furthest from the Huber line is then the outlier."""

    def generated(self) -> tuple[Array, Array, int]:
        """x, y before the lift, and the number of the point to lift."""
        rows = check_count("rows", self.rows, at_least=3, at_most=10_000)
        x, y = LINE.sample(rows, self.noise, self.seed, even=True)
        return x, y, int(np.abs(x - check_number("place", self.place)).argmin())


@dataclass(frozen=True, eq=False)
class Line:
    loss: Loss
    coefficients: Array
    """The intercept and slope at each step shown."""
    losses: Array
    shift: float
    """The root mean square distance from the line that this loss fits without the lift.

    If the points are edited, it is from the line without the outlier.
    """
    residual: float
    """The outlier's height above the line."""
    influence: float
    """The outlier's share of the sum of |loss′| over the rows."""


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: Settings
    x: Array
    y: Array
    outlier: int
    steps: NDArray[np.int64]
    squared: Line
    huber: Line


def train(x: Array, y: Array, loss: Loss) -> Trace:
    model = LinearModel(x[:, None], y, loss)
    return minimize(model, [0, 0], GradientDescent(RATE), steps=10_000, tol=1e-5)


def run(settings: Settings) -> Comparison:
    x, y, outlier = settings.generated()
    clean: Points = x, y
    y = y + check_number("lift", settings.lift) * (np.arange(len(x)) == outlier)
    if settings.edited:
        x, y = unzipped(settings.edited)
    huber = Huber(settings.delta)
    traces = {loss: train(x, y, loss) for loss in (Squared(), huber)}
    if settings.edited:
        outlier = int(np.abs(y - predict(traces[huber].weights[-1, ::-1], x)).argmax())
        clean = np.delete(x, outlier), np.delete(y, outlier)
    steps = frame_steps(max(trace.steps for trace in traces.values()), 60)
    points, shares = LINE.quadrature()

    def line(loss: Loss, trace: Trace) -> Line:
        # A model keeps its intercept last, a polynomial first.
        path = at_steps(trace.weights, steps)[:, ::-1]
        moved = path[-1] - train(*clean, loss).weights[-1, ::-1]
        fitted = predict(path[-1], x)
        derivatives = np.abs(loss.slope(fitted, y))
        return Line(
            loss,
            path,
            at_steps(trace.losses, steps),
            shift=float(np.sqrt(predict(moved, points) ** 2 @ shares)),
            residual=float((y - fitted)[outlier]),
            influence=float(derivatives[outlier] / (derivatives.sum() or 1)),
        )

    return Comparison(settings, x, y, outlier, steps, *map(line, traces, traces.values()))
