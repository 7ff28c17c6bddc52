"""Work outlasts a reload, a dropped connection and a restart, and belongs to one browser."""

import re

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.harness import EDR_APP, free_port, go_to, idle, label_boxes, serve, upload, upload_pair

NO_GRACE = (*EDR_APP, "--server.disconnectedSessionTTL=0")  # any cut is then as bad as one of many minutes
NOTE_SOCKET = (
    "window.WebSocket = class extends WebSocket { constructor(...all) { super(...all); window.socket = this } }"
)


def type_label(page, at, text, n_then):
    label_boxes(page).nth(at).fill(text)
    label_boxes(page).nth(at).press("Enter")
    expect(page.get_by_text(f"{n_then} of these 30 rows labelled")).to_be_visible()
    idle(page)


def expect_work(page, *labels):
    expect(page.get_by_text("train.csv and test.csv")).to_be_visible()
    expect(page.get_by_text("40 test rows, 2 features")).to_be_visible()
    for at, text in enumerate(labels):
        expect(label_boxes(page).nth(at)).to_have_value(text)


def tables():
    rng = np.random.default_rng(0)
    train, test = (pd.DataFrame(rng.normal(0, 1, (40, 3)).round(2), columns=["a", "b", "c"]) for _ in range(2))
    return train.assign(price=train["a"] + 20), test


def start_work(page):
    """One of the three features is dropped, and two labels are given."""
    page.locator(".st-key-features input").press("Backspace")
    expect(page.locator(".st-key-features [data-tag]")).to_have_count(2)
    idle(page)
    go_to(page, "Predictions")
    type_label(page, 0, "21.5", 1)
    type_label(page, 1, "19,25", 2)


def open_tab(page, title, text):
    """Tabs are a fragment, which a new session knows only if the page has rerun by itself."""
    idle(page)
    page.get_by_role("tab", name=title).click()
    expect(page.get_by_text(text)).to_be_visible()


def connected(page, is_so=True):
    state = re.compile("^CONNECTED$" if is_so else "^(?!CONNECTED$)")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", state)


def cut(page):
    page.context.set_offline(True)
    page.evaluate("window.socket.close()")
    connected(page, False)
    page.context.set_offline(False)
    connected(page)


@pytest.mark.thorough
def test_work_outlasts_a_reload_a_cut_and_a_restart_and_workers_die_with_their_server(page, tmp_path):
    port, (train, test) = free_port(), (table.to_csv(index=False).encode() for table in tables())
    page.add_init_script(NOTE_SOCKET)
    with serve(NO_GRACE, cwd=tmp_path, port=port, store=tmp_path / "store") as server:
        page.goto(f"{server.url}/data?upload=two&restarts=1&k=loud")  # an inner page, as the server's first visit
        expect(page.get_by_text('The link gives k as "loud"')).to_be_visible()
        expect(page.get_by_test_id("stSidebar")).to_have_css("width", "220px")
        upload(page, {"train.csv": train})
        page.reload()
        upload(page, {"test.csv": test}, first_box=1)
        start_work(page)
        label_boxes(page).nth(2).fill("18")  # and no Enter
        page.reload()
        expect_work(page, "21.5", "19,25", "18")
        expect(page.get_by_text("3 of these 30 rows labelled")).to_be_visible()
        cut(page)
        open_tab(page, "Mean and total", "See it by segment")
        type_label(page, 3, "20", 4)
        process = psutil.Process(server.process.pid)
        assert {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
        workers = process.children()
        process.kill()
    connected(page, False)
    with serve(NO_GRACE, cwd=tmp_path, port=port, store=server.store):
        connected(page)
        type_label(page, 0, "", 3)
        type_label(page, 4, "22", 4)
        page.goto(f"{server.url}/predictions")  # as on the next day
        expect(page).to_have_url(re.compile(r"example=own.*restarts=1.*learner=flexible"))
        expect_work(page, "", "19,25", "18", "20", "22")
    assert workers
    assert all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers)


def test_tabs_share_the_work_which_no_other_browser_sees_and_forgetting_empties(page, new_visitor, server):
    page.goto(f"{server.url}/data?upload=two&restarts=1")
    upload_pair(page, *tables())
    start_work(page)
    (cookie,) = (each for each in page.context.cookies() if each["name"] == "edr_own")
    assert cookie["value"] not in page.url + page.content() + page.evaluate("document.cookie")
    stranger = new_visitor()
    stranger.goto(page.url)
    expect(stranger.get_by_text("none are kept for this browser")).to_be_visible()
    expect(stranger.get_by_text("0 of these 30 rows labelled")).to_be_visible()
    expect(stranger.get_by_text(re.compile("train.csv|earlier data"))).to_have_count(0)
    stranger.close()

    tab = page.context.new_page()  # by a link on another site, with which a strict cookie would not be sent
    tab.goto(f"data:text/html,<a href='{page.url}'>Link</a>")
    tab.get_by_role("link").click()
    type_label(tab, 0, "30", 2)
    type_label(tab, 2, "31", 3)
    type_label(page, 3, "32", 4)
    expect_work(page, "30", "19,25", "31", "32")

    (upload_file,) = (path for path in server.store.glob("*/*") if path.read_bytes().startswith(b"a,b,c,price"))
    page.get_by_role("button", name="Forget my data").click()
    page.get_by_role("button", name="Delete them now").click()
    expect(page.get_by_text("Your data is forgotten")).to_be_visible()
    label_boxes(tab).nth(5).fill("33")
    label_boxes(tab).nth(5).press("Enter")
    expect(tab.get_by_text("Your data is forgotten")).to_be_visible()
    assert not upload_file.parent.exists()
    tab.get_by_role("button", name="Start again").click()
    expect(tab.get_by_text("0 of these 30 rows labelled")).to_be_visible()
    go_to(tab, "Data")
    tab.get_by_text("Upload two files").click()
    expect(tab.get_by_text("No files at hand?")).to_be_visible()
    expect(tab.get_by_text("train.csv has")).to_have_count(0)
