import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edrcore.errors import InputError
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.papers.cv_shift_own import halvings_plan


def problem(n_rows=80, n_classes=0):
    rng = np.random.default_rng(0)

    def draw(mean):
        X = pd.DataFrame({"x": rng.normal(mean, 1, n_rows), "ward": rng.choice(["a", "b"], n_rows)})
        y = 100 + 3 * X["x"] + rng.normal(size=n_rows)
        names = np.array(["low", "middle", "high"])
        return X, pd.Series(names[np.digitize(y, [100, 102][: n_classes - 1])]) if n_classes else y

    (X, y), (X_test, y_test) = draw(0), draw(0.7)
    return Problem(X, y, X_test, "classification" if n_classes else "regression", y_test)


def plan_for(problem, handed_over=None):
    return halvings_plan(problem, problem.test_labels(handed_over), 1, 0)


def run(problem, handed_over=None):
    return plan_for(problem, handed_over).run()[0]


def test_errors_run_from_the_noise_to_the_labels_variance_in_their_own_units():
    errors = run(problem(600))
    assert errors["unweighted"].iloc[0] == pytest.approx(1, rel=0.25)
    assert errors["unweighted"].iloc[-1] == pytest.approx(1 + 9, rel=0.25)
    for name in ("target", "imputed"):
        assert errors[name].iloc[-1] == pytest.approx(1 + 9 + 2.1**2, rel=0.25)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_are_learned_and_scored(n_classes):
    target = run(problem(n_classes=n_classes))["target"]
    assert target.min() < 0.75 * target.iloc[-1]


def test_test_labels_from_the_file_or_handed_over_change_nothing_but_the_real_error():
    labelled, some = problem(), problem().y_test[30:]
    blind = replace(labelled, y_test=None)
    in_file, handed_over = run(replace(labelled, y_test=some.reindex(range(80)))), run(blind, some)
    pd.testing.assert_frame_equal(in_file, handed_over)
    pd.testing.assert_frame_equal(handed_over.drop(columns="target"), run(blind))
    assert not handed_over["target"].equals(run(labelled)["target"])


def test_a_survey_weight_of_zero_takes_a_label_out():
    weighted = replace(problem(), test_weight=np.repeat([0.0, 1.0], [30, 50]))
    np.testing.assert_allclose(
        run(weighted)["target"], run(replace(problem(), y_test=None), weighted.y_test[30:])["target"]
    )


def test_a_groups_rows_and_copies_stay_in_one_half():
    # Every person is there four times and the labels are noise, so only a leak can make a small penalty look good.
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(30), 4)
    X = pd.DataFrame(rng.normal(size=(30, 40))[person])
    copies = Problem(X, pd.Series(rng.normal(size=30)[person]), X, "regression")
    leaky = replace(copies, X=X + rng.normal(0, 0.01, X.shape))
    for apart in (replace(leaky, groups=pd.Series(person)), copies):
        assert run(leaky)["unweighted"].min() < 0.5 * run(apart)["unweighted"].min()


def test_a_large_table_is_sampled_and_keeps_its_few_labels():
    large = problem(20_000)
    plan = plan_for(replace(large, y_test=None), pd.Series(1000.0, [19_990]))
    assert len(pickle.dumps(plan.tasks[0])) < 200_000
    assert plan.run()[0]["target"].iloc[-1] == pytest.approx(900**2, rel=0.01)


def test_the_smallest_table_runs_and_a_smaller_one_is_refused():
    assert run(problem(10, n_classes=2)).notna().all(axis=None)
    with pytest.raises(InputError, match="Too few training rows"):
        run(problem(9))


def test_one_dominant_id_is_refused():
    with pytest.raises(InputError, match="halved by id"):
        run(replace(problem(), groups=pd.Series([0] * 70 + list(range(10)))))
