import io
import re
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from edrcore import analyse
from edrcore.tables.datasets.bundled import sample_files
from edrcore.tables.reading.table import read_table
from edrcore.tables.schema.prepare import prepare
from tests.browser.harness import EDR_APP, go_to, idle, picture, serve, upload


def test_an_inner_link_as_a_fresh_servers_first_visit_and_workers_that_die_with_it(page, tmp_path):
    with serve(EDR_APP, cwd=tmp_path) as server:
        page.goto(f"{server.url}/data?example=2&size=80&k=2&noise=loud")
        expect(page.get_by_text("with 80 training rows")).to_be_visible()
        expect(page.get_by_text('The link gives noise as "loud"')).to_be_visible()
        expect(page.get_by_test_id("stSidebarNav")).to_contain_text("The lessons")
        expect(page.get_by_test_id("stSidebar")).to_have_css("width", "220px")
        go_to(page, "Fit")
        expect(picture(page)).to_contain_text("Direction 2")
        expect(page).to_have_url(f"{server.url}/?example=2&size=80&k=2")
        process = psutil.Process(server.process.pid)
        assert {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
        workers = process.children()
        process.kill()
    assert workers
    _, left = psutil.wait_procs(workers, timeout=5)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)


def test_the_first_screen_holds_the_answer_and_back_undoes_a_change(page, server):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(server.url)
    expect(page.get_by_text("Use the reweighted predictions")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Effective sample size", exact=True)).to_be_in_viewport(ratio=1)
    expect(picture(page)).to_be_in_viewport(ratio=1)
    expect(page.locator(".js-plotly-plot", has_text="Loadings")).to_be_in_viewport(ratio=1)
    page.get_by_text("Projection only").click()
    expect(page.get_by_text("on the projection alone")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("radio", name="Automatic")).to_be_checked()


@pytest.mark.thorough
def test_holding_an_arrow_key_on_a_slider_gives_no_error(page, server):
    page.goto(f"{server.url}/?example=1&lam=0&seed=11")
    expect(picture(page)).to_be_visible()
    page.get_by_role("slider").first.focus()
    for key in ["ArrowRight"] * 6 + ["ArrowLeft"] * 4:
        page.keyboard.press(key)
        page.wait_for_timeout(250)  # longer than the slider's own delay, and shorter than a fit
        assert page.get_by_test_id("stAlertContentError").count() == 0
    idle(page)
    expect(page.get_by_text("Stale")).to_have_count(0)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_from_two_files_to_downloaded_predictions(page, server):
    # Names and values that Markdown, HTML or a spreadsheet would act on.
    target = "**y** <i>z</i> :red[$a$] ![x](/x.png) > 65 < b = -3 + a_b c_d ... -1.5"
    train, test = (file.replace(b"progression", target.encode()).replace(b"\nP", b"\n=P") for file in sample_files())
    page.goto(server.url)
    page.get_by_role("link", name="Upload your two files").click()
    expect(page.get_by_text("Training file")).to_be_visible()
    upload(page, 0, "train.csv", train)
    upload(page, 1, "test.csv", test)
    expect(page.get_by_text("Ready:")).to_contain_text(target)
    page.get_by_role("link", name="See the fit").click()
    expect(page.get_by_test_id("stMetric").first).to_be_visible()
    expect(picture(page)).to_contain_text(target[:13])
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile(r"Download the \w+ predictions")).click()
    predictions = pd.read_csv(download.value.path())
    problem = prepare(read_table(io.BytesIO(train)), read_table(io.BytesIO(test)), target)
    assert "learner=flexible" in page.url
    answer = analyse(problem, learner="flexible")
    np.testing.assert_allclose(predictions["prediction"], answer.predictions["prediction"])
    name = download.value.suggested_filename
    assert list(predictions["patient_id"]) == [f"'{name}" for name in problem.test_ids]
    page.get_by_role("button", name="More files").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Workbook").click()
    assert "Summary" in pd.ExcelFile(download.value.path(), engine="openpyxl").sheet_names
    with page.expect_download() as download:
        page.get_by_role("button", name="Everything").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        tables = {f"{name}.csv" for name in ("unweighted_predictions", "weights", "loadings", "importances")}
        assert tables | {"summary.json", "report.html", "reproduce.py"} <= set(archive.namelist())
        pd.testing.assert_frame_equal(pd.read_csv(archive.open(name)), predictions)
    go_to(page, "Data")
    expect(page.get_by_text("Ready:")).to_contain_text(target)


@pytest.mark.parametrize(("name", "status"), [("localhost", 101), ("classroom.test", 403)])
def test_on_loopback_only_this_machines_names_open_a_session(server, name, status):
    connection = HTTPConnection(urlsplit(server.url).netloc)
    headers = {"Host": name, "Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    connection.request("GET", "/_stcore/stream", headers=headers | {"Sec-WebSocket-Key": "A" * 22 + "=="})
    assert connection.getresponse().status == status
    connection.close()
