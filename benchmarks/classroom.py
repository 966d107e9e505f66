"""A class on one server: thirty visitors at once, a heavy neighbour, and a long day.

python -m benchmarks.classroom [--short]

Visitors speak Streamlit's own protocol, since thirty browsers would starve the server.
"""

import base64
import json
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.publishing import print_row, printed_table
from benchmarks.timing import timed, traced
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from tests.support.driving import APP, server

VISITORS, SETTINGS_IN_A_DAY = 30, 2000
DRAG_SECONDS = 1.5


class Visitor:
    def __init__(self, socket: Any) -> None:
        self._socket = socket
        self._maps: dict[str, Any] = {}

    def ask(self, query: Mapping[str, Any], page: str = "") -> None:
        message = BackMsg()
        message.rerun_script.query_string, message.rerun_script.page_name = urlencode(query), page
        self._socket.send(message.SerializeToString())

    def wait(self) -> None:
        """Until a run has finished."""
        while True:
            message = ForwardMsg.FromString(self._socket.recv(timeout=300))
            element = message.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError("The page showed an exception.")
            if element.HasField("bidi_component"):
                self._maps = json.loads(element.bidi_component.json)
            finished = message.WhichOneof("type") == "script_finished"
            if finished and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                return

    def see(self, query: Mapping[str, Any]) -> None:
        self.ask(query)
        self.wait()

    def scores(self) -> np.ndarray:
        """Those of the last exact map, in the grid's order."""
        cell = self._maps["exact"][0]["cells"][-1]
        values = np.frombuffer(base64.b64decode(cell["readouts"][0]["values"]), np.float32)
        return values.reshape(cell["resolution"], -1)[::-1].ravel()

    def drag(self, address: str, key: str) -> int:
        """Ask for frames as a browser does while its thumb moves. Gives how many came."""
        slider = next(one for one in self._maps["sliders"] if one["key"] == key)
        path, known = f"{address}/ppu/film/{self._maps['token']}/{slider['film']}", set[str]()
        direct, start = build_opener(ProxyHandler({})), time.perf_counter()
        while (share := (time.perf_counter() - start) / DRAG_SECONDS) < 1:
            flags = "".join(str(int(str(at) in known)) for at in range(slider["count"]))
            asked = f"{path}?near={int(share * slider['count'])}&known={flags}"
            # A hand lets go without waiting for an answer.
            with (
                suppress(OSError),
                direct.open(asked, timeout=(1 - share) * DRAG_SECONDS) as answer,
            ):
                known |= json.load(answer).keys()
        return len(known)


@contextmanager
def visitors(address: str, count: int) -> Iterator[list[Visitor]]:
    stream = f"{address.replace('http', 'ws')}/_stcore/stream"
    with ExitStack() as stack:
        # A visitor who leaves pictures unread would otherwise wait ten seconds to hang up.
        options: dict[str, Any] = {
            "max_size": None,
            "proxy": None,
            "ping_interval": None,
            "close_timeout": 0.1,
        }
        yield [Visitor(stack.enter_context(connect(stream, **options))) for _ in range(count)]


def is_right(values: np.ndarray, query: Mapping[str, Any]) -> bool:
    settings = Settings(query)
    expected = Pipeline.on_toy(settings, StageCache()).scores(toy_grid(settings).points)
    return bool(np.allclose(values, expected, atol=1e-5))


def drag_at_once(address: str, room: list[Visitor], queries: list[dict[str, Any]], pid: int) -> str:
    """Each visitor drags a slider, and lets go at its query."""

    def drag(visitor: Visitor, query: dict[str, Any]) -> int:
        frames = visitor.drag(address, "circular.noise")
        visitor.see(query)
        return frames

    frames: list[int] = []
    with ThreadPoolExecutor(len(room)) as pool:
        seconds, peak = traced(pid, lambda: frames.extend(pool.map(drag, room, queries)))
    right = sum(is_right(one.scores(), query) for one, query in zip(room, queries, strict=True))
    return (
        f"They get {sum(frames)} previews in all. Each has an exact picture "
        f"{seconds - DRAG_SECONDS:.1f} s after letting go, {right} of them right, "
        f"at a peak of {peak:.1f} GB."
    )


def main() -> None:
    with (
        server(APP) as (address, pid),
        visitors(address, VISITORS) as room,
        printed_table("classroom", "case", "result"),
    ):
        process, pool = psutil.Process(pid), ThreadPoolExecutor(VISITORS)

        def everyone_sees(query: Mapping[str, Any]) -> float:
            return timed(lambda: list(pool.map(lambda visitor: visitor.see(query), room)))[0]

        everyone_sees({})
        alone = timed(lambda: room[0].see({"n_samples": 10_000, "seed": 1}))[0]
        together, again = (everyone_sees({"n_samples": 10_000}) for _ in range(2))
        print_row(
            [
                "one slow link (10,000 rows)",
                f"It takes {alone:.1f} s for one visitor and {together:.1f} s for {VISITORS}, "
                f"of which {again:.1f} s is drawing.",
            ]
        )

        queries = [{"seed": 10 + at, "circular.noise": 0.3} for at in range(VISITORS)]
        print_row([f"{VISITORS} drag a slider at once", drag_at_once(address, room, queries, pid)])

        def moves(first: int) -> float:
            seeds = iter(range(first, first + 7))
            return timed(lambda: room[1].see({"seed": next(seeds)}), 7)[0]

        quiet = moves(100)
        room[0].ask({"n_samples": 10_000, "n_seeds": 10, "n_members": 64}, "sensitivity")
        time.sleep(1)
        beside = f"It takes {moves(200):.2f} s, against {quiet:.2f} s alone."
        print_row(["a move beside a heavy sweep", beside])
        room[0].see({})

        if "--short" in sys.argv:
            return
        sizes = []
        for count in range(SETTINGS_IN_A_DAY):
            room[count % VISITORS].see({"seed": 1000 + count, "n_members": 16})
            if (count + 1) % (SETTINGS_IN_A_DAY // 4) == 0:
                sizes.append(f"{process.memory_info().rss / 1e9:.2f} GB after {count + 1:,}")
        print_row(["ever new settings", f"The server holds {', '.join(sizes)}."])


if __name__ == "__main__":
    main()
