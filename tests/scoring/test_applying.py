"""A streamed file gets the rows and the sentences that it gets in memory."""

import json
import threading

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from ppu_core import InputError, apply_model, read_table, score_table
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.decisions.shift import samples
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import guard_note, to_csv
from ppu_core.scoring.streaming.workers import map_chunks
from tests.support import simulated

pytestmark = pytest.mark.filterwarnings("ignore::ppu_core.ScoringWarning")


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    """So that most rows of these small files are outside the sample, as a large file's are."""
    monkeypatch.setattr(samples, "MAX_SAMPLE_ROWS", 300)
    monkeypatch.setattr(samples, "_MAX_LABELLED_CELLS", 3000)


@pytest.fixture
def week(new):
    return new[:900].drop(columns="y").round(3)


def saved(frame, folder, **options):
    frame.to_csv(folder / "new.csv", index=False, **options)
    return folder / "new.csv"


def check_same(model, path, chunk_rows=350):
    out = path.with_name("out.csv")
    applied = apply_model(model, path, out, chunk_rows=chunk_rows)
    whole = model.score(read_table(path))
    found, expected = read_table(out), read_table(to_csv(whole.rows, like=whole.table.source))
    scores = [name for name, column in whole.rows.items() if column.dtype.kind == "f"]
    pd.testing.assert_frame_equal(found.drop(columns=scores), expected.drop(columns=scores))
    risks = found.ppu_error_risk.str.replace(",", ".").astype(float)
    np.testing.assert_allclose(risks, whole.rows.ppu_error_risk, atol=1e-5)
    assert (applied.rows, applied.accepted) == (len(whole.rows), whole.accepted.sum())
    assert (applied.headline, applied.promise) == (summary.headline(whole), summary.promise(whole))
    assert (applied.shift, applied.findings) == (whole.shift, summary.findings(whole))
    assert applied.cautions == [*whole.cautions, *summary.weak_spots(whole)]
    guarded = filter(None, [guard_note(whole.rows, whole.table.source)])
    assert sorted(applied.notes) == sorted([*summary.other_notes(whole), *guarded])
    return applied, whole


def test_a_shift_new_levels_slips_and_a_blank_stretch(report, week, tmp_path):
    week = week.assign(x0=week.x0 * 0.7 + 0.4, x1=week.x1.astype(object), remark="fine")
    week.loc[300:620, "x2"] = np.nan
    week.loc[[400, 401, 880], "x1"] = ["oops", "oops", "worse"]
    week.loc[700:720, "region"], week.loc[5:30, "region"] = "Atlantis", "Zed"
    week.loc[[3, 800], "remark"] = "=1+1"
    applied, _ = check_same(report, saved(week, tmp_path))
    assert applied.shift
    assert any("3 cells" in note and "row 401" in note for note in applied.notes)
    assert json.loads(json.dumps(applied.to_dict()))["review"] == sum(applied.reasons.values())


def test_the_order_of_the_rows_changes_nothing(report, week, tmp_path):
    week, found = week.assign(x0=week.x0 + 0.5, id=week.index), []
    for rows in (week, week.sample(frac=1, random_state=0)):
        applied = apply_model(report, saved(rows, tmp_path), tmp_path / "out.csv", chunk_rows=500)
        found.append((applied.shift, pd.read_csv(applied.output).sort_values("id").ppu_reason))
    assert found[0][0] == found[1][0] is not None
    assert found[0][1].fillna("").tolist() == found[1][1].fillna("").tolist()


@pytest.mark.slow
def test_one_late_cell_settles_the_dialect_of_every_chunk(subscribers, tmp_path):
    week = simulated.churn(900, seed=2).drop(columns="y")
    week["day"] = [f"0{1 + row % 9}/03/2024 10:00" for row in range(899)] + ["13/03/2024 10:00"]
    week["charges"] = [f"{value:.3f}".replace(".", ",") for value in week.charges[:-1]] + ["50,5"]
    _, whole = check_same(subscribers, saved(week, tmp_path, sep="\t"))
    assert whole.table.source.columns["day"].style.day_first
    assert whole.table.source.columns["charges"].style.decimal == ","


def test_labels_that_break_the_rate_hold_back_the_rows_of_every_chunk(report, new, tmp_path):
    week = new[:900].round(3)
    week["y"] = week.y.map({"yes": "no", "no": "yes"}).mask(week.index < 380)
    week.loc[870, "y"] = "maybe"
    applied, whole = check_same(report, saved(week, tmp_path, sep=";", decimal=","))
    assert applied.reasons["broken_rate"] > 100
    assert not (whole.reasons[380:] == Reason.BROKEN_RATE).any()
    assert any("maybe" in text for text in applied.cautions)


