import gc
import json
import random
import threading
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest
from streamlit.runtime.uploaded_file_manager import DeletedFile

from core import InputError
from core.tables.fitting import fit_table
from core.tables.reporting import score_charts, sections
from core.tables.study import Choices
from pages._ui import caching
from pages._your_data import files, fits, room, session
from pages._your_data.ask import PRESETS
from pages._your_data.files import Slot
from pages._your_data.session import EXAMPLES, Upload
from pages._your_data.views import VIEWS
from tests.tables.examples import graded, houses, messy_houses

from .driving import assert_sound, charts, controls, player, press, verdict, visit


def with_upload(table, **chosen):
    data = table if isinstance(table, bytes) else table.to_csv(index=False).encode()
    return visit(
        "your_data", {"_file-table": Slot("table", waiting=Upload("mine.csv", data, chosen=chosen))}
    )


def offer_file(app, data, slot="table"):
    app.session_state[f"_file-{slot}"].waiting = Upload("other.csv", data)
    return app.run()


def control(app, label):
    return next(c for c in (*app.selectbox, *app.multiselect, *app.text_input) if c.label == label)


def choose(app, label, value):
    control(app, label).set_value(value).run()
    assert_sound(app, (label, value))


def turn_to(app, view):
    next(tabs for tabs in app.get("button_group") if tabs.label == "View").set_value(view).run()
    assert not app.exception, view
    return app


def words(app):
    return " ".join(e.value for e in (*app.markdown, *app.warning, *app.error)).replace("\\", "")


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_opens_on_a_finished_report(example):
    app = visit("your_data", data=example)
    assert_sound(app)
    assert len(charts(app)) == 3 and not app.error
    assert EXAMPLES[example] in verdict(app) and "No skill" not in verdict(app)


@pytest.mark.parametrize("example", ["Concrete", "Breast cancer", "Iris"])
@pytest.mark.parametrize("view", [view for view in VIEWS if view != "Table"])
def test_each_view_of_each_kind_of_target_draws(example, view):
    app = visit("your_data", data=example, view=view)
    assert_sound(app)
    assert not app.error and verdict(app)


def test_the_link_holds_the_threshold_the_row_and_the_effects_on_show():
    app = visit("your_data", data="Breast cancer", view="Test", threshold="0.2")
    assert "threshold of 0\\.2\\," in verdict(app) and player(app)["key"] == "threshold"
    assert "Row 7 is" in verdict(visit("your_data", view="One row", row="7"))
    app = visit("your_data", view="Effects")
    later = control(app, "Effects to show").options[1]
    before = words(app)
    choose(app, "Effects to show", later)
    assert words(app) != before and later in app.query_params["effects"]


def test_straight_lines_an_exposure_and_weights_reach_the_fit():
    rng = np.random.default_rng(0)
    x, years = rng.uniform(-2, 2, 400), rng.uniform(0.2, 3, 400)
    table = {"x": x, "years": years, "trust": rng.random(400), "claims": rng.poisson(years * 3**x)}
    app = with_upload(pd.DataFrame(table))
    choose(app, "Column to predict", "claims")
    choose(app, "Exposure", "years")
    choose(app, "Row weights", "trust")
    app.toggle[0].set_value(True).run()
    report = app.session_state["_file-table"].kept._last["report"][1][0]
    choices = report.study.choices
    assert (choices.exposure, choices.weight, choices.straight) == ("years", "trust", True)
    assert "multiplies" in verdict(turn_to(app, "Effects")) and not app.query_params


def test_a_first_answer_comes_from_some_rows_and_never_from_their_ids():
    table = messy_houses(20_000).sort_values("price").assign(id=np.arange(20_000))
    first = fits.first_report(table, Choices("price"))
    assert len(first.table) < 5000 and "id" in first.study.left_out
    assert first.scores.metrics["r2"].value > 0.95 and not first.model.bends


def test_a_fit_goes_on_until_its_choices_change(monkeypatch):
    began, go_on, ended = threading.Semaphore(0), threading.Event(), []

    def slow(table, choices, progress, **options):
        began.release()
        go_on.wait(60)
        progress(0.5, "Halfway")
        ended.append(choices.seed)
        return choices.seed

    monkeypatch.setattr(session, "fit_table", slow)
    own = Upload("mine.csv", houses().to_csv(index=False).encode())
    first = own.fit({}, Choices("price"))
    assert began.acquire(timeout=60) and first.first_answer().scores.has_skill
    assert own.fit({}, Choices("price")) is first and not first.ends_soon()
    second = own.fit({}, Choices("price", seed=1))
    go_on.set()
    with pytest.raises(CancelledError):
        first.result()
    assert second.result() == 1 and ended == [1]


