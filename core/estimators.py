"""Linear models with scikit-learn's interface, for any loss, regularizer and optimizer."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.metaestimators import available_if

from .checks import Array, InputError, check_count, check_flag, check_kind, check_number
from .descent import MAX_STEPS
from .design.labels import as_classes, class_codes
from .estimator_base import Classification, LinearEstimator, Regression, Target, as_input_errors
from .losses import Loss
from .objectives.base import NO_PENALTY
from .regularizers import ElasticNet, Regularizer
from .schedules import Constant, Cosine, Schedule
from .solvers.path import Path, fit_path
from .solvers.results import issue
from .splits import as_splits
from .stepping import Optimizer
from .stopping import Status
from .validation import RARE, CrossValidation, cross_validate_path, rare_classes

if TYPE_CHECKING:
    from .solvers.training import Training


def _has_optimizer(estimator: "_Fitted") -> bool:
    if estimator.optimizer is None:
        raise AttributeError("partial_fit needs an optimizer, such as optimizer=Adam(0.01).")
    return True


class _Fitted(LinearEstimator):
    """Finds the weights for one given penalty, by a direct solver or by an optimizer."""

    _training: "Training | None" = None

    def __init__(
        self,
        loss: Loss | None = None,
        regularizer: Regularizer | None = None,
        optimizer: Optimizer | None = None,
        batch_size: int | None = None,
        epochs: int = 1000,
        tol: float = 1e-8,
        standardize: bool = True,
        fit_intercept: bool = True,
        random_state: Any = 0,
        schedule: Schedule | None = None,
    ) -> None:
        self.loss = loss
        self.regularizer = regularizer
        self.optimizer = optimizer
        self.batch_size = batch_size
        self.epochs = epochs
        self.tol = tol
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.schedule = schedule

    @property
    def penalty(self) -> str | None:
        """Being "l1" tells `SelectFromModel` to keep every weight that is not 0."""
        return "l1" if getattr(self.regularizer, "l1", 0) else None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from scratch. A run that diverges raises `InputError`, and changes nothing."""
        self._check_settings()
        with self._all_or_nothing():
            X, y = self._table(X, y)
            targets = self._targets(y)
            self._training = None
            self.loss_history_: list[float] = []
            if self.optimizer is None:
                self._solve(X, targets)
            else:
                self._train(X, targets, whole=True)
        issue(self.notes_)
        return self

    def _partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        self._check_settings()
        if isinstance(self.schedule, Cosine):
            raise InputError(
                "Cosine() needs a last step, and a stream has none. Use InverseTime()."
            )
        first = not self.__sklearn_is_fitted__()
        if not first and self._training is None:
            raise InputError("partial_fit cannot continue a direct solver's fit. Use a clone.")
        with self._all_or_nothing():
            X, y = self._table(X, y, reset=first)
            self._training = deepcopy(self._training)
            if first:
                self.loss_history_ = []
            self._train(X, self._targets(y, classes), whole=False)
        return self

    def _check_settings(self) -> None:
        for name, kind, example in (
            ("regularizer", Regularizer, "L2(0.1)"),
            ("optimizer", Optimizer, "Adam(0.01)"),
            ("schedule", Schedule, "Cosine()"),
        ):
            if getattr(self, name) is not None:
                check_kind(name, getattr(self, name), kind, example)
        for name in ("standardize", "fit_intercept"):
            check_flag(name, getattr(self, name))
        if self.batch_size is not None:
            check_count("batch_size", self.batch_size)
        check_count("epochs", self.epochs, at_most=MAX_STEPS)
        check_number("tol", self.tol, at_least=0)

    def _solve(self, X: NDArray[Any], targets: list[Target]) -> None:
        penalty = self.regularizer or NO_PENALTY
        if not isinstance(penalty, ElasticNet) or not penalty.is_elastic_net:
            raise InputError(
                f"The direct solvers keep to L1, L2 and ElasticNet, and {penalty} is none of them. "
                "Give an optimizer, such as optimizer=Adam(0.01)."
            )
        self._seed()  # Checked even though it is not needed, as the other settings are.
        l1_ratio = penalty.l1 / penalty.lam if penalty.lam else 0.0
        options = (self.loss_, l1_ratio, [penalty.lam], self.standardize, self.fit_intercept)
        labels = (y if y.ndim == 1 else class_codes(y) for y, _ in targets)
        path = _joined([fit_path(X, y, *options, warn=False) for y in labels], targets)
        self._keep(np.atleast_2d(path.weights[0]), np.atleast_1d(path.intercepts[0]))
        self.status_ = Status.CONVERGED if path.converged[0] else Status.MAX_STEPS
        self.notes_, self.n_iter_ = path.notes, path.iterations

    def _train(self, X: NDArray[Any], targets: list[Target], *, whole: bool) -> None:
        """Train to the end on the `whole` table, or else for one epoch on a stream's next rows."""
        from .solvers.training import Method, Training  # Least squares can do without Numba.

        assert self.optimizer is not None
        penalty, schedule = self.regularizer or NO_PENALTY, self.schedule or Constant()
        method = Method(self.loss_, penalty, self.optimizer, schedule, self.batch_size)
        layout = bool(self.standardize), bool(self.fit_intercept), type(self.loss_)
        if self._training is None:
            # y may lie far from 0, and an optimizer would spend its epochs getting there.
            centred = isinstance(self, Regression) and self.standardize
            intercept = self.loss_.intercept(targets[0].y) if centred else 0.0
            self._training, self._layout = Training(*layout[:2], intercept, self._seed()), layout
        if layout != self._layout:
            raise InputError("A stream must keep its loss, standardize and fit_intercept.")
        epochs, tol = (self.epochs, self.tol) if whole else (1, 0.0)
        losses, self.status_, notes = self._training.learn(
            method, X, [y for y, _ in targets], epochs, tol, review=whole
        )
        self._keep(*self._training.weights())
        self.loss_history_ = self.loss_history_ + losses
        self.notes_, self.n_iter_ = _titled(notes, targets), len(self.loss_history_)


