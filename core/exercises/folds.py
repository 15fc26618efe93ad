"""k-fold as an exercise. Any shuffle is right, so the trial checks what all right answers share."""

from collections import Counter
from collections.abc import Collection, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from ..wording import count, listed
from .exercise import Answer, Exercise, Reading, Wrong, described, pair


def _trial(answer: Answer, rng: np.random.Generator) -> Iterator[Reading]:
    k, size = int(rng.integers(3, 6)), int(rng.integers(6, 10))
    for rows, folds in (k * size, k), (k * size + k - 1, k), (2 * size + 1, 2), (size, size):
        if fault := _fault(answer(rows, folds), rows, folds):
            raise Wrong(f"In k_fold({rows}, {folds}), {fault}")
    yield from ()


def _fault(returned: Any, n: int, k: int) -> str | None:
    if not isinstance(returned, Collection) or len(returned) != k:
        return f"there should be {k} (train, test) pairs, but it returns {described(returned)}."
    folds = [[_rows(part) for part in pair(fold, "(train, test) pairs")] for fold in returned]
    trains, tests = [train for train, _ in folds], [test for _, test in folds]
    every, tested = set(range(n)), Counter(row for test in tests for row in test)
    if strays := {row for part in trains + tests for row in part} - every:
        return f"there is no {_named(strays)}. The rows are numbered from 0 to {n - 1}."
    if k > 2 and sorted(row for train in trains for row in train) == sorted(every):
        return "train and test are swapped. The test rows are one fold, and the rest train."
    if leaks := next(filter(None, (set(train) & set(test) for train, test in folds)), None):
        return f"a fold trains on its own test rows: {_named(leaks)}."
    if repeats := [row for row, times in tested.items() if times > 1]:
        return f"test folds overlap, at {_named(repeats)}. If you shuffle, do it once."
    if dropped := every - set(tested):
        return f"rows are dropped: no fold tests {_named(dropped)}." + (
            " n need not be a multiple of k." if n % k else ""
        )
    for train, test in folds:
        if unused := every - {*train, *test}:
            return f"rows are dropped: a fold neither trains on nor tests {_named(unused)}."
        if len(train) > len(set(train)):
            return "a fold trains on the same row twice."
    # The rows that are left over may all go to one fold, or all be missing from one.
    if (sizes := sorted(map(len, tests)))[-1] - sizes[0] >= k or not sizes[0]:
        return f"the test folds have {sizes[0]} to {count(sizes[-1], 'row')}. Make them even."
    return None


def _rows(part: Any) -> list[int]:
    rows = part.tolist() if isinstance(part, np.ndarray) else part
    if isinstance(rows, Collection) and all(
        isinstance(row, Integral) and not isinstance(row, bool | np.bool_) for row in rows
    ):
        return [int(row) for row in rows]
    raise Wrong(
        f"train and test should each hold row numbers as integers, but one is {described(part)} "
        "that holds something else."
    )


def _named(rows: Collection[int]) -> str:
    return f"row{'s' * (len(rows) > 1)} {listed([str(row) for row in sorted(rows)], 4)}"


def _k_fold(n: int, k: int) -> list[tuple[Any, Any]]:
    rows = np.arange(n)
    return [(np.setdiff1d(rows, test), test) for test in np.array_split(rows, k)]


K_FOLD = Exercise(
    "k_fold",
    "n, k",
    "Split the rows 0, 1, ..., n - 1 into `k` folds of about equal size, shuffled or not.\n"
    "Return a list of k pairs (train, test) of row numbers, in which each fold is tested once\n"
    "and all the other rows train. `n` need not be a multiple of `k`.",
    _trial,
    _k_fold,
)
