"""What the compiled products of core/design/products.py gain over BLAS, in whole fits.

python -m benchmarks.path_products
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from core.checks import Array, Indices
from core.design.matrix import Design

from .harness import best_ms, print_table
from .path_cases import LOGISTIC, SQUARE, TALL, WIDE
from .paths import work_of


def inner(left: Array, right: Array, chosen: Indices | None = None) -> Array:
    if chosen is None:
        return left @ right.T
    return (left @ right.T)[:, chosen] if 2 * len(chosen) > len(right) else left @ right[chosen].T


def weighted_gram(columns: Array, features: Indices, weights: Array, classes: Indices) -> Array:
    weighted = columns[features]
    weighted *= weights[classes if len(weights) > 1 else 0]
    return weighted @ weighted.T


def add_rows(matrix: Array, chosen: Indices, weights: Array, out: Array) -> None:
    full = np.zeros(len(matrix))
    full[chosen[: len(weights)]] = weights
    used = full.nonzero()[0]
    out += full @ matrix if 3 * len(used) > len(matrix) else full[used] @ matrix[used]


def cross_products(design: Design, origin: Array) -> Array:
    return design.summarise(compiled=False, origin=origin).products


@contextmanager
def by_blas() -> Iterator[None]:
    users = {
        "design.products": (inner, cross_products),
        "design.columns": (inner, add_rows, weighted_gram),
    }
    with ExitStack() as stack:
        for module, functions in users.items():
            for function in functions:
                stack.enter_context(patch(f"core.{module}.{function.__name__}", function))
        yield


def rows() -> Iterator[list[object]]:
    works = {f"Path, {case}": work_of(case) for case in (TALL, WIDE, SQUARE, LOGISTIC)}
    for name, work in (works | {f"10-fold, {TALL}": work_of(replace(TALL, folds=10))}).items():
        compiled = best_ms(work)
        with by_blas():
            blas = best_ms(work)
        yield [name, compiled, blas, f"{blas / compiled:.1f}×"]


if __name__ == "__main__":
    print_table(
        "Compiled products beside BLAS", ["Work", "Compiled, ms", "BLAS, ms", "Gain"], rows()
    )
