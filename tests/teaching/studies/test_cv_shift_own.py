import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edrcore.errors import InputError
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.papers.cv_shift_own import own_cv_shift_plan


def problem(n_rows=80, n_classes=0):
    rng = np.random.default_rng(0)

    def draw(mean):
        X = pd.DataFrame({"x": rng.normal(mean, 1, n_rows), "ward": rng.choice(["a", "b"], n_rows)})
        y = 100 + 3 * X["x"] + rng.normal(size=n_rows)
        names = np.array(["low", "middle", "high"])
        return X, pd.Series(names[np.digitize(y, [100, 102][: n_classes - 1])]) if n_classes else y

    (X, y), (X_test, y_test) = draw(0), draw(0.7)
    return Problem(X, y, X_test, "classification" if n_classes else "regression", y_test)


def run(problem, repeats=1):
    return own_cv_shift_plan(problem, repeats).run()


def test_errors_run_from_the_noise_to_the_labels_variance_in_their_own_units():
    errors = run(problem(600)).curves.errors
    assert errors["unweighted"].iloc[0] == pytest.approx(1, rel=0.25)
    assert errors["unweighted"].iloc[-1] == pytest.approx(1 + 9, rel=0.25)
    for name in ("target", "imputed"):
        assert errors[name].iloc[-1] == pytest.approx(1 + 9 + 2.1**2, rel=0.25)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_are_learned_and_scored(n_classes):
    result = run(problem(n_classes=n_classes), repeats=2)
    target = result.curves.errors["target"]
    assert target.min() < 0.75 * target.iloc[-1]
    assert result.repeats == 2
    assert result.table.notna().all(axis=None)


def test_test_labels_change_nothing_but_the_optimum():
    labelled = problem()
    with_gaps = replace(labelled, y_test=labelled.y_test.mask(labelled.y_test.index < 30))
    full, partly, blind = run(labelled), run(with_gaps), run(replace(labelled, y_test=None))
    for result in (full, partly):
        pd.testing.assert_frame_equal(result.curves.errors.drop(columns="target"), blind.curves.errors)
    assert "50 test rows" in partly.notes[-1].text
    assert partly.curves.errors["target"].notna().all()
    assert blind.table["excess_mse"].isna().all()


def test_a_groups_rows_and_copies_stay_in_one_half():
    # Every person is there four times and the labels are noise, so only a leak can make a small penalty look good.
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(30), 4)
    X = pd.DataFrame(rng.normal(size=(30, 40))[person])
    copies = Problem(X, pd.Series(rng.normal(size=30)[person]), X, "regression")
    leaky = replace(copies, X=X + rng.normal(0, 0.01, X.shape))
    for apart in (replace(leaky, groups=pd.Series(person)), copies):
        assert run(leaky).curves.errors["unweighted"].min() < 0.5 * run(apart).curves.errors["unweighted"].min()


def test_large_tables_are_sampled_and_say_so():
    plan = own_cv_shift_plan(problem(20_000), repeats=1)
    assert len(pickle.dumps(plan.tasks[0])) < 200_000
    assert "1,000 of the 20,000 training rows" in plan.run().notes[0].text


def test_the_smallest_table_runs_and_a_smaller_one_is_refused():
    assert run(problem(10, n_classes=2), repeats=3).table.notna().all(axis=None)
    with pytest.raises(InputError, match="at least 10 training rows"):
        run(problem(9))


def test_one_dominant_id_is_refused():
    with pytest.raises(InputError, match="halved by id"):
        run(replace(problem(), groups=pd.Series([0] * 70 + list(range(10)))))
