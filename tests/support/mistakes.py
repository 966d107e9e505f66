"""Ordinary mistakes and shifts, each as a function from a seed to a job whose answers are known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import ppu_core as ppu
from ppu_core.base.paths import ASSETS
from tests.support import simulated

ROWS, NEW_ROWS = 3000, 4000


@dataclass(frozen=True)
class Trial:
    """`new` has its labels, which the scoring never sees. If `appended`, both are one file."""

    table: pd.DataFrame
    new: pd.DataFrame
    options: dict[str, Any] = field(default_factory=dict)
    appended: bool = False


Case = Callable[[int], Trial]
Change = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def drawn(make: Callable[[int, int], pd.DataFrame], seed: int, **options: Any) -> Trial:
    return Trial(make(ROWS, seed), make(NEW_ROWS, seed + 10_000), options)


def changed(change: Change, seed: int, n_rows: int = NEW_ROWS) -> Trial:
    """Subscribers, with something done to the new ones."""
    new = change(simulated.churn(3 * NEW_ROWS, seed + 10_000), np.random.default_rng(seed))
    return Trial(simulated.churn(ROWS, seed), new[:n_rows])


def copies(change: Change, seed: int) -> Trial:
    """Labelled records that repeat, with what `change` varies; new records appear once."""
    rng = np.random.default_rng([seed, 5])
    table = change(simulated.repeated(simulated.churn(ROWS // 2, seed), seed), rng)
    new = simulated.churn(NEW_ROWS, seed + 10_000).rename(lambda record: record + ROWS)
    return Trial(table.reset_index(drop=True), change(new, rng))


def stamped(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return simulated.with_days(table, 0, 365, int(rng.integers(2**31)))


def measured(table: pd.DataFrame, rng: np.random.Generator, noise: float) -> pd.DataFrame:
    """Every number is read again, off by `noise` of its standard deviation."""
    numbers = table.select_dtypes("number")
    return table.assign(**(numbers + rng.normal(size=numbers.shape) * noise * numbers.std().values))


def numbered(table: pd.DataFrame, rng: np.random.Generator, name: str) -> pd.DataFrame:
    """Only the customer's number and the categories repeat exactly."""
    return measured(table, rng, 0.2).assign(**{name: 100_000 + table.index * 7919 % 100_003})


def external(model: Callable[[], Any], seed: int, n_rows: int | None) -> Trial:
    """Probabilities of a model trained on `n_rows` other rows, or else on the labelled ones."""
    trial = drawn(simulated.churn, seed)
    training = simulated.churn(n_rows, seed + 20_000) if n_rows else trial.table
    fitted = pipeline(model()).fit(training.drop(columns="y"), training.y)
    table, new = (t.assign(p=fitted.predict_proba(t)[:, 1]) for t in (trial.table, trial.new))
    return Trial(table, new, {"probabilities": {"yes": "p"}})


def pipeline(classifier: Any) -> Any:
    categories = ["contract", "paperless", "postcode", "gender"]
    encoder = OneHotEncoder(handle_unknown="ignore")
    columns = make_column_transformer((encoder, categories), remainder=StandardScaler())
    return make_pipeline(columns, classifier)


def filled_in_later(placeholder: Any, seed: int, early: float = 0) -> Trial:
    """Most leavers get a refund, once they have left. Of the new ones, `early` have already."""
    trial, rng = drawn(simulated.churn, seed), np.random.default_rng(seed)
    paid = (trial.table.y == "yes") & (rng.random(ROWS) < 0.9)
    table = trial.table.assign(refund=np.where(paid, rng.gamma(2, 20, ROWS).round(2), placeholder))
    gone = (trial.new.y == "yes") & (rng.random(NEW_ROWS) < early)
    return Trial(table, trial.new.assign(refund=np.where(gone, 30, placeholder)), appended=True)


def array_model(seed: int) -> Trial:
    def numbers(n_rows: int, seed: int) -> pd.DataFrame:
        return simulated.plain(n_rows, seed).drop(columns="region")

    training = numbers(ROWS, seed + 20_000)
    model = HistGradientBoostingClassifier(random_state=seed)
    trial = drawn(numbers, seed, model=model.fit(training.drop(columns="y").values, training.y))
    return Trial(trial.table, trial.new[["x1", "x0", "x2", "x4", "x3", "y"]], trial.options)


def pipeline_on_text(seed: int) -> Trial:
    training = simulated.churn(ROWS, seed + 20_000)
    model = pipeline(LogisticRegression()).fit(training.drop(columns="y"), training.y)
    trial = drawn(simulated.churn, seed)
    table, new = (ppu.read_table(t.to_csv(index=False).encode()) for t in (trial.table, trial.new))
    return Trial(table, new, {"model": model})


def written_unit(seed: int) -> Trial:
    trial = drawn(simulated.churn, seed)
    table = trial.table.assign(parcel=trial.table.parcel.map("{:g} g".format))
    return Trial(table, trial.new.assign(parcel=(trial.new.parcel / 1000).map("{:g} kg".format)))


