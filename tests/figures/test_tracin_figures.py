from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from ppu_core.experiments.studies.tracin import FineTuningTrace, Thresholded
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


def test_the_contour_follows_the_threshold(landscape, traces):
    figure = threshold_maps([Thresholded(landscape, TRAINING)], ["one"], True, None)
    [contour] = traces(figure, line_color=CONTOUR)
    scores = contour.x + 10 * contour.y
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


def test_the_map_before_fine_tuning_comes_first(fine_tuning, grid, data, traces, pixels):
    figure = before_and_after(fine_tuning, grid, data)
    before, after = traces(figure, type="heatmap")
    x, y = pixels(before)
    assert_allclose([before.z, after.z], expit([x - 1.5, y - 13]), rtol=1e-6)
    assert [heading.text for heading in figure.layout.annotations] == [
        "<b>Before</b>",
        "<b>After</b>",
    ]


def test_the_log_loss_map_is_of_the_taught_label_after_fine_tuning(
    fine_tuning, grid, data, traces, pixels
):
    for label, sign in ((1, -1), (0, 1)):
        figure = fine_tuning_maps(replace(fine_tuning, label=label), grid, data)
        loss = traces(figure, type="heatmap")[-1]
        assert_allclose(loss.z, np.log1p(np.exp(sign * (pixels(loss)[1] - 13))), rtol=1e-6)
