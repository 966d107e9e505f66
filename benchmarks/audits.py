"""How often `audit` gives each verdict, on simulated batches whose true rates are known.

python -m benchmarks.audits
"""

from collections import Counter
from typing import Any

import numpy as np

import ppu_core as ppu
from benchmarks.publishing import markdown_table, print_block
from tests.support.batches import decided_batch

RUNS, FIRST_SEED = 400, 100
VERDICTS = ("held", "inconclusive", "broken")
CASES: dict[str, dict[str, Any]] = {
    "3% error": {"error": 0.03},
    "3% error, ten classes": {"error": 0.03, "n_classes": 10},
    "3% error, 200 accepted rows": {"error": 0.03, "n_accepted": 200},
    "the error and both classes at their limits": {"error": 0.05},
    "the error and ten classes at their limits": {"error": 0.05, "n_classes": 10},
    "at the limits; labels for 30% of accepted rows and all reviewed ones": {
        "error": 0.05,
        "n_reviewed": 1000,
        "labelled": (0.3, 1),
    },
    "at the limits; labels for all accepted rows and 2% of reviewed ones": {
        "error": 0.05,
        "n_reviewed": 1000,
        "labelled": (1, 0.02),
    },
    "7.5% error": {"error": 0.075},
    "10% error": {"error": 0.1},
}


def verdicts(case: dict[str, Any], seeds: range) -> Counter[str]:
    """Each class's limit is the share of it that an error of 5% would miss."""
    accepted = case.get("n_accepted", 1000)
    limit = 0.05 * accepted / (accepted + case.get("n_reviewed", 0))
    batches = (decided_batch(np.random.default_rng(seed), **case) for seed in seeds)
    return Counter(ppu.audit(rows, "y", 0.05, max_missed=limit).verdict for rows in batches)


def main() -> None:
    rows = []
    for name, case in CASES.items():
        found = verdicts(case, range(FIRST_SEED, FIRST_SEED + RUNS))
        rows.append([name, *(f"{found[verdict] / RUNS:.1%}" for verdict in VERDICTS)])
    print_block("audits", markdown_table(["true rates", *VERDICTS], rows))


if __name__ == "__main__":
    main()
