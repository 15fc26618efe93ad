"""Along training: the proximal step lands on 0, and the sign subgradient steps over it."""

import numpy as np
import streamlit as st

from core import Regularizer
from core.experiments.sparsity import training as experiment
from core.experiments.sparsity.training import Settings, Training
from core.regularizers import soft_threshold
from core.stepping import Optimizer
from pages._ui import controls, live
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.marks import line
from pages._ui.player import player
from pages._ui.predictions import Prediction
from pages._ui.text import count, number, tex
from pages._ui.theme import INK, L1_COLOUR, L2_COLOUR
from pages._ui.view import View

from . import charts, words
from .ask import recipe, table

PROXIMAL, SIGN = "Proximal", "Sign"


def ask() -> Settings:
    real, usual = table(), Settings()
    step = controls.choice(
        "L1's step",
        "step",
        PROXIMAL,
        [PROXIMAL, SIGN],
        help="Shrink each weight and stop at 0, or add λ·sign(w) to the gradient.",
    )
    lam = controls.ladder("Strength λ", "lam", usual.lam, controls.decades(0.01, 2))
    pace = controls.ladder(
        "Rate η, as a share of its limit", "pace", usual.pace, [0.03, 0.1, 0.3, 0.6, 0.9]
    )
    steps = controls.steps(usual.steps, [50, 100, 200, 500])
    with (fold := controls.more()):
        data = real or recipe(fold)
        return Settings(data, lam, step == PROXIMAL, pace, steps, controls.seed())


def verdict(run: Training) -> str:
    weights = count(len(run.task.table.features), "weight")
    proximal, sign, l2 = (r.zeros[-1] or "none" for r in (run.proximal, run.sign, run.l2))
    opening = f"After {run.settings.steps} steps, the"
    if run.settings.proximal:
        return (
            f"{opening} proximal step has put **{proximal} of {weights}** at exactly 0. "
            f"From the same start, the sign step has put {sign} there, and L2 {l2}."
        )
    return (
        f"{opening} sign step has put **{sign} of {weights}** at exactly 0, and the "
        f"proximal step {proximal}. The weight of {words.named(run.task, [run.watched])} has "
        f"changed sign {count(run.crossings, 'time')}."
    )


def show(run: Training) -> None:
    frames, steps = run.frames, np.arange(run.settings.steps + 1)
    clock = player("Step", frames)
    along = Axis("Step", limits=(0, run.settings.steps))
    main, side = st.columns([3, 2])
    with main:
        charts.paired_bars(clock, run.task, run.l1.weights[frames], run.l2.weights[frames])
    with side:
        losses = {"L1": run.l1.losses[frames], "L2": run.l2.losses[frames]}
        chart(
            "Loss",
            along,
            Axis("Loss + penalty", limits=(0, None)),
            live.curves(clock, losses, [L1_COLOUR, L2_COLOUR]),
            alt="The loss with its penalty at each step, under L1 and under L2.",
            clock=clock,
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
        chart(
            f"Close-up of {run.task.table.features[run.watched][:20]}",
            along,
            Axis("Weight", limits=(-reach, reach)),
            watched,
            alt="One small weight at every step, under the proximal step and the sign subgradient.",
            clock=clock,
        )


def explain(run: Training) -> None:
    rate, pull = tex(run.lr), tex(run.lr * run.settings.lam)
    st.latex(
        rf"\begin{{aligned}} u &= w - {rate}\, g \\ "
        rf"\text{{Proximal:}} \quad w &\gets \operatorname{{sign}}(u) \max(|u| - {pull},\ 0) \\ "
        rf"\text{{Sign:}} \quad w &\gets u - {pull} \operatorname{{sign}}(w) \end{{aligned}}"
    )
    st.markdown(
        "Both first follow the gradient $g$ of the loss, and then move the weight ηλ = "
        f"{number(run.lr * run.settings.lam)} toward 0. The proximal step stops when it gets "
        "there. The sign step, which follows the *subgradient* λ·sign(w), always goes the whole "
        "distance, so it overshoots, turns round and overshoots again."
        " A smaller rate makes that chatter smaller, but never ends "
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
    show=show,
    explain=explain,
    sources=lambda _: [experiment.run, soft_threshold, Regularizer, Optimizer.step],
    presets={
        "Sign chatters": {"step": SIGN},
        "A small rate": {"step": SIGN, "pace": 0.1, "steps": 200},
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
                f"{count(run.crossings, 'time')}."
            ),
        )
    ],
)
