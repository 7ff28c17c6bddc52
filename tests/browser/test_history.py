"""The browser's history: one entry for each thing that the visitor did, and each gives its picture back."""

from playwright.sync_api import expect

from edrcore.tables.datasets.bundled import sample_files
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
