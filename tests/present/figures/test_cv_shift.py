import pytest

from edrcore.present.figures.cv_shift import choices_figure, curves_figure, domains_figure, study_figure
from edrcore.teaching.studies.papers.cv_shift import cv_shift_plan, draw_cases
from edrcore.teaching.studies.papers.penalties import SELECTORS, choices_of

CASE = draw_cases(3, 0)[0]


def test_domains_show_every_row():
    train, test, train_rows, test_rows, *_ = domains_figure(CASE).data
    assert (train.y.sum(), test.y.sum(), len(train_rows.x), len(test_rows.x)) == pytest.approx((1, 1, 200, 100))


def test_each_curve_has_its_minimum_marked_and_in_view():
    figure = curves_figure(CASE.curves)
    low, high = figure.layout.yaxis.range
    for curve, box in zip(figure.data, choices_figure(choices_of([CASE.curves])).data, strict=True):
        assert list(curve.x[curve.marker.size > 0]) == [curve.x[curve.y.argmin()]] == list(box.x)
        assert low < curve.y.min() < high


def test_the_study_figure_draws_the_table():
    results = cv_shift_plan(2, 0, spreads=[1, 3]).run()
    drawn = next(trace for trace in study_figure(results).data if trace.name == SELECTORS["imputed"])
    assert list(drawn.y) == list(results.table.query("selector == 'imputed'")["mean_lambda"])
