"""What changed, by step, column, segment and place; means, totals, survey weights and thresholds."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_score, recall_score

from edrcore import EDRRegressor, InputError, analyse, diagnose
from edrcore.assess.estimates import Interval
from edrcore.assess.rounding import ends, running_sum

QUICK = {"learner": "linear", "restarts": 1}


def houses(rng, n_rows, size=(50, 150)):
    """The noise grows with the size."""
    table = pd.DataFrame(
        {
            "size": rng.uniform(*size, n_rows),
            "idle": rng.normal(size=n_rows),
            "region": rng.choice(["north", "south", "west"], n_rows),
        }
    )
    table["sold"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 300, n_rows), "D")).astype(str)
    return table.assign(
        price=100
        + 2 * table["size"]
        + 30 * (table["region"] == "west")
        + rng.normal(size=n_rows) * table["size"] ** 2 / 600
    )


def judged(train, test, n_labels=0, **choices):
    analysis = analyse(train, test.drop(columns="price"), "price", **QUICK | choices)
    return analysis.with_labels(test["price"][:n_labels]) if n_labels else analysis


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([0, 8, 60]), st.floats(0, 60), st.booleans())
def test_the_steps_and_the_segments_add_up_to_the_whole(seed, n_labels, shift, classes):
    rng = np.random.default_rng(seed)
    train, test = houses(rng, 150), houses(rng, 120, (50 + shift, 150 + shift))
    test.loc[::9, "idle"] = np.nan
    if classes:
        train, test = (each.assign(price=each["price"] > 330) for each in (train, test))
    report = judged(train, test, n_labels).report
    mean = report.mean[True] if classes else report.mean
    for steps in report.change.error, report.change.mean:
        assert steps.training + steps.mix.estimate + steps.unfamiliar.estimate + steps.rule.estimate == pytest.approx(
            steps.test.estimate
        )
    assert report.change.error.test == report.losses[report.change.model]
    for column in "size", "idle", "region", "sold":
        table = report.segments(column)
        assert (table["rows"].sum(), table["test share"].sum()) == (120, pytest.approx(1))
        assert table["test share"] @ table["error"] == pytest.approx(report.expected_loss.estimate)
        assert table["test share"] @ table["share True" if classes else "mean"] == pytest.approx(mean.estimate)


@pytest.mark.parametrize("step", ["mix", "unfamiliar", "rule"])
def test_the_planted_step_is_the_largest(rng, step):
    train, test = (
        houses(rng, 600),
        houses(rng, 400, {"mix": (125, 150), "unfamiliar": (60, 230), "rule": (50, 150)}[step]),
    )
    test["price"] += 40 * (step == "rule")
    assert judged(train, test, 100).report.change.error.largest == step


def test_the_sentence_gives_the_verdicts_range_and_the_column_that_is_new(rng):
    report = judged(houses(rng, 150).assign(year=2011), houses(rng, 80, (110, 150)).assign(year=2012)).report
    assert ends(report.expected_loss) in report.headline
    assert f"anywhere from {ends(report.expected_loss)}" in str(report.change)
    assert '"year" takes new values in all 80 test rows' in str(report.change)


@given(st.lists(st.floats(-1e5, 1e5).map(lambda each: round(each, 3)), min_size=4, max_size=4), st.floats(0, 1e3))
def test_the_steps_add_up_as_they_are_written(levels, width):
    texts = running_sum(levels, Interval(0, 0, width))
    *parts, whole = (Decimal(text.replace("−", "-").replace(",", "")) for text in texts)
    assert sum(parts) == whole
    assert float(whole) == pytest.approx(levels[-1], abs=0.06 * max(abs(levels[0]), abs(levels[-1])) or 0.5)
    assert "-" not in "".join(texts)


@pytest.mark.parametrize(("rare", "common", "event"), [(0, 1, 1), ("No", "Yes", "Yes"), ("sold", "kept", "sold")])
def test_the_default_event_is_the_positive_class_or_else_the_rarest(rng, rare, common, event):
    train, test = (each.assign(price=np.where(each["size"] > 75, common, rare)) for each in (houses(rng, 60),) * 2)
    analysis = judged(train, test, refit="all")
    assert str(analysis.with_threshold(0.5).decision.event) == str(event)
    assert str(analysis.target.classes[analysis.report.change.followed_class]) == str(event)
    assert analysis.report.totals.startswith(f'"{event}"')


def test_the_place_of_a_changed_rule_is_named_and_the_correction_uses_it(rng):
    train, test = houses(rng, 600), houses(rng, 400)
    assert judged(train, test, 100).report.change.where is None
    test["price"] *= np.where(test["region"] == "south", 1.6, 1)
    analysis = judged(train, test, 40, learner="flexible")
    where = analysis.report.change.where
    assert (where.column, where.segment, where.size) == ("region", 'is "south"', pytest.approx(0.6, abs=0.06))
    assert str(where) in str(analysis.report)
    ratios = (analysis.predictions["prediction"] / test["price"]).groupby(test["region"]).mean()
    assert ratios.to_numpy() == pytest.approx(1, abs=0.04)


def test_a_segment_that_the_model_always_misfits_is_no_change(rng):
    train, test = (
        each.assign(price=each["price"] + 60 * (each["size"].between(75, 100)))
        for each in (houses(rng, 1000), houses(rng, 400))
    )
    assert judged(train, test, 300, refit="all").report.change.where is None


def test_columns_rank_by_cost_and_missing_values_get_their_own_share(rng):
    train, test = houses(rng, 600), houses(rng, 600, (60, 150))
    test["idle"] += 3
    costs = judged(train, test).report.change.columns
    assert tuple(costs.loc[0, ["column", "mean"]]) == (
        "size",
        pytest.approx(2 * (test["size"].mean() - train["size"].mean()), rel=0.2),
    )
    test.loc[::2, "size"] = np.nan
    assert tuple(judged(train, test).report.change.columns.loc[0, ["column", "what"]]) == ("size", "missing")


def test_the_mean_of_a_leaning_sample_is_mended_even_by_a_model_that_is_too_simple(rng):
    everyone = pd.DataFrame({"a": rng.normal(size=3000), "b": rng.normal(size=3000)})
    everyone["price"] = np.exp(0.7 * everyone["a"]) + rng.normal(0, 0.3, 3000)
    sample = everyone[rng.random(3000) < 0.4 / (1 + np.exp(-1.2 * everyone["a"]))]
    report, real = judged(sample, everyone, same_rule=True, refit="all").report, everyone["price"].mean()
    assert abs(report.mean.estimate - real) < 0.2 * abs(report.training_mean - real)
    assert real in report.mean
    assert report.total.estimate == pytest.approx(3000 * report.mean.estimate)


def test_a_weight_of_two_is_a_repeated_row_and_of_zero_a_removed_one(rng):
    train, test = houses(rng, 150).drop(columns="sold"), houses(rng, 100, (80, 150)).drop(columns=["sold", "price"])
    counts, test_counts = rng.integers(3, size=150), rng.integers(3, size=100)
    X, y = train.drop(columns="price"), train["price"]
    weighted = EDRRegressor(n_restarts=1).fit(X, y, test, sample_weight=counts, test_weight=test_counts)
    rows, test_rows = X.index.repeat(counts), test.index.repeat(test_counts)
    repeated = EDRRegressor(n_restarts=1).fit(X.loc[rows], y[rows], test.loc[test_rows])
    assert weighted.predict(test) == pytest.approx(repeated.predict(test))
    assert weighted.weights_[counts == 0].sum() == 0
    first, second = diagnose(weighted, X_test=test), diagnose(repeated, X_test=test.loc[test_rows])
    for figure in "test_loss", "mean", "total":
        assert getattr(first, figure).estimate == pytest.approx(getattr(second, figure).estimate)


@pytest.mark.parametrize(
    ("value", "message"), [(-1, "Row 8 of the test table has the weight -1"), (np.nan, "Row 8 .* no weight")]
)
def test_a_bad_weight_is_refused_by_its_row(rng, value, message):
    test = houses(rng, 40).assign(w=1.5)
    test.loc[7, "w"] = value
    with pytest.raises(InputError, match=message):
        judged(houses(rng, 40), test, weight="w")


def test_a_weight_column_is_no_feature_and_reaches_the_figures(rng):
    train, test = (
        each.assign(w=np.where(each["size"] > 100, 31.7, 4.2)) for each in (houses(rng, 300), houses(rng, 300))
    )
    analysis = judged(train, test, weight="w")
    assert "w" not in analysis.problem.X
    assert analysis.report.training_mean == pytest.approx(np.average(train["price"], weights=train["w"]), rel=0.005)
    assert analysis.report.total.estimate == pytest.approx(test["price"] @ test["w"], rel=0.01)


def test_a_threshold_does_what_it_says_and_the_predictions_follow_it(rng):
    train, test = (
        each.assign(price=rng.random(len(each)) < 0.015 * np.exp(each["size"] / 30 - 2.5))
        for each in (houses(rng, 3000), houses(rng, 3000, (70, 150)))
    )
    analysis = judged(train, test, same_rule=True)
    assert "never predicted" in analysis.report.warnings[0]
    assert analysis.report.trivial_loss.estimate == pytest.approx(analysis.report.expected_loss.estimate)
    assert analysis.report.decision(costs=(9, 1)).threshold == pytest.approx(0.1)
    chosen = analysis.with_threshold(sensitivity=0.7)
    decision, flagged = chosen.decision, chosen.predictions["prediction"].astype(str) == "True"
    assert not chosen.report.warnings
    assert (decision.sensitivity.estimate, decision.flagged.estimate) == (pytest.approx(0.7, abs=0.02), flagged.sum())
    assert recall_score(test["price"], flagged) in decision.sensitivity
    assert recall_score(~test["price"], ~flagged) in decision.specificity
    assert precision_score(test["price"], flagged) in decision.precision
    curve = analysis.report.calibration()
    assert np.average(curve["real"], weights=curve["rows"]) == pytest.approx(test["price"].mean(), abs=0.012)
