"""Evenly spaced probability distributions."""

import numpy as np

from ppu_core.base.arrays import Floats


def simplex_lattice(n_classes: int, steps: int) -> Floats:
    """Every distribution whose probabilities are multiples of 1 / steps."""
    heads = np.indices([steps + 1] * (n_classes - 1)).reshape(n_classes - 1, -1).T
    heads = heads[heads.sum(axis=1) <= steps]
    return np.column_stack([heads, steps - heads.sum(axis=1)]) / steps
