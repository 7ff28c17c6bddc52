from unittest.mock import Mock

from streamlit.runtime.state import SessionState

from edrcore.ui.runtime import visitors


def test_a_session_is_closed_only_after_an_unbroken_absence(monkeypatch):
    server, clock, session = Mock(), Mock(), Mock(id="session", session_state=SessionState())
    server._session_mgr.list_sessions.return_value = [Mock(session=session)]
    session.session_state["draft"] = "uploads"
    monkeypatch.setattr(visitors.runtime, "get_instance", lambda: server)
    monkeypatch.setattr(visitors, "time", clock)
    monkeypatch.setattr(visitors, "asyncio", Mock())
    for second, is_there in (0, True), (80, False), (85, True), (170, False), (180, False):
        assert "draft" in session.session_state
        clock.monotonic.return_value, server.is_active_session.return_value = second, is_there
        visitors.end_abandoned_sessions()
    server.close_session.assert_called_once_with("session")
    assert "draft" not in session.session_state
