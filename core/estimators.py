"""Linear models with scikit-learn's interface, for any loss, regularizer and optimizer."""

from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from .checks import Array, InputError, check_count, check_flag, check_kind, check_number
from .data import as_floats
from .descent import MAX_STEPS
from .design.labels import as_classes, class_codes
from .design.targets import Data, Target
from .estimator_base import Classification, LinearEstimator, Regression, as_input_errors
from .losses import Loss
from .objectives.base import NO_PENALTY
from .regularizers import ElasticNet, PositiveElasticNet, Regularizer
from .schedules import Constant, Cosine, Schedule
from .solvers.path import Path, Problem, fit_path
from .solvers.results import issue
from .splits import Split, as_splits
from .stepping import Optimizer
from .stopping import Status
from .validation import RARE, CrossValidation, cross_validate_path, rare_classes

if TYPE_CHECKING:
    from .solvers.training import Training


def _has_optimizer(estimator: "_Fitted") -> bool:
    if estimator.optimizer is None:
        raise AttributeError("partial_fit needs an optimizer, such as optimizer=Adam(0.01).")
    return True


@dataclass(eq=False, repr=False)
class _Fitted(LinearEstimator):
    """Finds the weights for one given penalty, by a direct solver or by an optimizer."""

    loss: Loss | None = None
    regularizer: Regularizer | None = None
    optimizer: Optimizer | None = None
    batch_size: int | None = None
    epochs: int = 1000
    tol: float = 1e-8
    standardize: bool = True
    fit_intercept: bool = True
    random_state: Any = 0
    schedule: Schedule | None = None
    penalty_factors: Any = None
    positive: bool = False

    @property
    def penalty(self) -> str | None:
        """Being "l1" tells `SelectFromModel` to keep every weight that is not 0."""
        return "l1" if getattr(self.regularizer, "l1", 0) else None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> Self:
        """Learn from scratch. A run that diverges raises `InputError`, and changes nothing."""
        self._check_settings()
        with self._all_or_nothing():
            data = self._data(*self._table(X, y), sample_weight, offset)
            self._training: Training | None = None
            self.loss_history_: list[float] = []
            if self.optimizer is None:
                self._solve(data)
            else:
                self._train(data, whole=True)
        issue(self.notes_)
        return self

    def _partial_fit(self, X: Any, y: Any, *more: Any) -> Self:
        self._check_settings()
        if isinstance(self.schedule, Cosine):
            raise InputError(
                "Cosine() needs a last step, and a stream has none. Use InverseTime()."
            )
        first = not self.__sklearn_is_fitted__()
        if not first and self._training is None:
            raise InputError("partial_fit cannot continue a direct solver's fit. Use a clone.")
        with self._all_or_nothing():
            data = self._data(*self._table(X, y, reset=first), *more)
            self._training = None if first else deepcopy(self._training)
            if first:
                self.loss_history_ = []
            self._train(data, whole=False)
        return self

    def _check_settings(self) -> None:
        for name, kind, example in (
            ("regularizer", Regularizer, "L2(0.1)"),
            ("optimizer", Optimizer, "Adam(0.01)"),
            ("schedule", Schedule, "Cosine()"),
        ):
            if getattr(self, name) is not None:
                check_kind(name, getattr(self, name), kind, example)
        for name in ("standardize", "fit_intercept", "positive"):
            check_flag(name, getattr(self, name))
        if self.batch_size is not None:
            check_count("batch_size", self.batch_size)
        check_count("epochs", self.epochs, at_most=MAX_STEPS)
        check_number("tol", self.tol, at_least=0)

    def _solve(self, data: Data) -> None:
        penalty = self.regularizer or NO_PENALTY
        if not isinstance(penalty, ElasticNet) or not penalty.is_elastic_net:
            raise InputError(
                f"The direct solvers keep to L1, L2 and ElasticNet, and {penalty} is none of them. "
                "Give an optimizer, such as optimizer=Adam(0.01)."
            )
        self._seed()  # Checked even though it is not needed, as the other settings are.
        l1_ratio = penalty.l1 / penalty.lam if penalty.lam else 0.0
        more: dict[str, Any] = {
            "loss": self.loss_,
            "l1_ratio": l1_ratio,
            "lams": [penalty.lam],
            "standardize": self.standardize,
            "fit_intercept": self.fit_intercept,
            "penalty_factors": self.penalty_factors,
            "positive": self.positive,
            "warn": False,
        }
        paths = [
            fit_path(
                data.X,
                y if y.ndim == 1 else class_codes(y),
                **_rows(data, offset),
                **more,
            )
            for y, offset, _ in data.targets
        ]
        path = _joined(paths, data.targets)
        self._keep(np.atleast_2d(path.weights[0]), np.atleast_1d(path.intercepts[0]))
        self.status_ = Status.CONVERGED if path.converged[0] else Status.MAX_STEPS
        self.notes_, self.n_iter_ = path.notes, path.iterations

    def _train(self, data: Data, *, whole: bool) -> None:
        """Train to the end on the `whole` table, or else for one epoch on a stream's next rows."""
        from .solvers.training import Method, Training  # Least squares can do without Numba.

        assert self.optimizer is not None
        penalty, factors = self._penalty_to_train_with(self.optimizer, data.X.shape[1])
        schedule = self.schedule or Constant()
        method = Method(self.loss_, penalty, self.optimizer, schedule, self.batch_size, factors)
        layout = bool(self.standardize), bool(self.fit_intercept), type(self.loss_)
        if self._training is None:
            self._training = Training(*layout[:2], self._first_intercept(data), self._seed())
            self._layout = layout
        if layout != self._layout:
            raise InputError("A stream must keep its loss, standardize and fit_intercept.")
        epochs, tol = (self.epochs, self.tol) if whole else (1, 0.0)
        losses, self.status_, notes = self._training.learn(method, data, epochs, tol, review=whole)
        self._keep(*self._training.weights())
        self.loss_history_ = self.loss_history_ + losses
        self.notes_, self.n_iter_ = _titled(notes, data.targets), len(self.loss_history_)

    def _penalty_to_train_with(
        self, optimizer: Optimizer, features: int
    ) -> tuple[Regularizer, Array]:
        """The regularizer, which also keeps any bound, and each column's factor."""
        penalty = self.regularizer or NO_PENALTY
        factors = Problem.checked(None, 0, None, self.penalty_factors).penalty(features).factors
        if not self.positive:
            return penalty, factors
        if not isinstance(penalty, ElasticNet) or not (penalty.is_elastic_net and penalty.proximal):
            raise InputError(
                "positive=True is kept by the proximal step of L1, L2 or ElasticNet, which "
                f"{penalty} does not take. Use one of those, or write the bound into its prox."
            )
        penalty = PositiveElasticNet(penalty.lam, penalty.l1_ratio)
        try:
            optimizer.check(penalty)
        except InputError as error:
            raise InputError(
                f"positive=True takes a proximal step, as L1 does, and {type(optimizer).__name__} "
                f"cannot. Use Adam, or no optimizer. ({error})"
            ) from None
        return penalty, np.maximum(factors, 1e-100)  # A factor of 0 would skip the step.

    def _first_intercept(self, data: Data) -> float:
        """y may lie far from 0, and an optimizer would spend its epochs getting there."""
        if not (isinstance(self, Regression) and self.standardize):
            return 0.0
        (y, offset, _), loss = data.targets[0], self.loss_
        if offset is None:
            return loss.intercept(y, data.weights)
        if loss.of_error:
            return loss.intercept(y - offset, data.weights)
        return loss.intercept(y, data.weights) - float(np.average(offset, weights=data.weights))


