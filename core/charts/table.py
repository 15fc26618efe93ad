"""The numbers that a chart plots, as a table with a name for every row and column."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .axes import Axis
from .clock import Clock
from .marks import Layer

if TYPE_CHECKING:
    import pandas as pd


def plotted_rows(
    title: str, x: Axis, y: Axis, layers: Sequence[Layer], clock: Clock | None
) -> "pd.DataFrame":
    import pandas as pd

    # A line, its faint preview and the dot that runs along it are the same numbers. So the layers
    # that say most come first, and a later row is left out if it says nothing new.
    parts = [(layer, _rows(layer, {"x": x, "y": y}, clock)) for layer in layers if layer.data]
    kept: list[pd.DataFrame] = []
    for _, rows in sorted(parts, key=lambda p: ("url" in p[0].columns, -p[1].shape[1])):
        for earlier in kept:
            if set(rows) <= set(earlier):
                seen = pd.MultiIndex.from_frame(earlier[rows.columns])
                rows = rows[~pd.MultiIndex.from_frame(rows).isin(seen)]
        if len(rows):
            kept.append(rows if "series" in rows else rows.assign(series=title))
    table = pd.concat(kept, ignore_index=True) if kept else pd.DataFrame({"series": []})

    across, up = (a.title or ("name" if a.names else c) for c, a in (("x", x), ("y", y)))
    if across == up:
        across, up = f"{across} (across)", f"{up} (up)"
    headings = {
        **{"series": "series", "group": "group", "clock": f"at {clock.name if clock else 'frame'}"},
        **{"x": across, "x2": f"{across} (to)", "y": up, "y2": f"{up} (to)"},
    }
    return table[[c for c in headings | dict.fromkeys(table) if c in table]].rename(
        columns=headings
    )


def _rows(layer: Layer, axes: dict[str, Axis], clock: Clock | None) -> "pd.DataFrame":
    import pandas as pd

    columns = {c: values for c, values in layer.columns.items() if c in ("series", "group")}
    if (tip := layer.columns.get("tip")) is not None and not tip.ndim:
        columns.setdefault("series", tip)
    for frames in {"since", "only"} & set(layer.columns):
        frame = layer.columns[frames].astype(int)
        columns["clock"] = clock.values[frame] if clock else frame
    columns |= layer.data
    arrays = np.broadcast_arrays(*columns.values())
    rows = pd.DataFrame({c: array.ravel() for c, array in zip(columns, arrays, strict=True)})
    rows = rows.dropna(subset=list(layer.data))  # A NaN is not drawn.
    if clock and "clock" in rows and "x" in rows:
        along_clock = axes["x"].title == clock.name and "since" in layer.columns
        if along_clock or (rows["clock"] == rows["x"]).all():
            del rows["clock"]
    for c, axis in axes.items():
        if axis.names and c in rows:
            middle = (rows[c] + rows.pop(f"{c}2")) / 2 if f"{c}2" in rows else rows[c]
            rows[c] = np.take(axis.names, np.rint(middle).astype(int), mode="clip")
    return rows
