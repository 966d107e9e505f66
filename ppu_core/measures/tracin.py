"""TracIn: how much a network learns when it is fine-tuned on a point with each possible label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from ppu_core.base.arrays import Floats, Ints, as_array, as_floats, as_generator
from ppu_core.base.declarations import Choice, Flag, Number, check_options
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, nth_of, portion, silent
from ppu_core.measures.evaluation.ranks import auroc
from ppu_core.models.neural.copies import Copies, copies_of, training_columns
from ppu_core.models.neural.optimizers import OPTIMIZERS


def _not_automatic(context: Mapping[str, Any]) -> bool:
    return not context["automatic"]


TRACIN_PARAMETERS = (
    Flag("automatic", "Automatic", False, help="Choose the next three from the training rows."),
    Number.at(
        "iterations",
        "Iterations",
        3,
        *(1, 2, 3, 5, 7, 10, 15, 25, 50, 75),
        minimum=0,
        applies=_not_automatic,
        help="Optimiser steps of fine-tuning.",
    ),
    Number.at(
        "batch_fraction",
        "Batch fraction",
        0.25,
        *(0.0, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0),
        maximum=1,
        applies=_not_automatic,
        help="The share of the training rows that joins the point in each step.",
    ),
    Number.at(
        "learning_rate",
        "Fine-tuning learning rate",
        0.01,
        *(0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
        applies=_not_automatic,
    ),
    Number.at(
        "weight",
        "Weight of the point",
        1.0,
        *(0.5, 1.0, 2.0, 5.0, 10.0, 25.0, 100.0, 250.0),
        minimum=1e-12,
        help="Each training row in the batch has weight 1.",
    ),
    Choice("optimizer", "Optimiser", "adam", {"adam": "Adam", "sgd": "SGD"}),
    Choice(
        "gain",
        "Gain",
        "loss",
        {"loss": "Drop in loss", "entropy": "Drop in entropy"},
        help="The drop in loss gives the thesis's figures; its text prints the drop in entropy.",
    ),
)

_NUMBERS_PER_CHUNK = 2**20

# The automatic search. A batch is a share of the rows, up to a number of them.
_SEARCHED = ("iterations", "batch_fraction", "learning_rate")
_RATES, _ITERATIONS = (0.001, 0.003, 0.01, 0.03), (1, 3, 7, 15)
_BATCHES = ((0.1, 50), (0.5, 250))
_N_PROBES, _STRETCH, _REMIX_STRETCH = 64, 2, 1.5
_SEARCH_SEED = 0  # Fixed, so that the choice depends only on the network and its rows.
_SEARCH_PROGRESS = 0.2  # Its share of the progress bar.


def tracin(
    network: Any,
    X: ArrayLike,
    y: ArrayLike,
    points: ArrayLike,
    *,
    iterations: int = 3,
    batch_fraction: float = 0.25,
    learning_rate: float = 0.01,
    weight: float = 1.0,
    optimizer: str = "adam",
    gain: str = "loss",
    automatic: bool = False,
    device: str | None = None,
    random_state: Any = 0,
    progress: Progress = silent,
) -> Floats:
    """Compute TracIn: how much a network learns when it is told a point's label.

    For each point x and label j, a copy of the network is fine-tuned on (x, j) together with
    batches of training rows. The gain is (Zhang, 2025, section 5.2)::

        log p_after(j | x) − log p_before(j | x)

    This is not the TracIn of the original paper [1]_ and of Captum, which sums gradient products
    over training checkpoints to find how much one training row influenced a prediction.

    Parameters
    ----------
    network : NeuralNet or torch.nn.Module
        A trained network, which is left unchanged. A module must return logits.
    X : array-like of shape (n_rows, n_features)
        The rows that the network was trained on. Data frames are matched by column name.
    y : array-like of shape (n_rows,)
        Their labels. For a torch module, these are the indices of its logits.
    points : array-like of shape (n_points, n_features)
        The points to score.
    iterations : int, default=3
        The number of optimiser steps.
    batch_fraction : float, default=0.25
        The share of the training rows in each step, from 0 (the point alone) to 1.
    learning_rate : float, default=0.01
        The optimiser's step size.
    weight : float, default=1.0
        The point's weight in each step's loss, in which a training row has weight 1.
    optimizer : {"adam", "sgd"}, default="adam"
        The optimiser, which starts afresh for each point and label.
    gain : {"loss", "entropy"}, default="loss"
        Whether to measure the drop in the label's log loss, or in the prediction's entropy.
    automatic : bool, default=False
        Whether `choose_follow_up` replaces `iterations`, `batch_fraction` and `learning_rate`.
    device : str, optional
        The torch device. By default, a `NeuralNet`'s device, else `PPU_DEVICE`, else the CPU.
    random_state : int, numpy.random.Generator or None, default=0
        Draws the batches. All points share them, so no score depends on the other points.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1, and the name of the step.

    Returns
    -------
    ndarray of shape (n_points, n_classes)
        The gain for each label, in nats. It may be negative. A point's score is its row's mean.

    Warnings
    --------
    The gain is largest where the network firmly rejects a label, so it follows confidence as well
    as novelty. It misses a hole inside the data, which `data_gap` finds. On images it can point the
    wrong way: a small CNN scores digits of unseen classes *below* familiar ones (see
    docs/reproduction.md). For a model's bias, use `estimate_decomposition`.

    References
    ----------
    .. [1] Garima Pruthi et al. "Estimating training data influence by tracing gradient descent".
       Advances in Neural Information Processing Systems 33 (2020), pp. 19920–19930.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("moons").sample(100, random_state=0)
    >>> network = ppu.NeuralNet(random_state=0).fit(X, y)
    >>> near, far = ppu.tracin(network, X, y, [[0, 1], [0, 10]]).mean(axis=1)
    >>> bool(far > near)
    True
    """
    fixed: dict[str, Any] = {"weight": weight, "optimizer": optimizer, "gain": gain}
    searched = dict(zip(_SEARCHED, (iterations, batch_fraction, learning_rate), strict=True))
    given = fixed | searched | {"automatic": automatic}
    options, rng = check_options("tracin", TRACIN_PARAMETERS, given), as_generator(random_state)
    if options["automatic"]:
        searching = portion(progress, 0, _SEARCH_PROGRESS)
        options |= choose_follow_up(network, X, y, device=device, progress=searching, **fixed)
        progress = portion(progress, _SEARCH_PROGRESS, 1)
    plan = FineTuning.plan(network, X, y, rng, options, device)
    inputs = plan.copies.inputs(points)
    if inputs.shape[1:] != plan.inputs.shape[1:]:
        raise InputError("points must have the same features as X.")
    [gains] = plan.gains(inputs, options["gain"], [options["iterations"]], progress)
    if not np.isfinite(gains).all():
        raise InputError("Fine-tuning diverged. Lower its learning rate, or use Adam.")
    return gains


def choose_follow_up(
    network: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    weight: float = 1.0,
    optimizer: str = "adam",
    gain: str = "loss",
    device: str | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Choose TracIn's fine-tuning settings from the training rows alone.

    It tries 32 settings, and keeps the one whose scores best separate 64 training rows from
    distorted copies of them, by AUROC. `tracin(..., automatic=True)` calls it.

    Parameters
    ----------
    network : NeuralNet or torch.nn.Module
        A trained network, which is left unchanged. A module must return logits.
    X : array-like of shape (n_rows, n_features)
        The rows that the network was trained on. Data frames are matched by column name.
    y : array-like of shape (n_rows,)
        Their labels. For a torch module, these are the indices of its logits.
    weight : float, default=1.0
        The point's weight in each step's loss, in which a training row has weight 1.
    optimizer : {"adam", "sgd"}, default="adam"
        The optimiser, which starts afresh for each point and label.
    gain : {"loss", "entropy"}, default="loss"
        Whether to measure the drop in the label's log loss, or in the prediction's entropy.
    device : str, optional
        The torch device. By default, a `NeuralNet`'s device, else `PPU_DEVICE`, else the CPU.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1, and the name of the step.

    Returns
    -------
    dict
        `iterations`, `batch_fraction` and `learning_rate`, as keyword arguments for `tracin`.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("moons").sample(100, random_state=0)
    >>> network = ppu.NeuralNet(random_state=0).fit(X, y)
    >>> list(ppu.choose_follow_up(network, X, y))
    ['iterations', 'batch_fraction', 'learning_rate']
    """
    rows = as_floats(X, "X", training_columns(network, X))
    if rows.ndim < 2 or not len(rows):
        raise InputError("X must hold a row of numbers per training point.")
    fixed, probes = {"weight": weight, "optimizer": optimizer, "gain": gain}, _probes(rows)
    fractions = [min(share, max_rows / len(rows)) for share, max_rows in _BATCHES]
    trials, aurocs = list(product(_RATES, fractions)), {}
    for index, (rate, fraction) in enumerate(trials):
        trial = dict(zip(_SEARCHED, (_ITERATIONS[-1], fraction, rate), strict=True))
        options = check_options("tracin", TRACIN_PARAMETERS, fixed | trial)
        plan = FineTuning.plan(network, X, y, _SEARCH_SEED, options, device)
        if not plan.inputs.is_floating_point():
            raise InputError(
                "The automatic choice distorts rows, which an Embedding's indices do not allow. "
                "Set iterations, batch_fraction and learning_rate yourself."
            )
        # One run serves every number of iterations.
        reporting = nth_of(progress, index, len(trials))
        gains = plan.gains(plan.copies.inputs(probes), options["gain"], _ITERATIONS, reporting)
        for steps, scores in zip(_ITERATIONS, gains.mean(axis=2), strict=True):
            originals, distorted = np.split(scores, [_N_PROBES])
            aurocs[steps, fraction, rate] = np.nan_to_num(auroc(distorted, originals))
    return dict(zip(_SEARCHED, max(aurocs, key=aurocs.__getitem__), strict=True))


