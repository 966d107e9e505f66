import numpy as np
import pytest
from scipy.special import softmax

from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common.histograms import histogram_traces, shared_bins
from ppu_core.figures.common.layers import MAX_POINTS_DRAWN, boundary_lines, point_layers
from ppu_core.figures.common.style import plain

GRID = Grid((-2, 2), (-1, 3), 81)


def test_three_classes_draw_each_edge_once():
    x, y = GRID.points.T
    proba = softmax(np.column_stack([y - 1, x, -x]), axis=1)
    lines = boundary_lines(GRID, proba)
    # Two diagonals up from (0, 1), and one edge straight down from it.
    length = np.nansum(np.linalg.norm(np.diff(lines, axis=0), axis=1))
    assert length == pytest.approx(4 * np.sqrt(2) + 2, abs=0.2)


def test_histograms_keep_every_score_even_when_all_are_equal():
    for scores in (np.zeros(9), np.append(np.arange(500.0), 1e9)):
        [trace] = histogram_traces({"all": scores}, shared_bins(scores), ["#000000"])
        assert trace["y"].sum() / 2 == pytest.approx(1)


def test_labels_cannot_become_markup():
    assert not set(plain('<a href="x">$x$ %{y}</a>')) & set("<>$%")


def test_of_a_large_sample_the_last_rows_are_drawn_since_edits_add_theirs_last():
    X = np.random.default_rng(0).uniform(-1, 2, (MAX_POINTS_DRAWN + 50, 2))
    [dots] = point_layers(Dataset(X, np.zeros(len(X), int), ("only",)))
    assert np.array_equal(dots.points, X[50:])
