"""Colours. Each is readable on the light and the dark theme, and by the colour-blind."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..optimizers import OPTIMIZERS

INK = "currentColor"
"""The theme's text colour."""
GREY = "#8a93a3"
BLUE, ORANGE, GREEN = "#2b7bd6", "#e69f00", "#009e73"
RED, PINK, SKY = "#d55e00", "#cc79a7", "#56b4e9"

# Okabe and Ito's palette comes first, then colours after Paul Tol's.
PALETTE = (
    *(BLUE, ORANGE, GREEN, PINK, SKY, RED),
    *("#999933", "#aa4499", "#44aa99", "#cc6677", "#7b6fd0", "#a6761d", "#ee3377", "#7f8fa6"),
)

TRAINING, VALIDATION, TRUTH, FIT = BLUE, ORANGE, GREY, GREEN
L1_COLOUR, L2_COLOUR = RED, BLUE


def palette(index: ArrayLike) -> NDArray[np.str_]:
    """The colours of the categories numbered `index`, starting over when they run out."""
    return np.take(PALETTE, np.asarray(index, dtype=int), mode="wrap")


OPTIMIZER_COLOURS = {name: str(palette(i)) for i, name in enumerate(OPTIMIZERS)}

_VIRIDIS = np.array([(253, 231, 37), (94, 201, 98), (33, 145, 140), (59, 82, 139), (68, 1, 84)])


def shade(share: ArrayLike) -> NDArray[np.str_]:
    """Colours for values from 0 (yellow) to 1 (dark violet)."""
    stops = np.linspace(0, 1, len(_VIRIDIS))
    red, green, blue = (np.interp(np.asarray(share), stops, c).astype(int) for c in _VIRIDIS.T)
    return np.char.mod("#%06x", red << 16 | green << 8 | blue)
