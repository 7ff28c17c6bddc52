"""Work outlasts a reload, a dropped connection and a restart, and belongs to one browser."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import STREAMLIT_RUN, free_port, go_to, idle, picture, serve, upload

NO_GRACE = (*STREAMLIT_RUN, "--server.disconnectedSessionTTL=0")  # any cut is then as bad as one of many minutes
NOTE_SOCKET = (
    "window.WebSocket = class extends WebSocket { constructor(...all) { super(...all); window.socket = this } }"
)


def boxes(page):
    return page.locator(".st-key-label-rows input")


def type_label(page, at, text, n_then):
    boxes(page).nth(at).fill(text)
    boxes(page).nth(at).press("Enter")
    expect(page.get_by_text(f"{n_then} of these 30 rows labelled")).to_be_visible()
    idle(page)


def expect_work(page, *labels):
    expect(page.get_by_text("train.csv and test.csv")).to_be_visible()
    expect(page.get_by_text("40 test rows, 2 features")).to_be_visible()
    for at, text in enumerate(labels):
        expect(boxes(page).nth(at)).to_have_value(text)


def start_work(page, url):
    """Two files, of whose three features one is dropped, and two labels."""
    rng = np.random.default_rng(0)
    train, test = (pd.DataFrame(rng.normal(0, 1, (40, 3)).round(2), columns=["a", "b", "c"]) for _ in range(2))
    page.goto(f"{url}/data?upload=two&restarts=1")
    upload(page, 0, "train.csv", train.assign(price=train["a"] + 20).to_csv(index=False).encode())
    page.reload()
    upload(page, 0, "test.csv", test.to_csv(index=False).encode())
    page.locator(".st-key-features input").press("Backspace")
    expect(page.locator(".st-key-features [data-tag]")).to_have_count(2)
    idle(page)
    go_to(page, "Predictions")
    type_label(page, 0, "21.5", 1)
    type_label(page, 1, "19,25", 2)


def connected(page, is_so=True):
    state = re.compile("^CONNECTED$" if is_so else "^(?!CONNECTED$)")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", state, timeout=120_000)


def cut(page):
    page.context.set_offline(True)
    page.evaluate("window.socket.close()")
    connected(page, False)
    page.context.set_offline(False)
    connected(page)


def test_work_outlasts_a_reload_a_cut_and_a_restart(page, tmp_path):
    port = free_port()
    page.add_init_script(NOTE_SOCKET)
    with serve(NO_GRACE, port=port, store=tmp_path) as server:
        start_work(page, server.url)
        boxes(page).nth(2).fill("18")  # and no Enter
        page.reload()
        expect_work(page, "21.5", "19,25", "18")
        expect(page.get_by_text("3 of these 30 rows labelled")).to_be_visible()
        cut(page)
        type_label(page, 3, "20", 4)
        server.process.kill()
    connected(page, False)
    with serve(NO_GRACE, port=port, store=tmp_path):
        connected(page)
        type_label(page, 0, "", 3)
        type_label(page, 4, "22", 4)
        page.goto(server.url)  # as on the next day
        expect(page).to_have_url(re.compile(r"example=own.*restarts=1.*learner=flexible"))
        go_to(page, "Data")
        expect(page.get_by_text("Ready:")).to_be_visible()
        go_to(page, "Predictions")
        expect_work(page, "", "19,25", "18", "20", "22")


def test_an_untouched_slider_works_after_a_cut_and_after_a_restart(page):
    def slider_works():
        idle(page)
        before = picture(page).evaluate("chart => JSON.stringify(chart.data)")
        page.get_by_role("slider").first.press("ArrowLeft")
        page.wait_for_function(
            "old => (JSON.stringify(document.querySelector('.js-plotly-plot')?.data) ?? old) != old", arg=before
        )

    port = free_port()
    page.add_init_script(NOTE_SOCKET)
    with serve(NO_GRACE, port=port) as server:
        page.goto(f"{server.url}/method?example=2&seed=3")
        go_to(page, "Why weight?")
        expect(picture(page)).to_be_visible()
        idle(page)
        cut(page)
        slider_works()
        expect(page).to_have_url(re.compile("example=2&seed=3"))
        page.reload()
        expect(picture(page)).to_be_visible()
        idle(page)
    connected(page, False)
    with serve(NO_GRACE, port=port):
        connected(page)
        slider_works()


def test_tabs_share_the_work_which_no_other_browser_sees_and_forgetting_empties(page, browser, tmp_path):
    with serve(store=tmp_path) as server:
        start_work(page, server.url)
        (cookie,) = (each for each in page.context.cookies() if each["name"] == "edr_own")
        assert cookie["value"] not in page.url + str(page.eval_on_selector_all("a", "all => all.map(a => a.href)"))
        with browser.new_page() as stranger:
            stranger.goto(page.url)
            expect(stranger.get_by_text("none are kept for this browser")).to_be_visible()
            expect(stranger.get_by_text("0 of these 30 rows labelled")).to_be_visible()
            expect(stranger.get_by_text(re.compile("train.csv|earlier data"))).to_have_count(0)

        tab = page.context.new_page()
        tab.goto(page.url)
        type_label(tab, 0, "30", 2)
        type_label(tab, 2, "31", 3)
        type_label(page, 3, "32", 4)
        expect_work(page, "30", "19,25", "31", "32")

        (upload_file,) = (path for path in tmp_path.glob("*/*") if path.read_bytes().startswith(b"a,b,c,price"))
        page.get_by_role("button", name="Forget my data").click()
        page.get_by_role("button", name="Delete them now").click()
        expect(page.get_by_text("Your data is forgotten")).to_be_visible()
        boxes(tab).nth(5).fill("33")
        boxes(tab).nth(5).press("Enter")
        expect(tab.get_by_text("Your data is forgotten")).to_be_visible()
        assert not upload_file.parent.exists()
        tab.get_by_role("button", name="Start again").click()
        expect(tab.get_by_text("0 of these 30 rows labelled")).to_be_visible()
        page.goto(f"{server.url}/data?upload=two")
        expect(page.locator("input[type=file]")).to_have_count(2)
