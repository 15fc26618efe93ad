"""Each claim of the regularization page, against a grid and the run's raw path."""

import numpy as np
import pytest

from core import L1, L2, OPTIMIZERS, ElasticNet
from core.experiments.regularization import constraint, landscapes
from core.experiments.regularization.surfaces import LOSSES
from pages._regularization.shared import LAMS

from .claims import mixes, says
from .driving import view_of

GRID = np.reshape(np.meshgrid(*[np.linspace(-4, 4, 401)] * 2), (2, -1))
AROUND = 1e-3 * np.array([np.cos(np.arange(16) * np.pi / 8), np.sin(np.arange(16) * np.pi / 8)])


def verdict(label, run):
    return view_of("regularization", label).verdict(run)


@pytest.mark.parametrize(
    "mix",
    mixes(
        loss=list(LOSSES),
        kind=[L2, L1, ElasticNet],
        lam=[0, *LAMS],
        proximal=[True, True, False],
        optimizer=list(OPTIMIZERS)[:6],
        boost=[0.05, 1, 1, 2, 10],
        steps=[50, 1000],
    ),
)
def test_descent_is_where_it_is_said_to_be(mix):
    surface, penalty = LOSSES[mix["loss"]], mix["kind"](mix["lam"], proximal=mix["proximal"])
    chosen = landscapes.Settings(surface, penalty, mix["optimizer"], mix["boost"], mix["steps"])
    run = landscapes.run(chosen)
    path, sentence = run.trace.weights, verdict("Landscapes", run)

    def height(w):
        return surface.formula.value(w) + (penalty.l1 * abs(w) + penalty.l2 * w**2).sum(axis=0)

    if "never settles" in sentence:
        late = path[-101:]
        says(sentence, "its sign # times", (late[1:] * late[:-1] < 0).sum(axis=0).max())
        return
    says(sentence, "(#, #)", *path[-1])
    if sentence.startswith("Descent converges"):
        assert height(path[-1, :, None] + AROUND).min() >= height(path[-1]) - 1e-7
        if "is lower near" not in sentence:
            assert height(path[-1]) <= height(GRID).min() + 0.02
    if "is lower near" in sentence:
        assert height(run.lower) < height(path[-1])
    if "too large" in sentence:
        assert height(path[-1]) > height(path[0])
    if "exactly 0" in sentence:
        moving = path[:, path[-1] == 0].any(axis=1)
        says(sentence, "from step #", np.flatnonzero(moving)[-1] + 1)
    if "only approaches" in sentence:
        assert 0 < np.abs(path[-1]).min() < 1e-5


@pytest.mark.parametrize("budget", [None, 1.0])
@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("loss", LOSSES)
def test_each_frame_of_the_constraint_names_its_best_point(loss, power, budget):
    run = constraint.run(constraint.Settings(LOSSES[loss], power, budget=budget))
    heights, sizes = LOSSES[loss].formula.value(GRID), np.sum(np.abs(GRID) ** power, axis=0)
    frames = zip(verdict("Constraint", run), run.weights, run.lams, run.budgets, strict=True)
    for sentence, w, lam, delta in frames:
        lowest, size = LOSSES[loss].formula.value(w), np.sum(np.abs(w) ** power)
        says(sentence, "δ = #", delta)
        assert size <= delta + 1e-9
        assert lowest <= heights[sizes <= delta + 1e-12].min() + 1e-8
        if "no λ" in sentence:
            assert loss == "Two pits"
            for rival in np.linspace(0, 3, 13):
                assert (heights + rival * sizes).min() < lowest + rival * size + 1e-3
        elif "changes nothing" in sentence:
            assert lowest <= heights.min() + 1e-8
        else:
            says(sentence, "λ = #", lam)
            assert lam > 1e-4
            assert size == pytest.approx(delta, abs=1e-6)
            assert lowest + lam * size <= (heights + lam * sizes).min() + 1e-5
        if "exactly 0" in sentence:
            assert w["₁₂".index(sentence.split(" is exactly")[0][-1])] == 0
        if "neither weight is 0" in sentence:
            assert np.abs(w).min() > 1e-5
        if "shrunk to a point" in sentence:
            assert not w.any()
        else:
            says(sentence, "(#, #)", *w)
