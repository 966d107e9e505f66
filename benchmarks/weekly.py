"""Each step of weekly work on a table, through the library, the command and the page.

python -m benchmarks.weekly [ROWS ...]

A table has as many new rows as labelled ones. A command is timed from start to exit, so `ppu
score` fits again for a model or a report, where the library and the page use the fit they have.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.timing import timed
from tests.browser.actions import download, visit
from tests.support import simulated
from tests.support.driving import APP, WINDOW, chromium, server, settle

FIT, TEXT = "fit and score", "the same, with free text"
PROMISE, SUSPECTS = "another error rate", "suspect labels"
REPORT, SAVE = "the report", "save the model"
APPLY, EXPLAIN, AUDIT = "apply the model", "explain every row", "audit"

Seconds = dict[str, float]


def with_notes(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Twenty made-up words to a row, whose frequencies differ a little between the classes."""
    words = np.array(["".join(word) for word in rng.choice(list("abdegiklmnoprstu"), (5000, 6))])
    ranks = rng.zipf(1.3, (len(table), 20))
    leaning = (rng.random(ranks.shape) < 0.05) & (table.y == "yes").to_numpy()[:, None]
    return table.assign(note=list(map(" ".join, words[(ranks + 50 * leaning) % len(words)])))


def write_tables(n_rows: int) -> None:
    rows = simulated.churn(2 * n_rows, 2027).assign(id=[f"C{row}" for row in range(2 * n_rows)])
    for prefix, table in (("", rows), ("text_", with_notes(rows, np.random.default_rng(2027)))):
        table[:n_rows].to_csv(f"{prefix}labelled.csv", index=False)
        table[n_rows:].drop(columns="y").to_csv(f"{prefix}new.csv", index=False)
    rows[n_rows:][["id", "y"]].to_csv("labels.csv", index=False)


def through_library() -> Seconds:
    def fit(prefix: str) -> ppu.Report:
        table, new = (ppu.read_table(f"{prefix}{name}.csv") for name in ("labelled", "new"))
        report = ppu.score_table(table, "y", new)
        assert len(report.rows)
        return report

    def audit() -> ppu.Audit:
        scored, labels = map(ppu.read_table, ("scored.csv", "labels.csv"))
        return ppu.audit(scored, "y", labels=labels, key="id")

    seconds, report = timed(partial(fit, ""))
    steps: dict[str, Callable[[], object]] = {
        TEXT: partial(fit, "text_"),
        PROMISE: lambda: report.at(0.1).rows,
        SUSPECTS: ppu.score_table(ppu.read_table("labelled.csv"), "y").suspect_labels,
        REPORT: report.to_html,
        SAVE: lambda: report.save("model.ppu", warn=False),
        APPLY: lambda: ppu.apply_model("model.ppu", "new.csv", "scored.csv"),
        EXPLAIN: lambda: ppu.apply_model("model.ppu", "new.csv", "why.csv", explain=True),
        AUDIT: audit,
    }
    return {FIT: seconds} | {name: timed(step)[0] for name, step in steps.items()}


def through_command() -> Seconds:
    score = "score labelled.csv --target y --new new.csv --out out.csv"
    commands = {
        FIT: score,
        TEXT: "score text_labelled.csv --target y --new text_new.csv --out out.csv",
        REPORT: f"{score} --report out.html",
        SAVE: f"{score} --save-model out.ppu",
        APPLY: "apply model.ppu new.csv --out out.csv",
        EXPLAIN: "apply model.ppu new.csv --out out.csv --explain",
        AUDIT: "check scored.csv --labels labels.csv --key id --target y",
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    return {
        name: timed(partial(run, [APP[0], *line.split()]))[0] for name, line in commands.items()
    }


def through_page(page: Page, address: str, n_rows: int) -> Seconds:
    def until(text: str, act: Callable[[], object]) -> float:
        """From the act until the page has come to rest on the text."""

        def wait() -> None:
            act()
            page.get_by_text(text).first.wait_for()
            page.locator('[data-test-script-state="notRunning"]').wait_for()

        seconds = timed(wait)[0]
        settle(page)
        return seconds

    def uploaded(view: str, *files: str, text: str = f"of {n_rows:,} rows") -> float:
        visit(page, f"{address}/score")
        if view:
            page.get_by_text(view, exact=True).click()
            settle(page)

        def upload() -> None:
            for index, name in enumerate(files):
                page.locator("input[type=file]").nth(index).set_input_files(name)
            page.get_by_text(files[-1]).first.wait_for()

        return until(text, upload)

    def downloaded(label: str) -> float:
        return timed(partial(download, page, label))[0]

    found = {TEXT: uploaded("", "text_labelled.csv", "text_new.csv")}
    uploaded("", "labelled.csv")
    found[SUSPECTS] = until(
        "times as likely as its label", page.get_by_role("tab", name="Suspect labels").click
    )
    found[FIT] = uploaded("", "labelled.csv", "new.csv")
    found[PROMISE] = until("under 20% of accepted", page.get_by_role("button", name="20%:").click)
    page.get_by_role("button", name="Download").first.click()
    found |= {REPORT: downloaded("Report for a reviewer"), SAVE: downloaded("Fitted model")}
    found[APPLY] = uploaded("Saved model", "model.ppu", "new.csv")
    page.get_by_role("button", name="Download").first.click()
    page.get_by_text("Explanations in the file").click()
    settle(page)
    found[EXPLAIN] = downloaded("Scored rows (CSV)")
    return found | {AUDIT: uploaded("Audit", "scored.csv", "labels.csv", text="at 5% error")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[700, 60_000])
    sizes = parser.parse_args().rows
    ppu.score_table(simulated.plain(200, 0), "y").to_html()  # So that no step pays for imports.
    with (
        chromium() as browser,
        server(APP) as (address, _),
        printed_table("weekly", "step", "rows", "library", "command", "page"),
    ):
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(90_000)
        visit(page, f"{address}/score")  # Or the server's first fit would share the cores.
        for n_rows in sizes:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                write_tables(n_rows)
                found = through_library(), through_command(), through_page(page, address, n_rows)
                size = f" ({Path('model.ppu').stat().st_size / 1e6:.1f} MB)"
            for step in found[0]:
                cells = (f"{side[step]:.2f} s" if step in side else "" for side in found)
                print_row([step + size * (step == SAVE), f"{n_rows:,}", *cells])


if __name__ == "__main__":
    main()
