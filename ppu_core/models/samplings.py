"""The declared sources of members: the ways in which an ensemble's members come to differ."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from ppu_core.base.declarations import Declaration, by_name
from ppu_core.base.errors import InputError
from ppu_core.models.classical.posterior_draws import draw_from_posterior
from ppu_core.models.members import Members
from ppu_core.models.neural.dropout import DROPOUT_RATE, fit_dropout, mask_module
from ppu_core.models.neural.laplace import fit_laplace, laplace_of_module
from ppu_core.models.resamples import Resamples, fresh_samples, resample


@dataclass(frozen=True, kw_only=True)
class Sampling(Declaration):
    """`draw(X, y, classes, seeds, weights=)` says which rows each member gets.

    If it `needs_generator`, it is `draw(generator, n_rows, random_state, seeds)` instead.
    Members are retrainings of any classifier, unless `fits` is given. That is for members that
    come from a single fit, such as dropout masks. It maps the name of each classifier that the
    source works with to a function that stands in for that classifier's `fit`.
    `of_module(resamples, progress, module=, device=)` does the same for a trained torch module.
    """

    draw: Callable[..., Resamples] = resample
    needs_generator: bool = False
    fits: Mapping[str, Callable[..., Members]] | None = None
    of_module: Callable[..., Members] | None = None

    def works_with(self, classifier: str) -> bool:
        """Whether it can make members of the declared classifier of that name."""
        return self.fits is None or classifier in self.fits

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
SEED = Sampling(
    name="seed",
    label="Deep ensemble (seed only)",
    explanation="All members train on the same rows, each from its own random seed.",
)
POSTERIOR = Sampling(
    name="posterior",
    label="Gaussian process posterior",
    explanation="One Gaussian process is fitted, and each member is a function drawn from it.",
    fits={"gaussian_process": draw_from_posterior},
)
SAMPLINGS = by_name(
    BOOTSTRAP,
    FRESH,
    SEED,
    Sampling(
        name="dropout",
        label="MC dropout",
        explanation="One network is trained with dropout, and each member leaves other units out.",
        parameters=(DROPOUT_RATE,),
        fits={"neural_net": fit_dropout},
        of_module=mask_module,
    ),
    Sampling(
        name="laplace",
        label="Last-layer Laplace",
        explanation="One network is trained, and each member draws its last layer from a Gaussian.",
        fits={"neural_net": fit_laplace},
        of_module=laplace_of_module,
    ),
    POSTERIOR,
)
