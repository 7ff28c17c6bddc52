import pytest

from edrcore.teaching.studies.papers import cv_shift


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(cv_shift, "QUICK_REPEATS", 2)


def test_the_papers_finding_is_stated_and_a_wide_test_population_shows_it(open_page):
    app = open_page("validation", spread=4)
    assert "Kouw & Loog find that it chooses too small" in " ".join(block.value for block in app.markdown)
    assert len(app.info) == 2
    assert all("too small a penalty, as the paper finds. Our remedy chooses well" in info.value for info in app.info)
    assert len(app.get("plotly_chart")) == 3


def test_a_wrong_imputer_is_said_to_fail_and_the_grids_end_is_not_called_the_best(open_page):
    reading = open_page("validation", imputer="wrong").info[0].value
    assert "Our remedy fails" in reading
    assert "lowest at the largest penalty tried" in reading
    assert "best" not in reading


def test_the_same_view_on_the_current_data(open_page):
    app = open_page("validation", data="current", example="diabetes")
    table = app.dataframe[0].value
    assert f"test error +{table.at['Imputed labels (our remedy)', 'excess_share']:.0%})." in app.info[0].value
    assert len(app.get("plotly_chart")) == 2
