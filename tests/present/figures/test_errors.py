from dataclasses import replace

import numpy as np
import pytest

from edrcore import analyse
from edrcore.present.figures.errors import errors_figure
from edrcore.present.figures.evidence import loss_panel
from edrcore.present.figures.projection import projection_figure
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.tables.names import number


def answered(problem):
    return analyse(problem, learner="linear", n_restarts=1)


def points(figure, name):
    return {y: x for trace in figure.data if name in trace.name for x, y in zip(trace.x, trace.y, strict=True)}


@pytest.fixture(scope="module")
def changed():
    problem = ExampleSource("changed-rule", 100).draw(0)
    return answered(replace(problem, own_predictions=(problem.y * 0 + 0.5, problem.y_test * 0 + 0.5)))


def test_real_errors_are_in_the_chosen_measure_and_include_the_users_own_model(changed):
    y = changed.problem.y_test.to_numpy()
    real = points(errors_figure(changed.by("squared").report), "Going by")
    assert real["Your own"] == pytest.approx(np.mean((y - 0.5) ** 2))
    assert real["Unweighted"] == pytest.approx(np.mean((y - changed.rows["unweighted"]["prediction"]) ** 2))
    assert set(points(errors_figure(changed.report), "Expected")) == set(real)


def test_both_pictures_follow_the_labels(changed):
    y = changed.problem.y_test.reset_index(drop=True)
    adapted = changed.with_labels(y[:30])
    assert points(errors_figure(adapted.report), "Going by")["Adapted"] == adapted.report.labels.after.estimate

    def miss(answer):
        line = next(each for each in projection_figure(answer).data if each.name.endswith("model"))
        assert line.name.lower().startswith(answer.report.use)
        return np.nanmean(np.abs(np.interp(answer.test_coordinates[:, 0], line.x, line.y) - y))

    assert miss(adapted) < 0.7 * miss(changed)


def test_an_unreliable_report_shows_one_range_and_no_estimate():
    answer = answered(replace(ExampleSource("no-overlap", 60).draw(0), y_test=None))
    report = answer.report
    assert report.verdict == "unreliable"
    panel = loss_panel(report)
    (bars,) = panel.figure.data
    assert len(set(bars.base)) == len(set(bars.x)) == 1
    assert "may be worse" in panel.reading
    assert number(report.test_loss.estimate) not in panel.reading.split()
    assert "gain" not in panel.reading + panel.details
