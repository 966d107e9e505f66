"""Running a plug-in's file. Only the command line and a user's own program call this."""

import os
import runpy
import sys
from collections.abc import Iterable
from pathlib import Path

from ppu_core.base.errors import InputError, PluginError
from ppu_core.base.registry import plugins, set_plugins
from ppu_core.plugins.code import fault


def load_plugin(file: str | os.PathLike[str]) -> list[str]:
    """Run a Python file that registers plug-ins, as `ppu app --plugin` does.

    The file can do whatever you can, so load only one that you trust. It may import its
    neighbours, and its `if __name__ == "__main__"` block is skipped.

    Parameters
    ----------
    file : str or path
        The file.

    Returns
    -------
    list of str
        The names that it registered.

    Raises
    ------
    InputError
        If the file is missing or fails, with the line at fault. Nothing is then registered.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import ppu_core as ppu
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "mine.py")
    ...     _ = file.write_text(
    ...         "import ppu_core as ppu; ppu.register_method('first', lambda p: p[0, :, 0])"
    ...     )
    ...     ppu.load_plugin(file)
    ['first']
    """
    path, before = Path(file).expanduser().resolve(), plugins()
    if not path.is_file():
        raise InputError(f"There is no plug-in file {file}. Give the path of a Python file.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # Last, so that no neighbour hides a library.
    try:
        runpy.run_path(str(path), run_name="ppu_plugin")
    except (Exception, SystemExit) as error:
        set_plugins(before)
        if isinstance(error, PluginError):
            raise
        raise fault(f"The plug-in {file}", error, str(path)) from error
    return [name for name, declared in plugins().items() if declared is not before.get(name)]


def load_plugins(files: Iterable[Path]) -> None:
    """For a command, where a file that adds nothing or replaces another's name is a mistake."""
    owners: dict[str, Path] = {}
    for file in {file.resolve(): file for file in files}.values():
        if not (names := load_plugin(file)):
            raise InputError(
                f"The plug-in {file} registers nothing. Call ppu.register_classifier, "
                "register_method or register_problem at its top level."
            )
        for name in names:
            if owners.setdefault(name, file) != file:
                raise InputError(f"{owners[name]} and {file} both register {name!r}. Rename one.")
