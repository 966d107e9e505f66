"""Conformal sets: shortlists of classes that hold the true one at a chosen rate.

A class is listed if its probability reaches a cut-off, which is a low quantile of the
probabilities that held-out rows got for their own class (Sadinle, Lei and Wasserman, 2019).
"""

import numpy as np

from ppu_core.base.arrays import Floats, Ints


def conformal_cutoff(true_proba: Floats, miscoverage: float) -> float:
    """A new row's probability of its own class falls below this at that rate, at most.

    It is 0 if the rows are too few to leave anything out.
    """
    rank = int(np.floor((len(true_proba) + 1) * miscoverage + 1e-9))
    return float(np.partition(true_proba, rank - 1)[rank - 1]) if rank else 0.0


def class_cutoffs(proba: Floats, y: Ints, miscoverage: Floats) -> Floats:
    """A cut-off per class, each from that class's held-out rows and at its own rate."""
    return np.array([conformal_cutoff(proba[y == c, c], m) for c, m in enumerate(miscoverage)])
