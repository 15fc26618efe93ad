"""A script that fits the same model again with pandas, SciPy and scikit-learn alone.

Users' text enters it only through `repr`, so a name can never become code.
"""

import inspect
from dataclasses import astuple
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from .features import ANSWERS, WORD, plain_spelling, starts_of
from .model import Model
from .reader.marks import ALWAYS
from .report import Report
from .training import RAMP_FACTORS

_TEMPLATE = Path(__file__).with_name("script_template.txt")


def script_text(report: Report, rows_name: str) -> str:
    """The script. It expects the bytes of `script_rows` beside it, in a file called `rows_name`."""
    model, split = report.model, report.study.split
    values = {
        "rows_name": rows_name,
        "training_rows": len(split.train),
        "test_rows": len(split.test),
        "target": model.target,
        "classes": list(model.classes),
        "link": model.link,
        "exposure": model.exposure,
        "weight": report.study.choices.weight,
        "l1_ratio": model.l1_ratio,
        "factors": RAMP_FACTORS,
        "missing_codes": list(model.missing_codes),
        "answers": ANSWERS,
        "word": WORD,
        "marks": sorted(ALWAYS),
        "literal_marks": model.reading.get("literal_marks", []),
        "percent_signs": model.reading.get("percent_signs", []),
        "first_years": model.reading.get("first_years", {}),
        "separator": model.reading.get("separator") or ",",
        "encoding": model.reading.get("encoding") or "utf-8",
        "decimal": model.reading.get("decimal") or ".",
        "day_first": bool(model.reading.get("day_first")),
    }
    return Template(_TEMPLATE.read_text("utf-8")).substitute(
        {name: repr(value) for name, value in values.items()},
        saved=_recipe(model),
        tested=_recipe(report.tested),
        plain_spelling=inspect.getsource(plain_spelling),
    )


def script_rows(report: Report) -> bytes:
    """The training rows, the test rows and any others, as they were read, in Parquet."""
    study, target = report.study, report.study.target
    names = {*report.model.kinds, *report.tested.kinds, study.choices.weight}
    columns = [
        report.table[[name for name in report.table.columns if name in names]],
        pd.Series(target.values, report.table.index, name=target.name),
    ]
    split = np.concatenate([study.split.train, study.split.test])
    order = np.concatenate([split, np.setdiff1d(study.rows, split)])
    return pd.concat(columns, axis=1).iloc[order].to_parquet(index=False)


def _recipe(model: Model) -> str:
    """What the search chose, as the arguments of the script's `build`."""
    inputs = [
        (e.column, e.part, e.reference, [*e.levels], e.flags_missing, e.limits)
        for e in model.encodings
    ]
    starts = starts_of(model.encodings)
    bends = [[(starts[r.encoding] + r.feature, *astuple(r)[2:]) for r in b] for b in model.bends]
    lines = [f"lam={model.lam!r},", f"bounds={model.bounds!r},"]
    for name, entries in (("inputs", inputs), ("bends", bends)):
        lines += [f"{name}=[", *(f"    {entry!r}," for entry in entries), "],"]
    return "".join(f"    {line}\n" for line in lines)
