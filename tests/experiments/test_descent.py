from dataclasses import replace
from math import cos, pi, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import Formula, InputError, Status
from core.experiments.descent import exact, rates, secant, starts, stationary, steps, stopping
from core.experiments.descent.stationary import Kind
from core.experiments.descent.surfaces import CURVES, MAPS, typed
from pages._descent import stopping as stopping_view
from pages._descent import words

quick = settings(max_examples=30, deadline=None, derandomize=True)


def own(text, start=None, radius=3.0):
    formula = Formula(text)
    surface = typed(text, max(formula.variables, 1), radius)
    return surface.starting_at(start or surface.start)


def survey(surface):
    return stationary.run(stationary.Settings(surface))


def test_the_worked_example_has_its_minimum_of_1_at_1_0():
    walk = steps.run(steps.Settings(MAPS["Bowl"]))
    (point,) = survey(MAPS["Bowl"]).points
    assert walk.trace.status is Status.CONVERGED
    assert [*walk.trace.weights[-1], walk.trace.losses[-1]] == pytest.approx([1, 0, 1], abs=1e-5)
    assert (point.kind, point.place.tolist(), point.value) == (Kind.MINIMUM, [1, 0], 1)
    assert point.curvatures.tolist() == [2, 2]


@quick
@given(st.floats(0.01, 0.99), st.floats(-20, 20))
def test_each_step_on_a_parabola_multiplies_the_distance_by_one_factor(rate, start):
    walk = steps.run(steps.Settings(CURVES["Parabola"].starting_at((start,)), rate))
    x = 1 + (start - 1) * (1 - 2 * rate) ** np.arange(walk.trace.steps + 2)
    assert walk.trace.weights[:, 0] == pytest.approx(x[:-1], abs=1e-9)
    assert walk.slopes[:, 0] == pytest.approx(2 * (x[:-1] - 1), abs=1e-9)
    assert walk.moves[:, 0] == pytest.approx(np.diff(x), abs=1e-9)


def test_ascent_is_descent_on_the_negative():
    up = steps.run(steps.Settings(own("f(x) = 3 - (x-1)^2"), ascent=True))
    down = steps.run(steps.Settings(own("(x-1)^2 - 3")))
    assert up.trace.status is Status.CONVERGED
    assert up.trace.weights == pytest.approx(down.trace.weights)
    assert up.trace.losses == pytest.approx(-down.trace.losses)
    assert up.moves == pytest.approx(down.moves)


@pytest.mark.parametrize(
    "text",
    [
        "log(-x)",
        "sqrt(x - 2)",
        "log(x - 50)",
        "sqrt(0.01 - x^2)",
        "1/(x - 2)",
        "log(-x) + log(y - 9)",
    ],
)
def test_a_start_outside_the_domain_moves_to_where_there_is_a_slope(text):
    surface = own(text)
    assert np.isfinite(surface.slopes(np.array(surface.start)[:, None])).all()
    assert np.abs(np.subtract(surface.start, surface.centre)).max() <= surface.radius


def test_a_function_with_no_domain_is_refused():
    with pytest.raises(InputError, match="Change it"):
        own("sqrt(-1 - x^2)")


def test_the_view_follows_a_run_but_not_an_explosion():
    far = steps.run(steps.Settings(own("(x - 40)^2"))).surface
    assert abs(40 - far.centre[0]) < far.radius
    assert steps.run(steps.Settings(rate=1.5)).surface == CURVES["Parabola"]


@pytest.mark.parametrize(
    ("text", "rate", "phrase"),
    [
        ("x^2", 1.5, "overshoots by more"),
        ("x^2", 1.0, "bouncing"),
        ("x^2", 0.001, "still going"),
        ("-x^2", 0.2, "keeps falling"),
        ("log(x)", 0.2, "no value"),
        ("-(x - 2)^2", 0.2, "Stalled"),
    ],
)
def test_an_ending_is_given_its_real_cause(text, rate, phrase):
    assert phrase in words.ending(steps.run(steps.Settings(own(text), rate)))


