"""Each claim of the Descent page, against descent written out again and finite differences."""

import re

import numpy as np
import pytest

from core.experiments.descent import exact, rates, secant, starts, stationary, steps, stopping
from core.experiments.descent.surfaces import FUNCTIONS, MAPS, typed
from pages._descent.ask import RATES
from pages._descent.secant import HS

from .driving import view_of
from .templates import about, read

SEEDS = range(12)
TYPED = [
    *((text, 1) for text in ("x^3 - 3x", "log(x)", "exp(x^2)", "x + 1/x", "sin(9x) + x^2/9")),
    *((text, 1) for text in ("-x^2", "x^4", "5", "sqrt(x)", "x^3", "exp(x)", "max(|x| - 1, 0)^2")),
    *((text, 2) for text in ("x^2 - y^2", "(x-5)^2 + (y-4)^2", "|x| + y^2", "(xy - 1)^2")),
]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def pick(rng, options):
    return options[rng.integers(len(options))]


def some_surface(rng, most_variables=2):
    surfaces = [*FUNCTIONS.values(), *(typed(*formula, 3.0) for formula in TYPED)]
    surface = pick(rng, [s for s in surfaces if s.variables <= most_variables])
    start = pick(
        rng, [surface.start, tuple(rng.uniform(-3, 3, surface.variables).round(1).tolist())]
    )
    surface = surface.starting_at(start)
    return surface.holding(np.array([surface.start]))


def descend(surface, rate, count):
    path = [np.array(surface.start, dtype=float)]
    for _ in range(count):
        path.append(path[-1] - rate * surface.formula.gradient(path[-1]))
    return np.array(path)


def curvatures(surface, w, h=1e-5):
    slope = surface.formula.gradient
    return np.linalg.eigvalsh([(slope(w + e) - slope(w - e)) / (2 * h) for e in h * np.eye(len(w))])


def nothing_lower_near(f, w, reach, allowance):
    around = w[:, None] + reach * np.random.default_rng(0).uniform(-1, 1, (len(w), 200))
    return not (f(around) < f(w) - allowance).any()


def picture_and_verdict(label, result):
    view = view_of("descent", label)
    for chart in (picture := view.picture(result)).charts:
        chart.specification()
    verdict = view.verdict(result)
    assert "nan" not in str(verdict)
    return picture, verdict


def check_unfinished(phrase, surface, rate, count):
    moves = np.diff(descend(surface, rate, count + 3000), axis=0)
    lengths = np.linalg.norm(moves, axis=1)
    assert (moves[count - 1] @ moves[count] < 0) == ("still going" not in phrase)
    if "settling" in phrase:
        assert lengths[count] < lengths[count - 2]
        assert lengths[-1] < lengths[count]
    if "wider" in phrase:
        assert lengths[count] > lengths[count - 2]
        assert not lengths[-1] < lengths[count]


def check_ending(sentence, surface, rate, budget):
    """`rate` is negative for ascent."""
    path, sign = descend(surface, rate, budget + 1), np.sign(rate)
    f = surface.formula.value
    count = int((read(sentence, "fter # step"))[0])
    w = path[count]
    if where := read(sentence, "at @, where L = #"):
        assert where == about(w, f(w), decimals=4)
    if "Converged" in sentence:
        assert nothing_lower_near(lambda w: sign * f(w), w, 1e-3, 2e-5)
    elif "Stalled" in sentence:
        assert np.linalg.norm(w - path[count - 1]) < 0.1
    elif "no value" in sentence:
        assert np.isnan(f(path[count + 1]))
    elif "too large" in sentence:
        assert np.isinf(f(path[count + 1]))
    elif "more and more" in sentence:
        assert abs(f(w)) > 1e5 or np.isinf(f(path[count + 1]))
        assert (w - path[count - 1]) @ (path[count + 1] - w) < 0
    elif "keeps falling" in sentence or "keeps rising" in sentence:
        assert (f(w) < f(path[count - 1])) == ("falling" in sentence) == (rate > 0)
    elif "threw it" in sentence:
        assert sign * f(w) >= sign * f(path[0])
    else:
        assert count == budget
        check_unfinished(sentence, surface, rate, count)


