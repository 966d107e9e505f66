from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose

from ppu_core import Settings
from ppu_core.experiments.studies.masking import MaskedSplit
from ppu_core.experiments.studies.titanic import Masking
from ppu_core.figures.common.histograms import histogram_traces
from ppu_core.figures.titanic import masking_histograms


def test_a_histogram_outlines_each_bins_share_and_keeps_outliers_in_the_end_bins():
    scores, edges = np.array([-9, 0.5, 0.7, 2.5, 99]), np.arange(4.0)
    [trace] = histogram_traces({"all": scores}, edges, ["#000000"])
    assert_allclose(trace["x"], [0, 0, 1, 1, 2, 2, 3, 3])
    assert_allclose(trace["y"], [0, 0.6, 0.6, 0, 0, 0.4, 0.4, 0])


def test_each_group_of_passengers_is_counted_in_its_histogram():
    split = MaskedSplit(np.array([0, 2, 4, 5]), np.array([1]), np.array([3, 6]))
    scores = np.array([2.0, 51, 3, 97, 12, 4, 72])
    pipeline = SimpleNamespace(settings=Settings({"percentile": True}))
    figure = masking_histograms([Masking(0, split, scores, pipeline)], 1)
    shares = {
        trace.name: {x: y for x, y in zip(trace.x[1:-1:2], trace.y[1:-1:2], strict=True) if y}
        for trace in figure.data
    }
    assert shares == {
        "training": {0: 0.75, 10: 0.25},
        "held out": {50: 1},
        "masked": {70: 0.5, 95: 0.5},
    }
