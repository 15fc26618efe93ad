"""Examples and targets: a number to predict, or a class."""

import numpy as np

from core.charts import Axis, Chart, Picture
from core.charts.colours import GREEN, RED
from core.charts.marks import points, rule
from core.experiments.learning import examples
from core.experiments.learning.examples import Settings, Targets
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import table
from pages._ui.view import View

from . import shared

CLASSES, COLOURS = np.array(["Fail", "Pass"]), np.array([RED, GREEN])
LISTED = 4


def ask() -> Settings:
    pass_mark = controls.slider("Pass mark", "pass", Settings.pass_mark, 1.0, 9.0, 0.5, format="%g")
    return Settings(shared.ask_examples(), pass_mark)


def verdict(run: Targets) -> str:
    return (
        f"Each dot is one **example**: one of {len(run.marks)} students. To predict the mark, a "
        "number, is **regression**. To predict pass or fail, a class, is **classification**: here "
        f"{run.passed.sum()} pass and {(~run.passed).sum()} fail."
    )


def readings(run: Targets) -> dict[str, object]:
    return {"Examples": len(run.marks), "Pass": run.passed.sum(), "Fail": (~run.passed).sum()}


def picture(run: Targets) -> Picture:
    marks = shared.examples_chart(
        "Regression: the target is a number",
        run.settings.examples,
        [rule(y=run.settings.pass_mark, series="Pass mark")],
        alt="Each student's mark against their hours of study.",
    )
    kind = np.sort(run.passed).astype(int)
    hours = run.hours[np.argsort(run.passed)]
    classes = Chart(
        "Classification: the target is a class",
        shared.HOURS,
        Axis("Result, y", names=CLASSES.tolist()),
        [points(hours, kind, series=CLASSES[kind], colour=COLOURS[kind], size=130, legend=False)],
        alt="The same students, each in the row for pass or the row for fail.",
    )
    return Picture(None, marks, side=[classes])


def explain(run: Targets) -> None:
    glossary.prose(
        "A machine learns from examples. Each example has a feature x, which we know, and a target "
        "y, which we want to predict. Here x is the hours that a student studies each day. The "
        "students are made up, so change them as you like. The first few are:"
    )
    rows = [
        {"Hours, x": number(x), "Mark, y": number(y), "Result, y": CLASSES[int(passed)]}
        for x, y, passed in zip(run.hours[:LISTED], run.marks, run.passed, strict=False)
    ]
    glossary.prose(table(rows))
    glossary.prose(
        "In supervised learning we use examples whose targets are known to find a rule, called a "
        "model. The model then predicts the target of a new example, such as a student who has "
        "not yet taken the exam. If the target is a number, the task is regression. If it is one "
        "of a few classes, the task is classification."
    )


VIEW = View(
    question="What does a machine learn from?",
    ask=ask,
    compute=examples.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [examples.run],
    presets={"Easy exam": {"pass": 3.5}, "Hard exam": {"pass": 7.0}},
    predictions=[
        Prediction(
            "Raise the pass mark from 5 to 7. Which targets change?",
            ["The marks", "The classes", "Both"],
            "The classes",
            {"pass": 7.0},
            lambda run: "The classes" if (run.passed != (run.marks >= 5)).any() else "Neither",
            lambda run: (
                f"Every mark stays as it was, but now only {run.passed.sum()} students pass. A "
                "class says less than the number that it was made from."
            ),
        )
    ],
)
