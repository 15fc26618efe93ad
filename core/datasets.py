"""Real tables for the lessons, from the copies that scikit-learn ships."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from numpy.typing import NDArray

from .checks import Array
from .design.scaling import standardized
from .losses import Loss, usual_loss

REGRESSION = ("Diabetes",)
CLASSIFICATION = ("Iris", "Wine", "Breast cancer")

_DIABETES_FEATURES = (
    "age", "sex", "body mass index", "blood pressure", "total cholesterol",
    "LDL", "HDL", "cholesterol / HDL", "log triglycerides", "blood sugar",
)  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Numeric features and a target. With `classes`, y holds positions in that list."""

    name: str
    X: Array
    y: NDArray[Any]
    features: tuple[str, ...]
    classes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"load({self.name!r})" if self.name in REGRESSION + CLASSIFICATION else "your_table"

    @property
    def loss(self) -> Loss:
        """The usual loss for the target."""
        return usual_loss(len(self.classes))

    def target(self) -> NDArray[Any]:
        """y, standardized if it is a number."""
        return self.y if self.classes else standardized(self.y[:, None])[:, 0]

    def standardized(self) -> Array:
        """X with each column at mean 0 and standard deviation 1; a constant column becomes 0."""
        return standardized(self.X)


@cache
def load(name: str) -> Dataset:
    """One of the tables named in `REGRESSION` and `CLASSIFICATION`."""
    from sklearn import datasets

    if name == "Diabetes":
        table = datasets.load_diabetes(scaled=False)
        return Dataset(name, table.data, table.target, _DIABETES_FEATURES)
    table = getattr(datasets, "load_" + name.lower().replace(" ", "_"))()
    features, classes = map(str, table.feature_names), map(str, table.target_names)
    return Dataset(name, table.data, table.target, tuple(features), tuple(classes))
