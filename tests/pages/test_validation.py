from dataclasses import replace

import pytest

from edrcore.tables.datasets.sources import ExampleSource
from edrcore.teaching.studies.papers import cv_shift
from edrcore.ui.labelling import store


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(cv_shift, "QUICK_REPEATS", 2)


def test_the_papers_finding_is_stated_and_a_wide_test_population_shows_it(open_page):
    app = open_page("validation", spread=4)
    assert "Kouw & Loog find that it chooses too small" in " ".join(block.value for block in app.markdown)
    assert len(app.info) == 2
    assert all("too small a penalty, as the paper finds. Our remedy chooses well" in info.value for info in app.info)
    assert len(app.get("plotly_chart")) == 3


def test_a_wrong_imputer_is_said_to_fail(open_page):
    assert "Our remedy fails" in open_page("validation", imputer="wrong").info[0].value


def test_labels_that_were_handed_over_judge_the_choices_on_the_current_data(open_page, settle, monkeypatch):
    draw, source = ExampleSource.draw, ExampleSource("1", 63)
    labels = source.draw(0).y_test[:30]
    monkeypatch.setattr(ExampleSource, "draw", lambda *given: replace(draw(*given), y_test=None))
    app = open_page("validation", data="current", size=63)
    assert "Without test labels" in app.info[0].value
    monkeypatch.setattr(store, "labels_for", lambda problem: store.Labels(labels.to_dict()))
    table = settle(app).dataframe[0].value
    assert "scored with 30 test labels" in app.info[0].value
    assert f"test error +{table.at['Imputed labels (our remedy)', 'excess_share']:.0%})." in app.info[0].value
