"""One module per page. `catalogue.PAGES` lists those that a lesson can show.

A module's `read_*` functions turn controls into a request, a study in `experiments/studies` turns
that into a result, and its `draw_*` functions draw the result. Its `PAGE` puts them together twice:
as the picture that lessons show, and as the full page.
"""
