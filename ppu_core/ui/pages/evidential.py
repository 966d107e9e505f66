"""Evidential networks, trained here, beside the uncertainty that they claim to report."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ppu_core.base.declarations import Choice, Number, Steps
from ppu_core.base.progress import portion
from ppu_core.experiments.studies.evidential import (
    HEADS,
    SIZES,
    STRENGTHS,
    EvidentialRequest,
    HonestyRequest,
    SpreadCurves,
    TrainedNetworks,
    run_networks,
    run_spread_curves,
)
from ppu_core.figures.evidential import coin_densities, honesty_figure, spread_curves, spread_maps
from ppu_core.models.neural.evidential import EVIDENTIAL_LOSS, STRENGTH
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.live.maps import still_maps
from ppu_core.ui.pages.page import Page, by_view
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.text import heading, reading_note

VIEW = Choice("view", "View", "coin", {"coin": "Coin", "toy": "Map", "honesty": "Honesty"})
# Networks are trained for exactly these values, so a link may hold no others.
SIZE = Steps("size", "Sample size", 300, {size: f"{size:,}" for size in SIZES})
LAMBDA = Steps(
    STRENGTH.name,
    STRENGTH.label,
    STRENGTH.default,
    {v: f"{v:g}" for v in STRENGTHS},
    help=STRENGTH.help,
)
SURENESS = Number.at("sureness", "Your sureness, α + β", 10, 2, 5, 10, 20, 50, 100, 500)
PULL = r" + \lambda\, \mathrm{KL}(Q \,\|\, \mathrm{Dir}(1))"
FORMULAS = {
    "outer": r"\mathbb{E}_{p \sim Q}\,[-\log p_y]" + PULL,
    "inner": r"-\log \mathbb{E}_{p \sim Q}\,[p_y]" + PULL,
}

_COIN_HEIGHT, _COIN_HEIGHT_ALONE = 270, 450


def read_coin_request(controls: Controls) -> EvidentialRequest:
    sidebar = Sidebar(controls)
    with sidebar.front:
        loss, strength, size = _read_training(controls)
        heads = controls.control(HEADS)
    sidebar.control("seed", folded=True)
    controls.publish()
    return EvidentialRequest(controls.settings, loss, strength, size, heads)


def read_toy_request(controls: Controls) -> EvidentialRequest:
    sidebar = Sidebar(controls, hidden={"n_samples"})
    with sidebar.front:
        loss, strength, size = _read_training(controls)
    sidebar.problem()
    sidebar.control("seed", folded=True)
    sidebar.view()
    controls.publish()
    return EvidentialRequest(controls.settings, loss, strength, size)


def _read_training(controls: Controls) -> tuple[str, float, int]:
    loss = controls.control(EVIDENTIAL_LOSS, segmented=True)
    return loss, controls.control(LAMBDA), controls.control(SIZE)


def draw_coin(result: TrainedNetworks, height: int = _COIN_HEIGHT) -> None:
    show(coin_densities(result.trial, result.request.strength, height), "coin")


def draw_spread_maps(controls: Controls, result: TrainedNetworks) -> None:
    request = result.request
    still_maps(
        controls,
        "spread maps",
        [spread_maps(result.trial, request.strength, request.grid, request.data)],
    )


def draw_spread_curves(result: SpreadCurves) -> None:
    request = result.request
    show(spread_curves(result.study, request.size, request.strength), "spreads")
    reading_note(
        "Spread is the standard deviation of the probability. An honest one would follow the blue "
        "curve. Any band spans networks that differ only in their random start.",
        FORMULAS[request.loss],
        "Q is the Dirichlet distribution that the network reports, and y the label.",
    )


def _show_above_curves(request: EvidentialRequest, draw: Callable[[TrainedNetworks], None]) -> None:
    with progress_bar() as progress:
        draw(run_networks(request, SHARED_CACHE, portion(progress, 0, 0.2)))
        curves = run_spread_curves(request, SHARED_CACHE, portion(progress, 0.2, 1))
    draw_spread_curves(curves)


def _heading() -> None:
    heading("Evidential networks", "does the reported spread follow the evidence?")


def _coin_picture(controls: Controls) -> None:
    """Without the curves, which would answer a lesson's question."""
    request = read_coin_request(controls)
    with progress_bar() as progress:
        draw_coin(run_networks(request, SHARED_CACHE, progress), _COIN_HEIGHT_ALONE)
    reading_note("The wider a distribution, the less it claims to know about the chance.")


def _coin_full(controls: Controls) -> None:
    _heading()
    _show_above_curves(read_coin_request(controls), draw_coin)


def _toy_picture(controls: Controls) -> None:
    _show_above_curves(read_toy_request(controls), partial(draw_spread_maps, controls))


def _toy_full(controls: Controls) -> None:
    _heading()
    _toy_picture(controls)


def read_honesty_request(controls: Controls) -> HonestyRequest:
    with st.sidebar.container(gap="xsmall"):
        belief = controls.control(HEADS, label="Your best guess for heads")
        sureness, strength = controls.control(SURENESS), controls.control(LAMBDA)
    controls.publish()
    return HonestyRequest(belief, sureness, strength)


def draw_honesty(request: HonestyRequest) -> None:
    show(honesty_figure(request.belief, request.sureness, request.strength), "honesty")
    reading_note(
        "Log loss is lowest at your true belief. The outer loss is lowest where λ puts it, however "
        "sure you really are, and at λ = 0 it always pays to claim more.",
        FORMULAS["outer"],
    )


def _honesty_picture(controls: Controls) -> None:
    draw_honesty(read_honesty_request(controls))


def _honesty_full(controls: Controls) -> None:
    heading("Does honesty pay?", "what each report would cost you, by your own belief")
    _honesty_picture(controls)


PAGE = Page(
    "evidential",
    picture=by_view(VIEW, coin=_coin_picture, toy=_toy_picture, honesty=_honesty_picture),
    full=by_view(VIEW, coin=_coin_full, toy=_toy_full, honesty=_honesty_full),
    defaults={"problem": "moons", "resolution": 70},
)
