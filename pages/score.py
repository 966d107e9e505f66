"""Which of a table's predictions can be accepted, and which need a human look."""

from ppu_core.ui.score.page import show_page

show_page()
