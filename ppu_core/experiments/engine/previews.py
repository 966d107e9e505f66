"""Previews: the same experiment, with so few members and pixels that it can follow a slider."""

from ppu_core.experiments.engine.budget import toy_work
from ppu_core.experiments.engine.settings import Settings

PREVIEW_MEMBERS = 8

_MAX_RESOLUTION, _MIN_RESOLUTION = 50, 25
_FRAME_SECONDS = 0.08  # By the budget's cautious estimate.


def preview_settings(settings: Settings, keep_members: bool = False) -> Settings:
    """Its members are the first of the full ensemble's, so a preview is real and only rougher."""
    exact = settings["resolution"]
    resolution = min(exact, _MAX_RESOLUTION, max(_MIN_RESOLUTION, exact // 2))
    members = settings["n_members"] if keep_members else min(settings["n_members"], PREVIEW_MEMBERS)
    small = settings | {"resolution": resolution, "n_members": members}
    seconds = toy_work(small).seconds()
    if seconds.scoring > _FRAME_SECONDS:
        small |= {"resolution": min(resolution, _MIN_RESOLUTION)}
    if seconds.training > _FRAME_SECONDS and not keep_members:
        small |= {"n_members": min(members, PREVIEW_MEMBERS // 2)}
    return small
