"""A small numeric sample of a user's table, which the lessons can take as their data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets import Dataset
from .features import encode
from .report import Report

MAX_ROWS, MAX_FEATURES, MAX_CLASSES = 1000, 30, 10
MIN_ROWS, MIN_CLASS_ROWS = 12, 3


def as_dataset(report: Report, name: str) -> Dataset | None:
    """The model's first features on a sample of rows, or None if too little would be left.

    The lessons split at random, so repeated rows are taken once. The target has no say in which
    features are taken: choosing them by it would flatter every later validation.
    """
    study, model = report.study, report.model
    rows = study.rows[np.unique(study.repeats, return_index=True)[1]]
    rows = np.sort(np.random.default_rng(0).choice(rows, min(len(rows), MAX_ROWS), replace=False))
    y: NDArray[Any] = study.target.values[rows]
    classes = model.classes
    if classes:
        counts = np.bincount(y.astype(np.intp))
        commonest = np.argsort(-counts, kind="stable")[:MAX_CLASSES]
        kept = np.sort(commonest[counts[commonest] >= MIN_CLASS_ROWS])
        stays = np.isin(y, kept)
        rows, y = rows[stays], np.searchsorted(kept, y[stays])
        classes = tuple(classes[k] for k in kept)
    if len(rows) < MIN_ROWS or np.ptp(y) == 0:
        return None
    encodings = [encoding for encoding in model.encodings if encoding.part != "words"]
    X = encode(encodings, study.sources, rows)
    varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
    # Measurements come before the 0/1 features, so that one category cannot crowd them out.
    plain = [not e.levels and i < len(e.fills) for e in encodings for i in range(e.width)]
    taken = sorted(varying, key=lambda j: not plain[j])[:MAX_FEATURES]
    features = model.features
    names = tuple(features[j] for j in taken)
    return Dataset(name, np.ascontiguousarray(X[:, taken]), y, names, classes) if taken else None
