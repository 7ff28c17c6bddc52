import pytest

from edrcore.present.figures.cv_shift import choices_figure, curves_figure, domains_figure, study_figure
from edrcore.tables.datasets.examples import make_example
from edrcore.teaching.studies.papers.cv_shift import cv_shift_sample, run_cv_shift
from edrcore.teaching.studies.papers.cv_shift_curves import SELECTORS
from edrcore.teaching.studies.papers.cv_shift_own import own_cv_shift_plan

SAMPLE = cv_shift_sample(3)
RESULT = run_cv_shift(repeats=2, spreads=[3, 1])


def test_domains_show_every_row():
    histograms = [trace for trace in domains_figure(SAMPLE).data if trace.type == "histogram"]
    assert [len(trace.x) for trace in histograms] == [200, 100]
    assert all(trace.xbins.start <= min(trace.x) and max(trace.x) <= trace.xbins.end for trace in histograms)


def test_each_curve_has_its_minimum_marked_and_in_view():
    figure = curves_figure(SAMPLE.curves, ["true", "target"])
    low, high = figure.layout.yaxis.range
    assert len(figure.data) == 4
    for line, marker in zip(figure.data[:2], figure.data[2:], strict=True):
        assert (marker.x[0], marker.y[0]) == (line.x[line.y.argmin()], line.y.min())
        assert low < marker.y[0] < high


def test_the_study_figure_draws_the_table():
    drawn = next(trace for trace in study_figure(RESULT).data if trace.name == SELECTORS["imputed"])
    rows = RESULT.table.query("selector == 'imputed'").sort_values("target_sd")
    assert list(drawn.y) == pytest.approx(list(rows["mean_lambda"]))


def test_a_users_penalties_are_on_a_log_axis():
    result = own_cv_shift_plan(make_example(n_rows=40), repeats=2).run()
    boxes = choices_figure(result.choices, log_spaced=True)
    assert [len(box.x) for box in boxes.data] == [2] * 8
    assert boxes.layout.xaxis.type == curves_figure(result.curves).layout.xaxis.type == "log"


def test_the_penalty_is_never_called_lambda():
    for figure in (curves_figure(SAMPLE.curves), choices_figure(RESULT.choices_at(3)), study_figure(RESULT)):
        text = str(figure.to_dict()).lower()
        assert "ridge penalty" in text
        assert "λ" not in text
        assert "lambda" not in text
