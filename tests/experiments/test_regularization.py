import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import L1, L2, Nesterov, Status, Surface, minimize
from core.experiments.race.track import CLASSIC
from core.experiments.regularization import constraint, landscapes
from core.experiments.regularization.constraint import Outcome
from core.experiments.regularization.surfaces import LOSSES
from pages._regularization import constraint as constraint_view
from pages._regularization import landscapes as landscapes_view


def descend(regularizer, text=None, **options):
    surface = Surface(text, pace=0.5) if text else options.pop("surface", LOSSES["Flat valley"])
    surface = surface.starting_at(surface.start)
    return landscapes.run(landscapes.Settings(surface, regularizer, **options))


def best_point(sweep):
    return sweep.weights[sweep.chosen]


def constrained(loss, power, **options):
    return constraint.run(constraint.Settings(LOSSES.get(loss) or Surface(loss), power, **options))


@pytest.mark.parametrize(
    ("regularizer", "end", "words"),
    [
        (L2(0), (1, 2), "**(1, 2)**"),
        (L2(0.1), (1 / 1.1, 0), "**(0.909, 0)**, though w₂ only approaches 0"),
        (L2(5), (1 / 6, 0), "**(0.167, 0)**, though w₂ only approaches 0"),
        (L1(0.1), (0.95, 0), "**(0.95, 0)**, with w₂ **exactly 0**"),
    ],
)
def test_the_valley_examples(regularizer, end, words):
    descent = descend(regularizer)
    assert descent.trace.weights[0].tolist() == [3, 2]
    assert descent.trace.status is Status.CONVERGED
    assert descent.end == pytest.approx(end, abs=1e-6)
    assert (descent.end[1] == 0) == isinstance(regularizer, L1)
    assert descent.unpenalised.weights[-1] == pytest.approx([1, 2])
    assert descent.losses + descent.penalties == pytest.approx(descent.trace.losses)
    assert words in landscapes_view.verdict(descent)


def test_l1_takes_the_same_amount_off_an_ignored_weight_at_each_step():
    descent = descend(L1(0.1))
    assert descent.zero_since(1) == pytest.approx(2 / (0.1 * descent.optimizer.lr), abs=1)


@pytest.mark.parametrize("entry", CLASSIC, ids=lambda entry: entry.name)
def test_every_optimizer_offered_finds_the_exact_zero(entry):
    descent = descend(L1(0.1), optimizer=entry.kind)
    assert descent.end[1] == 0
    assert descent.end[0] == pytest.approx(0.95, abs=0.02)


def test_following_the_sign_chatters():
    descent = descend(L1(0.7, proximal=False))
    assert descent.end[1] != 0
    assert descent.crossings == [0, landscapes.LATE]
    assert "never settles" in landscapes_view.verdict(descent)


def test_the_chatter_preset_chatters():
    preset = landscapes_view.VIEW.presets["Chatter"]
    descent = descend(L1(preset["lam"], proximal=False), steps=preset["steps"])
    assert "never settles" in landscapes_view.verdict(descent)


def test_a_local_minimum_is_not_passed_off_as_the_lowest():
    descent = descend(L1(0.5), surface=LOSSES["Two pits"])
    assert descent.trace.status is Status.CONVERGED
    assert descent.lower == pytest.approx([0.51, -0.21], abs=0.08)
    assert "is lower near" in landscapes_view.verdict(descent)
    assert descend(L1(0.5), surface=LOSSES["Tilted bowl"]).lower is None


@pytest.mark.parametrize(
    "text", ["x", "-x^4", "-exp(x^2)", "log(x)", "1/x", "x^2 - y^2", "log(x^2 + y^2)"]
)
def test_a_sum_with_no_minimum_is_never_said_to_have_one(text):
    assert "Descent converges" not in landscapes_view.verdict(descend(L1(0.1), text))
    sweep = constrained(text, 1, lam=0.1)
    assert sweep.outcomes[sweep.chosen] in (Outcome.ENDLESS, Outcome.PLUNGES)
    assert "same point" not in constraint_view.verdict(sweep)[sweep.chosen]


def test_a_bottomless_pit_is_found_though_a_strong_penalty_hides_it():
    sweep = constrained("log((x - 2)^2 + (y - 1)^2)", 2, lam=20.0)
    assert sweep.outcomes[sweep.chosen] is Outcome.PLUNGES
    assert best_point(sweep) == pytest.approx([2, 1], abs=1e-3)


@pytest.mark.parametrize(
    "loss", ["exp(5x) + exp(-y)", "|x - 1| + 2|y - x|", "x", "(x - 1)^1.5 - x", "max(2 - x, y^2)"]
)
@pytest.mark.parametrize("power", [1, 2])
def test_each_budget_of_a_convex_loss_has_its_lambda(loss, power):
    sweep = constrained(loss, power, budget=1.0)
    assert np.isfinite(sweep.lams[np.isfinite(sweep.losses)]).all()
    assert sweep.outcomes[sweep.chosen] in (Outcome.ACTIVE, Outcome.SLACK)


