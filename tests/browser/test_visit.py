"""Whole visits: settings never cross between pages, and the link is always the screen."""

import os
import random
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHART, find_chromium
from pages._ui.controls import YOUR_TABLE
from pages._ui.course import LESSONS
from tests.pages.driving import all_views, view_of

from .visitor import Visitor, open_menu

PAGES = list(dict(all_views()))
SCREEN = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}


@pytest.fixture
def visitor(browser):
    faults = []
    with browser.new_context(**SCREEN) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        yield Visitor(page)
    assert not faults


@pytest.fixture(scope="module")
def classmate(browser):
    """Someone in another browser, who is sent links."""
    with browser.browser_type.launch(executable_path=find_chromium()) as other:
        yield Visitor(other.new_page(**SCREEN))


@pytest.fixture(scope="module")
def passengers(tmp_path_factory):
    """The Titanic's passenger list where it is at hand, or else a made-up table of its kind."""
    real = Path(os.environ.get("DESCENTLAB_REFERENCE_DATA", "")) / "tables/titanic.csv"
    if real.exists():
        return real
    rng, rows = np.random.default_rng(0), 400
    female, deck = rng.random(rows) < 0.4, rng.integers(1, 4, rows)
    table = {
        "PassengerId": np.arange(rows),
        "Survived": 1 * (2.5 * female - deck + rng.logistic(size=rows) > -0.5),
        "Pclass": deck,
        "Sex": np.where(female, "female", "male"),
        "Age": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(1, 70, rows)),
        "Fare": (rng.lognormal(4, 0.5, rows) / deck).round(2),
    }
    path = tmp_path_factory.mktemp("table") / "passengers.csv"
    pd.DataFrame(table).to_csv(path, index=False)
    return path


def assert_same_from_the_link(visitor, classmate):
    if visitor.page.get_by_role("button", name="Remove", exact=True).count():
        return  # An upload's own page, which no link holds.
    classmate.open(visitor.link)
    if [YOUR_TABLE] in parse_qs(visitor.query).values():
        expect(classmate.page.get_by_text("a table is never part of a link")).to_be_visible()
    else:
        assert classmate.screen() == visitor.screen(), visitor.link


class Walk:
    """Seeded actions. Each returns the history entries that it made, or None if it cannot apply."""

    def __init__(self, visitor, seed):
        self.visitor, self.page, self.rng = visitor, visitor.page, random.Random(seed)

    def one_of(self, things):
        ready = (
            things.filter(visible=True)
            .and_(self.page.locator(":not(:disabled, [data-disabled])"))
            .all()
        )
        return self.rng.choice(ready) if ready else None

    def click(self, things):
        return (thing := self.one_of(things)) and self.visitor.act(thing.click)

    def unfolded(self):
        for fold in self.visitor.controls.locator("details:not([open]) > summary").all():
            fold.click()
            self.page.wait_for_timeout(600)  # It slides open.
        return self.visitor.controls

    def lesson(self):
        here = urlsplit(self.visitor.link).path[1:]
        entries = self.visitor.lesson(LESSONS[self.rng.choice([n for n in PAGES if n != here])])
        assert self.visitor.query == ""
        return entries

    def view(self):
        return self.click(self.visitor.views().and_(self.page.locator("[aria-checked=false]")))

    def further(self):
        return self.click(self.visitor.further_views())

    def path(self):
        return self.click(
            self.page.locator(".st-key-signpost").get_by_test_id("stPageLink-NavLink")
        )

    def preset(self):
        return self.click(self.visitor.presets())

    def prediction(self):
        return self.click(self.page.locator('[class*="st-key-guess"] button'))

    def slider(self):
        if slider := self.one_of(self.unfolded().get_by_role("slider")):
            keys = {"max": ["ArrowRight"], "min": ["ArrowLeft", "Home"]}
            ways = [end for end in keys if slider.get_attribute(end) != slider.input_value()]
            key = self.rng.choice(keys[self.rng.choice(ways)])
            return self.visitor.act(lambda: slider.press(key))
        return None

    def choice(self):
        box = self.unfolded()
        return self.click(
            box.get_by_role("radio", checked=False).or_(box.locator(".stCheckbox label"))
        )

    def menu(self):
        if menu := self.one_of(self.unfolded().locator(".stSelectbox input")):
            options = open_menu(menu)
            own = options.get_by_text(YOUR_TABLE)
            return self.click(own if own.count() and self.rng.random() < 0.5 else options)
        return None

    def number(self):
        if box := self.one_of(self.unfolded().get_by_role("spinbutton")):
            box.fill(self.rng.choice([n for n in ("0.1", "0.3", "0.7") if n != box.input_value()]))
            return self.visitor.act(lambda: box.press("Enter"))
        return None

    def handle(self):
        if grip := self.one_of(self.page.locator(".grip")):
            entries = self.page.evaluate("entries")
            self.visitor.act(lambda: grip.press(self.rng.choice(["Shift+ArrowUp", "ArrowLeft"])))
            self.visitor.rest()  # A move runs once while it lasts, and again when it ends.
            return self.page.evaluate("entries") - entries
        return None

    def player(self):
        if self.page.locator(".player[data-key]").count():
            scrub = self.page.locator(".scrub")
            frames = [str(frame) for frame in range(int(scrub.get_attribute("max")) + 1)]
            frame = self.rng.choice([frame for frame in frames if frame != scrub.input_value()])
            return self.visitor.act(lambda: scrub.fill(frame))
        return None

    def step(self):
        kinds = {"lesson": 3, "view": 2, "further": 4, "path": 2, "preset": 5, "prediction": 2}
        kinds |= {"slider": 4, "choice": 3, "menu": 4, "number": 1, "handle": 2, "player": 6}
        while True:
            [kind] = self.rng.choices(list(kinds), list(kinds.values()))
            if (entries := getattr(self, kind)()) is not None:
                return kind, entries


