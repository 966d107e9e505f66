"""Evidential networks, trained here, beside the uncertainty that they claim to report."""

from dataclasses import replace

import streamlit as st

from ppu_core.base.declarations import Choice, Number, Steps
from ppu_core.base.progress import portion
from ppu_core.experiments.engine.datasets import toy_dataset
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.studies.evidential import HEADS, SIZES, STRENGTHS, Coin, run_trial, study
from ppu_core.figures.evidential import coin_densities, honesty_figure, spread_curves, spread_maps
from ppu_core.models.neural.evidential import EVIDENTIAL_LOSS, STRENGTH
from ppu_core.ui.charts import show
from ppu_core.ui.link import Link
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.sidebar import Sidebar
from ppu_core.ui.text import reading_note

DEFAULTS = {"problem": "moons", "resolution": 70}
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


def draw(link: Link) -> None:
    with st.sidebar:
        view = link.control(VIEW, segmented=True, label_visibility="collapsed")
    if view == "honesty":
        _honesty(link)
    else:
        _trained(link, on_coin=view == "coin")


def _trained(link: Link, on_coin: bool) -> None:
    sidebar = Sidebar(link, hidden={"n_samples"})
    with sidebar.front:
        loss = link.control(EVIDENTIAL_LOSS, segmented=True)
        strength, size = link.control(LAMBDA), link.control(SIZE)
        heads = link.control(HEADS) if on_coin else sidebar.problem()
    sidebar.control("seed", folded=True)
    if not on_coin:
        sidebar.view()
    link.publish()

    settings = link.settings | {"n_samples": max(size, 20)}
    link.heading("Evidential networks", "does the reported spread follow the evidence?")
    source = Coin(heads) if on_coin else settings.toy()
    with progress_bar() as progress:
        trial = run_trial(
            source, size, loss, settings["seed"], SHARED_CACHE, portion(progress, 0, 0.2)
        )
        if on_coin:
            show(coin_densities(trial, strength, 450 if link.embedded else 270), "coin")
        else:
            sample = toy_dataset(settings)
            data = replace(sample, X=sample.X[:size], y=sample.y[:size])
            show(spread_maps(trial, strength, toy_grid(settings), data), "spread maps")
        if link.embedded and on_coin:  # The curves below would answer a lesson's question.
            reading_note("The wider a distribution, the less it claims to know about the chance.")
            return
        found = study(source, loss, settings["seed"], SHARED_CACHE, portion(progress, 0.2, 1))
    show(spread_curves(found, size, strength), "spreads")
    reading_note(
        "Spread is the standard deviation of the probability. An honest one would follow the blue "
        "curve. Any band spans networks that differ only in their random start.",
        FORMULAS[loss],
        "Q is the Dirichlet distribution that the network reports, and y the label.",
    )


def _honesty(link: Link) -> None:
    with st.sidebar.container(gap="xsmall"):
        belief = link.control(HEADS, label="Your best guess for heads")
        sureness, strength = link.control(SURENESS), link.control(LAMBDA)
    link.publish()
    link.heading("Does honesty pay?", "what each report would cost you, by your own belief")
    show(honesty_figure(belief, sureness, strength), "honesty")
    reading_note(
        "Log loss is lowest at your true belief. The outer loss is lowest where λ puts it, however "
        "sure you really are, and at λ = 0 it always pays to claim more.",
        FORMULAS["outer"],
    )


if __name__ == "__main__":
    draw(Link("evidential", DEFAULTS))
