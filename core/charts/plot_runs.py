"""The picture of one run, or of several in a race: the path, the loss and the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..checks import Array, InputError, Values
from ..descent import RUNAWAY, Trace
from ..experiments.frames import frame_steps
from ..objectives.base import Objective, Penalised
from ..stopping import Status
from ..wording import count, shortened
from .axes import Axis
from .chart import Chart, Picture
from .clock import Clock
from .colours import GREY, OPTIMIZER_COLOURS, palette
from .live import STEP, looks, until_gone
from .maps import contour_map, square, start_mark
from .marks import Layer, line, points, rule

FRAMES = 300
MOST_RUNS, MOST_WEIGHTS, COLOURED = 50, 30, 6
MOST_ROWS = 20_000
"""Of an objective that is mapped. Each of the map's 20,000 heights takes a pass over them."""
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Terrain(Objective):
    """A penalised objective that takes all the places of a map at once, in little memory."""

    vectorised = True

    def __init__(self, problem: Penalised) -> None:
        if problem.objective.rows > MOST_ROWS:
            raise InputError(
                f"An objective of over {MOST_ROWS:,} rows takes too long to map. Leave it out, "
                "or pass one on a sample of the rows."
            )
        self.problem = problem

    @np.errstate(all="ignore")
    def value(self, w: Array) -> Values:
        parts = np.array_split(w, -(-w.shape[1] // self.problem.most_runs), axis=1)
        return np.concatenate([self.problem.value(part) for part in parts])


def one_run(trace: Trace, terrain: Objective | None = None) -> Picture:
    runs = _Runs({"This run": trace})
    loss = runs.loss_chart(f"Loss: {count(trace.steps, 'step')}, {trace.status.value}")
    if runs.size == 0:  # Training on many columns keeps no weights.
        return Picture(runs.clock, loss)
    if runs.size not in (1, 2):
        return Picture(runs.clock, [loss, runs.weight_chart()])
    return Picture(runs.clock, runs.path_chart(terrain), [loss, runs.weight_chart()])


def race(traces: Mapping[str, Trace], terrain: Objective | None = None) -> Picture:
    if len(traces) > MOST_RUNS:
        raise InputError(f"plot draws at most {MOST_RUNS} runs, but there are {len(traces):,}.")
    runs = _Runs(traces)
    if runs.size in (1, 2):
        side = [runs.loss_chart("Loss", legend=False), runs.size_chart()]
        return Picture(runs.clock, runs.path_chart(terrain), side)
    sizes = [runs.size_chart()] if all(trace.weights.size for trace in traces.values()) else []
    return Picture(runs.clock, [runs.loss_chart("Loss"), *sizes])


def parting(traces: Mapping[str, Trace], terrain: Objective, step: int) -> Picture:
    """Two runs, with the weight in which they first differ, at `step`."""
    runs = _Runs(traces)
    first, second = (trace.weights[min(step, trace.steps)] for trace in traces.values())
    j = int(abs(first - second).argmax())
    mark = rule(x=step, series=f"They part at step {step}")
    name, mapped = _weight_name(j), runs.size == 2
    weight = runs.over_steps(f"Weight {name}", name, [t.weights[:, j] for t in runs.traces])
    charts = [replace(weight, layers=[mark, *weight.layers]), runs.loss_chart("Loss", not mapped)]
    if not mapped:
        return Picture(runs.clock, charts)
    return Picture(runs.clock, runs.path_chart(terrain), charts)


class _Runs:
    """Named runs on one clock. A run that has ended stays where it is."""

    def __init__(self, traces: Mapping[str, Trace]) -> None:
        self.traces, self.several = [*traces.values()], len(traces) > 1
        names = [
            name + ", diverged" * (trace.status is Status.DIVERGED)
            for name, trace in zip(shortened([*traces], 30), self.traces, strict=True)
        ]
        known = traces.keys() <= OPTIMIZER_COLOURS.keys()
        colours = [OPTIMIZER_COLOURS[n] if known else palette(i) for i, n in enumerate(traces)]
        self.looks = looks(names, [str(colour) for colour in colours])
        sizes = {trace.weights.shape[1] for trace in self.traces}
        self.size = sizes.pop() if len(sizes) == 1 else None

        drawn = [trace.step_numbers[: _tame_rows(trace, RUNAWAY) + 1] for trace in self.traces]
        longest = max(drawn, key=lambda steps: steps[-1])
        self.clock = Clock("Step", longest[frame_steps(len(longest) - 1, FRAMES)])
        self.rows = [np.searchsorted(steps, self.clock.values, "right") - 1 for steps in drawn]
        self.steps = self.at_frames([trace.step_numbers for trace in self.traces])

    def at_frames(self, values: Sequence[Any]) -> Array:
        return np.array([run[rows] for run, rows in zip(values, self.rows, strict=True)], float)

    def in_view(self, values: Sequence[Array]) -> Array:
        """What the axes must hold. A run that explodes leaves the chart, and flattens no other."""
        alone = all(trace.status is Status.DIVERGED for trace in self.traces)
        ends = [max(_tame_rows(t, 100), 2) if alone else _tame_rows(t, 3) for t in self.traces]
        held = [run[:end] for run, end in zip(values, ends, strict=True)]
        return np.concatenate(held).clip(-1e29, 1e29)

    def trails(self, x: Array, y: Array, legend: bool, **each: Any) -> list[Layer]:
        """Lines that grow with the clock, each behind a dot."""
        each, now = each or self.looks, self.clock.frames
        return [
            line(x, y, since=now, legend=legend, **each),
            points(x, y, only=now, legend=False, data={}, **each),
        ]

    def loss_chart(self, title: str, legend: bool = True) -> Chart:
        losses = [trace.losses for trace in self.traces]
        held = self.in_view(losses)
        up = _axis("Loss", held)
        if 0 <= 30 * held.min() < held.max():
            up = Axis("Loss", "log", (None, 2 * held.max()))
        return self.over_steps(title, up, losses, legend and self.several)

    def size_chart(self) -> Chart:
        sizes = [np.hypot.reduce(abs(trace.weights), axis=1) for trace in self.traces]
        return self.over_steps("Size of the weights", "‖w‖", sizes)

    def over_steps(
        self, title: str, up: Axis | str, values: Sequence[Array], legend: bool = False
    ) -> Chart:
        up = _axis(up, self.in_view(values)) if isinstance(up, str) else up
        curves = self.at_frames(values)
        if up.scale != "log":
            curves = np.array([until_gone(up, curve) for curve in curves])
        layers = self.trails(self.steps, curves, legend)
        return Chart(title, STEP, up, layers, alt=f"{title}, against the step.")

    def weight_chart(self) -> Chart:
        """Of the one run. The weights that end largest have colours."""
        (trace,) = self.traces
        order = np.argsort(-abs(trace.weights[-1]), kind="stable")
        coloured, grey = np.sort(order[:COLOURED]), order[COLOURED:MOST_WEIGHTS]
        up, layers = _axis("Weight", self.in_view([trace.weights])), []
        for which, colours in (grey, [GREY] * len(grey)), (coloured, palette(range(len(coloured)))):
            if len(which):
                curves = [until_gone(up, w) for w in trace.weights[self.rows[0]].T[which]]
                each = looks([_weight_name(j) for j in which], [*colours])
                layers += self.trails(self.steps, np.array(curves), which is coloured, **each)
        title = "Weights" + f": {MOST_WEIGHTS} largest of {len(order):,}" * (
            len(order) > MOST_WEIGHTS
        )
        return Chart(title, STEP, up, layers, alt="Each weight against the step.")

    def path_chart(self, terrain: Objective | None) -> Chart:
        """Two weights on a map, or one weight on the graph of its loss."""
        places = [np.column_stack([t.weights, t.losses])[:, :2] for t in self.traces]
        held, ground = self.in_view(places), []
        if self.size == 2:
            low, high = held.min(axis=0), held.max(axis=0)
            centre = tuple(((low + high) / 2).tolist())
            radius = 0.6 * float((high - low).max()) or 1.0
            across, up = square(centre, radius)
            ground += [contour_map(terrain, centre, radius)] if terrain else []
        else:
            across, up = _axis("Weight w", held[:, 0], 0.25), _axis("Loss", held[:, 1], 0.25)
            if terrain:
                grid = np.linspace(*across.span(held[:, 0]), 300)
                ground.append(line(grid, terrain.value(grid[None]), colour=GREY, width=3))
        x, y = self.at_frames(places).transpose(2, 0, 1)
        x = np.array([until_gone(across, run) for run in x])
        y = np.array([until_gone(up, run) for run in y])
        return Chart(
            "Paths" if self.several else "Path",
            across,
            up,
            [*ground, *self.trails(x, y, self.several), *map(start_mark, x[:, 0], y[:, 0])],
            alt="Where each step went, from the ring at the start.",
            true_aspect=self.size == 2,
        )


def _tame_rows(trace: Trace, factor: float) -> int:
    """How many rows come before the loss of a diverged run has grown by `factor`."""
    wild = abs(trace.losses) / factor > (abs(trace.losses[0]) or 1)
    return int(wild.argmax()) if trace.status is Status.DIVERGED and wild.any() else len(wild)


def _axis(title: str, held: Array, margin: float = 0.06) -> Axis:
    room = margin * (np.ptp(held) or abs(held.max()) or 1)
    return Axis(title, limits=(held.min() - room, held.max() + room))


def _weight_name(j: int) -> str:
    return "w" + str(j + 1).translate(_SUBSCRIPT)
