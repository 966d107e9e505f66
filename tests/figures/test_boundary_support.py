import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.settings import Settings
from ppu_core.figures.common.boundary_support import boundary_support
from ppu_core.figures.common.layers import boundary_lines

GRID = Grid((-5, 5), (-5, 5), 60)
POSTERIOR = Settings({"sampling": "posterior"})
ROWS = np.array([[-4.9, -4.9], [-4.7, -4.7]])


def draws(mean):
    """Smooth random functions around the given log odds."""
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(32, 60, 60)), (0, 2, 2))
    second = expit(mean + (noise / noise.std()).reshape(32, -1))
    return np.stack([1 - second, second], axis=-1)


def vertices(members, X=ROWS, settings=POSTERIOR):
    support = boundary_support(settings, GRID, members, X)
    found = boundary_lines(GRID, members.mean(axis=0), support)
    return found[np.isfinite(found[:, 0])]


def test_a_real_boundary_stays_and_the_noise_beyond_it_goes():
    x, y = GRID.points.T
    members = draws(2 * x * (y < 0))  # Even odds over the whole upper half.
    kept, everything = vertices(members), vertices(members, settings=Settings())
    assert (everything[:, 1] > 1).sum() > 100
    assert not (kept[:, 1] > 1).any()
    assert (kept[:, 1] < -0.5).sum() == (everything[:, 1] < -0.5).sum() > 20


def test_among_the_training_rows_even_a_weak_boundary_stays():
    members = draws(0)
    assert len(vertices(members, GRID.points)) == len(vertices(members, settings=Settings())) > 100


def test_one_member_keeps_its_whole_boundary():
    assert boundary_support(POSTERIOR, GRID, draws(0)[:1], ROWS) is None
