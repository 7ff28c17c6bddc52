from dataclasses import replace

import numpy as np
import pytest

from edrcore import EDRRegressor, make_example
from edrcore.arrays import on_each
from edrcore.methods.learners.flexible import Flexible
from edrcore.methods.losses import Squared
from edrcore.methods.sample import Sample
from edrcore.model.held_out import Folds


def test_a_large_folds_quicker_fit_errs_nearly_as_little_as_a_full_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5))
    y = X[:, :1] * X[:, 1:2] + np.sin(2 * X[:, 2:3]) + rng.normal(0, 0.5, (2000, 1))
    folds = Folds(Sample(X, y, X, Squared()), seed=0)
    fitting, rows = folds.split(0)
    assert fitting.is_coarse
    fits = (Flexible().fit(each, None)[0] for each in (fitting, replace(fitting, is_fold=False)))
    quick, full = (np.abs(fit.predict(rows) - y[folds.masks[0]]).mean() for fit in fits)
    assert quick == pytest.approx(full, rel=0.07)


@pytest.mark.parametrize(("is_shifted", "are_alike"), [(True, False), (False, True)])
def test_two_models_share_a_scale_only_if_they_predict_alike_and_each_keeps_its_residuals(is_shifted, are_alike):
    data = make_example(1, n_nuisance=0)
    y = data.y if is_shifted else data.X["X1"] + np.random.default_rng(0).normal(size=200)
    model = EDRRegressor(n_restarts=1, refit="all").fit(data.X, y, data.X_test if is_shifted else data.X).model_
    scales = model.held_out.scales
    assert (scales["reweighted"].forests is scales["unweighted"].forests) == are_alike
    for name, scale in scales.items():
        residuals = model.sample.y - model.held_out.predictions[name].values
        assert scale.scores * scale.held_out == pytest.approx(np.abs(residuals[:, 0]))


@pytest.mark.parametrize("width", [3, 2**17, 2**19])
def test_tables_that_are_predicted_together_come_back_apart_and_in_order(width):
    tables = [np.full((3, width), at) + np.arange(3)[:, None] for at in range(0, 50, 10)]
    found = on_each(lambda rows: rows[:, 0], iter(tables))
    assert [each.tolist() for each in found] == [[at, at + 1, at + 2] for at in range(0, 50, 10)]
