"""The painter's files, the frames of films, and figures to save. All work under any base path."""

import asyncio
import time
from contextlib import suppress
from importlib.resources import files

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from ppu_core.base.paths import ASSETS
from ppu_core.ui.idle import ServerBusy, is_idle
from ppu_core.ui.live.views import find_film, find_offer

_MODULES = {path.name: path for path in (ASSETS / "live").glob("*.js")}
_PLOTLY = str(files("plotly") / "package_data" / "plotly.min.js")
_MAX_POSITIONS = 2000
_WAIT_SECONDS, _POLL_SECONDS = 0.5, 0.01
_HAND_SECONDS = 0.3  # For so long after a hand has asked, frames that nobody is near must wait.

_last_hand = -_HAND_SECONDS


async def _module(request: Request) -> Response:
    if (path := _MODULES.get(request.path_params["name"])) is None:
        return Response(status_code=404)
    return FileResponse(path, media_type="text/javascript", headers={"Cache-Control": "no-cache"})


async def _frames(request: Request) -> Response:
    """`near` is a position on the slider, and `known` has a 1 for each frame that the browser has.

    `ahead` says that no hand is near the slider. An empty answer means that the server is busy.
    The caller names no settings. They are those of the page that it has open, so they have passed
    the checks of a link, and each frame passes the budget.
    """
    global _last_hand
    film = find_film(request.path_params["token"], request.path_params["film"])
    near, known = (
        request.query_params.get(name, "")[:_MAX_POSITIONS] for name in ("near", "known")
    )
    if film is None or not near.isdecimal():
        return Response(status_code=400 if film else 404)
    positions = [at for at, flag in enumerate(known) if flag == "1"]
    ahead, deadline = "ahead" in request.query_params, time.monotonic() + _WAIT_SECONDS
    frames = None
    while frames is None and time.monotonic() < deadline:
        if not ahead:
            _last_hand = time.monotonic()
        if not ahead or time.monotonic() > _last_hand + _HAND_SECONDS:
            with suppress(ServerBusy):
                frames = await run_in_threadpool(film.frames, int(near), positions)
        while frames is None and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
            if is_idle():
                break
    # Streamlit's socket has Nagle's algorithm on, so on a reused connection a body waits 40 ms.
    return JSONResponse(frames or {}, headers={"Cache-Control": "no-store", "Connection": "close"})


async def _plotly(request: Request) -> Response:
    return FileResponse(
        _PLOTLY, media_type="text/javascript", headers={"Cache-Control": "no-cache"}
    )


def _figure(request: Request) -> Response:
    """A chart's Save menu, or one of the files that it lists."""
    token, frame, kind = (request.path_params[name] for name in ("token", "frame", "kind"))
    offer = find_offer(token)
    if offer is None or frame >= len(offer.frames):
        return Response(status_code=404)
    menu = offer.menu(frame)
    if kind != "menu" and kind not in menu:
        return Response(status_code=404)
    answer = menu if kind == "menu" else offer.file(kind, frame)
    return JSONResponse(answer, headers={"Cache-Control": "no-store"})


ROUTES = [
    Route("/{base:path}ppu/live/{name}", _module),
    Route("/{base:path}ppu/film/{token}/{film}", _frames),
    Route("/{base:path}ppu/figure/{token}/{frame:int}/{kind}", _figure),
    Route("/{base:path}ppu/plotly.js", _plotly),
]
