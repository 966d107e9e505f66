"""A step's claims, computed on the requests that its page makes from its link."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.claims.findings import Finding, run_claim
from ppu_core.experiments.studies.claims.statements import Changes
from ppu_core.experiments.studies.lessons import Step
from ppu_core.experiments.studies.second_order.sandbox import PLACED, START, SandboxRequest
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.preset import FixedControls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.pages import (
    active_learning,
    calibration,
    compare,
    decomposition,
    evidential,
    explore,
    regression,
    second_order,
    titanic,
    tracin,
)
from ppu_core.ui.pages.catalogue import PAGES


def _read_sandbox(controls: Controls) -> SandboxRequest:
    """The page's own reader would draw its Undo button a second time."""
    return SandboxRequest(*map(controls.value, (second_order.CLASSES, START, PLACED)))


def _read_tracin(controls: Controls) -> object:
    return tracin.read_request(controls, st.sidebar.container())


# By page and view. A link that names no view opens the first.
_READERS: dict[str, dict[str, Callable[[Controls], object]]] = {
    "explore": {"": lambda controls: explore.read_request(controls, Sidebar(controls))},
    "active_learning": {"": active_learning.read_request},
    "compare": {"": compare.read_request},
    "calibration": {
        "temperature": calibration.read_temperature_request,
        "sets": calibration.read_sets_request,
    },
    "regression": {"": regression.read_request},
    "decomposition": {"maps": decomposition.read_request},
    "evidential": {
        "coin": evidential.read_coin_request,
        "honesty": evidential.read_honesty_request,
    },
    "second_order": {
        "maps": second_order.read_maps_request,
        "priors": second_order.read_priors_request,
        "sandbox": _read_sandbox,
    },
    "titanic": {"": titanic.read_request},
    "tracin": dict.fromkeys(tracin.VIEW.options, _read_tracin),
}


def request_at(step: Step, changes: Changes) -> object:
    """The request that the step's page makes, once the link has these changes."""
    query, views = step.query | dict(changes), _READERS.get(step.page, {})
    view = query.get("view", next(iter(views), ""))
    if view not in views:
        raise InputError(f"No claim can be computed on the picture at {step.link}.")
    controls = FixedControls(PAGES[step.page].defaults, query)
    request = views[view](controls)
    controls.check_used(changes)
    return request


def run_claims(step: Step, cache: StageCache, progress: Progress = silent) -> list[Finding]:
    return [
        run_claim(claim, partial(request_at, step), cache, nth_of(progress, at, len(step.claims)))
        for at, claim in enumerate(step.claims)
    ]
