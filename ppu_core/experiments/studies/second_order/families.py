"""Every way of splitting uncertainty into total, aleatoric and epistemic, as declared methods."""

from dataclasses import dataclass

from ppu_core.base.declarations import Choice
from ppu_core.measures.second_order import PART


@dataclass(frozen=True)
class MeasureFamily:
    """`parts` are what the method calls total, aleatoric and epistemic."""

    label: str
    method: str
    parts: tuple[str, ...] = tuple(PART.options)
    takes_loss: bool = False

    def options(self, loss: str) -> list[dict[str, str]]:
        losses = (
            {} if self.method == "wasserstein" else {"loss": loss if self.takes_loss else "log"}
        )
        return [{"part": part} | losses for part in self.parts]


MEASURE_FAMILIES = {
    "entropy": MeasureFamily("Entropy of a loss", "second_order", takes_loss=True),
    "distance": MeasureFamily("Distance", "wasserstein"),
    "hartley": MeasureFamily("Credal, by Hartley", "credal", ("upper", "conflict", "hartley")),
    "gap": MeasureFamily("Credal, by entropy gap", "credal", ("upper", "lower", "gap")),
    "divergence": MeasureFamily(
        "Credal, by a loss", "credal", ("total_upper", "upper", "epistemic"), True
    ),
}
FAMILY = Choice(
    "family", "Family", "entropy", {name: split.label for name, split in MEASURE_FAMILIES.items()}
)
