import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.stats import sem

from ppu_core import Toy
from ppu_core.experiments.studies.scoreboard.data import Source
from ppu_core.experiments.studies.scoreboard.methods import BENCHMARK_METHODS
from ppu_core.experiments.studies.scoreboard.tasks import ROUNDS, TASKS, Result
from ppu_core.figures.common.scenes import Dots
from ppu_core.figures.common.style import BLUE, GREY
from ppu_core.figures.scoreboard import leaderboard_chart, query_maps, task_curves


def test_the_leaderboard_draws_each_interval_beside_its_method():
    table = pd.DataFrame(
        [[0.9, 0.8, 0.95, True], [0.7, 0.68, 0.74, False], [0.5, 0.4, 0.85, True]],
        index=["flip", "gradnorm", "random"],
        columns=["mean", "low", "high", "leads"],
    )
    figure = leaderboard_chart(table, BENCHMARK_METHODS, "AUROC", "higher")
    for dots, colour, rows in zip(figure.data, (BLUE, GREY), ([0, 2], [1]), strict=True):
        drawn = [dots.x, dots.x - dots.error_x.arrayminus, dots.x + dots.error_x.array]
        assert_allclose(np.transpose(drawn), table.iloc[rows][["mean", "low", "high"]])
        assert (dots.y.tolist(), dots.line.color) == (rows, colour)
    assert figure.layout.yaxis.ticktext[1:] == ("GradNorm", "Random")
    assert figure.layout.yaxis.range == (2.5, -0.5)  # The first row is at the top.


def test_curves_are_means_and_the_best_has_a_standard_error():
    x, runs = np.array([0, 0.2, 0.5]), np.random.default_rng(0).random((2, 4, 3))
    seeds = [
        {"random": Result({}, (x, random)), "flip": Result({}, (x, flip))}
        for random, flip in zip(*runs, strict=True)
    ]
    band, random, flip = task_curves(TASKS["rejection"], seeds, BENCHMARK_METHODS, "flip").data
    assert_allclose([random.y, flip.y], runs.mean(axis=1))
    assert_allclose(band.x, [0, 0.2, 0.5, 0.5, 0.2, 0])
    assert_allclose(band.y, [*(flip.y - sem(runs[1])), *(flip.y + sem(runs[1]))[::-1]])
    assert (random.name, random.line.color) == ("Random", GREY)


def test_initial_rows_are_told_from_queried_rows(layers):
    toy = Toy("moons")
    X, y = toy.sample(60, 0)
    rows = np.random.default_rng(0).permutation(60)[: 3 * ROUNDS]
    results = {"flip": Result({}, queried=rows)}
    [cell] = query_maps(Source(X, y, toy=toy), results, BENCHMARK_METHODS).cells
    [initial], [queried] = (layers(cell, Dots, label=f"{k} rows") for k in ("initial", "queried"))
    assert_allclose(initial.points, X[rows[:3]])
    assert_allclose(queried.points, X[rows[3:]])
    assert initial.colour != queried.colour
    assert_allclose(cell.images[0].values, toy.posterior(cell.grid.points)[:, 1], atol=1e-6)
