"""Whether a new table is measurably unlike the labelled one."""

import numpy as np
from scipy.stats import ks_2samp

from ppu_core.base.arrays import Floats
from ppu_core.data.tables.columns import Features
from ppu_core.data.tables.wording import listed
from ppu_core.scoring.scorer import Scorer, Scores

_FALSE_ALARM = 0.01
_SMALLEST_GAP = 0.1
_MOST_ROWS = 5000


def shift_warning(scorer: Scorer, features: Features, scores: Scores) -> str | None:
    """Compares each column, and the novelty, by the largest gap between two distributions.

    A gap counts if it is at least a tenth of the rows and beyond chance, over all columns.
    """
    rng, problem = np.random.default_rng(0), scorer.problem
    old, new = (rng.permutation(rows)[:_MOST_ROWS] for rows in (problem.labelled, features.n_rows))
    # Related rows count for less, and the new table's are taken to be as related.
    independent = scorer.judged.effective_size / len(scorer.judged)
    sizes = (
        min(_MOST_ROWS, max(1, n * independent)) for n in (len(problem.labelled), features.n_rows)
    )
    tests = len(features.names) + 1
    by_chance = np.sqrt(np.log(2 * tests / _FALSE_ALARM) / 2 * sum(1 / size for size in sizes))

    def gap(before: Floats, now: Floats) -> float:
        samples = (np.nan_to_num(v.astype(float), nan=-np.inf) for v in (before[old], now[new]))
        with np.errstate(divide="ignore", invalid="ignore"):
            found = float(ks_2samp(*samples, method="asymp").statistic)
        return found if found >= max(by_chance, _SMALLEST_GAP) else 0

    pairs = zip(problem.timeless(problem.table.features), problem.timeless(features), strict=True)
    gaps = {now.name: gap(before.values, now.values) for before, now in pairs}
    moved = sorted(filter(gaps.__getitem__, gaps), key=gaps.__getitem__, reverse=True)
    stranger = np.median(scores.novelty) > 50 and gap(scorer.scores.novelty, scores.novelty)
    if not moved and not stranger:
        return None
    where = f"in {listed(moved)}" if moved else "in how its values combine"
    return (
        f"The new table is measurably unlike the labelled one, {where}. "
        "The error rate may not hold for it; label some of its rows to check."
    )
