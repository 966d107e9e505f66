"""Which panels a comparison has, and that each holds what its heading says."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ppu_core as ppu
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.compare import CompareRequest, run_comparison
from ppu_core.experiments.studies.sensitivity import SensitivityRequest

SMALL = ppu.Settings({"n_members": 4, "n_samples": 60, "resolution": 12, "problem": "moons"})
X, Y = ppu.Toy("moons").sample(60, 0)
SCORES = ("uncertainty",)


def test_each_source_is_drawn_with_the_classifier_that_its_heading_names():
    sources = {"bootstrap": "knn", "laplace": "neural_net", "posterior": "gaussian_process"}
    request = CompareRequest(SMALL | {"classifier": "knn"}, "sampling", tuple(sources), rows=SCORES)
    models = [panel.model for panel in request.panels]
    assert models == ["Nearest neighbours", "Neural network", "Gaussian process"]
    maps = run_comparison(request, StageCache()).maps
    for (source, classifier), shown in zip(sources.items(), maps, strict=True):
        ensemble = ppu.Ensemble(classifier, 4, sampling=source, random_state=0).fit(X, Y)
        assert_allclose(shown.scores, ppu.bregman(ensemble.member_proba(shown.grid.points)))


@pytest.mark.parametrize(
    ("down", "rows", "exists"),
    [
        ("sampling", ("seed", "dropout", "posterior"), [[1, 1, 1], [0, 0, 1], [0, 1, 0]]),
        ("method", ("flip", "gradnorm_all", "tracin"), [[1, 1, 1], [0, 0, 1], [0, 0, 1]]),
    ],
)
def test_no_classifier_stands_in_for_another(down, rows, exists):
    columns = ("knn", "gaussian_process", "neural_net")
    table = CompareRequest(SMALL, "classifier", columns, down, rows).table
    assert [[not panel.missing for panel in row] for row in table] == exists


def test_a_table_with_no_possible_panel_is_refused():
    request = CompareRequest(SMALL, "classifier", ("knn",), "sampling", ("dropout",))
    with pytest.raises(ppu.InputError, match="MC dropout needs “Neural network”"):
        run_comparison(request, StageCache())


def test_headings_name_an_automatic_source_and_the_part_of_a_measure():
    settings = SMALL | {"second_order.part": "total"}
    columns = ("knn", "gaussian_process")
    knn, gp = CompareRequest(settings, "classifier", columns, "method", ("second_order",)).panels
    assert (knn.model, gp.model) == ("Bootstrap of one sample", "Gaussian process posterior")
    assert gp.labels == ("Gaussian process", "Predictive entropy (total)")


def test_the_probability_map_beside_gradnorm_is_of_the_network_that_it_examines():
    request = CompareRequest(SMALL, "method", ("gradnorm",), "problem", ("moons",), with_data=True)
    data, probability, score = run_comparison(request, StageCache()).maps
    network = ppu.NeuralNet(random_state=0).fit(X, Y)
    assert data.proba is None
    assert np.array_equal(data.data.X, X)
    assert_allclose(probability.proba, network.predict_proba(score.grid.points))
    assert_allclose(score.scores, ppu.gradnorm(network, score.grid.points))


LAYERS, NOISE = {"gradnorm.layers": ["last", "all"]}, {"moons.noise": [0.1, 0.2]}


@pytest.mark.parametrize(
    ("axes", "kinds"),
    [
        (LAYERS | NOISE, "dpuu dpuu"),
        (NOISE | LAYERS, "dd pp uu uu"),
        (NOISE | {"n_samples": [20, 30]}, "dd pp uu dd pp uu"),
    ],
)
def test_maps_that_share_data_and_a_model_get_them_once(axes, kinds):
    sweep = ppu.Sweep(SMALL | {"method": "gradnorm"}, axes)
    table = SensitivityRequest(sweep, with_data=True).table
    assert " ".join("".join(panel.kind[0] for panel in row) for row in table) == kinds
