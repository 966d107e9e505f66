"""The groups of controls that several pages share."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Declaration
from ppu_core.experiments.settings import PARAMETERS, keys_of
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.ui.link import Link

_FRONT = ("separation", "noise", "n_classes")


class Sidebar:
    """Front controls first, and the rest folded away below. Keys in `hidden` are left out."""

    def __init__(self, link: Link, hidden: Collection[str] = ()) -> None:
        self.link, self.hidden = link, set(hidden)
        self.front = st.sidebar.container(gap="xsmall")
        self.folded = st.sidebar.expander("More settings")

    def control(self, key: str, folded: bool = False, **look: Any) -> None:
        if key not in self.hidden:
            with self.folded if folded else self.front:
                self.link.control(key, segmented=key.endswith("n_classes"), **look)

    def problem(self) -> int:
        """The generator and its sample. Gives the number of classes."""
        self.control("problem")
        problem = self.link.settings.problem
        for key in keys_of(problem):
            self.control(key, folded=PARAMETERS[key].name not in _FRONT)
        self.control("n_samples")
        return self.link.settings.options(problem).get("n_classes", 2)

    def model(self, n_classes: int, fresh: bool = True) -> None:
        """The classifier, the method and the ensemble. `fresh` offers fresh samples."""
        method = METHODS[self.link.peek("method")]
        if "network" in method.needs and "method" not in self.hidden:
            self.link.value("classifier")
            self.front.selectbox("Classifier", [CLASSIFIERS[NETWORK].label], disabled=True)
        else:
            self.control("classifier")
        self.control("method", format_func=lambda name: METHODS[name].title(n_classes))
        settings = self.link.settings
        if "network" in settings.method.needs:
            self.front.caption(f"{method.label} needs the network, so that is the classifier.")
        self.ensemble(fresh)
        if "classifier" not in self.hidden:
            self.parameters(settings.classifier, n_classes)
        if "method" not in self.hidden:
            self.parameters(settings.method, n_classes)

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
        if folded and set(keys_of(declared)) - self.hidden:
            self.folded.markdown(f"**{declared.label}**", help=declared.explanation)
        for key in keys_of(declared):
            if key in self.link.settings.applicable(declared, n_classes):
                self.control(key, folded)
