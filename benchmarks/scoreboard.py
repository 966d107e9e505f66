"""Every method on every task and bundled source.

python -m benchmarks.scoreboard    rewrites the table in docs/choosing.md
"""

from contextlib import suppress

import pandas as pd

from benchmarks.publishing import markdown_table, publish
from ppu_core.base.errors import InputError
from ppu_core.base.progress import silent
from ppu_core.experiments.cache import StageCache
from ppu_core.experiments.contests import ENTRANTS, TASKS, Task, contest
from ppu_core.experiments.settings import Settings
from ppu_core.experiments.sources import SOURCE, load_source
from ppu_core.experiments.standings import figures_of, standings, verdict

SEEDS = range(100, 105)
# Automatic TracIn would take most of the run; benchmarks.open_problems measures it.
NAMES = [name for name in ENTRANTS if name != "tracin_automatic"]
SETTINGS = Settings({"n_members": 16})


def over_sources(task: Task) -> dict[str, pd.DataFrame]:
    """Per metric: a row per seed, holding the mean over the sources that the task fits."""
    cache, runs = StageCache(), []
    for name in SOURCE.options:
        with suppress(InputError):  # Two classes leave none to hold out.
            runs.append(
                [
                    contest(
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
            table = standings(figures, task.metrics[metric].higher_is_better)
            text = table["mean"].map("{:.3f}".format) + (table.high - table["mean"]).map(
                " ± {:.3f}".format
            )
            columns[f"{task.label}: {task.metrics[metric].label}"] = text.mask(
                table.leads, "**" + text + "**"
            )
            if not index:
                verdicts.append(f"- {task.label}. {verdict(table)}")
    board = pd.DataFrame(columns).loc[NAMES]
    board = board.rename(index=lambda name: ENTRANTS[name].label)
    publish(
        "choosing.md",
        "scoreboard",
        "\n".join([markdown_table(["method", *board], board.itertuples()), "", *verdicts]),
    )


if __name__ == "__main__":
    main()
