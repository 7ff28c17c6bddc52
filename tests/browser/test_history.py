"""The browser's history: one entry for each thing that the visitor did, and each gives its picture back."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from edrcore.tables.datasets.bundled import sample_files
from edrcore.ui.lesson import STEP_SECONDS
from tests.browser.harness import go_to, idle, picture, upload


def n_entries(page):
    idle(page)
    return page.evaluate("history.length")


def test_next_reload_and_back_give_the_same_picture(page, server):
    first = f"{server.url}/why_weight?example=1&centre=-3"
    page.goto(first)
    expect(picture(page)).to_be_visible()
    before = n_entries(page)
    page.get_by_role("link", name="Next:").click()
    expect(page).to_have_url(f"{server.url}/high_dimensions?example=1")
    page.reload()
    expect(picture(page)).to_be_visible()
    assert n_entries(page) == before + 1
    page.go_back()
    expect(page).to_have_url(first)
    expect(page.get_by_role("slider").first).to_have_value("-3")


def test_arriving_and_each_page_change_add_one_entry(page, server):
    before = page.evaluate("history.length")
    page.goto(server.url)
    expect(page).to_have_url(f"{server.url}/?example=1")
    go_to(page, "Data")
    expect(page).to_have_url(f"{server.url}/data?example=1")
    page.get_by_role("link", name="See the fit").click()
    expect(page).to_have_url(f"{server.url}/?example=1")
    assert n_entries(page) == before + 3


def test_play_is_one_entry_and_back_stops_it_where_it_began(page, server):
    page.goto(f"{server.url}/find_projection?example=1&search=solver&step=1")
    step = page.get_by_role("slider", name="The solver’s step")
    expect(step).to_have_value("1")
    before, began = n_entries(page), page.url
    for wait_for in ("2", step.get_attribute("max")):  # part of the way, and then to the end
        page.get_by_role("button", name="Play").click()
        expect(step).to_have_value(wait_for)
        assert page.evaluate("history.length") == before + 1
        page.go_back()
        expect(page).to_have_url(began)
        expect(step).to_have_value("1")
        page.wait_for_timeout(2500 * STEP_SECONDS)  # long enough for two more steps, if it were still playing
        assert (step.input_value(), page.url) == ("1", began)
        expect(page.get_by_role("button", name="Pause")).to_have_count(0)


@pytest.mark.thorough
def test_a_link_in_a_new_tab_opens_its_page_with_the_same_settings(page, server):
    page.goto(f"{server.url}/method?seed=7&k=2")
    pages = {"Lesson": ("why_weight", "high_dim", "find_pro", "when_it"), "Diagnostics": ("diagnostics",), "Fit": ()}
    links = page.get_by_test_id("stPageLink-NavLink")
    expect(links.nth(10)).to_be_visible()
    for link in [*links.all(), page.get_by_test_id("stSidebarNav").get_by_role("link", name="Fit")]:
        with page.context.expect_page() as opened:
            link.click(button="middle")
        with opened.value as tab:
            tab.wait_for_url(f"{server.url}/**", wait_until="commit")
            address = urlsplit(tab.url)
            assert {"seed=7", "k=2"} <= set(address.query.split("&"))
            if kinds := pages[re.search("|".join(pages), link.inner_text())[0]]:
                assert address.path[1:].startswith(kinds)
            else:
                expect(tab.locator("#masthead")).to_have_attribute("data-page", "fit")
                expect(tab.get_by_role("spinbutton", name="Seed")).to_have_value("7")


def test_back_from_a_lessons_fit_returns_the_visitors_own(page, server):
    page.goto(f"{server.url}/data?upload=two")
    for at, content in enumerate(sample_files()):
        upload(page, at, f"mine{at}.csv", content)
    expect(page).to_have_url(f"{server.url}/data?example=own&learner=flexible")
    go_to(page, "When it misleads")
    page.get_by_role("link", name="Open this fit").click()
    expect(page.get_by_text("Example 2").first).to_be_visible()
    expect(page.get_by_role("link", name="Change data")).to_be_visible()
    page.go_back()
    expect(page).to_have_url(f"{server.url}/when_it_misleads?example=own&learner=flexible")
    expect(page.get_by_role("link", name="Open this fit")).to_be_visible()
    go_to(page, "Fit")
    expect(page.get_by_text("mine0.csv and mine1.csv ·")).to_be_visible()
    expect(page.get_by_text("do not travel")).to_have_count(0)
