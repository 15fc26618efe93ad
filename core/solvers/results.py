"""What a path solver returns, and how it warns."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..checks import Array, Flags, InputError
from ..data import as_floats, as_offset, as_sparse, as_table, by_name, is_sparse


class FitWarning(UserWarning):
    """A fit was returned, but something about it deserves attention."""


def issue(notes: Iterable[str]) -> None:
    """Warn of each note, at the line that called the public function."""
    for note in notes:
        warnings.warn(note, FitWarning, stacklevel=3)


@dataclass(frozen=True, eq=False, repr=False)
class Path:
    """One fitted model for each λ, in the units of X.

    `weights` has shape (lams, features), or (lams, classes, features) under cross-entropy.
    `converged` says which fits passed the optimality check. `classes` holds the sorted labels of
    a class loss, `notes` the sentences of any warnings, and `columns` a DataFrame's names.
    `iterations` counts the solver's steps over the whole path.
    """

    lams: Array
    weights: Array
    intercepts: Array
    converged: Flags
    classes: NDArray[Any] | None = None
    notes: tuple[str, ...] = ()
    columns: tuple[Any, ...] | None = None
    iterations: int = 1

    def __repr__(self) -> str:
        used = (self.weights != 0).reshape(len(self.lams), -1, self.weights.shape[-1]).any(axis=1)
        first, last = used.sum(axis=1)[[0, -1]]
        title = (
            f"Path: {len(self.lams)} λ from {self.lams[0]:.3g} to {self.lams[-1]:.3g}, using "
            f"{first} to {last} of {used.shape[1]} columns. {self.converged.sum()} converged."
        )
        return "\n".join([title, *self.notes[:3]])

    def scores(self, X: Any, offset: Any = None) -> Array:
        """w·x + b + offset, with shape (lams, rows), or (lams, classes, rows) under cross-entropy.

        If the path was fitted to named columns, a DataFrame's are matched to them by name.
        """
        X = by_name(X, self.columns)
        X = as_sparse(X) if is_sparse(X) else as_floats("X", as_table(X), ndim=2)
        features = self.weights.shape[-1]
        if X.shape[1] != features:
            raise InputError(f"X has {X.shape[1]} columns, but the path was fitted to {features}.")
        scores: Array = self.weights.reshape(-1, features) @ X.T
        scores += self.intercepts.reshape(-1, 1)
        scores = scores.reshape(*self.intercepts.shape, -1)
        if offset is not None:
            scores += as_offset(offset, scores.shape[1:])
        return scores
