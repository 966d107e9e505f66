"""Helpers that several test modules share."""

import numpy as np

from ppu_core.base.declarations import Choice, Flag, Several
from ppu_core.tables.parse.table import parse_table
from ppu_core.tables.schema.preparing import prepare_labelled


def ends(parameter):
    """The ends of a slider, or every option of a menu."""
    if isinstance(parameter, Several):
        return [(option,) for option in parameter.options]
    if isinstance(parameter, Choice):
        return list(parameter.options)
    if isinstance(parameter, Flag):
        return [False, True]
    return [parameter.low, parameter.high]


def random_members(seed, n_members=7, n_points=20, n_classes=3, concentration=0.7):
    rng = np.random.default_rng(seed)
    return rng.dirichlet(np.full(n_classes, concentration), size=(n_members, n_points))


def labelled_table(frame, target, **roles):
    return prepare_labelled(parse_table(frame), target, **roles)
