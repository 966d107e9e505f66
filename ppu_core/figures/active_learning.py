"""An active-learning loop as a scene for each round: the map, and the accuracy so far."""

from ppu_core.base.wording import percent, share_text
from ppu_core.experiments.studies.course.active_learning import N_RUNS, STRATEGY, Loop, Round
from ppu_core.experiments.studies.scoreboard.methods import RANDOM
from ppu_core.figures.common import layers
from ppu_core.figures.common.boundary_support import boundary_support
from ppu_core.figures.common.plots import band, line, plot, points
from ppu_core.figures.common.scenes import Axis, Cell, Dots, Layer, Scene
from ppu_core.figures.common.style import GREY, INK, PAPER, PURPLE, faded

_SIDE, _LABELLED_SIZE = 370, 1.3
_POOL_RADIUS, _QUERY_RADIUS, _MEAN_RADIUS = 0.005, 0.022, 0.012
_USUAL_LOWEST_TENTH = 5


def loop_scenes(loop: Loop) -> list[Scene]:
    names = loop.request.source.dataset(loop.pool).axis_names
    return [
        Scene([_map(loop, turn, number), _curves(loop, number)], 2, _SIDE, names)
        for number, turn in enumerate(loop.rounds, 1)
    ]


def _map(loop: Loop, turn: Round, number: int) -> Cell:
    source = loop.request.source
    data, queried = source.dataset(turn.labelled, loop.pool), source.X[turn.queried]
    support = boundary_support(loop.settings, loop.grid, turn.members, data.X)
    drawn = [
        *layers.probability_layers(turn.proba, data.class_names),
        Dots(source.X[loop.pool], faded(GREY, 0.6), _POOL_RADIUS, "no label"),
        *layers.boundary_layers(loop.grid, turn.proba, width=2, support=support),
        *layers.point_layers(data, _LABELLED_SIZE, rims=True),
        Dots(queried, INK, _QUERY_RADIUS, "asked for next" * bool(len(queried))),
        Dots(queried, PAPER, _QUERY_RADIUS / 3),
    ]
    heading = f"Round {number} of {len(loop.rounds)}: {len(turn.labelled)} labels"
    readouts = layers.probability_readouts(turn.proba, data.class_names)
    return Cell(heading, loop.grid, drawn, readouts, "The first run")


def _curves(loop: Loop, n_rounds: int) -> Cell:
    """Only the rounds so far, so that the first scene does not give the end away."""
    sizes, drawn, reached = loop.sizes[:n_rounds], list[Layer](), []
    colours = {loop.request.strategy: PURPLE} | {RANDOM: GREY}
    for strategy, colour in colours.items():
        runs, title = loop.accuracy(strategy)[:, :n_rounds], STRATEGY.show(strategy)
        label = title[0].lower() + title[1:]
        mean, error = runs.mean(axis=0), runs.std(axis=0, ddof=1) / len(runs) ** 0.5
        drawn += [
            band(sizes, mean - error, mean + error, colour),
            line(sizes, mean, colour, label, 3),
            Dots(points(sizes, mean), colour, _MEAN_RADIUS),
        ]
        reached.append(f"{share_text(mean[-1], 0)} {label}")
    ticks = tuple((size, str(size)) for size in loop.sizes)
    across = Axis("labels", (0, loop.sizes[0] + loop.sizes[-1]), ticks)
    # With many classes, accuracy can start below one half.
    worst = min(loop.accuracy(strategy).mean(axis=0).min() for strategy in colours)
    shares = [tenth / 10 for tenth in range(min(_USUAL_LOWEST_TENTH, int(10 * worst)), 11)]
    up = Axis("accuracy", (shares[0] - 0.05, 1.02), tuple((one, percent(one)) for one in shares))
    return plot(f"Mean accuracy of {N_RUNS} runs", across, up, drawn, ", ".join(reached))
