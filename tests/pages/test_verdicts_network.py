"""Each claim of the Network lesson, against a forward pass that is written out here."""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy.special import expit, log_softmax
from sklearn.linear_model import LogisticRegression

from core import OPTIMIZERS, minimize
from core.experiments.network import race
from core.experiments.network.examples import TEST, TRAINING, VALIDATION, Data
from pages._network.layers import SOURCES

from .claims import mixes, says
from .driving import assert_sound, charts, verdict, view_of, visit
from .experiments import own_table, settings_at

BENDS = {"tanh": np.tanh, "relu": lambda z: z.clip(0), "sigmoid": expit}
COMMON = {
    "data": ["Moons", "Circles", "XOR", "Spirals", "Wine"],
    "activation": ["tanh", "ReLU", "Sigmoid"],
    "n": [20, 60, 150],
    "noise": [0.0, 0.3, 0.8],
    "steps": [100, 200],
    "seed": [0, 1, 2],
}
SHAPES = {"layers": [1, 2, 4], "units": [2, 5, 12]}
RULES = {"optimizer": ["Gradient descent", "Nesterov", "RMSprop", "Adam"], "lr": [0.001, 0.05, 0.5]}
ANY = COMMON | {"data": [*COMMON["data"], "Curve", "Diabetes"]}


def run(label, link, table=None):
    view = view_of("network", label)
    result = view.compute(settings_at(view, link, table))
    return result, view.verdict(result)


def matrices(fit, frame=-1):
    """Each layer's weights, with its biases as the last column."""
    w, found, inputs = list(fit.weights[frame]), [], fit.examples.X.shape[1]
    classes = len(fit.examples.classes)
    for units in (*fit.settings.hidden, classes if classes > 2 else 1):
        found.append(np.reshape([w.pop(0) for _ in range(units * (inputs + 1))], (units, -1)))
        inputs = units
    assert not w
    return found


def scores(fit, X, frame=-1):
    for W in matrices(fit, frame):
        z = X @ W[:, :-1].T + W[:, -1]
        X = BENDS[fit.settings.activation](z)
    return np.hstack([0 * z, z]) if len(fit.examples.classes) == 2 else z


def loss(fit, which, frame=-1):
    X, y = fit.examples.of(which)
    z = scores(fit, X, frame)
    if not fit.examples.classes:
        return np.mean((z[:, 0] - y) ** 2)
    return -log_softmax(z, axis=1)[np.arange(len(y)), y].mean()


def accuracy(fit, frame=-1):
    X, y = fit.examples.of(VALIDATION)
    return np.mean(scores(fit, X, frame).argmax(axis=1) == y)


def says_share(sentence, words, *shares):
    sentence = sentence.replace("over 99%", "100%").replace("under 1%", "0%")
    says(sentence, words, *(100 * np.where(s >= 0.995, 1, s) for s in shares))


def says_result(sentence, before, fit, frame=-1):
    if fit.examples.classes:
        says_share(sentence, f"{before} a validation accuracy of #%", accuracy(fit, frame))
    else:
        says(sentence, f"{before} a validation error of #", loss(fit, VALIDATION, frame))


def diverged(sentence, *fits):
    """Whether the sentence says so. Then some run must have ended early, and else none."""
    ended = [fit for fit in fits if fit.diverged_after is not None]
    assert ("diverged" in sentence) == bool(ended)
    assert all(fit.diverged_after < fit.settings.steps for fit in ended)
    return bool(ended)


@pytest.mark.parametrize(
    "link", mixes(**ANY, **RULES, layers=[0, 1, 4], units=[1, 5], dropout=[0.0, 0.5], batch=[1, 32])
)
def test_each_frame_has_its_own_sentence(link):
    fit, sentences = run("Layers", link)
    if diverged(sentences, fit):
        return
    assert len(sentences) == len(fit.weights)
    assert "Untrained" in sentences[0]
    for frame in 0, 9, -1:
        says(sentences[frame], "# parameters", sum(W.size for W in matrices(fit)))
        says_result(sentences[frame], "it has", fit, frame)
        rose = loss(fit, TRAINING, frame) > 2 * loss(fit, TRAINING, 0)
        assert ("risen" in sentences[frame]) == rose
    says(sentences[-1], "After # steps", link["steps"])


