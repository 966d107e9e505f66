from dataclasses import replace

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ppu_core import Settings, Sweep
from ppu_core.figures.sensitivity import sweep_curves, sweep_film, sweep_table

SIZES = [50, 300, 100]  # In neither numerical nor alphabetical order.
SUMMARIES = ["mean_score", "accuracy", "log_loss", "error_auroc", "agreement"]


def test_the_band_spans_the_seeds_and_the_curve_is_their_mean(traces):
    runs = pd.DataFrame(
        {"n_samples": str(size)} | {name: size + noise + at for at, name in enumerate(SUMMARIES)}
        for noise in (1, 0, 8)
        for size in SIZES
    )
    figure = sweep_curves(Sweep(Settings(), {"n_samples": SIZES}), runs)
    bands, means = traces(figure, fill="toself"), traces(figure, mode="lines+markers")
    assert len(bands) == len(SUMMARIES)
    for at, (band, mean) in enumerate(zip(bands, means, strict=True)):
        assert_allclose(band.x, [0, 1, 2, 2, 1, 0])
        assert_allclose(band.y - at, [50, 300, 100, 108, 308, 58])
        assert_allclose(mean.y - at, [53, 303, 103])
    assert figure.layout.xaxis.ticktext == ("50", "300", "100")
    [chance] = traces(figure, name="chance")
    assert (chance.y.tolist(), chance.yaxis) == ([0.5] * 3, means[3].yaxis)


def test_the_table_has_the_first_parameter_across_and_the_second_down():
    runs = pd.DataFrame(
        {"n_samples": str(size), "n_members": str(members), "accuracy": size + members + noise}
        for noise in (-1, -1, 2)
        for members in (8, 4)
        for size in SIZES
    )
    sweep = Sweep(Settings(), {"n_samples": SIZES, "n_members": [8, 4]})
    figure = sweep_table(sweep, runs, "accuracy")
    assert_allclose(figure.data[0].z, [[58, 308, 108], [54, 304, 104]])
    assert figure.layout.xaxis.ticktext == ("50", "300", "100")
    assert figure.layout.yaxis.ticktext == ("8", "4")


def test_each_step_of_the_animation_shows_its_map_on_one_scale(landscape):
    maps = [landscape, replace(landscape, scores=2 * landscape.scores)]
    for factor, scene in zip((1, 2), sweep_film(maps, ["1", "2"]), strict=True):
        [cell] = scene.cells
        assert cell.heading == str(factor)
        assert_allclose(cell.images[0].values, factor * cell.grid.points @ [1, 10], rtol=1e-6)
        assert cell.images[0].scale.high == 368


@pytest.mark.parametrize(
    ("key", "values", "is_marked"),
    [
        ("circular.noise", [0.1, 0.2, 0.3], False),
        ("circular.noise", [0.1, 0.2, 0.9], True),
        ("n_samples", [50, 500], False),
        ("classifier", ["knn", "svm", "logistic"], False),
    ],
)
def test_an_axis_says_when_it_is_not_to_scale(key, values, is_marked):
    runs = pd.DataFrame({key: str(value)} | dict.fromkeys(SUMMARIES, 1.0) for value in values)
    figure = sweep_curves(Sweep(Settings(), {key: values}), runs)
    assert ("not to scale" in figure.to_json()) == is_marked
