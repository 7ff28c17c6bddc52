import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.harness import idle, upload

ROW_HEIGHT = 35


@pytest.fixture
def wide_upload(page, server):
    """The Data page with 30 features, then an id that repeats, then the target."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 31))).add_prefix("x").rename(columns={"x30": "y"})
    table.insert(30, "patient_id", np.arange(60) // 2)
    page.set_viewport_size({"width": 1280, "height": 1500})
    page.goto(server.url)
    page.get_by_role("link", name="Upload your two files").click()
    upload(page, 0, "train.csv", table.to_csv(index=False).encode())
    upload(page, 1, "test.csv", table.drop(columns="y").to_csv(index=False).encode())
    expect(page.get_by_text("Test rows (the first")).to_be_visible()
    idle(page)
    return page


def set_role(page, grid, rows_from_bottom, role):
    """The grid is a canvas, which takes a click only on a cell that it has seen the pointer over."""
    box = grid.bounding_box()
    place = box["x"] + 0.37 * box["width"], box["y"] + box["height"] - ROW_HEIGHT * (rows_from_bottom + 0.5)
    page.mouse.move(*place, steps=20)
    page.mouse.dblclick(*place, delay=150)
    page.get_by_role("option", name=role).click()


def test_the_table_of_columns_stays_in_place_and_says_why_the_target_stays(wide_upload):
    page, grid = wide_upload, wide_upload.locator(".dvn-scroller").first
    bottom = grid.evaluate("grid => { grid.scrollTop = 9999; return grid.scrollTop }")
    set_role(page, grid, 2, "ignored")
    expect(page.locator(".st-key-features")).not_to_contain_text("x29")
    idle(page)
    assert grid.evaluate("grid => grid.scrollTop") == bottom > 0
    set_role(page, grid, 0, "ignored")
    expect(page.get_by_text("stays the target, since there must be one")).to_be_visible()


def test_escape_leaves_the_group(wide_upload):
    box = wide_upload.locator(".st-key-group_column input")
    box.click()
    for key in ("Escape", "Escape", "Tab"):
        box.press(key)
    idle(wide_upload)
    expect(box).to_have_value("patient_id")
