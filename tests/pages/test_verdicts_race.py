"""Each claim of the Race page, against the raw traces and a search for minima by brute force."""

from dataclasses import replace

import numpy as np
import pytest

from core import L1, L2, OPTIMIZERS, SURFACES, Constant, Cosine, InputError, Status, Surface
from core.datasets import load
from core.experiments.race import basins, correction, fair, race, step
from core.experiments.race.race import Settings
from core.experiments.race.track import CLASSIC, Entry, Track
from pages._race import fair as fair_view
from pages._race import words

from .driving import view_of
from .experiments import settings_at
from .templates import about, read

SEEDS = range(10)
TYPED = "(x-5)^2 + (y-4)^2", "x^3 - 3x + y^2", "sqrt(x) + y^2", "log(x) + y^2", "5", "sin(3x) + y^2"
TABLES = "Diabetes", "Iris", "Wine", "Breast cancer"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def some_settings(seed, tables=False, racers=4, budgets=(20, 100, 300)):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    ground, batch = pick([*SURFACES.values(), *map(Surface, TYPED)]), None
    starts = [ground.start] * 3 + [(0.0, 0.0), tuple(rng.uniform(-3, 3, 2).round(1).tolist())]
    ground = ground.starting_at(pick(starts))
    if tables and rng.random() < 0.25:
        ground, batch = load(pick(TABLES)), pick([None, 4, 32, 128])
    penalty = pick([L2(0.0), L2(0.0), L2(0.0), L2(pick([0.01, 2.0])), L1(pick([0.01, 2.0]))])
    track = Track(ground, penalty, pick([Constant(), Constant(), Cosine(1)]), pick(budgets), batch)
    kinds = [pick(CLASSIC).kind, *rng.choice(list(OPTIMIZERS), rng.integers(racers)).tolist()]
    if racers == 1 and not penalty.lam:
        kinds = [pick(list(OPTIMIZERS))]
    boost = pick([0.01, 0.3, 1.0, 1.0, 1.0, 1.5, 10.0, 100.0])
    return Settings(track, tuple(Entry(kind) for kind in dict.fromkeys(kinds)), boost)


def picture_and_verdict(label, result):
    view = view_of("race", label)
    for chart in (picture := view.picture(result)).charts:
        chart.specification()
    verdict = view.verdict(result)
    assert "nan" not in str(verdict)
    return picture, verdict


def lowest_on_a_grid(track, radius):
    grid = replace(track.ground, radius=radius).grid(301**2)
    return np.nanmin(track.problem(grid).value(grid))


