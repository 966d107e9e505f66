"""Where the networks run."""

import os
from functools import cache

import torch

from ppu_core.base.errors import InputError
from ppu_core.models.neural.optimizers import Adam

DEVICE_VARIABLE = "PPU_DEVICE"

_MAX_REASON_CHARACTERS = 200


def find_device(name: str | None) -> torch.device:
    """The named device, else the one in `PPU_DEVICE`, else the CPU, if it can do our work."""
    name = name or os.environ.get(DEVICE_VARIABLE) or "cpu"
    try:
        device = torch.empty(0, device=name).device
        _rehearse(device)
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        reason = str(error).partition("\n")[0][:_MAX_REASON_CHARACTERS]
        raise InputError(
            f"The device {name!r} cannot be used ({reason}). Try cpu or cuda."
        ) from None
    return device


@cache
def _rehearse(device: torch.device) -> None:
    """Take a step of fused Adam, and read back a softmax in float64, which Apple's mps lacks."""
    weights = torch.zeros(2, dtype=torch.float32, device=device)
    Adam(weights).step(torch.ones_like(weights), rate=0.1)
    weights.softmax(dim=0, dtype=torch.float64).cpu()
