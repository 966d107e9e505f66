"""Which method should I use? Every method on every task, measured here."""

import pandas as pd
import streamlit as st

from ppu_core.base.declarations import Choice, Number, Several, menu
from ppu_core.base.progress import nth_of
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.studies.scoreboard.data import SOURCE, Source, load_source, table_source
from ppu_core.experiments.studies.scoreboard.leaderboard import (
    CONFIDENCE,
    figures_of,
    leaderboard,
    verdict,
)
from ppu_core.experiments.studies.scoreboard.tasks import (
    BENCHMARK_METHODS,
    TASKS,
    Result,
    Task,
    run_task,
    task_work,
)
from ppu_core.figures.scoreboard import leaderboard_chart, query_maps, task_curves
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.charts import show
from ppu_core.ui.downloads import download
from ppu_core.ui.link import Link
from ppu_core.ui.running import SHARED_CACHE, as_they_finish, progress_bar
from ppu_core.ui.sidebar import Sidebar
from ppu_core.ui.text import plain, reading_note
from ppu_core.ui.uploads import private_cache, remember, table_uploader

DEFAULTS = {"n_members": 16}
UPLOAD = "upload"
DATA = Choice(
    SOURCE.name, SOURCE.label, SOURCE.default, {**SOURCE.options, UPLOAD: "Your own table"}
)
N_SEEDS = Number("n_seeds", "Seeds", 5, 2, 20, help="Each seed is another split and another fit.")
METHODS = Several(
    "methods",
    "Methods",
    tuple(name for name in BENCHMARK_METHODS if name != "tracin_automatic"),
    {name: method.label for name, method in BENCHMARK_METHODS.items()},
)


def draw(link: Link) -> None:
    sidebar = Sidebar(link, hidden={"method"})
    with sidebar.front:
        task, name = (
            TASKS[link.control(menu("task", "Task", "rejection", TASKS))],
            link.control(DATA),
        )
        source = _upload() if name == UPLOAD else load_source(name)
        n_seeds = link.control(N_SEEDS)
    with sidebar.folded:
        methods = link.control(METHODS)
    sidebar.model(n_classes=2, fresh=False)
    link.publish()

    link.heading("Which method should I use?", task.label.lower())
    if source is None:
        st.info("Upload a labelled table in the sidebar.")
        return
    if source.cautions:
        st.warning("  \n".join(map(plain, source.cautions)))
    settings, cache = link.settings, private_cache() if name == UPLOAD else SHARED_CACHE
    check_budget(task_work(task, source, methods, settings) * n_seeds, "the seeds, the methods, ")
    runs = [settings | {"seed": settings["seed"] + offset} for offset in range(n_seeds)]
    with progress_bar() as progress:
        seeds = as_they_finish(
            (
                run_task(task, source, methods, run, cache, nth_of(progress, at, n_seeds))
                for at, run in enumerate(runs)
            ),
            lambda done: _leaderboard(task, done, n_seeds),
        )
    if source.toy and len(next(iter(seeds[0].values())).queried):
        show(query_maps(source, seeds[0]), "queries")
        reading_note(
            "The first seed's queries on the true probabilities: hollow points were given."
        )
    numbers = pd.concat(
        {metric: figures_of(seeds, metric) for metric in task.metrics}, names=["metric", "run"]
    )
    if not link.embedded:
        download("Numbers per seed (CSV)", numbers.to_csv, "scoreboard.csv")


def _upload() -> Source | None:
    table = table_uploader("A labelled table", "scoreboard:table")()
    if table is None:
        return None
    names = list(table.frame.columns)
    first = remember("scoreboard:target", table.key, lambda: guess_target(table.frame))
    target = st.selectbox("Column to predict", names, names.index(first), key=f"{table.key}:target")
    others = [name for name in names if name != target]
    ignore = st.multiselect("Leave out", others, key=f"{table.key}:{target}:ignore")
    return remember(
        "scoreboard:source",
        (table.key, target, *ignore),
        lambda: table_source(table.frame, target, ignore),
    )


def _leaderboard(task: Task, seeds: list[dict[str, Result]], n_seeds: int) -> None:
    tables = {
        name: leaderboard(figures_of(seeds, name), metric.higher_is_better)
        for name, metric in task.metrics.items()
    }
    first = next(iter(tables.values()))
    charts = [
        leaderboard_chart(
            tables[name], metric.label, "higher" if metric.higher_is_better else "lower"
        )
        for name, metric in task.metrics.items()
    ]
    if task.curve_axis:
        charts.append(task_curves(task, seeds, first.index[0]))
    with st.container(gap="xsmall"):
        st.markdown(
            f"**{verdict(first)}**"
            if len(seeds) == n_seeds
            else f"After {len(seeds)} of {n_seeds} seeds:"
        )
        for column, chart in zip(st.columns(len(charts)), charts, strict=True):
            with column:
                show(chart, "scoreboard")
        reading_note(
            f"{task.explanation} Bars are {CONFIDENCE:.0%} intervals over seeds; blue ones "
            "overlap the best's. GradNorm and TracIn are judged on their one network."
        )


if __name__ == "__main__":
    draw(Link("scoreboard", DEFAULTS))
