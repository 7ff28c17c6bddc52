import io
import re
import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from edrcore import analyse, read_table
from edrcore.tables.datasets.bundled import sample_files
from tests.browser.harness import downloaded, go_to, n_entries, opens_a_session, picture, upload


def test_the_first_screen_holds_the_answer_and_each_thing_done_is_one_step_back(page, server):
    before = page.evaluate("history.length")
    page.goto(server.url)
    expect(page.get_by_text("Use the reweighted predictions")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Effective sample size", exact=True)).to_be_in_viewport(ratio=1)
    expect(picture(page)).to_be_in_viewport(ratio=1)
    expect(page.locator(".js-plotly-plot", has_text="Loadings")).to_be_in_viewport(ratio=1)
    expect(page).to_have_url(f"{server.url}/?example=1")
    page.get_by_text("Projection only").click()
    expect(page).to_have_url(changed := f"{server.url}/?example=1&refit=projected")
    go_to(page, "Data")
    expect(page).to_have_url(f"{server.url}/data?example=1&refit=projected")

    # A new tab has only the link's address, which is completed as the link is about to be used.
    fit = page.get_by_role("link", name="See the fit")
    for link, address in (fit, changed), (page.get_by_role("link", name="Method"), changed.replace("?", "method?")):
        link.focus()
        expect(link).to_have_attribute("href", address)
    fit.click()
    expect(page).to_have_url(changed)
    assert n_entries(page) == before + 4
    page.evaluate("history.go(-3)")
    expect(page.get_by_role("radio", name="Automatic")).to_be_checked()


def test_from_two_files_to_downloaded_predictions_and_a_later_file(page, server):
    # Names and values that Markdown, HTML or a spreadsheet would act on.
    target = "**y** <i>z</i> :red[$a$] ![x](/x.png) > 65 < b = -3 + a_b c_d ... -1.5"
    train, test = (file.replace(b"progression", target.encode()).replace(b"\nP", b"\n=P") for file in sample_files())
    page.goto(f"{server.url}/?restarts=1")
    page.get_by_role("link", name="Upload your two files").click()
    upload(page, {"train.csv": train, "test.csv": test})
    expect(page.get_by_text("Ready:")).to_contain_text(target)
    page.get_by_role("link", name="See the fit").click()
    expect(picture(page)).to_contain_text(target[:13])
    predictions = pd.read_csv(downloaded(page, re.compile(r"Download the \w+ predictions")))
    answer = analyse(read_table(io.BytesIO(train)), read_table(io.BytesIO(test)), target, restarts=1)
    np.testing.assert_allclose(predictions["prediction"], answer.predictions["prediction"])
    assert list(predictions["patient_id"]) == [f"'{name}" for name in answer.problem.test_ids]
    saved = downloaded(page, "Save the analysis").read_bytes()
    page.get_by_role("button", name="More files").click()
    with zipfile.ZipFile(downloaded(page, "Everything")) as archive:
        pd.testing.assert_frame_equal(pd.read_csv(archive.open("predictions.csv")), predictions)

    page.keyboard.press("Escape")
    go_to(page, "Data")
    page.get_by_text("Open a saved analysis").click()
    expect(page.locator("input[type=file]")).to_have_count(1)
    page.locator("input[type=file]").set_input_files({"name": "work.edr", "mimeType": "", "buffer": saved})
    page.get_by_role("link", name="Check a later file").click()
    upload(page, {"may.csv": test})
    later = pd.read_csv(downloaded(page, "Download the predictions"))
    np.testing.assert_allclose(later["prediction"], predictions["prediction"])


def test_on_loopback_only_this_machines_names_open_a_session(server):
    assert opens_a_session(server.url, "localhost")
    assert not opens_a_session(server.url, "classroom.test")
