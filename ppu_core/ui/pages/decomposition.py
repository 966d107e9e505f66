"""Expected loss as noise + variance + bias: exact, estimated, and as a Jensen gap."""

import numpy as np
import streamlit as st

from ppu_core.base.declarations import Choice, Number, menu
from ppu_core.base.progress import portion
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.decomposition import (
    CLAIMS,
    MIN_TRACKED_BIAS,
    BiasAgreement,
    DecompositionRequest,
    Estimate,
    JensenGap,
    JensenRequest,
    TermMaps,
    Tracking,
    Trends,
    run_estimate,
    run_jensen_gap,
    run_term_maps,
    run_tracking,
    run_trends,
)
from ppu_core.figures.decomposition import jensen_figure, term_maps, trend_bars
from ppu_core.measures.decomposition import DECOMPOSED_LOSS
from ppu_core.measures.families import FAMILIES
from ppu_core.measures.losses import LOSSES
from ppu_core.measures.methods import METHODS
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import live_maps
from ppu_core.ui.pages.page import Page, by_view
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.text import heading, reading_note

VIEW = Choice("view", "View", "maps", {"maps": "Maps", "jensen": "Jensen gap"})
FORMULAS = {
    "log": r"\underbrace{H(q)}_{\text{noise}} + \underbrace{\text{Bregman information}}"
    r"_{\text{variance}} + \underbrace{\mathrm{KL}(q \,\|\, g)}_{\text{bias}}",
    "brier": r"\underbrace{1 - \|q\|^2}_{\text{noise}} + \underbrace{\textstyle\sum_c "
    r"\mathrm{Var}\, p_c}_{\text{variance}} + \underbrace{\|\bar p - q\|^2}_{\text{bias}}",
}
_SYMBOLS = "q is the truth, p a member, and g the members' normalised geometric mean."
_MARKS = "Dots are the sample, and the red line is the members' boundary."
REACH = 3.0  # The sliders for θ run this far to each side of zero.
FAMILY = menu("family", "Family", "categorical", FAMILIES)


def _theta(name: str, label: str, default: float) -> Number:
    return Number(name, label, default, -REACH, REACH, step=0.1, minimum=-np.inf)


MEMBERS = [
    _theta(f"member{n}", f"Member {n}", start) for n, start in enumerate((-2.0, 0.5, 2.5), 1)
]
TRUTH = _theta("truth", "Truth", -1.5)


def read_request(controls: Controls) -> DecompositionRequest:
    sidebar = Sidebar(controls, hidden={"method", "sampling"})
    sidebar.model(sidebar.problem())
    with sidebar.front:
        loss = controls.control(DECOMPOSED_LOSS, segmented=True)
    sidebar.view()
    controls.publish()
    return DecompositionRequest(controls.settings, loss)


TERMS = Maps("decomposition", run_term_maps, lambda result: term_maps({"": result}))
ESTIMATE = Maps(
    "exact and estimated decomposition",
    run_estimate,
    lambda result: term_maps({"exact": result.exact, "estimated": result.estimated}),
)


def draw_terms_note(result: TermMaps) -> None:
    reading_note(
        "Noise is in the problem, variance comes from the luck of the sample, and bias is what "
        f"the members get wrong together. {_MARKS}",
        FORMULAS[result.request.loss],
        _SYMBOLS,
    )


def draw_estimate_note(result: Estimate) -> None:
    loss = result.exact.request.loss
    st.markdown(
        f"{bias_sentence('On held-out rows', result.on_rows, loss)}  \n"
        f"{bias_sentence('Over the whole map', result.on_map, loss)}"
    )
    reading_note(
        "Noise is in the problem, variance is the luck of the sample, and bias is what the members "
        "get wrong together. The estimate takes a flexible reference model for the truth, so it "
        f"cannot see a bias that the reference shares. {_MARKS}",
        FORMULAS[loss],
        f"{_SYMBOLS} The exact members each have a fresh sample. The estimate bootstraps the one "
        "sample, puts the reference in the place of q, and counts a gap b as a bias of "
        "b² / (b + e), where e is the reference's own likely error.",
    )


