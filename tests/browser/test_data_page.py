import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.harness import go_to, idle, upload_pair

ROW_HEIGHT = 35


def set_role(page, grid, rows_from_bottom, role):
    """The grid is a canvas, which takes a click only on a cell that it has seen the pointer over."""
    box = grid.bounding_box()
    place = box["x"] + 0.37 * box["width"], box["y"] + box["height"] - ROW_HEIGHT * (rows_from_bottom + 0.5)
    page.mouse.move(*place, steps=20)
    page.mouse.dblclick(*place, delay=150)
    page.get_by_role("option", name=role).click()


@pytest.mark.thorough
def test_choices_of_columns_survive_scrolling_escape_and_a_lessons_own_fit(page, server):
    """The table has 30 features, then an id that repeats, then the target."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 31))).add_prefix("x").rename(columns={"x30": "y"})
    table.insert(30, "patient_id", np.arange(60) // 2)
    page.set_viewport_size({"width": 1280, "height": 1500})
    page.goto(f"{server.url}/data?upload=two")
    upload_pair(page, table, table.drop(columns="y"))
    expect(page.locator(".dvn-scroller")).to_have_count(3)
    idle(page)
    grid = page.locator(".dvn-scroller").first
    page.wait_for_function("grid => (grid.scrollTop = 9999, grid.scrollTop)", arg=grid.element_handle())
    bottom = grid.evaluate("grid => grid.scrollTop")
    set_role(page, grid, 2, "ignored")
    expect(page.locator(".st-key-features")).not_to_contain_text("x29")
    idle(page)
    assert grid.evaluate("grid => grid.scrollTop") == bottom
    set_role(page, grid, 0, "ignored")
    expect(page.get_by_text("stays the target, since there must be one")).to_be_visible()

    group = page.locator(".st-key-group_column input")
    group.click()
    for key in ("Escape", "Escape", "Tab"):
        group.press(key)

    go_to(page, "When it misleads")
    page.get_by_role("link", name="Open this fit").click()
    expect(page.get_by_role("link", name="Change data")).to_be_visible()
    expect(page).to_have_url(re.compile("example=2"))
    page.go_back()
    expect(page).to_have_url(f"{server.url}/when_it_misleads?example=own&learner=flexible")
    expect(page.get_by_role("link", name="Open this fit")).to_be_visible()
    go_to(page, "Data")
    expect(group).to_have_value("patient_id")
    expect(page.locator(".st-key-features [data-tag]")).to_have_count(29)
