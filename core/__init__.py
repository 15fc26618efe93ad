"""Losses, regularizers, optimizers and fast solvers for linear models.

Names that need SciPy, Numba, pandas or scikit-learn load on first use, so `import core` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .checks import InputError
from .descent import Trace, minimize
from .losses import (
    CrossEntropy,
    Gamma,
    Hinge,
    Huber,
    Logistic,
    Loss,
    Poisson,
    Quantile,
    Squared,
    SquaredHinge,
    softmax,
)
from .objectives.base import Function, Objective
from .objectives.formula import Formula
from .objectives.linear import LinearModel
from .objectives.surfaces import SURFACES, Surface
from .optimizers import (
    OPTIMIZERS,
    AdaDelta,
    AdaGrad,
    Adam,
    AdamW,
    AMSGrad,
    GradientDescent,
    LineSearch,
    Lion,
    Momentum,
    Nadam,
    Nesterov,
    Newton,
    RAdam,
    RMSprop,
)
from .regularizers import L1, L2, ElasticNet, Regularizer
from .schedules import Constant, Cosine, InverseTime, Schedule, StepDecay
from .stepping import Optimizer
from .stopping import Status

_LAZY = {
    "Network": ".objectives.network",
    "fit_path": ".solvers.path",
    "Path": ".solvers.path",
    "FitWarning": ".solvers.path",
    "least_squares": ".solvers.least_squares",
    "cross_validate_path": ".validation",
    "CrossValidation": ".validation",
    "Regressor": ".estimators",
    "Classifier": ".estimators",
    "RegressorCV": ".estimators",
    "ClassifierCV": ".estimators",
    "read_table": ".tables.reader",
    "fit_table": ".tables.fitting",
    "fit_file": ".tables.fitting",
    "predict_table": ".tables.predicting",
    "predict_file": ".tables.predicting",
    "Choices": ".tables.study",
    "plot": ".charts.plot",
    "show": ".charts.plot",
}

if TYPE_CHECKING:
    from .charts.plot import plot, show
    from .estimators import Classifier, ClassifierCV, Regressor, RegressorCV
    from .objectives.network import Network
    from .solvers.least_squares import least_squares
    from .solvers.path import FitWarning, Path, fit_path
    from .tables.fitting import fit_file, fit_table
    from .tables.predicting import predict_file, predict_table
    from .tables.reader import read_table
    from .tables.study import Choices
    from .validation import CrossValidation, cross_validate_path
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_LAZY[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})


__all__ = [
    "L1",
    "L2",
    "OPTIMIZERS",
    "SURFACES",
    "AMSGrad",
    "AdaDelta",
    "AdaGrad",
    "Adam",
    "AdamW",
    "Choices",
    "Classifier",
    "ClassifierCV",
    "Constant",
    "Cosine",
    "CrossEntropy",
    "CrossValidation",
    "ElasticNet",
    "FitWarning",
    "Formula",
    "Function",
    "Gamma",
    "GradientDescent",
    "Hinge",
    "Huber",
    "InputError",
    "InverseTime",
    "LineSearch",
    "LinearModel",
    "Lion",
    "Logistic",
    "Loss",
    "Momentum",
    "Nadam",
    "Nesterov",
    "Network",
    "Newton",
    "Objective",
    "Optimizer",
    "Path",
    "Poisson",
    "Quantile",
    "RAdam",
    "RMSprop",
    "Regressor",
    "RegressorCV",
    "Regularizer",
    "Schedule",
    "Squared",
    "SquaredHinge",
    "Status",
    "StepDecay",
    "Surface",
    "Trace",
    "cross_validate_path",
    "fit_file",
    "fit_path",
    "fit_table",
    "least_squares",
    "minimize",
    "plot",
    "predict_file",
    "predict_table",
    "read_table",
    "show",
    "softmax",
]
