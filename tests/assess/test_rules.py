"""Each of the verdict's rules alone, and what the report says of it."""

import pickle
import re
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import KNeighborsRegressor

from edrcore import EDRRegressor, InputError, diagnose, make_example, prepare, read_table
from edrcore.assess.report import report_on
from edrcore.assess.wording import ALLOWING
from edrcore.model.held_out import Folds
from edrcore.tables.datasets.examples import EXAMPLES

DATA = make_example(1)


@pytest.fixture(scope="module")
def model():
    return EDRRegressor().fit(DATA.X, DATA.y, DATA.X_test)


def judge(model, **options):
    return diagnose(model, DATA.X, DATA.y, DATA.X_test, **options)


def judged(X, y, X_test, **options):
    return diagnose(EDRRegressor(n_restarts=1).fit(X, y, X_test), X, y, X_test, **options)


@pytest.mark.parametrize(("ess", "verdict"), [(14.5, "unreliable"), (15.5, "reweight")])
def test_weights_on_under_fifteen_rows_are_unreliable(model, ess, verdict):
    assessment = judge(model).assessment
    report = report_on(replace(assessment, variance=replace(assessment.variance, ess=ess)))
    assert report.verdict == verdict
    assert ("The weights rest on about 14" in str(report)) == (verdict == "unreliable")


def test_the_gain_is_split_and_flat_weights_get_no_credit(model):
    report = judge(model)
    assert report.gain_from_weights + report.gain_from_imputation == pytest.approx(-report.difference.estimate)
    assert min(report.gain_from_weights, report.gain_from_imputation) > 0
    flat = report_on(replace(report.assessment, variance=replace(report.variance, ess=199)))
    assert flat.gain_from_weights == 0
    assert "estimated test labels" in flat.finding


@pytest.mark.parametrize(
    ("example", "use"),
    [("1", "reweighted"), ("2", "unweighted"), ("no-shift", "unweighted"), ("no-overlap", "unweighted")],
)
def test_every_verdict_names_a_model_and_states_its_assumption_beside_its_figure(example, use):
    data = EXAMPLES[example].make(200, random_state=2)
    report = diagnose(EDRRegressor().fit(data.X, data.y, data.X_test), data.X, data.y, data.X_test)
    assert report.use == use
    assert report.next_step.startswith(f"Use the {use} predictions")
    if report.verdict != "unreliable":
        assert re.fullmatch(rf"{ALLOWING} [^.]*\d\.\d+.*", report.reasons[0])
    else:
        assert "fallback" in report.advice
        assert 0 in report.difference
        assert "against" not in report.finding


def test_copies_do_not_flatter_the_error():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(50, 30)), rng.normal(size=(400, 30))
    y, y_test = (rows[:, 0] + rng.normal(size=len(rows)) for rows in (X, X_test))
    X, y = np.tile(X, (4, 1)), np.tile(y, 4)
    model = EDRRegressor(n_restarts=1).fit(X, y, X_test)
    assert np.abs(model.predict(X_test) - y_test).mean() in diagnose(model, X, y, X_test).test_loss


def test_groups_are_held_out_whole_whether_fit_or_diagnose_is_told():
    rng, people = np.random.default_rng(0), np.arange(160) // 4
    X, y = rng.normal(size=(40, 3))[people] + rng.normal(0, 0.01, (160, 3)), rng.normal(size=40)[people]
    X_test, memory = rng.normal(size=(60, 3)), EDRRegressor(learner=KNeighborsRegressor(1), n_restarts=1)
    assert diagnose(memory.fit(X, y, X_test), X, y, X_test).unweighted_loss.estimate < 0.1
    assert diagnose(memory, X, y, X_test, groups=people).unweighted_loss.estimate > 0.6
    assert diagnose(memory.fit(X, y, X_test, groups=people), X, y, X_test).unweighted_loss.estimate > 0.6


def test_test_labels_never_change_the_verdict_but_may_object(model):
    agreeing, changed = (judge(model, y_test=y) for y in (DATA.y_test, 1 - DATA.y_test))
    assert agreeing.verdict == changed.verdict == "reweight"
    assert not agreeing.objection
    assert (changed.use, changed.advised) == ("unweighted", "unweighted")
    assert "Use the unweighted predictions" in str(changed).splitlines()[0]
    assert "would have advised the reweighted" in changed.objection
    assert "may have changed" in judge(model, y_test=DATA.y_test + np.resize([0.3, -0.3], 200)).objection