def _probes(rows: Floats) -> Floats:
    """`_N_PROBES` training rows, then rows that are jittered, stretched, or remixed by column."""
    rng, centre = np.random.default_rng(_SEARCH_SEED), rows.mean(axis=0)
    originals = rows[np.resize(rng.permutation(len(rows)), _N_PROBES)]
    some, others = np.split(originals, 2)
    jittered = some + rows.std(axis=0) * rng.normal(size=some.shape)
    stretched = centre + _STRETCH * (others - centre)
    remixed = centre + _REMIX_STRETCH * (rng.permuted(originals, axis=0)[: len(some)] - centre)
    return np.concatenate([originals, jittered, stretched, remixed])


def fine_tuning_batches(
    n_rows: int, iterations: int, batch_fraction: float, random_state: Any = 0
) -> list[Ints]:
    """The training rows of each step. Any fraction above zero gives at least one row."""
    size = max(round(batch_fraction * n_rows), min(n_rows, 1)) if batch_fraction else 0
    rng = np.random.default_rng(random_state)
    return [rng.permutation(n_rows)[:size] for _ in range(iterations)]


@dataclass(frozen=True)
class FineTuning:
    """Further training of a network's copies, on one point each and on batches that all share."""

    copies: Copies
    inputs: Tensor
    labels: Tensor
    """One-hot, (classes, rows)."""
    batches: list[Ints]
    learning_rate: float
    weight: float
    optimizer: str

    @classmethod
    def plan(
        cls,
        network: Any,
        X: ArrayLike,
        y: ArrayLike,
        random_state: Any,
        options: dict[str, Any],
        device: str | None = None,
    ) -> "FineTuning":
        """`options` holds a checked value for each of `TRACIN_PARAMETERS`."""
        copies = copies_of(network, X, device)
        inputs, given = copies.inputs(X, "X"), as_array(y, "y")
        if given.shape != (len(inputs),):
            raise InputError(f"y must hold one label per row of X, not shape {given.shape}.")
        one_hot = copies.classes[:, None] == given
        if not one_hot.any(axis=0).all():
            raise InputError(
                f"y holds labels that the network lacks. Its classes are {copies.classes.tolist()}."
            )
        copies.check_batch(inputs)
        batches = fine_tuning_batches(
            len(inputs), options["iterations"], options["batch_fraction"], random_state
        )
        training = (options[name] for name in ("learning_rate", "weight", "optimizer"))
        return cls(copies, inputs, copies.start.new_tensor(one_hot), batches, *training)

    def steps(self, points: Tensor, labels: Tensor) -> Iterator[Tensor]:
        """The copies' parameters before training and after each step; one tensor, updated.

        Copy k learns that `points[k]` has the one-hot label `labels[k]`.
        """
        count, copies = len(points), self.copies
        parameters = copies.start.repeat(count, 1)
        optimizer = OPTIMIZERS[self.optimizer](parameters)
        point_rows, point_labels = points[:, None], labels[:, :, None]
        yield parameters
        for step, batch in enumerate(self.batches):
            rows, targets = self.inputs[batch][None], self.labels[:, batch][None]
            weights = parameters.new_tensor([self.weight] + [1.0] * len(batch))
            weights /= weights.sum()
            if step == 0 and len(batch):
                # The copies are still equal, so they share the batch's gradient.
                gradient = copies.gradient(parameters, point_rows, point_labels, weights[:1])
                gradient += copies.gradient(copies.start, rows, targets, weights[1:])
            else:
                rows = torch.cat([point_rows, rows.expand(count, *rows.shape[1:])], dim=1)
                targets = torch.cat([point_labels, targets.expand(count, -1, -1)], dim=2)
                gradient = copies.gradient(parameters, rows, targets, weights)
            optimizer.step(gradient, self.learning_rate)
            yield parameters

    def gains(
        self, inputs: Tensor, gain: str, after: Sequence[int], progress: Progress = silent
    ) -> Floats:
        """The gain `after` each given number of steps, (len(after), points, classes)."""
        copies, n_classes = self.copies, len(self.copies.classes)
        longest = max(map(len, self.batches), default=0)
        per_copy = copies.start.numel() + copies.width * (1 + longest)
        size = max(2, _NUMBERS_PER_CHUNK // (per_copy * n_classes))
        gains = np.empty((len(after), len(inputs), n_classes))
        for part in chunks(len(inputs), size, progress, "Fine-tuning"):
            points = inputs[part].repeat_interleave(n_classes, dim=0)
            labels = torch.eye(n_classes).to(copies.start).repeat(len(points) // n_classes, 1)
            logits = [copies.logits(copies.start, points[None]).permute(2, 1, 0)]
            for step, parameters in enumerate(self.steps(points, labels)):
                if step in after:
                    logits.append(copies.logits(parameters, points[:, None]))
            log_proba = torch.cat(logits, dim=2).log_softmax(dim=1, dtype=torch.float64)
            targets = labels[:, :, None] if gain == "loss" else log_proba.exp()
            objective = (targets * log_proba).sum(dim=1).T
            gains[:, part] = (
                (objective[1:] - objective[0]).view(len(after), -1, n_classes).cpu().numpy()
            )
        return gains
