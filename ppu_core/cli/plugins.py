"""`--plugin` and `--lessons`, for every command that takes them."""

import argparse
from pathlib import Path
from typing import Any


def add_plugin_options(parser: Any, lessons: bool = True) -> None:
    parser.add_argument(
        "--plugin",
        dest="plugins",
        metavar="FILE.py",
        type=Path,
        action="append",
        help="run this file, which registers classifiers, methods or problems (repeatable)",
    )
    if lessons:
        parser.add_argument(
            "--lessons",
            dest="lesson_folders",
            metavar="FOLDER",
            type=Path,
            action="append",
            help="add this folder's lesson files (repeatable)",
        )


def load_plugin_options(options: argparse.Namespace) -> None:
    """Take both out of `options`, and load them. Plug-ins come first, as lessons may name them."""
    files, folders = (vars(options).pop(name, None) for name in ("plugins", "lesson_folders"))
    if files:
        from ppu_core.plugins.loading import load_plugins

        load_plugins(files)
    if folders:
        from ppu_core.experiments.studies.lessons import add_lessons

        for folder in folders:
            add_lessons(folder)
