"""The declared methods: each gives one number per point, and higher means less trust."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Declaration, by_name, look_up
from ppu_core.base.errors import InputError
from ppu_core.base.registry import plugins_of
from ppu_core.base.wording import joined
from ppu_core.measures.credal import CREDAL_LOSS, CREDAL_PART, SHANNON_PARTS, credal_score
from ppu_core.measures.data_gap import N_NEIGHBORS, data_gap
from ppu_core.measures.gradnorm import GRADNORM_PARAMETERS, gradnorm
from ppu_core.measures.losses import LOSS, LOSSES
from ppu_core.measures.second_order import PART, second_order, wasserstein
from ppu_core.measures.tracin import TRACIN_PARAMETERS, choose_follow_up, tracin
from ppu_core.measures.variance import ALPHA, THRESHOLD, bregman, dirichlet, flip

Need = Literal["proba", "estimated_truth", "network", "X", "y", "points", "progress"]

_SHANNON_NAMES = {
    "total": "Predictive entropy",
    "aleatoric": "Expected entropy",
    "epistemic": "Mutual information",
}


@dataclass(frozen=True, kw_only=True)
class Method(Declaration):
    """`score` takes what the method `needs`, by name, and its options.

    It may give a score per label, (points, classes), whose mean is then the point's score.
    `splits` says that it tells aleatoric from epistemic uncertainty.
    `function` is the public function that gives it, if that has another name than the method.
    `part_title(**options)` names the score, for a method whose options choose between several.
    `ceiling` gives the highest possible score from the number of classes, if there is one.
    `floor(members, classes, **options)` is the lowest, if that is not zero.
    `takes_logs(**options)` says whether it floors the members' probabilities for a logarithm.
    `tune(network, X, y, progress, **options)` picks options itself, when `automatic` is on.
    `seconds(points, rows, size, **options)` is a rough time on two cores for the app's budget,
    where `points` counts each label and `size` is the network's parameter count.
    """

    score: Callable[..., Floats]
    unit: str | Callable[..., str]
    needs: tuple[Need, ...] = ("proba",)
    per_label: bool = False
    splits: bool = False
    function: str = ""
    binary_label: str = ""
    part_title: Callable[..., str] | None = None
    ceiling: Callable[[int], float] | None = None
    floor: Callable[..., float] | None = None
    takes_logs: Callable[..., bool] = lambda **options: False
    tune: Callable[..., dict[str, Any]] | None = None
    seconds: Callable[..., float] = lambda points, rows, size, /, **options: 1e-5 * points

    def title(self, n_classes: int) -> str:
        """The method's name, for a menu."""
        return self.binary_label if n_classes == 2 and self.binary_label else self.label

    def score_title(self, n_classes: int, options: Mapping[str, Any]) -> str:
        """The name of the score that these options give, for a chart or a column."""
        if self.part_title is None:
            return self.title(n_classes)
        return self.part_title(**self.options(options))


def _entropy_title(loss: str, part: str) -> str:
    """Only the epistemic part under log loss is mutual information."""
    if loss == "log":
        return f"{_SHANNON_NAMES[part]} ({part})"
    return f"{PART.show(part)} uncertainty ({LOSSES[loss].label} loss)"


def _error_of_guessing(n_classes: int) -> float:
    return 1 - 1 / n_classes


def _tracin_seconds(points: int, rows: int, size: int, automatic: bool, **options: Any) -> float:
    seconds_per_weight_and_row, overhead_rows = 1e-10, 20
    steps, batch = options["iterations"], options["batch_fraction"] * rows
    if automatic:
        # The search costs about as much as this many points, and picks a setting like this one.
        search_points, steps, batch = 5000, 7, min(rows / 3, 150)
        points += search_points
    return seconds_per_weight_and_row * points * size * steps * (overhead_rows + batch)