@pytest.mark.parametrize("source", SOURCES)
def test_each_data_set_has_a_preset_that_works(source):
    fit, _ = run("Layers", view_of("network", "Layers").presets[source])
    assert getattr(fit.settings.data.source, "name", fit.settings.data.source) == source
    if fit.examples.classes:
        assert accuracy(fit) >= 0.95
    else:  # A straight line is about the best there is for the diabetes table.
        (X, y), (new, truth) = fit.examples.of(TRAINING), fit.examples.of(VALIDATION)
        line = np.linalg.lstsq(np.c_[X, np.ones(len(X))], y)[0]
        straight = np.mean((new @ line[:-1] + line[-1] - truth) ** 2)
        assert loss(fit, VALIDATION) < straight * {"Curve": 0.1, "Diabetes": 1.1}[source]


def test_with_no_hidden_layer_it_is_logistic_regression():
    link = {"data": "Moons", "noise": 0.5, "layers": 0, "batch": 150, "steps": 1000}
    fit, sentences = run("Layers", link)
    peer = LogisticRegression(C=np.inf, tol=1e-8).fit(*fit.examples.of(TRAINING))
    assert fit.weights[-1] == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=1e-3)
    assert "logistic regression" in sentences[-1]


@pytest.mark.parametrize("label", ["Layers", "Pruning", "Zeros"])
def test_a_run_that_diverges_says_so_and_shows_no_nan(label):
    link = {"data": "Curve", "activation": "ReLU", "optimizer": "Momentum", "lr": "10"}
    app = visit("network", view=label, layers="4", **link)
    assert "**diverged**" in verdict(app)
    assert_sound(app)
    for _, tables in charts(app):
        for table in tables.values():
            rows = table.to_pandas()
            assert np.isfinite(rows.select_dtypes("number")).all(axis=None)
            assert np.isfinite(
                [float(w) for text in rows.get("values", ()) for w in text.split()]
            ).all()


def test_the_map_and_the_drawing_show_each_frame_s_network():
    view, (fit, _) = view_of("network", "Layers"), run("Layers", {"data": "Spirals"})
    predictions, drawing = view.picture(fit).mains
    film = predictions.layers[0].columns
    pixels = np.array(
        Image.open(BytesIO(b64decode(str(film["url"]).split(",")[1]))).convert("RGBA")
    )
    frames = pixels[::-1].reshape(len(fit.weights), -1, *pixels.shape[1:])
    side = np.linspace(film["x"], film["x2"], 2 * len(frames[0]) + 1)[1::2]
    grid = np.reshape(np.meshgrid(side, side), (2, -1)).T
    for frame in 0, 20, -1:
        score, (red, _, blue, _) = scores(fit, grid, frame)[:, 1], frames[frame].reshape(-1, 4).T
        clear = np.abs(score) > 0.2
        assert clear.any()
        assert ((red > blue) == (score > 0))[clear].all()
        drawn = [float(text.split()[frame]) for text in drawing.layers[0].columns["values"]]
        weights = np.concatenate([W[:, :-1].ravel() for W in matrices(fit, frame)])
        assert drawn == pytest.approx(weights, rel=0.05)


def test_held_out_examples_teach_the_scaling_nothing():
    table = own_table(3)
    examples = Data(table).examples(seed=0, test=True)
    X, y = examples.of(TRAINING)
    assert np.allclose([X.mean(axis=0), X.std(axis=0)], [[0], [1]])
    assert set(y) == set(examples.of(VALIDATION)[1]) == set(examples.of(TEST)[1]) == {0, 1, 2}


@pytest.mark.parametrize("link", mixes(**COMMON, **RULES)[:5])
def test_depth_and_width(link):
    sizes, sentence = run("Size", link)
    if diverged(sentence, sizes.linear, *sizes.fits.values()):
        return
    reached = {fit.settings.hidden: accuracy(fit) for fit in (sizes.linear, *sizes.fits.values())}
    says_share(sentence, "#% with 2 units, and #% with 8", reached[2,], reached[8,])
    says_share(
        sentence, "4 units have #% alone, and #% at a depth of 3", reached[4,], reached[4, 4, 4]
    )
    says_share(sentence, "No hidden layer gives #%", reached[()])