class Regressor(Regression, _Fitted):
    """Minimises mean loss(w·x + b, y) + the penalty. By default, that is exact least squares.

    With no `optimizer` a direct solver finds the minimum. With one, it takes up to `epochs` passes
    in shuffled batches of `batch_size` rows (None: all of them), and stops early once a pass moves
    the weights by less than `tol` of their size. `standardize` makes the penalty and the optimizer
    see columns of unit standard deviation; `coef_` is in the units of X either way.

    After `fit`: `coef_`, `intercept_`, `loss_history_` (the objective after each epoch), `n_iter_`,
    `status_` and `notes_` (the sentences of any warnings).

    >>> Regressor().fit([[0], [1], [2]], [1, 3, 5]).predict([[10]]).round(9)
    array([21.])
    """

    @available_if(_has_optimizer)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any) -> Self:
        """Take one epoch on these rows, going on from where the last call or `fit` ended."""
        return self._partial_fit(X, y)


class Classifier(Classification, _Fitted):
    """A `Regressor` for labels of any kind. It also has `classes_`.

    The default loss is `Logistic()` for two classes and `CrossEntropy()` for more. Any loss but
    cross-entropy sees targets of ±1, and sets each of three or more classes against the rest.
    """

    @available_if(_has_optimizer)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Take one epoch on these rows. The first call needs `classes` unless y shows them all."""
        known = getattr(self, "classes_", classes)
        if classes is not None and set(np.ravel(classes)) != set(np.ravel(known)):
            raise InputError(f"classes must stay {known.tolist()}, as in the first call.")
        with as_input_errors():
            if known is None and y is not None and len(set(np.ravel(y))) == 1:
                raise InputError("y shows only one class so far. Name them all with classes=[...].")
        return self._partial_fit(X, y, known)


class _CrossValidated(LinearEstimator):
    """Chooses the penalty's strength by cross-validation along a path."""

    def __init__(
        self,
        l1_ratio: float = 1.0,
        cv: Any = 5,
        rule: str = "min",
        loss: Loss | None = None,
        lams: Any = None,
        standardize: bool = True,
        fit_intercept: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.cv = cv
        self.rule = rule
        self.loss = loss
        self.lams = lams
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    @property
    def penalty(self) -> str | None:
        """Being "l1" tells `SelectFromModel` to keep every weight that is not 0."""
        return "l1" if self.l1_ratio else None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose λ, and fit all the rows with it. Rows of one group stay in one fold."""
        if not isinstance(self.rule, str) or self.rule not in ("min", "1se"):
            raise InputError(f'rule must be "min" or "1se", but it is {self.rule!r}.')
        with self._all_or_nothing():
            X, y = self._table(X, y, least_rows=2)
            result = self.result_ = self._cross_validate(X, y, groups)
            chosen, path = result.index_min if self.rule == "min" else result.index_1se, result.path
            self.lam_, self.notes_ = float(path.lams[chosen]), result.notes
            self.n_iter_ = path.iterations
            self._keep(np.atleast_2d(path.weights[chosen]), np.atleast_1d(path.intercepts[chosen]))
        issue(self.notes_)
        return self

    def _cross_validate(self, X: NDArray[Any], y: NDArray[Any], groups: Any) -> CrossValidation:
        targets = self._targets(y)
        names = ("l1_ratio", "lams", "standardize", "fit_intercept")
        options: dict[str, Any] = {name: getattr(self, name) for name in names}
        options |= {"loss": self.loss_, "warn": False}
        stratify = isinstance(self, Classification)
        cv = as_splits(self.cv, len(X), seed=self._seed(), y=y, stratify=stratify, groups=groups)
        if len(targets) == 1:
            labels = y if self.loss_.classifies else targets[0].y
            return cross_validate_path(X, labels, cv, **options)
        # One class against the rest: all share one λ, on a grid that spans those of them all.
        if self.lams is None:
            grids = [cross_validate_path(X, y, cv, **options).lams for y, _ in targets]
            options["lams"] = np.geomspace(np.max(grids), np.min(grids), len(grids[0]))
        results = [cross_validate_path(X, y, cv, **options) for y, _ in targets]
        # Those fits know the classes only as ±1, so the rare ones are named here instead.
        notes = [tuple(n for n in result.notes if not n.startswith(RARE)) for result in results]
        return CrossValidation(
            _joined([result.path for result in results], targets),
            np.sum([result.fold_losses for result in results], axis=0),
            _titled(notes, targets) + rare_classes(*as_classes(y), cv),
        )


class RegressorCV(Regression, _CrossValidated):
    """A `Regressor` whose λ is chosen by cross-validation. `l1_ratio` 1 is lasso, and 0 is ridge.

    `rule="min"` takes the λ of least held-out loss, and `"1se"` the largest within one standard
    error of that. `cv` and `lams` are as in `cross_validate_path`.

    After `fit`: `coef_`, `intercept_`, `lam_`, `n_iter_`, `notes_` and `result_`, which is a
    `CrossValidation`.
    """


class ClassifierCV(Classification, _CrossValidated):
    """A `Classifier` whose λ is chosen as in `RegressorCV`, on stratified folds."""


def _joined(paths: list[Path], targets: list[Target]) -> Path:
    """The fits of each class against the rest, as one path with a class axis."""
    if len(paths) == 1:
        return paths[0]
    weights: Array = np.stack([path.weights for path in paths], axis=1)
    return Path(
        paths[0].lams,
        weights,
        np.stack([path.intercepts for path in paths], axis=1),
        np.all([path.converged for path in paths], axis=0),
        notes=_titled([path.notes for path in paths], targets),
        iterations=sum(path.iterations for path in paths),
    )


def _titled(notes: list[tuple[str, ...]], targets: list[Target]) -> tuple[str, ...]:
    pairs = zip(targets, notes, strict=True)
    return tuple(target.title + note for target, own in pairs for note in own)