def bias_sentence(where: str, found: BiasAgreement, loss: str) -> str:
    unit = " nats" if loss == "log" else ""  # The Brier loss is a plain number.
    means = (
        f"{where}, the mean exact bias is **{found.exact:.3f}**{unit} and the estimate "
        f"**{found.estimated:.3f}**"
    )
    if found.correlation is not None:
        return f"{means}; point by point, they correlate at **{found.correlation:.2f}**."
    if found.exact <= MIN_TRACKED_BIAS:
        return f"{means}; there is too little bias to track."
    return f"{means}."


def draw_trends(result: Trends) -> None:
    tables = {"Sample size": result.by_sample_size}
    if result.flexibility_key:
        label = PARAMETERS[result.flexibility_key].label
        tables[f"{label}: stiff to flexible"] = result.by_flexibility
    show(trend_bars(tables, LOSSES[result.request.loss].unit), "trends")
    reading_note("Each exact term's mean over held-out rows.")


def draw_tracking(result: Tracking) -> None:
    text = result.correlations.map(lambda value: "–" if np.isnan(value) else f"{value:.2f}")
    for method, term in CLAIMS.items():
        text.loc[method, term] = f":orange-background[**{text.loc[method, term]}**]"
    n_classes = result.request.data.n_classes
    st.table(text.rename(index=lambda name: METHODS[name].title(n_classes)), border="horizontal")
    reading_note(
        "Rank correlation of each method, from one sample, with each exact term over held-out "
        "rows. Bold is the term that it claims. GradNorm and TracIn are evaluated on the network."
    )


def _maps_picture(controls: Controls) -> None:
    request = read_request(controls)
    draw_terms_note(live_maps(controls, TERMS, request))
    with progress_bar() as progress:
        draw_trends(run_trends(request, SHARED_CACHE, progress))


def _maps_full(controls: Controls) -> None:
    request = read_request(controls)
    heading("Where the loss comes from", "exact, from the truth, and estimated from one sample")
    draw_estimate_note(live_maps(controls, ESTIMATE, request))
    with progress_bar() as progress:
        trends = run_trends(request, SHARED_CACHE, portion(progress, 0, 0.5))
        left, right = st.columns([3, 2])
        with left:
            draw_trends(trends)
        tracking = run_tracking(request, SHARED_CACHE, portion(progress, 0.5, 1))
    with right:
        draw_tracking(tracking)


def read_jensen_request(controls: Controls) -> JensenRequest:
    with st.sidebar.container(gap="xsmall"):
        family = controls.control(FAMILY)
        members = tuple(controls.control(member) for member in MEMBERS)
        truth = controls.control(TRUTH)
    controls.publish()
    return JensenRequest(family, members, truth)


def draw_jensen_gap(result: JensenGap) -> None:
    request, found, family = result.request, result.terms, FAMILIES[result.request.family]
    st.markdown(
        f"Expected log loss **{found.total:.3f}** = noise **{found.noise:.3f}** + "
        f":orange[variance **{found.variance:.3f}**] + :violet[bias **{found.bias:.3f}**]"
    )
    show(jensen_figure(family, np.array(request.members), request.truth, REACH), "jensen")
    reading_note(
        "A convex curve lies below the mean of any points on it. That gap is the Bregman "
        "information: it closes when the members meet, wherever the truth is.",
        family.formula + r",\quad \text{variance} = \overline{A(\theta_m)} - A(\bar\theta),\quad "
        r"\text{bias} = A(\bar\theta) - A(\theta) - A'(\theta)(\bar\theta - \theta)",
    )


def _jensen_picture(controls: Controls) -> None:
    draw_jensen_gap(run_jensen_gap(read_jensen_request(controls)))


def _jensen_full(controls: Controls) -> None:
    request = read_jensen_request(controls)
    heading("Variance is a Jensen gap", FAMILIES[request.family].explanation)
    draw_jensen_gap(run_jensen_gap(request))


PAGE = Page(
    "decomposition",
    picture=by_view(VIEW, maps=_maps_picture, jensen=_jensen_picture),
    full=by_view(VIEW, maps=_maps_full, jensen=_jensen_full),
    defaults={"sampling": "fresh", "n_samples": 100, "n_members": 32, "resolution": 70},
)
