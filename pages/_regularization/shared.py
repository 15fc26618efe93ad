"""The controls and the words that both views use."""

from dataclasses import replace

import numpy as np

from core import Surface
from core.charts import Axis
from core.charts.maps import WEIGHTS
from core.checks import Array
from core.experiments.regularization.surfaces import LOSSES
from core.wording import number
from pages._ui import controls
from pages._ui.surfaces import YOUR_FORMULA, ask_typed

LAMS = controls.decades(0.01, 20)
FADED = 1e-5
SIZES = {1: r"|w_1| + |w_2|", 2: r"w_1^2 + w_2^2"}
"""R(w) in LaTeX, by its power."""


def ask_loss(default: str) -> Surface:
    name = controls.menu("Loss function", "problem", default, [*LOSSES, YOUR_FORMULA])
    if name == YOUR_FORMULA:
        return replace(ask_typed("(x-2)^2 + 2(y - sin(x))^2"), pace=0.46)
    return LOSSES[name]


def weights_text(w: Array) -> str:
    """(0.95, 0). A faded weight is rounded to 0, so a sentence must say if a 0 is exact."""
    x, y = (number(v if abs(v) >= FADED else 0) for v in w)
    return f"({x}, {y})"


def weight_axis(weights: Array) -> Axis:
    """Room below for a ring on 0, and above for the note."""
    known = np.append(weights[np.abs(weights) < 1e30], 0)
    room = np.ptp(known) or 1
    return Axis("Weight", limits=(known.min() - 0.1 * room, known.max() + 0.25 * room))


def weights_note(w: Array) -> str:
    return ",  ".join(
        f"{name} = {number(v) if v else '0 exactly'}" for name, v in zip(WEIGHTS, w, strict=True)
    )
