"""What a parameter does: a map per value, and summaries over seeds."""

from typing import Any

import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.experiments.engine.landscapes import ScoreMap
from ppu_core.experiments.engine.settings import Settings, keys_of
from ppu_core.experiments.studies.sensitivity import (
    EVALUATION_ROWS,
    N_SEEDS,
    SUMMARY,
    Sweep,
    run_sweep,
    sweep_maps,
    sweepable,
    values_of,
)
from ppu_core.figures.common.small_maps import score_cells, small_maps
from ppu_core.figures.sensitivity import (
    map_headings,
    sweep_curves,
    sweep_film,
    sweep_table,
    sweep_title,
    value_labels,
)
from ppu_core.ui.charts import show
from ppu_core.ui.downloads import download, picture_download
from ppu_core.ui.link import Link
from ppu_core.ui.running import SHARED_CACHE, as_they_finish, progress_bar
from ppu_core.ui.sidebar import SHARED_SCALE, Sidebar
from ppu_core.ui.text import reading_note

DEFAULTS = {"resolution": 60, "n_members": 32}
NO_SECOND = "none"


def draw(link: Link) -> None:
    sidebar = Sidebar(link)
    sidebar.method_area = sidebar.front.container(gap="xsmall")  # It decides what can be swept.
    with sidebar.front:
        axes = _axes(link)
        summary = link.control(SUMMARY) if len(axes) > 1 else None
    sidebar.hidden = set(axes)
    sidebar.model(sidebar.problem())
    with sidebar.front:
        shared, _ = link.control(SHARED_SCALE), link.control("percentile")
    with sidebar.folded:
        n_seeds = link.control(N_SEEDS)
    sidebar.view()
    link.publish()

    sweep = Sweep(link.settings, axes, n_seeds)
    seconds, labels, headings = sweep.check(), value_labels(sweep), map_headings(sweep)
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        counts = " × ".join(str(len(own)) for own in labels)
        size = (
            f"{counts} values × {n_seeds} seeds = {sweep.n_runs} runs, about {seconds + 0.5:.0f} s"
        )
        link.heading(sweep_title(sweep), size)
    figures = {}

    def draw_maps(done: list[ScoreMap]) -> None:
        cells = score_cells(done, headings[: len(done)], shared)
        figures["maps"] = small_maps(cells, len(labels[0]), 185, len(headings))
        show(figures["maps"], "sweep maps")

    with progress_bar() as progress:
        maps = as_they_finish(sweep_maps(sweep, SHARED_CACHE, progress), draw_maps)
        runs = run_sweep(sweep, SHARED_CACHE, progress)
    over = f"Summaries are over {EVALUATION_ROWS:,} held-out rows"
    if summary:
        figures["summary"] = sweep_table(sweep, runs, summary)
        show(figures["summary"], "sweep table")
        reading_note(f"{over}, averaged over the seeds. Maps are the first seed's.")
    else:
        figures["summary"] = sweep_curves(sweep, runs)
        film, curves = st.columns([3, 7])
        with film:
            show(sweep_film(maps, labels[0]), "sweep film")
        with curves:
            show(figures["summary"], "sweep curves")
        reading_note(
            f"{over}, and the band spans the seeds. Error AUROC is how well the score finds wrong "
            "predictions, and under 0.5 it ranks them as the safest. "
            "Agreement is its rank correlation with the previous value's."
        )
    if not link.embedded:
        with top.popover("Download", icon=":material/download:", type="tertiary"):
            download("Numbers per seed (CSV)", lambda: runs.to_csv(index=False), "sweep.csv")
            picture_download(
                list(figures.values()),
                "sweep",
                f"{sweep_title(sweep)}, on {link.settings.problem.label}",
            )


def _axes(link: Link) -> dict[str, Any]:
    """What can be swept depends on controls further down, so their values are read first."""
    chosen = Settings({key: link.peek(key) for key in ("problem", "classifier", "method")})
    own = [*keys_of(chosen.problem), *keys_of(chosen.method)]
    options = sweepable(chosen | {key: link.peek(key) for key in own})
    first = link.control(Choice("sweep", "Sweep", next(iter(options)), options))
    axes = {first: link.control(values_of(first))}
    others = {NO_SECOND: "Nothing"} | {key: label for key, label in options.items() if key != first}
    if (second := link.control(Choice("against", "Against", NO_SECOND, others))) != NO_SECOND:
        axes[second] = link.control(values_of(second))
    return axes


if __name__ == "__main__":
    draw(Link("sensitivity", DEFAULTS))
