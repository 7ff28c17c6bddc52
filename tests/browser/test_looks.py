"""What a visitor can read, on a projector and on a phone, in both themes."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from edrcore.teaching.lessons.when_it_misleads import CASES
from edrcore.ui.shell import PAGES
from tests.browser.harness import ROOT, follow, picture

TEXTS = Path(__file__).with_name("legibility.js").read_text("utf-8")
PLAN = re.findall(r"^\| \d+–\d+ \| `(/.*?)`", (ROOT / "docs/class-plan.md").read_text("utf-8"), re.MULTILINE)
DETOURS = [
    *(f"/when_it_misleads?case={case}" for case in CASES),
    "/find_projection?search=solver&step=999",
    "/mix_or_rule?moved=real",
    "/label_worth",
]
# All at one moment. Checked one after another, each can hold in turn while the page is still being drawn.
IS_AT_REST = """() => document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector(`
        [data-testid=stProgress], [data-testid=stSkeleton], [data-testid=stStatusWidget], [data-stale=true],
        [data-testid=stPlotlyChart]:not(:has(.legend, .xtick))`)
    && [...document.querySelectorAll("[data-testid=stPlotlyChart]")].every(
        chart => Math.abs(chart.clientWidth - chart.querySelector(".main-svg").clientWidth) < 2)
    && document.fonts.status == "loaded" && document.getAnimations().every(each => each.playState == "finished")"""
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
    page.wait_for_function(IS_AT_REST)


def open_app(new_visitor, server, screen, theme):
    page = new_visitor(color_scheme=theme, **SCREENS[screen])
    page.goto(f"{server.url}/data?upload=two")
    finish_drawing(page)
    return page


def faults_of(page, link, screen, theme):
    follow(page, link)
    finish_drawing(page)
    faults = illegible(page, theme)
    if link[1:].partition("?")[0] in PAGES["The lessons"]:
        reading = page.get_by_test_id("stAlert")
        expect(reading).to_have_count(1)  # and so no warning about the link
        controls = page.locator("[data-testid=stSlider], [data-testid=stButtonGroup]")
        main, control, chart, words = (
            each.bounding_box() for each in (page.get_by_test_id("stMain"), controls.last, picture(page), reading)
        )
        assert control["y"] < chart["y"] < words["y"]
        top = main["y"] if screen == "projector" else control["y"]  # a teacher should not have to scroll
        if (excess := words["y"] + words["height"] - top - main["height"]) > 0:
            faults.append(f"{excess} pixels too tall")
    return [(link, fault) for fault in faults]


def test_the_class_plan_visits_every_lesson():
    assert {link[1:].partition("?")[0] for link in PLAN} >= set(PAGES["The lessons"])


@pytest.mark.parametrize(
    ("theme", "links"),
    [
        ("light", [PLAN[0], "/?example=1"]),
        pytest.param("dark", ["/?example=1", "/compare?size=60"], marks=pytest.mark.thorough),
    ],
)
def test_on_a_projector_all_is_legible_with_control_picture_and_reading_together(new_visitor, server, theme, links):
    page = open_app(new_visitor, server, "projector", theme)
    assert illegible(page, theme) == []
    assert [fault for link in links for fault in faults_of(page, link, "projector", theme)] == []
    expect(page.locator("#masthead")).to_be_in_viewport()


def test_on_a_phone_a_lesson_fits_and_no_toolbar_covers_it(new_visitor, server):
    page = open_app(new_visitor, server, "phone", "light")
    assert faults_of(page, PLAN[0], "phone", "light") == []
    expect(picture(page).locator(".modebar")).to_be_attached()
    expect(page.locator(".modebar:visible, [data-testid=stElementToolbar]:visible")).to_have_count(0)
    header, main = (page.get_by_test_id(name).bounding_box() for name in ("stHeader", "stMain"))
    assert header["y"] + header["height"] <= main["y"] + 1
    assert main["y"] + main["height"] <= page.viewport_size["height"] + 1


@pytest.mark.thorough
@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("screen", SCREENS)
def test_so_is_every_lessons_every_case(new_visitor, server, screen, theme):
    page = open_app(new_visitor, server, screen, theme)
    assert [fault for link in dict.fromkeys(PLAN + DETOURS) for fault in faults_of(page, link, screen, theme)] == []
