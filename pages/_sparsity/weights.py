"""Along λ: the weights under L1 beside those under L2."""

from core import L1, L2
from core.charts import Axis, Chart, Picture
from core.charts.live import followed
from core.charts.plot_paths import cursor, lam_axis
from core.experiments.sparsity import sweep as experiment
from core.experiments.sparsity.sweep import Sweep
from core.wording import count, number
from pages._ui import glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import charts, words
from .ask import PRESETS, ask
from .words import selection


def verdict(sweep: Sweep) -> list[str]:
    weights = count(len(sweep.task.table.features), "weight")
    return [
        f"At λ = {number(lam, 2)}, lasso (L1) sets **{l1 or 'none'} of {weights}** to exactly 0, "
        f"and ridge (L2) sets **{l2 or 'none'}**. Lasso keeps {words.keeps(sweep, at)}."
        for at, (lam, l1, l2) in enumerate(
            zip(sweep.lams, sweep.l1.zeros, sweep.l2.zeros, strict=True)
        )
    ]


def readings(sweep: Sweep) -> dict[str, object]:
    at = sweep.chosen
    return {
        "λ": sweep.lams[at],
        "Weights": len(sweep.task.table.features),
        "Exact zeros under L1": sweep.l1.zeros[at],
        "Exact zeros under L2": sweep.l2.zeros[at],
        **selection(sweep, at),
    }


def picture(sweep: Sweep) -> Picture:
    clock, counts = charts.lam_clock(sweep), [sweep.l1.zeros, sweep.l2.zeros]
    zeros = Chart(
        "Exact zeros",
        lam_axis(clock),
        Axis("Weights at 0", whole=True),
        [
            cursor(clock),
            *followed(clock, counts, series=charts.NAMES, colour=charts.COLOURS),
        ],
        alt="How many weights are exactly 0 at each λ, under lasso and under ridge.",
    )
    weights = charts.paired_bars(clock, sweep.task, sweep.l1.weights, sweep.l2.weights)
    return Picture(clock, weights, side=[charts.loss_curves(clock, sweep), zeros])


def explain(sweep: Sweep) -> None:
    words.objectives(sweep.task)
    glossary.prose(
        "Regularization adds a penalty to the loss. Ridge (L2) pulls on a weight with the force "
        "$2\\lambda w$, which weakens as the weight shrinks, so the weight never quite reaches 0. "
        "Lasso (L1) pulls with the force $\\lambda$ however small the weight is. A feature that "
        "helps the fit by less than that is held at exactly 0, and leaves the model.\n\n"
        f"The player sets λ, from {number(sweep.lams[0])} to {number(sweep.lams[-1])}. Until you "
        f"move it, it stands at a λ chosen by {sweep.folds}-fold cross-validation. "
        f"{words.units(sweep.task)}"
    )
    words.cautions(sweep)


def _zeros_under_l2(sweep: Sweep) -> str:
    zeros = sweep.l2.zeros[-1]
    return "None" if not zeros else "All" if zeros == len(sweep.task.table.features) else "Some"


VIEW = View(
    question="Which weights become exactly 0?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [experiment.run, experiment.fit_all, L1, L2],
    presets=PRESETS,
    predictions=[
        Prediction(
            "At λ = 10, lasso has set every weight to 0. How many has ridge set to 0?",
            ["None", "Some", "All"],
            "None",
            {"at": 10.0},
            _zeros_under_l2,
            lambda sweep: (
                f"Lasso has {sweep.l1.zeros[-1]} exact zeros and ridge has {sweep.l2.zeros[-1]}. "
                "Its weights are small, the smallest "
                f"{number(abs(sweep.l2.weights[-1]).min(), 2)}, but every feature is still in the "
                "model."
            ),
        )
    ],
)
