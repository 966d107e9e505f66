"""Another model's predictions."""

from dataclasses import dataclass
from typing import Any

from ppu_core.base.arrays import Floats, Ints


@dataclass(frozen=True)
class ExternalPredictions:
    """Class codes per row and, if the model gave them, probabilities (rows, classes)."""

    predicted: Ints
    proba: Floats | None

    def __getitem__(self, rows: Any) -> "ExternalPredictions":
        return ExternalPredictions(
            self.predicted[rows], None if self.proba is None else self.proba[rows]
        )
