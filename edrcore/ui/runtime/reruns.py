"""Repairs to how Streamlit starts a new run of a page, without which it loses what a visitor has just given.

They take effect on import. With `fastReruns` off in config.toml, a session has one run at a time, and a new one takes
over at the old one's next call to Streamlit.
"""

import logging
import threading
import time

from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.scriptrunner_utils import script_requests
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequest, ScriptRequests
from streamlit.runtime.scriptrunner_utils.script_run_context import RunLocation, ThreadState, get_run_yield_check

GIVE_WAY_EVERY = 0.05  # seconds

# A new run discards the messages that have not been sent. If one says where to send a chosen file, the browser waits
# for it for ever, and shows nothing.
forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}

# A poll that arrives just after its job has ended is harmless, but Streamlit logs it, and a class sends thousands.
logging.getLogger("streamlit.runtime.app_session").addFilter(lambda record: "not exist anymore" not in str(record.msg))

_next_request = ScriptRequests.on_scriptrunner_yield
_coalesced = script_requests._coalesce_widget_states


def _unless_in_callback(self: ScriptRequests) -> ScriptRequest | None:
    """A callback that is cut short is never called again, since the next run finds its control unchanged."""
    return None if ThreadState.get().run_location is RunLocation.CALLBACK else _next_request(self)


def _with_queued_changes(old_states: WidgetStates | None, new_states: WidgetStates | None) -> WidgetStates | None:
    """A request for another page leaves out this page's controls, so it would undo a change that is still queued."""
    if (merged := _coalesced(old_states, new_states)) is None or old_states is None:
        return merged
    return WidgetStates(widgets={each.id: each for each in (*old_states.widgets, *merged.widgets)}.values())


ScriptRequests.on_scriptrunner_yield = _unless_in_callback  # type: ignore[method-assign]
script_requests._coalesce_widget_states = _with_queued_changes


def wait(seconds: float, until: threading.Event | None = None) -> bool:
    """As `Event.wait`, but a visitor who moves on is not kept waiting."""
    deadline, event = time.monotonic() + seconds, until or threading.Event()
    while True:
        happened = event.wait(min(GIVE_WAY_EVERY, deadline - time.monotonic()))
        if give_way := get_run_yield_check():
            give_way()
        if happened or time.monotonic() >= deadline:
            return happened
