"""The controls of a lesson's step: one widget, and fixed values for the rest."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.declarations import Parameter
from ppu_core.ui.controls.base import Controls, resolve


class PresetControls(Controls):
    """Values come from `preset`, a link's query. Only the key `only` gets a widget, in `area`.

    That widget starts at `moved`, if given, and `on_publish` hears where it is now.
    """

    def __init__(
        self,
        name: str,
        defaults: Mapping[str, Any],
        preset: Mapping[str, str],
        *,
        only: str,
        area: DeltaGenerator,
        moved: str,
        on_publish: Callable[[str], None],
    ) -> None:
        self._preset, self._only, self._area = dict(preset), only, area
        self._moved, self._on_publish = {only: moved} if moved else {}, on_publish
        super().__init__(name, defaults)

    def control(self, what: str | Parameter, *, segmented: bool = False, **look: Any) -> Any:
        if resolve(what)[0] != self._only:
            return self.value(what)
        with self._area:
            return super().control(
                what, segmented=segmented, **look | {"label_visibility": "visible"}
            )

    def folded_area(self, label: str) -> AbstractContextManager[Any]:
        return nullcontext()

    def group_label(self, label: str, explanation: str) -> None:
        """One widget needs no group."""

    def locked_choice(self, label: str, shown: str) -> None:
        """Fixed values are not shown."""

    def note(self, sentence: str) -> None:
        """The lesson does the explaining."""

    def _read_query(self) -> None:
        if self._memory.published != self._preset:
            self._memory.adopt(self._preset | self._moved)
            self._memory.published = self._preset

    def _write_query(self) -> None:
        """The address belongs to the lesson."""
        self._on_publish(self._used.get(self._only, ""))