@pytest.mark.parametrize("seed", SEEDS)
def test_steps(seed):
    rng = np.random.default_rng(seed)
    surface, rate, budget = some_surface(rng), pick(rng, RATES), pick(rng, [10, 100, 500])
    ascent = rng.random() < 0.25
    walk = steps.run(steps.Settings(surface, rate, budget, ascent))
    _, sentence = picture_and_verdict(["Steps", "Two variables"][surface.variables - 1], walk)
    assert read(sentence, "From @") == about(surface.start, decimals=4)
    check_ending(sentence, surface, -rate if ascent else rate, budget)


@pytest.mark.parametrize("seed", SEEDS)
def test_both_signs_of_the_step_do_what_the_picture_says(seed):
    rng = np.random.default_rng(seed)
    surface, rate, ascent = some_surface(rng, 1), pick(rng, RATES), seed % 4 == 0
    walk = steps.run(steps.Settings(surface, rate, 10, ascent))
    picture, _ = picture_and_verdict("Steps", walk)
    timed = [layer.columns for layer in picture.main.layers if "only" in layer.columns]
    notes = [columns["text"] for columns in timed if "text" in columns]
    f = surface.formula.value
    for w, uphill, *fates in zip(walk.trace.weights, *notes, strict=True):
        slope = surface.formula.gradient(w)
        assert ("right" in uphill, "left" in uphill) == (slope[0] > 0, slope[0] < 0)
        assert [fate[2] for fate in fates] == list("+−" if ascent else "−+")
        for fate in fates:
            there = f(w + rate * slope * (1 if fate[2] == "+" else -1))
            if "cannot" in fate:
                assert not np.isfinite(there)
                continue
            assert (read(fate, "to #") or read(fate, "at #")) == about(there, digits=4, decimals=8)
            assert "stays" in fate or ("falls" in fate) == (there < f(w))


def test_next_is_the_following_now():
    walk = steps.run(steps.Settings(MAPS["Ravine"], 0.9, 500))
    picture, _ = picture_and_verdict("Two variables", walk)
    rows = picture.under[0].table(picture.clock)
    now, following = (rows[rows["series"] == name]["Value"] for name in ("w₂ now", "next w₂"))
    assert len(now) > 250
    assert following.tolist()[:-1] == pytest.approx(now.tolist()[1:], abs=0)


@pytest.mark.parametrize("seed", SEEDS)
def test_rates(seed):
    rng = np.random.default_rng(seed)
    surface, budget = some_surface(rng), pick(rng, [10, 50, 200])
    chosen = tuple(pick(rng, [*RATES, 0.999, 1.001, 1e-7, 40.0]) for _ in "ABC")
    _, sentence = picture_and_verdict("Rates", rates.run(rates.Settings(surface, chosen, budget)))
    for rate, fate in zip(chosen, re.findall(r"\*\*(.*?)\*\*", sentence), strict=False):
        path = descend(surface, rate, budget + 1)
        values = surface.formula.value(path.T)
        if at := read(fate, "converges by step #"):
            assert nothing_lower_near(surface.formula.value, path[int(at[0])], 1e-3, 2e-5)
        elif fate == "stalls":
            assert np.linalg.norm(np.diff(path, axis=0), axis=1).min() < 1e-6
        elif fate == "leaves the domain":
            assert np.isnan(values).any()
        elif fate == "diverges":
            assert not (np.abs(values) < 1e6).all()
        else:
            check_unfinished(fate, surface, rate, budget)
    if claim := read(sentence, "curvature at @ is #, so no learning rate above #"):
        *w, curvature, limit = claim
        assert curvature == pytest.approx(curvatures(surface, np.array(w))[-1], rel=0.03)
        assert limit == pytest.approx(2 / curvature, rel=0.01)


