import re

import pytest
from playwright.sync_api import expect

from edrcore.ui.lesson import STEP_SECONDS
from tests.browser.harness import follow, idle, n_entries


@pytest.mark.thorough
def test_play_is_one_entry_and_back_stops_it_where_it_began(page, server):
    page.goto(f"{server.url}/find_projection?example=1&search=solver")
    step, play = page.get_by_role("slider", name="The solver’s step"), page.get_by_role("button", name="Play")
    page.get_by_role("button", name="Step").click()
    expect(page).to_have_url(re.compile("step=1"))
    expect(step).to_have_value("1")
    before, began, last = n_entries(page), page.url, step.get_attribute("max")
    play.click()
    expect(step).not_to_have_value("1")  # a busy browser may never show any one step
    assert page.evaluate("history.length") == before + 1
    page.go_back()
    expect(step).to_have_value("1")
    expect(play).to_be_visible()
    assert page.url == began

    follow(page, f"/find_projection?example=1&search=solver&step={int(last) - 2}")
    expect(step).to_have_value(str(int(last) - 2))
    before = n_entries(page)
    play.click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("B is stuck in a false valley")
    assert n_entries(page) == before + 1
    page.get_by_role("button", name="Again").click()
    expect(step).to_have_value("0")


def test_a_slider_sends_its_picture_and_not_the_page_and_back_from_the_next_lesson_finds_it(page, server):
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.goto(f"{server.url}/why_weight")
    expect(page.get_by_text("Next: why it fails")).to_be_visible()
    reading = page.get_by_test_id("stAlert")
    idle(page)
    before = reading.inner_text()
    assert any(b"Show the formula" in frame for frame in frames)
    frames.clear()
    page.get_by_role("slider").press("Home")
    expect(reading).not_to_have_text(before, use_inner_text=True)
    expect(page).to_have_url(re.compile("centre=-3.5"))
    before, moved = n_entries(page), page.url
    assert not any(b"Show the formula" in frame for frame in frames)
    page.get_by_role("link", name="Next:").click()
    expect(page).to_have_url(f"{server.url}/high_dimensions?example=1")
    assert n_entries(page) == before + 1
    page.go_back()
    expect(page).to_have_url(moved)
    expect(page.get_by_role("slider").first).to_have_value("-3.5")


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
