"""Exact optimisation over the members' convex hull, for all points at once.

Arrays here are (points, members, classes).
"""

from collections.abc import Callable

import numpy as np

from ppu_core.base.arrays import Floats

Derivatives = Callable[[Floats], tuple[Floats, Floats]]
"""Of a separable convex function at (points, classes): its gradient and inverse curvature."""

_GAP = 1e-9
_MAX_STEPS = 100
_PIVOT = 1e-11


def negative_entropy(x: Floats) -> tuple[Floats, Floats]:
    return np.log(x.clip(1e-300)), x


def half_squared_norm(x: Floats) -> tuple[Floats, Floats]:
    return x, np.ones_like(x)


def minimise_over_hull(P: Floats, derivatives: Derivatives) -> Floats:
    """The mixture of members that minimises a convex function, (points, classes).

    A primal-dual interior-point method on the mixture weights, whose Newton system shrinks to
    classes × classes. A point is done when its duality gap proves it within 1e-9 of the optimum.
    """
    n_points, n_members, n_classes = P.shape
    result, active = np.empty((n_points, n_classes)), np.arange(n_points)
    columns = np.ascontiguousarray(P.transpose(0, 2, 1))
    weights, slack = np.full((n_points, n_members), 1 / n_members), None
    centring, diagonal = np.full((n_points, 1), 0.1), np.arange(n_classes)
    for _ in range(_MAX_STEPS):
        result[active] = x = np.einsum("ncm,nm->nc", columns, weights)
        gradient, flatness = derivatives(x)
        prices = np.einsum("ncm,nc->nm", columns, gradient)
        prices -= prices.min(axis=1, keepdims=True)
        gap = np.einsum("nm,nm->n", weights, prices)
        if slack is None:
            slack = prices + 0.3 * gap[:, None]
        if (done := gap < _GAP).any() or not len(active):
            if done.all():
                break
            state = active, columns, weights, slack, centring, prices, flatness
            active, columns, weights, slack, centring, prices, flatness = (a[~done] for a in state)

        target = centring * np.einsum("nm,nm->n", weights, slack)[:, None] / n_members
        wanted_slack, give = target.clip(_GAP / 10 / n_members) / weights, weights / slack
        residual, weighted = wanted_slack - prices, columns * give[:, None]
        system = weighted @ columns.transpose(0, 2, 1)
        system -= flatness[:, :, None] * (flatness / flatness.sum(axis=1, keepdims=True))[:, None]
        system[:, diagonal, diagonal] += flatness
        # Keeps the system solvable where a class has no probability in any member.
        system[:, diagonal, diagonal] = system[:, diagonal, diagonal] * (1 + 1e-15) + 1e-200
        shift = np.linalg.solve(system, weighted @ residual[:, :, None])[:, :, 0]
        weight_step = (residual - np.einsum("ncm,nc->nm", columns, shift)) * give
        slack_step = wanted_slack - slack - weight_step / give

        shrink = -np.minimum((weight_step / weights).min(axis=1), (slack_step / slack).min(axis=1))
        length = 0.99 / shrink.clip(0.99)[:, None]
        weights, slack = weights + length * weight_step, slack + length * slack_step
        weights /= weights.sum(axis=1, keepdims=True)
        centring = ((1 - length) ** 2).clip(0.02, 0.5)
    return result


def game_value(A: Floats) -> Floats:
    """The least, over mixtures of members, of the largest entry; entries lie in [−1, 1].

    With B = A + 2 this is 1 / max{Σu : Bᵀu ≤ 1, u ≥ 0} − 2, found by the simplex method.
    """
    n_points, n_members, n_classes = A.shape
    tableau = np.zeros((n_points, n_classes + 1, n_members + n_classes + 1))
    tableau[:, :-1, :n_members] = A.transpose(0, 2, 1) + 2
    tableau[:, :-1, n_members:-1], tableau[:, :-1, -1] = np.eye(n_classes), 1
    tableau[:, -1, :n_members] = -1
    basis = np.tile(n_members + np.arange(n_classes), (n_points, 1))
    values, active, pivots = np.empty(n_points), np.arange(n_points), 0
    while True:
        done = tableau[:, -1, :-1].min(axis=1) > -_PIVOT
        values[active[done]] = 1 / tableau[done, -1, -1] - 2
        if done.all():
            return values
        tableau, basis, active = tableau[~done], basis[~done], active[~done]
        each, costs, pivots = np.arange(len(active)), tableau[:, -1, :-1], pivots + 1
        # The steepest column is quick. Bland's rule, the first that helps, cannot cycle.
        entering = costs.argmin(axis=1) if pivots < 10 * n_classes else (costs <= -_PIVOT).argmax(1)
        column = tableau[each, :, entering]
        room = np.where(column > _PIVOT, tableau[:, :, -1].clip(0) / column.clip(_PIVOT), np.inf)
        tightest = room[:, :-1] <= room[:, :-1].min(axis=1, keepdims=True) + 1e-14
        leaving = np.where(tightest, basis, n_members + n_classes).argmin(axis=1)
        row = tableau[each, leaving] / column[each, leaving, None]
        tableau -= column[:, :, None] * row[:, None]
        tableau[each, leaving], basis[each, leaving] = row, entering
