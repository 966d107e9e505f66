"""Every method and every source of members, on every task and bundled data set.

python -m benchmarks.scoreboard
"""

from collections.abc import Collection, Mapping
from contextlib import suppress

import pandas as pd

from benchmarks.publishing import markdown_table, print_block
from ppu_core.base.errors import InputError
from ppu_core.base.progress import silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.data import SOURCE, load_source
from ppu_core.experiments.studies.scoreboard.leaderboard import figures_of, leaderboard, verdict
from ppu_core.experiments.studies.scoreboard.methods import (
    BENCHMARK_METHODS,
    MUTUAL_INFORMATION,
    Methods,
    by_method,
    by_sampling,
)
from ppu_core.experiments.studies.scoreboard.tasks import TASKS, Result, run_task
from ppu_core.models.samplings import SAMPLINGS

SEEDS = range(100, 105)
SETTINGS = Settings({"n_members": 16})
# Automatic TracIn would take most of the run; benchmarks.open_problems measures it.
METHODS = by_method((name for name in BENCHMARK_METHODS if name != "tracin_automatic"), SETTINGS)
SOURCES = by_sampling(SAMPLINGS, MUTUAL_INFORMATION)

Runs = Mapping[str, Mapping[str, list[dict[str, Result]]]]
"""By task and then by data set, each seed's results."""


def measure(methods: Methods) -> Runs:
    """Every task but the time taken, which depends on the machine."""
    runs: dict[str, dict[str, list[dict[str, Result]]]] = {}
    for task in (task for task in TASKS.values() if not task.is_timed):
        for name in SOURCE.options:
            source, cache = load_source(name), StageCache()
            with suppress(InputError):  # Two classes leave none to hold out.
                runs.setdefault(task.name, {})[name] = [
                    run_task(task, source, methods, SETTINGS | {"seed": seed}, cache, silent)
                    for seed in SEEDS
                ]
    return runs


def board(runs: Runs, methods: Methods, heading: str, data: Collection[str]) -> str:
    """A table and its verdicts. A figure needs a result on all the `data` that its task fits."""
    columns, verdicts = {}, []
    for task, by_data in ((TASKS[name], by_data) for name, by_data in runs.items()):
        for index, (name, metric) in enumerate(task.metrics.items()):
            each = pd.concat([figures_of(by_data[key], name) for key in data if key in by_data])
            figures = each.dropna(axis="columns").groupby(level=0).mean()
            table = leaderboard(figures, metric.higher_is_better)
            half = table.high - table["mean"]
            text = table["mean"].map("{:.3f}".format) + half.map(" ± {:.3f}".format)
            columns[f"{task.label}: {metric.label}"] = text.mask(table.leads, "**" + text + "**")
            if not index:
                verdicts.append(f"- {task.label}. {verdict(table, methods)}")
    cells = pd.DataFrame(columns).reindex(list(methods)).dropna(how="all").fillna("n/a")
    cells = cells.rename(index=lambda name: methods[name].label)
    return "\n".join([markdown_table([heading, *cells], cells.itertuples()), "", *verdicts])


def print_boards(methods: Runs, sources: Runs) -> None:
    everything = list(SOURCE.options)
    toys = [name for name in everything if load_source(name).toy]
    print_block("scoreboard", board(methods, METHODS, "method", everything))
    print_block("sources", board(sources, SOURCES, "source", everything))
    print_block("sources-on-toys", board(sources, SOURCES, "source", toys))


if __name__ == "__main__":
    print_boards(measure(METHODS), measure(SOURCES))
