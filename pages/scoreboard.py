"""Which method should I use? Every method on every task, measured here."""

from ppu_core.ui.pages.scoreboard import PAGE

PAGE.open()
