"""Nine networks of different depth and width, trained alike."""

import numpy as np

from core.charts import Axis, Chart, Picture
from core.charts.marks import line, points, rule
from core.experiments.network import sizes
from core.experiments.network.examples import Data
from core.experiments.network.sizes import DEPTHS, WIDTHS, Sizes
from core.experiments.network.training import Settings, train
from core.wording import count, percent
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import shared
from .maps import panels
from .shared import LAYER_COLOURS, readings_of


def ask() -> Settings:
    source, activation = shared.ask_source("Spirals", shared.CLASSES), shared.ask_activation()
    steps = controls.steps(500, shared.STEPS[:-1])
    data = shared.ask_pattern(source, Data(count=150, noise=0.05))
    with controls.more():
        optimizer, seed = shared.ask_optimizer(0.05), controls.seed()
    return Settings(data, (), activation, optimizer, steps=steps, seed=seed)


def verdict(run: Sizes) -> str:
    def reached(depth: int, width: int) -> str:
        return f"**{percent(run.fits[depth, width].validation_accuracy[-1])}**"

    (shallow, *_, deep), (narrow, middle, wide) = DEPTHS, WIDTHS
    return shared.divergence(run.linear, *run.fits.values()) or (
        f"After {run.linear.settings.steps:,} steps, one layer has a validation accuracy of "
        f"{reached(shallow, narrow)} with {narrow} units, and {reached(shallow, wide)} with {wide}."
        f" Layers of {middle} units have {reached(shallow, middle)} alone, and "
        f"{reached(deep, middle)} at a depth of {deep}. No hidden layer gives "
        f"{percent(run.linear.validation_accuracy[-1])}."
    )


def readings(run: Sizes) -> dict[str, object]:
    fits = {f"Depth {depth}, width {width}": fit for (depth, width), fit in run.fits.items()}
    found = {name: readings_of(fit) for name, fit in (fits | {"Linear": run.linear}).items()}
    return {"Steps": run.linear.settings.steps, "Runs": len(found), **found}


def picture(run: Sizes) -> Picture:
    clock = shared.clock_of(run.linear.settings)
    fits = {f"{count(depth, 'layer')} of {width}": fit for (depth, width), fit in run.fits.items()}
    captions = [
        [f"{name}: {percent(share)}" for share in fit.validation_accuracy]
        for name, fit in fits.items()
    ]
    maps = panels(
        "Predictions, and validation accuracy",
        clock,
        fits,
        captions,
        len(WIDTHS),
        "Nine maps of predictions. The networks grow wider to the right, and deeper downward.",
    )
    shape = len(DEPTHS), len(WIDTHS), -1
    at = (
        np.reshape([fit.network.size for fit in fits.values()], shape),
        100 * np.reshape([fit.validation_accuracy for fit in fits.values()], shape),
    )
    names = np.reshape(DEPTHS, (-1, 1, 1)).astype(str)
    colours = np.reshape(LAYER_COLOURS[: len(DEPTHS)], (-1, 1, 1))
    linear = 100 * run.linear.validation_accuracy
    cost = Chart(
        "Hidden layers",
        Axis("Parameters", "log"),
        Axis(
            "Validation accuracy, %",
            limits=(min(50, 0.95 * at[1][..., -1].min(), 0.95 * linear[-1]), 100),
        ),
        [
            line(*at, only=clock.frames, series=names, colour=colours),
            points(*at, only=clock.frames, series=names, colour=colours, legend=False),
            rule(y=linear, only=clock.frames, series="0"),
        ],
        alt="Validation accuracy against the number of parameters, with a line for each depth.",
    )
    losses = shared.over_steps(
        "Training loss",
        clock,
        shared.loss_axis(run.linear),
        {name: fit.training_loss for name, fit in fits.items()},
        colours.repeat(len(WIDTHS)).tolist(),
        legend=False,
    )
    return Picture(clock, maps, side=[cost, losses])


def explain(run: Sizes) -> None:
    shared.show_formulas(run.linear.settings)
    glossary.prose(
        "The *width* of a hidden layer is its number of units, and the *depth* of a neural network "
        "is its number of hidden layers. Each unit of the first layer gives one straight line, so "
        "more width gives more lines to build with. A deeper layer reuses the shapes of the layer "
        "before it, so depth can give many bends for few parameters.\n\n"
        "One wide enough layer can come as close as you like to any smooth boundary. That does not "
        "mean that gradient descent finds it: a small network often stops in a local minimum. Each "
        "map is a single run, so try other seeds before you trust a small difference."
    )


def _better(run: Sizes) -> str:
    wide, deep = (run.fits[shape].validation_accuracy[-1] for shape in ((1, 8), (3, 2)))
    return "One layer of 8" if wide > deep else "Three layers of 2"


VIEW = View(
    question="What do depth and width buy?",
    ask=ask,
    compute=sizes.run,
    verdict=verdict,
    picture=picture,
    extra=lambda run: shared.describe(run.linear, panels=True),
    readings=readings,
    explain=explain,
    sources=lambda _: [sizes.run, train],
    presets={
        "Circles": {"data": "Circles"},
        "ReLU": {"activation": "ReLU", "steps": 1000},
        "Longer training": {"steps": 2000, "lr": 0.02},
    },
    predictions=[
        Prediction(
            "Which is more accurate on the circles?",
            ["One layer of 8", "Three layers of 2"],
            "One layer of 8",
            {"data": "Circles"},
            _better,
            lambda run: (
                f"They reach {percent(run.fits[1, 8].validation_accuracy[-1])} and "
                f"{percent(run.fits[3, 2].validation_accuracy[-1])}. Two units give two lines, "
                "which cannot enclose a region. No later layer gets back what the first has lost."
            ),
        )
    ],
)
