from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from ppu_core.experiments.studies.tracin import (
    FineTuningTrace,
    Thresholded,
    ThresholdMaps,
    TracedPoint,
    TracInRequest,
)
from ppu_core.figures.common.scenes import Lines
from ppu_core.figures.common.style import CONTOUR
from ppu_core.figures.tracin import (
    before_and_after,
    fine_tuning_maps,
    loss_curves,
    threshold_histograms,
    threshold_maps,
)

TRAINING = np.arange(100.0, 160)
THRESHOLD = 149.5  # The mean of the 20 highest.


@pytest.fixture
def fine_tuning(landscape):
    losses = {"the point": [3, 2, 1], "the batch": np.nan, "the training set": [0.1, 0.2, 0.4]}
    return FineTuningTrace((1, 17), 1, pd.DataFrame(losses), landscape.proba, landscape.truth)


def test_the_contour_follows_the_threshold(landscape, layers):
    panels = (Thresholded(landscape, TRAINING),)
    [cell] = threshold_maps(ThresholdMaps(TracInRequest(landscape.settings), panels, None)).cells
    [contour] = layers(cell, Lines, colour=CONTOUR)
    scores = contour.vertices @ [1, 10]
    assert_allclose([np.nanmin(scores), np.nanmax(scores)], THRESHOLD, rtol=1e-6)


def test_the_histograms_count_the_grid_and_the_training_rows(landscape, traces):
    figure = threshold_histograms([Thresholded(landscape, TRAINING)])
    for name, scores in (("grid", landscape.scores), ("training rows", TRAINING)):
        [outline] = traces(figure, name=name)
        share_below = [(scores < edge).mean() for edge in outline.x[2:-2:2]]
        assert_allclose(np.cumsum(outline.y[1:-1:2]), [*share_below, 1])
    assert traces(figure, name="threshold")[0].x.tolist() == [THRESHOLD] * 2


def test_losses_are_drawn_by_step_and_a_missing_one_is_left_out(fine_tuning):
    drawn = {t.name: (t.x.tolist(), t.y.tolist()) for t in loss_curves(fine_tuning).data}
    assert drawn == {
        "the point": ([0, 1, 2], [3, 2, 1]),
        "the training set": ([0, 1, 2], [0.1, 0.2, 0.4]),
    }


def test_the_map_before_fine_tuning_comes_first(fine_tuning, grid, data):
    cells = before_and_after(TracedPoint(SimpleNamespace(grid=grid, data=data), fine_tuning)).cells
    x, y = grid.points.T
    assert_allclose([cell.images[0].values for cell in cells], expit([x - 1.5, y - 13]), rtol=1e-6)
    assert [cell.heading for cell in cells] == ["Before", "After"]


def test_the_log_loss_map_is_of_the_taught_label_after_fine_tuning(fine_tuning, grid, data):
    request, y = SimpleNamespace(grid=grid, data=data), grid.points[:, 1]
    for label, sign in ((1, -1), (0, 1)):
        scene = fine_tuning_maps(TracedPoint(request, replace(fine_tuning, label=label)))
        [loss] = scene.cells[-1].images
        assert_allclose(loss.values, np.log1p(np.exp(sign * (y - 13))), rtol=1e-6)
