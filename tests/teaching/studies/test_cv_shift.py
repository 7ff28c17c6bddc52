import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.stats import norm
from sklearn.linear_model import Ridge

from edrcore.teaching.studies.papers.cv_shift import (
    PENALTIES,
    cv_shift_plan,
    draw_cases,
    exact_weights,
    voronoi_weights,
)
from edrcore.teaching.studies.papers.penalties import SELECTORS


@pytest.fixture(scope="module")
def parts():
    return [task() for task in cv_shift_plan(50, 0, spreads=[4]).tasks]


@pytest.fixture
def wide(parts):
    return cv_shift_plan(50, 0).combine(parts)


def test_one_finished_task_gives_a_row_for_each_spread_and_selector():
    plan = cv_shift_plan(5, 0, spreads=[0.5, 2])
    table = plan.combine([plan.tasks[3]()]).table
    assert table[["target_sd", "selector"]].to_numpy().tolist() == [[s, name] for s in (0.5, 2) for name in SELECTORS]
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
    excess = wide.more["wrong_model"].set_index("selector")["excess_mse"]
    assert excess["imputed"] > 1.5 * excess["true"]


def test_the_standard_error_is_over_repeats(wide, parts):
    penalties = pd.concat(parts).query("selector == 'true' and not wrong_model")["penalty"]
    assert len(penalties) == 50
    assert wide.table.set_index("selector").at["true", "se_lambda"] == pytest.approx(penalties.std() / np.sqrt(50))


@pytest.mark.parametrize("wrong_model", [False, True])
def test_a_samples_curves_are_the_errors_on_its_rows(wrong_model):
    case = draw_cases(3, 2, penalties=PENALTIES)[wrong_model]
    train, validation, target = (np.column_stack([x, np.ones(len(x))]) for x in case.x)
    model = Ridge(50, fit_intercept=False).fit(train, case.y[0])
    errors, predicted, chance = (
        case.curves.loc[50],
        model.predict(target),
        case.imputer.predict_proba(target[:, :1])[:, 1],
    )
    assert errors["unweighted"] == pytest.approx(np.mean((model.predict(validation) - case.y[1]) ** 2))
    assert errors["target"] == pytest.approx(np.mean((predicted - case.y[2]) ** 2))
    expected = chance * (predicted - 1) ** 2 + (1 - chance) * (predicted + 1) ** 2
    assert errors["imputed"] == pytest.approx(expected.mean())


def test_exact_weights_are_the_ratio_of_the_two_mixtures():
    x = np.linspace(-3, 3, 7)
    ratio = (norm.pdf(x, -1, 2) + norm.pdf(x, 1, 2)) / (norm.pdf(x, -1) + norm.pdf(x, 1))
    assert exact_weights(x, 2) == pytest.approx(ratio / ratio.mean())


def test_voronoi_weights_count_target_rows_plus_one():
    assert voronoi_weights(np.array([0.0, 1, 5]), np.array([-9, 0.4, 0.6])).tolist() == [3, 2, 1]


def test_results_depend_on_the_seed_alone():
    plan = cv_shift_plan(3, 1, [2])
    serial = plan.run()
    with parallel_config("threading", n_jobs=2):
        pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(plan)).run().table, serial.table)
    assert not cv_shift_plan(3, 2, [2]).run().table.equals(serial.table)
