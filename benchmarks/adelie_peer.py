"""Times adelie for benchmarks/path_peers.py, with the arguments and files of glmnet.R.

It runs in an environment of its own, so it imports nothing of this project.
"""

import sys
import time
from pathlib import Path

import adelie
import numpy as np


def main(
    name: str, rows: str, columns: str, family: str, tolerance: str, folds: str, seconds: str
) -> None:
    folder = Path(name)
    X = np.asfortranarray(np.fromfile(folder / "X").reshape(int(rows), int(columns)))
    y = np.fromfile(folder / "y")
    lams = np.fromfile(folder / "lams") / (2 if family == "gaussian" else 1)
    times: list[float] = []
    while not times or sum(times) < float(seconds):
        began = time.perf_counter()
        fit = adelie.grpnet(
            X,
            getattr(adelie.glm, family)(y),
            lmda_path=lams,
            tol=float(tolerance),
            irls_tol=float(tolerance),
            early_exit=False,
            progress_bar=False,
        )
        times.append(time.perf_counter() - began)
    table = np.column_stack([fit.intercepts, fit.betas.toarray()])
    np.append(1000 * min(times), table).tofile(folder / "result")


if __name__ == "__main__":
    main(*sys.argv[1:])