def drift(seed: int) -> Trial:
    whole = simulated.drifting(2 * ROWS, seed)
    return Trial(whole[: 5 * ROWS // 3], whole[5 * ROWS // 3 :])


def leavers(share: float) -> Change:
    return lambda new, _: simulated.with_class_share(new, new.y == "yes", share).sample(
        frac=1, random_state=0
    )


def campaign(new: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """It reaches newer customers on monthly contracts, and more of those who are about to leave."""
    chance = (1 - new.months / 80) * np.where(new.contract == "monthly", 1, 0.5)
    return new[rng.random(len(new)) < chance * np.where(new.y == "yes", 1, 0.6)]


def blanked(name: str, share: float) -> Change:
    return lambda new, rng: new.assign(**{name: new[name].mask(rng.random(len(new)) < share)})


def scaled(name: str, factor: float, share: float = 1) -> Change:
    return lambda new, rng: new.assign(
        **{name: new[name] * np.where(rng.random(len(new)) < share, factor, 1)}
    )


FOREST = partial(RandomForestClassifier, 50, random_state=0)
BOOSTING = partial(HistGradientBoostingClassifier, random_state=0)

MISTAKES: dict[str, Case] = {
    "copies with other timestamps": partial(copies, stamped),
    "copies with another reading": partial(
        copies, lambda t, rng: t.assign(reading=rng.normal(size=len(t)).round(2))
    ),
    "copies with every number 2% off": partial(copies, partial(measured, noise=0.02)),
    "copies with every number 10% off": partial(copies, partial(measured, noise=0.1)),
    "copies with every number 20% off": partial(copies, partial(measured, noise=0.2)),
    "a `Kundennummer`": partial(copies, partial(numbered, name="Kundennummer")),
    "a customer number called `k`": partial(copies, partial(numbered, name="k")),
    "a forest's own training rows": partial(external, FOREST, n_rows=None),
    "boosting's own training rows": partial(external, BOOSTING, n_rows=None),
    "nearest neighbours' own training rows": partial(external, KNeighborsClassifier, n_rows=None),
    "in one file, a column blank until the outcome": partial(filled_in_later, np.nan),
    "in one file, a column zero until the outcome": partial(filled_in_later, 0.0),
    "the same, with a fifth of the outcomes in": partial(filled_in_later, 0.0, early=0.2),
    "fractions for percentages": partial(changed, scaled("usage", 0.01)),
    "fractions in a third of the rows": partial(changed, scaled("usage", 0.01, 1 / 3)),
    "kg for g": partial(changed, scaled("parcel", 0.001)),
    "kg for g, written": written_unit,
    "months × 30": partial(changed, scaled("months", 30)),
    "years for months": partial(changed, scaled("months", 1 / 12)),
    "newly blank in a fifth of the rows": partial(changed, blanked("usage", 0.2)),
    "leavers from 26% to 55%": partial(changed, leavers(0.55)),
    "the same, in 200 rows": partial(changed, leavers(0.55), n_rows=200),
    "a later campaign": partial(changed, campaign),
    "a drifting boundary": drift,
    "an array model, columns reordered": array_model,
    "a pipeline on `read_table`'s text": pipeline_on_text,
}


def halves(frame: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    shuffled = frame.sample(frac=1, random_state=seed)[: 4 * NEW_ROWS]
    return shuffled[::2], shuffled[1::2]


def unshifted(frame: pd.DataFrame, seed: int) -> Trial:
    return Trial(*halves(frame, seed))


def by_rank(frame: pd.DataFrame, name: str, seed: int) -> Trial:
    """The higher a row is in this column, the likelier it is to be a new one."""
    frame = frame.sample(frac=1, random_state=seed)[: 4 * NEW_ROWS]
    is_new = np.random.default_rng(seed).random(len(frame)) < frame[name].rank(pct=True).fillna(0.5)
    return Trial(frame[~is_new], frame[is_new])


def by_class_mix(frame: pd.DataFrame, label: Any, share: float, seed: int) -> Trial:
    table, new = halves(frame, seed)
    return Trial(table, simulated.with_class_share(new, new.y == label, share))


def by_period(frame: pd.DataFrame, seed: int) -> Trial:
    """Rows in the order of time: six weeks' worth after a seeded moment, and all before it."""
    cut = int(len(frame) * np.random.default_rng(seed).uniform(0.4, 0.85))
    return Trial(frame[:cut], frame[cut : cut + 1000])


def real_tables(folder: Path | None) -> Iterator[tuple[str, Case, bool]]:
    """Named cases, and whether each is shifted. The larger tables are looked for in `folder`."""
    titanic = pd.read_csv(ASSETS / "titanic.csv").rename(columns={"survived": "y"})
    yield "Titanic, by age", partial(by_rank, titanic, "age"), True
    cancer = datasets.load_breast_cancer(as_frame=True).frame.rename(columns={"target": "y"})
    yield "breast cancer, 70% malignant", partial(by_class_mix, cancer, 0, 0.7), True
    digits = datasets.load_digits(as_frame=True).frame.rename(columns={"target": "y"})
    yield "digits, 40% eights", partial(by_class_mix, digits, 8, 0.4), True
    yield "digits", partial(unshifted, digits), False
    if folder is None:
        return

    def read(name: str, target: str, **options: Any) -> pd.DataFrame:
        return pd.read_csv(next(folder.rglob(name)), **options).rename(columns={target: "y"})

    adult, telco = read("adult.csv", "income >50K"), read("telco_churn.csv", "Churn")
    spam = read("spambase.csv", "class")
    bikes = read("seoul_bike*.csv", "y", encoding="cp1252")
    bikes["y"] = bikes.y > bikes.y.median()
    yield "adult, by age", partial(by_rank, adult, "age"), True
    yield "adult, 50% high incomes", partial(by_class_mix, adult, 1, 0.5), True
    yield (
        "telco, by tenure",
        partial(by_rank, telco.assign(tenure=72 - telco.tenure), "tenure"),
        True,
    )
    yield "telco, 55% churn", partial(by_class_mix, telco, "Yes", 0.55), True
    yield "spambase, 75% spam", partial(by_class_mix, spam, "spam", 0.75), True
    yield "Seoul's busy hours, by period", partial(by_period, bikes), True
    for name, frame in {"adult": adult, "telco": telco, "spambase": spam, "Seoul": bikes}.items():
        yield name, partial(unshifted, frame), False
