from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from edrcore.analysis import Settings, analyse
from edrcore.answer import answer_for
from edrcore.assess.wording import ASSUMING
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.teaching.studies.compare import Comparison
from edrcore.teaching.studies.engine.bench import Bench
from edrcore.teaching.studies.engine.methods import LABELS
from edrcore.teaching.studies.recommendation import recommend


@cache
def answer_to(example):
    return answer_for(analyse(ExampleSource(example).draw(0), Settings(n_restarts=1)))


def advice_for(example, scoring, complete=True, **misses):
    """Advice where each method that is named misses every row by that many hundredths."""
    bench = Bench(answer_to(example), scoring)
    evaluation = bench.evaluation
    truth = evaluation.target.encode(evaluation.y)
    errors = evaluation.including({name: truth + miss / 100 for name, miss in misses.items()})
    scored = tuple(name for name in LABELS if name in errors.predictions)
    return recommend(Comparison(bench, errors, scored, {}, complete, ()))


@pytest.mark.parametrize(
    ("example", "verdict", "method"),
    [("1", "reweight", "default"), ("no-shift", "no_shift", "unweighted"), ("no-overlap", "unreliable", "unweighted")],
)
def test_without_labels_no_weighting_scheme_overrules_the_verdict(example, verdict, method):
    report, advice = answer_to(example).report, advice_for(example, "estimate", kmm=0, subgroup=0)
    assert report.verdict == verdict
    assert (advice.method, advice.headline, advice.better) == (method, report.headline, None)
    assert report.expectation in advice.reasons


@pytest.mark.parametrize(
    ("example", "better"), [("1", "flexible"), ("no-shift", "flexible_unweighted"), ("no-overlap", None)]
)
def test_another_learner_is_named_only_on_the_verdicts_side(example, better):
    advice = advice_for(example, "estimate", flexible=1, flexible_unweighted=1, boosting=0.99)
    assert advice.better == better
    if better is not None:
        assert advice.about_better.startswith(ASSUMING)
        assert "go to the Fit page and choose the flexible learner" in advice.about_better


def test_boosting_is_named_when_it_clearly_beats_our_learners():
    advice = advice_for("1", "estimate", flexible=2, boosting=1)
    assert advice.better == "boosting"
    assert "download" in advice.about_better


@pytest.mark.parametrize(
    ("example", "reweighted", "method", "finding", "relation"),
    [
        ("1", 5, "default", "helps", "That agrees"),
        ("1", 20, "unweighted", "gives no gain worth having", "That disagrees"),
        ("no-shift", 5, "default", "helps", "That disagrees"),
        ("no-shift", 10, "unweighted", "gives no gain worth having", "That agrees"),
        ("no-overlap", 5, "default", "helps", "The labels settle"),
    ],
)
def test_test_labels_say_how_they_stand_to_the_verdict(example, reweighted, method, finding, relation):
    advice = advice_for(example, "labels", default=reweighted, unweighted=10)
    assert (advice.method, advice.headline) == (method, f"Scored with the 200 test labels, reweighting {finding}")
    assert f"by {reweighted / 10 - 1:+.0%}" in advice.reasons[0]
    assert advice.reasons[1].startswith(relation)
    assert answer_to(example).report.headline in advice.reasons[1]


def test_labels_that_cannot_tell_leave_the_verdict_standing():
    advice = advice_for("1", "labels", default=np.resize([200, *[0] * 19], (200, 1)), unweighted=10)
    assert advice.method == "default"
    assert "too uncertain to overturn" in advice.reasons[1]


def test_there_is_no_advice_until_every_fit_is_done():
    assert advice_for("1", "estimate", complete=False) is None


def test_a_measure_that_the_labels_cannot_give_brings_no_advice():
    problem = ExampleSource("1", 60).draw(0)
    classes = replace(problem, task="classification", y=problem.y > problem.y.median(), y_test=problem.y_test > -9)
    bench = Bench(answer_for(analyse(classes, Settings(n_restarts=1))).by("auc"), "labels")
    assert recommend(Comparison(bench, bench.evaluation, bench.pair, {}, True, ())) is None
