"""A chart's CSV holds what the browser is sent to draw: all of it, once, exactly, and named."""

import csv
import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from core.tables.export import csv_text
from pages._ui import router
from pages._ui.toolbar import csv_file

from .driving import all_views, charts, view_of, visit
from .experiments import NAMES, own_table, settings_at, usual_settings

DECORATION = {"Exactly 0", "No deviation", "Perfect prediction", "Track as λ grows"}
"""The series that a legend explains, but that only mark what other rows already say."""


def read(text):
    return pd.read_csv(io.StringIO(text), dtype={"series": str})


@pytest.fixture
def downloads(monkeypatch):
    """Open a link, and save each chart's CSV: (title, text, specification, data sent)."""

    def press_all(page, state=None, **link):
        screens = []
        monkeypatch.setattr(router, "answer_toolbar", screens.append)
        sent = charts(visit(page, state, **link))
        picture = screens[-1].picture
        first, *peers = picture.mains
        drawn = [first, *picture.under, *peers, *picture.side, *picture.below]
        assert len(drawn) == len(sent) > 0
        texts = [(chart.title, csv_file(chart, picture.clock)[1:]) for chart in drawn]
        return [(*file, *chart) for file, chart in zip(texts, sent, strict=True)]

    return press_all


def assert_named(text, context):
    headings = next(csv.reader(io.StringIO(text)))
    assert all(headings), context
    assert len(set(headings)) == len(headings), (context, headings)
    file = read(text)
    assert file["series"].notna().all(), context
    assert file.select_dtypes("number").notna().any(axis=1).all(), context
    assert len(file), context


def places(rows, window, columns):
    """Rows as points, in units that make the chart a unit square."""
    shares = []
    for axis, column in columns.items():
        values = rows[column].to_numpy(float)
        ends = [window[f"{axis}_{end}"] for end in ("low", "high")]
        if ends[0] > 0:
            with np.errstate(all="ignore"):
                values, ends = np.log(values), np.log(ends)
        shares.append((values - ends[0]) / (ends[1] - ends[0]))
    found = np.transpose(shares)
    return found[np.isfinite(found).all(axis=1)]


def in_sight(points):
    """What lies beyond a chart, or on a log scale's floor, is not sent at its true value."""
    return ((points > 1e-3) & (points < 1.001)).all(axis=1)


def strays(some, others):
    """How many of the points in sight are not among `others`."""
    return np.sum(KDTree(others).query(some[in_sight(some)])[0] > 0.005)


def assert_matches(text, spec, tables, context):
    file, window = read(text), tables["window"].to_pylist()[0]
    layers = [
        (layer["mark"]["type"], tables[layer["data"]["name"]].to_pandas())
        for layer in spec["layer"]
        if layer["data"]["name"] != "window"
    ]
    file.columns = file.columns.str.removeprefix("'")
    names = set(file["series"].str.removeprefix("'")) | DECORATION
    for _, rows in layers:
        drawn = rows.dropna()
        assert "series" not in drawn or set(drawn["series"]) <= names, (context, "a lost series")

    repeats = file.duplicated().sum()
    assert repeats <= sum(rows.duplicated().sum() for _, rows in layers), (context, "repeats")

    numeric = {}
    for axis, channel in spec["layer"][0]["encoding"].items():
        title, words = window[f"{axis}_title"], window[f"{axis}_words"]
        if words and channel["scale"]["type"] == "linear":
            column = next(c for c in (title, "name", "series") if c in file)
            cells = pd.read_csv(io.StringIO(text), dtype=str)[column].dropna()
            shown = {word for word in words.split("\n") if "…" not in word}
            whole = {" ".join(cell.removeprefix("'").split()) for cell in cells if len(cell) < 24}
            assert whole & shown if column == "series" else whole <= shown, (context, "no names")
        elif title:
            twin = f"{title} ({'across' if axis == 'x' else 'up'})"
            numeric[axis] = title if title in file else twin
    if not numeric:
        return
    for kind, rows in layers:
        # A named point or any curve is data. What else is drawn may be decoration.
        if "series" in rows:
            is_data = kind in ("point", "line") and not set(rows["series"]) <= DECORATION
        else:
            is_data = kind == "line" and len(rows) > 10
        if is_data and "x0" not in rows:
            same = file[file["series"].isin(rows["series"])] if "series" in rows else file
            # A dot may wait at the edge of the chart for a value that lies beyond it.
            waiting = np.sum(~in_sight(places(same, window, numeric))) * (kind == "point")
            sent = places(rows, window, {axis: axis for axis in numeric})
            assert strays(sent, places(file, window, numeric)) <= waiting, (context, "lost points")

    pictured = [name for kind, rows in layers if kind == "image" for name in rows["series"]]
    marks = file[~file["series"].isin(pictured)]
    for axis, title in numeric.items():
        sent = [rows.filter([axis, f"{axis}2"]) for _, rows in layers if axis in rows]
        values = np.concatenate([np.append(part, part.mean(axis=1)) for part in sent])
        for part in sent:  # A histogram's bar stands for all the values in its narrow bin.
            width = part.max(axis=1) - part.min(axis=1)
            bins = part[width < 0.1 * (window[f"{axis}_high"] - window[f"{axis}_low"])].to_numpy()
            reach = np.linspace(-0.5, 1.5, 24)  # An outlier just beyond it joins an end bin.
            values = np.append(values, bins[:, :1] + reach * (bins[:, -1:] - bins[:, :1]))
        drawn = places(pd.DataFrame({axis: values}), window, {axis: axis})
        assert not strays(places(marks, window, {axis: title}), drawn), (context, "not drawn")


