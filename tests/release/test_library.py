"""What a program written against release 0.1.0 relies on."""

from operator import attrgetter

import pytest

import edrcore

PROBLEM = "X y X_test task y_test train_ids test_ids n_dropped groups in_subgroup notes target"
FITTED = "components_ encoded_names_ weights_ ess_ coef_ intercept_ lam_ restarts_ notes_ n_features_in_"
REPORT = """verdict reasons next_step headline metric cross_validated_loss n_rows_checked
    test_loss.estimate test_loss.low test_loss.high unweighted_loss.estimate difference.low difference.high
    shift.p_value shift.columns shift.n_test shift.n_out_of_range shift.n_unseen shift.detected shift.moved
    variance.n_rows variance.ess variance.ess_all_features variance.heaviest_rows variance.heaviest_share
    variance.resample_similarity variance.restart_similarity variance.resample_loadings
    bias.projected_estimate bias.standard_error bias.estimate bias.divergence bias.loss_variance bias.bound
    bias.vacuous"""
COLUMN = "name moved p_value gap_before gap_after relevance matters outside is_category"
RIVAL = "chosen.name other.loadings other.test_predictions objective_ratio disagreement claimed_error contradicts"


def read(holder, names):
    return attrgetter(*names.split())(holder)


def test_verdicts_errors_and_weighting_methods():
    assert {each.name: each.value for each in edrcore.Verdict} == {
        value.upper(): value for value in ("no_shift", "reweight", "keep_unweighted", "unreliable")
    }
    assert issubclass(edrcore.InputError, ValueError)
    data = edrcore.make_example(1, 40, n_nuisance=1)
    with pytest.warns(edrcore.NoShiftWarning):
        edrcore.EDRRegressor().fit(data.X, data.y)
    for method in ("ulsif", "lsif", "kliep", "kmm", "nearest", "gaussian", "classifier"):
        assert edrcore.importance_weights(data.X, data.X_test, method).mean() == pytest.approx(1)


def test_a_problem_a_fit_and_a_report_keep_their_attributes():
    data = edrcore.make_example(2)
    model = edrcore.EDRRegressor().fit(data.X, data.y, data.X_test)
    report = edrcore.diagnose(model, data.X, data.y, data.X_test)
    assert read(data, PROBLEM)[3] == "regression"
    assert all(value is not None for value in read(model, FITTED) + read(report, REPORT))
    assert all(value is not None for value in read(report.shift.columns[0], COLUMN) + read(report.rivals[0], RIVAL))
    assert read(model.restarts_[0], "origin path objectives stop error")[1].shape[1:] == (12, 1)
    assert model.predict(data.X_test) == pytest.approx((data.X_test @ model.coef_ + model.intercept_).to_numpy())
    assert report.test_loss.estimate in report.test_loss


def test_a_classifier_keeps_its_shapes():
    data = edrcore.make_example(1, 60)
    model = edrcore.EDRClassifier().fit(data.X, data.y > 0.6, data.X_test)
    assert (model.coef_.shape, model.intercept_.shape, list(model.classes_)) == ((1, 12), (1,), [False, True])
    assert model.predict_proba(data.X_test).shape == (60, 2)
    assert edrcore.diagnose(model, data.X, data.y > 0.6, data.X_test).metric == "zero_one"
