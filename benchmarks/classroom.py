"""A class on one server: everyone opens one link at once, and then, round after round, fits with a seed of their own.

    python -m benchmarks.classroom [--visitors 30] [--rounds 10]

Each visitor speaks Streamlit's protocol as a browser does, polls included. A wait runs from the change of seed to the
arrival of its predictions, which are then compared with the same fit run alone.
"""

import argparse
import asyncio
import sys
import time
from contextlib import AsyncExitStack, suppress
from urllib.parse import parse_qs

import numpy as np
import psutil
import pyarrow
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from threadpoolctl import threadpool_limits
from websockets.asyncio.client import connect

from edrcore.analysis import Settings, analyse
from edrcore.data.datasets.examples import make_example
from tests.browser.harness import EDR_APP, serve

MEMORY_LIMIT_MB = 2000
PATIENCE = 600  # seconds


class Visitor:
    def __init__(self, socket):
        self.socket = socket
        self.link, self.page, self.seed_widget = "example=1", "", ""
        self.seed, self.stale = 0, False
        self.polls = {}
        self.arrival = None
        self.listener = asyncio.create_task(self.listen())

    async def fit(self, seed):
        """The wait and the predictions. Seed 0 is the link itself."""
        self.seed, self.arrival = seed, asyncio.get_running_loop().create_future()
        start = time.perf_counter()
        await self.rerun()
        await asyncio.wait([self.arrival, self.listener], timeout=PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        if self.listener.done():
            self.listener.result()  # raises whatever ended it
        return time.perf_counter() - start, self.arrival.result()

    async def rerun(self, fragment=""):
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_script_hash = self.link, self.page
        state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
        if self.seed_widget:
            state.widget_states.widgets.add(id=self.seed_widget, double_value=self.seed)
        await self.socket.send(message.SerializeToString())

    async def poll(self, fragment, interval):
        while True:
            await asyncio.sleep(interval)
            await self.rerun(fragment)

    def stop_polls(self):
        while self.polls:
            self.polls.popitem()[1].cancel()

    async def listen(self):
        async for frame in self.socket:
            message = ForwardMsg.FromString(frame)
            match message.WhichOneof("type"):
                case "navigation":  # the page is being drawn afresh
                    self.page, self.stale = message.navigation.page_script_hash, False
                    self.stop_polls()
                case "page_info_changed":
                    self.link = message.page_info_changed.query_string
                case "auto_rerun" if (fragment := message.auto_rerun.fragment_id) not in self.polls:
                    self.polls[fragment] = asyncio.create_task(self.poll(fragment, message.auto_rerun.interval))
                case "delta":
                    self.see(message.delta.new_element)

    def see(self, element):
        match element.WhichOneof("type"):
            case "number_input" if element.number_input.label == "Seed":
                self.seed_widget = element.number_input.id
            case "alert" if element.alert.format == Alert.ERROR:
                sys.exit(f"A visitor saw an error: {element.alert.body}")
            case "exception":
                sys.exit("A visitor saw an exception.")
            case "alert" if element.alert.body.startswith("Stale"):
                self.stale = True
            case "dataframe" if not self.stale and not self.arrival.done():
                table = pyarrow.ipc.open_stream(element.dataframe.arrow_data.data).read_all()
                if "prediction" in table.column_names and parse_qs(self.link).get("seed", ["0"]) == [str(self.seed)]:
                    self.arrival.set_result(table["prediction"].to_numpy())


def memory_mb(server):
    """Resident memory, summed. It counts shared libraries once for each process, so it errs high."""
    total = 0
    for process in server, *server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


async def hold_class(server, n_visitors, n_rounds):
    process, results, readings = psutil.Process(server.process.pid), [], []

    async def watch_memory():
        while True:
            readings.append(memory_mb(process))
            await asyncio.sleep(0.5)

    async def everyone(visitors, seeds):
        fits = await asyncio.gather(*(visitor.fit(seed) for visitor, seed in zip(visitors, seeds, strict=True)))
        results.extend((seed, predictions) for seed, (_, predictions) in zip(seeds, fits, strict=True))
        return [wait for wait, _ in fits]

    def report(what, waits):
        print(f"{what:<42} median {np.median(waits):5.2f} s   slowest {max(waits):5.2f} s")

    watcher = asyncio.create_task(watch_memory())
    async with AsyncExitStack() as stack:
        address = server.url.replace("http", "ws") + "/_stcore/stream"
        sockets = [connect(address, max_size=None, proxy=None, ping_interval=None) for _ in range(n_visitors)]
        visitors = [Visitor(await stack.enter_async_context(socket)) for socket in sockets]
        report(f"{n_visitors} open one link on a cold server", await everyone(visitors, [0] * n_visitors))
        waits = []
        for first in range(1, n_rounds * n_visitors + 1, n_visitors):
            waits += await everyone(visitors, range(first, first + n_visitors))
        report(f"{n_visitors} fit at once, {n_rounds} rounds", waits)
        after = memory_mb(process)
        # The others leave, so that their work stops.
        for visitor in visitors[1:]:
            visitor.stop_polls()
            await visitor.socket.close()
        await asyncio.sleep(2)
        first = n_rounds * n_visitors + 1
        report("One visitor alone", [(await everyone(visitors[:1], [seed]))[0] for seed in range(first, first + 5)])
        visitors[0].stop_polls()
    watcher.cancel()
    peak = max(*readings, after)
    print(f"Server and workers: {after:,.0f} MB after {n_rounds} rounds, {peak:,.0f} MB at most")
    return results, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=10)
    args = parser.parse_args()
    threadpool_limits(1)
    with serve(EDR_APP) as server:
        results, peak = asyncio.run(hold_class(server, args.visitors, args.rounds))
    alone = {
        seed: analyse(make_example(random_state=seed), Settings(random_state=seed)).predictions["prediction"]
        for seed in dict(results)
    }
    n_equal = sum(np.array_equal(predictions, alone[seed]) for seed, predictions in results)
    print(f"{n_equal} of {len(results)} results equal the same fit run alone, digit for digit")
    return n_equal < len(results) or peak > MEMORY_LIMIT_MB


if __name__ == "__main__":
    sys.exit(main())