@pytest.mark.parametrize(("page", "label"), all_views())
def test_each_file_holds_what_its_chart_is_sent(page, label, downloads):
    for name, text, spec, tables in downloads(page, view=label):
        assert_named(text, name)
        assert_matches(text, spec, tables, name)


@pytest.mark.parametrize(("page", "label"), all_views())
def test_so_do_the_files_of_presets_and_own_tables(page, label):
    view = view_of(page, label)
    cases = list(usual_settings(view).items())[1:]
    for case, settings in cases[::-2]:  # Every other one, to save time.
        picture = view.picture(view.compute(settings))
        for chart in picture.charts:
            text, spec = csv_text(chart.table(picture.clock)), chart.specification()
            assert_named(text, (case, chart.title))
            assert_matches(text, spec, spec["datasets"], (case, chart.title))


def file_of(page, label, title, link=None, table=None):
    view = view_of(page, label)
    result = view.compute(settings_at(view, link or {}, table))
    picture = view.picture(result)
    chart = next(chart for chart in picture.charts if chart.title.startswith(title))
    return read(csv_text(chart.table(picture.clock))), result


def test_bars_have_their_whole_names_as_text_and_their_exact_values():
    file, sweep = file_of("sparsity", "Along λ", "Weights", {"data": "Your table"}, own_table())
    assert list(file) == ["series", "at λ", "Weight", "name"]
    assert Counter(file["name"]) == dict.fromkeys([f"'{NAMES[0]}", *NAMES[1:]], 2 * len(sweep.lams))
    assert file["Weight"].tolist() == np.ravel([sweep.l1.weights, sweep.l2.weights]).tolist()
    assert file["at λ"].unique().tolist() == sweep.lams.tolist()


def test_a_map_holds_its_heights():
    file, result = file_of("stochastic", "Batches", "Weights")
    grid, model = file[file["series"] == "Contour map"], result.settings.line.model
    x, y = model.X[:, 0], model.y
    w, b = (grid[[heading]].to_numpy() for heading in ("Slope w", "Intercept b"))
    least = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    gaps = np.mean((w * x + b - y) ** 2, axis=1) - least
    assert len(grid) > 10_000
    assert np.allclose(grid["Height of the map"], gaps)


def test_leave_one_out_has_every_fold():
    file, run = file_of(
        "validation", "Folds", "Loss", {"data": "Diabetes", "folds": "Leave-one-out"}
    )
    errors = file.loc[file["series"] == "Validation", "Squared error"]
    X = np.column_stack([run.table.standardized(), np.ones(442)])
    hat = X @ np.linalg.pinv(X)
    left_out = ((run.table.y - hat @ run.table.y) / (1 - hat.diagonal())) ** 2
    assert sorted(errors[1:]) == pytest.approx(sorted(left_out))  # The first is the holdout's.


def test_the_race_s_files_have_the_gap_and_the_norm():
    link = {"problem": "Diabetes"}
    gaps, race = file_of("race", "Race", "Loss", link)
    norms, _ = file_of("race", "Race", "Size of the weights", link)
    assert race.lowest > 0.4
    for racer in race.racers:
        gap, norm = (file[file["series"] == racer.entry.name] for file in (gaps, norms))
        expected = racer.trace.losses[gap["Step"].astype(int)] - race.lowest
        assert gap["Gap to the lowest known loss"].tolist() == expected.tolist()
        weights = racer.trace.weights[norm["Step"].astype(int)]
        assert norm["‖w‖"].tolist() == pytest.approx(np.linalg.norm(weights, axis=1))
        assert gap["Step"].max() == norm["Step"].max() == racer.trace.steps


def test_a_dot_that_waits_at_the_chart_s_edge_has_its_true_value():
    file, result = file_of("descent", "Rates", "Every learning rate")
    first, second = result.walks[2].trace.weights[:2, 0]
    lowest = (second + 1.2 * first) / 2.2  # Each step multiplies the distance to it by 1 − 2η.
    end = result.surface.formula.value(np.array([lowest + (first - lowest) * 1.2**50]))
    assert file.loc[file["series"] == "C: η = 1.1", "L after 50 steps"].item() == pytest.approx(end)
    assert end > 1e5


@pytest.mark.parametrize("example", ["Diabetes", "Breast cancer", "Wine"])
@pytest.mark.parametrize("view", ["Overview", "Regularization", "Test", "One row"])
def test_so_do_the_files_of_a_table_s_report(example, view, downloads):
    link = {"data": example, "straight": "true"}  # A small table then has no first answer.
    for name, text, spec, tables in downloads("your_data", view=view, **link):
        assert_named(text, name)
        assert_matches(text, spec, tables, name)
