from collections.abc import Iterator

import pytest

from ppu_core.base.registry import plugins, set_plugins


@pytest.fixture(autouse=True)
def _without_leftover_plugins() -> Iterator[None]:
    """Here and not in `tests/`, since docstrings register plug-ins too."""
    before = plugins()
    yield
    if plugins() is not before:
        set_plugins(before)
