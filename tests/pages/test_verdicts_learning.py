"""Each claim of the first lesson, against sums that are worked out here."""

import numpy as np
import pytest

from core.experiments.learning import examples, line, training
from core.experiments.learning.examples import STUDENTS
from pages._learning.training import RATES

from .claims import mixes, says
from .driving import view_of

EXAMPLES = [
    STUDENTS,
    ((0, 0), (1, 2), (3, 6)),
    tuple(map(tuple, np.random.default_rng(0).uniform(0, [3, 10], (150, 2)).tolist())),
    ((3, 0), (3, 10), (2.9, 5)),
]
LINES = {"examples": EXAMPLES, "w": [-4, 0, 2, 2.1, 8], "b": [-2, 0, 2.7, 10]}


def verdict(label, run):
    return view_of("learning", label).verdict(run).replace("\u00a0", " ")


def error(pairs, w, b):
    return sum((y - w * x - b) ** 2 for x, y in pairs) / len(pairs)


def best_line(pairs):
    return np.polyfit(*np.transpose(pairs), 1)


@pytest.mark.parametrize("mix", mixes(examples=EXAMPLES, pass_mark=[1, 4.5, 5, 9]))
def test_a_mark_passes_from_the_pass_mark_upward(mix):
    passes = sum(y >= mix["pass_mark"] for _, y in mix["examples"])
    sentence = verdict("Examples", examples.run(examples.Settings(**mix)))
    says(sentence, "one of # students", len(mix["examples"]))
    says(sentence, "# pass and # fail", passes, len(mix["examples"]) - passes)


@pytest.mark.parametrize("mix", [*mixes(**LINES), {"examples": STUDENTS, "w": 2.1, "b": 2.7}])
def test_a_line_is_close_to_the_best_only_by_its_error(mix):
    run, pairs = line.run(line.Settings(**mix)), mix["examples"]
    own, least = error(*mix.values()), error(pairs, *best_line(pairs))
    on_data, on_map = verdict("Line", run), verdict("Landscape", run)
    says(on_data, "mean squared error of #.", own)
    says(on_data, "less than #." if "close" in on_data else "best line has #.", least)
    says(on_map, "point w = #, b = #, where the loss is #.", mix["w"], mix["b"], own)
    says(on_map, "line: w = #, b = #, with a loss of #.", *best_line(pairs), least)
    assert ("close" in on_data) == ("close" in on_map) == (own - least <= 0.05)


@pytest.mark.parametrize("mix", mixes(**LINES, lr=RATES, steps=[10, 100, 300]))
def test_descent_takes_the_steps_of_its_formula(mix):
    run, pairs = training.run(training.Settings(**mix)), mix["examples"]
    (x, y), w, b, lr = np.transpose(pairs), mix["w"], mix["b"], mix["lr"]
    for _ in range(run.steps[-1]):
        residuals = y - w * x - b
        w, b = w + lr * 2 * np.mean(residuals * x), b + lr * 2 * np.mean(residuals)
    first, last = error(pairs, mix["w"], mix["b"]), error(pairs, w, b)
    sentence, least = verdict("Descent", run), error(pairs, *best_line(pairs))
    says(sentence, "goes from # to #. The least possible is #.", first, last, least)
    assert ("very close" in sentence) == (last - least <= 0.05)
    steepest = 2 * np.linalg.eigvalsh([[np.mean(x * x), x.mean()], [x.mean(), 1]])[-1]
    assert "too large" not in sentence or lr > 2 / steepest
    assert "still falling" not in sentence or last < first