@pytest.mark.parametrize("link", [{}, *mixes(**COMMON, **SHAPES, **RULES, lam=[0.0001, 0.1])])
def test_remedies_are_judged_on_examples_that_chose_nothing(link):
    result, sentence = run("Overfitting", link)
    plain, ridge, dropout, _ = result.fits.values()
    if diverged(sentence, plain, ridge, dropout):
        return
    assert [
        (fit.settings.regularizer.lam > 0, fit.settings.dropout > 0)
        for fit in (plain, ridge, dropout)
    ] == [(False, False), (True, False), (False, True)]
    validation = [loss(plain, VALIDATION, frame) for frame in range(len(plain.weights))]
    best = np.argmin(validation)
    ends = [loss(fit, TEST) for fit in (plain, ridge, dropout)] + [loss(plain, TEST, best)]
    says(
        sentence,
        "of #. With L2 it ends at #, with dropout at #, and with early stopping at #.",
        *ends,
    )
    overfits = validation[-1] - validation[best] > 0.1
    overfits &= loss(plain, TRAINING) < loss(plain, TRAINING, best)
    assert ("**overfits**" in sentence) == overfits
    if overfits:
        says(sentence, "after step #,", plain.settings.frames[best])
    if not link:
        assert max(ends[1:]) < ends[0] / 2


@pytest.mark.parametrize("link", mixes(**ANY | {"steps": [50]}, **SHAPES)[:4])
def test_the_winner_s_score_is_that_of_its_own_runs(link):
    result, sentence = run("Optimizers", link)
    settings, typical = result.settings, {}
    network = settings.network(settings.data.examples(settings.seed))
    for racer in result.racers:
        optimizer, each = OPTIMIZERS[racer.name](racer.lr), []
        for seed in 7 * settings.seed + np.arange(race.TUNING_STARTS, 7):
            options = {"steps": 50, "tol": 0, "batch_size": 32, "seed": settings.seed + 1}
            losses = minimize(network, network.start(seed), optimizer, **options).losses
            losses = np.append(losses, [np.inf] * 51)[result.steps].clip(1e-3, 1e3)
            each.append(np.exp(np.trapezoid(np.log(losses), result.steps) / 50))
        typical[racer.name] = np.median(each)
    winner = min(typical, key=typical.get)
    says(sentence, f"{winner} has the lowest typical loss: #,", typical[winner])
    assert ("too close" in sentence) == (sorted(typical.values())[1] < 1.25 * typical[winner])


@pytest.mark.parametrize("link", [{}, *mixes(**ANY, **SHAPES, **RULES, lam=[0.0001, 0.005, 0.05])])
def test_pruning_counts_exact_zeros_and_the_units_that_matter(link):
    result, sentence = run("Pruning", link)
    if diverged(sentence, result.l1, result.l2):
        return
    links = [W[:, :-1] != 0 for W in matrices(result.l1)]
    total, left = sum(W.size for W in links), sum(W.sum() for W in links)
    says(sentence, "# of # weights to exactly 0", total - left, total)
    in_use = 0
    for depth in range(1, len(links)):  # Count the ways through each unit.
        before = np.linalg.multi_dot([*links[depth - 1 :: -1], np.ones(links[0].shape[1])])
        after = np.linalg.multi_dot([np.ones(len(links[-1])), *links[: depth - 1 : -1]])
        in_use += np.count_nonzero(before * after)
    says(sentence, "uses # of # hidden", in_use, sum(result.l1.settings.hidden))
    says_result(sentence, "It has", result.l1)
    says_result(sentence, "and has", result.l2)
    assert ("**none**" in sentence) == all(W[:, :-1].all() for W in matrices(result.l2))


@pytest.mark.parametrize(
    "link", mixes(**ANY, **SHAPES, **RULES, start=["Zeros", "Equal", "Random"])
)
def test_what_a_start_lets_move(link):
    result, sentence = run("Zeros", link)
    if diverged(sentence, *result.fits.values()):
        return
    fit = result.fits[link["start"]]
    says(
        sentence,
        "moves # of #",
        np.count_nonzero(np.ptp(fit.weights, axis=0)),
        fit.weights.shape[1],
    )
    says_result(sentence, "The network has", fit)
    assert ("all the same" in sentence) == (np.ptp(matrices(fit)[0], axis=0).max() <= 1e-6)
    if link["activation"] != "Sigmoid":
        *hidden, last = matrices(result.fits["Zeros"])
        assert not any(W.any() for W in (*hidden, last[:, :-1]))
