"""The file formats that can be read, in the order in which they are tried."""

from ppu_core.tables.read.formats.declaration import Format
from ppu_core.tables.read.formats.delimited import DELIMITED
from ppu_core.tables.read.formats.parquet import PARQUET
from ppu_core.tables.read.formats.workbook import WORKBOOK

# Delimited text has no signature and accepts any file, so it must stay last.
FORMATS: tuple[Format, ...] = (WORKBOOK, PARQUET, DELIMITED)
