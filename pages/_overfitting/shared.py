"""The controls, charts and words that the overfitting views have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.charts import Axis, Chart, Clock, Layer, live
from core.charts.colours import FIT, GREY, RED, TRAINING, TRUTH, VALIDATION
from core.charts.handles import Board
from core.charts.marks import line, points, rule
from core.checks import Array
from core.experiments.overfitting.sweeps import MAX_DEGREE
from core.experiments.polynomials import CURVES, Samples
from core.wording import number
from pages._ui import controls
from pages._ui.handles import POINTS
from pages._ui.text import tex

ROWS = (5, 6, 8, 10, 12, 14, 16, 20, 25, 30, 40, 60, 100)
LAMS = controls.decades(1e-8, 10, marks=(1, 3))
DEGREE = Axis("Degree", whole=True)


def ask_degree(default: int, label: str = "Degree") -> int:
    return controls.slider(label, "degree", default, 1, MAX_DEGREE, 1)


def ask_rows_and_noise(rows: int = Samples.rows, most: int = ROWS[-1]) -> tuple[int, float]:
    return (
        controls.ladder(
            "Training points", "rows", rows, [n for n in ROWS if n <= most], forgets=POINTS
        ),
        controls.slider("Noise", "noise", Samples.noise, 0.05, 0.6, 0.05, forgets=POINTS),
    )


def ask_l2() -> float:
    return controls.ladder("Strength λ of ridge (L2)", "lam", 0.0, [0.0, *LAMS])


def ask_samples(rows: int, noise: float) -> Samples:
    """The rest of the data's settings, which belong in the fold."""
    curve = controls.menu("True curve", "curve", Samples.curve, list(CURVES), forgets=POINTS)
    return Samples(curve, rows, noise, controls.seed(Samples.seed, POINTS))


def fit_chart(
    title: str, samples: Samples, fits: Sequence[Layer], size: float = 25, **options: Any
) -> Chart:
    """The true curve and the training points, with `fits` between them."""
    x, y = samples.training()
    return Chart(
        title,
        *plane(board(samples)),
        [
            true_curve(samples),
            *fits,
            points(x, y, series="Training set", colour=TRAINING, size=size),
        ],
        alt="Noisy points, the true curve behind them, and the fit.",
        **options,
    )


def board(samples: Samples) -> Board:
    """Room for the data as it was generated, which neither a wild fit nor a drag changes."""
    truth, samples = samples.truth, replace(samples, edited=())
    heights = np.append(truth.at(samples.grid()), samples.training()[1])
    room = 0.3 * np.ptp(heights)
    return Board(
        (truth.low, truth.high), (round(heights.min() - room, 2), round(heights.max() + room, 2))
    )


def plane(room: Board) -> tuple[Axis, Axis]:
    (low, high), edge = room.x, 0.02 * np.ptp(room.x)
    return Axis("x", limits=(low - edge, high + edge)), Axis("y", limits=room.y)


def true_curve(samples: Samples) -> Layer:
    x = samples.grid(60)
    return line(x, samples.truth.at(x), series="True curve", colour=TRUTH, dashed=True)


def moving_fit(clock: Clock, x: Array, curves: Array, name: str = "Fit") -> Layer:
    return line(x, curves, series=name, colour=FIT, width=2.5, only=clock.frames[:, None])


def error_chart(
    clock: Clock,
    across: Axis,
    errors: Mapping[str, Array],
    noise: float,
    *,
    title: str = "Error",
    colours: Sequence[str] = (TRAINING, VALIDATION),
    marks: Sequence[Layer] = (),
    depth: float = 0.1,
) -> Chart:
    """Errors that grow with the clock over a faint copy of the whole, and the noise's level.

    The axis stops at the share `depth` of that level, or an error of 0 would squash the rest.
    """
    whole, level = np.array(list(errors.values())), noise**2
    floor = max(min(whole.min(), level) / 1.5, float(f"{depth * level:.1g}"))
    return Chart(
        title,
        across,
        Axis("Mean squared error", "log", (floor, None)),
        [
            rule(y=level, series="Noise²", colour=GREY),
            *marks,
            *live.curves(clock, errors, colours, preview=True),
        ],
        alt=f"{', '.join(errors)}: mean squared error against {across.title}, on a log scale.",
    )


def log_axis(title: str, values: Array) -> Axis:
    return Axis(title, "log", (values[0] / 1.2, values[-1] * 1.2))


def weight_chart(
    clock: Clock, weights: Array, degrees: ArrayLike, before: Array | None = None
) -> Chart:
    """Signed weights by power of x, over those from `before` a remedy.

    A power above its frame's degree has no bar.
    """
    names, now = [str(k + 1) for k in range(weights.shape[1])], clock.frames[:, None]
    present = np.arange(len(names)) < np.reshape(degrees, (-1, 1))
    at, zero = np.nonzero(present & (weights == 0))
    layers = [
        rule(y=0, dashed=False, opacity=0.4),
        live.bars(names, np.where(present, weights, np.nan), series="Weight", colour=FIT, only=now),
        live.zero_rings(zero, 0, at),
    ]
    if before is not None:
        faint = np.where(present, before, np.nan)
        layers.insert(
            0,
            live.bars(
                names, faint, series="Before", legend=True, colour=RED, opacity=0.3, only=now
            ),
        )
    # The axis always has room for huge weights, so that small ones look small.
    top = 2 * max(np.abs([weights, weights if before is None else before]).max(), 1e4)
    return Chart(
        "Weights",
        Axis("Power of x", names=names),
        Axis("Weight (log scale)", "symlog", (-top, top)),
        layers,
        alt="A bar for the weight of each power of x, upward if positive and downward if negative.",
    )


def beyond_rounding(error: float) -> float:
    """What is left of an exact fit's error is rounding."""
    return error if error > 1e-10 else 0.0


def error_text(error: float) -> str:
    return number(beyond_rounding(error), 2)


def data_latex(samples: Samples) -> str:
    return rf"y = {samples.truth.latex} + \text{{noise of size }} {tex(samples.noise)}"
