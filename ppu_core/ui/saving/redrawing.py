"""A page's figure from its link, with no server and no browser."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import plotly.graph_objects as go

from ppu_core.base.errors import InputError
from ppu_core.ui.controls.preset import FixedControls
from ppu_core.ui.saving.offers import Offer, collected_offers
from ppu_core.ui.saving.sources import page_path

_one_at_a_time = threading.Lock()  # Without a server, all pages share one session.


def page_figure(
    link: str,
    name: str | None = None,
    *,
    columns: int | None = None,
    frame: int | None = None,
    caption: bool = True,
) -> go.Figure:
    """Compute a page of the app, and return one of its charts as a figure for a paper.

    It is the figure that the chart's Save menu turns into an SVG. No server is needed.

    Parameters
    ----------
    link : str
        The page's address, whole or from its path on, such as "/regression?seed=3".
    name : str, optional
        Which of the page's charts. By default, the first.
    columns : {1, 2}, optional
        The width: 89 mm or 183 mm. By default, one column for one panel and two for several.
    frame : int, optional
        Which picture, from 0, of a chart that plays through several. By default, the one on which
        the page opens.
    caption : bool, default=True
        Whether to put the settings, the seed and the version under the figure.

    Returns
    -------
    plotly.graph_objects.Figure
        White, with type of 7 and 8 points when 96 of its pixels make an inch.

    Raises
    ------
    InputError
        If the link names no page, has a setting that the page does not take, or needs an upload,
        or if the page has no such chart. The message then lists those that it has.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> figure = ppu.page_figure("/?classifier=knn&n_members=4&resolution=20", columns=1)
    >>> round(figure.layout.width / 96 * 25.4)
    89
    """
    # On a thread of its own, so that it draws nothing if it is called from a Streamlit script.
    with _one_at_a_time, _quietly(), ThreadPoolExecutor(1) as thread:
        found = thread.submit(_find, str(link), name).result()
    frame = found.opening if frame is None else frame
    if not (isinstance(frame, int) and 0 <= frame < len(found.frames)):
        raise InputError(f"frame must be from 0 to {len(found.frames) - 1}, not {frame!r}.")
    return found.figure(found.widths(frame)[-1] if columns is None else columns, frame, caption)


def _find(link: str, name: str | None) -> Offer:
    from ppu_core.ui.pages.catalogue import PAGES  # They import the package that exports this.

    try:
        address = urlsplit(link)
    except ValueError:
        raise InputError(f"{link!r} is not a link.") from None
    pages = {page_path(key): page for key, page in PAGES.items()}
    if (page := pages.get("/" + address.path.rpartition("/")[2])) is None:
        raise InputError(f"The link must lead to one of these pages: {', '.join(pages)}.")
    query = dict(parse_qsl(address.query))
    with collected_offers() as offers:
        for show in (page.full, page.picture):  # A lesson may show a chart that its page does not.
            show(controls := FixedControls(page.defaults, query))
            if not offers:
                raise InputError("This link needs an uploaded table, and a link never holds one.")
            try:
                controls.check_used(query)
            except InputError as error:
                raise InputError(f"The app would change this link. It says: {error}") from None
            if name is None or name in offers:
                return offers[next(iter(offers)) if name is None else name]
    raise InputError(f"This page has no chart {name!r}. It has {', '.join(map(repr, offers))}.")


@contextmanager
def _quietly() -> Iterator[None]:
    """Streamlit warns at every step that no browser is watching."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
