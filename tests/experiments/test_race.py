from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import core
from core import OPTIMIZERS, SURFACES, InputError, Status, Surface, minimize
from core.datasets import load
from core.experiments.race import basins, fair, race, step
from core.experiments.race.race import Settings
from core.experiments.race.track import Entry, Track
from pages._race.words import verdict

EVERYONE = tuple(Entry(kind) for kind in OPTIMIZERS)


@pytest.mark.parametrize("ground", [*SURFACES, "Diabetes", "Iris", "Wine", "Breast cancer"])
def test_every_problem_opens_with_sensible_rates(ground):
    track = (
        Track(SURFACES[ground], steps=300)
        if ground in SURFACES
        else Track(load(ground), steps=300, batch_size=32)
    )
    for racer in race.run(Settings(track, EVERYONE)).racers:
        if (ground, racer.entry.name) == ("Diamond", "Newton"):
            continue  # Flat faces give it no curvature to divide by.
        assert racer.trace.losses[-1] < racer.trace.losses[0], racer.entry.name
        assert racer.trace.status is not Status.DIVERGED or ground == "Endless saddle"


def test_the_stability_limit_is_two_over_the_largest_curvature():
    track = Track(Surface("2x^2 + y^2"))
    below, above = (
        race.run(Settings(track, (Entry("Gradient descent", (("lr", lr),)),))) for lr in (0.49, 0.6)
    )
    assert below.racers[0].trace.status is Status.CONVERGED
    assert "the learning rate 0.6 is above this problem's limit of 0.5." in verdict(above)


def test_the_lowest_loss_on_data_is_least_squares():
    track = Track(load("Diabetes"), steps=20, batch_size=8)
    residual = np.linalg.lstsq(track.objective.X, track.objective.y)[1][0] / 442
    assert race.run(Settings(track)).lowest == pytest.approx(residual)


def test_arriving_means_staying():
    assert race.arrival(np.array([1, 1e-5, 0.5, 1e-4, 1e-5])) == 3
    assert race.arrival(np.array([1, 1e-5, 0.5])) is None


def test_on_batches_it_is_enough_to_get_near_once():
    assert race.arrival(np.array([1, 0.2, 0.04, 0.3]), noisy=True) == 2
    assert race.arrival(np.array([1, 0.2, 0.06]), noisy=True) is None


@pytest.mark.parametrize(
    ("track", "said"),
    [
        (Track(SURFACES["Several minima"]), "5 came to rest in a higher minimum."),
        (Track(SURFACES["Rosenbrock"], steps=50), "Nobody arrives at the lowest known loss, 0."),
        (Track(SURFACES["Endless saddle"]), "**no minimum**"),
        (Track(Surface("x^2 + y^2", start=(0, 0))), "already at the lowest known loss**, 0."),
        (Track(load("Wine"), batch_size=32), "to get 95% of the way down"),
        (Track(load("Diabetes"), batch_size=442), "99.9% of the way down"),
    ],
)
def test_the_verdict_tells_what_became_of_the_field(track, said):
    assert said in verdict(race.run(Settings(track)))


@pytest.mark.parametrize("experiment", [fair.run, basins.run])
def test_progress_rises_to_one(experiment):
    shares = []
    experiment(Settings(Track(steps=20)), shares.append)
    assert shares == sorted(set(shares))
    assert 0 < shares[0] < shares[-1] == 1


def test_a_racer_that_refuses_the_penalty_sits_out():
    result = race.run(Settings(Track(regularizer=core.L1(0.1)), (Entry("Lion"), Entry("Adam"))))
    assert [racer.entry.name for racer in result.racers] == ["Adam"]
    assert result.refusals[0].startswith("Lion cannot take an L1")


def test_the_numbers_of_a_step_follow_the_rule():
    steps = step.run(
        Settings(Track(SURFACES["Bowl"], steps=20), (Entry("Nesterov", (("lr", 0.1),)),))
    )
    w, h = steps.race.racers[0].trace.weights, steps.states["h"]
    assert_allclose(steps.moves, np.diff(w, axis=0))
    assert_allclose(steps.gradients[1:], 2 * (w[1:-1] - 0.9 * h[:-1] - [1, 0]))
    assert_allclose(h[1:], 0.9 * h[:-1] + 0.1 * steps.gradients[1:])


