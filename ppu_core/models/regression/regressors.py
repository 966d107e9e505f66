"""The declared regression models."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import AUTO, Declaration, Number, by_name, look_up, menu
from ppu_core.base.errors import InputError
from ppu_core.base.progress import silent
from ppu_core.base.streams import MAX_SEED
from ppu_core.models.regression.bands import Bands
from ppu_core.models.regression.gaussian_process import gaussian_process_bands
from ppu_core.models.regression.linear import linear_bands
from ppu_core.models.regression.networks import network_bands

MIN_INPUTS = 3


@dataclass(frozen=True, kw_only=True)
class Regressor(Declaration):
    """`fit(x, Y, points, seed, progress, **options)` fits each row of Y on the same x.

    `refits` is how many samples a page can afford to fit at once. If that `is_slow`, a preview
    does without them.
    """

    fit: Callable[..., Bands]
    refits: int
    is_slow: bool = False


DEGREE = Number(
    "degree", "Degree", 1, 1, 9, minimum=0, help="The highest power of x. 1 is a straight line."
)
LENGTH_SCALE = Number.at(
    "length_scale",
    "Length scale",
    AUTO,
    *(0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0),
    help="How far along x the curve is expected to stay alike. Auto fits it to the data.",
)
NETWORKS = Number.at(
    "networks", "Networks", 8, *(2, 4, 8, 16), minimum=2, help="How many networks are trained."
)
UNITS = Number.at("units", "Units per layer", 24, *(4, 8, 16, 24, 32), help="There are two layers.")
STEPS = Number.at("steps", "Training steps", 400, *(40, 80, 160, 240, 400, 600, 800))
_SEED = Number("random_state", "Seed", 0, 0, MAX_SEED, minimum=0, maximum=MAX_SEED)

REGRESSORS = by_name(
    Regressor(
        name="linear",
        label="Linear model",
        explanation="It assumes that the noise is the same everywhere, and that the true curve is "
        "a polynomial of its degree. Its epistemic band allows for no other shape.",
        formula=r"s_a^2 = \frac{\sum_i (y_i - m(x_i))^2}{n - p},\quad "
        r"s_e^2 = s_a^2\, \phi^\top (\Phi^\top \Phi)^{-1} \phi",
        parameters=(DEGREE,),
        fit=linear_bands,
        refits=99,
    ),
    Regressor(
        name="gaussian_process",
        label="Gaussian process",
        explanation="It assumes that the noise is the same everywhere, and that the true curve is "
        "as smooth in the gap as among the data.",
        formula=r"s_a^2 = \text{fitted noise},\quad "
        r"s_e^2 = k(x, x) - k_x^\top (K + s_a^2 I)^{-1} k_x",
        parameters=(LENGTH_SCALE,),
        fit=gaussian_process_bands,
        refits=99,
    ),
    Regressor(
        name="neural_net",
        label="Neural networks",
        explanation="Each network learns a curve and a noise level for every x, from its own "
        "resample of the data. The epistemic band shows only how far their curves differ.",
        formula=r"s_a^2 = \text{mean}_j\, \sigma_j^2(x),\quad s_e^2 = \text{var}_j\, \mu_j(x)",
        parameters=(NETWORKS, UNITS, STEPS),
        fit=network_bands,
        refits=19,
        is_slow=True,
    ),
)
MODEL = menu("model", "Model", "gaussian_process", REGRESSORS)


def regression_bands(
    model: str, x: ArrayLike, y: ArrayLike, points: ArrayLike, random_state: int = 0, **options: Any
) -> Bands:
    """Fit a curve to one input, and split its uncertainty into aleatoric and epistemic.

    Parameters
    ----------
    model : {"linear", "gaussian_process", "neural_net"}
        Least squares, a Gaussian process, or networks that predict a mean and a variance.
    x, y : array-like of shape (rows,)
        The training data, with at least three different values of x.
    points : array-like of shape (points,)
        The values of x at which to predict.
    random_state : int, default=0
        The networks' seed. The other models draw nothing.
    **options
        `degree` (1) for "linear". `length_scale` ("auto") for "gaussian_process", in the units
        of x. `networks` (8), `units` (24) and `steps` (400) for "neural_net".

    Returns
    -------
    Bands
        Its `mean` is the curve, and its `aleatoric`, `epistemic` and `total` are standard
        deviations. Each has shape (points,).

    Raises
    ------
    InputError
        If the model or an option is unknown, or the data are not lists of finite numbers.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> bands = ppu.regression_bands("linear", [0, 1, 2, 3], [0, 2, 1, 3], points=[1.5, 10])
    >>> bands.mean.round(2), bands.aleatoric.round(2), bands.epistemic.round(2)
    (array([1.5, 8.3]), array([0.95, 0.95]), array([0.47, 3.64]))
    """
    regressor = look_up("model", model, REGRESSORS)
    inputs, outputs, places = _numbers("x", x), _numbers("y", y), _numbers("points", points)
    if len(inputs) != len(outputs):
        raise InputError(f"x has {len(inputs)} values, but y has {len(outputs)}.")
    if len(np.unique(inputs)) < MIN_INPUTS:
        raise InputError(f"x needs at least {MIN_INPUTS} different values.")
    seed, chosen = _SEED.check(random_state), regressor.options(options)
    return regressor.fit(inputs, outputs[None], places, seed, silent, **chosen).of_sample(0)


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    numbers = numbers[:, 0] if numbers.shape[1:] == (1,) else numbers  # scikit-learn's shape.
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise InputError(f"{name} must be a flat list of finite numbers.")
    return numbers
