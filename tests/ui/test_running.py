from ppu_core.base.progress import Waiting, portion
from ppu_core.ui import turns
from ppu_core.ui.running import progress_bar


def test_a_run_gives_up_its_turn_by_the_type_of_its_task_and_not_by_the_text():
    with progress_bar() as progress:
        step = portion(progress, 0, 0.5)
        step(0, "The same words")
        assert turns._line
        step(0, Waiting("The same words"))
        assert not turns._line
