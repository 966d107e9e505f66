from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from ppu_core.base.paths import APP_ROOT


def _script(path):
    import runpy
    from types import SimpleNamespace

    from ppu_core.ui.frame import run_page

    run_page(SimpleNamespace(title="Test", run=lambda: runpy.run_path(path, run_name="__main__")))


@pytest.fixture
def open_page():
    """Run a page as a link with the given query would."""

    def run(name, query=""):
        path = str(APP_ROOT / "pages" / f"{name}.py")
        app = AppTest.from_function(_script, args=(path,), default_timeout=120)
        app.query_params.update(parse_qsl(query))
        app.run()
        assert not app.exception
        return app

    return run