_BUILT_IN = by_name(
    Method(
        name="bregman",
        label="Bregman information",
        explanation="High where the members' probabilities disagree, so that another member "
        "would move the prediction.",
        formula=r"-\log \sum_c \exp\Big(\frac1M \sum_m \log p_{m,c}\Big)",
        unit="nats",
        score=bregman,
        takes_logs=lambda: True,
    ),
    Method(
        name="dirichlet",
        label="Dirichlet",
        binary_label="Beta",
        explanation="High where the members' votes split: the chance that a new member gives "
        "another label.",
        formula=r"1 - \max_c \frac{\alpha + \mathrm{votes}_c}{C\alpha + M}",
        unit="probability",
        parameters=(ALPHA, THRESHOLD),
        score=dirichlet,
        floor=lambda members, classes, alpha, **options: (
            (classes - 1) * alpha / (classes * alpha + members)
        ),
        ceiling=_error_of_guessing,
    ),
    Method(
        name="bias",
        label="Estimated bias",
        explanation="High where the members are wrong together, next to a flexible reference "
        "model on the same rows. It cannot see a mistake that the reference shares.",
        formula=r"\frac{b^2}{b + e},\quad b = \mathrm{KL}(\text{reference} \,\|\, "
        r"\text{members' geometric mean}),\quad e = \text{the reference's error}",
        unit="nats",
        needs=("proba", "estimated_truth"),
        score=lambda proba, estimated_truth: estimated_truth.decompose(proba).bias,
        function="estimate_decomposition",
        takes_logs=lambda: True,
        seconds=lambda points, rows, size: 0.3 + 1e-4 * rows + 5e-6 * points,
    ),
    Method(
        name="gradnorm",
        label="GradNorm",
        explanation="High where a point pulls hard on the network's weights, which tends to be "
        "far from the data and off the boundary. The thesis reverses the original paper's sign: "
        "Huang, Geng and Li (2021) read a large gradient as a familiar point.",
        formula=r"\big\|\nabla_w\, \mathrm{KL}\big(\mathrm{uniform} \,\|\, "
        r"\mathrm{softmax}(z/T)\big)\big\|_p",
        unit="gradient norm",
        parameters=GRADNORM_PARAMETERS,
        needs=("network", "points", "progress"),
        score=gradnorm,
    ),
    Method(
        name="tracin",
        label="TracIn",
        explanation="High where a few more training steps on the point would teach the network "
        "a lot, averaged over its possible labels. This is the thesis's method, not the checkpoint "
        "influence that Pruthi et al. (2020) named TracIn.",
        formula=r"\frac1C \sum_j \big[\log p_{\text{after }(x,j)}(j \mid x) "
        r"- \log p_{\text{before}}(j \mid x)\big]",
        unit="nats",
        parameters=TRACIN_PARAMETERS,
        needs=("network", "X", "y", "points", "progress"),
        score=tracin,
        per_label=True,
        tune=choose_follow_up,
        seconds=_tracin_seconds,
    ),
    Method(
        name="flip",
        label="Flip risk",
        explanation="High where the members' margins straddle zero: the chance that a new member "
        "gives another label.",
        formula=r"T_{M-1}\Big(\frac{-\bar d}{s_d\sqrt{1 + 1/M}}\Big),\quad "
        r"d_m = p_{m,\text{leader}} - \max_{c \ne \text{leader}} p_{m,c}",
        unit="probability",
        score=flip,
        ceiling=_error_of_guessing,
    ),
    Method(
        name="second_order",
        label="Mutual information",
        part_title=_entropy_title,
        splits=True,
        explanation="Total is the entropy of the members' mean and aleatoric their mean entropy. "
        "The gap is epistemic: under log loss, mutual information.",
        formula=r"\underbrace{G(\bar p)}_{\text{total}} = "
        r"\underbrace{\tfrac1M \sum_m G(p_m)}_{\text{aleatoric}} + \text{epistemic}",
        unit=lambda loss, **options: LOSSES[loss].unit,
        parameters=(LOSS, PART),
        score=lambda proba, loss, part: getattr(second_order(proba, loss), part),
    ),
    Method(
        name="wasserstein",
        label="Wasserstein",
        part_title=lambda part: f"Wasserstein: {PART.show(part)}",
        splits=True,
        explanation="How far the members must move to be sure (aleatoric), to agree (epistemic), "
        "or both (total).",
        formula=r"\text{total} = 1 - \max_c \bar p_c,\quad \text{aleatoric} = 1 - \tfrac1M \sum_m "
        r"\max_c p_{m,c},\quad \text{epistemic} = \min_r \tfrac1{2M} \sum_m \|p_m - r\|_1",
        unit="probability",
        parameters=(PART,),
        score=lambda proba, part: getattr(wasserstein(proba), part),
    ),
    Method(
        name="credal",
        label="Credal set",
        part_title=lambda part, loss: f"Credal set: {CREDAL_PART.show(part)}",
        splits=True,
        explanation="Treats every mixture of the members as possible. Its upper entropy is the "
        "worst case, and its size is epistemic.",
        formula=r"\text{upper} = \max_{p \in Q} G(p),\quad \text{lower} = \min_{p \in Q} G(p),"
        r"\quad \text{divergence} = \max_{p, p' \in Q} D(p, p'),\quad "
        r"\text{Hartley} = \sum_A m(A) \log |A|",
        unit=lambda loss, part: "nats" if part in SHANNON_PARTS else LOSSES[loss].unit,
        parameters=(CREDAL_PART, CREDAL_LOSS),
        score=credal_score,
        takes_logs=lambda loss, part: loss == "log" and part.startswith(("epistemic", "total")),
        seconds=lambda points, rows, size, **options: 3e-5 * points,
    ),
    Method(
        name="data_gap",
        label="Data gap",
        explanation="High where the nearest training points are far away, whatever the "
        "classifier says.",
        formula=r"\frac1k \sum_{i \in \text{nearest } k} \big\|(x - x_i) / \sigma\big\|",
        unit="standard deviations",
        parameters=(N_NEIGHBORS,),
        needs=("X", "points", "progress"),
        score=data_gap,
    ),
)
METHODS = _BUILT_IN | plugins_of(Method)


