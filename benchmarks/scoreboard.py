"""Every method on every task and bundled source.

python -m benchmarks.scoreboard    rewrites the table in docs/choosing.md
"""

from contextlib import suppress

import pandas as pd

from benchmarks.publishing import markdown_table, publish
from ppu_core.base.errors import InputError
from ppu_core.base.progress import silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.data import SOURCE, load_source
from ppu_core.experiments.studies.scoreboard.leaderboard import figures_of, leaderboard, verdict
from ppu_core.experiments.studies.scoreboard.tasks import BENCHMARK_METHODS, TASKS, Task, run_task

SEEDS = range(100, 105)
# Automatic TracIn would take most of the run; benchmarks.open_problems measures it.
NAMES = [name for name in BENCHMARK_METHODS if name != "tracin_automatic"]
SETTINGS = Settings({"n_members": 16})


def over_sources(task: Task) -> dict[str, pd.DataFrame]:
    """Per metric: a row per seed, holding the mean over the sources that the task fits."""
    cache, runs = StageCache(), []
    for name in SOURCE.options:
        with suppress(InputError):  # Two classes leave none to hold out.
            runs.append(
                [
                    run_task(
                        task, load_source(name), NAMES, SETTINGS | {"seed": seed}, cache, silent
                    )
                    for seed in SEEDS
                ]
            )
    return {
        metric: pd.concat([figures_of(seeds, metric) for seeds in runs]).groupby(level=0).mean()
        for metric in task.metrics
    }


def main() -> None:
    columns, verdicts = {}, []
    for task in TASKS.values():
        for index, (metric, figures) in enumerate(over_sources(task).items()):
            table = leaderboard(figures, task.metrics[metric].higher_is_better)
            text = table["mean"].map("{:.3f}".format) + (table.high - table["mean"]).map(
                " ± {:.3f}".format
            )
            columns[f"{task.label}: {task.metrics[metric].label}"] = text.mask(
                table.leads, "**" + text + "**"
            )
            if not index:
                verdicts.append(f"- {task.label}. {verdict(table)}")
    board = pd.DataFrame(columns).loc[NAMES]
    board = board.rename(index=lambda name: BENCHMARK_METHODS[name].label)
    publish(
        "choosing.md",
        "scoreboard",
        "\n".join([markdown_table(["method", *board], board.itertuples()), "", *verdicts]),
    )


if __name__ == "__main__":
    main()