def test_a_penalty_can_give_a_slope_a_minimum():
    assert descend(L2(0.5), "x").end == pytest.approx([-1, 0], abs=1e-6)
    assert best_point(constrained("x", 2, lam=0.5)) == pytest.approx([-1, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("loss", "power", "lam", "best"),
    [
        ("Flat valley", 2, 0.1, (1 / 1.1, 0)),
        ("Flat valley", 2, 5.0, (1 / 6, 0)),
        ("Flat valley", 1, 0.1, (0.95, 0)),
        ("Flat valley", 1, 5.0, (0, 0)),
        ("Tilted bowl", 1, 2.0, (1.25, 0)),
        ("Slanted valley", 1, 0.5, (0, 1.25)),
        ("(x - 10)^2 + y^2", 1, 0.5, (9.75, 0)),
        ("x - log(x) + (y - 1)^2", 1, 0.5, (2 / 3, 0.75)),
        ("sqrt(x - 1) + (y - 1)^2", 2, 0.5, (1, 2 / 3)),
        ("|x - 1| + 2|y - x|", 2, 0.5, (0.5, 0.5)),
    ],
)
def test_the_fence_matches_closed_forms(loss, power, lam, best):
    sweep = constrained(loss, power, lam=lam)
    assert sweep.outcomes[sweep.chosen] is Outcome.ACTIVE
    assert best_point(sweep) == pytest.approx(best, abs=2e-4)
    assert sweep.budgets[sweep.chosen] == pytest.approx(np.sum(np.abs(best_point(sweep)) ** power))
    assert np.abs(best_point(sweep) - sweep.surface.centre).max() < sweep.surface.radius
    if power == 1:
        assert (best_point(sweep) == 0).tolist() == [w == 0 for w in best]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.sampled_from([-2.0, -0.7, 1.0, 2.5]),
    st.sampled_from([-1.5, 0.4, 2.0]),
    st.sampled_from([-1.2, 0.0, 0.9]),
    st.sampled_from([1, 2]),
    st.sampled_from([0.1, 0.5, 1.0]),
)
def test_descent_with_the_lambda_of_a_budget_ends_on_its_fence(a, b, tilt, power, budget):
    text = f"(x - ({a}))^2 + ({tilt})(x - ({a}))(y - ({b})) + (y - ({b}))^2"
    sweep = constrained(text, power, budget=budget)
    penalty = {1: L1, 2: L2}[power](sweep.lams[sweep.chosen])
    trace = minimize(sweep.surface.formula, [0.1, 0.1], Nesterov(0.03), penalty, steps=2000)
    assert trace.weights[-1] == pytest.approx(best_point(sweep), abs=1e-4)
    assert (np.diff(sweep.lams) >= -1e-6).all()  # λ grows as the budget shrinks.


@pytest.mark.parametrize("loss", [*LOSSES, "sin(3x)cos(2y) + x/4", "x^2 - y^2"])
@pytest.mark.parametrize("power", [1, 2])
def test_no_point_inside_a_fence_beats_its_best(loss, power):
    sweep = constrained(loss, power, budget=2.0)
    grid = Surface("0", radius=4).grid(201**2)
    heights, sizes = sweep.surface.formula.value(grid), np.sum(np.abs(grid) ** power, axis=0)
    assert (np.sum(np.abs(sweep.weights) ** power, axis=1) <= sweep.budgets + 1e-9).all()
    for budget, lowest, lam in zip(sweep.budgets, sweep.losses, sweep.lams, strict=True):
        assert lowest <= heights[sizes <= budget].min() + 1e-8
        if not np.isnan(lam):
            assert lowest + lam * budget <= (heights + lam * sizes).min() + 1e-3


def test_the_contour_passes_through_the_best_point():
    sweep = constrained("Tilted bowl", 1, lam=2.0)
    heights = sweep.surface.formula.value(sweep.contours[sweep.chosen].T)
    assert heights == pytest.approx(sweep.losses[sweep.chosen], abs=0.01)


@pytest.mark.parametrize(
    ("loss", "budget", "outcome"),
    [
        ("Tilted bowl", 4.0, Outcome.SLACK),
        ("Flat valley", 2.5, Outcome.SLACK),
        ("0", 1.0, Outcome.SLACK),
        ("Two pits", 2.5, Outcome.NO_LAMBDA),
        ("-x^4", 1.0, Outcome.NO_LAMBDA),
        ("sqrt(x - 2)", 1.0, Outcome.EMPTY),
        ("1/x", 1.0, Outcome.PLUNGES),
    ],
)
def test_budgets_that_no_positive_lambda_matches(loss, budget, outcome):
    sweep = constrained(loss, 1, budget=budget)
    assert sweep.outcomes[sweep.chosen] is outcome
