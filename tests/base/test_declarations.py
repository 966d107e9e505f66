import numpy as np
import pytest

from ppu_core import InputError
from ppu_core.base.declarations import AUTO, Choice, Flag, Number, Several
from ppu_core.base.progress import chunks, nth_of
from ppu_core.experiments.engine.settings import PARAMETERS
from tests.support.inputs import ends


@pytest.mark.parametrize("key", PARAMETERS)
def test_every_offered_value_survives_a_link(key):
    parameter = PARAMETERS[key]
    for value in (parameter.default, *ends(parameter)):
        assert parameter.parse(parameter.spell(value)) == value


@pytest.mark.parametrize("text", ["", "abc", "nan", "inf", "1.5", "-1", "11", "1e400", AUTO])
def test_a_whole_number_refuses_what_its_slider_cannot_show(text):
    with pytest.raises(InputError, match="k must be a whole number from 0 to 10"):
        Number("k", "K", 1, 0, 10).parse(text)


def test_the_library_takes_more_than_the_slider_offers():
    assert Number("k", "K", 1, 0, 10).check(500) == 500
    assert Number("k", "K", 50, 20, 100).check(3) == 3
    assert Number("rate", "Rate", 0.5, 0.1, 1.0).check(0.001) == 0.001


@pytest.mark.parametrize("value", [True, False, np.True_, "3", 0, 2.5])
def test_a_count_is_a_whole_number_from_one_and_no_truth_value(value):
    with pytest.raises(InputError, match="whole number of at least 1"):
        Number("k", "K", 5, 1, 10).check(value)


@pytest.mark.parametrize("key", PARAMETERS)
def test_the_library_takes_every_offered_value(key):
    assert [PARAMETERS[key].check(v) for v in ends(PARAMETERS[key])] == ends(PARAMETERS[key])


def test_choices_name_their_options():
    with pytest.raises(InputError, match="one of a, b"):
        Choice("c", "C", "a", {"a": "A", "b": "B"}).check("z")
    with pytest.raises(InputError, match="true or false"):
        Flag("f", "F", False).parse("maybe")


def test_several_keeps_the_declared_order_and_types():
    assert Several("s", "S", (1,), {1: "", 5: "", 9: ""}).parse("9,1,9") == (1, 9)


def test_chunks_cover_the_range_and_report_within_their_portion():
    shares = []
    parts = list(chunks(10, 4, nth_of(lambda share, task: shares.append(share), 1, 2)))
    assert parts == [slice(0, 4), slice(4, 8), slice(8, 10)]
    assert shares == pytest.approx([0.5, 0.7, 0.9])
