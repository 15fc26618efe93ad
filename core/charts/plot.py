"""`plot` and `show`: results as pictures in a notebook or a script. Altair loads on first use."""

import sys
import webbrowser
from collections.abc import Callable, Mapping
from pathlib import Path as File
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from ..checks import Array, InputError, check_kind
from ..descent import Trace
from ..objectives.base import NO_PENALTY, Function, Objective, Penalised
from ..regularizers import Regularizer
from . import plot_paths, plot_runs
from .chart import Picture

if TYPE_CHECKING:
    from ..tables.report import Report
    from .plot_altair import AltairChart


def plot(
    result: Any,
    objective: Objective | Callable[[Array], Any] | None = None,
    regularizer: Regularizer | None = None,
) -> "AltairChart":
    """An Altair chart of a Trace, a dict of named Traces, a Path, a CrossValidation or a Report.

    Runs of one or two weights are drawn on their `objective` and `regularizer`, if you pass them.
    """
    from .plot_altair import as_altair

    if isinstance(result, Trace):
        return as_altair(plot_runs.one_run(result, _terrain([result], objective, regularizer)))
    if isinstance(result, Mapping) and result:
        traces = {str(name): trace for name, trace in result.items()}
        for name, trace in traces.items():
            check_kind(f"The run {name!r}", trace, Trace, "minimize(...)")
        terrain = _terrain([*traces.values()], objective, regularizer)
        return as_altair(plot_runs.race(traces, terrain))
    if objective is not None or regularizer is not None:
        raise InputError("Only a Trace, or a dict of them, is drawn on an objective.")
    return as_altair(result if isinstance(result, Picture) else _picture(result))


def show(chart: "AltairChart") -> None:
    """Display `chart` in a notebook. Elsewhere, write it to a temporary page, and open that."""
    if "ipykernel" in sys.modules:
        chart.show()
        return
    with NamedTemporaryFile(
        "w", encoding="utf-8", prefix="descentlab-", suffix=".html", delete=False
    ) as file:
        file.write(chart.to_html(inline=True))  # The page needs no network.
    print(f"The picture is in {file.name}")
    if sys.stdout and sys.stdout.isatty():
        webbrowser.open(File(file.name).as_uri())


def _terrain(
    traces: list[Trace], objective: Any, regularizer: Regularizer | None
) -> Objective | None:
    regularizer = check_kind("regularizer", regularizer or NO_PENALTY, Regularizer, "L1(0.1)")
    shapes = {trace.weights.shape[1:] for trace in traces}
    if objective is None or shapes not in ({(1,)}, {(2,)}):
        return None
    if not isinstance(objective, Objective):
        if not callable(objective):
            raise InputError(f"objective must be what minimize was given, but it is {objective!r}.")
        objective = Function(objective)
    return plot_runs.Terrain(Penalised(objective, regularizer, shapes.pop()))


def _picture(result: object) -> Picture:
    from ..solvers.results import Path

    if isinstance(result, Path):
        return plot_paths.path_picture(result)
    from ..validation import CrossValidation

    if isinstance(result, CrossValidation):
        return plot_paths.validation_picture(result)
    from ..tables.report import Report

    if isinstance(result, Report):
        return _report_picture(result)
    raise InputError(
        "plot takes a Trace, a dict of named Traces, a Path, a CrossValidation or a Report, but it "
        f"was given {'an empty dict' if isinstance(result, Mapping) else type(result).__name__}."
    )


def _report_picture(report: "Report") -> Picture:
    """The report's overview, then the next largest effects, then the test."""
    from ..tables.reporting import sections

    overview, test = sections.overview(report).picture, sections.test(report).picture
    shown = {chart.title for chart in overview.charts}
    effects = [c for c in sections.effects(report, most=4).picture.charts if c.title not in shown]
    return Picture(test.clock, overview.main, overview.side, below=[*effects[:3], *test.charts])
