"""Record what the library and the pages give, to show that a change leaves it as it was.

python -m benchmarks.snapshot record FILE [--data FOLDER] [--part NAME ...]
python -m benchmarks.snapshot compare BEFORE AFTER

It uses only documented names and links, so the same file runs against an older checkout.
"""

import argparse
import json
import pickle
import tomllib
import warnings
from collections.abc import Callable, Iterator
from difflib import ndiff
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from streamlit.testing.v1 import AppTest

import ppu_core as ppu
from ppu_core.base.paths import APP_ROOT, ASSETS

Outputs = Iterator[tuple[str, Any]]

CLASSIFIERS = (
    *("knn", "svm", "gaussian_process", "decision_tree", "random_forest", "xgboost"),
    *("naive_bayes", "neural_net", "logistic"),
)
MEMBER_METHODS = ("bregman", "dirichlet", "flip", "second_order", "wasserstein", "credal")
LINKS = (
    *("/", "/?trust=true&point=0.3,0.2", "/?edits=erase_0_0_0.4~1_1_1_0.3&percentile=true"),
    *("/compare", "/sensitivity", "/decomposition", "/decomposition?view=jensen"),
    *("/tracin?point=1,1", "/tracin?view=threshold", "/second-order?point=0,0"),
    *("/second-order?view=priors", "/second-order?view=sandbox", "/evidential"),
    *("/evidential?view=toy", "/evidential?view=honesty", "/titanic", "/score"),
    *("/scoreboard?n_seeds=2", "/scoreboard?n_seeds=2&task=active&data=moons"),
    *(f"/scoreboard?n_seeds=2&task={task}" for task in ("masked", "new_class", "shifted")),
)
MAX_PUBLIC_ROWS = 3000


def library_outputs() -> Outputs:
    for toy in (ppu.Toy("moons"), ppu.Toy("ring_blobs", n_classes=3)):
        (X, y), points = toy.sample(200, 1), toy.sample(100, 2)[0]
        for name in CLASSIFIERS:
            for sampling in ("bootstrap", "seed", "fresh"):
                ensemble = ppu.Ensemble(name, 6, sampling=sampling, random_state=3)
                ensemble.fit_fresh(toy, 200) if sampling == "fresh" else ensemble.fit(X, y)
                yield f"{toy.name} {name} {sampling}", ensemble.member_proba(points)
        proba = ppu.Ensemble(LogisticRegression(), 8, random_state=4).fit(X, y).member_proba(points)
        for method in MEMBER_METHODS:
            yield f"{toy.name} {method}", ppu.uncertainty(method, proba)
        network = ppu.NeuralNet(random_state=5).fit(X, y)
        evidential = ppu.EvidentialNet(random_state=5).fit(X, y)
        yield f"{toy.name} decompose", ppu.decompose(proba, toy.posterior(points)).total
        yield f"{toy.name} gradnorm", ppu.gradnorm(network, points, "all")
        yield f"{toy.name} tracin", ppu.tracin(network, X, y, points, automatic=True)
        yield f"{toy.name} tracin, module", ppu.tracin(network.to_module(), X, y, points)
        yield f"{toy.name} data_gap", ppu.data_gap(X, points)
        yield f"{toy.name} evidential", evidential.concentration(points)
    X, y = load_wine(return_X_y=True)
    yield "wine data_gap", ppu.data_gap(X[::2], X[1::2])
    yield "sweep", ppu.run_sweep(ppu.Sweep(ppu.Settings(), {"n_samples": [30, 100]}, 2))


def report_outputs(report: Any) -> dict[str, Any]:
    return {
        "rows": report.rows,
        "sentences": [*report.cautions, *report.notes],
        "roles": [f"{column.name} {column.kind} {column.role}" for column in report.columns],
        "weak groups": report.weak_groups,
        "by column": report.by_column(report.columns[0].name),
        "queue": report.queue(report.rows.ppu_prediction.iloc[0], 20).summary(),
        "members": [report.members(row) for row in (0, -1)],
        "neighbours": report.neighbours(0),
    }


