"""The groups of controls that several pages share."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from ppu_core.base.declarations import AUTO, Declaration, Flag
from ppu_core.experiments.engine.settings import PARAMETERS, keys_of
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.models.samplings import BOOTSTRAP, SAMPLINGS
from ppu_core.ui.controls.base import Controls

SHARED_SCALE = Flag("shared", "One scale per unit", True)

_FRONT = ("separation", "noise", "n_classes")


class Sidebar:
    """Front controls first, and the rest folded away below. Keys in `hidden` are left out."""

    def __init__(self, controls: Controls, hidden: Collection[str] = ()) -> None:
        self.controls, self.hidden = controls, set(hidden)
        self.front = self.method_area = st.sidebar.container(gap="xsmall")
        self.folded = controls.folded_area("More settings")

    def control(self, key: str, folded: bool = False, **look: Any) -> None:
        if key not in self.hidden:
            self.hidden.add(key)  # Several panels may ask for the same control.
            with self.folded if folded else self.method_area if key == "method" else self.front:
                self.controls.control(key, segmented=key.endswith("n_classes"), **look)

    def problem(self) -> int:
        """The generator and its sample. Gives the number of classes."""
        if "problem" in self.hidden:
            self.control("n_samples")
            return 2
        self.control("problem")
        problem = self.controls.settings.problem
        self.controls.enter_problem(problem.name)
        for key in keys_of(problem):
            self.control(key, folded=not (problem.is_plugin or PARAMETERS[key].name in _FRONT))
        self.control("n_samples")
        return self.controls.settings.n_classes

    def model(self, n_classes: int, fresh: bool = True) -> None:
        """The classifier, the method and the ensemble. `fresh` offers fresh samples."""
        choose_classifier, choose_method = (
            key not in self.hidden for key in ("classifier", "method")
        )
        method = METHODS[self.controls.peek("method")]
        source = SAMPLINGS.get(self.controls.peek("sampling"), BOOTSTRAP)
        # What has decided the classifier, if the user cannot.
        decider: Declaration | None = None
        if choose_classifier and choose_method and "network" in method.needs:
            decider, needed = method, CLASSIFIERS[NETWORK]
        elif choose_classifier and "sampling" not in self.hidden and source.fits:
            decider, needed = source, CLASSIFIERS[next(iter(source.fits))]
        if decider:
            self.controls.value("classifier")
            with self.front:
                self.controls.locked_choice("Classifier", needed.label)
                self.controls.note(f"“{decider.label}” needs this classifier.")
        else:
            self.control("classifier")
        self.control("method", format_func=lambda name: METHODS[name].title(n_classes))
        # A family's loss and part say what is measured, so they are not folded away.
        if choose_method and f"{method.name}.part" in PARAMETERS:
            self.parameters(method, n_classes, folded=False)
        # A source that makes its members from one fit needs its classifier to be available.
        one_fit = (NETWORK,) if decider is method else CLASSIFIERS if choose_classifier else ()
        self.ensemble(n_classes, fresh, one_fit)
        if choose_classifier:
            self.parameters(self.controls.settings.classifier, n_classes)
        if choose_method:
            self.parameters(method, n_classes)

    def ensemble(self, n_classes: int, fresh: bool = True, one_fit: Collection[str] = ()) -> None:
        """`one_fit` names the classifiers whose sources of members without retraining to offer."""
        offered = [AUTO] + [
            name
            for name, source in SAMPLINGS.items()
            if (fresh or not source.needs_generator)
            and (source.fits is None or any(map(source.works_with, one_fit)))
        ]
        chosen = self.controls.peek("sampling")
        if overruled := "sampling" not in self.hidden and chosen not in offered:
            self.controls.overrule("sampling", AUTO)
        self.control("sampling", options=offered)
        if overruled:
            with self.front:
                label = SAMPLINGS[chosen].label
                self.controls.note(f"“{label}” does not apply here, and returns when it does.")
        self.parameters(self.controls.settings.sampling, n_classes, folded=False)
        self.control("n_members", folded=True)
        self.control("seed", folded=True)

    def view(self) -> None:
        self.control("resolution", folded=True)
        self.control("zoom", folded=True)

    def parameters(self, declared: Declaration, n_classes: int, folded: bool = True) -> None:
        waiting = set(self.controls.settings.applicable(declared, n_classes)) - self.hidden
        if folded and waiting:
            with self.folded:
                self.controls.group_label(declared.label, declared.explanation)
        for key in keys_of(declared):
            if key in self.controls.settings.applicable(declared, n_classes):
                self.control(key, folded)