def test_a_file_that_was_already_taken_is_not_taken_again(monkeypatch):
    state = {"_uploader-table-0": DeletedFile("gone")}
    monkeypatch.setattr(files.st, "session_state", state)
    monkeypatch.setattr(files.st, "file_uploader", lambda label, on_change, **_: on_change())
    files.uploader(slot := Slot("table"), "Your table", "")
    assert slot.waiting is None


def test_another_example_starts_from_its_own_defaults():
    app = visit("your_data", data="Diabetes", target="age", task="Regression")
    assert "**age**" in verdict(app)
    choose(app, "Example", "Iris")
    assert verdict(app).startswith("Classification of **species**")


def test_each_preset_gives_another_report_and_an_upload_has_none():
    app = visit("your_data")
    reports = {words(app)}
    for name in PRESETS:
        press(app, name)
        assert_sound(app, name)
        reports.add(words(app))
    assert len(reports) == 1 + len(PRESETS)
    assert not set(PRESETS) & {button.label for button in with_upload(houses()).button}


def test_the_room_of_a_visit_that_has_left_goes_to_whoever_needs_it(monkeypatch):
    monkeypatch.setattr(room, "_held", type(room._held)())
    left, third = set(), room.capacity() // 3
    monkeypatch.setattr(room, "_has_left", left.__contains__)
    a, b, c, d = (Upload("t.csv", b"x", visit) for visit in "abcd")
    for upload in (a, b, c):
        room.claim(upload, third)
    with pytest.raises(InputError, match="server is full"):
        room.claim(d, third)
    room.claim(d, third, in_place_of=c)
    d.forget()
    left.add("b")
    room.claim(d, 1)
    assert not b.is_forgotten  # It may yet come back.
    room.claim(d, third)
    assert [upload.is_forgotten for upload in (a, b, c)] == [False, True, False]


def test_a_small_file_that_unpacks_to_more_than_is_free_is_refused(monkeypatch):
    gc.collect()
    held = sum(room._held.values())
    monkeypatch.setattr(room, "capacity", lambda: held + 500_000)
    app = with_upload(pd.concat([houses()] * 100).to_parquet(index=False))
    assert not app.exception and "server is full" in app.error[0].value


def test_random_and_damaged_links():
    clean, rng = visit("your_data"), random.Random(0)
    offered = {"view": list(VIEWS)[:-1]} | {
        key: menu.options for key, menu in controls(clean).items() if menu.type == "selectbox"
    }
    assert verdict(visit("your_data", **dict.fromkeys(offered, "<b>"))) == verdict(clean)
    for _ in range(8):
        link = {key: rng.choice(values) for key, values in offered.items()} | {"straight": "true"}
        link |= dict.fromkeys(rng.sample(["exposure", "weight"], rng.choice([1, 2, 2])), "")
        assert_sound(visit("your_data", **link), link)


def test_an_upload_stays_out_of_the_url_and_the_shared_cache():
    before = caching._shared.cache_info()
    app = with_upload(messy_houses())
    choose(app, "Column to predict", "price")
    choose(app, "Leave out", ["noise"])
    choose(app, "Test rows and folds", "By time")
    for view in VIEWS:
        turn_to(app, view)
    assert 'the latest by "sold"' in words(app) and "now offer" in words(app)
    assert not app.query_params and caching._shared.cache_info() == before
    assert "area" in app.session_state["_table"].features
    assert "noise" not in app.session_state["_table"].features
    press(app, "Remove")
    assert "strength" in verdict(app) and app.session_state["_table"] is None


def test_the_reading_can_be_corrected():
    app = with_upload(houses().assign(wing=np.arange(300) % 3, target=houses()["price"]))
    choose(app, "Read as categories", ["wing"])
    assert sum(name.startswith("wing = ") for name in app.session_state["_table"].features) == 2
    choose(app, "Separator", "Semicolon")
    assert app.error and app.session_state["_table"] is None
    choose(app, "Separator", "Comma")
    assert "**target**" in verdict(app)


