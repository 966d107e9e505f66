from ppu_core.base.progress import Waiting, portion
from ppu_core.ui.running import progress_bar
from ppu_core.ui.turns import anyone_computing


def test_a_run_gives_up_its_turn_by_the_type_of_its_task_and_not_by_the_text():
    with progress_bar() as progress:
        step = portion(progress, 0, 0.5)
        step(0, "The same words")
        assert anyone_computing()
        step(0, Waiting("The same words"))
        assert not anyone_computing()
