"""Driving the pages through AppTest, and what every run of every page must satisfy."""

import json
import re
from importlib import import_module
from pathlib import Path

import pyarrow as pa
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from pages._ui.course import LESSONS

ROOT = Path(__file__).parents[2]
MAX_BYTES = 450_000

# Each AppTest would search every installed package for components, which takes longer than a page.
BidiComponentManager.discover_and_register_components = lambda *args, **options: None


def all_views():
    """(page, label) for each view of each lesson."""
    return [
        (n, label) for n in LESSONS for label in getattr(import_module(f"pages.{n}"), "VIEWS", ())
    ]


def view_of(page, label):
    return import_module(f"pages._{page}.{import_module(f'pages.{page}').VIEWS[label]}").VIEW


def visit(page, state=None, **query):
    """Open a page by a link with these query parameters."""
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.switch_page(f"pages/{page}.py")
    app.query_params.update(query)
    for key, value in (state or {}).items():
        app.session_state[key] = value
    return app.run()


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def player(app):
    """What the player was sent, or nothing if the view has none."""
    parts = (part.proto for part in app.get("bidi_component"))
    return next((json.loads(part.json) for part in parts if part.component_name == "player"), {})


def verdict(app):
    """The sentence of the frame that the view opens on."""
    sentences = app.container(key="verdict").markdown[0].value.split("\n\n")
    return sentences[player(app)["rest"] if len(sentences) > 1 else 0]


def charts(app):
    """Each chart's specification and its tables by name."""
    return [
        (
            json.loads(chart.proto.spec),
            {d.name: pa.ipc.open_stream(d.data.data).read_all() for d in chart.proto.datasets},
        )
        for chart in app.get("vega_lite_chart")
    ]


def controls(app):
    """The widgets, by their keys in a link."""
    kinds = ("slider", "select_slider", "selectbox", "multiselect", "toggle", "button_group")
    box = app.container(key="controls")
    widgets = [w for kind in (*kinds, "number_input", "text_input") for w in box.get(kind)]
    return {widget.key.split(":", 2)[-1]: widget for widget in widgets}


def settings(app):
    """What the controls on screen stand at, the player included."""
    values = {key: control.value for key, control in controls(app).items()}
    if "key" in (clock := player(app)):
        assert clock["key"] not in values, "one quantity has two controls"
        values[clock["key"]] = clock["values"][clock["rest"]]
    return values


def assert_sound(app, context=""):
    """No traceback, no empty chart, no NaN, and not too much to send."""
    assert not app.exception, (context, app.exception[0].value, app.exception[0].stack_trace)
    if app.error and not charts(app):
        return  # A refusal that says why.
    assert charts(app), context
    for _, tables in charts(app):
        window = tables.pop("window").to_pylist()[0]
        assert window["x_low"] < window["x_high"] < 1e38, (context, window)
        assert window["y_low"] < window["y_high"] < 1e38, (context, window)
        drawn = [table.to_pandas().dropna() for table in tables.values()]
        assert any(len(rows) for rows in drawn), (context, window)
    for element in (*app.markdown, *app.latex, *app.caption, *app.success, *app.warning):
        assert not re.search(r"\bnan\b", element.value), (context, element.value)
    sent = sum(chart.proto.ByteSize() for chart in app.get("vega_lite_chart"))
    assert sent < MAX_BYTES, (context, sent)
