"""Every way of splitting uncertainty into total, aleatoric and epistemic, as declared methods."""

from dataclasses import dataclass

from ppu_core.base.declarations import Choice
from ppu_core.measures.second_order import PART


@dataclass(frozen=True)
class MeasureFamily:
    """`parts` are what the method calls total, aleatoric and epistemic.

    If a family gives a part as an interval, that is its upper end, and `lower_parts` names the
    lower. `why_no_sum` is for a family whose total need not be the sum of the other two.
    """

    label: str
    method: str
    parts: tuple[str, ...] = tuple(PART.options)
    takes_loss: bool = False
    lower_parts: tuple[str, ...] = ()
    why_no_sum: str = ""

    def options(self, loss: str, lower: bool = False) -> list[dict[str, str]]:
        """The method's options for each part, or for each part's `lower` end."""
        losses = (
            {} if self.method == "wasserstein" else {"loss": loss if self.takes_loss else "log"}
        )
        return [{"part": part} | losses for part in (lower and self.lower_parts) or self.parts]


MEASURE_FAMILIES = {
    "entropy": MeasureFamily("Entropy of a loss", "second_order", takes_loss=True),
    "distance": MeasureFamily(
        "Distance",
        "wasserstein",
        why_no_sum="each part is a separate distance, to the nearest members that are all sure "
        "(aleatoric), all alike (epistemic) or both (total)",
    ),
    "hartley": MeasureFamily("Credal, by Hartley", "credal", ("upper", "conflict", "hartley")),
    "gap": MeasureFamily("Credal, by entropy gap", "credal", ("upper", "lower", "gap")),
    "divergence": MeasureFamily(
        "Credal, by a loss",
        "credal",
        ("total_upper", "upper", "epistemic"),
        True,
        ("total_lower", "lower", "epistemic"),
    ),
}
FAMILY = Choice(
    "family", "Family", "entropy", {name: split.label for name, split in MEASURE_FAMILIES.items()}
)
