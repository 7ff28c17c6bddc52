"""Telling when a visitor has gone, and freeing the memory that their uploads took."""

import asyncio
import gc
import time
from functools import partial
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile

from edrcore.ui.runtime.job import Visitor

AWAY = 90.0  # seconds; long enough for a dropped connection to come back, and within Streamlit's own two minutes

_last_seen: WeakKeyDictionary[AppSession, float] = WeakKeyDictionary()


def _context() -> ScriptRunContext:
    context = get_script_run_ctx()
    assert context is not None
    return context


def this_visitor() -> Visitor:
    return partial(runtime.get_instance().is_active_session, _context().session_id)


def release_upload(file: UploadedFile) -> None:
    """Or the session would hold every file that it was ever sent."""
    _context().uploaded_file_mgr.remove_file(_context().session_id, file.file_id)  # type: ignore[attr-defined]


def clear_session() -> None:
    st.session_state.clear()
    st.query_params.clear()


def end_abandoned_sessions() -> None:
    """Streamlit keeps a closed tab's session, uploads included, until some other tab closes. Call it on the loop."""
    server, now = runtime.get_instance(), time.monotonic()
    for session in [each.session for each in server._session_mgr.list_sessions()]:
        if server.is_active_session(session.id):
            _last_seen[session] = now
        elif now - _last_seen.setdefault(session, now) > AWAY:
            server.close_session(session.id)
            # Streamlit still holds its latest session, where widgets' callbacks outlive a plain `clear`.
            SessionState.__init__(session.session_state)
            asyncio.get_running_loop().call_later(1, gc.collect)
