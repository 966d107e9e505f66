"""The real tables that the scoring benchmarks share, and their random halves."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn import datasets

import ppu_core as ppu
from ppu_core.base.paths import ASSETS
from ppu_core.tables.parse.table import parse_table
from ppu_core.tables.schema.preparing import prepare_labelled

MAX_HALF_ROWS = 3000

_BUNDLED = ("titanic", "breast_cancer", "digits", "wine")


def add_table_options(parser: argparse.ArgumentParser, splits: int) -> None:
    parser.add_argument(
        "tables", nargs="*", metavar="FILE:TARGET", help=f"or any of {', '.join(_BUNDLED)}"
    )
    parser.add_argument("--splits", type=int, default=splits)
    parser.add_argument("--first-seed", type=int, default=100)


def real_tables(named: list[str]) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each table's name, labelled rows and target. With none named, the bundled ones."""
    for name in named or _BUNDLED:
        path, _, target = name.rpartition(":")
        if path:
            name, frame = Path(path).stem, ppu.read_table(path)
        elif name == "titanic":
            frame, target = ppu.read_table(ASSETS / "titanic.csv"), "survived"
        else:
            frame, target = getattr(datasets, f"load_{name}")(as_frame=True).frame, "target"
        yield name, frame[prepare_labelled(parse_table(frame), target).labels.labelled], target


def halves(frame: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows to train on and rows to test on, at most `MAX_HALF_ROWS` of each."""
    shuffled = frame.sample(frac=1, random_state=seed).iloc[: 2 * MAX_HALF_ROWS]
    return shuffled.iloc[::2], shuffled.iloc[1::2]
