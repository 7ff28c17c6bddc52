from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edrcore.analysis import Settings, analyse
from edrcore.data.datasets.examples import make_example
from edrcore.figures import projection
from edrcore.figures.descent import descent_figure, restarts_table
from edrcore.figures.loadings import loadings_figure
from edrcore.figures.projection import projection_caption, projection_figure
from edrcore.figures.style import MAX_NAME
from edrcore.figures.weights import weights_figure


def trace(figure, name):
    return next(each for each in figure.data if each.name == name)


@pytest.fixture(scope="module")
def analysis():
    return analyse(make_example(1, 60, n_nuisance=2), Settings(n_restarts=2, refit="projected"))


def test_the_drawn_line_gives_the_papers_predictions(analysis):
    figure = projection_figure(analysis)
    line, test = trace(figure, "Model, JP(1)"), trace(figure, "Test")
    np.testing.assert_allclose(np.interp(test.x, line.x, line.y), analysis.predictions["prediction"], atol=1e-9)
    assert np.trapezoid(trace(figure, "Training, weighted").y, line.x) == pytest.approx(1, abs=0.01)


def test_a_large_table_is_sampled_and_says_so(analysis, monkeypatch):
    assert "sample" not in projection_caption(analysis)
    monkeypatch.setattr(projection, "MAX_POINTS", 25)
    assert len(trace(projection_figure(analysis), "Training").x) == 25
    assert "sample of up to 25" in projection_caption(analysis)


def test_loadings_weights_and_descents_are_the_fits_own(analysis):
    estimator, bars = analysis.estimator, loadings_figure(analysis).data[0]
    assert dict(zip(bars.y, bars.x, strict=True)) == dict(
        zip(estimator.encoded_names_, estimator.components_[0], strict=True)
    )
    assert trace(weights_figure(analysis), "On the projection").y[1] == pytest.approx(estimator.weights_.max() / 60)
    drawn = sorted(list(line.y) for line in descent_figure(analysis).data[:-1])
    assert drawn == sorted(list(restart.objectives) for restart in estimator.restarts_)
    assert restarts_table(analysis)["Restart"].str.contains("kept").sum() == 1


def test_long_names_are_shortened_and_keep_their_own_rows():
    problem = make_example(1, 40, n_nuisance=2)
    X, X_test = (table.add_prefix("a" * 40).add_suffix("z" * 40) for table in (problem.X, problem.X_test))
    figure = loadings_figure(analyse(replace(problem, X=X, X_test=X_test), Settings(n_restarts=1, refit="projected")))
    assert set(figure.data[0].y) == set(figure.layout.yaxis.tickvals) == set(X.columns)
    assert max(map(len, figure.layout.yaxis.ticktext)) == MAX_NAME


@pytest.mark.parametrize("k", [1, 2, 4])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_every_task_and_k_draws_all_rows_with_names_as_text(k, n_classes):
    problem = make_example(1, 40, n_nuisance=2)
    X, X_test = (table.add_prefix("<b>") for table in (problem.X, problem.X_test))
    problem = replace(problem, X=X, X_test=X_test, y=problem.y.rename("<b>y"), y_test=None)
    if n_classes:
        classes = pd.qcut(problem.y, n_classes, [f"<b>{at}" for at in range(n_classes)]).astype(str)
        problem = replace(problem, y=classes, task="classification")
    analysis = analyse(problem, Settings(k, n_restarts=1, refit="projected"))
    figure = projection_figure(analysis)
    assert len(trace(figure, "Training").x) == len(trace(figure, "Test").x) == 40
    for each in figure, loadings_figure(analysis), descent_figure(analysis):
        assert "<b>" not in str(each.to_dict())
