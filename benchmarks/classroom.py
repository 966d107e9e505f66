"""A class on one server: thirty visitors at once, a heavy neighbour, and a long day.

python -m benchmarks.classroom

Visitors speak Streamlit's own protocol, since thirty browsers would starve the server.
"""

import base64
import json
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.timing import timed
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from tests.support.driving import APP, server

VISITORS, MOVES, SETTINGS_IN_A_DAY = 30, 3, 2000


class Visitor:
    def __init__(self, socket: Any) -> None:
        self._socket = socket

    def ask(self, query: Mapping[str, Any], page: str = "") -> None:
        message = BackMsg()
        message.rerun_script.query_string, message.rerun_script.page_name = urlencode(query), page
        self._socket.send(message.SerializeToString())

    def last_map(self) -> np.ndarray:
        """Wait for a run to finish, and give the values of its last heatmap."""
        values = None
        while True:
            message = ForwardMsg.FromString(self._socket.recv(timeout=300))
            element = message.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError("The page showed an exception.")
            if element.HasField("plotly_chart"):
                encoded = json.loads(element.plotly_chart.spec)["data"][0].get("z", {})
                values = np.frombuffer(base64.b64decode(encoded.get("bdata", "")), np.float32)
            finished = message.WhichOneof("type") == "script_finished"
            if finished and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                assert values is not None
                return values

    def see(self, query: Mapping[str, Any]) -> np.ndarray:
        self.ask(query)
        return self.last_map()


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


def main() -> None:
    with server(APP) as (address, pid), visitors(address, VISITORS) as room:
        process, pool = psutil.Process(pid), ThreadPoolExecutor(VISITORS)

        def gigabytes() -> float:
            return process.memory_info().rss / 1e9

        def everyone_sees(query: Mapping[str, Any]) -> float:
            return timed(lambda: list(pool.map(lambda visitor: visitor.see(query), room)))[0]

        everyone_sees({})
        alone = timed(lambda: room[0].see({"n_samples": 10_000, "seed": 1}))[0]
        together, again = (everyone_sees({"n_samples": 10_000}) for _ in range(2))
        print(
            f"One slow link: {alone:.1f} s for one visitor, {together:.1f} s for {VISITORS}, "
            f"of which {again:.1f} s is drawing."
        )

        def drag(index: int) -> tuple[np.ndarray, dict[str, Any]]:
            for move in range(MOVES):
                query = {"seed": 10 + index, "circular.noise": 0.3 + move / 10}
                values = room[index].see(query)
            return values, query

        start, peak = time.perf_counter(), 0.0
        drags = [pool.submit(drag, index) for index in range(VISITORS)]
        while not all(one.done() for one in drags):
            peak = max(peak, gigabytes())
            time.sleep(0.05)
        seconds = (time.perf_counter() - start) / MOVES
        right = sum(is_right(*one.result()) for one in drags)
        print(
            f"{VISITORS} move at once: {seconds:.1f} s until all have a picture, {right} of them "
            f"right, at a peak of {peak:.2f} GB."
        )

        def moves(first: int) -> float:
            seeds = iter(range(first, first + 7))
            return timed(lambda: room[1].see({"seed": next(seeds)}), 7)[0]

        quiet = moves(100)
        room[0].ask({"n_samples": 10_000, "n_seeds": 10, "n_members": 64}, "sensitivity")
        time.sleep(1)
        print(f"A move takes {quiet:.2f} s alone, and {moves(200):.2f} s beside a heavy sweep.")
        room[0].see({})

        sizes = []
        for count in range(SETTINGS_IN_A_DAY):
            room[count % VISITORS].see({"seed": 1000 + count, "n_members": 16})
            if (count + 1) % (SETTINGS_IN_A_DAY // 8) == 0:
                sizes.append(f"{gigabytes():.2f} GB after {count + 1:,}")
        print(f"Different settings: {', '.join(sizes)}.")


if __name__ == "__main__":
    main()