def test_another_measure_and_the_users_own_model(model):
    perfect_but_for_noise = [0.2 * rows["X1"].abs() + rows["X2"].abs() for rows in (DATA.X, DATA.X_test)]
    report = judge(model, metric="squared", own_predictions=perfect_but_for_noise, y_test=DATA.y_test)
    assert 0.01 in report.own_loss
    assert report.own_loss.estimate == pytest.approx(mean_squared_error(DATA.y_test, perfect_but_for_noise[1]))
    assert report.by("absolute").test_loss == judge(model).test_loss != report.test_loss
    with pytest.raises(InputError, match="no measure 'auc' for regression"):
        judge(model, metric="auc")


def test_a_pickled_report_needs_no_second_round_of_folds(model, monkeypatch):
    report = pickle.loads(pickle.dumps(judge(model)))
    monkeypatch.delattr(Folds, "split")
    assert report.by("squared").verdict == "reweight"


def one_population():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=400), "share": rng.integers(4, size=400) / 3, "site": "home"})
    return X[:250], (X["x"] + X["share"] + rng.normal(0, 0.3, 400))[:250], X[250:]


def test_rounding_is_no_shift_but_a_new_value_in_a_constant_column_is():
    X, y, X_test = one_population()
    assert judged(X, y, X_test.round(2)).verdict == "no_shift"
    report = judged(X, y, X_test.assign(site="away"))
    assert report.verdict == "unreliable"
    assert '"site"' in str(report)


def test_a_wild_value_leaves_the_weights_and_widens_the_interval(model):
    wild = DATA.X_test.copy()
    wild.loc[17, "X2"] = 9999
    other = EDRRegressor().fit(DATA.X, DATA.y, wild)
    assert np.abs(other.weights_ - model.weights_).max() < 0.2
    report = diagnose(other, DATA.X, DATA.y, wild)
    assert abs(other.predict(wild)[17]) < 100
    assert report.test_loss.high > max(
        np.abs(other.predict(wild) - DATA.y_test).mean(), 10 * judge(model).test_loss.high
    )
    assert "1 of the 200 test rows" in str(report)


def test_with_the_schema_a_model_takes_a_later_file_as_it_is_read():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=80).round(2), "kind": rng.choice(["Low", "High"], 80)})
    table["y"] = table["x"] + (table["kind"] == "High")
    later = table[50:].astype(str).assign(kind=table["kind"].str.upper(), extra="z").iloc[:, ::-1]
    later.loc[55, "x"] = "unknown"
    train, test = (read_table(BytesIO(each.to_csv(index=False).encode())) for each in (table[:50], later))
    data = prepare(train, test, "y")
    model = EDRRegressor(n_restarts=1).fit(data.X, data.y, data.X_test, schema=data.schema)
    for each in (model, model.unweighted_):
        assert np.array_equal(each.predict(test), each.predict(data.X_test))
    assert diagnose(model, data.X, data.y, test).test_loss == diagnose(model, data.X, data.y, data.X_test).test_loss


def test_groups_neither_invent_a_shift_nor_hide_one():
    rng = np.random.default_rng(0)
    X, X_test = (np.column_stack([np.arange(n) % 4, rng.normal(size=n)]) for n in (240, 120))
    assert judged(X, X.sum(axis=1), X_test, groups=np.arange(240) // 4).verdict == "no_shift"
    assert judged(X, X.sum(axis=1), X_test + np.array([0, 1]), groups=np.arange(240) // 60).shift.detected


def test_handed_over_labels_score_the_users_own_model_too(model):
    own = DATA.X["X2"].abs(), DATA.X_test["X2"]
    report = judge(model.adapt(DATA.X_test[50:80], DATA.y_test[50:80]), own_predictions=own)
    assert report.assessment.errors.measured.error("own", "absolute") == pytest.approx(
        (own[1] - DATA.y_test)[50:80].abs().mean()
    )
    assert (own[1] - DATA.y_test).abs().mean() in report.own_loss


def test_a_column_on_a_tiny_scale_gives_the_same_answer():
    X, y, X_test = one_population()
    tiny, tiny_test = (rows.assign(x=rows["x"] * 1e-200) for rows in (X, X_test))
    expected = judged(X, y, X_test).test_loss.estimate
    assert judged(tiny, y, tiny_test).test_loss.estimate == pytest.approx(expected, rel=0.05)
