"""`plot` on what users pass. Each chart must be valid, and Vega must be able to draw it."""

import re
import warnings
from pathlib import Path

import altair as alt
import numpy as np
import pandas as pd
import pytest
import vl_convert
from PIL import Image

from core import (
    L1,
    Adam,
    Choices,
    CrossEntropy,
    Formula,
    GradientDescent,
    InputError,
    LinearModel,
    Logistic,
    Network,
    Squared,
    Status,
    Trace,
    cross_validate_path,
    fit_path,
    fit_table,
    minimize,
    plot,
    show,
)

BOWL = Formula("x^2/4 + 4y^2")
NAMES = ["a.b", "c[0]", 'it\'s "so"', "width", "</script><b>", "a long name " * 9, "two\nlines"]
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(80, len(NAMES))), columns=NAMES)
Y = X.to_numpy()[:, :5] @ [3, -2, 1, 1, 2] + rng.normal(size=80)


def drawn(chart):
    """All the text of the picture as Vega draws it."""
    assert "</script" not in chart.to_json(allow_nan=False)
    svg = vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
    assert "NaN" not in svg
    return re.findall(r">([^<>]+)</text>", svg.replace("\u2060", ""))


def curve(chart, title, series):
    """The rows of a series in the chart with that title."""
    spec = chart.to_dict(validate=False)
    stacks = [stack for row in spec["vconcat"] for stack in row["hconcat"]]
    panels = [panel for stack in stacks for panel in stack.get("vconcat", [])]
    (panel,) = (panel for panel in panels if panel["title"]["text"].startswith(title))
    tables = (spec["datasets"].get(layer["data"].get("name"), []) for layer in panel["layer"])
    found = ([row for row in table if row.get("series") == series] for table in tables)
    return pd.DataFrame(next(filter(None, found)))


def test_a_run_shows_its_own_numbers():
    trace = minimize(BOWL, [-3, 1], GradientDescent(0.1), steps=20)
    chart, steps = plot(trace, BOWL), np.arange(21)
    x, y = -3 * 0.95**steps, 0.2**steps
    assert pytest.approx(np.r_[[x, y]]) == curve(chart, "Path", "This run")[["x", "y"]].to_numpy().T
    assert curve(chart, "Loss", "This run").y.tolist() == pytest.approx(x**2 / 4 + 4 * y**2, 1e-5)
    assert curve(chart, "Weights", "w₁").y.tolist() == pytest.approx(x)
    assert "Loss: 20 steps, out of steps" in drawn(chart)
    assert "data:image/svg" in chart.to_json()


def test_a_saved_map_stays_within_its_axes(tmp_path):
    plot(minimize(BOWL, [-3, 1], Adam(0.1), steps=5), BOWL).save(tmp_path / "run.png")
    with Image.open(tmp_path / "run.png") as image:
        white = (np.asarray(image.convert("RGB")) == 255).all(axis=2)
    assert white[100:300, 100:400].mean() < 0.05
    assert white[:, 600:].mean() > 0.8


def bowl(w):
    return ((w - 1) ** 2).sum() - 3


@pytest.mark.parametrize(
    ("size", "optimizer", "options"),
    [
        (1, GradientDescent(0.8), {}),
        (2, Adam(0.1), {"steps": 0}),
        (2, GradientDescent(50), {"tol": 0}),
        (1, GradientDescent(1e200), {}),
        (50, Adam(0.1), {"steps": 25, "record_every": 7}),
    ],
)
def test_any_run_is_drawn(size, optimizer, options):
    trace = minimize(bowl, np.arange(size) / 2, optimizer, **options)
    with warnings.catch_warnings(action="error"):
        chart = plot(trace, bowl, L1(0.1))
    assert any(trace.status.value in text for text in drawn(chart))


def test_a_network_s_run():
    network = Network(X.to_numpy(), Y, hidden=(8,))
    trace = minimize(network, network.start(0), Adam(0.02), steps=50, batch_size=16, record_every=5)
    chart = plot(trace, network)
    assert curve(chart, "Loss", "This run").y.tolist() == pytest.approx(trace.losses, 1e-5)
    assert f"Weights: 30 largest of {network.size}" in drawn(chart)


