import numpy as np
import pytest
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from ppu_core.base.errors import InputError
from ppu_core.base.progress import silent
from ppu_core.data.curves import CurveProblem
from ppu_core.models.regression.networks import gaussian_gradient
from ppu_core.models.regression.regressors import REGRESSORS, regression_bands

POINTS = np.linspace(-6, 6, 61)
QUICK = {"neural_net": {"steps": 16}}


def sample(count, seed=0, repeats=1):
    problem, rng = CurveProblem(), np.random.default_rng(seed)
    x = problem.inputs(count, rng)
    return x, *problem.outputs(x, repeats, rng)


def scikit_learns(kernel, x, y, **options):
    fitted = GaussianProcessRegressor(kernel, **options).fit(x[:, None], y - y.mean())
    mean, total = fitted.predict(POINTS[:, None], return_std=True)
    noise = fitted.kernel_.k2.noise_level
    return mean + y.mean(), np.sqrt(noise), np.sqrt(total**2 - noise)


@pytest.mark.parametrize(("count", "length"), [(20, 0.2), (100, 1.0), (300, 0.4), (60, 5.0)])
def test_the_gaussian_process_is_scikit_learns_at_the_same_settings(count, length):
    x, y = sample(count, seed=count)
    bands = regression_bands("gaussian_process", x, y, POINTS, length_scale=length)
    prior = regression_bands("gaussian_process", x, y, [1e4], length_scale=length)
    kernel = prior.epistemic[0] ** 2 * RBF(length) + WhiteKernel(prior.aleatoric[0] ** 2)
    mean, aleatoric, epistemic = scikit_learns(kernel, x, y, optimizer=None)
    assert bands.mean == pytest.approx(mean, abs=1e-4)
    assert bands.epistemic == pytest.approx(epistemic, abs=1e-4)
    assert bands.aleatoric == pytest.approx(aleatoric)


@pytest.mark.parametrize("seed", range(4))
def test_the_gaussian_process_finds_what_scikit_learns_optimiser_finds(seed):
    x, y = sample(100, seed)
    bands = regression_bands("gaussian_process", x, y, POINTS)
    mean, aleatoric, epistemic = scikit_learns(ConstantKernel() * RBF() + WhiteKernel(), x, y)
    assert bands.aleatoric == pytest.approx(aleatoric, rel=0.02)
    assert bands.epistemic == pytest.approx(epistemic, rel=0.1)
    assert (np.abs(bands.mean - mean) < 0.2 * epistemic).all()


@pytest.mark.parametrize("degree", [0, 1, 5])
def test_the_linear_model_is_numpys_least_squares(degree):
    x, y = sample(40)
    bands = regression_bands("linear", x, y, POINTS, degree=degree)
    weights, covariance = np.polyfit(x, y, degree, cov=True)
    powers = np.vander(POINTS, degree + 1)
    assert bands.mean == pytest.approx(powers @ weights)
    assert bands.epistemic**2 == pytest.approx(np.diag(powers @ covariance @ powers.T))
    assert bands.aleatoric == pytest.approx(np.std(y - np.polyval(weights, x), ddof=degree + 1))


def test_the_networks_gradient_is_autograds():
    values = torch.tensor(np.random.default_rng(0).normal(size=(3, 3, 7)))
    outputs, targets = values[:, :2].clone().requires_grad_(), values[:, 2:]
    deviation = (outputs[:, 1:] / 2).exp()
    loss = -torch.distributions.Normal(outputs[:, :1], deviation).log_prob(targets)
    (loss * deviation.detach()).sum().backward()
    assert torch.allclose(gaussian_gradient(outputs.detach(), targets), outputs.grad)


def test_the_networks_learn_the_curve_and_the_growing_noise():
    problem, places = CurveProblem(), np.array([-3.0, 3.0])
    bands = regression_bands("neural_net", *sample(2000), places)
    assert bands.mean == pytest.approx(problem.mean(places), abs=0.1)
    assert bands.aleatoric == pytest.approx(problem.deviation(places), rel=0.2)


@pytest.mark.parametrize("name", REGRESSORS)
def test_each_sample_of_a_batch_is_fitted_by_itself(name):
    model, (x, first, second) = REGRESSORS[name], sample(50, repeats=2)
    options = model.options(QUICK.get(name))
    both = model.fit(x, np.array([first, 100 + 3 * second]), POINTS, 0, silent, **options)
    alone = regression_bands(name, x, first, POINTS, **options)
    assert both.mean[0] == pytest.approx(alone.mean, abs=1e-3)
    other = model.fit(x, np.array([-first, second]), POINTS, 0, silent, **options)
    assert both.mean[1] == pytest.approx(100 + 3 * other.mean[1], abs=1e-3)
    assert both.total[1] == pytest.approx(3 * other.total[1], rel=1e-3)


@pytest.mark.parametrize("name", REGRESSORS)
def test_a_constant_y_gives_a_flat_curve(name):
    bands = regression_bands(name, [0, 1, 2, 3], [7] * 4, [1.5])
    assert bands.mean == pytest.approx(7, abs=0.05)
    assert bands.total < 0.05


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "tree"}, "must be one of"),
        ({"x": [1, 1, 2, 2]}, "3 different values"),
        ({"y": [1, 2, 3]}, "y has 3"),
        ({"y": [1, 2, 3, np.nan]}, "finite numbers"),
        ({"points": "abc"}, "finite numbers"),
        ({"degree": 3}, "at least 5"),
        ({"units": 3}, "no option"),
        ({"random_state": -1}, "whole number"),
        ({"model": "gaussian_process", "length_scale": 0}, "at least 0.015"),
    ],
)
def test_bad_input_is_named(changes, message):
    usual = {"model": "linear", "x": [0, 1, 2, 3], "y": [0, 2, 1, 3], "points": [1]}
    with pytest.raises(InputError, match=message):
        regression_bands(**usual | changes)
