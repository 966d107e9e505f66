"""The routes, called as the web server calls them, but without a socket."""

import asyncio
import json
from contextlib import ExitStack

import pytest
from starlette.applications import Starlette

from ppu_core.base.paths import ASSETS
from ppu_core.ui.live import views
from ppu_core.ui.live.routes import ROUTES
from ppu_core.ui.turns import running_a_page

BASES = pytest.mark.parametrize("base", ["", "/course/week-1"])


async def ask(address):
    path, _, query = address.partition("?")
    scope = {"type": "http", "method": "GET", "path": path, "headers": []}
    sent, incoming = [], asyncio.Queue()
    incoming.put_nowait({"type": "http.request"})

    async def send(message):
        sent.append(message)

    await Starlette(routes=ROUTES)(scope | {"query_string": query.encode()}, incoming.get, send)
    return sent[0]["status"], dict(sent[0]["headers"]), b"".join(one["body"] for one in sent[1:])


def get(address):
    return asyncio.run(ask(address))


@pytest.fixture
def view(film_of):
    view = views.View("key", films={"noise": film_of("moons.noise", (0.1, 0.2, 0.3))})
    views._by_token[view.token] = view
    return view


@BASES
def test_the_painters_modules_are_served(base):
    status, headers, body = get(f"{base}/ppu/live/index.js")
    assert (status, body) == (200, (ASSETS / "live" / "index.js").read_bytes())
    assert headers[b"content-type"].startswith(b"text/javascript")


@pytest.mark.parametrize("name", ["missing.js", "maps.css", "..", "../style.css"])
def test_no_other_file_is_served(name):
    assert get(f"/ppu/live/{name}")[0] == 404


@BASES
def test_the_nearest_frame_that_the_browser_lacks_comes_first_and_is_not_stored(view, base):
    status, headers, body = get(f"{base}/ppu/film/{view.token}/noise?near=2&known=001")
    frames = json.loads(body)
    assert (status, headers[b"cache-control"]) == (200, b"no-store")
    assert "2" not in frames
    assert next(iter(frames.items()))[0] == "1"
    assert frames["1"]["note"].startswith("Preview at 0.2,")


def test_a_film_needs_its_own_views_token(view):
    other = views.View("other")
    views._by_token[other.token] = other
    for path in ("guess/noise", f"{other.token}/noise", f"{view.token}/size"):
        assert get(f"/ppu/film/{path}?near=0")[::2] == (404, b"")


@pytest.mark.parametrize("near", ["", "-1", "0.5", "nan", "one", "%C2%B2"])
def test_a_position_that_is_no_whole_number_is_refused(view, near):
    assert get(f"/ppu/film/{view.token}/noise?near={near}")[0] == 400


@pytest.mark.parametrize(
    "query",
    ["near=" + "9" * 5000, "near=2&known=1x" + "0" + "1" * 5000, "near=2&moons.noise=0.9&seed=5"],
    ids=["far", "known", "settings"],
)
def test_no_parameter_reaches_beyond_the_film(view, query):
    frames = json.loads(get(f"/ppu/film/{view.token}/noise?{query}")[2])
    assert frames["2"] == json.loads(json.dumps(view.films["noise"].frames(2, ())[2]))
    assert frames.keys() <= {"0", "1", "2"}


def test_a_server_that_stays_busy_answers_with_no_frames(view):
    with running_a_page():
        assert get(f"/ppu/film/{view.token}/noise?near=0")[::2] == (200, b"{}")


def test_a_frame_comes_once_a_short_page_has_finished(view):
    async def ask_meanwhile():
        with ExitStack() as page:
            page.enter_context(running_a_page())
            asyncio.get_running_loop().call_later(0.05, page.close)
            return await ask(f"/ppu/film/{view.token}/noise?near=0")

    assert json.loads(asyncio.run(ask_meanwhile())[2])["0"]


def test_no_frame_is_made_ahead_just_after_a_hand_has_asked(view, monkeypatch):
    address = f"/ppu/film/{view.token}/noise"
    monkeypatch.setattr("ppu_core.ui.live.routes._WAIT_SECONDS", 0.1)
    monkeypatch.setattr("ppu_core.ui.live.routes._HAND_SECONDS", 60)
    assert json.loads(get(f"{address}?near=0")[2])["0"]
    assert get(f"{address}?near=2&ahead")[2] == b"{}"
    monkeypatch.setattr("ppu_core.ui.live.routes._HAND_SECONDS", 0)
    assert json.loads(get(f"{address}?near=2&ahead")[2])["2"]
