"""The declared sources of members: the ways in which an ensemble's members come to differ."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from ppu_core.base.declarations import Declaration, by_name, menu
from ppu_core.base.errors import InputError
from ppu_core.models.members import Members
from ppu_core.models.resamples import Resamples, fresh_samples, resample


@dataclass(frozen=True, kw_only=True)
class Sampling(Declaration):
    """`draw(X, y, classes, seeds, weights=)` says which rows each member gets.

    If it `needs_generator`, it is `draw(generator, n_rows, random_state, seeds)` instead.
    Members are retrainings of any classifier, unless `fits` is given. That is for members that
    come from a single fit, such as dropout masks. It maps the name of each classifier that the
    source works with to a function that stands in for that classifier's `fit`.
    """

    draw: Callable[..., Resamples] = resample
    needs_generator: bool = False
    fits: Mapping[str, Callable[..., Members]] | None = None

    def fit_for(
        self, classifier: str | None, retrain: Callable[..., Members]
    ) -> Callable[..., Members]:
        """The function that makes the members, given the one that retrains the classifier."""
        if self.fits is None:
            return retrain
        if classifier is None or classifier not in self.fits:
            raise InputError(
                f"sampling={self.name!r} needs the classifier {' or '.join(self.fits)}."
            )
        return self.fits[classifier]


BOOTSTRAP = Sampling(
    name="bootstrap",
    label="Bootstrap of one sample",
    explanation="Each member trains on rows drawn from the sample, with replacement.",
    draw=partial(resample, bootstrap=True),
)
FRESH = Sampling(
    name="fresh",
    label="A fresh sample each",
    explanation="Each member trains on a new sample from the generator.",
    draw=fresh_samples,
    needs_generator=True,
)
SAMPLINGS = by_name(
    BOOTSTRAP,
    FRESH,
    Sampling(
        name="seed",
        label="Seed only",
        explanation="All members train on the same rows, each from its own random seed.",
    ),
)
SAMPLING = menu("sampling", "Members differ by", BOOTSTRAP.name, SAMPLINGS)
