"""Which words, ramps and products a fit is offered, judged by what a simpler fit left unexplained.

Everything here sees one fit's own training rows, so cross-validation judges these choices too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..checks import Array, Indices
from .additive import Additive
from .bends import Bend, Ramp
from .features import Encoding, Source, encode

FINEST = 8
MOST_CURVED = 30
MOST_PAIRED, MOST_PAIRS, MOST_PRODUCTS = 16, 12, 100
PAIR_STEPS = (1, 2, 4)
PER_PAIR, LEAST = 20, 3
OVERLAP = 1


@dataclass(frozen=True, eq=False)
class Residuals:
    """The loss's `slopes` by the scores of `fit` on its own `rows`, with shape (outputs, rows)."""

    fit: Additive
    sources: Sequence[Source]
    rows: Indices
    slopes: Array

    def features(self, i: int) -> Array:
        return encode([self.fit.encodings[i]], [self.sources[i]], self.rows).T


def words(residuals: Residuals, most: int) -> tuple[Encoding, ...]:
    """The fit's encodings, with the words that go most with its errors."""
    encodings, slopes = list(residuals.fit.encodings), residuals.slopes
    texts = [i for i, encoding in enumerate(encodings) if encoding.part == "words"]
    for i in texts:
        source = residuals.sources[i]
        present = source.words_in(residuals.rows)
        counts = present.sum(axis=0)
        spread = counts * (1 - counts / len(residuals.rows))
        evidence = np.sum((slopes @ present) ** 2, axis=0) * (counts >= 3) / (spread + 5)
        best = np.argsort(-evidence, kind="stable")[: most // len(texts)]
        best = np.sort(best[evidence[best] > 0])
        levels = tuple(source.labels[word] for word in best)
        shares = tuple((counts[best] / len(residuals.rows)).tolist())
        encodings[i] = replace(encodings[i], levels=levels, fills=shares)
    return tuple(encodings)


def curves(residuals: Residuals, most: int) -> list[Bend]:
    """Wide and narrow ramps for the columns along which the errors bend most."""
    evidence = {}
    for i, encoding in enumerate(residuals.fit.encodings):
        if encoding.span and len(ramps := _ramps(i, x := residuals.features(i)[0], [4])) > 1:
            axes, _ = np.linalg.qr(np.array([x - x.mean(), *(r(x) for r in ramps[1:])]).T)
            evidence[i] = np.sum((residuals.slopes @ axes[:, 1:]) ** 2)
    ranked = sorted(evidence, key=lambda i: -evidence[i])[:MOST_CURVED]
    bends: list[Bend] = []
    for rank, i in enumerate(ranked):
        steps = FINEST if len(residuals.rows) > 500 else FINEST // 2
        steps = steps * 2 if rank < 3 else steps if rank < 10 else steps // 2
        scales = [steps >> halving for halving in range(steps.bit_length() - 1)]
        x = residuals.features(i)[0]
        line = x.min(), x.max()
        bends += [(ramp,) for ramp in _ramps(i, x, scales) if (ramp.low, ramp.high) != line]
    return bends[:most]


def pairs(residuals: Residuals, most: int) -> list[Bend]:
    """The products of two columns' ramps that go most with the errors, from a few pairs."""
    ramps, values = _pairable(residuals)
    if not ramps:
        return []
    owner = np.array([ramp.encoding for ramp in ramps])
    # A score test of every product at once: its slope squared, over that slope's variance.
    squares, noise = values**2, np.sum(residuals.slopes**2, axis=0)
    slopes = sum(((values * slope) @ values.T) ** 2 for slope in residuals.slopes)
    evidence = slopes / ((squares * (noise + 0.3 * noise.mean())) @ squares.T + 1e-300)
    evidence *= owner[:, None] < owner
    chosen: dict[tuple[int, int], list[Bend]] = {}
    total = 0
    for place in np.argsort(-evidence, axis=None, kind="stable")[: 20 * MOST_PRODUCTS]:
        a, b = divmod(int(place), len(ramps))
        if total == min(most, MOST_PRODUCTS) or evidence[a, b] < LEAST:
            break
        pair = (owner[a], owner[b])
        if (ramps[a], ramps[b]) in residuals.fit.bends:
            continue
        if pair in chosen or len(chosen) < MOST_PAIRS:
            if len(products := chosen.setdefault(pair, [])) < PER_PAIR:
                products.append((ramps[a], ramps[b]))
                total += 1
    return [bend for products in chosen.values() for bend in products]


def _pairable(residuals: Residuals) -> tuple[list[Ramp], Array]:
    """Ramps of the columns that count most in the fit, and their values in its rows."""
    fit = residuals.fit
    effects = np.abs(fit.weights).sum(axis=0) * fit.matrix(
        residuals.sources, residuals.rows[:: 1 + len(residuals.rows) // 500]
    ).std(axis=0)
    importance = np.bincount([o[0] for o in fit.owners], effects, len(fit.encodings))
    usable = [i for i, e in enumerate(fit.encodings) if e.fills and e.part != "words"]
    ramps, values = [], []
    for i in sorted(sorted(usable, key=lambda i: -importance[i])[:MOST_PAIRED]):
        encoding, features = fit.encodings[i], residuals.features(i)
        if encoding.span:
            own = _ramps(i, features[0], PAIR_STEPS)
        else:
            common = np.argsort(-np.array(encoding.fills), kind="stable")[:24].tolist()
            own = [
                Ramp(i, j, 0.0, 1.0, encoding.fills[j]) for j in common if encoding.fills[j] > 0.02
            ]
        for ramp in dict.fromkeys(own):
            ramps.append(ramp)
            values.append(ramp(features[ramp.feature]))
    return ramps, np.array(values, np.float32).reshape(len(ramps), len(residuals.rows))


def _ramps(encoding: int, x: Array, scales: Sequence[int]) -> list[Ramp]:
    """For each scale, so many ramps end to end, each over a like share of the rows."""
    ordered = np.sort(x)
    inner = ordered[np.searchsorted(ordered, ordered[0], "right") - 1 :]  # Many may be 0.
    ends: list[tuple[float, float]] = []
    for steps in scales:
        knots = np.unique(inner[np.arange(steps + 1) * (len(inner) - 1) // steps]).tolist()
        ends += pairwise(knots)
        if OVERLAP and steps > 1:
            ends += pairwise(np.unique(inner[np.arange(1, 2 * steps, 2) * (len(inner) - 1) // (2 * steps)]).tolist())
    few = ordered[:: 1 + len(x) // 500]
    return [
        Ramp(encoding, 0, low, high, float((few.clip(low, high) - low).sum() / len(few) / (high - low)))
        for low, high in dict.fromkeys(ends)
    ]
