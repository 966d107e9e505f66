"""The groups of controls that several pages share."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Declaration, Flag
from ppu_core.experiments.engine.settings import PARAMETERS, keys_of
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.ui.link import Link

SHARED_SCALE = Flag("shared", "One scale for all panels", True)

_FRONT = ("separation", "noise", "n_classes")


class Sidebar:
    """Front controls first, and the rest folded away below. Keys in `hidden` are left out."""

    def __init__(self, link: Link, hidden: Collection[str] = ()) -> None:
        self.link, self.hidden = link, set(hidden)
        self.front = self.method_area = st.sidebar.container(gap="xsmall")
        self.folded = self.front if link.embedded else st.sidebar.expander("More settings")

    def control(self, key: str, folded: bool = False, **look: Any) -> None:
        if key not in self.hidden:
            self.hidden.add(key)  # Several panels may ask for the same control.
            with self.folded if folded else self.method_area if key == "method" else self.front:
                self.link.control(key, segmented=key.endswith("n_classes"), **look)

    def problem(self) -> int:
        """The generator and its sample. Gives the number of classes."""
        if "problem" in self.hidden:
            self.control("n_samples")
            return 2
        self.control("problem")
        problem = self.link.settings.problem
        for key in keys_of(problem):
            self.control(key, folded=PARAMETERS[key].name not in _FRONT)
        self.control("n_samples")
        return self.link.settings.n_classes

    def model(self, n_classes: int, fresh: bool = True) -> None:
        """The classifier, the method and the ensemble. `fresh` offers fresh samples."""
        choose_classifier, choose_method = (
            key not in self.hidden for key in ("classifier", "method")
        )
        method = METHODS[self.link.peek("method")]
        forced = choose_method and choose_classifier and "network" in method.needs
        explain = forced and not self.link.embedded
        if forced:
            self.link.value("classifier")
        else:
            self.control("classifier")
        if explain:
            self.front.selectbox("Classifier", [CLASSIFIERS[NETWORK].label], disabled=True)
        self.control("method", format_func=lambda name: METHODS[name].title(n_classes))
        if explain:
            self.front.caption(f"{method.label} needs the network, so that is the classifier.")
        # A family's loss and part say what is measured, so they are not folded away.
        if choose_method and f"{method.name}.part" in PARAMETERS:
            self.parameters(method, n_classes, folded=False)
        self.ensemble(fresh)
        if choose_classifier:
            self.parameters(self.link.settings.classifier, n_classes)
        if choose_method:
            self.parameters(method, n_classes)

    def ensemble(self, fresh: bool = True) -> None:
        self.control("n_members", folded=True)
        if not fresh and self.link.peek("sampling") == "fresh":
            self.link.keep("sampling", "bootstrap")
        ways = ["bootstrap", "fresh", "seed"] if fresh else ["bootstrap", "seed"]
        self.control("sampling", folded=True, options=ways)
        self.control("seed", folded=True)

    def view(self) -> None:
        self.control("resolution", folded=True)
        self.control("zoom", folded=True)

    def parameters(self, declared: Declaration, n_classes: int, folded: bool = True) -> None:
        waiting = set(self.link.settings.applicable(declared, n_classes)) - self.hidden
        if folded and waiting and not self.link.embedded:
            self.folded.markdown(f"**{declared.label}**", help=declared.explanation)
        for key in keys_of(declared):
            if key in self.link.settings.applicable(declared, n_classes):
                self.control(key, folded)
