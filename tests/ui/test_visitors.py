from unittest.mock import Mock

from streamlit.runtime.state import SafeSessionState, SessionState

from edrcore.ui.runtime import visitors


def test_a_session_is_closed_only_after_an_unbroken_absence(monkeypatch):
    nearly = [False] * (visitors.CHECKS_AWAY - 1)
    answers, due = [True, *nearly, True, *nearly, False, False], []
    server = Mock(is_active_session=lambda session: answers.pop(0))
    loop = server.stopped.get_loop()
    loop.call_soon_threadsafe = lambda *call: due.append(call)
    loop.call_later = lambda delay, *call: due.append(call)
    monkeypatch.setattr(visitors.runtime, "get_instance", lambda: server)
    state = SafeSessionState(SessionState(), lambda: None)
    state["draft"] = "uploads"
    monkeypatch.setattr(visitors, "_context", lambda: Mock(session_id="session", session_state=state))
    monkeypatch.setattr(visitors.st, "session_state", {})
    visitors.forget_after_visit()
    visitors.forget_after_visit()
    for function, *arguments in due:
        function(*arguments)
    assert answers == []
    server.close_session.assert_called_once_with("session")
    assert "draft" not in state
