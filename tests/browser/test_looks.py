"""What a visitor can read: contrast in both themes, and a phone's screen."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.harness import picture

COLOURS = """caption => {
    const numbers = colour => colour.match(/[\\d.]+/g).map(Number), text = caption.querySelector('p')
    let opacity = numbers(getComputedStyle(text).color)[3] ?? 1
    for (let each = text; each; each = each.parentElement) opacity *= getComputedStyle(each).opacity
    const behind = numbers(getComputedStyle(document.querySelector('.stApp')).backgroundColor)
    return [numbers(getComputedStyle(text).color).slice(0, 3), behind.slice(0, 3), opacity]
}"""


def luminance(rgb):
    """As WCAG 2 defines it."""
    share = np.asarray(rgb) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_captions_have_enough_contrast(page, server, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{server.url}/data?upload=two")
    expect(page.locator("#masthead")).to_be_in_viewport()
    expect(page.get_by_text("The other pages still use")).to_be_visible()
    text, behind, opacity = page.get_by_test_id("stCaptionContainer").first.evaluate(COLOURS)
    assert (luminance(behind) > 0.5) == (scheme == "light")
    dark, light = sorted([luminance(opacity * np.array(text) + (1 - opacity) * np.array(behind)), luminance(behind)])
    assert (light + 0.05) / (dark + 0.05) >= 4.5


def test_on_a_phone_no_toolbar_covers_the_page(browser, server):
    with browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(f"{server.url}/why_weight")
        expect(picture(page).locator(".modebar")).to_be_attached()
        expect(page.locator(".modebar:visible, [data-testid=stElementToolbar]:visible")).to_have_count(0)
        header, main = (page.get_by_test_id(name).bounding_box() for name in ("stHeader", "stMain"))
        assert header["y"] + header["height"] <= main["y"] + 1
        assert main["y"] + main["height"] <= 844 + 1
