"""The bundled tables, against scikit-learn's own readers of the same files."""

import numpy as np
import pytest
from sklearn import datasets as reference

from core import datasets


@pytest.mark.parametrize("name", datasets.CLASSIFICATION)
def test_a_table_of_classes_is_scikit_learn_s(name):
    ours, theirs = (
        datasets.load(name),
        getattr(reference, f"load_{name.lower().replace(' ', '_')}")(),
    )
    np.testing.assert_array_equal(ours.X, theirs.data, strict=True)
    np.testing.assert_array_equal(ours.y, theirs.target, strict=True)
    assert ours.features == tuple(theirs.feature_names)
    assert ours.classes == tuple(theirs.target_names)


def test_so_is_diabetes_in_its_own_units():
    ours, theirs = datasets.load("Diabetes"), reference.load_diabetes(scaled=False)
    np.testing.assert_array_equal(ours.X, theirs.data, strict=True)
    np.testing.assert_array_equal(ours.y, theirs.target, strict=True)
