"""Where the networks run."""

import os

import torch

from ppu_core.base.errors import InputError

DEVICE_VARIABLE = "PPU_DEVICE"

_MAX_REASON_CHARACTERS = 200


def find_device(name: str | None) -> torch.device:
    """The named device, else the one in `PPU_DEVICE`, else the CPU."""
    name = name or os.environ.get(DEVICE_VARIABLE) or "cpu"
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        reason = str(error).splitlines()[0][:_MAX_REASON_CHARACTERS]
        raise InputError(
            f"The device {name!r} cannot be used ({reason}). Try cpu or cuda."
        ) from None
