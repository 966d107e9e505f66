"""What `ppu score` does: files in, files out, and a summary on the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, portion
from ppu_core.data.tables.reading import read_table
from ppu_core.data.tables.wording import percent, quoted
from ppu_core.scoring import summary
from ppu_core.scoring.export import check_destination, write_file, write_rows
from ppu_core.scoring.job import Job
from ppu_core.scoring.report import Report
from ppu_core.scoring.workflow import score_table

_MOST_COLUMNS_LISTED = 60


def score_files(
    table: Path,
    new: Path | None,
    out: Path | None,
    settings: Path | None,
    save_settings: Path | None,
    by: list[str],
    **options: Any,
) -> None:
    inputs = [path for path in (table, new, settings) if path]
    saved = None if settings is None else Job.from_json(_read(settings))
    labelled, fresh = read_table(table), None if new is None else read_table(new)
    out = check_destination(out or _default_destination(new or table), inputs)
    if save_settings:
        check_destination(save_settings, inputs, (".json",))
    scored = labelled if fresh is None else fresh

    with _terminal_progress() as progress:
        report = score_table(
            labelled,
            new=fresh,
            settings=saved,
            progress=portion(progress, 0, 0.9),
            warn=False,
            **options,
        )
        queue = report.queue() if report.job.focus else None
        slices = {name: report.by_column(name) for name in by}
        queue_out = out.with_stem(f"{out.stem}_queue")
        write = partial(write_rows, inputs=inputs, like=scored, summary=summary.statements(report))
        if queue:
            write(queue.rows, queue_out)
        write(report.rows, out, progress=portion(progress, 0.9, 1))
    if save_settings:
        write_file(save_settings, lambda file: file.write(report.job.to_json().encode()))

    _say(*_preview(report), "", *_results(report), "", f"Wrote {out}")
    for name, groups in slices.items():
        shown = groups[["group", "rows", "error", "accepted", "accepted_error", "breaks"]]
        text = shown.to_string(index=False, float_format="{:.1%}".format, na_rep="-")
        _say("", f"{summary.breakdown_rows(report)} by {quoted(name)}:", *text.splitlines())
    if queue:
        _say("", queue.summary(), f"Wrote {queue_out}")


def _default_destination(source: Path) -> Path:
    """In the current folder, and never over an earlier result."""
    names = (f"{source.stem}_scored{'' if n == 1 else f'_{n}'}.csv" for n in range(1, sys.maxsize))
    return next(path for path in map(Path, names) if not path.exists())


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from None


def _preview(report: Report) -> Iterator[str]:
    columns = report.columns
    yield f"Read {len(report.problem.frame):,} rows of {len(columns):,} columns."
    listed = [c for c in columns if len(columns) <= _MOST_COLUMNS_LISTED or c.role != "feature"]
    width = min(30, max(len(column.name) for column in listed))
    for column in listed:
        role = column.role + (f": {column.reason}" if column.reason else "")
        yield f"  {column.name:<{width}}  {column.kind:<8}  {column.n_missing:>7,} missing  {role}"
    yield from report.notes


def _results(report: Report) -> Iterator[str]:
    yield summary.headline(report)
    yield from filter(None, [summary.promise(report)])
    yield from summary.findings(report)
    rates = (f"{share:.0%} at {percent(r)}" for r, share in report.other_rates().items())
    yield f"Accepted at other values of --max-error: {', '.join(rates)}."
    yield from (f"Caution: {text}" for text in (*report.cautions, *summary.weak_spots(report)))


def _say(*lines: str) -> None:
    """A table's text must not reach the terminal as control codes, or as what it cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        shown = "".join(letter if letter.isprintable() else " " for letter in line)
        print(shown.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def _terminal_progress() -> Iterator[Progress]:
    layout = "{percentage:3.0f}% {bar:20} {elapsed} {desc}"
    pause = 0.2 if sys.stderr.isatty() else 5
    with tqdm(
        total=1, bar_format=layout, delay=1, mininterval=pause, miniters=0, leave=False
    ) as bar:

        def report(share: float, task: str) -> None:
            bar.set_description_str(task, refresh=False)
            bar.update(max(0, min(share, 1) - bar.n))

        yield report