def names_in(text, names):
    return {
        name
        for name in names
        if name in text.replace("*", "").replace(",", "").split() or (" " in name and name in text)
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_race(seed):
    result = race.run(some_settings(seed, tables=True))
    track, traces = result.track, {r.entry.name: r.trace for r in result.racers}
    _, sentence = picture_and_verdict("Race", result)
    rows = words.standings_rows(result)
    for row in rows:
        trace = traces[row["Racer"].partition(" ")[2]]
        assert read(row["Final loss"], "#") == about(trace.losses[-1])
        assert read(row["Ending"], f"{trace.status.value} at step #") == [trace.steps]
        if "Ended at" in row:
            assert read(row["Ended at"], "@") == about(trace.weights[-1], decimals=4)
    ends = {name: t.losses[-1] for name, t in traces.items() if t.status is not Status.DIVERGED}

    if "no minimum" in sentence:
        far, near = (lowest_on_a_grid(track, radius) for radius in (1e4, 10))
        assert far < near - 1 or "log" in track.ground.text
        assert "%" not in sentence
        assert {row["Arrived"] for row in rows} == {"no"}
        assert read(sentence, "loss of #") == about(min(t.losses[-1] for t in traces.values()))
        return
    lowest = result.lowest
    assert all(trace.losses.min() >= lowest for trace in traces.values())
    if isinstance(track.ground, Surface):
        assert lowest <= lowest_on_a_grid(track, 2 * track.ground.radius) + 1e-9

    arrivals = {}
    for name in ends:
        gaps = traces[name].losses - lowest
        near = gaps <= (0.05 if track.noisy else 0.001) * gaps[0]
        there = [t for t in range(len(near)) if (near[t] if track.noisy else near[t:].all())]
        arrivals |= {name: there[0]} if there else {}
    said = {row["Racer"].partition(" ")[2]: read(row["Arrived"], "after #") for row in rows}
    assert {name: at[0] for name, at in said.items() if at} == arrivals
    assert (
        list(said)[: len(arrivals)]
        == sorted(said, key=lambda n: arrivals.get(n, np.inf))[: len(arrivals)]
    )

    lead, _, rest = sentence.partition(". " if arrivals else " finishes lowest")
    if "already" in sentence:
        assert track.problem(track.start).value(track.start) == pytest.approx(lowest)
    elif arrivals:
        first = min(arrivals.values())
        winners = {name for name, at in arrivals.items() if at == first}
        assert read(lead, "at step #") == [first]
        assert first > 0
        assert read(lead, "get #%") == [95 if track.noisy else 99.9]
        assert ("stay there" in lead) != track.noisy
        assert names_in(lead, traces) == winners or read(lead, "# tie") == [len(winners)]
    elif ends:
        assert read(sentence, "known loss, #") == about(lowest, decimals=8)
        assert read(rest, ", at #") == about(min(ends.values()))
        assert ends[names_in(lead, traces).pop()] == min(ends.values())
    for name in names_in(rest, traces):
        if "higher minimum" in rest:
            assert traces[name].status is Status.CONVERGED
            assert ends[name] > lowest + 1e-6
        elif "had not arrived" in rest or "stalled" in rest:
            assert name not in arrivals
        elif until := read(rest, "until step #"):
            assert until == [arrivals[name]] == [max(arrivals.values())]
            assert len(arrivals) == len(traces)
        elif "ends lowest" in rest:
            assert ends[name] == min(ends.values())
        else:
            assert read(rest, "diverged at step #") == [traces[name].steps]
            assert name not in ends


def test_an_endless_saddle_has_no_bottom_even_for_racers_that_do_not_overflow():
    settings = Settings(
        Track(SURFACES["Endless saddle"], steps=300), (Entry("Adam"), Entry("RMSprop"))
    )
    assert "**no minimum**" in words.verdict(race.run(settings))


def test_the_map_holds_the_paths():
    result = race.run(Settings(Track(Surface("(x-5)^2 + (y-4)^2"), steps=300)))
    chart = picture_and_verdict("Race", result)[0].main
    paths = np.vstack([racer.trace.weights for racer in result.racers])
    for axis, values in zip((chart.x, chart.y), paths.T, strict=True):
        assert axis.limits[0] <= values.min() < values.max() <= axis.limits[1]


def test_the_downloads_hold_the_gap_and_the_norm():
    """On the bowl, a rate of 0.1 multiplies the way to (1, 0) by 0.8 at each step."""
    entry = Entry("Gradient descent", (("lr", 0.1),))
    picture, _ = picture_and_verdict(
        "Race", race.run(Settings(Track(SURFACES["Bowl"], steps=20), (entry,)))
    )
    gap, size = (chart.table(picture.clock) for chart in picture.side)
    left = 0.8 ** np.arange(21)
    assert gap["Gap"].tolist() == pytest.approx(10.25 * left**2)
    assert size["‖w‖"].tolist() == pytest.approx(np.hypot(1 - 2.5 * left, 2 * left))


@pytest.mark.parametrize("seed", SEEDS)
def test_one_step(seed):
    result = step.run(some_settings(seed, racers=1, budgets=(20, 100)))
    picture, sentences = picture_and_verdict("One step", result)
    track, racer = result.race.track, result.race.racers[0]
    assert picture.clock.values.tolist() == list(range(len(sentences)))
    w, before = racer.trace.weights, np.zeros(2)
    for at, (move, sentence) in enumerate(zip(np.diff(w, axis=0), sentences, strict=False)):
        assert read(sentence, "At step #") == [at]
        assert (read(sentence, "by #") or [0]) == about(np.hypot(*move))
        seen_from = w[at] + 0.9 * before * ("look-ahead" in sentence)
        down = -track.objective.gradient(seen_from) - 2 * track.regularizer.l2 * seen_from
        if "heads" in sentence and np.hypot(*down) > 1e-9:
            angle = np.degrees(np.arctan2(*move) - np.arctan2(*down)) % 360
            said = read(sentence, "#° away") or [0]
            assert said[0] == pytest.approx(min(angle, 360 - angle), abs=0.6)
        before = move


@pytest.mark.parametrize("seed", SEEDS)
def test_fair_race(seed):
    settings = some_settings(seed, tables=True, budgets=(20, 50))
    if settings.track.lowest is None:
        with pytest.raises(InputError, match="falls without end"):
            fair.run(settings)
        return
    contest = fair.run(settings)
    _, sentence = picture_and_verdict("Fair race", contest)
    field, scores = {c.entry.name: c for c in contest.contestants}, {}
    for row in fair_view.standings_rows(contest):
        c = field[name := row["Racer"].partition(" ")[2]]
        logs, widths = np.log(c.gaps), np.diff(contest.costs)
        scores[name] = np.median(np.exp(widths @ (logs[1:] + logs[:-1]) / 2 / widths.sum()))
        assert read(row["Typical gap"], "#") == about(scores[name], digits=2)
        assert read(row["Final gap"], "#") == about(np.median(c.gaps[-1]), digits=2)
        assert c.tuning_scores[c.rates == c.optimizer.lr] == c.tuning_scores.min()
        assert (c.rates[0] < c.optimizer.lr < c.rates[-1]) != (
            "tried" in row["Tuned learning rate"]
        )
    assert (np.diff(list(scores.values())) > -1e-9).all()
    lead, _, rest = sentence.partition(". ")
    best = {
        name for name, score in scores.items() if np.isclose(score, min(scores.values()), 1e-9, 0)
    }
    assert names_in(lead, field) == best or read(lead, "# racers") == [len(best)]
    if "wins" in lead:
        assert read(lead, "rate #") == about(field[best.pop()].optimizer.lr, digits=2)
    most = max(c.usable_rates for c in field.values())
    assert (read(rest, "gap at # of") or [0]) == [most]
    assert all(field[name].usable_rates == most for name in names_in(rest, field))


def test_rows_seen_count_the_short_batch_of_each_epoch():
    contest = fair.run(Settings(Track(load("Iris"), steps=300, batch_size=128), CLASSIC[:1]))
    assert picture_and_verdict("Fair race", contest)[0].clock.values[-1] == 22_500


def test_on_wine_no_tuned_rate_is_the_largest_tried():
    contest = fair.run(Settings(Track(load("Wine"), steps=300, batch_size=32)))
    assert all(c.optimizer.lr < c.rates[-1] for c in contest.contestants)
    assert any(len(c.rates) > fair.RATES for c in contest.contestants)
    assert max(c.usable_rates for c in contest.contestants) < 12  # The widest search has no edge.


@pytest.mark.parametrize("seed", SEEDS)
def test_basins(seed):
    result = basins.run(some_settings(seed, racers=1, budgets=(20, 100)))
    _, sentence = picture_and_verdict("Basins", result)
    track, reach = result.track, basins.NEAR * result.track.distance
    f, ends = track.problem(result.paths[:, -1]).value, result.paths[:, -1]
    assert ("None of" in sentence) == (result.fates < 0).all()
    assert (read(sentence, "shows # basins") or [1]) == [
        len(set(result.fates[result.fates >= 0])) or 1
    ]
    for template, fate in ("#% reach A", 0), ("end elsewhere (#%)", -1), ("diverge (#%)", -2):
        share = 100 * np.mean(result.fates == fate)
        assert (read(sentence, template) or [0]) == pytest.approx([share], abs=1)
    for i, minimum in enumerate(result.minima):
        w = minimum.places[:, :1]
        around = f(w + reach * np.random.default_rng(0).uniform(-0.02, 0.02, (2, 500)))
        if minimum.places.shape[1] == 1:
            assert not (around < minimum.loss - 1e-9).any()
            assert (np.hypot(*(ends - w))[result.path_fates == i] < reach).all()
    if at := read(sentence, "at @, where the loss is #"):
        assert at == about(
            result.minima[0].places[:, 0], min(m.loss for m in result.minima), decimals=4
        )


@pytest.mark.parametrize(
    ("surface", "said"),
    [
        (SURFACES["Flat valley"], "**100%** reach A, **one line of minima**"),
        (SURFACES["Two layers"], "reach A, **a whole set of equal minima**"),
        (Surface("log(x) + y^2", start=(1.0, 1.0)), "None of the 4,225 starts"),
        (SURFACES["Diamond"], "reach A, at (0, 0)"),
        (SURFACES["Quartic bowl"], "reach A, at (0, 0)"),
        (SURFACES["Himmelblau"], "**4 basins**"),
    ],
)
def test_minima_are_counted_as_calculus_counts_them(surface, said):
    result = basins.run(Settings(Track(surface, steps=300), (Entry("Momentum"),)))
    assert said in picture_and_verdict("Basins", result)[1]


def adam_by_hand(track, lr, keep_corrected):
    w, m, v, path, overflow = track.start, 0, 0, [track.start], None
    for t in range(1, track.steps + 1):
        g = track.objective.gradient(w)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        m_hat, v_hat = m / (1 - 0.9**t), v / (1 - 0.999**t)
        path.append(w := w - lr * m_hat / (np.sqrt(v_hat) + 1e-8))
        if keep_corrected:
            m, v = m_hat, v_hat
        overflow = overflow or (t if np.isinf(v).any() else None)
    return np.array(path), overflow


@pytest.mark.parametrize("seed", SEEDS)
def test_bias_correction(seed):
    some = some_settings(seed, budgets=(20, 500))
    track = Track(some.track.ground, steps=some.track.steps)
    result = correction.run(correction.Settings(track, min(some.boost, 1.5)))
    _, sentence = picture_and_verdict("Bias correction", result)
    f, lr = track.objective.value, result.race.racers[0].optimizer.lr
    assert read(sentence, "a loss of #") == about(f(track.start))
    for twice, claim in enumerate(sentence.split("Corrected twice")):
        path, overflow = adam_by_hand(track, lr, twice)
        steps, loss = read(claim, "after # steps, at #") or read(claim, "after # step, at #")
        assert loss == pytest.approx(f(path[int(steps)]), rel=0.01, abs=1e-6)
        moves = np.linalg.norm(np.diff(path, axis=0), axis=1)
        if "stalls" in claim or "converges" in claim:
            assert moves[max(int(steps) - 1, 0)] < 1e-6
        if "still moving" in claim:
            assert steps == track.steps
        assert (read(claim, "overflows at step #") or [None]) == [overflow]


def test_adam_corrected_twice_stalls_near_the_start():
    result = correction.run(correction.Settings())
    right, wrong = (racer.trace for racer in result.race.racers)
    assert (right.status, wrong.status) == (Status.CONVERGED, Status.STALLED)
    assert wrong.losses[-1] > wrong.losses[0] / 4
    assert 300 < result.overflow < 360


def test_momentum_with_alpha_0_is_gradient_descent():
    link = {"Momentum.alpha": 0, "Momentum.lr": 0.5, "Gradient descent.lr": 0.5}
    plain, momentum, *_ = race.run(settings_at(view_of("race", "Race"), link)).racers
    assert momentum.trace.weights.tolist() == plain.trace.weights.tolist()
