"""A landscape as a few lines of Python that give the same numbers."""

from collections.abc import Mapping
from typing import Any

from ppu_core.experiments.landscapes import Landscape


def recipe(shown: Landscape) -> str:
    settings, grid, method = shown.settings, shown.grid, shown.settings.method
    seed, size = settings["seed"], settings["n_samples"]
    options = settings.options(settings.classifier)
    classes = f"classes=range({shown.data.n_classes})"
    fresh = settings["sampling"] == "fresh"
    ensemble = {"n_members": settings["n_members"], "sampling": settings["sampling"]}
    ensemble |= {"options": options} if options else {}
    lines = [
        "import numpy as np",
        "import ppu_core as ppu",
        "",
        f"toy = ppu.{settings.toy()!r}",
        f"X, y = toy.sample({size}, random_state={seed})",
        f"xs = np.linspace({grid.x_range[0]}, {grid.x_range[1]}, {grid.resolution})",
        f"ys = np.linspace({grid.y_range[0]}, {grid.y_range[1]}, {grid.resolution})",
        "points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)",
        "",
        "ensemble = "
        + _call("Ensemble", [repr(settings.classifier.name)], ensemble | {"random_state": seed}),
        f"ensemble.fit_fresh(toy, {size})" if fresh else f"ensemble.fit(X, y, {classes})",
        "proba = ensemble.member_proba(points)  # (members, points, classes)",
    ]
    if "network" in method.needs:
        network = _call("NeuralNet", [], options | {"random_state": seed})
        lines += [f"network = {network}", f"network.fit(X, y, {classes})"]
    if method.needs == ("proba",):
        score = _call("uncertainty", [repr(method.name), "proba"], settings.options(method))
    else:
        inputs: list[str] = [need for need in method.needs if need != "progress"]
        score = _call(method.name, inputs, settings.options(method))
    lines += [f"scores = {score}{'.mean(axis=1)' if method.per_label else ''}", "print(scores)"]
    return "\n".join(lines) + "\n"


def _call(function: str, arguments: list[str], keywords: Mapping[str, Any]) -> str:
    spelled = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"ppu.{function}({', '.join(spelled)})"