def test_the_secant_of_a_parabola_is_out_by_h_until_rounding_takes_over():
    secants = secant.run(secant.Settings())
    large = secant.GAPS > 1e-5
    assert secants.derivative == -6
    assert secants.errors[large] == pytest.approx(secant.GAPS[large], rel=1e-3)
    assert 1e-9 < secant.GAPS[secants.best] < 1e-6
    assert secants.slopes[-1] == 0


def test_the_centred_secant_matches_its_closed_form():
    secants = secant.run(secant.Settings(own("sin(x)", (1.0,)), centred=True))
    h = secant.GAPS[:25]
    assert secants.slopes[:25] == pytest.approx(cos(1) * np.sin(h) / h)


@pytest.mark.parametrize(
    ("text", "corner"),
    [("|x|", True), ("max(x, 0) + x^2", True), ("x^1.5", True), ("x^2", False), ("x^3", False),
     ("5", False), ("3x", False), ("x|x|", False), ("sin(500x) + cos(500x)", False)],
)  # fmt: skip
def test_only_a_corner_or_an_edge_has_no_derivative(text, corner):
    assert secant.run(secant.Settings(own(text, (0.0,)))).corner is corner


@quick
@given(st.sets(st.integers(-14, 14), min_size=3, max_size=3))
def test_the_stationary_points_of_a_quartic_are_the_roots_it_was_built_from(fifths):
    roots = np.sort(list(fifths)) / 5
    powers = np.polyint(np.poly(roots))[::-1]
    points = survey(own("+".join(f"({c:.15f})x^{k}" for k, c in enumerate(powers) if k))).points
    assert [point.place[0] for point in points] == pytest.approx(roots, abs=1e-6)
    assert [point.kind for point in points] == [Kind.MINIMUM, Kind.MAXIMUM, Kind.MINIMUM]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("x^3", "inflection"),
        ("x^3 - 3x^2 + 3x", "inflection"),
        ("x^4", "minimum"),
        ("-x^6", "maximum"),
        ("1 - exp(-9x^2)", "minimum"),
        ("exp(x^2)", "minimum"),
        ("x log(x)", "minimum"),
        ("x + 1/x", "maximum minimum"),
        ("|x|", ""),
        ("1/x^2", ""),
        ("exp(x)", ""),
        ("x", ""),
        ("x + y^2", ""),
        ("xy", "saddle"),
        ("x^2 + y^2/100000", "minimum"),
        ("x^2 + y^3", "undecided"),
        ("x^3 - 3x y^2", "undecided"),
    ],
)
def test_awkward_functions_are_classified_rightly(text, kinds):
    assert [point.kind.value for point in survey(own(text)).points] == kinds.split()


def test_all_three_kinds_are_found_with_their_curvatures():
    found = survey(own("(x^2 - 2)^2 + (y^2 - 2)^2"))
    kinds = {0: Kind.MINIMUM, 1: Kind.SADDLE, 2: Kind.MAXIMUM}
    assert len(found.points) == 9
    for point in found.points:
        ridges = int((point.place == 0).sum())
        assert np.abs(point.place[point.place != 0]) == pytest.approx(sqrt(2))
        assert point.kind is kinds[ridges]
        assert point.curvatures == pytest.approx([-8] * ridges + [16] * (2 - ridges))
        assert 2e6 * found.slices(point, np.array([1e-3]))[:, 0] == pytest.approx(
            point.curvatures, rel=0.01
        )


@pytest.mark.parametrize("text", ["7", "(x - 1)^2 + 0y", "sin(40x)"])
def test_endless_stationary_points_are_cut_short(text):
    assert 10 < len(survey(own(text)).points) <= stationary.MOST


@pytest.mark.parametrize(("text", "limit"), [("x^2", 1), ("5x^2", 0.2), ("x^2 + xy + y^2", 2 / 3)])
def test_the_sweep_breaks_down_at_the_stated_limit(text, limit):
    result = rates.run(rates.Settings(own(text), steps=500))
    start = result.walks[0].trace.losses[0]
    assert result.limit == pytest.approx(limit)
    assert ((result.finals < start) == (limit > result.sweep)).all()


