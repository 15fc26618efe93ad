import numpy as np
from numba import njit
from numpy.testing import assert_allclose

from core.compiling import FAST
from core.losses import exp


def test_the_compiled_exponential_equals_numpy():
    each = njit(lambda zs: np.array([exp(z) for z in zs]), fastmath=set(FAST))
    zs = np.random.default_rng(0).uniform(-1, 1, 9000) * np.repeat([1e-9, 3, 708], 3000)
    assert_allclose(each(zs), np.exp(zs), rtol=5e-16)
    assert_allclose(each(np.array([-np.inf, 0, 800, np.nan])), [0, 1, np.inf, np.nan], atol=1e-300)
