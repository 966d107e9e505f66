import argparse
from collections.abc import Callable

from benchmarks.publishing import print_block
from benchmarks.reproduction import digits, ring, talk, thesis, verdicts

BLOCKS: dict[str, Callable[[], str]] = {
    "links": lambda: verdicts.figure_links(thesis.CLAIMS),
    "thesis": lambda: verdicts.table(thesis.CLAIMS),
    "ring": ring.table,
    "digits": digits.table,
    "talk": lambda: verdicts.table(talk.CLAIMS),
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.reproduction")
parser.add_argument("--only", nargs="+", choices=BLOCKS, default=list(BLOCKS))
for name in parser.parse_args().only:
    print_block(name, BLOCKS[name]())
