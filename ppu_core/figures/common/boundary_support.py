"""Where a change of the leading class is more than the luck of which members were drawn.

Far from its rows, a Gaussian process's draws average to even odds plus sampling noise, and the
leading class changes at random. A real boundary has a clear lead on either side of it.
"""

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter
from scipy.spatial import KDTree

from ppu_core.base.arrays import Bools, Floats, Ints, Scaling
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.settings import Settings

_CLEAR_LEAD = 3.5  # In standard errors. A map has many places at which noise can reach 2 or 3.
_NEAR_DATA = 0.3  # In standard deviations of the features.
_REACH = 0.03  # Of the map's width. Bridges the kinks of a jagged boundary.


def boundary_support(settings: Settings, grid: Grid, members: Floats, X: Floats) -> Bools | None:
    """Where the members' boundary may be drawn, or None for everywhere.

    Only posterior draws fade into noise. Other members can be nearly split over a wide band that
    does hold a boundary, as trees are, and the test would cut gaps in that.
    """
    if settings.sampling.name != "posterior" or len(members) < 2:
        return None
    return _supported(grid, members, X)


def _supported(grid: Grid, members: Floats, X: Floats) -> Bools:
    """Whether a boundary may be drawn at each grid point.

    `members` has shape (members, points, classes). Beside the training rows `X` a boundary is
    always drawn, since even a weak one there is what the model made of them.
    """
    ranked = np.argsort(members.mean(axis=0), axis=1)
    points, leader = np.arange(len(ranked)), ranked[:, -1]
    lead = members[:, points, leader] - members[:, points, ranked[:, -2]]
    clear = lead.mean(axis=0) * np.sqrt(len(lead)) > _CLEAR_LEAD * lead.std(axis=0, ddof=1)

    leaders, clears = leader.reshape(grid.resolution, -1), clear.reshape(grid.resolution, -1)
    found = _clear_changes(leaders, clears) | _clear_changes(leaders.T, clears.T).T
    supported = maximum_filter(found, 1 + 2 * max(1, round(_REACH * grid.resolution))).ravel()

    spread = Scaling.of(X).scale
    doubtful = ~supported & (maximum_filter(leaders, 3) != minimum_filter(leaders, 3)).ravel()
    distance, _ = KDTree(X / spread).query(
        grid.points[doubtful] / spread, distance_upper_bound=_NEAR_DATA
    )
    supported[doubtful] = np.isfinite(distance)
    return supported


def _clear_changes(leaders: Ints, clear: Bools) -> Bools:
    """Along each row, the changes of leader between two runs that each hold a clear lead."""
    starts = np.ones(leaders.shape, bool)
    starts[:, 1:] = leaders[:, 1:] != leaders[:, :-1]
    runs = starts.cumsum().reshape(leaders.shape) - 1
    holds = np.bincount(runs.ravel(), clear.ravel()) > 0
    changes = starts & holds[runs] & holds[runs - 1]
    changes[:, 0] = False
    return changes