def test_a_random_walk(visitor, classmate, server, passengers):
    walk, history, seen = Walk(visitor, int(os.environ.get("WALK_SEED", "0"))), [], {}
    visitor.open(f"{server.url}/overfitting")
    for turn in range(1, 251):
        before = visitor.link
        if turn % 100 == 60:
            visitor.reload()  # A new visit, which has no table.
            seen.clear()
            assert visitor.link == before
        elif turn % 100 == 20:
            visitor.lesson("Your data")
            visitor.upload(passengers, "Survived")
            visitor.lesson("Validation")
            history.clear()
            seen.clear()
        elif history and walk.rng.random() < 0.12:
            assert visitor.back() == 0
            assert visitor.link == history.pop()
        else:
            kind, entries = walk.step()
            assert entries == (visitor.link != before), (turn, kind, before, visitor.link)
            history += [before] * entries
        print(turn, visitor.link)  # The trail, should the test fail.
        screen = visitor.screen()
        assert seen.setdefault(visitor.link, screen) == screen, (turn, visitor.link)
        if turn % 5 == 0:
            assert_same_from_the_link(visitor, classmate)


@pytest.mark.parametrize("half", [PAGES[::2], PAGES[1::2]], ids=["odd", "even"])
def test_the_whole_course_with_a_table_of_ones_own(visitor, classmate, server, passengers, half):
    for person in visitor, classmate:
        person.open(f"{server.url}/your_data")
        person.upload(passengers, "Survived")
    sent, offered = [], 0
    for name, label in (pair for pair in all_views() if pair[0] in half):
        if not visitor.link.startswith(f"{server.url}/{name}"):
            visitor.lesson(LESSONS[name])
            assert visitor.query == ""
        else:
            visitor.view(label)
        for preset in view_of(name, label).presets:
            visitor.preset(preset)
            expect(visitor.page.get_by_test_id("stAlertContentError")).to_have_count(0)
            sent.append((visitor.link, visitor.screen()))
        menu = visitor.controls.get_by_role("combobox", name="Data").or_(
            visitor.controls.get_by_role("combobox", name="Problem")
        )
        if menu.count():
            open_menu(menu)
            menu.fill(YOUR_TABLE)
            if (own := visitor.page.get_by_role("option", name=YOUR_TABLE)).count():
                visitor.act(own.click)
                offered += 1
                expect(visitor.page.get_by_test_id("stAlert")).to_have_count(0)
                expect(visitor.page.locator(CHART).first).to_be_visible()
                sent.append((visitor.link, visitor.screen()))
            else:
                menu.press("Escape")
    assert offered >= 2
    for link, screen in sent:
        classmate.follow(link)
        assert classmate.screen() == screen, link


