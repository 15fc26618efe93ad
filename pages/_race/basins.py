"""The basin map: where each start ends."""

from functools import partial

import numpy as np

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import GREY, GREY_TERRAIN, INK, PALETTE
from core.charts.live import followed
from core.charts.maps import contour_map, minimum_mark, region_image, square
from core.charts.marks import image, labels, points
from core.experiments.batched import run_batched
from core.experiments.race import basins
from core.experiments.race.basins import DIVERGED, ELSEWHERE, SIDE, Basins, Minimum
from core.experiments.race.minima import pattern_search
from core.wording import percent
from pages._ui import glossary
from pages._ui.text import place
from pages._ui.view import View

from . import charts, words
from .ask import ask

LETTERS = "ABCDEF"
BROKEN = "#4a3b47"


def verdict(result: Basins) -> str:
    found = len(result.minima)
    sentences = [f"None of the {SIDE**2:,} starts ends at a minimum."]
    if found:
        lowest = result.minima[0]
        sentences = [
            f"Of the starts, **{percent(result.share(0))}** reach A, {_where(result, lowest)}, "
            f"where the loss is {words.height(lowest.loss)}."
        ]
    if found > 1:
        sentences.insert(0, f"The map shows **{found} basins**.")
    fates = (ELSEWHERE, "end elsewhere"), (DIVERGED, "diverge")
    if rest := [f"{what} ({percent(result.share(f))})" for f, what in fates if result.share(f)]:
        sentences.append(f"{'Others' if found else 'They'} {' or '.join(rest)}.")
    if found == 1 and result.share(0) == 1:
        sentences.append("For a map with several basins, try *Tidy*.")
    return " ".join(sentences)


def _where(result: Basins, minimum: Minimum) -> str:
    if minimum.places.shape[1] == 1:
        return f"at {place(minimum.places[:, 0])}"
    width = np.linalg.eigvalsh(np.cov(minimum.places))[0] ** 0.5
    straight = width < basins.NEAR * result.track.distance
    return "**one line of minima**" if straight else "**a whole set of equal minima**"


def readings(result: Basins) -> dict[str, object]:
    found: dict[str, object] = {"Starts": result.fates.size, "Basins": len(result.minima)}
    for i, minimum in enumerate(result.minima):
        found[f"Minimum {LETTERS[i]}"] = minimum.places.T.squeeze().tolist()
        found[f"Loss at {LETTERS[i]}"] = minimum.loss
        found[f"Share that reach {LETTERS[i]}"] = result.share(i)
    found["Share that end elsewhere"] = result.share(ELSEWHERE)
    return found | {"Share that diverge": result.share(DIVERGED)}


def picture(result: Basins) -> Picture:
    surface, found = charts.surface_of(result.track), len(result.minima)
    # The two negative fates count from the end of these lists.
    names = np.array([*LETTERS[:found], "Diverged", "Elsewhere"])
    colours = np.array([*PALETTE[:found], BROKEN, GREY])
    fates = [*range(found), DIVERGED, ELSEWHERE]
    clock = Clock("Gradient evaluations", result.costs, rest=0)

    track, window = result.track, (surface.centre, surface.radius)
    starts, ends = surface.grid(SIDE**2), names[result.fates.ravel()]
    pixels = region_image(result.fates % len(names), colours.tolist())
    each = np.arange(len(result.path_fates))
    layers = [
        contour_map(track.objective, *window, track.regularizer, GREY_TERRAIN),
        image(
            pixels,
            *starts[:, 0],
            *starts[:, -1],
            opacity=0.66,
            series="Starts",
            data={"x": starts[0], "y": starts[1], "End": ends},
        ),
        points(
            *result.paths,
            size=34,
            colour=colours[result.path_fates],
            only=clock.frames[:, None],
            group=each,
            tip="a run",
        ),
    ]
    if found:
        marks = np.hstack([minimum.places for minimum in result.minima])
        xs, ys = np.array([minimum.places[:, 0] for minimum in result.minima]).T
        layers += [minimum_mark(*marks), labels(xs, ys, names[:found], dx=14, dy=-9, size=15)]
    main = Chart(
        "Basins",
        *square(*window),
        layers,
        alt="A map of starts coloured by the minimum they reach, with some of the runs as dots.",
        true_aspect=True,
        legend={
            f"{names[f]}: {percent(result.share(f))}": colours[f] for f in fates if result.share(f)
        },
    )
    cost = Axis(clock.name, limits=(0, None))
    loss = Chart(
        "Median loss",
        cost,
        Axis("Loss", "symlog"),
        followed(clock, result.median_losses, colour=INK),
        alt="The median loss of the runs against cost, with a dot that follows the player.",
    )
    return Picture(clock, main, [loss])


def explain(result: Basins) -> None:
    words.explain_problem(result.track)
    glossary.prose(
        f"The optimizer runs from every point of a {SIDE} × {SIDE} grid, and each start takes the"
        " colour of the minimum that it reaches. A patch of one colour is that minimum's *basin*."
        " The dots are some of the runs: press play to see them go.\n\n*Elsewhere* means still on"
        f" the way, stalled, or at a minimum other than the {basins.MOST_BASINS} busiest. A start"
        " outside the function's domain counts as diverged. Plain descent has tidy basins. Momentum"
        " carries a run over ridges, which folds the basins into each other."
    )
    words.explain_rules({type(result.optimizer).__name__: result.optimizer})


VIEW = View(
    question="Where does each start end?",
    ask=partial(ask, problem="Himmelblau", solo=True),
    compute=basins.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [basins.run, pattern_search, run_batched],
    presets={
        "Tidy": {"problem": "Himmelblau", "optimizer": "Gradient descent"},
        "Tangled": {"problem": "Himmelblau", "boost": 10.0},
        "Newton's shards": {"problem": "Six-hump camel", "optimizer": "Newton", "steps": 100},
    },
)
