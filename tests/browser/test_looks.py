"""What a visitor can read, on a projector and on a phone, in both themes."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from edrcore.teaching.lessons.when_it_misleads import CASES
from edrcore.ui.shell import PAGES
from tests.browser.harness import ROOT, idle, picture

TEXTS = Path(__file__).with_name("legibility.js").read_text("utf-8")
PLAN = re.findall(r"^\| \d+–\d+ \| `(/.*?)`", (ROOT / "docs/class-plan.md").read_text("utf-8"), re.MULTILINE)
DETOURS = [
    *(f"/when_it_misleads?case={case}" for case in CASES),
    "/find_projection?search=solver&step=999",
    "/mix_or_rule?moved=real",
    "/label_worth",
]
SCREENS = {
    "projector": {"viewport": {"width": 1024, "height": 768}},
    "phone": {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True},  # less its toolbars
}


def luminance(rgb):
    """As WCAG 2 defines it."""
    share = np.asarray(rgb) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


def contrast(text):
    dark, light = sorted([luminance(text["ink"]), luminance(text["behind"])])
    return (light + 0.05) / (dark + 0.05)


def illegible(page, theme):
    texts = [text for text in page.evaluate(TEXTS) if not text["icon"]]
    assert len(texts) > 15
    assert (np.median([luminance(text["behind"]) for text in texts]) > 0.5) == (theme == "light")
    return [
        (text["text"], f"{contrast(text):.1f}", text["cut"]) for text in texts if text["cut"] or contrast(text) < 4.5
    ]


def finish_drawing(page):
    expect(page.locator("h1")).to_be_visible()
    idle(page)
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0, timeout=300_000)
    idle(page)
    expect(page.locator("[data-testid=stSkeleton], [data-testid=stStatusWidget], [data-stale=true]")).to_have_count(0)
    expect(page.locator("[data-testid=stPlotlyChart]:not(:has(.legend, .xtick))")).to_have_count(0)
    page.evaluate("Promise.allSettled([document.fonts.ready, ...document.getAnimations().map(each => each.finished)])")


def test_the_class_plan_visits_every_lesson():
    assert {link[1:].partition("?")[0] for link in PLAN} >= set(PAGES["The lessons"])


@pytest.mark.thorough
@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("screen", SCREENS)
def test_the_whole_class_plan_is_legible_with_control_picture_and_reading_together(browser, server, screen, theme):
    faults = {}
    with browser.new_context(color_scheme=theme, **SCREENS[screen]) as context:
        page = context.new_page()
        for link in dict.fromkeys([*PLAN, *DETOURS]):
            page.goto(server.url + link)
            finish_drawing(page)
            faults[link] = illegible(page, theme)
            if link == "/method":
                continue
            reading = page.get_by_test_id("stAlert")
            expect(reading).to_have_count(1)  # and so no warning about the link
            controls = page.locator("[data-testid=stSlider], [data-testid=stButtonGroup]")
            main, control, chart, words = (
                each.bounding_box() for each in (page.get_by_test_id("stMain"), controls.last, picture(page), reading)
            )
            assert control["y"] < chart["y"] < words["y"]
            top = main["y"] if screen == "projector" else control["y"]  # a teacher should not have to scroll
            if (excess := words["y"] + words["height"] - top - main["height"]) > 0:
                faults[link].append(f"{excess} pixels too tall")
    assert {link: found for link, found in faults.items() if found} == {}


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("link", ["/", "/data?upload=two", "/compare"])
def test_the_main_pages_are_legible_on_a_projector(page, server, link, theme):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size(SCREENS["projector"]["viewport"])
    page.goto(server.url + link)
    finish_drawing(page)
    expect(page.locator("#masthead")).to_be_in_viewport()
    assert illegible(page, theme) == []


def test_on_a_phone_no_toolbar_covers_the_page(browser, server):
    with browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(f"{server.url}/why_weight")
        expect(picture(page).locator(".modebar")).to_be_attached()
        expect(page.locator(".modebar:visible, [data-testid=stElementToolbar]:visible")).to_have_count(0)
        header, main = (page.get_by_test_id(name).bounding_box() for name in ("stHeader", "stMain"))
        assert header["y"] + header["height"] <= main["y"] + 1
        assert main["y"] + main["height"] <= 844 + 1