class Regressor(Regression, _Fitted):
    """Minimises mean loss(w·x + b, y) + the penalty. By default, that is exact least squares.

    With no `optimizer` a direct solver finds the minimum. With one, it takes up to `epochs` passes
    in shuffled batches of `batch_size` rows (None: all of them), and stops early once a pass moves
    the weights by less than `tol` of their size. `standardize` makes the penalty and the optimizer
    see columns of unit standard deviation; `coef_` is in the units of X either way.

    X may be sparse. `sample_weight`, `offset`, `penalty_factors` and `positive` are `fit_path`'s.

    After `fit`: `coef_`, `intercept_`, `loss_history_` (the objective after each epoch), `n_iter_`,
    `status_` and `notes_` (the sentences of any warnings).

    >>> Regressor().fit([[0], [1], [2]], [1, 3, 5]).predict([[10]]).round(9)
    array([21.])
    """

    @available_if(_has_optimizer)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> Self:
        """Take one epoch on these rows, going on from where the last call or `fit` ended."""
        return self._partial_fit(X, y, sample_weight, offset)


@dataclass(eq=False, repr=False)
class Classifier(Classification, _Fitted):
    """A `Regressor` for labels of any kind. It also has `classes_`.

    The default loss is `Logistic()` for two classes and `CrossEntropy()` for more. Any loss but
    cross-entropy sees targets of ±1, and sets each of three or more classes against the rest.
    `class_weight` multiplies the rows' weights: "balanced", or a dict from labels to weights.
    """

    class_weight: Any = None

    @available_if(_has_optimizer)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None, offset: Any = None
    ) -> Self:
        """Take one epoch on these rows. The first call needs `classes` unless y shows them all."""
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            raise InputError(
                'class_weight="balanced" needs all the rows, and a stream shows only some. '
                "Give a dict from labels to weights."
            )
        known = getattr(self, "classes_", classes)
        if classes is not None and set(np.ravel(classes)) != set(np.ravel(known)):
            raise InputError(f"classes must stay {known.tolist()}, as in the first call.")
        with as_input_errors():
            if known is None and y is not None and len(set(np.ravel(y))) == 1:
                raise InputError("y shows only one class so far. Name them all with classes=[...].")
        return self._partial_fit(X, y, sample_weight, offset, known)


