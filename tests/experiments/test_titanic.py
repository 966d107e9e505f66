import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from ppu_core import InputError
from ppu_core.data.titanic import load_titanic
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.titanic import mask_passengers, split_passengers
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS

SMALL = Settings({"n_members": 4})


@pytest.mark.parametrize(
    ("mask", "value", "count"),
    [("age", 16, 134), ("sex", "female", 386), ("port", "Q", 50), ("random", None, 314)],
)
def test_the_groups_part_the_passengers(mask, value, count):
    split = split_passengers(mask, value).adding_back(5)
    assert len(split.masked) == count - 5
    assert sorted(np.concatenate(list(split.groups().values()))) == list(range(1044))


@pytest.mark.parametrize(
    "choice",
    [{"classifier": name} for name in CLASSIFIERS] + [{"method": name} for name in METHODS],
    ids=str,
)
def test_a_feature_that_is_constant_in_training_stays_finite(choice):
    [result] = mask_passengers(SMALL | choice, split_passengers("sex", "male"), [0], StageCache())
    assert np.isfinite(result.scores).all()


def test_auroc_and_table_follow_from_the_scores():
    [result] = mask_passengers(SMALL, split_passengers(), [0], StageCache())
    table = result.table()
    unseen = table[table.group != "training"]
    assert table.score.is_monotonic_decreasing
    assert ((table.group == "masked") == (table.age <= 16)).all()
    assert result.auroc_against("held out") == pytest.approx(
        roc_auc_score(unseen.group == "masked", unseen.score)
    )
    assert len(result.pipeline.data.y) == len(load_titanic().y) - len(unseen)


def test_counts_that_leave_nobody_masked_are_skipped():
    split = split_passengers("port", "Q")
    assert [r.added_back for r in mask_passengers(SMALL, split, [10, 100], StageCache())] == [10]
    with pytest.raises(InputError, match="Only 50"):
        next(mask_passengers(SMALL, split, [100], StageCache()))