@pytest.mark.parametrize(
    ("chosen", "fates"),
    [
        ((0.9, 0.95, 1.05), ["settling", "settling", "wider"]),
        ((0.999, 1.0, 1.001), ["settling", "bouncing", "wider"]),
    ],
)
def test_on_a_bowl_a_swing_settles_below_the_limit_and_grows_above_it(chosen, fates):
    _, sentence = picture_and_verdict("Rates", rates.run(rates.Settings(MAPS["Bowl"], chosen)))
    assert re.findall(r"\*\*[^*]* (\w+)\*\*[,. ]", sentence)[:3] == fates


def test_a_rate_off_the_chart_downloads_its_true_loss():
    picture, _ = picture_and_verdict("Rates", rates.run(rates.Settings(rates=(0.01, 0.3, 1.1))))
    rows = picture.below[-1].table(picture.clock).set_index("series")
    assert rows.loc["C: η = 1.1", "L after 50 steps"] == pytest.approx(1 + (1.8 * 1.2**50) ** 2)


def test_a_flat_valley_has_a_limit_too():
    assert rates.run(rates.Settings(MAPS["Flat valley"])).limit == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_secant(seed):
    rng = np.random.default_rng(seed)
    surface, centred, shown = some_surface(rng, 1), rng.random() < 0.5, pick(rng, HS)
    result = secant.run(secant.Settings(surface, centred, shown))
    picture, sentences = picture_and_verdict("Secant", result)
    assert picture.clock.values[picture.clock.rest] == shown

    (x,), h, formula = surface.start, secant.GAPS, surface.formula
    slopes = (formula.value((x + h)[None]) - formula.value((x - centred * h)[None])) / (
        h + centred * h
    )
    derivative = formula.gradient(np.array([x]))[0]
    errors = np.where(np.isfinite(slopes), np.abs(slopes - derivative), np.inf)
    for gap, slope, error, sentence in zip(
        picture.clock.values, slopes, errors, sentences, strict=True
    ):
        assert read(sentence, "At h = #") == about(gap)
        if "no value" in sentence:
            assert not np.isfinite(slope)
            continue
        assert read(sentence, "slope is #") == about(slope, digits=6)
        if "no derivative" in sentence:
            continue
        assert read(sentence, "tangent's, #") == about(derivative, digits=6)
        assert (read(sentence, "is # from") or [0]) == about(error, digits=2)
        assert ("No other h" in sentence) == (error == errors.min())
        if least := read(sentence, "least, #, at h = #"):
            assert least == about(errors.min(), h[errors.argmin()], digits=2)
        if "rounding error" in sentence:
            assert gap < 1e-3 or error < 1e-10 * max(1, abs(derivative))


