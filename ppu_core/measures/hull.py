"""Exact optimisation over the members' convex hull, for all points at once.

Arrays here are (points, members, classes).
"""

from collections.abc import Callable

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.measures.probabilities import TINY

Derivatives = Callable[[Floats], tuple[Floats, Floats]]
"""Of a separable convex function at (points, classes): its gradient and inverse curvature."""

_DUALITY_GAP = 1e-9
_MAX_STEPS = 100
_INITIAL_CENTRING, _MIN_CENTRING, _MAX_CENTRING = 0.1, 0.02, 0.5
_INITIAL_SLACK = 0.3  # As a share of the first duality gap.
_MIN_BARRIER = _DUALITY_GAP / 10  # A lower one would only make the Newton system ill-conditioned.
_STEP_TO_BOUNDARY = 0.99  # Weights and slacks must stay above zero.
_RELATIVE_JITTER, _ABSOLUTE_JITTER = 1e-15, 1e-200

_MIN_PIVOT = 1e-11
_RATIO_TIE = 1e-14
_STEEPEST_PIVOTS_PER_CLASS = 10


def negative_entropy(x: Floats) -> tuple[Floats, Floats]:
    return np.log(x.clip(TINY)), x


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
    centring, diagonal = np.full((n_points, 1), _INITIAL_CENTRING), np.arange(n_classes)
    for _ in range(_MAX_STEPS):
        result[active] = x = np.einsum("ncm,nm->nc", columns, weights)
        gradient, inverse_curvature = derivatives(x)
        reduced_costs = np.einsum("ncm,nc->nm", columns, gradient)
        reduced_costs -= reduced_costs.min(axis=1, keepdims=True)
        gap = np.einsum("nm,nm->n", weights, reduced_costs)
        if slack is None:
            slack = reduced_costs + _INITIAL_SLACK * gap[:, None]
        if (done := gap < _DUALITY_GAP).any() or not len(active):
            if done.all():
                break
            state = active, columns, weights, slack, centring
            active, columns, weights, slack, centring = (array[~done] for array in state)
            reduced_costs, inverse_curvature = reduced_costs[~done], inverse_curvature[~done]

        target = centring * np.einsum("nm,nm->n", weights, slack)[:, None] / n_members
        target_slack = target.clip(_MIN_BARRIER / n_members) / weights
        scaling = weights / slack
        residual, weighted = target_slack - reduced_costs, columns * scaling[:, None]
        system = weighted @ columns.transpose(0, 2, 1)
        shares = inverse_curvature / inverse_curvature.sum(axis=1, keepdims=True)
        system -= inverse_curvature[:, :, None] * shares[:, None]
        system[:, diagonal, diagonal] += inverse_curvature
        # Keeps the system solvable where a class has no probability in any member.
        system[:, diagonal, diagonal] *= 1 + _RELATIVE_JITTER
        system[:, diagonal, diagonal] += _ABSOLUTE_JITTER
        shift = np.linalg.solve(system, weighted @ residual[:, :, None])[:, :, 0]
        weight_step = (residual - np.einsum("ncm,nc->nm", columns, shift)) * scaling
        slack_step = target_slack - slack - weight_step / scaling

        shrink = -np.minimum((weight_step / weights).min(axis=1), (slack_step / slack).min(axis=1))
        length = _STEP_TO_BOUNDARY / shrink.clip(_STEP_TO_BOUNDARY)[:, None]
        weights, slack = weights + length * weight_step, slack + length * slack_step
        weights /= weights.sum(axis=1, keepdims=True)
        centring = ((1 - length) ** 2).clip(_MIN_CENTRING, _MAX_CENTRING)
    return result


def game_value(A: Floats) -> Floats:
    """The minimum, over mixtures of members, of the largest entry; entries lie in [−1, 1].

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
        done = tableau[:, -1, :-1].min(axis=1) > -_MIN_PIVOT
        values[active[done]] = 1 / tableau[done, -1, -1] - 2
        if done.all():
            return values
        tableau, basis, active = tableau[~done], basis[~done], active[~done]
        each, costs, pivots = np.arange(len(active)), tableau[:, -1, :-1], pivots + 1
        # The steepest column is quick. Bland's rule, the first that helps, cannot cycle.
        steepest = pivots < _STEEPEST_PIVOTS_PER_CLASS * n_classes
        entering = costs.argmin(axis=1) if steepest else (costs <= -_MIN_PIVOT).argmax(1)
        column = tableau[each, :, entering]
        ratios = np.where(
            column > _MIN_PIVOT, tableau[:, :, -1].clip(0) / column.clip(_MIN_PIVOT), np.inf
        )
        tightest = ratios[:, :-1] <= ratios[:, :-1].min(axis=1, keepdims=True) + _RATIO_TIE
        leaving = np.where(tightest, basis, n_members + n_classes).argmin(axis=1)
        row = tableau[each, leaving] / column[each, leaving, None]
        tableau -= column[:, :, None] * row[:, None]
        tableau[each, leaving], basis[each, leaving] = row, entering
