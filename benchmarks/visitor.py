"""A visitor that speaks Streamlit's protocol as a browser does, polls included, at a small part of a browser's cost."""

import asyncio
import sys
import time

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

PATIENCE = 120  # seconds
FINISHED = ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY


class Visitor:
    """Each action returns the seconds that its answer took."""

    def __init__(self, page=""):
        self.page_name, self.page_hash, self.link = page, "", "example=1"
        self.seed_input = self.slider = None  # each a widget, and the fragment that holds it
        self.widget = None  # the state of the one that was last changed
        self.picture = None  # the page's first chart
        self.polls = {}
        self.n_charts, self.working, self.awaited = 0, False, None

    async def arrive(self, server):
        address = server.url.replace("http", "ws") + "/_stcore/stream"
        self.socket = await connect(address, max_size=None, proxy=None, ping_interval=None, open_timeout=PATIENCE)
        self.listener = asyncio.create_task(self._listen())
        return await self._ask("page" if self.page_name else "picture")

    async def leave(self):
        self._stop_polls()
        await self.socket.close()

    async def set_seed(self, seed):
        """The answer is a new first picture."""
        widget, fragment = self.seed_input
        self.widget = WidgetState(id=widget.id, double_value=seed)
        return await self._ask("picture", fragment)

    async def move_slider(self, share):
        """The answer is the whole page, with no work left to wait for."""
        slider, fragment = self.slider
        value = round(slider.min + round(share * (slider.max - slider.min) / slider.step) * slider.step, 10)
        self.widget = WidgetState(id=slider.id)
        if slider.options:
            self.widget.string_array_value.data.append(slider.options[int(value)])
        else:
            self.widget.double_array_value.data.append(value)
        return await self._ask("page", fragment)

    async def _ask(self, awaited, fragment=""):
        self.awaited, self.answer, start = awaited, asyncio.get_running_loop().create_future(), time.perf_counter()
        await self._rerun(fragment)
        await asyncio.wait([self.answer, self.listener], timeout=PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        if self.listener.done():
            self.listener.result()  # raises whatever ended it
        return self.answer.result() - start

    def _got(self, what):
        if what == self.awaited and not self.answer.done():
            self.answer.set_result(time.perf_counter())

    async def _rerun(self, fragment="", poll=False):
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_script_hash, state.page_name = self.link, self.page_hash, self.page_name
        state.fragment_id, state.is_auto_rerun = fragment, poll
        if self.widget:
            state.widget_states.widgets.append(self.widget)
        await self.socket.send(message.SerializeToString())

    async def _poll(self, fragment, interval):
        while True:
            await asyncio.sleep(interval)
            await self._rerun(fragment, poll=True)

    def _stop_polls(self):
        while self.polls:
            self.polls.popitem()[1].cancel()

    async def _listen(self):
        async for frame in self.socket:
            message = ForwardMsg.FromString(frame)
            match message.WhichOneof("type"):
                case "new_session":
                    self.working = False
                case "navigation":  # the page is being drawn afresh
                    self.page_hash, self.n_charts, self.slider = message.navigation.page_script_hash, 0, None
                    self._stop_polls()
                case "page_info_changed":
                    self.link = message.page_info_changed.query_string
                case "auto_rerun" if (fragment := message.auto_rerun.fragment_id) not in self.polls:
                    self.polls[fragment] = asyncio.create_task(self._poll(fragment, message.auto_rerun.interval))
                case "delta":
                    self._see(message.delta.new_element, message.delta.fragment_id)
                case "script_finished" if message.script_finished in FINISHED and not self.working:
                    self._got("page")

    def _see(self, element, fragment):
        match element.WhichOneof("type"):
            case "number_input" if element.number_input.label == "Seed":
                self.seed_input = element.number_input, fragment
            case "slider" if self.slider is None:
                self.slider = element.slider, fragment
            case "progress":
                self.working = True
            case "alert" if element.alert.format == Alert.ERROR:
                sys.exit(f"A visitor saw an error: {element.alert.body}")
            case "exception":
                sys.exit("A visitor saw an exception.")
            case "plotly_chart":
                self.n_charts += 1
                if self.n_charts == 1 and element.plotly_chart.spec != self.picture:
                    self.picture = element.plotly_chart.spec
                    self._got("picture")
