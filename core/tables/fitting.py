"""From a table to a report: choose λ on the training rows, then score once on the test rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..checks import Array
from ..wording import count, listed
from .cautions import cautions, doubts, find_missing_codes, is_clear_code
from .features import Encoding, kind_of, level_positions, numbers_of
from .model import Model
from .reader import read_table
from .report import Report
from .roles import MAX_CLASSES, infer_task
from .scoring import Scores, score_classes, score_numbers
from .study import Choices, Study, prepare
from .training import Budget, Training
from .wording import check_column, named, quoted

Progress: TypeAlias = Callable[[float, str], object]
"""Told the share of the work that is done, and the stage that begins."""

DEFAULT_BUDGET = Budget()


def fit_file(
    source: str | Path | bytes,
    choices: Choices,
    *,
    progress: Progress | None = None,
    **reading: Any,
) -> Report:
    """Read a file with the options of `read_table` in `reading`, and fit it."""
    # A column that plays no part is kept as text, so that no doubt about its cells stops the fit.
    idle = set(choices.ignore) - {choices.target, choices.time, *choices.use}
    reading["kinds"] = dict.fromkeys(sorted(idle), "text") | dict(reading.get("kinds") or {})
    table = read_table(source, **reading)
    for name in (choices.target, *reading["kinds"]):
        check_column(name, list(table.columns))
    spellings = label_spellings(source, table, choices, **reading)
    return fit_table(table, choices, progress=progress, spellings=spellings)


def label_spellings(
    source: str | Path | bytes, table: pd.DataFrame, choices: Choices, **reading: Any
) -> dict[Any, str]:
    """How `source` writes the class labels that `table` holds as numbers: "01" for 1.0, say."""
    cells = table[choices.target]
    task = choices.task or infer_task(cells, choices.missing_codes)
    if task == "regression" or kind_of(cells) != "number" or cells.nunique() > MAX_CLASSES:
        return {}
    kinds = {**(reading.get("kinds") or {}), choices.target: "text"}
    written = read_table(source, **{**reading, "kinds": kinds})[choices.target]
    return (
        written.groupby(numbers_of(cells)).first().to_dict() if len(written) == len(cells) else {}
    )


def fit_table(
    table: pd.DataFrame,
    choices: Choices,
    *,
    progress: Progress | None = None,
    budget: Budget = DEFAULT_BUDGET,
    spellings: Mapping[float, str] | None = None,
) -> Report:
    """Fit a penalised linear model to `table`, which is not changed.

    `spellings` comes from `label_spellings`.
    """
    tell = progress or (lambda share, stage: None)
    tell(0.05, "Setting test rows aside")
    study = prepare(table, choices, spellings or {})
    codes = find_missing_codes(study)
    assumed = {code: names for code, names in codes.items() if is_clear_code(code, names, study)}
    if assumed:
        choices = replace(choices, missing_codes=(*choices.missing_codes, *assumed))
        study = prepare(table, choices, spellings or {})
        codes = find_missing_codes(study)
    for code, names in assumed.items():
        study.notes.append(f"Took {code:.0f} for a code for missing in {named(names, 3)}.")
    training = Training(study, budget)

    tell(0.1, "Fitting the path")
    search = training.search(lambda share: tell(0.2 + 0.5 * share, "Cross-validating"))
    best = search.index_min if choices.rule == "min" else search.index_1se
    weights = np.atleast_2d(search.path.weights[best]).copy()
    intercepts = np.atleast_1d(search.path.intercepts[best])
    lam, spreads = float(search.lams[best]), training.spreads()
    model = Model(
        target=choices.target,
        classes=study.target.classes,
        encodings=training.encodings,
        weights=weights,
        intercepts=intercepts,
        lam=lam,
        l1_ratio=choices.l1_ratio,
        missing_codes=choices.missing_codes,
        table_columns=tuple(table.columns),
        reading=table.attrs.get("settings", {}),
    )
    survival, resamples = training.survival(
        weights, lam, lambda share: tell(0.75 + 0.2 * share, "Resampling")
    )

    tell(0.95, "Scoring")
    predictions = model.predict(study.sources, study.split.test)
    scores = _score(study, predictions)
    effects = np.abs(weights * spreads).max(axis=0)
    ends = np.cumsum([encoding.width for encoding in model.encodings])
    importance = np.array([part.sum() for part in np.split(effects, ends[:-1])])
    return Report(
        table=table,
        study=study,
        model=model,
        search=search,
        spreads=spreads,
        survival=survival,
        resamples=resamples,
        test_predictions=predictions,
        scores=scores,
        suspected_codes=tuple(codes),
        assumed_codes=tuple(assumed),
        warnings=[
            *doubts(study, scores, converged=bool(search.path.converged[best])),
            *cautions(study, codes, importance),
        ],
        notes=list(_notes(study, model.encodings)),
    )


def _score(study: Study, predictions: Array) -> Scores:
    split, values = study.split, study.target.values
    if not study.target.classes:
        mean = float(values[split.train].mean())
        return score_numbers(values[split.test], predictions, mean, split.test_blocks)
    counts = np.bincount(values[split.train].astype(np.intp), minlength=predictions.shape[1])
    actual = values[split.test].astype(np.intp)
    return score_classes(actual, predictions, counts / counts.sum(), split.test_blocks)


def _notes(study: Study, encodings: Sequence[Encoding]) -> Iterator[str]:
    target, train = study.target, study.split.train
    if study.choices.task is None and not target.classes:
        distinct = len(np.unique(target.values[study.rows[:10_000]]))
        if distinct <= 10:
            yield (
                f"The target has only {distinct} different values. They were fitted as amounts; "
                "if they are labels, change the task to classification."
            )
    by_reason: dict[str, list[str]] = {}
    for column, reason in study.left_out.items():
        by_reason.setdefault(reason, []).append(column)
    for reason, columns in by_reason.items():
        yield f"Left out {named(columns)}: {reason}."
    yield from study.notes
    if gaps := dict.fromkeys(s.column for s in study.sources if s.is_missing(train).any()):
        yield (
            f"Missing cells in {named(gaps, 3)} take the training rows' average, and an "
            '"is missing" feature marks them.'
        )
    if dates := [encoding.column for encoding in encodings if encoding.part == "days"]:
        yield f"{named(dates)} became a trend and, where they vary, the month, weekday and hour."
    for encoding, source in zip(encodings, study.sources, strict=True):
        if source.part == "category":
            seen = np.bincount(source.values[train] + 1, minlength=len(source.labels) + 1)[1:] > 0
            if rare := int(np.sum(seen & (level_positions(encoding, source)[:-1] < 0))):
                yield (
                    f"In {quoted(source.column)}, the average effect stands in for "
                    f"{count(rare, 'rare category', 'rare categories')}."
                )
    references = [
        f"{quoted(e.reference or '')} for {quoted(e.stem)}" for e in encodings if e.levels
    ]
    if references:
        yield f"A category's weight compares it with the commonest: {listed(references, 4)}."
