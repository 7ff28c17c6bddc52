import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.stats import norm
from sklearn.linear_model import Ridge

from edrcore.errors import InputError
from edrcore.teaching.studies.papers.cv_shift import (
    cv_shift_plan,
    cv_shift_sample,
    exact_weights,
    run_cv_shift,
    voronoi_weights,
)
from edrcore.teaching.studies.papers.cv_shift_curves import SELECTORS, fit_ridges, squared_errors


@pytest.fixture(scope="module")
def wide():
    return run_cv_shift(repeats=50, spreads=[4])


def test_the_table_has_one_row_for_each_spread_and_selector():
    table = run_cv_shift(repeats=2, spreads=[0.5, 2]).table
    assert list(table) == ["target_sd", "selector", "mean_lambda", "se_lambda", "excess_mse"]
    selectors = ["unweighted", "gaussian", "kliep", "kmm", "nearest", "ulsif", "true", "target", "imputed"]
    assert table[["target_sd", "selector"]].to_numpy().tolist() == [[s, name] for s in (0.5, 2) for name in selectors]
    assert (table["excess_mse"] >= 0).all()
    assert (table.query("selector == 'target'")["excess_mse"] == 0).all()


def test_weighted_validation_underestimates_and_the_remedy_does_not(wide):
    chosen = wide.table.set_index("selector")["mean_lambda"]
    assert chosen["target"] == pytest.approx(320, rel=0.1)
    assert 0.18 < chosen["true"] / chosen["target"] < 0.32
    assert chosen["imputed"] == pytest.approx(chosen["target"], rel=0.15)
    estimated = chosen[["gaussian", "kliep", "kmm", "nearest", "ulsif"]]
    assert estimated.between(2 * chosen["unweighted"], chosen["target"] / 2).all()


def test_the_remedy_loses_to_weights_when_its_model_is_wrong(wide):
    excess = wide.wrong_model_table.set_index("selector")["excess_mse"]
    assert excess["imputed"] > 1.5 * excess["true"]


def test_the_standard_error_is_over_repeats(wide):
    penalties = wide.choices_at(4).query("selector == 'true'")["penalty"]
    assert len(penalties) == wide.repeats == 50
    assert wide.table.set_index("selector").at["true", "se_lambda"] == pytest.approx(penalties.std() / np.sqrt(50))


def test_each_penalty_has_its_own_errors_on_several_outputs():
    rng = np.random.default_rng(0)
    X, Y, penalties = rng.normal(size=(8, 12)), rng.normal(size=(8, 3)), np.array([0.1, 30])
    for penalty, errors in zip(penalties, squared_errors(fit_ridges(X, Y, penalties), X[:5], Y[:5]), strict=True):
        slopes = np.linalg.solve(X.T @ X + penalty * np.eye(12), X.T @ Y)
        assert errors == pytest.approx(((X @ slopes - Y)[:5] ** 2).mean(axis=1))


@pytest.mark.parametrize("wrong_model", [False, True])
def test_a_samples_curves_are_the_errors_on_its_rows(wrong_model):
    sample = cv_shift_sample(3, random_state=2, wrong_model=wrong_model)
    source, target = (np.column_stack([x, np.ones(len(x))]) for x in (sample.source_x, sample.target_x))
    model = Ridge(50, fit_intercept=False).fit(source[:100], sample.source_y[:100])
    errors, predicted, chance = sample.curves.errors.loc[50], model.predict(target), sample.imputed_chance(target[:, 0])
    assert list(errors.index) == list(SELECTORS)
    assert errors["unweighted"] == pytest.approx(np.mean((model.predict(source[100:]) - sample.source_y[100:]) ** 2))
    assert errors["target"] == pytest.approx(np.mean((predicted - sample.target_y) ** 2))
    expected = chance * (predicted - 1) ** 2 + (1 - chance) * (predicted + 1) ** 2
    assert errors["imputed"] == pytest.approx(expected.mean())


def test_exact_weights_are_the_ratio_of_the_two_mixtures():
    x = np.linspace(-3, 3, 7)
    ratio = (norm.pdf(x, -1, 2) + norm.pdf(x, 1, 2)) / (norm.pdf(x, -1) + norm.pdf(x, 1))
    assert exact_weights(x, 2) == pytest.approx(ratio / ratio.mean())


def test_voronoi_weights_count_target_rows_plus_one():
    assert voronoi_weights(np.array([0.0, 1, 5]), np.array([-9, 0.4, 0.6])).tolist() == [3, 2, 1]


def test_results_depend_on_the_seed_alone():
    plan = cv_shift_plan(3, [2], random_state=1)
    serial = plan.run()
    with parallel_config("threading", n_jobs=2):
        pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(plan)).run().choices, serial.choices)
    assert not cv_shift_plan(3, [2], random_state=2).run().table.equals(serial.table)


def test_one_finished_task_gives_a_whole_table():
    plan = cv_shift_plan(5, [1, 2])
    result = plan.combine([plan.tasks[3]()])
    assert (result.repeats, len(result.table)) == (1, 18)


@pytest.mark.parametrize("options", [{"repeats": 0}, {"spreads": []}, {"spreads": [0]}, {"spreads": [np.nan]}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError):
        cv_shift_plan(**options)
