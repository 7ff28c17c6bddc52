from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edrcore import analyse
from edrcore.analysis import fit
from edrcore.present.figures import scene
from edrcore.present.figures.descent import descent_figure, restarts_table, search_outcome
from edrcore.present.figures.lam_path import lam_path_figure, where_lam_matters
from edrcore.present.figures.loadings import loadings_figure
from edrcore.present.figures.numbers import numbers_of
from edrcore.present.figures.projection import projection_caption, projection_figure
from edrcore.present.figures.smoothing import local_mean
from edrcore.present.figures.style import MAX_NAME
from edrcore.present.figures.weights import weights_figure
from edrcore.results import Settings
from edrcore.tables.datasets.examples import make_example


def trace(figure, name):
    return next(each for each in figure.data if each.name == name)


@pytest.fixture(scope="module")
def analysis():
    return analyse(make_example(1, 60, n_nuisance=2), n_restarts=2, refit="projected")


def test_the_drawn_line_gives_the_papers_predictions(analysis):
    figure = projection_figure(fit(None, analysis.problem, analysis.settings))
    line, test = trace(figure, "Paper's JP(1)"), trace(figure, "Test, labelled")
    np.testing.assert_allclose(np.interp(test.x, line.x, line.y), analysis.rows["reweighted"]["prediction"], atol=1e-9)
    assert np.trapezoid(trace(figure, "Training, weighted").y, line.x) == pytest.approx(1, abs=0.01)


def test_the_local_mean_keeps_a_plane_follows_a_curve_and_stops_where_the_rows_do():
    points = np.random.default_rng(0).uniform(-1, 1, (1000, 2))
    places = np.array([[0.0, 0.0], [0.7, -0.5], [5.0, 0.0]])
    plane = local_mean(points, points @ [[2.0], [-1.0]], places)
    np.testing.assert_allclose(plane[:, 0], [0, 1.9, np.nan], atol=1e-9)
    curve = local_mean(points[:, :1], points[:, :1] ** 2, places[:, :1])
    np.testing.assert_allclose(curve[:, 0], [0, 0.49, np.nan], atol=0.03)


def test_the_papers_model_is_drawn_from_its_own_projection_when_the_weights_come_from_another():
    analysis = fit(None, make_example(1), Settings(lam=10.0))
    assert scene.overruled(analysis)
    assert "another projection (X2)" in projection_caption(analysis)
    figure, training = projection_figure(analysis), analysis.core
    predicted = analysis.target.labels(training.paper_fit.predict(training.sample.test))
    assert np.nanmean(trace(figure, "Paper's JP(1)").y) == pytest.approx(predicted.mean(), abs=0.03)
    assert np.nanstd(trace(figure, "Reweighted model").y) > 3 * np.nanstd(trace(figure, "Paper's JP(1)").y)


@pytest.mark.parametrize("won", [True, False])
def test_the_readings_say_whether_the_searchs_winner_is_used(won):
    problem = make_example(1)
    if not won:  # a linear rule, which leaves the search nothing to find
        problem = replace(problem, y=problem.X.sum(axis=1).rename("y") + 0.1 * problem.y, y_test=None)
    fitted = fit(None, problem, Settings(n_restarts=2))
    assert fitted.core.search_won is won
    assert ("did not clearly beat" in search_outcome(fitted), "not used" in where_lam_matters(fitted)) == (not won,) * 2


def test_a_large_table_is_sampled_and_says_so(analysis, monkeypatch):
    assert "sample" not in projection_caption(analysis)
    monkeypatch.setattr(scene, "MAX_POINTS", 25)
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
    assert restarts_table(analysis)["Restart"].str.contains("won").sum() == 1


def test_long_names_are_shortened_and_keep_their_own_rows():
    problem = make_example(1, 40, n_nuisance=2)
    X, X_test = (table.add_prefix("a" * 40).add_suffix("z" * 40) for table in (problem.X, problem.X_test))
    figure = loadings_figure(analyse(replace(problem, X=X, X_test=X_test), n_restarts=1, refit="projected"))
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
    analysis = fit(None, problem, Settings(k, n_restarts=1, refit="all" if n_classes else "projected"))
    figure = projection_figure(analysis)
    assert len(trace(figure, "Training").x) == len(trace(figure, "Test, predicted" if k == 1 else "Test").x) == 40
    for each in figure, loadings_figure(analysis), descent_figure(analysis), lam_path_figure(analysis):
        assert "<b>" not in str(each.to_dict())
        assert len(numbers_of(each)) == sum(np.size(trace.z if "z" in trace else trace.y) for trace in each.data)
