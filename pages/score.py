"""Which of a table's predictions can be accepted, and which need a human look."""

from ppu_core.ui.pages.score import show_page

show_page()
