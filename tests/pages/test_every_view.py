"""What every view promises, checked on each of them. A new view is picked up by itself."""

import random

import altair as alt
import numpy as np
import pytest

from core.datasets import Dataset
from pages._ui.controls import YOUR_TABLE

from .driving import (
    all_views,
    assert_sound,
    charts,
    controls,
    player,
    press,
    settings,
    verdict,
    view_of,
    visit,
)

pytestmark = pytest.mark.parametrize(("page", "label"), all_views())


def test_opens_on_a_finished_picture(page, label):
    app = visit(page, view=label)
    assert not app.error
    assert_sound(app)
    assert app.title[0].value == view_of(page, label).question
    assert all(chart.proto.alt for chart in app.get("vega_lite_chart"))
    spec, _ = charts(app)[0]
    spec["params"] = [p for p in spec["params"] if "on" not in p]  # Plain Vega, not Vega-Lite.
    alt.LayerChart.validate(spec)


def test_each_preset_sets_real_controls(page, label):
    app = visit(page, view=label)
    assert view_of(page, label).presets
    for name, preset in view_of(page, label).presets.items():
        press(app, name)
        assert not app.error, name
        assert_sound(app, name)
        shown = settings(app)
        assert {key: shown.get(key, "no such control") for key in preset} == preset
        reopened = visit(page, **app.query_params)
        assert (settings(reopened), verdict(reopened)) == (shown, verdict(app))


def test_each_stated_answer_comes_true(page, label):
    for prediction in view_of(page, label).predictions:
        app = visit(page, view=label)
        app.button_group(f"guess:{prediction.question}").set_value(prediction.answer).run()
        assert_sound(app, prediction.question)
        assert any(note.value.startswith("**Right") for note in app.success), prediction.question
        assert {key: settings(app).get(key) for key in prediction.preset} == prediction.preset


def test_guesses_made_at_once_are_marked_by_their_own_runs(page, label):
    app, view = visit(page, view=label), view_of(page, label)
    for prediction in view.predictions:
        app.button_group(f"guess:{prediction.question}").set_value(prediction.answer)
    press(app, next(iter(view.presets)))
    assert_sound(app)
    assert sum(note.value.startswith("**Right") for note in app.success) == len(view.predictions)


def link_values(control):
    """What a link may say for a control, the ends of its range first and last."""
    if control.type == "slider":
        values = np.linspace(0, round((control.max - control.min) / control.step), 7).round()
        return [f"{control.min + i * control.step:.10g}" for i in values]
    if control.type == "number_input":
        return [f"{value:g}" for value in (control.min, 0.5, control.max)]
    if control.type == "text_input":
        return ["0", "log(x)", "x^", "1/x", "sqrt(-1-x^2)", "-x^4", "|x|", "9^9^9", "exp(exp(x^2))"]
    return ["false", "true"] if control.type == "toggle" else list(control.options)


def test_extreme_and_random_links(page, label):
    rng = random.Random(0)
    app = visit(page, view=label)
    offered = {key: link_values(control) for key, control in controls(app).items()}
    if "key" in (clock := player(app)):
        offered[clock["key"]] = [f"{value:g}" for value in clock["values"]]
    links = [{key: values[end] for key, values in offered.items()} for end in (0, -1)]
    links += [{k: rng.choice([v[0], v[-1]]) for k, v in offered.items()} for _ in range(3)]
    links += [
        {k: rng.choice(v) for k, v in offered.items() if rng.random() < 0.6} for _ in range(6)
    ]
    for link in links:
        assert_sound(visit(page, view=label, **link), link)


@pytest.mark.parametrize("damage", ["nan", "1e999", "-99999999", "<b>"])
def test_a_damaged_link_falls_back_to_the_defaults(page, label, damage):
    clean = visit(page, view=label)
    link = dict.fromkeys(settings(clean).keys() - {"formula"}, damage)
    damaged = visit(page, view=label, **link)
    assert_sound(damaged)
    assert verdict(damaged) == verdict(clean)


@pytest.mark.parametrize(
    ("rows", "columns", "classes"), [(12, 1, 0), (300, 25, 0), (12, 1, 2), (200, 9, 6)]
)
def test_an_awkward_upload_works_wherever_it_is_offered(page, label, rows, columns, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)) * np.logspace(6, -6, columns)
    X[:, 1:3] = 7.0
    y = np.arange(rows) % classes if classes else X[:, 0] + 1e6 * rng.normal(size=rows)
    names = tuple(f"<i>a.b[{i}]:*$" for i in range(max(columns, classes)))
    state = {"_table": Dataset("Your table", X, y, names[:columns], names[:classes])}
    for key, control in controls(visit(page, state, view=label)).items():
        if YOUR_TABLE in getattr(control, "options", ()):
            app = visit(page, state, view=label, **{key: YOUR_TABLE})
            assert_sound(app)
            assert not any("<i>a.b" in text.value for text in app.markdown)
            assert "a.b" not in str(app.query_params)