def test_plain_descent_never_turns_from_downhill():
    assert_allclose(step.run(Settings(entries=(Entry("Gradient descent"),))).turns, 0, atol=1e-5)


def test_adagrads_first_step_is_diagonal():
    """In the ravine downhill is (0.18, −2.4), and AdaGrad keeps only the signs of that."""
    turn = step.run(Settings(entries=(Entry("AdaGrad"),))).turns[0]
    assert turn == pytest.approx(np.degrees(np.arctan2(2.4, 0.18)) - 45, abs=1e-3)


@pytest.mark.parametrize(
    ("optimizer", "cost"),
    # On this bowl the line search tries 5, 2.5, 1.25 and 0.625 after each gradient.
    [(core.Adam(0.1), 1), (core.Newton(0.3), 3), (core.LineSearch(5), 5)],
)
def test_batched_runs_pay_for_every_gradient(optimizer, cost):
    track, costs = Track(SURFACES["Bowl"], steps=30), np.array([0, 1, 2, 7, 15, 30])
    runs = track.runs(optimizer, track.start[:, None], optimizer.lr, costs)
    alone = minimize(track.objective, track.start, optimizer, steps=30, tol=0).weights
    assert_allclose(runs[..., 0].T, alone[costs // cost])


def test_tuning_finds_the_rate_that_theory_gives():
    """With curvatures 2 and 8, descent is fastest at 2 / (2 + 8) and diverges beyond 2 / 8."""
    contest = fair.run(
        Settings(Track(Surface("x^2 + 4y^2"), steps=50), (Entry("Gradient descent"),))
    )
    (descent,) = contest.contestants
    assert descent.optimizer.lr == descent.rates[descent.rates < 0.25].max()
    assert (descent.tuning_scores[descent.rates > 0.25] > 1).all()


@pytest.mark.parametrize(
    "track",
    [
        Track(load("Breast cancer"), steps=50, batch_size=32),
        Track(load("Iris"), core.L1(0.001), steps=50),
        Track(replace(SURFACES["Rastrigin"], minima=()), steps=50),
    ],
)
def test_a_racers_numbers_do_not_depend_on_who_else_runs(track):
    fields = [Settings(replace(track), entries) for entries in (EVERYONE[:1], EVERYONE[:6])]
    alone, together = (fair.run(field).contestants[0] for field in fields)
    assert_array_equal(alone.gaps, together.gaps)
    assert_array_equal(alone.tuning_scores, together.tuning_scores)
    assert race.run(fields[0]).lowest == race.run(fields[1]).lowest


@pytest.mark.parametrize(
    ("text", "penalty", "lowest"),
    [
        ("(1-x)^2 + 100(y - x^2)^2", core.L2(0), 0),
        ("(x-1)^2", core.L1(0.1), 0.0975),
        ("x^2 - 2xy + y^2", core.L2(0), 0),
        ("|x - 500| + sqrt(|y - 0.3|)", core.L2(0), 0),
        ("x log(x) + y^2", core.L2(0), -1 / np.e),
        ("atan(x) + y^2", core.L2(0), -np.pi / 2),
        ("x^2 - y^2", core.L2(2), 0),
        ("x^2 - y^2", core.L2(0.5), None),
        ("x^3 - 3x + y^2", core.L2(0), None),
        ("log(x - 0.123) + y^2", core.L2(0), None),
        ("y^2 - log(x)", core.L2(0), None),
        ("(y - 0.3x)^2 - x/10", core.L2(0), None),
    ],
)
def test_the_lowest_loss_is_that_of_calculus(text, penalty, lowest):
    track = Track(Surface(text).starting_at((-2, 1.5)), penalty)
    assert track.lowest == pytest.approx(lowest, abs=1e-7)


@pytest.mark.parametrize("batch", [None, 1, 32, 50, 128, 150, 500])
def test_rows_seen_are_the_rows_of_the_batches(batch):
    track = Track(load("Iris"), batch_size=batch)
    sizes = [part.rows for part in islice(track.objective.batches(batch or 150, 0), 300)]
    assert_array_equal(track.rows_seen(np.arange(1, 301)), np.cumsum(sizes))


@pytest.mark.parametrize("lr", [1e-9, 1e6])
def test_the_search_widens_until_the_best_rate_is_inside_it(lr):
    track = Track(Surface("x^2 + 4y^2"), steps=50)
    (tuned,) = fair.run(Settings(track, (Entry(core.GradientDescent(lr)),))).contestants
    assert 0.25 / 10 ** (1 / 3) < tuned.optimizer.lr < 0.25
    assert_allclose(np.diff(np.log10(tuned.rates)), 1 / 3)


@dataclass(frozen=True)
class Normalised(core.Optimizer):
    """Not elementwise: in a batch, the norm would be that of all the runs together."""

    def update(self, g, state, t, lr):
        return lr * g / np.sqrt(g @ g) / t, state


@pytest.mark.parametrize("kind", [Normalised, Normalised(0.5)])
def test_a_users_optimizer_races_with_no_registry(kind):
    track = Track(SURFACES["Bowl"], steps=20)
    mine = race.run(Settings(track, (Entry(kind), Entry("Adam")))).racers[0]
    lengths = np.linalg.norm(np.diff(mine.trace.weights, axis=0), axis=1)
    assert mine.entry.name == "Normalised"
    assert_allclose(lengths, mine.optimizer.lr / np.arange(1, 21))

    starts = np.array([[3.0, -2.0], [1.0, 4.0]])
    ends = track.runs(mine.optimizer, starts, mine.optimizer.lr, np.array([0, 20]))[:, -1]
    alone = [minimize(track.objective, w, mine.optimizer, steps=20).weights[-1] for w in starts.T]
    assert_allclose(ends.T, alone)
    assert fair.run(Settings(track, (Entry(kind),))).contestants[0].quartiles[1, -1] < 0.01
    assert "Normalised" not in OPTIMIZERS


def test_what_is_no_optimizer_is_refused():
    with pytest.raises(InputError, match="Adamm is neither"):
        race.run(Settings(entries=(Entry("Adamm"),)))


@pytest.mark.parametrize("name", ["Gradient descent", "Momentum", "Adam", "Newton"])
def test_a_flat_valley_is_one_line_of_minima(name):
    result = basins.run(Settings(Track(SURFACES["Flat valley"], steps=300), (Entry(name),)))
    (line,) = result.minima
    assert result.share(0) == 1
    assert_allclose(line.places[0], 1, atol=0.01)
    assert np.ptp(line.places[1]) > 5


def test_a_fair_race_needs_an_optimum():
    with pytest.raises(InputError, match="falls without end"):
        fair.run(Settings(Track(SURFACES["Endless saddle"])))


def test_the_ridge_of_a_double_well_divides_its_basins():
    result = basins.run(Settings(Track(SURFACES["Double well"]), (Entry("Gradient descent"),), 0.3))
    assert_allclose(
        [m.places[:, 0] for m in result.minima], [[-(2**0.5), 0], [2**0.5, 0]], atol=1e-6
    )
    middle = basins.SIDE // 2
    assert (result.fates[:, :middle] == 0).all()
    assert (result.fates[:, middle] == basins.ELSEWHERE).all()  # These end on the saddle.
    assert (result.fates[:, middle + 1 :] == 1).all()


def test_a_start_outside_the_domain_moves_well_inside_the_nearest_part():
    surface = Surface("log(x) + y^2")
    assert surface.starting_at((1.0, 2.0)) == replace(surface, start=(1.0, 2.0))
    assert_allclose(
        surface.starting_at((-2.0, 1.5)).start, (2 / np.pi, 1.5), atol=0.05
    )  # The middle of a half disc.


def test_a_tip_within_rounding_of_a_grid_point_does_not_set_the_rate():
    """A cone's curvature is 1/r, and the nearest other grid point is 0.2 from its tip."""
    assert Track(Surface("sqrt((x-0.2)^2 + (y-0.6)^2)")).curvature == pytest.approx(5)
