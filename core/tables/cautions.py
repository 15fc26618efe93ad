"""What in a table should shake the user's trust in a model of it. Each finding is a sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ..checks import Array, Indices
from ..wording import count, listed
from .features import KIND_OF_PART, Source
from .intervals import LEVEL, falls_short
from .roles import Target
from .scoring import Scores
from .study import Study
from .wording import named, quoted

_SAMPLE = 2000  # Training rows that the slower checks look at.


def find_missing_codes(study: Study) -> dict[float, list[str]]:
    """Values such as −200 or 9999 that stand far from the rest, with the columns that have them."""
    found: dict[float, list[str]] = {}
    for name, values in study.numbers.items():
        for extreme in map(float, (np.fmin.reduce(values), np.fmax.reduce(values))):
            if extreme not in study.choices.keep and _is_missing_code(extreme, values):
                found.setdefault(extreme, []).append(name)
    return found


def is_clear_code(code: float, columns: list[str], study: Study) -> bool:
    """Whether a suspect is far below 0, recurs, and is an ordinary value of no other column."""
    counts = {name: int(np.sum(values == code)) for name, values in study.numbers.items()}
    return code <= -99 and sum(counts[name] for name in columns) == sum(counts.values()) >= 5


def doubts(study: Study, scores: Scores, converged: bool) -> Iterator[str]:
    """What the test itself says against the model."""
    accuracy = scores.metrics.get("accuracy")
    if not (scores.has_skill or scores.undecided):
        yield (
            "The model shows no skill: on the test rows it has no clear gain over a baseline that "
            "ignores the features. Do not read meaning into its weights."
        )
    elif scores.has_skill and accuracy and accuracy.value <= accuracy.baseline:
        yield (
            "The model's probabilities beat the baseline's, but it is right no more often than "
            "always naming the commonest class."
        )
    if not converged:
        yield "The solver stopped short of the exact minimum, so the weights are approximate."
    rows, groups = len(study.split.test), len(np.unique(study.split.test_blocks))
    cases = groups if study.choices.time is None else rows  # A group's rows may miss together.
    if scores.coverage is not None and falls_short(scores.coverage, cases):
        yield (
            f"Only {scores.coverage:.0%} of the test rows lie within their {LEVEL:.0%} prediction "
            "intervals. New rows may differ from the training rows, so expect larger errors."
        )
    if rows < 30:
        yield f"The test has only {count(rows, 'row')}, so its score is rough."
    elif study.choices.time is None and groups < 10:
        yield (
            f"The test has only {count(groups, 'group')} of related rows, so its score is rough."
        )


def cautions(
    study: Study, scores: Scores, codes: dict[float, list[str]], importance: Array
) -> Iterator[str]:
    """`importance` has an entry for each source, and decides which are checked in a wide table."""
    target = study.target
    if absent := int(np.isnan(target.values).sum()):
        yield (
            f"Left out {count(absent, 'row')} of {len(target.values):,} where the target "
            f"{quoted(target.name)} is missing."
        )
    for code, columns in codes.items():
        yield (
            f"The value {code:.0f} looks like a code for missing in {named(columns, 3)}, but was "
            "fitted as a number. If it is one, declare it as a missing-value code."
        )
    rows = _sample(study)
    if target.name in (name for names in codes.values() for name in names):
        rows = rows[~np.isin(target.values[rows], list(codes))]  # Shared codes look like copying.
    ranked = [study.inputs[i] for i in np.argsort(-importance, kind="stable")]
    if scores.has_skill or scores.undecided:  # A leak would have shown as skill.
        yield from _leaks(study, ranked, rows)
    if sets := [*_correlated(ranked, rows), *_nested(ranked, rows)]:
        more = f"; and {count(len(sets) - 3, 'more set')}" if len(sets) > 3 else ""
        yield (
            "Some columns are collinear, so their separate weights mean little: "
            f"{'; '.join(named(columns, 3) for columns in sets[:3])}{more}."
        )
    if target.classes:
        counts = np.bincount(
            target.values[study.rows].astype(np.intp), minlength=len(target.classes)
        )
        rare = np.flatnonzero(counts < max(10, counts.mean() / 10))
        if len(rare):
            each = [f"{quoted(target.classes[k])} has {count(counts[k], 'row')}" for k in rare]
            yield f"Rare classes are learned poorly, and accuracy hides it: {listed(each, 5)}."
    dates = [source.column for source in study.inputs if source.part == "days"]
    if dates and study.choices.time is None:
        yield (
            "The test rows come from the same period as the training rows. To see how well the "
            f"model forecasts, split by time on {quoted(dates[0])}."
        )


def _leaks(study: Study, ranked: Sequence[Source], rows: Indices) -> Iterator[str]:
    mend = (
        "A column that is unknown when you need a prediction is a leak, and makes the score too "
        "good: leave it out."
    )
    # Whatever drifts is like its neighbours in time, and a date is always known in advance.
    suspects = [
        s for s in study.inputs if s.column != study.choices.time and KIND_OF_PART[s.part] != "date"
    ]
    if addends := _addends([s for s in ranked if s.part == "number"][:30], study.target, rows):
        yield f"The target is a weighted sum of {named(addends)}, almost exactly. {mend}"
    elif copies := [s.column for s in suspects if _explains(s, study.target, rows)]:
        verb = "copies" if len(copies) == 1 else "copy"
        yield f"{named(copies)} nearly {verb} the target. {mend}"


def _addends(sources: Sequence[Source], target: Target, rows: Indices) -> list[str]:
    """Two or more columns of which least squares makes the target, up to rounding."""
    sources = [source for source in sources if source.is_missing(rows).mean() < 0.2]
    both = np.column_stack([*(source.values[rows] for source in sources), target.values[rows]])
    both = both[~np.isnan(both).any(axis=1)]
    if target.classes or len(sources) < 2 or len(both) < len(sources) + 10:
        return []
    both = (both - both.mean(axis=0)) / (both.std(axis=0) + 1e-300)
    weights = np.linalg.lstsq(both[:, :-1], both[:, -1])[0]
    error = np.std(both[:, :-1] @ weights - both[:, -1])
    addends = [
        s.column for s, w in zip(sources, weights, strict=True) if abs(w) > 10 * error + 1e-6
    ]
    return addends if error < 0.005 and len(addends) > 1 else []


def _is_missing_code(value: float, values: Array) -> bool:
    if not value.is_integer() or not re.fullmatch(r"-1|-?9{2,}|-9|-[1-9]00+", f"{value:.0f}"):
        return False
    rest = values[(values != value) & ~np.isnan(values)]
    distinct = np.unique(rest[:: len(rest) // 10_000 + 1])
    if len(distinct) < 5:
        return False
    gap = np.abs(rest - value).min()
    if value < 0 <= rest.min():  # The only negative value needs to stand out less.
        return bool(gap > 5 * np.median(np.diff(distinct)))
    repeated = np.count_nonzero(values == value) > 1
    return bool(gap > (2 if repeated else 10) * rest.std())


def _sample(study: Study) -> Indices:
    """Shuffled training rows, without repeats. A large table gives each class a fair share."""
    rows = np.random.default_rng(0).permutation(study.split.train)
    if len(rows) > _SAMPLE and (classes := len(study.target.classes)):
        y = study.target.values[rows]
        rows = rows[pd.Series(y).groupby(y).cumcount().to_numpy() < _SAMPLE / classes]
    rows = rows[:_SAMPLE]
    repeats = study.repeats[np.searchsorted(study.rows, rows)]
    return rows[np.sort(np.unique(repeats, return_index=True)[1])]


def _explains(source: Source, target: Target, rows: Indices) -> bool:
    """Whether rows that are alike in this one column nearly always have the same target.

    Sorting by the column makes such rows neighbours, whatever the shape of the relation.
    """
    x, y = source.values[rows], target.values[rows]
    order = np.argsort(x)
    x, y = x[order], y[order]
    present = ~np.isnan(x) if source.is_numeric else x >= 0
    return _neighbours_agree(source, x, y, target) or (
        not present.all() and _neighbours_agree(source, x[present], y[present], target)
    )


def _neighbours_agree(source: Source, x: Array, y: Array, target: Target) -> bool:
    tied = (x[1:] == x[:-1]) | (np.isnan(x[1:]) & np.isnan(x[:-1]))
    pairs = tied if not source.is_numeric or 2 * tied.sum() > len(tied) else np.ones_like(tied)
    before, after = y[:-1][pairs], y[1:][pairs]
    if len(after) < 10 or np.ptp(y) == 0 or np.ptp(after) == 0:
        return False
    if target.classes:
        by_chance = len(after) - np.sum(np.bincount(after.astype(np.intp)) ** 2) / len(after)
        return bool(by_chance > 5 and np.sum(before != after) < 0.12 * by_chance)
    if np.mean((after - before) ** 2) / 2 < 0.06 * after.var():
        return True
    # A skewed target jumps between its last neighbours, even in a perfect copy.
    return bool(source.is_numeric and np.ptp(x) > 0 and np.corrcoef(x, y)[0, 1] ** 2 > 0.94)


def _correlated(sources: Sequence[Source], rows: Indices) -> Iterator[list[str]]:
    """Sets of numeric columns that move together. Each has one of the first 300 in it."""
    numeric = [source for source in sources if source.is_numeric]
    if len(numeric) < 2 or len(rows) < 20:
        return
    Z = np.array([source.values[rows] for source in numeric])
    present = ~np.isnan(Z)
    Z -= np.nansum(Z, axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    Z[~present] = 0
    Z /= np.where(np.ptp(Z, axis=1) > 0, np.sqrt(np.einsum("ij,ij->i", Z, Z)), np.inf)[:, None]
    correlations = Z[:300] @ Z.T
    taken = np.zeros(len(numeric), bool)
    for row in correlations:
        members = (np.abs(row) > 0.95) & ~taken
        if members.sum() > 1:
            taken |= members
            yield [numeric[j].column for j in np.flatnonzero(members)]
    if not taken.any() and len(numeric) <= min(300, len(rows) / 5):
        # Variance inflation finds a column that several others make up, such as a total.
        inflation = np.diag(np.linalg.inv(correlations + 1e-9 * np.eye(len(numeric))))
        inflation = inflation * np.diag(correlations)  # A constant column has none.
        if inflation.max() > 50:
            yield [numeric[j].column for j in np.flatnonzero(inflation > 10)]


def _nested(sources: Sequence[Source], rows: Indices) -> Iterator[list[str]]:
    """Pairs of categories in which one settles the other, as a country does its continent."""
    categories = [source for source in sources if source.part == "category"][:20]
    for pair in combinations(categories, 2):
        coarse, fine = sorted(pair, key=lambda source: len(source.labels))
        both = rows[(coarse.values[rows] >= 0) & (fine.values[rows] >= 0)]
        if _explains(fine, Target(coarse.column, coarse.values, coarse.labels), both):
            yield [fine.column, coarse.column]
