import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit

from core import InputError, Logistic, cross_validate_path, fit_path
from tests.solvers.problems import regression

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

X, Y = regression(600, 6)
X[:, 1] += 1e9
X[:, 4] = 0.1
X[:, 5] = X[:, 0]
FRAME = pd.DataFrame(X, columns=list("abcdef")).assign(y=Y)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def cluster(client):
    with dask.config.set(scheduler=client.get):
        yield


def arrays():
    return da.from_array(X, chunks=((3, 0, *[57] * 10, 27), 4)), da.from_array(Y, chunks=250)


def frames():
    frame = dd.from_pandas(FRAME, npartitions=4)
    return frame.drop(columns="y"), frame["y"]


@pytest.mark.parametrize("data", [arrays, frames])
@pytest.mark.parametrize(
    "options", [{}, {"l1_ratio": 0.5, "standardize": False}, {"l1_ratio": 0}, {"lams": [0.1, 0]}]
)
def test_a_cluster_fits_the_same_path_as_memory(cluster, data, options):
    path, expected = fit_path(*data(), **options), fit_path(X, Y, **options)
    assert_allclose(path.lams, expected.lams, rtol=1e-10)
    assert_allclose(path.weights[:, 1:5], expected.weights[:, 1:5], atol=1e-8)
    assert_allclose(path.scores(X), expected.scores(X), atol=1e-5)


@pytest.mark.parametrize(
    ("data", "cv"), [(arrays, 5), (arrays, TimeSeriesSplit(3)), (frames, TimeSeriesSplit(3))]
)
def test_a_cluster_cross_validates_as_memory_does(cluster, data, cv):
    result, expected = cross_validate_path(*data(), cv, 3), cross_validate_path(X, Y, cv, 3)
    assert_allclose(result.fold_losses, expected.fold_losses, rtol=1e-6)
    assert result.index_1se == expected.index_1se


@pytest.mark.parametrize("rows", [600, 8192, 13_000])
def test_a_dataframe_is_dealt_to_the_same_folds_as_memory(cluster, rows):
    X, y = regression(rows + 3000, 3)
    frame = dd.from_pandas(pd.DataFrame(X).assign(y=y, row=range(len(y))), chunksize=1500)
    frame = frame[frame["row"] >= 3000]  # Two partitions are left empty.
    result = cross_validate_path(frame[[0, 1, 2]], frame["y"], 7, 3)
    expected = cross_validate_path(X[3000:], y[3000:], 7, 3)
    assert_allclose(result.fold_losses, expected.fold_losses, rtol=1e-9)


@pytest.mark.parametrize("function", [fit_path, cross_validate_path])
@pytest.mark.parametrize("as_frame", [False, True])
def test_each_chunk_is_read_once(function, as_frame):
    reads = []

    def read(i):
        reads.append(i)
        return FRAME[100 * i : 100 * i + 100] if as_frame else FRAME.to_numpy()[100 * i :][:100]

    if as_frame:
        table = dd.from_map(read, range(6), meta=FRAME[:0])
        data = table[list("abcdef")], table["y"]
    else:
        chunks = [da.from_delayed(dask.delayed(read)(i), (100, 7), float) for i in range(6)]
        table = da.concatenate(chunks)
        data = table[:, :-1], table[:, -1]
    with dask.config.set(scheduler="synchronous"):
        function(*data)
    assert sorted(reads) == list(range(6))


def test_memory_does_not_grow_with_the_rows():
    def peak(chunks):
        table = da.random.default_rng(0).random((20_000 * chunks, 11), chunks=(20_000, 11))
        tracemalloc.start()
        with dask.config.set(scheduler="synchronous"):
            cross_validate_path(table[:, 1:], table[:, 0], cv=3, l1_ratio=0)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(16) < 1.5 * peak(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: fit_path(X, y > 3, Logistic()), "squared loss only"),
        (lambda X, y: fit_path(X, y[:-1]), "600 rows but y has 599"),
        (lambda X, y: fit_path(X * np.nan, y), "NaN"),
        (lambda X, y: fit_path(y, y), "2 axes"),
        (lambda X, y: fit_path(frames()[0], y), "4 chunks but y has 3"),
        (lambda X, y: cross_validate_path(X[:5], y[:5]), "10 folds of only 5 rows"),
    ],
)
def test_bad_input_names_its_cause(cluster, call, message):
    with pytest.raises(InputError, match=message):
        call(*arrays())


def test_a_splitter_that_goes_by_y_gets_the_same_folds_as_in_memory():
    y, cv = np.round(Y / 5), StratifiedKFold(2)
    result = cross_validate_path(da.from_array(X, chunks=200), da.from_array(y), cv, lams=[0.1])
    expected = cross_validate_path(X, y, cv, lams=[0.1])
    assert_allclose(result.fold_losses, expected.fold_losses, rtol=1e-6)
    with pytest.raises(InputError, match=r"cannot split.*continuous"):
        cross_validate_path(*arrays(), cv)
