"""Stored decisions whose long-run rates are known."""

import numpy as np
import pandas as pd


def decided_batch(
    rng: np.random.Generator,
    error: float,
    n_accepted: int = 1000,
    n_reviewed: int = 0,
    n_classes: int = 2,
    labelled: tuple[float, float] = (1, 1),
) -> pd.DataFrame:
    """Classes are equally likely. `labelled` is the chance of a label if accepted, and if not."""
    size = n_accepted + n_reviewed
    accepted, truth = np.arange(size) < n_accepted, rng.integers(n_classes, size=size)
    wrong = rng.random(size) < np.where(accepted, error, 0.4)
    predicted = (truth + wrong * rng.integers(1, n_classes, size)) % n_classes
    names = np.array([f"c{code}" for code in range(n_classes)])
    return pd.DataFrame(
        {
            "y": np.where(rng.random(size) < np.where(accepted, *labelled), names[truth], ""),
            "ppu_prediction": names[predicted],
            "ppu_decision": np.where(accepted, "accept", "review"),
        }
    )
