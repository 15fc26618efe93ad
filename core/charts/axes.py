"""A chart's axes: what range they cover, and how they are ticked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..wording import number, shortened

_LOG_MARKS = {300: (1,), 5: (1, 2, 5), 2.5: (1, 1.5, 2, 3, 5, 7)}
"""The ticks in each decade of a log scale, by the least ratio of its ends."""


def round_numbers(low: float, high: float, most: int = 6) -> list[float]:
    """Evenly spaced numbers in a range, a step of 1, 2 or 5 times a power of ten apart.

    >>> round_numbers(-0.3, 1.7)
    [0.0, 0.5, 1.0, 1.5]
    """
    least = (high - low) / most
    power = math.floor(math.log10(least))
    step = next(m for m in (1, 2, 5, 10) if m * 10.0**power >= least) * 10.0**power
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [round(k * step, -power) for k in multiples]


@dataclass(frozen=True, eq=False)
class Axis:
    title: str
    """An axis with neither a title nor names is hidden."""
    scale: Literal["linear", "log", "symlog"] = "linear"
    limits: tuple[float | None, float | None] = (None, None)
    """An end left as None fits the data."""
    decades: int = 12
    """The most that a log scale spans. Lower values, and zeros, rest on a labelled floor."""
    names: Sequence[str] = ()
    """Labels for the positions 0, 1, 2, …, which makes this an axis of categories."""
    whole: bool = False
    """Tick whole numbers only."""
    reverse: bool = False
    marks: Mapping[float, str] = field(default_factory=dict)
    """Where the ticks go and what they say, for numbers that stand for dates, say."""

    def span(self, values: NDArray[np.float64]) -> tuple[float, float]:
        """The range to show, with a margin at each end that was not given."""
        if self.names:
            return -0.5, len(self.names) - 0.5
        log = self.scale == "log"
        values = values[np.isfinite(values) & (values > 0 if log else True)]
        values = np.clip(values if len(values) else np.ones(1), -1e30, 1e30)
        given_low, given_high = self.limits
        high = self._forward(values.max() if given_high is None else given_high)
        low = self._forward(values.min() if given_low is None else given_low)
        if log and given_low is None and low < math.floor(high) - self.decades:
            given_low = low = math.floor(high) - self.decades
        if high - low <= 1e-5 * abs(high):
            room = 1 if log else abs(high) / 2 or 1
            return self._back(min(low, high) - room * (given_low is None)), self._back(high + room)
        margin = 0.04 * (high - low)
        if given_low is None and (log or low != 0):
            low -= margin
        return self._back(low), self._back(high + margin * (given_high is None))

    def _forward(self, value: float) -> float:
        if self.scale == "log":
            return math.log10(max(value, 1e-30))
        return math.asinh(value) if self.scale == "symlog" else float(value)

    def _back(self, value: float) -> float:
        if self.scale == "log":
            return float(10**value)
        return math.sinh(value) if self.scale == "symlog" else value

    def drawable(self, values: NDArray[Any], low: float, high: float) -> NDArray[np.float32]:
        """Values that a browser can draw: near the range, and above a log scale's floor."""
        reach = 100 * (high - low)
        floor = low if self.scale == "log" else low - reach
        return np.asarray(np.clip(values, floor, high + reach), dtype=np.float32)

    def ticks(self, low: float, high: float, floored: bool) -> tuple[list[float], list[str]]:
        """Where the ticks go and what they say, or nothing to let the chart choose."""
        if self.names:
            return list(range(len(self.names))), shortened(self.names)
        if self.marks or self.scale == "linear":
            return list(self.marks), list(self.marks.values())
        if self.scale == "symlog":
            powers = 10.0 ** np.arange(math.ceil(math.log10(max(-low, high, 10))) + 1)
            if (stride := math.ceil(len(powers) / 5)) > 1:  # Then 1 is too near 0 to be labelled.
                powers = powers[stride::stride]
            values = [*-powers[::-1], 0.0, *powers]
        else:
            first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
            stride = math.ceil((last - first) / 7)
            marks = next((m for ratio, m in _LOG_MARKS.items() if high > ratio * low), range(1, 10))
            values = [m * 10.0**p for p in range(first, last + 1) if p % stride == 0 for m in marks]
        values = [value for value in values if low <= value <= high]
        words = [number(value) for value in values]
        if len(values) < 2:
            values = np.linspace(low, high, 4).tolist()
            words = [
                number(value, 2 + int(math.log10(abs(high) / (high - low) + 1))) for value in values
            ]
        if floored:  # The lowest tick gives way, so the two labels cannot collide.
            return [low, *values[1:]], [f"≤ {number(low, 2)}", *words[1:]]
        return values, words