def test_a_long_run_is_thinned_and_keeps_its_step_numbers():
    steps = np.append(np.arange(0, 100_000, 7), 100_000)
    trace = Trace(np.ones((len(steps), 3)), 1 / (1 + steps), Status.MAX_STEPS, 7, 2)
    loss = curve(plot(trace), "Loss", "This run")
    assert len(loss) <= 300
    assert loss.x.iloc[[0, -1]].tolist() == [0, 100_000]
    assert loss.y.tolist() == pytest.approx(1 / (1 + loss.x), 1e-5)


def test_a_run_that_explodes_flattens_no_other():
    rates = {"Calm": 0.1, NAMES[4]: 0.3, 0.5: 0.01}
    chart = plot(
        {n: minimize(BOWL, [-3, 1], GradientDescent(r), steps=60) for n, r in rates.items()}
    )
    assert {"Calm", "&lt;/script&gt;&lt;b&gt;, diverged", "0.5"} <= set(drawn(chart))
    windows = [rows[0] for name, rows in chart.to_dict()["datasets"].items() if "window" in name]
    assert max(window["y_high"] for window in windows) < 50


def test_runs_of_different_sizes_race_by_their_loss():
    runs = {size: minimize(bowl, np.zeros(size), Adam(0.1), steps=5) for size in (2, 3)}
    assert {"Loss", "2", "3"} <= set(drawn(plot(runs)))


def test_a_path_shows_its_weights_under_their_names():
    path = fit_path(X, Y)
    chart = plot(path)
    assert curve(chart, "Coefficient", "c[0]").y.tolist() == pytest.approx(path.weights[::-1, 1])
    assert {"a.b", "c[0]", "width"} <= set(drawn(chart))


@pytest.mark.parametrize("lams", [[0.1], [0], [1, 0.1, 0], [1e9, 1e8]])
def test_any_grid_is_drawn(lams):
    assert "λmin" in drawn(plot(cross_validate_path(X, Y, lams=lams)))


def test_a_wide_path_says_what_it_leaves_out():
    wide = np.random.default_rng(1).normal(size=(80, 500))
    assert "Coefficient paths: 60 of 500" in drawn(plot(fit_path(wide, Y, l1_ratio=0, lams=[2, 1])))


def test_softmax_has_a_chart_for_each_class():
    labels = np.array(list("abcd"))[np.argsort(np.argsort(Y)) // 20]
    text = drawn(plot(fit_path(X, labels, loss=CrossEntropy(), lams=[0.1, 0.03])))
    assert {f"Class {label}" for label in "abcd"} <= set(text)


def test_a_score_is_drawn_the_right_way_up():
    cv = cross_validate_path(X, Y > 0, loss=Logistic(), lams=[0.2, 0.02], scoring="accuracy")
    shown = curve(plot(cv), "Cross-validation", "Validation ± 1 SE")
    assert shown.y.tolist() == pytest.approx(-cv.mean_losses[::-1])
    assert shown.y.min() > 0.5


@pytest.mark.parametrize(("target", "title"), [(Y, "Errors"), (Y > 0, "Calibration")])
def test_a_report(target, title):
    text = drawn(plot(fit_table(X.assign(y=target), Choices(target="y", straight=True))))
    assert {title, "Loss at each step", "Effect of a.b"} <= set(text)


def test_charts_combine_as_altair_s_do():
    chart = plot(minimize(bowl, [0], Adam(0.1), steps=3))
    assert isinstance(chart, alt.TopLevelMixin)
    assert "Both" in drawn(
        (chart & plot(minimize(bowl, [2], Adam(0.1), steps=3))).properties(title="Both")
    )


def test_a_script_gets_a_page_that_needs_no_network(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    show(plot(minimize(bowl, [0], Adam(0.1), steps=3)))
    page = Path(capsys.readouterr().out.removeprefix("The picture is in ").strip()).read_text(
        "utf-8"
    )
    assert "Loss: 3 steps" in page
    assert not re.search("<script[^>]* src=", page)


def test_what_cannot_be_drawn_is_named():
    trace = minimize(bowl, [0, 0], Adam(0.1), steps=3)
    tall = LinearModel(np.arange(30_000.0)[:, None], np.ones(30_000), Squared())
    for arguments, words in [
        ([[trace]], "given list"),
        ([{}], "empty dict"),
        ([{"a": 1}], "run 'a'"),
        ([trace, "x^2"], "what minimize was given"),
        ([trace, tall], "too long to map"),
        ([dict.fromkeys(range(51), trace)], "at most 50"),
    ]:
        with pytest.raises(InputError, match=words):
            plot(*arguments)