def table_outputs(folder: Path | None) -> Outputs:
    orders = ppu.read_table(ASSETS / "sample_orders.csv")
    old, new = orders[:1500], orders[1500:]
    unlabelled = pd.concat([old, new.assign(returned="")])
    unlabelled.attrs = orders.attrs
    jobs: dict[str, tuple[pd.DataFrame, str, pd.DataFrame | None, dict[str, Any]]] = {
        "orders": (orders, "returned", None, {"methods": ["bregman"], "percentiles": True}),
        "orders, new": (old, "returned", new, {"methods": ["credal"], "percentiles": True}),
        "orders, unlabelled": (unlabelled, "returned", None, {"max_error": 0.1}),
    }
    for name in ("neural_net", "knn", "logistic", "xgboost"):
        jobs[f"orders, {name}"] = old, "returned", new, {"classifier": name}
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(2400, 4)), columns=list("abcd"))
    chance = 1 / (1 + np.exp(-4 * numbers.a - numbers.b))
    timed = numbers.assign(week=np.arange(2400), y=rng.random(2400) < chance)
    early, late = timed[:1600], timed[1600:]
    with_model = timed.assign(p=chance.round(3))
    model = LogisticRegression().fit(late[["a", "b"]], late.y)
    jobs |= {
        "time": (timed, "y", None, {"time": "week"}),
        "time, new": (early, "y", late.assign(d=late.d + 2), {"time": "week"}),
        "shift": (early, "y", late.assign(a=late.a + 0.5), {}),
        "probabilities": (with_model, "y", None, {"probabilities": {True: "p"}}),
        "in sample": (timed.assign(guess=timed.y), "y", None, {"prediction": "guess"}),
        "model": (early, "y", late.assign(c=np.nan), {"model": model}),
    }
    if folder:
        index = pd.read_csv(folder / "index.tsv", sep="\t").dropna(subset="target")
        for file, target in zip(index.file, index.target, strict=True):
            table = ppu.read_table(folder / file)
            table = table.sample(min(len(table), MAX_PUBLIC_ROWS), random_state=0)
            jobs[file] = table[::2], target, table[1::2], {"max_error": 0.1}
    for name, (table, target, rows, options) in jobs.items():
        yield name, report_outputs(ppu.score_table(table, target, rows, **options))


def _run_script(path: str) -> None:
    import runpy
    from types import SimpleNamespace

    from ppu_core.ui.frame import run_page

    run_page(SimpleNamespace(title="", run=lambda: runpy.run_path(path, run_name="__main__")))


def _numbers_in(spec: Any) -> Iterator[Any]:
    """A Plotly figure's data, without its words and its look."""
    for trace in spec["data"]:
        yield [json.dumps(trace.get(axis)) for axis in "xyz"]


def page_outputs() -> Outputs:
    links = list(LINKS)
    for path in sorted((ASSETS / "lessons").glob("*.toml")):
        name = path.stem.lstrip("0123456789-")
        steps = range(1, len(tomllib.loads(path.read_text())["step"]) + 1)
        links += [f"/lessons?lesson={name}&{name}.step={step}" for step in steps]
    for link in links:
        script = APP_ROOT / "pages" / f"{urlsplit(link).path[1:].replace('-', '_') or 'explore'}.py"
        app = AppTest.from_function(_run_script, args=(str(script),), default_timeout=300)
        app.query_params.update(parse_qsl(urlsplit(link).query))
        app.run()
        charts: Any = app.get("plotly_chart")
        kinds = app.markdown, app.caption, app.info, app.warning, app.error, app.exception
        outputs = {
            "charts": [list(_numbers_in(json.loads(chart.proto.spec))) for chart in charts],
            "sentences": [element.value for kind in kinds for element in kind],
            "tables": [table.value for table in app.table],
            "address": dict(app.query_params),
        }
        yield link, outputs


def differences(name: str, before: Any, after: Any) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from differences(f"{name} / {key}", before.get(key), after.get(key))
    elif isinstance(before, pd.DataFrame) and isinstance(after, pd.DataFrame):
        columns = ({key: column.to_numpy() for key, column in f.items()} for f in (before, after))
        yield from differences(name, *columns)
    elif name.endswith("sentences") and before != after:
        yield from (f"{name}: {line}" for line in ndiff(before, after) if line[0] in "+-")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for at, pair in enumerate(zip(before, after, strict=True)):
            yield from differences(f"{name} / {at}", *pair)
    elif not pd.Series(np.ravel(before)).equals(pd.Series(np.ravel(after))):
        is_numeric = all(np.asarray(side).dtype.kind == "f" for side in (before, after))
        comparable = is_numeric and np.shape(before) == np.shape(after)
        yield f"{name}: " + (
            f"by {np.nanmax(abs(before - after)):.2g}" if comparable else "differs"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--data", type=Path, help="a folder of public tables, with index.tsv")
    parser.add_argument("--part", action="append", choices=["library", "tables", "pages"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    parts: dict[str, Callable[[], Outputs]] = {
        "library": library_outputs,
        "tables": lambda: table_outputs(options.data),
        "pages": page_outputs,
    }
    if options.action == "record":
        recorded = {part: dict(parts[part]()) for part in options.part or parts}
        options.files[0].write_bytes(pickle.dumps(recorded))
        return
    before, after = (pickle.loads(file.read_bytes()) for file in options.files)
    for part in after:
        found = list(differences(part, before[part], after[part]))
        print(*found, f"{part}: {len(found)} differences in {len(after[part])} cases", sep="\n")


if __name__ == "__main__":
    main()
