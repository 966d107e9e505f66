"""Which method should I use? Every method and source of members on every task."""

from functools import partial

import streamlit as st

from ppu_core.base.declarations import Choice, Number, Several, menu
from ppu_core.base.registry import Live
from ppu_core.experiments.studies.scoreboard.benchmark import (
    Benchmark,
    BenchmarkRequest,
    run_benchmark,
)
from ppu_core.experiments.studies.scoreboard.data import (
    SOURCE,
    UPLOAD,
    Source,
    load_source,
    table_source,
)
from ppu_core.experiments.studies.scoreboard.leaderboard import CONFIDENCE, verdict
from ppu_core.experiments.studies.scoreboard.methods import (
    BENCHMARK_METHODS,
    MEASURES,
    MUTUAL_INFORMATION,
    by_method,
    by_sampling,
)
from ppu_core.experiments.studies.scoreboard.notes import fairness_notes
from ppu_core.experiments.studies.scoreboard.tasks import TASKS
from ppu_core.figures.scoreboard import leaderboard_chart, query_maps, task_curves
from ppu_core.models.samplings import SAMPLINGS
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.downloads import download
from ppu_core.ui.live.maps import still_maps
from ppu_core.ui.pages.page import Page
from ppu_core.ui.running import SHARED_CACHE, as_they_finish, progress_bar
from ppu_core.ui.text import heading, plain, reading_note
from ppu_core.ui.uploads import LASTING, private_cache, remember, table_uploader

TASK = menu("task", "Task", "rejection", TASKS)
DATA = Choice(
    SOURCE.name,
    SOURCE.label,
    SOURCE.default,
    Live(lambda: {**SOURCE.options, UPLOAD: "Your own table"}),
)
N_SEEDS = Number("n_seeds", "Seeds", 5, 2, 20, help="Each seed is another split and another fit.")
RANK = Choice("rank", "Rank", "methods", {"methods": "Methods", "sources": "Sources"})
SOURCES = Several(
    "sources",
    "Sources of members",
    tuple(SAMPLINGS),
    {name: sampling.label for name, sampling in SAMPLINGS.items()},
)
MEASURE = Choice(
    "measure",
    "Measure",
    MUTUAL_INFORMATION,
    Live(lambda: {name: method.label for name, method in MEASURES.items()}),
    help="The score that every source's members are turned into.",
)

_TITLES = {"methods": "Which method should I use?", "sources": "Where should members come from?"}


def _method_choice() -> Several:
    """Plug-ins are ranked from the start."""
    labels = {name: method.label for name, method in BENCHMARK_METHODS.items()}
    usual = tuple(name for name in labels if name != "tracin_automatic")
    return Several("methods", "Methods", usual, labels)


def read_request(controls: Controls) -> BenchmarkRequest | None:
    """None while a table is still to be uploaded."""
    with st.sidebar:
        of_sources = controls.control(RANK, segmented=True) == "sources"
    sidebar = Sidebar(controls, hidden={"method", "sampling"} if of_sources else {"method"})
    with sidebar.front:
        task, name = controls.control(TASK), controls.control(DATA)
        source = _upload() if name == UPLOAD else load_source(name)
        measure = controls.control(MEASURE) if of_sources else ""
        n_seeds = controls.control(N_SEEDS)
    with sidebar.folded:
        names = controls.control(SOURCES if of_sources else _method_choice())
    sidebar.model(n_classes=2, fresh=False)
    for sampling in names if of_sources else ():
        sidebar.parameters(SAMPLINGS[sampling], n_classes=2)
    controls.publish()
    if source is None:
        return None
    settings = controls.settings
    methods = by_sampling(names, measure) if of_sources else by_method(names, settings)
    return BenchmarkRequest(settings, task, source, methods, n_seeds, measure)


def _upload() -> Source | None:
    table = table_uploader("A labelled table", "scoreboard:table")()
    if table is None:
        return None
    names = list(table.frame.columns)
    first = remember("scoreboard:target", table.key, lambda: guess_target(table.parsed))
    target = st.selectbox(
        "Column to predict", names, names.index(first), key=f"{table.key}:target", **LASTING
    )
    others = [name for name in names if name != target]
    ignore = st.multiselect("Leave out", others, key=f"{table.key}:{target}:ignore", **LASTING)
    return remember(
        "scoreboard:source",
        (table.key, target, *ignore),
        lambda: table_source(table.parsed, target, ignore),
    )


def draw_leaderboards(result: Benchmark) -> None:
    task, tables, methods = result.task, result.leaderboards(), result.request.methods
    n_done, n_seeds = len(result.seeds), result.request.n_seeds
    notes, (name, first) = fairness_notes(result.request), next(iter(tables.items()))
    if first.empty:
        st.info(" ".join([verdict(first, methods), *notes]))
        return
    charts = [
        leaderboard_chart(
            tables[key], methods, metric.label, "higher" if metric.higher_is_better else "lower"
        )
        for key, metric in task.metrics.items()
    ]
    if task.curve_axis:
        charts.append(task_curves(task, result.seeds, methods, first.index[0]))
    widths = [2, 3] if task.curve_axis else [1] * len(charts)
    judged_by = f" (By {task.metrics[name].label}.)" if len(tables) > 1 else ""
    with st.container(gap="xsmall"):
        st.markdown(
            f"**{verdict(first, methods)}**{judged_by}"
            if n_done == n_seeds
            else f"After {n_done} of {n_seeds} seeds:"
        )
        for column, chart in zip(st.columns(widths), charts, strict=True):
            with column:
                show(chart, "scoreboard")
        bars = f"Bars are {CONFIDENCE:.0%} intervals over seeds; blue ones overlap the best's."
        reading_note(" ".join([task.explanation, bars, *notes]))


def draw_queries(controls: Controls, result: Benchmark) -> None:
    """Where each method asked for labels, if the task queries and the data has a map."""
    source, first_seed = result.request.source, result.seeds[0]
    if not (source.toy and result.task.queries and first_seed):
        return
    if not source.toy.has_truth:
        reading_note("This problem has no true probabilities to draw the queries on.")
    else:
        still_maps(controls, "queries", [query_maps(source, first_seed, result.request.methods)])
        reading_note("The first seed's queries on the true probabilities: grey points were given.")


def _show(controls: Controls, request: BenchmarkRequest | None) -> Benchmark | None:
    if request is None:
        st.info("Upload a labelled table in the sidebar.")
        return None
    if request.source.cautions:
        st.warning("  \n".join(map(plain, request.source.cautions)))
    if request.source.sampled_from:
        st.caption(
            f"A random sample of {len(request.source.y):,} of the table's "
            f"{request.source.sampled_from:,} labelled rows is used."
        )
    cache = private_cache() if controls.peek(DATA) == UPLOAD else SHARED_CACHE
    with progress_bar() as progress:
        result = as_they_finish(partial(run_benchmark, request, cache, progress), draw_leaderboards)
    draw_queries(controls, result)
    return result


def _picture(controls: Controls) -> None:
    _show(controls, read_request(controls))


def _full(controls: Controls) -> None:
    request = read_request(controls)
    heading(_TITLES[controls.peek(RANK)], TASK.show(controls.peek(TASK)).lower())
    if result := _show(controls, request):
        download("Numbers per seed (CSV)", result.table().to_csv, "scoreboard.csv")


PAGE = Page("scoreboard", _picture, _full, {"n_members": 16})
