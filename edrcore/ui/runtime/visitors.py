"""Telling when a visitor has gone, and freeing the memory that their uploads took."""

import gc
from asyncio import Future
from functools import partial
from typing import cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx
from streamlit.runtime.state import SessionState

from edrcore.ui.runtime.job import Visitor

CHECK_EVERY = 10.0  # seconds
CHECKS_AWAY = 9  # long enough for a dropped connection to come back, and within Streamlit's own two minutes


def _context() -> ScriptRunContext:
    context = get_script_run_ctx()
    assert context is not None
    return context


def this_visitor() -> Visitor:
    return partial(runtime.get_instance().is_active_session, _context().session_id)


def clear_session() -> None:
    st.session_state.clear()
    st.query_params.clear()
    _context().uploaded_file_mgr.remove_session_files(_context().session_id)


def forget_after_visit() -> None:
    """Streamlit keeps a closed tab's session, uploads included, until some other tab closes. This ends it on time."""
    if st.session_state.get("watched"):
        return
    st.session_state["watched"] = True
    server, session_id, state = runtime.get_instance(), _context().session_id, _context().session_state
    loop = cast(Future, server.stopped).get_loop()  # sessions may be closed only on the server's event loop

    def check(n_away: int) -> None:
        if n_away < CHECKS_AWAY:
            loop.call_later(CHECK_EVERY, check, 0 if server.is_active_session(session_id) else n_away + 1)
        elif server.is_active_session(session_id):
            check(0)
        else:
            server.close_session(session_id)
            # Streamlit still holds its latest session, where widgets' callbacks outlive a plain `clear`.
            SessionState.__init__(state._state)
            loop.call_later(CHECK_EVERY, gc.collect)

    loop.call_soon_threadsafe(check, 0)
