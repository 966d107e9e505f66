"""The painter's files, and the frames of films. Both work under any base path."""

import asyncio

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from ppu_core.base.paths import ASSETS
from ppu_core.ui.idle import ServerBusy
from ppu_core.ui.live.views import find_film

_MODULES = {path.name: path for path in (ASSETS / "live").glob("*.js")}
_MAX_POSITIONS = 2000
_TRIES, _RETRY_SECONDS = 25, 0.02


async def _module(request: Request) -> Response:
    if (path := _MODULES.get(request.path_params["name"])) is None:
        return Response(status_code=404)
    return FileResponse(path, media_type="text/javascript", headers={"Cache-Control": "no-cache"})


async def _frames(request: Request) -> Response:
    """`near` is a position on the slider, and `known` has a 1 for each frame that the browser has.

    The caller names no settings. They are those of the page that it has open, so they have passed
    the checks of a link, and each frame passes the budget.
    """
    film = find_film(request.path_params["token"], request.path_params["film"])
    near, known = (
        request.query_params.get(name, "")[:_MAX_POSITIONS] for name in ("near", "known")
    )
    if film is None or not near.isdecimal():
        return Response(status_code=400 if film else 404)
    positions = [at for at, flag in enumerate(known) if flag == "1"]
    frames = {}
    for _ in range(_TRIES):
        try:
            frames = await run_in_threadpool(film.frames, int(near), positions)
            break
        except ServerBusy:
            await asyncio.sleep(_RETRY_SECONDS)
            if await request.is_disconnected():
                break
    return JSONResponse(frames, headers={"Cache-Control": "no-store"})


ROUTES = [
    Route("/{base:path}ppu/live/{name}", _module),
    Route("/{base:path}ppu/film/{token}/{film}", _frames),
]