def test_one_click_declares_or_keeps_a_missing_value_code():
    table = houses()
    table.loc[::10, "area"] = 9999
    table.loc[::9, "age"] = -200
    app = with_upload(table)
    assert "9999 looks like a code" in words(app) and "-200 were taken as missing" in words(app)
    press(app, "Treat 9999 as missing")
    assert "looks like a code" not in words(app)
    assert {"area is missing", "age is missing"} < set(app.session_state["_table"].features)
    press(app, "Keep them as numbers")
    assert "age is missing" not in app.session_state["_table"].features


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "nothing"),
        (b"a\n1\n2\n5\n", "3 rows and 1 column"),
        (b"a,b\n1,2\n3,5\n4,4\n", "at least 10 rows"),
        (b"a,b\n" + b"1,2\n" * 100_001, "limit"),
    ],
    ids=["empty", "one column", "short", "long"],
)
def test_a_table_that_cannot_serve_is_refused_with_the_cause(data, message):
    app = with_upload(data)
    assert not app.exception and message in app.error[0].value
    assert control(app, "Separator") and not charts(app)
    assert "strength" in verdict(press(app, "Dismiss"))


def test_a_refused_file_changes_nothing_until_its_question_is_answered():
    app = with_upload(houses())
    choose(app, "Column to predict", "age")
    before, sample = verdict(app), app.session_state["_table"]
    days = [f"{1 + n % 12}/{1 + n % 11}/2020" for n in range(300)]
    offer_file(app, houses().assign(day=days).to_csv(index=False).encode())
    assert "Set “Day first”" in words(app) and "is still in use" in words(app)
    assert verdict(app) == before and app.session_state["_table"] is sample
    asked = app.container(key="refusal-table").selectbox
    next(menu for menu in asked if menu.label == "Day first").set_value("Yes: 31/12").run()
    assert not [error.value for error in app.error] and "**price**" in verdict(app)
    assert "day to come before" in words(turn_to(app, "Table"))
    assert control(app, "Day first").value == "Yes: 31/12"


def test_choices_outlast_another_target_and_another_header():
    app = with_upload(houses())
    choose(app, "Leave out", ["noise", "age"])
    choose(app, "Column to predict", "age")
    assert control(app, "Leave out").value == ["noise"]
    choose(app, "Column to predict", "area")
    assert control(app, "Leave out").value == ["noise", "age"]
    choose(app, "Header", "None")
    assert "**column 1**" in verdict(app)
    assert control(app, "Leave out").value == ["column 4", "column 2"]
    choose(app, "Header", "Line 1")
    assert "**area**" in verdict(app) and control(app, "Leave out").value == ["noise", "age"]


@pytest.mark.parametrize("classes", [0, 3])
def test_long_names_stay_apart_and_downloads_hold_them_whole(classes):
    stem = "How satisfied were you, all things considered, with the "
    table = graded(houses(), [stem + word for word in "abc"]) if classes else houses()
    report = fit_table(table.add_prefix(stem), Choices(stem + table.columns[-1]))
    effects = sections.effects(report).picture.charts
    assert len({chart.title for chart in effects}) == len(report.terms)
    bars = sections.overview(report).picture.side[1].table()
    assert bars["name"].tolist() == [term.name for term in report.terms]
    if classes:
        cells = score_charts.confusion_matrix(report).table()
        assert cells["Rows"].tolist() == report.confusion().ravel().tolist()
        assert tuple(cells["Predicted"][:3]) == report.model.classes
    else:
        rows = score_charts.against_actual(report).table()
        rows = rows[rows["series"] == "Test row"].astype({"row": int})
        assert rows.filter(like="Actual").iloc[:, 0].tolist() == [*table["price"][rows["row"] - 1]]


@pytest.mark.parametrize("classes", [0, 2, 12])
def test_names_stay_text(classes):
    name = "a.b[0]: **x** <i> ![p](http://x.test) $y$ |"
    table = graded(houses(), [f"{name}{k}" for k in range(classes)]) if classes else houses()
    table = table.rename(columns={"area": name, "price": "y", "grade": "y"})
    app = with_upload(table.assign(**{name * 2: table[name]}), straight=classes > 2)
    for view in VIEWS:
        turn_to(app, view)
        shown = [e.value for e in (*app.markdown, *app.warning, *app.caption)]
        assert any("a\\.b" in text for text in shown)
        assert not any(mark in text for text in shown for mark in ("**x**", "<i>", "![p]", "$y$"))
        for spec, _ in charts(app):  # An axis's title is plain text, unlike a field or a formula.
            untitled = json.loads(json.dumps(spec), object_hook=lambda part: part | {"title": ""})
            assert "a.b" not in str(untitled)


def test_noise_and_a_wide_table_still_draw():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 300))).add_prefix("x")
    app = with_upload(noise)
    choose(app, "Choice of λ", "Simplest good")
    assert "No skill" in verdict(app) and "Every weight is 0" in words(app)
