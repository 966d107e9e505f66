"""`ppu export`: write lessons as one HTML file that works offline."""

import argparse
import sys
from pathlib import Path
from typing import Any

from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted
from ppu_core.cli.plugins import add_plugin_options, load_plugin_options
from ppu_core.cli.terminal import exiting_on_sigterm, printable, say, terminal_progress


def add_parser(commands: Any) -> None:
    export = commands.add_parser(
        "export",
        help="write lessons as one HTML file that works offline",
        description="Compute each step's pictures and answer, and write them as one HTML file "
        "that needs no server and no network.",
    )
    export.set_defaults(run=run)
    add = export.add_argument
    add("names", metavar="LESSON", nargs="*", help="a lesson's name in its link (default: all)")
    add("--out", metavar="FILE.html", type=Path, required=True, help="the file to write")
    add_plugin_options(export)


def run(options: argparse.Namespace) -> int:
    load_plugin_options(options)  # Before the pages are imported, which list what it registers.

    from ppu_core.experiments.studies.lessons import load_lessons
    from ppu_core.scoring.output.export import check_destination, write_file
    from ppu_core.ui.export.page import course_html

    out = check_destination(options.out, endings=(".html", ".htm"))
    lessons, faults = load_lessons()
    for fault in faults:
        print(f"ppu: {printable(fault)}", file=sys.stderr)
    for name in options.names:
        if name not in lessons:
            raise InputError(f"There is no lesson {name!r}. The lessons are {', '.join(lessons)}.")
    chosen = {name: lessons[name] for name in options.names or lessons}
    with terminal_progress() as progress:
        page = course_html(chosen, progress).encode()
    with exiting_on_sigterm():
        write_file(out, lambda file: file.write(page))
    steps = counted(sum(len(lesson.steps) for lesson in chosen.values()), "step")
    say(f"Wrote {counted(len(chosen), 'lesson')} with {steps} to {out} ({len(page) / 1e6:.1f} MB).")
    return 0
