"""Charts as values, which a page, a notebook, an image and a CSV file can all render."""

from .axes import Axis
from .chart import Chart, Picture
from .clock import Clock
from .marks import Layer

__all__ = ["Axis", "Chart", "Clock", "Layer", "Picture"]
