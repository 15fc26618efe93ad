"""Each claim of the Stochastic page's sentences, against numbers worked out here."""

import re

import numpy as np
import pytest

from core.experiments.stochastic.line import START, train

from .driving import view_of
from .experiments import as_number, is_rounding, mixes, settings_at

RATES = [0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]
NOISES = [0, 0.1, 0.25, 0.5, 1, 2]
LINES = {"rows": [50, 100, 200, 500, 1000], "noise": NOISES, "seed": range(100)}
N = r"([\d.,×⁻⁰¹²³⁴-⁹]*[\d⁰¹²³⁴-⁹])"


def runs(label, choices):
    view = view_of("stochastic", label)
    for link in mixes(view, choices):
        result = view.compute(settings_at(view, link))
        yield link, result, view.verdict(result)


def gaps_of(line, weights):
    x, y = line.model.X[:, 0], line.model.y
    w, b = np.moveaxis(weights - np.polyfit(x, y, 1), -1, 0)
    return w**2 * np.mean(x**2) + 2 * w * b * x.mean() + b**2


def test_batches():
    choices = {"batch": [2, 5, 10, 25, 50], "epochs": range(1, 11)}
    choices |= dict.fromkeys(["full", "mini", "single"], RATES) | LINES
    choices |= {"w": [-10, -1.5, 1.4, 10], "b": [-10, 0.9, 2, 10]}
    for link, result, sentence in runs("Batches", choices):
        settings, line = result.settings, result.settings.line
        budget, ends = settings.epochs * line.rows, {}
        kinds = {
            "full batch": ("full batch", line.rows),
            "mini-batch": ("mini-batch run", settings.batch_size),
            "SGD": ("SGD, with one example a step,", 1),
        }
        claims = []
        for (name, (subject, size)), rate in zip(kinds.items(), settings.rates, strict=True):
            path = train(line.model, rate, budget // size, size, settings.start, seed=line.seed)
            gaps = gaps_of(line, path)
            ends[name], there = gaps[-1], np.flatnonzero(gaps <= gaps[0] / 100)
            if np.isnan(gaps[-1]):
                claim = "diverges"
            elif gaps[-1] > gaps[0]:
                claim = "ends worse than it began"
            else:
                claim = (
                    f"reads {there[0] * size:,} example" if len(there) else f"needs over {budget:,}"
                )
            claims.append(f"{subject} {claim}")
        if np.isnan(list(ends.values())).all():
            assert sentence.startswith("All three runs **diverge**"), link
            continue
        assert all(claim in sentence.replace("*", "") for claim in claims), (link, sentence)
        least, closest = np.nanmin(list(ends.values())), sentence.partition(": ")[2]
        assert any(name in closest for name in ends), link
        assert all(gap <= 1.01 * least + 1e-19 for n, gap in ends.items() if n in closest), link


def test_noisy_gradients_at_every_batch_size():
    choices = {"distance": [0, 0.02, 0.05, 0.1, 0.2, 0.5, 1]} | LINES
    for link, result, sentences in runs("Noisy gradients", choices):
        model = result.settings.line.model
        true = 2 * model.X.T @ (model.X @ result.weights - model.y) / len(model.y)
        for size, batches, sentence in zip(result.sizes, result.estimates, sentences, strict=True):
            miss = np.sqrt(np.mean(np.sum((batches - true) ** 2, axis=1)))
            bold = re.findall(r"\*\*(.*?)\*\*", sentence)
            if "every time" in sentence:
                assert f"all {size:,} examples" in sentence, link
                assert miss < 1e-9, link
            elif "agrees" in sentence:
                assert np.abs(batches).max() < 1e-9, link
            elif "Any step" in sentence:
                assert np.abs(true).max() < 1e-9, link
                assert f"batches of {size} example" in sentence, link
                assert is_rounding(bold[0], miss), link
            else:
                assert f"batches of {size} example" in sentence, link
                assert is_rounding(re.search(f"is {N} long", sentence)[1], np.hypot(*true)), link
                assert is_rounding(bold[0], miss), link
                assert int(bold[1]) == np.sum(batches @ true < 0), link


def test_noise_floor():
    choices = {"rate": RATES, "batch": [1, 2, 5, 10, 25, 50], "steps": [200, 500, 1000, 2000]}
    choices |= {"schedule": ["Constant", "Step", "1/t", "Cosine with warm-up"]} | LINES
    for link, result, sentence in runs("Noise floor", choices):
        settings, sentence = result.settings, sentence.replace("*", "")
        line, context = settings.line, (link, sentence)
        constant, _, scheduled = result.gaps[:, -10:].mean(axis=1)
        exact = settings.batch_size == line.rows or not line.noise
        assert ("has diverged" in sentence) == np.isnan(constant), context
        assert ("one diverges" in sentence) == np.isnan(scheduled), context
        assert ("worse than" in sentence) == (constant > gaps_of(line, START)), context
        assert ("no floor" in sentence) == (exact and constant <= gaps_of(line, START)), context
        if not np.isnan(constant):
            assert is_rounding(re.search(f"gap of about {N}", sentence)[1], constant), context
        if not np.isnan(scheduled):
            assert is_rounding(re.search(rf"{N}\.$", sentence)[1], scheduled), context
        if times := re.search(f"{N} times lower", sentence):
            assert is_rounding(times[1], constant / scheduled), context
        assert "too soon" not in sentence or scheduled > 2 * constant, context
        if "levelled off" in sentence:
            assert 0.55 < constant / lasting_gap(settings) < 1.8, context
        if floor := re.search(f"its floor of {N}", sentence):
            assert 0.7 < as_number(floor[1]) / lasting_gap(settings) < 1.4, context
            assert ("not yet" in sentence) == (constant > lasting_gap(settings)), context
        if "stability limit" in sentence:
            assert ("above" in sentence) == np.isinf(lasting_gap(settings)), context


def lasting_gap(settings):
    """The exact mean gap after endless steps, at which a step leaves the weights' moments alone."""
    X, y = settings.line.model.X, settings.line.model.y
    n, m, rate = len(y), settings.batch_size, settings.rate
    gradients = 2 * (X @ np.linalg.lstsq(X, y)[0] - y)[:, None] * X
    steps = [np.eye(2) - 2 * rate * np.outer(x, x) for x in X]
    mean, share = np.mean(steps, axis=0), (n - m) / (m * (n - 1))
    step = (1 - share) * np.kron(mean, mean) + share * np.mean([np.kron(s, s) for s in steps], 0)
    if np.abs(np.linalg.eigvals(step)).max() >= 1:
        return np.inf
    kicks = rate**2 * share * (gradients.T @ gradients / n).ravel()
    return np.linalg.solve(np.eye(4) - step, kicks) @ (X.T @ X / n).ravel()


def test_a_start_at_the_best_fit_has_no_way_down():
    view = view_of("stochastic", "Batches")
    w, b = settings_at(view, {"noise": 0}).line.best.round(9)
    result = view.compute(settings_at(view, {"noise": 0, "w": w, "b": b}))
    assert "already the best fit" in view.verdict(result)
    assert all(chart.specification() for chart in view.picture(result).charts)


def test_stream():
    choices = {"drift": ["Steady", "Sudden", "Back and forth", "None"], "rate": RATES}
    for link, result, sentence in runs("Stream", choices | {"noise": NOISES, "seed": range(100)}):
        errors = dict(zip(["constant", "decaying"], result.errors[:, 25:].mean(1), strict=True))
        if "Both" in sentence:
            assert np.isnan(list(errors.values())).all(), link
            continue
        assert is_rounding(re.search(f"about {N}", sentence)[1], result.settings.noise**2), link
        shown = re.search(rf"error of \**{N}", sentence)[1]
        if "equally" in sentence:
            assert errors["constant"] == pytest.approx(errors["decaying"], rel=0.01, abs=1e-19)
            continue
        best = errors.pop(re.search(r"\*\*(\w+) learning rate", sentence)[1])
        (other,) = errors.values()
        assert is_rounding(shown, best), link
        if np.isnan(other):
            assert "the other diverges" in sentence, link
        else:
            assert best < other, link
            assert is_rounding(re.search(f"against {N}", sentence)[1], other), link