def test_the_limit_belongs_to_the_minimum_that_is_reached():
    well = np.sort(np.roots([1, 0, -2, 0.5]))[0]
    limit = 2 / (3 * well**2 - 2)
    surface = CURVES["Two valleys"].starting_at((-1.4,))
    result = rates.run(rates.Settings(surface, (0.1, 0.97 * limit, 1.03 * limit), 500))
    assert result.limit == pytest.approx(limit)
    statuses = [walk.trace.status for walk in result.walks]
    assert statuses == [Status.CONVERGED, Status.CONVERGED, Status.MAX_STEPS]


def test_with_small_steps_each_start_stays_in_its_own_valley():
    runs = starts.run(starts.Settings(CURVES["Two valleys"], 0.05, 500))
    low, ridge, high = np.sort(np.roots([1, 0, -2, 0.5]))
    assert [point.place[0] for point in runs.minima] == pytest.approx([low, high])
    assert runs.fates.tolist() == (runs.places[0] > ridge).tolist()
    assert runs.lowest_share == pytest.approx((ridge + 2.4) / 4.8, abs=0.005)


def test_equal_minima_are_all_the_lowest():
    runs = starts.run(starts.Settings(own("cos(x)", radius=2 * pi), 0.5))
    assert runs.lowest == [0, 1]


def test_the_run_stops_at_its_first_short_step():
    stop = stopping.run(stopping.Settings(CURVES["Parabola"], 0.1, 1e-3))
    lengths = 0.6 * 0.8 ** np.arange(100)
    assert stop.walk.trace.status is Status.CONVERGED
    assert stop.walk.trace.steps == np.argmax(lengths < 1e-3) + 1
    assert stop.onward.gain < 1.05 * stop.walk.gain


@pytest.mark.parametrize(
    ("chosen", "reason"),
    [
        (stopping.Settings(), "gradient is still"),
        (stopping.Settings(CURVES["Parabola"], 0.003), "gradient is still"),
        (stopping.Settings(CURVES["Plateau"], 0.5), "curves down"),
        (stopping.Settings(MAPS["Saddle"].starting_at((-2.5, 1e-6))), "curves down"),
    ],
)
def test_a_short_step_away_from_a_minimum_is_a_stall(chosen, reason):
    stop = stopping.run(chosen)
    assert stop.walk.trace.status is Status.STALLED
    assert stop.onward.gain > 1.05 * stop.walk.gain
    assert reason in stopping_view.verdict(stop)


def test_a_smaller_threshold_crosses_the_terrace():
    trace = stopping.run(replace(stopping.Settings(), tol=1e-4)).walk.trace
    assert trace.status is Status.CONVERGED
    assert trace.weights[-1, 0] == pytest.approx(np.roots([1, 2, 0, 0.05]).real.min(), abs=1e-3)


@pytest.mark.parametrize(("features", "correlation"), [(2, 0.9), (20, 0.0), (200, 0.3)])
def test_descent_and_the_exact_solution_agree_with_numpy(features, correlation):
    chosen = exact.Settings(features, correlation, 1e-8)
    model, contest = exact.regressions(chosen)[features], exact.run(chosen)
    expected = np.linalg.lstsq(model.X, model.y)[0]
    assert contest.solution == pytest.approx(expected, abs=1e-10)
    assert contest.weights[-1] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rho", [0.0, 0.9])
def test_the_rate_is_below_the_limit_at_every_size(seed, rho):
    for d, model in exact.regressions(exact.Settings(correlation=rho, seed=seed)).items():
        assert exact.safe_rate(d, rho) * np.linalg.eigvalsh(model.hessian(np.zeros(d)))[-1] < 2


def test_the_exact_solution_s_work_matches_a_count_of_its_loops():
    n, d = 30, 60
    products = sum(n for i in range(d) for _ in range(i + 1)) + n * d
    cholesky = sum(j for i in range(d) for j in range(i + 1))
    triangles = 2 * sum(i + 1 for i in range(d))
    assert exact.exact_costs(n, d).work == pytest.approx(products + cholesky + triangles, rel=0.01)


def test_descent_gains_on_the_exact_solution_as_the_features_grow():
    few, many = (exact.run(exact.Settings(d)).ratios for d in (5, 200))
    assert many[0] < few[0] < 1
    assert many[1] < 1 < few[1]
