"""Charts against λ: the coefficient paths, and the cross-validation curve.

Their clock runs over λ from the smallest to the largest, and so does every array.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..checks import Array
from ..wording import count, number, shortened
from .axes import Axis
from .chart import Chart, Picture
from .clock import Clock
from .colours import GREY, INK, VALIDATION, palette
from .live import followed
from .marks import Layer, labels, note, points, rule, segments

if TYPE_CHECKING:
    from ..solvers.results import Path
    from ..validation import CrossValidation

MOST_PATHS, COLOURED, MOST_CLASSES = 60, 6, 12


def lam_axis(clock: Clock) -> Axis:
    low, high = clock.values[[0, -1]]
    if 0 < low < high:
        return Axis("Strength λ", "log", (low, high))
    return Axis("Strength λ", "log" if high else "linear", decades=_decades(clock.values))


def _decades(lams: Array) -> int:
    """Enough for λ = 0 to rest on the floor, just below the others."""
    positive = lams[lams > 0]
    return int(np.log10(positive[-1] / positive[0])) + 2 if len(positive) else 1


def cursor(clock: Clock) -> Layer:
    return rule(x=clock.values, only=clock.frames, dashed=False, opacity=0.35)


def longest_kept(weights: Array) -> list[int]:
    """The columns that are ever used, from the last that a growing λ drops to the first."""
    used = weights != 0
    last = len(used) - 1 - used[::-1].argmax(axis=0)
    size_then = np.abs(weights[last, np.arange(len(last))])
    return [int(j) for j in np.lexsort((size_then, last))[::-1] if used[:, j].any()]


def path_chart(
    title: str,
    clock: Clock,
    weights: Array,
    names: Sequence[str],
    order: Sequence[int],
    legend: bool = True,
) -> Chart:
    """Each column of `weights` against λ. The first in `order` have colours."""
    leaders, size = list(order[:COLOURED]), len(names)
    others = [j for j in np.argsort(-abs(weights).max(axis=0), kind="stable") if j not in leaders]
    shown = [*others[: MOST_PATHS - len(leaders)], *leaders]
    colours = np.array([GREY] * (len(shown) - len(leaders)) + [*palette(range(len(leaders)))])
    series = np.array(shortened([names[j] for j in shown], 60))
    zeros = [f"{n:,} of {size:,} exactly 0" for n in (weights == 0).sum(axis=1)]
    hidden = np.delete(weights, shown, axis=1).any()
    layers = [
        cursor(clock),
        *followed(
            clock,
            weights.T[shown],
            28,
            series=series[:, None],
            colour=colours[:, None],
            legend=False,
        ),
        note(zeros, corner="top right", only=clock.frames),
    ]
    keys = zip(shortened([names[j] for j in leaders]), palette(range(len(leaders))), strict=True)
    return Chart(
        title + f": {len(shown)} of {size:,}" * bool(hidden),
        lam_axis(clock),
        Axis("Weight"),
        layers,
        alt=f"{title}: each weight against λ.",
        legend={name: str(colour) for name, colour in keys} if legend else {},
    )


def validation_chart(
    title: str,
    clock: Clock,
    cv: "CrossValidation",
    loss_name: str,
    curves: Sequence[Layer] = (),
    from_zero: bool = False,
) -> Chart:
    """The held-out loss with its error bars and the two λ that it picks, beside other `curves`."""
    order, sign = np.argsort(cv.lams), 1 if cv.scoring is None else -1
    lams, mean, error = cv.lams[order], sign * cv.mean_losses[order], cv.standard_errors[order]
    low, high = mean - error, mean + error
    floor, peak = 0 if from_zero else low[np.isfinite(low)].min(), high[np.isfinite(high)].max()
    room = peak - floor or abs(peak) or 1
    bar = sign * (cv.mean_losses + cv.standard_errors)[cv.index_min]
    used = (cv.path.weights[order] != 0).reshape(len(lams), -1, cv.path.weights.shape[-1])
    data = {"x": lams, "y": mean, "Standard error": error}
    layers = [
        cursor(clock),
        rule(y=bar, opacity=0.5, series=f"Best {'+' if sign > 0 else '−'} 1 SE"),
        rule(x=[cv.lam_min, cv.lam_1se], series=["λmin", "λ1se"], legend=False),
        labels(cv.lam_min, peak - 0.03 * room, "λmin", align="right", dx=-5, size=13),
        labels(cv.lam_1se, peak + 0.04 * room, "λ1se", align="left", dx=5, size=13),
        segments(lams, low, lams, high, colour=VALIDATION, opacity=0.6, data={}),
        points(lams, mean, size=25, series="Validation ± 1 SE", colour=VALIDATION, data=data),
        *curves,
        points(lams, mean, size=130, hollow=True, colour=INK, only=clock.frames),
        note(
            [f"{count(n, 'feature')} in use" for n in used.any(axis=1).sum(axis=1).tolist()],
            corner="bottom right",
            only=clock.frames,
        ),
    ]
    return Chart(
        title,
        lam_axis(clock),
        Axis(loss_name, limits=(0 if from_zero else floor - 0.1 * room, peak + 0.08 * room)),
        layers,
        alt="Cross-validated error against λ with error bars, and the two λ that it picks.",
    )


def path_picture(path: "Path") -> Picture:
    clock = _clock(path, path.lams.min())
    charts = _path_charts(path, clock)
    return (
        Picture(clock, charts) if len(charts) < 4 else Picture(clock, charts[:3], below=charts[3:])
    )


def validation_picture(cv: "CrossValidation") -> Picture:
    clock = _clock(cv.path, cv.lam_min)
    paths = _path_charts(cv.path, clock)
    score = cv.scoring if isinstance(cv.scoring, str) else "score"
    name = f"Held-out {'loss' if cv.scoring is None else score}"
    curve = validation_chart("Cross-validation", clock, cv, name)
    return (
        Picture(clock, [curve, *paths]) if len(paths) == 1 else Picture(clock, curve, below=paths)
    )


def _clock(path: "Path", rest: float) -> Clock:
    lams = np.sort(path.lams)
    captions = [f"λ = {number(lam)}" for lam in lams.tolist()]
    return Clock("λ", lams, labels=captions, rest=int(np.searchsorted(lams, rest)))


def _path_charts(path: "Path", clock: Clock) -> list[Chart]:
    """One chart, or under softmax one for each class. A column has one colour in them all."""
    weights = path.weights[np.argsort(path.lams)]
    names = [str(name) for name in path.columns or (f"x{j}" for j in range(weights.shape[-1]))]
    if weights.ndim == 2:
        return [path_chart("Coefficient paths", clock, weights, names, longest_kept(weights))]
    order = longest_kept(abs(weights).max(axis=1))
    classes = range(weights.shape[1]) if path.classes is None else path.classes.tolist()
    of = f" (of {len(classes)})" * (len(classes) > MOST_CLASSES)
    return [
        path_chart(f"Class {label}{of}", clock, weights[:, k], names, order, legend=k < 3)
        for k, label in enumerate(shortened([str(label) for label in classes[:MOST_CLASSES]]))
    ]