@pytest.mark.parametrize("seed", SEEDS)
def test_stationary_points(seed):
    surface = some_surface(np.random.default_rng(seed))
    survey = stationary.run(stationary.Settings(surface))
    _, sentence = picture_and_verdict("Flat points", survey)
    f, minima, maxima = surface.formula.value, [], []
    for point in survey.points:
        assert np.abs(surface.formula.gradient(point.place)).max() < 1e-4
        low, high = (nothing_lower_near(g, point.place, 0.02, 1e-13) for g in (f, lambda w: -f(w)))
        if point.kind is not stationary.Kind.UNDECIDED:
            assert (low, high) == (point.kind.value == "minimum", point.kind.value == "maximum")
            minima += [point.place] * low
            maxima += [point.place] * high
    assert (read(sentence, "# minim") or [0]) == [len(minima)]
    assert (read(sentence, "# maxim") or [0]) == [len(maxima)]
    if minima:
        *w, value = read(sentence, ", @, L = #")
        assert [value] == about(min(map(f, minima)), decimals=8)
        assert f(np.array(w)) == pytest.approx(value, abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_starts(seed):
    rng = np.random.default_rng(seed)
    surface, rate, budget = some_surface(rng, 1), pick(rng, RATES), pick(rng, [10, 100, 500])
    result = starts.run(starts.Settings(surface, rate, budget))
    _, sentence = picture_and_verdict("Starts", result)
    if "No smooth minimum" in sentence:
        check_ending(sentence, surface, rate, budget)
        return
    view, f = result.own.surface, surface.formula.value
    path, near = descend(surface, rate, budget)[:, 0], 0.025 * view.radius
    x = view.grid(20001)[0]
    y = f(x[None])
    pits = np.flatnonzero((y[1:-1] <= y[:-2]) & (y[1:-1] <= y[2:])) + 1
    pits = pits[np.abs(y[pits + 1] - y[pits]) < 0.01]  # Not the edge of a pole.
    lowest = pits[y[pits] < y[pits].min() + 1e-5]
    if found := read(sentence, ": L = # at w = #"):
        assert abs(found[1] - path[-1]) < near
        assert np.abs(x[pits] - found[1]).min() < near
        if "local" in sentence or "**lowest**" in sentence:
            assert ("local" in sentence) == (found[0] > y[lowest[0]] + 2e-3)
    else:
        assert not np.abs(x[pits, None] - path[-2:]).max(axis=1).min() < near / 2
    share, value = read(sentence, "#% reach the lowest, L = #")
    w = view.grid(300)
    w = w[:, np.isfinite(f(w))]
    for _ in range(budget):
        before, w = w, w - rate * surface.formula.gradient(w)
    away = np.maximum(*(np.abs(end - x[lowest, None]) for end in (w, before))).min(axis=0)
    assert share == pytest.approx(100 * np.mean(away < 0.02 * view.radius), abs=2)
    assert value == pytest.approx(y[lowest[0]], abs=2e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_stopping(seed):
    rng = np.random.default_rng(seed)
    surface, rate, tol = some_surface(rng), pick(rng, RATES), 10.0 ** -rng.integers(1, 9)
    _, sentence = picture_and_verdict(
        "Stopping", stopping.run(stopping.Settings(surface, rate, tol))
    )
    if "did not end" in sentence:
        check_ending(sentence, surface, rate, stopping.BUDGET)
        return
    path, f = descend(surface, rate, stopping.BUDGET), surface.formula.value
    count = int(read(sentence, "at step #")[0])
    w, slope = path[count], np.linalg.norm(surface.formula.gradient(path[count]))
    assert np.linalg.norm(w - path[count - 1]) < tol
    if "Converged" in sentence:
        assert curvatures(surface, w)[0] > -1e-3
    if bend := read(sentence, "curvature #"):
        assert bend[0] < 0
        assert bend == about(curvatures(surface, w)[0], digits=2, decimals=9)
    if still := read(sentence, "is still #"):
        assert still == about(slope, digits=2)
        assert slope > 0
    if "would diverge" in sentence:
        assert not (np.abs(f(path.T)) < 1e6).all()
    elif stay := read(sentence, "would still end at #"):
        short = np.linalg.norm(np.diff(path, axis=0), axis=1) < tol / 1e4
        later = short.argmax() + 1 if short.any() else -1
        assert stay * 2 == about(f(w), f(path[later]), digits=4, decimals=8)
    else:
        later, here, there = read(sentence, "to step # would take the loss from # to #")
        assert [here, there] == about(f(w), f(path[int(later)]), digits=4, decimals=8)


@pytest.mark.parametrize("seed", range(3))
def test_exact(seed):
    rng = np.random.default_rng(seed)
    d, tol = pick(rng, exact.FEATURES), 10.0 ** -rng.integers(2, 9)
    settings = exact.Settings(d, pick(rng, [0.0, 0.3, 0.6, 0.9]), tol, seed)
    result, model = exact.run(settings), exact.regressions(settings)[d]
    _, sentence = picture_and_verdict("Exact", result)
    count, n, w = read(sentence, "# step") or read(sentence, "all # of"), exact.ROWS, np.zeros(d)
    for _ in range(int(count[0])):
        w = w - result.rate * 2 / n * model.X.T @ (model.X @ w - model.y)
    difference = np.abs(w - np.linalg.lstsq(model.X, model.y)[0]).max()
    assert read(sentence, "within #") == about(difference, digits=2, decimals=12)
    assert read(sentence, "#% of the memory") == about(200 / (d + 2), decimals=0)
    work = count[0] * 2 * n * d / (n * d * (d + 3) / 2 + d**3 / 6)
    said = read(sentence, "# times the work") or [read(sentence, "#% of the work")[0] / 100]
    assert said == about(work, digits=2, decimals=2)
