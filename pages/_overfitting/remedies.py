"""All the remedies on the same points, ranked, and one of them in close-up."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Layer, Picture
from core.charts.colours import FIT, GREY, RED, SKY
from core.charts.live import bars
from core.charts.marks import labels, line, points, rule
from core.experiments.overfitting import remedies
from core.experiments.overfitting.remedies import NO_REMEDY, REMEDIES, Ranking, Settings
from core.experiments.polynomials import TEST_POINTS, VALIDATION_POINTS, predict
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.text import setting, table
from pages._ui.view import View

from . import shared

HOW = {
    "L2": "Add λ Σ w² to the loss",
    "L1": "Add λ Σ \\|w\\| to the loss",
    "Fewer dimensions": "Leave out the highest powers of x",
    "Augmentation": "Add copies of each point, with x moved a little and y kept",
    "Dropout": "Fit many copies of the points, each missing some powers at random",
    "Early stopping": "Stop gradient descent before it arrives",
    "More data": f"Measure up to {remedies.GROWTH[-1]:g} times as many points",
}
MOST_ADDED = 300


def _name(remedy: str) -> str:
    return {"L2": "Ridge (L2)", "L1": "Lasso (L1)"}.get(remedy, remedy)


def ask() -> Settings:
    shown = controls.menu(
        "Look closely at", "remedy", Settings.shown, list(REMEDIES), format_func=_name
    )
    degree = shared.ask_degree(Settings.degree, "Degree before the remedy")
    rows, noise = shared.ask_rows_and_noise()
    with controls.more():
        return Settings(shared.ask_samples(rows, noise), degree, shown)


def verdict(ranking: Ranking) -> str:
    errors, helpful = ranking.test_errors, ranking.helpful
    untreated = number(errors[NO_REMEDY])
    if not helpful:
        return (
            f"**No remedy helps.** The test error is {untreated} without one, and none "
            f"of the {len(REMEDIES)} lowers that by 1%."
        )
    winner, shown = helpful[0], ranking.settings.shown
    share = "all" if len(helpful) == len(REMEDIES) else len(helpful)
    also = "" if shown == winner else f" {_name(shown)} gives {number(errors[shown])}."
    return (
        f"With each remedy tuned, **{_name(winner)}** does best: it cuts the test error from "
        f"{untreated} to {number(errors[winner])}.{also} Of the {len(REMEDIES)} remedies, {share} "
        f"{'helps' if len(helpful) == 1 else 'help'}, and the noise alone would give about "
        f"{number(ranking.settings.samples.noise**2)}."
    )


def readings(ranking: Ranking) -> dict[str, object]:
    return {f"Test error, {name}": error for name, error in ranking.test_errors.items()} | {
        "Remedies": len(ranking.trials),
        "Remedies that take 1% or more off the error": len(ranking.helpful),
        "Noise squared": ranking.settings.samples.noise**2,
    }


def picture(ranking: Ranking) -> Picture:
    samples, shown = ranking.settings.samples, ranking.settings.shown
    trial, x = ranking.trials[shown], samples.grid()
    sweep, by_degree = trial.sweep, shown == "Fewer dimensions"
    captions = [setting(trial.setting, value, 2) for value in sweep.values]
    clock = Clock(trial.setting, sweep.values, labels=captions, rest=sweep.best)
    fits = [
        *_added_rows(trial),
        line(x, predict(ranking.untreated, x), series=NO_REMEDY, colour=RED, width=1.5),
        shared.moving_fit(clock, x, sweep.curves(x), _name(shown)),
    ]
    across = shared.DEGREE if by_degree else shared.log_axis(trial.setting, sweep.values)
    errors = {"Training": sweep.training, "Validation": sweep.validation}
    return Picture(
        clock,
        shared.fit_chart("Fit", samples, fits, size=70),
        side=[
            _ranking_chart(ranking),
            shared.error_chart(clock, across, errors, samples.noise, title="Tuning"),
        ],
    )


def _added_rows(trial: remedies.Trial) -> list[Layer]:
    if not trial.added:
        return []
    parts = [
        (x[:MOST_ADDED], y[:MOST_ADDED], np.full(len(x[:MOST_ADDED]), frame))
        for frame, (x, y) in enumerate(trial.added)
    ]
    x, y, frames = map(np.concatenate, zip(*parts, strict=True))
    name = f"New points (at most {MOST_ADDED})"
    return [points(x, y, only=frames, series=name, colour=SKY, size=12, opacity=0.7)]


def _ranking_chart(ranking: Ranking) -> Chart:
    names, errors = list(ranking.test_errors), np.array(list(ranking.test_errors.values()))
    place, noise = np.arange(len(names)), ranking.settings.samples.noise**2
    reach = min(errors.max(), 2 * errors[-2])  # One huge error must not flatten the other bars.
    ends = np.minimum(errors, reach)
    colours = [{ranking.settings.shown: FIT, NO_REMEDY: RED}.get(name, GREY) for name in names]
    names = list(map(_name, names))
    figures = [f"{'→ ' * bool(error > reach)}{number(error)}" for error in errors]
    return Chart(
        "Ranking on the test set",
        Axis("Mean squared error", limits=(0, 1.17 * reach)),
        Axis("", names=names, reverse=True),
        [
            bars(
                names,
                ends,
                sideways=True,
                colour=colours,
                tip=figures,
                data={"x": errors, "y": place},
            ),
            rule(x=noise, series="Noise²"),
            labels(np.maximum(ends, noise), place, figures, align="left", dx=5),
        ],
        alt=f"A bar for each remedy's test error. From the best: {', '.join(names)}.",
    )


def explain(ranking: Ranking) -> None:
    st.latex(shared.data_latex(ranking.settings.samples))
    glossary.prose(
        f"Every remedy starts from the same {ranking.settings.samples.rows} points and the same "
        f"polynomial of degree {ranking.settings.degree}. Each has one setting, which is chosen on "
        f"a validation set of {VALIDATION_POINTS} points: press play to see the values tried. Only "
        f"then is it scored, on a test set of {TEST_POINTS:,} points that played no part in any "
        "choice. Small differences are luck, so try another seed before you trust the order."
    )
    rows = [
        {
            "Remedy": _name(name),
            "What it does": HOW[name],
            "Chosen": setting(trial.setting, trial.sweep.values[trial.sweep.best], 2),
        }
        for name, trial in ranking.trials.items()
    ]
    st.markdown(table(rows))


VIEW = View(
    question="Which remedy works best?",
    ask=ask,
    compute=remedies.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda ranking: [remedies.run, REMEDIES[ranking.settings.shown]],
    presets={
        "Stop early": {"remedy": "Early stopping"},
        "Jittered copies": {"remedy": "Augmentation"},
        "Few points": {"rows": 8, "noise": 0.4, "remedy": "More data"},
        "Little to cure": {"degree": 5, "rows": 100},
    },
)
