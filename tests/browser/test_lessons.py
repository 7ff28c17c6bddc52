import re

import pytest
from playwright.sync_api import expect

from edrcore.ui.lesson import STEP_SECONDS


def test_the_solver_plays_to_its_answer_and_a_reload_keeps_the_step(page, server):
    page.goto(f"{server.url}/find_projection")
    page.get_by_text("By the solver").click()
    reading = page.get_by_test_id("stAlert")
    expect(reading).to_contain_text("Where will A and B end?")
    page.get_by_role("button", name="Step").click()
    expect(page).to_have_url(re.compile("step=1"))
    expect(reading).to_contain_text("A is at")
    page.reload()
    expect(page.get_by_role("slider", name="The solver’s step")).to_have_value("1")
    expect(reading).to_contain_text("Where will A and B end?")
    page.get_by_role("button", name="Play", exact=False).last.click()
    expect(reading).to_contain_text("B is stuck in a false valley")
    page.get_by_role("button", name="Again").click()
    expect(reading).to_contain_text("Where will A and B end?")


def test_a_slider_sends_its_picture_and_not_the_page(page, server):
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.goto(f"{server.url}/why_weight")
    expect(page.get_by_text("Next: why it fails")).to_be_visible()
    reading = page.get_by_test_id("stAlert")
    before = reading.inner_text()
    assert any(b"Show the formula" in frame for frame in frames)
    frames.clear()
    page.get_by_role("slider").press("Home")
    expect(reading).not_to_have_text(before, use_inner_text=True)
    expect(page).to_have_url(re.compile("centre=-3.5"))
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert not any(b"Show the formula" in frame for frame in frames)


# Every message from the server arrives late, and in order.
SLOW_NETWORK = """delay => {
    const listen = WebSocket.prototype.addEventListener
    WebSocket.prototype.addEventListener = function (type, handle) {
        listen.call(this, type, type === 'message' ? event => setTimeout(handle, delay, event) : handle)
    }
}"""


@pytest.mark.thorough
def test_play_reaches_the_end_on_a_network_slower_than_its_steps(page, server):
    page.add_init_script(f"({SLOW_NETWORK})({2000 * STEP_SECONDS})")
    page.goto(f"{server.url}/find_projection?search=solver")
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("B is stuck in a false valley")
    expect(page).to_have_url(re.compile("play=1"))
