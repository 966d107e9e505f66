"""The child process that runs an isolated format's function.

Its one argument is a JSON request, and the file's bytes arrive on standard input. It writes an
Arrow stream of the cells, whose metadata holds the rest of the answer as JSON.
"""

import json
import pkgutil
import sys
from typing import Any

import pyarrow as pa

from ppu_core.base.errors import InputError
from ppu_core.tables.read.formats.declaration import Grid

ANSWER = b"answer"


def _run(
    function: str, options: dict[str, Any], unreadable: str
) -> tuple[pa.Table, dict[str, Any]]:
    """Return any cells, and either the function's `result` or the message of a `refusal`."""
    data, no_cells = sys.stdin.buffer.read(), pa.table({})
    try:
        result = pkgutil.resolve_name(function)(data, **options)
    except InputError as error:
        return no_cells, {"refusal": str(error)}
    except MemoryError:
        raise
    except BaseException:  # The workbook reader's panics are not `Exception`s.
        return no_cells, {"refusal": unreadable}
    if isinstance(result, Grid):
        details = {name: value for name, value in vars(result).items() if name != "cells"}
        return result.cells, {"result": details}
    return no_cells, {"result": result}


def main() -> None:
    cells, answer = _run(**json.loads(sys.argv[1]))
    cells = cells.replace_schema_metadata({ANSWER: json.dumps(answer)})
    with pa.ipc.new_stream(sys.stdout.buffer, cells.schema) as stream:
        stream.write_table(cells)


if __name__ == "__main__":
    main()
