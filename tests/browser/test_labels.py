"""The labelling loop, as an analyst goes through it."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.harness import downloaded, go_to, label_boxes, picture, upload_pair


@pytest.mark.thorough  # the page's and the command's tests take the same sheets
def test_a_sheet_goes_out_and_comes_back_sorted_with_semicolons_and_decimal_commas(page, server):
    rng = np.random.default_rng(0)
    train, test = (pd.DataFrame(rng.normal(centre, 1, (80, 2)).round(2), columns=["a", "b"]) for centre in (0, 0.5))
    train["price"] = 20 + 3 * train["a"] + rng.normal(0, 0.3, 80)
    test["id"] = [f"{number:04}" for number in range(7, 87)]
    real = (30 + 3 * test["a"]).round(2).set_axis(test["id"])
    page.goto(f"{server.url}/data?upload=two&restarts=1")
    upload_pair(page, train, test)
    go_to(page, "Predictions")

    header, *rows = csv.reader(io.StringIO(downloaded(page, "Download as a sheet").read_text()))
    assert (header, len(rows)) == (["row", "id", "a", "b", "price"], 30)
    given = {id_: str(real[id_]) for _, id_, *_ in rows[2:]}
    typed = given | {rows[0][1]: "", rows[1][1]: "about ten"}
    saved = sorted(([row, id_.lstrip("0"), a, b, typed[id_]] for row, id_, a, b, _ in rows), key=lambda row: row[2])
    content = "\r\n".join(map(";".join, [header, *saved])).replace(".", ",").encode("utf-8-sig")
    page.locator("input[type=file]").set_input_files({"name": "filled.csv", "mimeType": "text/csv", "buffer": content})

    expect(page.get_by_text("28 of these 30 rows labelled")).to_be_visible()
    expect(page.get_by_text("about ten")).to_contain_text(f"Row {rows[1][0]} ")
    expect(picture(page)).to_contain_text("After")
    labels = pd.read_csv(downloaded(page, "Download your labels"), dtype=str).dropna()
    assert dict(zip(labels["id"], labels["price"].astype(float), strict=True)) == real[list(given)].to_dict()
    adapted = pd.read_csv(downloaded(page, "Download the adapted predictions"), dtype={"id": str}).set_index("id")
    assert (adapted["prediction"] - real).drop(list(given)).abs().mean() < 1  # it was 10 before


def test_nothing_typed_is_lost_to_background_work_or_a_change_of_page(page, server):
    page.goto(f"{server.url}/predictions?example=1&size=60")
    boxes = label_boxes(page)
    typed = ["0.1", "0,2", "ten", *(f"0.{n}5" for n in range(9))]
    for at, text in enumerate(typed):
        boxes.nth(at).press_sequentially(text, delay=100)
    expect(page.get_by_text('has the label "ten"')).to_be_visible()
    expect(page.get_by_role("tab", name="What the labels show")).to_be_visible()
    expect(page.get_by_text("10 of these 30 rows labelled")).to_be_visible()  # the last is still being typed
    go_to(page, "Later files")
    expect(boxes).to_have_count(0)
    go_to(page, "Predictions")
    expect(label_boxes(page).nth(2)).to_have_value("ten")
    sheet = pd.read_csv(downloaded(page, "Download your labels"), dtype=str)
    assert list(sheet["y"].dropna()) == [text.replace(",", ".") for text in typed]


def paste(page, box, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    box.press("ControlOrMeta+v")


@pytest.mark.thorough
def test_classes_survive_tab_esc_and_two_clears_and_a_column_can_be_pasted(page, server):
    def expect_labels(n, *texts):
        expect(page.get_by_text(f"{n} of these 30 rows labelled")).to_be_visible()
        for at, text in enumerate(texts):
            expect(boxes.nth(at)).to_have_value(text)

    rng = np.random.default_rng(0)
    train, test = (pd.DataFrame({"a": rng.normal(0, 1, 40).round(2)}) for _ in range(2))
    train["paid"] = np.where(train["a"] + rng.normal(0, 1, 40) > 0, "Yes", "No")
    page.goto(f"{server.url}/data?upload=two&restarts=1")
    upload_pair(page, train, test)
    go_to(page, "Predictions")
    boxes = label_boxes(page)
    boxes.first.click()
    for text in "Yes", "no":
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    expect_labels(2, "Yes", "no")
    assert boxes.first.evaluate("box => [...box.list.options].map(option => option.value)") == ["No", "Yes"]
    boxes.first.press("Escape")
    page.keyboard.press("Tab")

    paste(page, boxes.nth(28), "Yes\nNo\nYes\n")
    expect(page.get_by_text("3 lines for the 2 rows")).to_be_visible()
    expect(boxes.nth(28)).to_have_value("")
    paste(page, boxes.nth(1), "paid\r\nYes\r\n\r\nNo\r\n")
    expect_labels(3, "Yes", "Yes", "", "No")
    page.get_by_role("button", name="Clear", exact=True).dblclick()
    expect_labels(0, "")
    page.get_by_role("button", name="Undo Clear").dblclick()
    expect_labels(3, "Yes", "Yes", "", "No")
    page.get_by_role("button", name="Undo paste").click()
    expect_labels(2, "Yes", "no", "", "")
    page.get_by_role("button", name="Redo paste").click()
    expect_labels(3, "Yes", "Yes", "", "No")
