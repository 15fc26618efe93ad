"""Along training: the proximal step lands on 0, and the sign subgradient steps over it."""

import numpy as np
import streamlit as st

from core import ElasticNet
from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import INK, L1_COLOUR, L2_COLOUR
from core.charts.marks import line, note
from core.experiments.sparsity import training as experiment
from core.experiments.sparsity.training import Settings, Training
from core.regularizers import soft_threshold
from core.stepping import Optimizer
from core.wording import count, number, shortened
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import charts, words
from .ask import simulation, table

PROXIMAL, SIGN = "Proximal", "Sign"


def ask() -> Settings:
    real, usual = table(), Settings()
    step = controls.choice(
        "Lasso's step",
        "step",
        PROXIMAL,
        [PROXIMAL, SIGN],
        help="Shrink each weight and stop at 0, or add λ·sign(w) to the gradient.",
    )
    lam = controls.ladder("Strength λ", "lam", usual.lam, controls.decades(0.01, 2))
    share = controls.ladder(
        "Learning rate, as a share of its limit",
        "pace",
        usual.rate_share,
        [0.03, 0.1, 0.3, 0.6, 0.9],
    )
    steps = controls.steps(usual.steps, [50, 100, 200, 500])
    with (fold := controls.more()):
        data = real or simulation(fold)
        return Settings(data, lam, step == PROXIMAL, share, steps, controls.seed())


def verdict(run: Training) -> list[str]:
    weights = count(len(run.task.table.features), "weight")
    watched, crossings = words.named(run.task, [run.watched]), run.crossings
    zeros = [each.zeros for each in (run.proximal, run.sign, run.l2)]

    def after(step: int) -> str:
        proximal, sign, l2 = (counts[step] or "none" for counts in zeros)
        opening = f"After {count(step, 'step')}, the"
        if run.settings.proximal:
            return (
                f"{opening} proximal step has put **{proximal} of {weights}** at exactly 0. "
                f"From the same start, the sign step has put {sign} there, and ridge {l2}."
            )
        return (
            f"{opening} sign step has put **{sign} of {weights}** at exactly 0, and the proximal "
            f"step {proximal}. The weight of {watched} has changed sign "
            f"{count(crossings[step], 'time')}."
        )

    return [after(step) for step in run.frames]


def readings(run: Training) -> dict[str, object]:
    names = run.task.table.features
    return {
        "Steps": run.settings.steps,
        "Weights": len(names),
        "Exact zeros by the proximal step": run.proximal.zeros[-1],
        "Exact zeros by the sign step": run.sign.zeros[-1],
        "Exact zeros under L2": run.l2.zeros[-1],
        "Feature in the close-up": names[run.watched],
        "Its changes of sign": run.crossings[-1],
    }


def picture(run: Training) -> Picture:
    frames, steps = run.frames, np.arange(run.settings.steps + 1)
    clock, along = Clock("Step", frames), Axis("Step", limits=(0, run.settings.steps))
    losses = {"Lasso (L1)": run.l1.losses[frames], "Ridge (L2)": run.l2.losses[frames]}
    loss = Chart(
        "Loss",
        along,
        Axis("Loss + penalty", limits=(0, None)),
        live.curves(clock, losses, [L1_COLOUR, L2_COLOUR]),
        alt="The loss with its penalty at each step, under lasso and under ridge.",
    )
    end = run.l1.weights[-1, run.watched]
    reach = max(2.5 * run.lr * run.settings.lam, 1.5 * abs(end))
    watched = [
        line(
            *(steps, one.weights[:, run.watched]),
            series=name,
            colour=L1_COLOUR if one is run.l1 else INK,
            width=2 if one is run.proximal else 1.2,
            since=frames.searchsorted(steps),
        )
        for name, one in ((SIGN, run.sign), (PROXIMAL, run.proximal))
    ]
    close_up = Chart(
        "One weight",
        along,
        Axis("Weight", limits=(-reach, reach)),
        [*watched, note(shortened(run.task.table.features)[run.watched], corner="top right")],
        alt="One small weight at every step, under the proximal step and the sign subgradient.",
    )
    weights = charts.paired_bars(clock, run.task, run.l1.weights[frames], run.l2.weights[frames])
    return Picture(clock, weights, side=[loss, close_up])


def explain(run: Training) -> None:
    rate, threshold = tex(run.lr), tex(run.lr * run.settings.lam)
    st.latex(
        rf"\begin{{aligned}} u &= w - {rate}\, g \\ "
        rf"\text{{Proximal:}} \quad w &\gets \operatorname{{sign}}(u) "
        rf"\max(|u| - {threshold},\ 0) \\ "
        rf"\text{{Sign:}} \quad w &\gets u - {threshold} \operatorname{{sign}}(w) \end{{aligned}}"
    )
    glossary.prose(
        "Both first follow the gradient $g$ of the loss, and then move the weight ηλ = "
        f"{number(run.lr * run.settings.lam)} toward 0. The proximal step stops when it gets "
        "there. The sign step, which follows the *subgradient* λ·sign(w), always goes the whole "
        "distance, so it overshoots, turns round and overshoots again."
        " A smaller learning rate makes that oscillation smaller, but never ends "
        "it.\n\n"
        f"All runs start from the same random weights. {words.units(run.task)}"
    )


def _sign_against_proximal(run: Training) -> str:
    sign = run.sign.zeros[-1]
    return "None" if not sign else "Fewer" if sign < run.proximal.zeros[-1] else "As many"


VIEW = View(
    question="How does a weight land on 0?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [experiment.run, soft_threshold, ElasticNet, Optimizer.step],
    presets={
        "Sign chatters": {"step": SIGN},
        "A small learning rate": {"step": SIGN, "pace": 0.1, "steps": 200},
        "Diabetes": {"data": "Diabetes", "lam": 0.1},
    },
    predictions=[
        Prediction(
            "Swap the proximal step for adding λ·sign(w) to the gradient. How many exact zeros?",
            ["As many", "Fewer", "None"],
            "None",
            {"step": SIGN},
            _sign_against_proximal,
            lambda run: (
                f"It has {run.sign.zeros[-1]}, against {run.proximal.zeros[-1]}. A step of fixed "
                "length jumps over 0: the weight in the close-up crosses it "
                f"{count(run.crossings[-1], 'time')}."
            ),
        )
    ],
)
