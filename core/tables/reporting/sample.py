"""Some of a report's rows, and its terms as they are seen from those rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...checks import Array, Indices
from ..effects import Grid, Term, parts
from ..features import Source
from ..report import Report

MOST_DOTS = 600


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of a report's rows, to draw under the effects.

    A row's partial residual is a term's part of its score plus its residual: where the effect
    would have to lie to predict that row exactly. Classes and counts of zero have none.
    """

    report: Report
    rows: Indices
    partial_residuals: dict[str, Array]

    @classmethod
    def of(cls, report: Report) -> "Sample":
        model, study = report.model, report.study
        rows = np.sort(np.random.default_rng(0).permutation(study.rows)[:MOST_DOTS])
        targets = study.target.values[rows]
        if model.classes or (model.link == "log" and np.mean(targets <= 0) > 0.05):
            return cls(report, rows, {})
        found = parts(model, study.sources, rows)
        if model.link == "log":
            targets = np.log(np.where(targets > 0, targets, np.nan))
        values = found.values[:, :, 0]
        residuals = targets - values.sum(axis=1) - found.intercept - found.offset
        return cls(report, rows, dict(zip(found.names, values.T + residuals, strict=True)))

    def source(self, term: Term, side: int = 0) -> Source:
        return self.report.study.sources[term.sources[side]]

    def places(self, term: Term, grid: Grid, side: int = 0) -> Array:
        """Each row's place along `grid`: its number, or somewhere near its label's position."""
        source = self.source(term, side)
        if not isinstance(grid, tuple):
            return np.asarray(source.values[self.rows], dtype=float)
        position = {label: float(i) for i, label in enumerate(grid)}
        by_code = np.array([*(position.get(label, np.nan) for label in source.labels), np.nan])
        jitter = np.random.default_rng(side).uniform(-0.3, 0.3, len(self.rows))
        return np.asarray(by_code[source.values[self.rows]] + jitter)

    def trimmed(self, term: Term) -> Term:
        """`term` where the rows are. One far value must not squeeze all the rest."""
        grids, effect = list(term.grids), term.effect
        for side, grid in enumerate(term.grids):
            if isinstance(grid, tuple):
                continue
            values = self.places(term, grid, side)
            if len(np.unique(values := values[np.isfinite(values)])) < 2:
                continue
            first, last = np.quantile(values, [0.01, 0.99])
            near = values[(values >= 2 * first - last) & (values <= 2 * last - first)]
            low, high = (near.min(), near.max()) if first < last else (values.min(), values.max())
            grids[side] = kept = np.unique(np.clip([low, *grid, high], low, high))
            shares = np.array([np.interp(kept, grid, unit) for unit in np.eye(len(grid))])
            along = side - len(grids)
            effect = np.moveaxis(np.moveaxis(effect, along, -1) @ shares, -1, along)
        return replace(term, grids=tuple(grids), effect=effect)

    def key(self, terms: Sequence[Term]) -> str:
        """How to read the charts of `terms`."""
        kinds, said = {term.kind for term in terms}, []
        if kinds - {"words", "pair"} and self.partial_residuals:
            said.append(
                "Each dot is a row's partial residual: the effect that would predict that row "
                "exactly, given the other columns."
            )
        elif kinds & {"line", "curve"}:
            said.append("The ticks under a curve show where the rows lie.")
        if "pair" in kinds:
            said.append("An interaction is what two columns do beyond their separate effects.")
        return " ".join(said)

    def bend(self, term: Term) -> float:
        """How far a curve is from the nearest straight line, over the rows."""
        x = self.places(term, term.grids[0]) if term.kind == "curve" else np.zeros(0)
        if not len(x := x[np.isfinite(x)]):
            return 0.0
        y = np.interp(x, np.asarray(term.grids[0]), term.effect[0])
        design = np.column_stack([np.ones(len(x)), x - x.mean()])
        return float(np.std(y - design @ np.linalg.lstsq(design, y)[0]))

    def span(self, terms: Sequence[Term]) -> tuple[float, float]:
        """A range of effects that holds all of `terms`, and most of their rows."""
        ends = [0.0]
        for term in terms:
            if term.kind != "pair":
                ends += [term.effect.min(), term.effect.max()]
                if term.kind != "words" and term.name in self.partial_residuals:
                    ends += [*np.nanquantile(self.partial_residuals[term.name], [0.01, 0.99])]
        margin = 0.05 * (max(ends) - min(ends)) or 1.0
        return min(ends) - margin, max(ends) + margin
