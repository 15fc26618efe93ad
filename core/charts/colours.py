"""Colours. Each is readable on the light and the dark theme, and by the colour-blind."""

from collections.abc import Sequence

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

VIRIDIS = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
TERRAIN = ("#0b0d33", "#241668", "#4d1a8c", "#86238f", "#c03580", "#ee6a65", "#fba56b")
"""A landscape in either theme, from low to high. It is darkest where the paths gather."""
GREY_TERRAIN = ("#0a0a14", "#9aa0ad")
"""For a landscape on which colour means something else."""
MAP_INK, CASING = "#ffffff", "#0a0a23"
"""On a landscape: what stands in for `INK`, and the edge that sets each line off."""


def shade(
    share: ArrayLike, ramp: Sequence[str] = VIRIDIS, light: ArrayLike = 1
) -> NDArray[np.str_]:
    """Colours for values from 0 to 1. A `light` of 0 makes one black, 1 keeps it, 2 is white."""
    stops, light = np.linspace(0, 1, len(ramp)), np.asarray(light)
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp]).T
    lit = (
        np.interp(np.asarray(share), stops, c) * (1 - abs(light - 1)) + 255 * (light - 1).clip(0)
        for c in channels
    )
    red, green, blue = (channel.astype(int) for channel in lit)
    return np.char.mod("#%06x", red << 16 | green << 8 | blue)


def on_terrain(colours: ArrayLike) -> NDArray[np.str_]:
    """`colours`, made light enough for a landscape."""
    used, at = np.unique(colours, return_inverse=True)
    lighter = [MAP_INK if colour == INK else str(shade(0, [colour], 1.2)) for colour in used]
    return np.array(lighter, dtype=str)[at].reshape(np.shape(colours))
