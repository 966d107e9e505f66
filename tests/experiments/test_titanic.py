import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from ppu_core import InputError
from ppu_core.data.titanic import load_titanic
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.titanic import TitanicRequest, run_maskings
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS

SMALL = Settings({"n_members": 4})


def panels(*request, **options):
    return run_maskings(TitanicRequest(*request, **options), StageCache()).panels


@pytest.mark.parametrize(
    ("mask", "value", "count"),
    [("age", 16, 134), ("sex", "female", 386), ("port", "Q", 50), ("random", None, 314)],
)
def test_the_groups_part_the_passengers(mask, value, count):
    split = TitanicRequest(SMALL, mask, value).split.adding_back(5)
    assert len(split.masked) == count - 5
    assert sorted(np.concatenate(list(split.groups().values()))) == list(range(1044))


@pytest.mark.parametrize(
    "choice",
    [{"classifier": name} for name in CLASSIFIERS] + [{"method": name} for name in METHODS],
    ids=str,
)
def test_a_feature_that_is_constant_in_training_stays_finite(choice):
    [result] = panels(SMALL | choice, "sex", "male", (0,))
    assert np.isfinite(result.scores).all()


def test_auroc_and_table_follow_from_the_scores():
    [result] = panels(SMALL, add_back=(0,))
    table = result.table()
    unseen = table[table.group != "training"]
    assert table.score.is_monotonic_decreasing
    assert ((table.group == "masked") == (table.age <= 16)).all()
    assert result.held_out_auroc == pytest.approx(
        roc_auc_score(unseen.group == "masked", unseen.score)
    )
    assert len(result.pipeline.data.y) == len(load_titanic().y) - len(unseen)


def test_counts_that_leave_nobody_masked_are_skipped():
    assert [r.added_back for r in panels(SMALL, "port", "Q", (10, 100))] == [10]
    with pytest.raises(InputError, match="Only 50"):
        panels(SMALL, "port", "Q", (100,))
