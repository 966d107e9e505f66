import pytest

from ppu_core.ui import turns


def refuse_to_wait():
    raise TimeoutError


def test_a_run_waits_until_another_leaves_or_has_had_its_turn(monkeypatch):
    monkeypatch.setattr(turns, "_AT_ONCE", 1)
    monkeypatch.setattr(turns, "_TURN_SECONDS", 0)
    first, second = turns.Turn(), turns.Turn()
    try:
        first.take(refuse_to_wait)
        with pytest.raises(TimeoutError):
            second.take(refuse_to_wait)
        with pytest.raises(TimeoutError):
            first.take(refuse_to_wait)  # Its turn is over, and the second is ahead.
        first.take(while_waiting=second.leave)
    finally:
        first.leave(), second.leave()
    assert not turns._line


def test_a_run_that_has_gone_quiet_blocks_nobody_for_good(monkeypatch):
    for name, value in (("_AT_ONCE", 1), ("_TURN_SECONDS", 0), ("_OVERDUE_SECONDS", 0.05)):
        monkeypatch.setattr(turns, name, value)
    quiet, next_in_line = turns.Turn(), turns.Turn()
    try:
        quiet.take(refuse_to_wait)
        next_in_line.take(refuse_to_wait)
        assert list(turns._line) == [quiet, next_in_line]
    finally:
        quiet.leave(), next_in_line.leave()
