"""A term's effect, drawn over the rows that it was fitted to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...charts import Axis, Chart, Clock, Layer
from ...charts.axes import round_numbers
from ...charts.colours import BLUE, GREY, ORANGE, palette
from ...charts.marks import boxes, line, points, rule, segments
from ...checks import Array, Indices
from ...wording import number, shortened
from ..effects import Grid, Term
from ..report import Report
from ..wording import printable
from .sample import Sample
from .sentences import effect_sentence, effect_title, shown_effect

MOST_LABELS, MOST_CURVES = 12, 6


def effect_charts(sample: Sample, terms: Sequence[Term], clock: Clock | None = None) -> list[Chart]:
    """A chart for each term, all on one scale. With a `clock`, an effect has one for each frame."""
    terms = [sample.trimmed(term) for term in terms]
    span, charts = sample.span(terms), []
    for term, title in zip(terms, shortened([term.name for term in terms], 50), strict=True):
        alt = f"The effect of {title} at each λ." if clock else effect_sentence(sample.report, term)
        effects = term.effect if clock else term.effect[None]
        frames = {"only": clock.frames[:, None, None]} if clock else {}
        if term.kind == "pair":
            x, y, layers, legend = _surface(sample, term, effects[0])
        else:
            draw = _curves if _is_ordered(sample, term) else _levels
            x, y, layers, legend = *draw(sample, term, effects, span, frames), {}
        heading = title if term.kind == "pair" else f"Effect of {title}"
        charts.append(Chart(heading, x, y, layers, alt=alt, legend=legend))
    return charts


def _is_ordered(sample: Sample, term: Term) -> bool:
    return term.kind != "words" and sample.source(term).part != "category"


def _curves(
    sample: Sample, term: Term, effects: Array, span: tuple[float, float], frames: dict[str, Any]
) -> tuple[Axis, Axis, list[Layer]]:
    """For numbers and dates. `effects` has the shape (frames, outputs, grid)."""
    report, (grid,), (low, high) = sample.report, term.grids, span
    x, across = sample.places(term, grid), _grid_axis(sample, term, 0)
    outputs, looks = _outputs(report)
    if term.name in sample.partial_residuals:
        dots = _dots(x, shown_effect(report, sample.partial_residuals[term.name]))
    else:  # A rug along the bottom, with a strip for each class.
        classes = _common_classes(report)
        strip = np.zeros(len(x))
        names, colours = np.array("Row"), np.array(GREY)
        if len(classes):
            actual = report.study.target.values[sample.rows].astype(int)
            strip = np.searchsorted(classes, actual).astype(float)
            x = np.where(np.isin(actual, classes), x, np.nan)
            kept = np.minimum(strip, len(classes) - 1).astype(int)
            names = np.take(shortened(report.model.classes, 18), classes[kept])
            colours = np.take([GREY, ORANGE], kept) if len(outputs) == 1 else palette(kept)
        depth = 0.07 * (high - low)
        top, bottom = (shown_effect(report, low - depth * (strip + end)) for end in (0.15, 0.85))
        rug: dict[str, Any] = {"series": names, "colour": colours, "legend": len(classes) == 2}
        dots = segments(
            x, top, x, bottom, opacity=0.4, data={"x": x, "Row": sample.rows + 1}, **rug
        )
        low -= depth * max(len(classes), 1)
    along = np.arange(len(grid)) if isinstance(grid, tuple) else grid
    curves = shown_effect(report, effects[:, outputs])
    layers = [
        dots,
        rule(y=shown_effect(report, 0.0), width=0.6, dashed=False, opacity=0.5),
        line(along, curves, width=3, **looks, **frames),
    ]
    gaps = sample.source(term).is_missing(sample.rows).any()
    if gaps and term.missing is not None and len(outputs) == 1 and not frames:
        layers.append(rule(y=shown_effect(report, term.missing), series="If missing"))
    return across, _effect_axis(report, (low, high)), layers


def _levels(
    sample: Sample, term: Term, effects: Array, span: tuple[float, float], frames: dict[str, Any]
) -> tuple[Axis, Axis, list[Layer]]:
    """For categories and words: the commonest or the strongest, in the order of their effects."""
    report, (labels,) = sample.report, term.grids
    outputs, looks = _outputs(report)
    rank = np.abs(effects).max(axis=(0, 1))
    if term.kind != "words":
        rank = np.histogram(sample.places(term, labels), np.arange(len(labels) + 1) - 0.5)[0]
    shown = np.argsort(-rank, kind="stable")[:MOST_LABELS]
    shown = shown[np.argsort(effects[:, outputs[0], shown].mean(axis=0))]
    names = tuple(str(labels[i]) for i in shown)
    values = shown_effect(report, effects[:, outputs][:, :, shown])
    none, place = shown_effect(report, 0.0), np.arange(len(shown))
    options = {"data": {"x": values, "y": place}, **looks, **frames}
    layers = [rule(x=none, width=0.6, dashed=False, opacity=0.5)]
    if term.kind != "words" and term.name in sample.partial_residuals:
        residuals = shown_effect(report, sample.partial_residuals[term.name])
        layers += [
            _dots(residuals, sample.places(term, names)),
            segments(values, place - 0.4, values, place + 0.4, width=3.5, **options),
        ]
    else:
        edges = place + np.linspace(-0.38, 0.38, len(outputs) + 1)[:, None]
        layers.append(boxes(none, edges[:-1], values, edges[1:], **options))
    title = f"{len(shown)} of {len(labels):,}" if len(shown) < len(labels) else ""
    return _effect_axis(report, span), Axis(title, names=names), layers


def _surface(
    sample: Sample, term: Term, effects: Array
) -> tuple[Axis, Axis, list[Layer], dict[str, str]]:
    """For a pair: a map of what it adds to its two columns' own effects."""
    report, output = sample.report, int(np.abs(effects).max(axis=(1, 2)).argmax())
    axes = [_grid_axis(sample, term, side) for side in (0, 1)]
    grids = [grid[: len(axis.names) or None] for axis, grid in zip(axes, term.grids, strict=True)]
    x, y = (np.arange(len(g), dtype=float) if isinstance(g, tuple) else g for g in grids)
    surface = effects[output, : len(x), : len(y)]
    strongest = 4 * max(pair.importance for pair in report.terms if pair.kind == "pair") or 1
    opacity = np.char.mod("%02x", (220 * np.minimum(np.abs(surface) / strongest, 1)).astype(int))
    colours = np.char.add(np.where(surface > 0, BLUE, ORANGE), opacity)
    values, across, up = shown_effect(report, surface), _edges(grids[0]), _edges(grids[1])
    title = effect_title(report, output)
    cells = boxes(
        *(across[:-1, None], up[:-1], across[1:, None], up[1:]),
        colour=colours,
        tip=[[f"{title}: {number(value)}" for value in row] for row in values],
        data={"x": x[:, None], "y": y, title: values},
    )
    dots = _dots(sample.places(term, grids[0]), sample.places(term, grids[1], 1), size=6)
    sign = "×" if report.model.link == "log" else ""
    ends = {
        f"{sign}{number(values.min(), 2)}": ORANGE,
        f"{sign or '+'}{number(values.max(), 2)}": BLUE,
    }
    return axes[0], axes[1], [cells, dots], ends