def uncertainty(method: str, proba: ArrayLike | None = None, **options: Any) -> Floats:
    """Score the members' probabilities by a method's name.

    Parameters
    ----------
    method : {"bregman", "dirichlet", "flip", "second_order", "wasserstein", "credal"}
        The method. The function of the same name gives its formula. A name from `register_method`
        will do too.
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.
    **options
        "dirichlet" takes `alpha` and `threshold`, and "second_order" and "credal" take `loss`.
        `part` chooses the result, and is "epistemic" by default. For "second_order" and
        "wasserstein" it may also be "total" or "aleatoric". For "credal" it may be "lower",
        "upper", "total_lower", "total_upper", "hartley", "conflict" (upper − Hartley) or "gap"
        (upper − lower); the last three always use log loss. A registered method takes its
        parameters, and whichever of `X`, `y` and `points` its function names.

    Returns
    -------
    ndarray of shape (n_points,)
        The scores. A higher score means less trust.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> proba = [[[0.9, 0.1]], [[0.2, 0.8]]]
    >>> ppu.uncertainty("dirichlet", proba, alpha=1)
    array([0.5])
    >>> ppu.uncertainty("wasserstein", proba, part="aleatoric")
    array([0.15])
    """
    declared = look_up("method", method, METHODS)
    if proba is None and "proba" in declared.needs:
        raise InputError(f"{method} needs proba, the members' probabilities.")
    if declared.is_plugin:
        rows = {need: options.pop(need, None) for need in declared.needs if need != "proba"}
        if missing := [need for need, value in rows.items() if value is None]:
            raise InputError(f"{method} needs {joined(missing)}. Pass each by its name.")
        return declared.score(proba, **rows, **declared.options(options))
    if declared.needs != ("proba",):
        function = declared.function or method
        raise InputError(f"{method} needs more than probabilities. Call ppu.{function} instead.")
    return declared.score(proba, **declared.options(options))
