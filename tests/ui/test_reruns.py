"""What a visitor gives just as another run of the page starts is not lost."""

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.scriptrunner_utils.script_requests import RerunData, ScriptRequests
from streamlit.testing.v1 import AppTest

from edrcore.ui.runtime import reruns  # noqa: F401


def test_a_new_run_keeps_the_answer_that_an_upload_waits_for():
    queue, answer, outdated = ForwardMsgQueue(), ForwardMsg(), ForwardMsg()
    answer.file_urls_response.response_id = "1"
    outdated.delta.new_element.markdown.body = "from the last run"
    queue.enqueue(answer)
    queue.enqueue(outdated)
    queue.clear(retain_lifecycle_msgs=True)
    assert queue.flush() == [answer]


def overtaken():
    import streamlit as st
    from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

    from edrcore.ui.runtime.reruns import wait

    def click_elsewhere():
        get_script_run_ctx().script_requests.request_rerun(RerunData())

    def take():
        click_elsewhere()
        st.session_state["taken"] = st.session_state["box"].getvalue()

    st.file_uploader("File", key="box", on_change=take)
    if st.button("Wait"):
        click_elsewhere()
        wait(3600)


def test_a_callback_runs_to_its_end():
    app = AppTest.from_function(overtaken, default_timeout=60).run()
    app.file_uploader[0].set_value(("train.csv", b"a,b", "text/csv")).run()
    assert app.session_state["taken"] == b"a,b"


def test_a_wait_gives_way_to_the_next_run():
    app = AppTest.from_function(overtaken, default_timeout=60).run()
    assert not app.button[0].click().run().exception


def test_a_change_that_is_still_queued_outlasts_a_change_of_page():
    def request(page, **values):
        states = [WidgetState(id=key, int_value=value) for key, value in values.items()]
        return RerunData(widget_states=WidgetStates(widgets=states), page_script_hash=page)

    requests = ScriptRequests()
    requests.request_rerun(request("data", features=2, sidebar=0))
    requests.request_rerun(request("fit", sidebar=1))
    run = requests.on_scriptrunner_ready().rerun_data
    assert run.page_script_hash == "fit"
    assert {each.id: each.int_value for each in run.widget_states.widgets} == {"features": 2, "sidebar": 1}