def test_back_undoes_one_preset(visitor, server):
    visitor.open(f"{server.url}/race")
    screens = []
    for preset in "Zigzag", "Banana", "Real data":
        screens.append((visitor.link, visitor.screen()))
        assert visitor.preset(preset) == 1
    for link, screen in reversed(screens):
        visitor.back()
        assert (visitor.link, visitor.screen()) == (link, screen)


def test_the_link_drops_a_problem_that_the_next_view_lacks(visitor, server):
    visitor.open(f"{server.url}/race?problem=Breast+cancer&steps=50")
    visitor.view("3-D")
    assert parse_qs(visitor.query) == {"view": ["3-D"], "steps": ["50"]}


@pytest.mark.parametrize("seed", range(3))
def test_clicks_that_outrun_the_server(visitor, classmate, server, seed):
    """Guesses, presets, a slider and then the menu, with no wait for any reply."""
    rng, page, view = random.Random(seed), visitor.page, view_of("overfitting", "Fit")
    visitor.open(f"{server.url}/overfitting")
    rights = [
        page.get_by_role("radiogroup", name=guess.question).get_by_text(guess.answer, exact=True)
        for guess in view.predictions
    ]
    buttons = [*rights, *rng.sample(visitor.presets().all(), 3)]
    rng.shuffle(buttons)

    def hurry(buttons):
        page.evaluate(
            """async ([buttons, pause]) => {
                for (const button of buttons) {
                    button.click();
                    await new Promise((done) => setTimeout(done, pause));
                }
            }""",
            [[button.element_handle() for button in buttons], 15 * seed],
        )

    visitor.act(lambda: hurry(buttons))
    expect(page.get_by_test_id("stAlertContentSuccess")).to_have_count(len(rights))
    visitor.rest()
    assert_same_from_the_link(visitor, classmate)

    hurry([visitor.presets().first, page.get_by_role("link", name="Validation", exact=True)])
    expect(page.get_by_role("heading", level=1)).to_have_text(
        view_of("validation", "Folds").question
    )
    visitor.rest()
    assert visitor.link == f"{server.url}/validation"


def test_an_address_that_arrives_after_the_visitor_has_left(visitor, server):
    page, held = visitor.page, []

    def slow_line(browser_side):
        server_side = browser_side.connect_to_server()
        server_side.on_message(lambda m: held.append(m) if held else browser_side.send(m))
        lines.append(browser_side)

    lines = []
    page.route_web_socket("**/stream", slow_line)
    visitor.open(f"{server.url}/overfitting")
    held.append(None)
    visitor.ask(visitor.presets().get_by_text("Degree 8, 8 points").click)
    visitor.ask(page.get_by_role("link", name="Validation", exact=True).click)
    for message in held[1:]:
        lines[0].send(message)
    held.clear()
    expect(page).to_have_title("Validation · Descent Lab")
    visitor.rest()
    assert visitor.link == f"{server.url}/validation"
    assert visitor.act(page.get_by_text("Show the code").click) == 0
    screen = visitor.screen()
    visitor.reload()
    assert visitor.screen() == screen


def test_the_sentence_and_the_link_follow_the_player(visitor, classmate, server):
    visitor.open(f"{server.url}/overfitting")
    verdict, scrub = visitor.page.locator(".st-key-verdict"), visitor.page.locator(".scrub")
    expect(verdict).to_contain_text("Degree 12", use_inner_text=True)
    # Under the hand, before the server has heard of it.
    scrub.evaluate("scrub => (scrub.value = 2, scrub.dispatchEvent(new Event('input')))")
    expect(verdict).to_contain_text("Degree 3", use_inner_text=True)
    assert visitor.query == ""
    assert visitor.act(lambda: scrub.dispatch_event("change")) == 1
    assert visitor.query == "degree=3"
    assert_same_from_the_link(visitor, classmate)
    visitor.back()
    expect(visitor.page.locator(".readout")).to_have_text("Degree 12")
