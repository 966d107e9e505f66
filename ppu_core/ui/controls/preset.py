"""The controls of a lesson's step: fixed values, with one widget or with none."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.declarations import Parameter
from ppu_core.base.errors import InputError
from ppu_core.ui.controls.base import Controls, resolve


class _Quiet(Controls):
    """Draws nothing around its controls."""

    def folded_area(self, label: str) -> AbstractContextManager[Any]:
        return nullcontext()

    def group_label(self, label: str, explanation: str) -> None:
        """One widget needs no group."""

    def locked_choice(self, label: str, shown: str) -> None:
        """Fixed values are not shown."""

    def note(self, sentence: str) -> None:
        """The lesson does the explaining."""


class FixedControls(_Quiet):
    """Every value comes from `query`, so a page's reader gives the request behind that link."""

    def __init__(self, defaults: Mapping[str, Any], query: Mapping[str, str]) -> None:
        self._query, self._asked = query, set[str]()
        super().__init__("lessons:fixed", defaults)

    def control(self, what: str | Parameter, *, segmented: bool = False, **look: Any) -> Any:
        return self.value(what)

    def peek(self, what: str | Parameter) -> Any:
        self._asked.add(resolve(what)[0])
        return super().peek(what)

    def publish(self) -> None:
        """Nobody sees these values, so `check_used` raises where a page would warn."""

    def check_used(self, keys: Iterable[str]) -> None:
        """Raise `InputError` if a value was broken, or the page never read one of `keys`."""
        if self._complaints:
            raise InputError(" ".join(self._complaints))
        if unread := set(keys) - self._asked:
            raise InputError(f"This picture does not use {min(unread)}.")

    def _read_query(self) -> None:
        self._memory.adopt(self._query)

    def _write_query(self) -> None:
        """There is no address to keep."""


class PresetControls(_Quiet):
    """Values come from `preset`, a link's query. Only the key `only` gets a widget, in `area`.

    `changed` holds what the visitor had changed before, by that widget or by clicks on the picture.
    `on_publish` hears the widget's value, and every other value that now differs from the preset.
    """

    def __init__(
        self,
        name: str,
        defaults: Mapping[str, Any],
        preset: Mapping[str, str],
        *,
        only: str,
        area: DeltaGenerator,
        changed: Mapping[str, str],
        on_publish: Callable[[dict[str, str]], None],
    ) -> None:
        self._preset, self._only, self._area = dict(preset), only, area
        self._changed, self._on_publish = dict(changed), on_publish
        self._untouched: dict[str, str] = {}
        super().__init__(name, defaults)

    def control(self, what: str | Parameter, *, segmented: bool = False, **look: Any) -> Any:
        if resolve(what)[0] != self._only:
            return self.value(what)
        with self._area:
            return super().control(
                what, segmented=segmented, **look | {"label_visibility": "visible"}
            )

    def is_given(self, key: str, text: str | None = None) -> bool:
        """The step's control counts, even where its link leaves it at the default."""
        return (key == self._only and text is None) or super().is_given(key, text)

    def _use(self, what: str | Parameter, value: Any) -> Any:
        key, parameter = resolve(what)
        untouched = self._defaults.get(key, parameter.default)
        with suppress(KeyError, InputError):
            untouched = parameter.parse(self._preset[key])
        self._untouched[key] = parameter.spell(untouched)
        return super()._use(what, value)

    def _starting_texts(self) -> Mapping[str, str]:
        """The lesson's own places hold for every generator that its step offers."""
        return self._preset

    def _read_query(self) -> None:
        if self._memory.published != self._preset:
            self._memory.adopt(self._preset | self._changed)
            self._memory.published = self._preset

    def _write_query(self) -> None:
        """The address belongs to the lesson."""
        used = self._used.items()
        self._on_publish({k: v for k, v in used if k == self._only or v != self._untouched[k]})
