"""What a report says is what its numbers show."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ppu_core import ScoringWarning, score_table
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import to_xlsx
from tests.support import simulated


def flipped(table, where):
    return table.assign(y=table.y.mask(where, table.y.map({"yes": "no", "no": "yes"})))


def test_the_promise_names_its_limits(subscribers):
    for limit in ("long-run rate", "one batch can exceed", "checked by simulation, not proved"):
        assert limit in summary.promise(subscribers)


def test_labels_that_break_the_rate_lead_and_void_the_promise(subscribers, next_week):
    new = flipped(next_week[:1500], next_week.postcode == "80331")
    new.loc[1000:, "y"] = None
    with pytest.warns(ScoringWarning, match="By the new table's labels"):
        report = subscribers.score(new)
    rows = report.rows[:1000]
    wrong = (rows.ppu_prediction != rows.y)[rows.ppu_decision == "accept"]
    assert f"5% rate is broken: {wrong.mean():.1%} of accepted rows" in summary.headline(report)
    assert summary.promise(report) == ""
    assert not report.accepted[1000:].any()
    assert report.weak_groups[["column", "group"]].values.tolist()[0] == ["postcode", "80331"]
    assert report.by_column("postcode").rows.tolist() == rows.groupby("postcode").size().tolist()
    assert "Caution: By the new table's labels" in repr(report)


def test_an_error_over_the_rate_by_chance_is_called_that(subscribers, next_week):
    rows = subscribers.score(next_week[:150]).rows
    right = rows.assign(y=rows.ppu_prediction)[list(next_week)]
    accepted = rows.index[rows.ppu_decision == "accept"]
    mistaken = rows.index.isin(accepted[: len(accepted) // 20 + 1])
    report = subscribers.score(flipped(right, mistaken))
    assert summary.headline(report).startswith("At 5% error")
    assert "by no more than chance explains" in summary.findings(report)[-1]


def test_a_class_that_only_the_new_table_has_is_named(subscribers, next_week):
    new = next_week[:100].assign(y=["paused", " Paused", *next_week.y[2:100]])
    assert "Only the new table has the class 'paused'." in " ".join(subscribers.score(new).cautions)


def test_a_reason_names_a_column_only_if_its_value_is_unusual(subscribers, next_week):
    rows = subscribers.score(next_week).rows
    named = rows.ppu_reason.str.extract("unlike the training data in (.*)")[0].dropna()
    assert set(named) <= {"its combination of values", "usage", "charges", "parcel", "logins"}
    assert named.nunique() > 2
    for row, name in named[named.isin(rows.columns)].items():
        assert not 0.05 < (next_week[name] < rows[name][row]).mean() < 0.95


def test_a_low_risk_is_never_blamed_on_overlap():
    rows = score_table(simulated.rare(1500, 0), "y").rows
    low = rows.ppu_reason[(rows.ppu_error_risk < 0.05) & (rows.ppu_decision == "review")]
    assert low.str.contains("cannot prove").any()
    assert not low.str.contains("overlap").any()


def test_a_class_of_eight_rows_is_named_and_its_likely_rows_are_reviewed():
    def with_small_class(table, count, seed):
        small = simulated.plain(count, seed).assign(y="rare")
        small[["x0", "x3"]] = small[["x0", "x3"]] * 0.2 + [1.2, 1.0]
        return pd.concat([table, small], ignore_index=True)

    table = with_small_class(simulated.plain(2000, 0, signal=20), 8, 1)
    new = with_small_class(simulated.plain(6000, 2, signal=20), 40, 3)
    report = score_table(table, "y", new.drop(columns="y"))
    assert "(except 'rare': too small to be covered)" in summary.promise(report)
    assert report.accepted[:6000].mean() > 0.8
    assert report.threshold.admits(report.table.scores)[6000:].mean() > 0.8
    assert report.accepted[6000:].mean() < 0.5


def test_the_workbook_holds_the_cautions(subscribers, next_week):
    report = subscribers.score(next_week[:60].assign(months=np.arange(60) * 40 + 30))
    book = openpyxl.load_workbook(
        io.BytesIO(to_xlsx(report.rows, summary=summary.statements(report)))
    )
    assert ("Caution", report.shift) in list(book["Summary and cautions"].values)


@pytest.mark.parametrize(
    ("option", "where"),
    [("withhold", "a withheld column"), ("ignore", "the ignored column 'clinic'")],
)
def test_a_weak_group_in_a_private_column_is_said_without_its_value(table, option, where):
    private = np.arange(len(table)) % 20 == 0
    labelled = table.assign(clinic=np.where(private, "Secret", "Other"))
    report = score_table(labelled, "y", max_error=0.1, classifier="logistic", **{option: "Clinic"})
    report = report.score(flipped(labelled, private), warn=False)
    assert report.weak_groups[["column", "group"]].values.tolist()[0] == ["clinic", "Secret"]
    assert summary.weak_spots(report)[0].startswith(f"In one group of {where}, ")
    assert "Secret" not in report.summary() + report.to_html()
    assert "Secret" in report.to_html(by="clinic")


def test_a_weak_group_that_could_be_one_person_is_not_named(report, new):
    few = np.isin(np.arange(len(new)), np.flatnonzero(report.score(new).accepted)[:8])
    scored = report.score(flipped(new.assign(seen_by=np.where(few, "Ann Lee", "Others")), few))
    assert scored.weak_groups.group.tolist()[0] == "Ann Lee"
    assert "In one small group of 'seen_by', " in scored.summary()
    assert "Ann Lee" not in scored.to_html()
