"""Filling the HTML templates in assets/."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2


def templates_in(folder: Path, **filters: Callable[..., Any]) -> jinja2.Environment:
    """Users' text is escaped, and a name that a template misspells is an error."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= filters
    return environment
