"""Each claim of the Sparsity page's sentences, at every frame, against the run's raw weights."""

import re

import numpy as np

from .driving import view_of
from .experiments import is_rounding, mixes, settings_at

DATA = {
    "data": ["Generated", "Diabetes", "Generated", "Breast cancer", "Generated"],
    "features": range(2, 41),
    "useful": range(1, 21),
    "rows": [20, 30, 60, 120, 500],
    "noise": [0.1, 0.3, 0.7, 1, 2],
    "correlation": [0, 0.2, 0.5, 0.8, 0.95],
    "seed": range(100),
}
ALONG, PATHS, CHOOSING, TRAINING = (
    view_of("sparsity", label) for label in ("Along λ", "Paths", "Choosing λ", "Along training")
)


def words(sentence):
    return re.sub(r"[*\\]", "", sentence).replace("none", "0")


def assert_keeps(sentence, names, weights, context):
    kept, claim = [names[j] for j in np.flatnonzero(weights)], sentence.partition("keeps ")[2]
    if not kept:
        assert claim == "no feature.", context
    elif names[0] == "true 1":
        true, of = (sum(name.startswith("true") for name in some) for some in (kept, names))
        assert claim.startswith(f"{true} of {of} true feature"), context
        assert f"and {len(kept) - true or 'no'} noise feature" in claim, context
    else:
        shown = re.split(", | and ", claim[:-1])
        more = int(shown.pop().split()[0]) if claim.endswith(" more.") else 0
        assert len(shown) + more == len(kept), context
        assert set(shown) <= set(kept), context


def test_the_three_views_of_a_sweep():
    for link in mixes(ALONG, DATA | {"folds": [3, 5, 10, 20]}):
        sweep = ALONG.compute(settings := settings_at(ALONG, link))
        assert len(sweep.l1.validation.fold_losses) == settings.folds, link
        names, size = sweep.task.table.features, len(sweep.task.table.features)
        last_used = {
            name: max(np.flatnonzero(path), default=-1)
            for name, path in zip(names, sweep.l1.weights.T, strict=True)
        }
        cv = sweep.l1.validation
        best = np.flatnonzero(cv.mean_losses == cv.mean_losses.min())[-1]
        within = sweep.lams[cv.mean_losses <= cv.mean_losses[best] + cv.standard_errors[best]]

        sentences = (map(words, view.verdict(sweep)) for view in (ALONG, PATHS, CHOOSING))
        for at, (lam, *said) in enumerate(zip(sweep.lams, *sentences, strict=True)):
            along, paths, choosing = said
            l1, l2 = (np.count_nonzero(fits.weights[at]) for fits in (sweep.l1, sweep.l2))
            context = link, said
            assert all(f"At λ = {lam:g}" in sentence for sentence in said), context
            assert f"lasso (L1) sets {size - l1} of {size} weights" in along, context
            assert f"ridge (L2) sets {size - l2}." in along, context
            assert_keeps(along, names, sweep.l1.weights[at], context)

            assert f"uses {l1} of {size} features, and ridge uses {l2}." in paths, context
            longest = re.split(", | and ", re.search(r"leave the lasso: (.*?)\. At", paths)[1])
            others = [last for name, last in last_used.items() if name not in longest]
            assert min(last_used[name] for name in longest) >= max([0, *others]), context

            assert f"λmin = {sweep.lams[best]:g}," in choosing, context
            claim = f"λ1se = {within.max():g} " if within.max() > sweep.lams[best] else "no larger"
            assert claim in choosing, context
            assert is_rounding(re.search(r"error is (\S+),", choosing)[1], cv.mean_losses[at]), (
                context
            )
            assert_keeps(choosing, names, sweep.l1.weights[at], context)


def test_training_at_every_frame():
    choices = {
        "step": ["Proximal", "Sign"],
        "lam": [0.01, 0.05, 0.2, 1, 2],
        "steps": [50, 100, 500],
    }
    for link in mixes(TRAINING, DATA | choices | {"pace": [0.03, 0.1, 0.3, 0.6, 0.9]}):
        run = TRAINING.compute(settings_at(TRAINING, link))
        names, steps = run.task.table.features, TRAINING.picture(run).clock.values.astype(int)
        for step, sentence in zip(steps, map(words, TRAINING.verdict(run)), strict=True):
            proximal, sign, l2 = (
                list(each.weights[step]).count(0) for each in (run.proximal, run.sign, run.l2)
            )
            if link.get("step") == "Sign":
                name = re.search("weight of (.*) has changed", sentence)[1]
                signs = np.sign(run.sign.weights[: step + 1, names.index(name)])
                changes = np.count_nonzero(np.diff(signs[signs != 0]))
                claims = f"sign step has put {sign} of", f"step {proximal}.", f"sign {changes} time"
            else:
                claims = f"proximal step has put {proximal} of", f"put {sign} there", f"ridge {l2}."
            for claim in (f"After {step} step", f"of {len(names)} weights", *claims):
                assert claim in sentence, (link, claim, sentence)
