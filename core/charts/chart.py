"""A chart, and the picture that several charts make on one clock."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from . import vega
from .axes import Axis
from .clock import Clock
from .handles import DataPoints, Handle
from .marks import Layer
from .table import plotted_rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    """The first is at the back."""
    _: KW_ONLY
    alt: str
    """A page rebuilds the chart when this or the title changes, so leave out a run's numbers."""
    height: int | None = None
    """In pixels, for a chart that cannot take what its place in the picture gives it."""
    true_aspect: bool = False
    """Give x and y the same unit."""
    legend: Mapping[str, str] = field(default_factory=dict)
    """Names and colours to list before the layers' own."""
    handles: Sequence[Handle] = ()
    """Each can be dragged. If there is only one, a click on the chart moves it too."""
    points: DataPoints | None = None
    params: Sequence[vega.Spec] = ()
    """More Vega-Lite parameters."""

    def specification(self, frame: int = 0) -> vega.Spec:
        """Vega-Lite that opens on `frame`, with its data sets as Arrow tables."""
        spec = vega.specification(self.x, self.y, self.layers, self.true_aspect, frame)
        spec["params"] += self.params
        return spec

    def legend_entries(self) -> dict[str, tuple[str, str]]:
        """Each name's colour and swatch."""
        entries = {name: (colour, "block") for name, colour in self.legend.items()}
        for layer in self.layers:
            if layer.swatch:
                pairs = np.broadcast_arrays(layer.columns["series"], layer.columns["colour"])
                for name, colour in zip(*(part.ravel().tolist() for part in pairs), strict=True):
                    entries.setdefault(name, (colour, layer.swatch))
        return entries

    def table(self, clock: Clock | None = None) -> "pd.DataFrame":
        """All that is plotted in any frame, once and at full precision."""
        return plotted_rows(self.title, self.x, self.y, self.layers, clock)


@dataclass(frozen=True, eq=False)
class Picture:
    """The charts of one view, by their rank. Their titles must differ."""

    clock: Clock | None
    main: Chart | Sequence[Chart]
    """What answers the view's question. Several stand side by side, as equals."""
    side: Sequence[Chart] = ()
    """To the right, in columns of two."""
    below: Sequence[Chart] = ()
    """A row beneath all the others."""
    under: Sequence[Chart] = ()
    """Beneath the main chart, in its column."""

    @property
    def mains(self) -> list[Chart]:
        return [self.main] if isinstance(self.main, Chart) else list(self.main)

    @property
    def charts(self) -> list[Chart]:
        return [*self.mains, *self.under, *self.side, *self.below]
