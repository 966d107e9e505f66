"""A Streamlit session with no server and no browser."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Block

Result = TypeVar("Result")

_TIMEOUT_SECONDS = 3600  # The budget refuses heavy work long before.


def _script(tasks):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    tasks.pop()()  # Streamlit runs this function's text, so it can name nothing else.


class Session:
    """Keeps its state from one run to the next, as a visitor's does."""

    def __init__(self) -> None:
        # It warns whenever a thread other than the script's touches the session.
        logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True
        self._tasks: list[Callable[[], None]] = []
        self._app = AppTest.from_function(
            _script, args=(self._tasks,), default_timeout=_TIMEOUT_SECONDS
        )

    @property
    def drawn(self) -> Block:
        """What the last run drew, without the sidebar."""
        return self._app.main

    def run(self, work: Callable[[], Result]) -> Result:
        """Run `work` as a page's script. What it raises is raised here."""
        outcome: dict[str, Any] = {}

        def task() -> None:
            try:
                outcome["result"] = work()
            except Exception as error:
                outcome["error"] = error

        self._tasks.append(task)
        self._app.run()
        if "error" in outcome:
            raise outcome["error"]
        return outcome["result"]
