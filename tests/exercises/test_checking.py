import os
import re
import sys

import numpy as np
import pytest

from core import InputError, exercises
from core.exercises import EXERCISES, Verdict, check

from .answers import RIGHT, WRONG, wrong

SEEDS = range(int(os.environ.get("DESCENTLAB_SEEDS", 1)))
"""Raise it for a wide search for a verdict that depends on the problems drawn."""


def function(name, source):
    names = {"np": np, "__name__": "student"}
    exec(source, names)
    return names[name]


def test_each_exercise_has_several_answers_of_each_kind():
    assert all(len(RIGHT[name]) > 1 and len(WRONG[name]) > 3 for name in EXERCISES)


@pytest.mark.parametrize("name", EXERCISES)
def test_every_right_formulation_passes(name, capsys):
    for source in RIGHT[name]:
        for seed in SEEDS:
            result = check(name, function(name, source), seed)
            assert result.passed, (seed, result, source)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("name", EXERCISES)
def test_a_wrong_answer_is_told_why(name):
    for old, new, words in WRONG[name]:
        for seed in SEEDS:
            result = check(name, function(name, wrong(name, old, new)), seed)
            assert not result.passed, (old, new, seed)
            assert words in result.message, (old, new, seed, result.message)


@pytest.mark.parametrize("name", EXERCISES)
def test_each_known_mistake_can_be_told_from_the_right_answers_and_the_others(name):
    exercise = EXERCISES[name]

    def readings(variant, seed):
        with np.errstate(all="ignore"):
            return list(exercise.trial(variant, np.random.default_rng(seed)))

    for seed in SEEDS:
        seen = [("", readings(variant, seed)) for _, variant in exercise.variants(0)]
        for words, options in exercise.mistakes.items():
            these = readings(lambda *given, o=options: exercise.model(*given, **o), seed)
            for others, those in seen:
                alike = all(a.agrees(b) for a, b in zip(these, those, strict=True))
                assert not alike, (seed, words, others)
            seen.append((words, these))


BORROWED = {
    "by an alias": "from core import softmax as mine\ndef softmax(z): return mine(z)",
    "as the answer itself": "from core import softmax",
    "in a helper": "import core\ndef helper(z): return core.softmax(z)\nsoftmax = helper",
    "by a hidden import": "def softmax(z): return __import__('co' + 're').softmax(z)",
    "from the model answer": (
        "from core.exercises import EXERCISES\nsoftmax = lambda z: EXERCISES['softmax'].model(z)"
    ),
    "in a thread": (
        "import core, concurrent.futures as futures\ndef softmax(z):\n"
        "    with futures.ThreadPoolExecutor() as pool:\n"
        "        return pool.submit(core.softmax, z).result()"
    ),
}


@pytest.mark.parametrize("how", BORROWED)
def test_calling_descentlab_earns_no_mark(how):
    result = check("softmax", function("softmax", BORROWED[how]), 0)
    assert not result.passed
    assert "calls descentlab" in result.message
    assert sys.getprofile() is None


def test_nor_does_calling_another_library_s_answer():
    from scipy.special import softmax
    from sklearn.model_selection import KFold

    assert "calls scipy" in check("softmax", softmax, 0).message
    assert "calls sklearn" in check("k_fold", lambda n, k: KFold(k).split(range(n)), 0).message


def test_an_optimizer_cannot_borrow_minimize():
    from core import Adam, Function, minimize

    def adam(gradient, w, lr, steps):
        return minimize(Function(sum, gradient), w, Adam(lr), steps=steps, tol=0).weights[-1]

    assert "calls descentlab" in check("adam", adam, 0).message


def test_importing_descentlab_is_no_fault():
    source = RIGHT["softmax"][0].replace("    e =", "    from core import exercises, Adam\n    e =")
    assert check("softmax", function("softmax", source), 0).passed


def test_problems_are_fresh_and_the_seed_brings_them_back():
    answer = function("ridge", wrong("ridge", "n * lam * np.eye(d)", "n * lam"))
    results = [check("ridge", answer) for _ in range(3)]
    assert len({result.message for result in results}) > 1
    assert check("ridge", answer, results[0].seed).message == results[0].message


def test_an_unknown_mistake_shows_the_first_step_that_differs_with_both_runs():
    late = wrong("gradient_descent", "lr * g", "lr * g / (1 + (t > 5))")
    result = check("gradient_descent", function("gradient_descent", late), 0)
    yours, right = result.runs["Yours"].weights, result.runs["Right"].weights
    assert result.step == 7
    assert yours[:7] == pytest.approx(right[:7])
    assert yours[7] - yours[6] == pytest.approx((right[7] - right[6]) / 2)
    shown = re.findall(r"-?\d+\.\d+", result.message)
    assert [*map(float, shown)] == pytest.approx([*yours[7], *right[7]], rel=1e-5)
    assert "They part at step 7" in result.chart().to_json()
    assert "data:image/png;base64,iVBOR" in result._repr_html_()


@pytest.mark.parametrize("factor", ["np.nan", "1e200", "(1 if len(w) == 2 else 2)"])
def test_any_wrong_run_can_be_drawn(factor):
    answer = function("momentum", wrong("momentum", "lr * g", f"lr * g * {factor}"))
    assert "Yours" in check("momentum", answer, 0).chart().to_json(allow_nan=False)


def test_a_student_s_text_stays_text():
    def softmax(scores):
        raise ValueError("<img src=x>")

    assert "&lt;img" in check("softmax", softmax, 0)._repr_html_()


def test_an_answer_that_quits_or_is_not_written():
    def unwritten(scores):
        raise NotImplementedError

    assert "SystemExit" in check("softmax", lambda scores: sys.exit(), 0).message
    assert check("softmax", unwritten, 0).verdict is Verdict.UNWRITTEN
    assert "takes 0 positional arguments" in check("softmax", lambda: 1, 0).message


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match=r"no exercise 'Adam'.*adam"):
        exercises.check("Adam", sum)
    with pytest.raises(InputError, match="function itself"):
        exercises.check("adam", [1.0, 2.0])
