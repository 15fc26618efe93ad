"""Real tables for the lessons, from the copies that scikit-learn ships."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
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
_MEASURES = (
    "radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity",
    "concave points", "symmetry", "fractal dimension",
)  # fmt: skip
_FEATURES = {
    "Iris": tuple(f"{p} {size} (cm)" for p in ("sepal", "petal") for size in ("length", "width")),
    "Wine": (
        "alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols",
        "flavanoids", "nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue",
        "od280/od315_of_diluted_wines", "proline",
    ),
    "Breast cancer": tuple(
        form.format(m) for form in ("mean {}", "{} error", "worst {}") for m in _MEASURES
    ),
}  # fmt: skip
_FILES = {"Iris": "iris.csv", "Wine": "wine_data.csv", "Breast cancer": "breast_cancer.csv"}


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
    # Importing scikit-learn to read its files would cost a server 47 MB.
    folder = Path(str(distribution("scikit-learn").locate_file("sklearn/datasets/data")))
    if name == "Diabetes":
        X, y = (np.loadtxt(folder / f"diabetes_{part}.csv.gz") for part in ("data_raw", "target"))
        return Dataset(name, X, y, _DIABETES_FEATURES)
    head, *lines = (folder / _FILES[name]).read_text(encoding="utf-8").splitlines()
    rows, classes = np.loadtxt(lines, delimiter=","), tuple(head.split(",")[2:])
    return Dataset(name, rows[:, :-1].copy(), rows[:, -1].astype(int), _FEATURES[name], classes)