@dataclass(eq=False, repr=False)
class _CrossValidated(LinearEstimator):
    """Chooses the penalty's strength by cross-validation along a path."""

    l1_ratio: Any = 1.0
    cv: Any = 5
    rule: str = "min"
    loss: Loss | None = None
    lams: Any = None
    standardize: bool = True
    fit_intercept: bool = True
    random_state: Any = 0
    scoring: Any = None
    penalty_factors: Any = None
    positive: bool = False

    @property
    def penalty(self) -> str | None:
        """Being "l1" tells `SelectFromModel` to keep every weight that is not 0."""
        return "l1" if np.any(getattr(self, "l1_ratio_", self.l1_ratio)) else None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None, *, groups: Any = None
    ) -> Self:
        """Choose λ, and fit all the rows with it. Rows of one group stay in one fold."""
        if not isinstance(self.rule, str) or self.rule not in ("min", "1se"):
            raise InputError(f'rule must be "min" or "1se", but it is {self.rule!r}.')
        with self._all_or_nothing():
            data = self._data(*self._table(X, y, least_rows=2), sample_weight, offset)
            result = self.result_ = self._cross_validate(data, groups)
            chosen, path = result.index_min if self.rule == "min" else result.index_1se, result.path
            self.lam_, self.l1_ratio_ = float(path.lams[chosen]), result.l1_ratio
            self.notes_, self.n_iter_ = result.notes, path.iterations
            self._keep(np.atleast_2d(path.weights[chosen]), np.atleast_1d(path.intercepts[chosen]))
        issue(self.notes_)
        return self

    def _cross_validate(self, data: Data, groups: Any) -> CrossValidation:
        names = "l1_ratio", "lams", "standardize", "fit_intercept", "scoring", "penalty_factors"
        options: dict[str, Any] = {name: getattr(self, name) for name in (*names, "positive")}
        options |= {"loss": self.loss_, "warn": False}
        y, stratify = data.y, isinstance(self, Classification)
        cv = as_splits(self.cv, len(y), seed=self._seed(), y=y, stratify=stratify, groups=groups)
        if len(data.targets) == 1:
            targets, offset, _ = data.targets[0]
            labels = y if self.loss_.classifies else targets
            return cross_validate_path(data.X, labels, cv, **_rows(data, offset), **options)
        given = self.l1_ratio
        ratios = as_floats("l1_ratio", given, ndim=1) if np.iterable(given) else [given]
        return CrossValidation.best_of(
            [_against_the_rest(data, cv, options | {"l1_ratio": ratio}) for ratio in ratios]
        )


class RegressorCV(Regression, _CrossValidated):
    """A `Regressor` whose λ is chosen by cross-validation. `l1_ratio` 1 is lasso, and 0 is ridge.

    `rule="min"` takes the λ of least held-out loss, and `"1se"` the largest within one standard
    error of that. `cv`, `lams`, `scoring` and a list of `l1_ratio` are as in `cross_validate_path`.

    After `fit`: `coef_`, `intercept_`, `lam_`, `l1_ratio_`, `n_iter_`, `notes_` and `result_`,
    which is a `CrossValidation`.
    """


@dataclass(eq=False, repr=False)
class ClassifierCV(Classification, _CrossValidated):
    """A `Classifier` whose λ is chosen as in `RegressorCV`, on stratified folds."""

    class_weight: Any = None


def _rows(data: Data, offset: Array | None) -> dict[str, Any]:
    """The options of a path that go with the rows."""
    return {"sample_weight": data.weights, "offset": None if offset is None else offset.T}


def _against_the_rest(data: Data, cv: list[Split], options: dict[str, Any]) -> CrossValidation:
    """All the classes share one λ, on a grid that spans those of them all."""

    def search() -> list[CrossValidation]:
        return [
            cross_validate_path(data.X, y, cv, **_rows(data, offset), **options)
            for y, offset, _ in data.targets
        ]

    if options["lams"] is None:
        grids = [result.lams for result in search()]
        options["lams"] = np.geomspace(np.max(grids), np.min(grids), len(grids[0]))
    results, scoring = search(), options["scoring"]
    # Those fits know the classes only as ±1, so the rare ones are named here instead.
    notes = [tuple(n for n in result.notes if not n.startswith(RARE)) for result in results]
    losses = np.sum([result.fold_losses for result in results], axis=0)
    return CrossValidation(
        _joined([result.path for result in results], data.targets),
        losses if scoring is None else losses / len(results),
        _titled(notes, data.targets) + rare_classes(*as_classes(data.y), cv, data.weights),
        results[0].l1_ratio,
        scoring,
    )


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