@pytest.mark.slow
def test_groups_and_another_models_probabilities(tmp_path):
    def customers(seed):
        return simulated.with_overconfident_model(simulated.customers(900, seed))

    model = score_table(customers(0), "y", probabilities={"yes": "p_yes"}, classifier="logistic")
    assert model.training.group_column == "customer"
    week = customers(1).sample(frac=1, random_state=0, ignore_index=True)
    check_same(model, saved(week, tmp_path))
    week.loc[777, "p_yes"] = 1.5
    with pytest.raises(InputError, match="row 778"):
        apply_model(model, saved(week, tmp_path), tmp_path / "out.csv", chunk_rows=350)


@pytest.mark.slow
def test_near_copies_in_different_chunks(tmp_path):
    table, week = (simulated.customers(900, seed).drop(columns="customer") for seed in (0, 1))
    model = score_table(table, "y", classifier="logistic")
    assert model.training.link
    check_same(model, saved(week.sample(frac=1, random_state=0), tmp_path))


@pytest.mark.slow
def test_a_column_that_is_blank_throughout(table, week, tmp_path):
    model = score_table(table[:300], "y", classifier="logistic")
    applied, _ = check_same(model, saved(week.assign(x3=np.nan), tmp_path))
    assert any("x3" in text for text in applied.cautions)


def test_a_large_table_of_few_distinct_rows_gets_a_fair_sample():
    hashes = np.repeat([5, 6_000, 7_000_000], [1000, 3000, 6000])
    chosen, _ = samples.checked_rows(samples.sampling_keys(hashes), np.zeros(10_000, bool), 3)
    shares = np.unique(hashes[chosen], return_counts=True)[1] / len(chosen)
    np.testing.assert_allclose(shares, [0.1, 0.3, 0.6], atol=0.08)


@pytest.mark.slow
def test_parquet_keeps_its_types_and_a_workbook_is_written(report, week, tmp_path):
    table = pa.table(week[:400].astype({"x0": "float32", "region": "category"}))
    parquet.write_table(table, path := tmp_path / "new.parquet", row_group_size=150)
    expected = report.score(read_table(path)).at(0.1).rows.ppu_decision.tolist()
    for name in ("out.parquet", "out.xlsx"):
        apply_model(report, path, tmp_path / name, max_error=0.1, chunk_rows=250)
        assert read_table(tmp_path / name).ppu_decision.tolist() == expected
    assert (
        parquet.read_table(tmp_path / "out.parquet").schema.types[:6]
        == parquet.read_schema(path).types
    )


def test_a_late_fault_or_a_stop_leaves_the_earlier_output(report, week, tmp_path):
    def stop(share, task):
        if share > 0.5:
            raise KeyboardInterrupt

    path, out = saved(week, tmp_path), tmp_path / "out.csv"
    out.write_text("last week")
    with pytest.raises(KeyboardInterrupt):
        apply_model(report, path, out, chunk_rows=300, progress=stop)
    path.write_text(path.read_text() + '1,2,3,4,"5,A\n1,2,3,4,5,A\n')
    with pytest.raises(InputError, match="Row 902 has a quote"):
        apply_model(report, path, out, chunk_rows=300)
    assert out.read_text() == "last week"
    assert sorted(tmp_path.iterdir()) == [path, out]


@pytest.mark.slow
def test_a_dask_cluster_takes_the_chunks(report, week, tmp_path):
    distributed = pytest.importorskip("distributed")
    path = saved(week.assign(x0=week.x0 + 0.5), tmp_path)
    alone = apply_model(report, path, tmp_path / "alone.csv", chunk_rows=450)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **local) as c,
        distributed.Client(c),
        joblib.parallel_config(backend="dask"),
    ):
        together = apply_model(report, path, tmp_path / "together.csv", chunk_rows=450)
        assert c.workers[0].state.executed_count == 4  # Two chunks, in two passes.
    assert together.output.read_bytes() == alone.output.read_bytes()


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two processors")
def test_chunks_run_side_by_side_by_default():
    both = threading.Barrier(2, timeout=10)
    assert sorted(map_chunks(lambda _: both.wait(), range(2))) == [0, 1]


def test_only_a_lone_chunk_leaves_the_cores_to_its_members():
    def workers(_):
        return joblib.effective_n_jobs(2)

    assert list(map_chunks(workers, range(1))) == [2]
    assert list(map_chunks(workers, range(3))) == [1, 1, 1]


def test_a_model_fitted_on_text_gives_parquet_predictions_the_targets_type(table, tmp_path):
    coded = table[:150].assign(y=(table.y[:150] == "yes").astype("int8"))
    fit = score_table(read_table(coded.to_csv(index=False).encode()), "y", classifier="logistic")
    for new, kind in ((coded, "int8"), (coded.drop(columns="y"), "int64")):
        new.to_parquet(path := tmp_path / "new.parquet")
        apply_model(fit, path, out := tmp_path / "out.parquet", chunk_rows=60)
        assert pd.read_parquet(out).ppu_prediction.dtype == kind
