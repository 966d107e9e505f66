"""Accuracy on free text, against TF-IDF with logistic regression, on halves of real tables.

python -m benchmarks.text reviews.csv:sentiment
"""

import argparse

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import ppu_core as ppu
from benchmarks.publishing import markdown_table, print_block
from benchmarks.real_tables import add_table_options, halves, real_tables

MAX_ERROR = 0.1

# scikit-learn's defaults, and the settings that are usual for text.
_BASELINES: dict[str, tuple[dict[str, object], int]] = {
    "TF-IDF": ({}, 1),
    "TF-IDF, pairs, C=10": ({"ngram_range": (1, 2), "sublinear_tf": True}, 10),
    "TF-IDF, C=10": ({"sublinear_tf": True}, 10),
}


def compare(train: pd.DataFrame, test: pd.DataFrame, target: str) -> dict[str, float]:
    """Each model's accuracy on `test`, and how our accepted rows fared."""
    report = ppu.score_table(train, target, test.drop(columns=target), MAX_ERROR, warn=False)
    names = [c.name for c in report.columns if c.kind == "text"]
    if not names:
        raise SystemExit("The table has no column of free text.")
    truth = test[target].to_numpy()
    right = report.rows["ppu_prediction"].to_numpy() == truth
    accepted = report.rows["ppu_decision"].to_numpy() == "accept"
    found = {"ours": right.mean()}
    seen, unseen = (half[names].fillna("").agg(" ".join, axis=1) for half in (train, test))
    for name, (options, strength) in _BASELINES.items():
        words = TfidfVectorizer(**options).fit(seen)
        model = LogisticRegression(C=strength, max_iter=1000)
        model.fit(words.transform(seen), train[target])
        found[name] = model.score(words.transform(unseen), truth)
    broken = (~right[accepted]).sum() > MAX_ERROR * accepted.sum()
    return found | {f"accepted at {MAX_ERROR:.0%}": accepted.mean(), "broken": float(broken)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser, splits=5)
    options = parser.parse_args()
    if not options.tables:
        parser.error("name a table with free text, as FILE:TARGET")
    seeds = range(options.first_seed, options.first_seed + options.splits)
    means = {
        name: pd.DataFrame([compare(*halves(frame, seed), target) for seed in seeds]).mean()
        for name, frame, target in real_tables(options.tables)
    }
    cells = pd.DataFrame(means).T.map("{:.1%}".format)
    print_block("text", markdown_table(["table", *cells], cells.itertuples()))


if __name__ == "__main__":
    main()