def _edges(grid: Grid) -> Array:
    if isinstance(grid, tuple):
        return np.arange(-0.5, len(grid), dtype=np.float64)
    return np.concatenate([grid[:1], (grid[1:] + grid[:-1]) / 2, grid[-1:]])


def _dots(x: Array, y: Array, size: float = 14) -> Layer:
    return points(x, y, size=size, opacity=0.45, colour=GREY, series="Row", legend=False)


def _common_classes(report: Report) -> Indices:
    if not report.model.classes:
        return np.zeros(0, np.intp)
    counts = np.bincount(report.study.target.values[report.study.rows].astype(np.intp))
    return np.sort(np.argsort(-counts, kind="stable")[:MOST_CURVES])


def _outputs(report: Report) -> tuple[Indices, dict[str, Any]]:
    """Which outputs are drawn, and the options that name and colour them."""
    if len(report.outputs) == 1:
        return np.zeros(1, np.intp), {"series": "Effect", "colour": BLUE, "legend": False}
    classes = _common_classes(report)
    names = np.take(shortened(report.outputs, 18), classes)
    return classes, {"series": names[:, None], "colour": palette(range(len(classes)))[:, None]}


def _effect_axis(report: Report, span: tuple[float, float]) -> Axis:
    low, high = shown_effect(report, np.array(span))
    return Axis(
        effect_title(report), "log" if report.model.link == "log" else "linear", (low, high)
    )


def _grid_axis(sample: Sample, term: Term, side: int) -> Axis:
    source, grid = sample.source(term, side), term.grids[side]
    title = printable(source.column, 30)
    title += "" if source.part in ("number", "category", "days") else f": {source.part}"
    if isinstance(grid, tuple):
        letters = None if source.part == "category" else 3  # Of a month or a weekday.
        return Axis(title, names=[label[:letters] for label in grid[: 2 * MOST_LABELS]])
    low, high = float(grid[0]), float(grid[-1])
    if low >= high:
        return Axis(title)
    marks = {}
    if source.part == "days":
        marks = _date_marks(low, high)
    elif (
        1800 <= low < high <= 2100 and low % 1 == high % 1 == 0
    ):  # Years are written with no comma.
        marks = {year: f"{year:.0f}" for year in round_numbers(low, high) if not year % 1}
    return Axis(title, limits=(low, high), marks=marks)


def _date_marks(low: float, high: float) -> dict[float, str]:
    """Up to four days, counted from 1970, that begin a year, a month, a day or a minute."""
    unit = next(u for u, days in {"Y": 1100, "M": 95, "D": 3, "m": 0}.items() if high - low > days)
    first, last = (
        np.datetime64(int(86_400 * day), "s").astype(f"M8[{unit}]") for day in (low, high)
    )
    moments = np.arange(first + 1, last + 1)
    moments = moments[:: 1 + len(moments) // 4]
    days = moments.astype("M8[s]").astype(float) / 86_400
    return {day: str(at).replace("T", " ") for day, at in zip(days.tolist(), moments, strict=True)}
