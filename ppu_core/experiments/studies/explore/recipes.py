"""A landscape as a few lines of Python that give the same numbers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ppu_core.base.arrays import UNSCALED
from ppu_core.base.declarations import Declaration
from ppu_core.base.streams import Stream
from ppu_core.experiments.engine.datasets import REFERENCE_ROWS
from ppu_core.experiments.engine.landscapes import Landscape
from ppu_core.experiments.engine.settings import Settings


def recipe(shown: Landscape, sampling: str) -> str:
    settings, grid, method = shown.settings, shown.grid, shown.settings.method
    seed, size, data = settings["seed"], settings["n_samples"], shown.data
    options = settings.options(settings.classifier)
    classes = f"classes=range({data.n_classes})"
    fresh = sampling == "fresh"
    if data.toy:
        rows = [f"toy = ppu.{data.toy!r}", f"X, y = toy.sample({size}, random_state={seed})"]
    else:
        rows = [f"X = np.array({data.X.tolist()})", f"y = np.array({data.y.tolist()})"]
    scaled = []
    if data.scaling is not UNSCALED:
        scaled.append(f"mean, scale = {data.scaling.mean.tolist()}, {data.scaling.scale.tolist()}")
        scaled.append("X, points = (X - mean) / scale, (points - mean) / scale")
    ensemble = {"n_members": settings["n_members"], "sampling": sampling}
    ensemble |= {"options": settings.ensemble_options} if settings.ensemble_options else {}
    lines = [
        "import numpy as np",
        "import ppu_core as ppu",
        "",
        *plugin_lines(settings.classifier, method, *[settings.problem] * bool(data.toy)),
        *rows,
        f"xs = np.linspace({grid.x_range[0]}, {grid.x_range[1]}, {grid.resolution})",
        f"ys = np.linspace({grid.y_range[0]}, {grid.y_range[1]}, {grid.resolution})",
        "points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)",
        *scaled,
        "",
        "ensemble = "
        + spelled_call(
            "Ensemble", [repr(settings.classifier.name)], ensemble | {"random_state": seed}
        ),
        f"ensemble.fit_fresh(toy, {size})" if fresh else f"ensemble.fit(X, y, {classes})",
        "proba = ensemble.member_proba(points)  # (members, points, classes)",
    ]
    if "network" in method.needs:
        network = spelled_call("NeuralNet", [], options | {"random_state": seed})
        lines += [f"network = {network}", f"network.fit(X, y, {classes})"]
    lines.append(f"scores = {_score(settings, data.n_classes, 'points', 'proba')}")
    if settings["percentile"]:
        if data.reference is None:
            stream = [seed, Stream.REFERENCE_ROWS.value]
            reference = f"toy.sample({REFERENCE_ROWS}, random_state={stream})[0]"
        else:
            reference = f"np.array({data.scaling(data.reference).tolist()})"
        ranked = _score(settings, data.n_classes, "reference", "ensemble.member_proba(reference)")
        lines += [f"reference = {reference}", f"scores = ppu.percentile(scores, {ranked})"]
    lines.append("print(scores)")
    return "\n".join(lines) + "\n"


def plugin_lines(*used: Declaration) -> list[str]:
    """A script loads a plug-in's file by name. Its code and its folder are not the visitor's."""
    files = dict.fromkeys(Path(one.plugin.file).name for one in used if one.plugin)
    if not files:
        return []
    note = "# Run this in a folder with each plug-in's file, which whoever started the app has."
    return [note, *(f"ppu.load_plugin({file!r})" for file in files), ""]


def _score(settings: Settings, n_classes: int, points: str, proba: str) -> str:
    method, options = settings.method, settings.options(settings.method)
    if method.needs == ("proba",):
        return spelled_call("uncertainty", [repr(method.name), proba], options)
    if "estimated_truth" in method.needs:
        keywords = {"classes": range(n_classes), "random_state": settings["seed"]}
        return (
            spelled_call(method.function, [proba, "X", "y", points], keywords) + f".{method.name}"
        )
    named = {"points": points, "proba": proba}
    inputs = [f"{need}={named.get(need, need)}" for need in method.needs if need != "progress"]
    if method.is_plugin:
        return spelled_call("uncertainty", [repr(method.name), *inputs], options)
    return spelled_call(method.name, inputs, options) + ".mean(axis=1)" * method.per_label


def spelled_call(function: str, arguments: list[str], keywords: Mapping[str, Any]) -> str:
    spelled = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"ppu.{function}({', '.join(spelled)})"
