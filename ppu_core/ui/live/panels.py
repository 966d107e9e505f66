"""Letting a lesson's step show only some panels of a picture, which then have more room."""

from dataclasses import replace

from ppu_core.base.declarations import Several
from ppu_core.figures.common.scenes import Scene
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.link import Link
from ppu_core.ui.live.films import Maps, Request, Result

_SIDE = 385


def chosen_panels(
    controls: Controls, maps: Maps[Request, Result], *names: str
) -> Maps[Request, Result]:
    """The maps with the panels that a step's link lists under `panels`. A full page has them all.

    `names` are those of the scene's cells, which stand in one row.
    """
    choice = Several("panels", "Panels", names, {name: name for name in names})
    chosen = names if isinstance(controls, Link) else controls.peek(choice)
    if set(chosen) == set(names):
        return maps
    controls.value(choice)  # So that a saved figure's link has the choice too.

    def scene(result: Result) -> Scene:
        whole = maps.scene(result)
        cells = [cell for name, cell in zip(names, whole.cells, strict=True) if name in chosen]
        return replace(whole, cells=cells, columns=len(cells), side=max(whole.side, _SIDE))

    # Previews are cached by the maps' name.
    return replace(maps, name=" ".join([maps.name, *chosen]), scene=scene)
