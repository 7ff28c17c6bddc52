import re

import pytest

from edrcore.studies.papers import cv_shift


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(cv_shift, "QUICK_REPEATS", 2)


def test_a_wide_target_needs_more_penalty_than_validation_chooses(open_page):
    app = open_page("validation", spread=4)
    best, plain, weighted, _ = map(float, re.findall(r"\*\*(\d+)\*\*", app.info[0].value))
    assert best > max(plain, weighted)
    assert len(app.get("plotly_chart")) == 3


def test_the_same_view_on_the_current_data(open_page):
    app = open_page("validation", data="current", example="diabetes")
    assert "Imputed labels (our remedy)" in app.dataframe[0].value.index
    assert len(app.get("plotly_chart")) == 2
