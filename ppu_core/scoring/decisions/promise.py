"""What the user asks of the accepted rows."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.wording import percent
from ppu_core.scoring.job import COST, ON_AVERAGE, Job
from ppu_core.scoring.limits import by_class_code, limits_by_class
from ppu_core.tables.schema.labels import Labels


@dataclass(frozen=True)
class Promise:
    """A limit on the error among accepted rows, one on each class's misses, and a confidence.

    A row is missed if it is accepted under a wrong label. `max_missed` has an entry per class,
    which is None if that limit follows `max_error`, and `NO_LIMIT` if there is none.
    """

    max_error: float
    confidence: float
    max_missed: tuple[float | None, ...]

    @classmethod
    def of(cls, job: Job, labels: Labels) -> "Promise":
        """A class that the labels lack is refused."""
        return cls(job.max_error, job.confidence, limits_by_class(job.max_missed, labels))

    @property
    def class_limits(self) -> Floats:
        """The highest share of each class that may be missed."""
        return np.array([self.max_error if limit is None else limit for limit in self.max_missed])

    @property
    def on_average(self) -> bool:
        return self.confidence == ON_AVERAGE

    @property
    def basis(self) -> str:
        """How a sentence about the limits starts."""
        return "On average" if self.on_average else f"With {percent(self.confidence)} confidence"


def class_costs(job: Job, labels: Labels) -> Floats:
    """The cost of missing a row of each class."""
    named = by_class_code(job.costs, labels, "costs")
    return np.array([named.get(code, COST.default) for code in range(len(labels.classes))])
