"""Coefficient paths: the whole life of each weight as λ grows."""

from core import fit_path
from core.charts import Picture
from core.experiments.sparsity import sweep as experiment
from core.experiments.sparsity.sweep import Sweep
from core.wording import count, number
from pages._ui import glossary
from pages._ui.view import View

from . import charts, words
from .ask import PRESETS, ask


def verdict(sweep: Sweep) -> list[str]:
    opening = "Lasso uses no feature at any of these λ."
    if order := sweep.order_of_leaving:
        opening = (
            f"As λ grows, the last to leave the lasso: {words.named(sweep.task, order[::-1][:3])}."
        )
    size = len(sweep.task.table.features)
    return [
        f"{opening} At λ = {number(lam, 2)} it uses {size - l1 or 'none'} of "
        f"{count(size, 'feature')}, and ridge uses {size - l2 or 'none'}."
        for lam, l1, l2 in zip(sweep.lams, sweep.l1.zeros, sweep.l2.zeros, strict=True)
    ]


def readings(sweep: Sweep) -> dict[str, object]:
    names, at = sweep.task.table.features, sweep.chosen
    return {
        "Order of leaving under L1": [names[j] for j in sweep.order_of_leaving],
        "λ": sweep.lams[at],
        "Features": len(names),
        "Used by L1": len(sweep.l1.kept(at)),
        "Used by L2": len(sweep.l2.kept(at)),
    }


def picture(sweep: Sweep) -> Picture:
    clock = charts.lam_clock(sweep)
    l1, l2 = (charts.paths(clock, sweep, fits) for fits in (sweep.l1, sweep.l2))
    return Picture(clock, l1, side=[l2, charts.loss_curves(clock, sweep)])


def explain(sweep: Sweep) -> None:
    words.objectives(sweep.task)
    glossary.prose(
        "Each line is one feature's weight, fitted anew at every λ. Under lasso (L1) a line "
        "reaches 0 at a corner. Under ridge (L2) it only approaches 0. The features that lasso "
        "keeps longest have colours, the same in both charts.\n\n"
        "A weight can grow as λ rises: it replaces a correlated feature that is "
        "leaving. Among near copies, which one lasso keeps is largely chance, so a dropped feature "
        f"need not be useless. {words.units(sweep.task)}"
    )
    words.cautions(sweep)


VIEW = View(
    question="In what order do the features leave?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [experiment.run, experiment.fit_all, fit_path],
    presets=PRESETS,
)
