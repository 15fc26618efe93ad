"""The charts that the views share."""

import numpy as np

from core.charts import Axis, Chart, Clock
from core.charts.colours import INK, L1_COLOUR, L2_COLOUR
from core.charts.live import followed
from core.charts.marks import boxes, line, note, points, rule, segments
from core.charts.plot_paths import cursor, lam_axis, path_chart
from core.checks import Array
from core.experiments.sparsity.sweep import Fits, Sweep
from core.experiments.sparsity.task import Task
from core.wording import count
from pages._ui.text import error_name, setting

from .ask import LAM_KEY

NAMES, COLOURS = np.array([["Lasso (L1)"], ["Ridge (L2)"]]), np.array([[L1_COLOUR], [L2_COLOUR]])


def lam_clock(sweep: Sweep) -> Clock:
    captions = [setting("λ", lam, 2) for lam in sweep.lams]
    return Clock("λ", sweep.lams, labels=captions, rest=sweep.chosen, key=LAM_KEY)


def paired_bars(clock: Clock, task: Task, l1: Array, l2: Array) -> Chart:
    """Each feature's weight under L1 and under L2, from arrays of shape (frames, features)."""
    names, weights = task.table.features, np.array([l1, l2])
    place = np.arange(len(names))
    top = place + np.array([-0.4, 0.0])[:, None, None]
    penalty, frame, feature = np.nonzero(weights == 0)
    layers = [
        rule(x=0, dashed=False, opacity=0.25),
        boxes(
            *(0, top, weights, top + 0.4),
            series=NAMES[:, None],
            colour=COLOURS[:, None],
            only=clock.frames[:, None],
            data={"y": place, "x": weights},
        ),
        points(
            *(0, feature + 0.4 * penalty - 0.2),
            size=min(60, 900 / len(names)),
            hollow=True,
            series="Exactly 0",
            colour=L1_COLOUR,
            only=frame,
            tip=np.take(names, feature),
            data={},
        ),
    ]
    if (truth := task.truth) is not None:
        at = np.flatnonzero(truth)
        ends = truth[at], at - 0.45, truth[at], at + 0.45
        data = {"y": at, "x": truth[at]}
        layers.append(segments(*ends, width=2.5, series="True weight", colour=INK, data=data))
    for row, zeros in enumerate(np.sum(weights == 0, axis=2).tolist()):
        counts = [f"{('Lasso', 'Ridge')[row]}: {count(n, 'exact zero')}" for n in zeros]
        layers.append(note(counts, corner="bottom right", row=1 - row, only=clock.frames))
    reach = 1.05 * max(np.abs(weights).max(), 0 if truth is None else np.abs(truth).max()) or 1
    return Chart(
        "Weights",
        Axis("Weight", limits=(-reach, reach)),
        Axis("", names=names, reverse=True),
        layers,
        alt="Each feature's weight under lasso and under ridge. A ring marks an exact zero.",
    )


def loss_curves(clock: Clock, sweep: Sweep) -> Chart:
    l1, l2 = sweep.l1, sweep.l2
    training = [l1.training_errors, l2.training_errors]
    validation = [l1.validation.mean_losses, l2.validation.mean_losses]
    return Chart(
        "Validation loss",
        lam_axis(clock),
        Axis(error_name(sweep.task.table.classes), limits=(0, None)),
        [
            cursor(clock),
            *followed(clock, validation, series=NAMES, colour=COLOURS),
            line([], [], series="Training", colour=INK, dashed=True),
            line(
                clock.values,
                training,
                series=np.char.add(NAMES, ", training"),
                colour=COLOURS,
                width=1.3,
                dashed=True,
                legend=False,
            ),
        ],
        alt="Training error and cross-validated error against λ, under lasso and under ridge.",
    )


def paths(clock: Clock, sweep: Sweep, fits: Fits) -> Chart:
    """Each weight against λ. The features that L1 keeps longest have colours."""
    return path_chart(
        f"{NAMES[int(fits is sweep.l2), 0]} paths",
        clock,
        fits.weights,
        sweep.task.table.features,
        sweep.order_of_leaving[::-1],
        legend=fits is sweep.l1,
    )
