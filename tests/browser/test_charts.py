from xml.etree import ElementTree

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from edrcore.teaching.lessons.why_weight import shift_to
from tests.browser.harness import idle, picture


def test_a_chart_downloads_as_a_vector_file_with_its_numbers(page, server):
    def download(button):
        picture(page).hover()
        with page.expect_download() as started:
            page.get_by_role("button", name=button).first.click()
        return started.value

    page.goto(f"{server.url}/why_weight?centre=1&seed=4")
    expect(picture(page).locator(".legend")).to_be_visible()
    idle(page)
    drawing, numbers = download("Download as SVG"), download("CSV")
    assert (drawing.suggested_filename, numbers.suggested_filename) == ("weighted-line.svg", "weighted-line.csv")
    svg, view = ElementTree.parse(drawing.path()).getroot(), shift_to(1.0, 4).weighted
    assert "Weighted line" in svg.itertext()
    points = [path for path in svg.iterfind(".//{*}path") if "point" in path.get("class", "").split()]
    assert len(points) == len(view.train_x) + len(view.test_x)
    rows = pd.read_csv(numbers.path()).dropna(subset="weight")
    np.testing.assert_allclose(rows[["x", "y", "weight"]].T, [view.train_x, view.train_y, view.weights], atol=1e-5)
