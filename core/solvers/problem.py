"""The options of a path, checked once, and their use on any set of rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, InputError, check_kind, check_number
from ..data import as_classes, as_floats, as_targets
from ..losses import CrossEntropy, Hinge, Huber, Logistic, Loss, Squared, SquaredHinge
from ..regularizers import ElasticNet
from .results import Path
from .ridge import fit_ridge
from .sample import (
    CentredSample,
    Design,
    Rows,
    Sample,
    TallSample,
    as_table,
    is_tall,
)

LOSSES = (Squared, Huber, Logistic, Hinge, SquaredHinge, CrossEntropy)
MAX_CLASSES = 1000


def check_flag(name: str, flag: object) -> bool:
    if not isinstance(flag, bool | np.bool_):
        raise InputError(f"{name} must be True or False, but it is {flag!r}.")
    return bool(flag)


def check_classes(classes: NDArray[Any], rows: int) -> None:
    """Refuse a quantity that was passed for labels, before each value gets weights of its own."""
    count, mend = len(classes), "If it is a quantity, use a Regressor or the squared loss."
    if count > min(20, max(2, rows / 2)) and classes.dtype.kind == "f" and (classes % 1).any():
        raise InputError(f"Unknown label type: y is continuous, with {count:,} values. {mend}")
    if count > MAX_CLASSES:
        raise InputError(f"y has {count:,} classes, and the limit is {MAX_CLASSES:,}. {mend}")


@dataclass(frozen=True)
class Problem:
    """What to minimise. With `lams` None, each sample gets a grid of its own."""

    loss: Loss
    l1_ratio: float
    lams: Array | None
    standardize: bool
    fit_intercept: bool

    @classmethod
    def checked(
        cls, loss: Any, l1_ratio: Any, lams: Any, standardize: Any, fit_intercept: Any
    ) -> "Problem":
        loss = Squared() if loss is None else check_kind("loss", loss, Loss, "Squared()")
        if not isinstance(loss, LOSSES):
            names = ", ".join(kind.__name__ for kind in LOSSES)
            raise InputError(f"Paths take the losses {names}. For {loss!r}, use minimize.")
        if lams is not None:
            lams = as_floats("lams", [lams] if np.isscalar(lams) else lams, ndim=1).copy()
            check_number("Each λ", float(lams.min()), at_least=0)
            check_number("Each λ", float(lams.max()), at_most=1e300)
        flags = check_flag("standardize", standardize), check_flag("fit_intercept", fit_intercept)
        l1_ratio = check_number("l1_ratio", l1_ratio, at_least=0, at_most=1)
        return cls(loss, l1_ratio, lams, *flags)

    def read(self, X: Any, y: Any) -> tuple[Rows, NDArray[Any] | None]:
        """The caller's rows, with y in the form that the loss takes, and any class labels."""
        X = as_table(X)
        if isinstance(self.loss, CrossEntropy):
            check_classes(as_classes(y)[0], len(X))
        targets, classes = as_targets(y, self.loss, len(X))
        return Rows(X, targets), classes

    @cached_property
    def unit(self) -> ElasticNet:
        """The penalty at λ = 1."""
        return ElasticNet(1.0, self.l1_ratio)

    @cached_property
    def is_ridge(self) -> bool:
        """Whether there is no L1 penalty. Then the squared loss needs nothing compiled."""
        return self.l1_ratio == 0 or (self.lams is not None and not self.lams.any())

    @cached_property
    def mixes_in_zero(self) -> bool:
        """Whether `lams` has 0 beside other values."""
        return self.lams is not None and 0 < int(np.count_nonzero(self.lams)) < len(self.lams)

    def products(self, rows: Rows, origin: Array) -> Array:
        """`Rows.products`, by compiled loops if the solver needs those anyway."""
        if self.is_ridge:
            return rows.products(origin)
        from .products import shifted_products

        return shifted_products(rows, origin)

    def inner(self, left: Array, right: Array) -> Array:
        """left @ right.T. Amid compiled loops, waking BLAS's threads does not pay."""
        if self.is_ridge or left.size * len(right) < 10**5:
            return left @ right.T
        from .products import inner

        return inner(left, right)

    def _centre(self, rows: Rows) -> CentredSample:
        if self.is_ridge:
            return CentredSample(*rows.centred())
        from .products import centred

        return CentredSample(*centred(rows))

    def summarize(self, rows: Rows) -> Sample:
        """One pass over the rows, in the form that suits their shape."""
        if not is_tall(rows.count, rows.features):
            return self._centre(rows)
        origin = rows.origin()
        return TallSample(rows, origin, self.products(rows, origin))

    def fit(self, rows: Rows) -> Path:
        if isinstance(self.loss, Squared):
            return self.fit_sample(self.summarize(rows), rows)
        if self.lams is not None and self.mixes_in_zero:
            return _in_two_parts(self.lams, lambda lams: self.at(lams).fit(rows))
        from .general import fit_general

        # Numbers in y go through the checks of size that the columns get.
        y = rows.y if rows.y.ndim == 1 else rows.y[0]
        sample = self._centre(Rows(rows.X, y, rows.index))
        design = Design(sample, self.standardize, self.fit_intercept)
        targets = rows.y if rows.index is None else rows.y.take(rows.index, axis=-1)
        l1_ratio = 0.0 if self.is_ridge else self.l1_ratio
        return fit_general(design, targets, self.loss, l1_ratio, self.lams)

    def fit_sample(self, sample: Sample, rows: Rows | None = None) -> Path:
        """Fit the squared loss. Given the `rows` too, a fit at λ = 0 gets its last digits right."""
        design = Design(sample, self.standardize, self.fit_intercept)
        if self.is_ridge:
            return fit_ridge(design, self.lams, rows)
        if self.lams is not None and self.mixes_in_zero:
            return _in_two_parts(self.lams, lambda lams: self.at(lams).fit_sample(sample, rows))
        from .lasso import fit_lasso

        return fit_lasso(design, self.unit, self.lams)

    def at(self, lams: Array) -> "Problem":
        return replace(self, lams=lams)


def _in_two_parts(lams: Array, fit: Callable[[Array], Path]) -> Path:
    """Fit λ = 0 apart from the rest, so that it gets the weights of least norm."""
    rest, zero = fit(lams[lams > 0]), fit(np.zeros(1))
    places = np.where(lams > 0, np.cumsum(lams > 0) - 1, -1)
    return Path(
        lams,
        np.concatenate([rest.weights, zero.weights])[places],
        np.concatenate([rest.intercepts, zero.intercepts])[places],
        np.concatenate([rest.converged, zero.converged])[places],
        notes=tuple(dict.fromkeys(rest.notes + zero.notes)),
    )
