"""Maps that change with the clock.

All the frames are stacked in one image, which the clock slides past the chart. An image for each
frame would be larger, and would flicker while the browser loads it.
"""

from base64 import b64encode
from dataclasses import replace
from io import BytesIO
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from core.charts import Clock, Layer
from core.charts.colours import GREY, PALETTE
from core.charts.marks import Options, image

LEVELS = 8
GAP, NEUTRAL = 0, 1
Tints = NDArray[np.uint8]


def tints(colour: NDArray[Any], strength: NDArray[Any]) -> Tints:
    """A code for each pixel, from its place in the palette and a strength between 0 and 1."""
    level = np.rint(LEVELS * np.nan_to_num(strength).clip(0, 1)).astype(np.uint8)
    return np.asarray(NEUTRAL + (LEVELS * colour.astype(np.uint8) + level) * (level > 0))


def signed_tints(values: NDArray[Any]) -> Tints:
    """The first colour at −1, and the second at +1."""
    return tints(values > 0, np.abs(values))


def by_step(name: str, clock: Clock, frames: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """For a download: a column for each frame. A row for each would repeat every pixel's place."""
    return {
        f"{name} at step {step:.0f}": row for step, row in zip(clock.values, frames, strict=True)
    }


def film(
    frames: Tints,
    x: float,
    y: float,
    x2: float,
    y2: float,
    strongest: float,
    **options: Unpack[Options],
) -> Layer:
    """`frames` are (frames, rows, columns), row 0 lowest. y and y2 must reach the chart's edges."""
    pixels = Image.fromarray(np.concatenate(frames)[::-1])
    alphas = [round(255 * strongest * level / LEVELS) for level in range(1, LEVELS + 1)]
    colours = [f"{GREY}00", f"{GREY}1f", *(f"{c}{a:02x}" for c in PALETTE for a in alphas)]
    pixels.putpalette(bytes.fromhex("".join(c[1:] for c in colours[: frames.max() + 1])), "RGBA")
    pixels.save(file := BytesIO(), "png", compress_level=3)
    layer = image(
        "data:image/png;base64," + b64encode(file.getvalue()).decode(), x, y, x2, y2, **options
    )
    place = {
        "low": np.array(float(y)),
        "high": np.array(float(y2)),
        "frames": np.array(len(frames)),
    }
    slide = [
        {"calculate": f"datum.low + ({frame} - clock) * (datum.high - datum.low)", "as": end}
        for end, frame in (("y", "0"), ("y2", "datum.frames"))
    ]
    return replace(
        layer,
        mark=layer.mark | {"smooth": True},
        columns=layer.columns | place,
        extra={"transform": slide},
    )
