"""Lesson 4: five ways for the method to go wrong, each beside a comparison that shows why."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edrcore.analysis import Analysis, Settings, analyse, diagnose_analysis
from edrcore.data.datasets.sources import ExampleSource
from edrcore.diagnostics.verdict import Verdict
from edrcore.estimators import DEFAULT_LAM
from edrcore.lessons.view import (
    CLEAR_GAP,
    N_ROWS,
    View,
    along_feature,
    along_fitted_direction,
    compare,
    rows,
)
from edrcore.model import encode
from edrcore.progress import Progress, silent
from edrcore.solver.linear import scores_of
from edrcore.solver.objective import Objective
from edrcore.solver.refit import widen

PAPER_MODEL = Settings(refit="projected")
MANY_RESTARTS = 10
N_SEEDS = 20
TIE = 1.25  # objectives closer than this ratio


@dataclass(frozen=True, eq=False)
class Outcome:
    analysis: Analysis  # the fit that the case is about
    panels: tuple[tuple[str, View], ...]  # each under its title
    reading: str


@dataclass(frozen=True)
class Case:
    source: ExampleSource
    settings: Settings
    explain: Callable[["Case", Analysis], Outcome]

    def settings_at(self, seed: int) -> Settings:
        return replace(self.settings, random_state=seed)

    def fit(self, seed: int) -> Analysis:
        return analyse(self.source.draw(seed), self.settings_at(seed))


def run_case(key: str, seed: int, progress: Progress = silent) -> Outcome:
    case = CASES[key]
    analysis = case.fit(seed)
    progress(0.5)
    return case.explain(case, analysis)


def count_failures(key: str, n_seeds: int, progress: Progress = silent) -> int:
    """On how many of the first `n_seeds` seeds the case's fit is not clearly better than using no weights."""
    failures = 0
    for seed in range(n_seeds):
        failures += not _helped(CASES[key].fit(seed))
        progress((seed + 1) / n_seeds)
    return failures


def check_verdict(analysis: Analysis, progress: Progress = silent) -> str:
    """What the app's verdict, which sees no test labels, says of this fit, and whether the labels bear it out."""
    report = diagnose_analysis(analysis, progress)
    if report.verdict is Verdict.REWEIGHT:
        remark = "On these rows that is right." if _helped(analysis) else "It is fooled too."
    elif _helped(analysis):
        remark = "On these rows the fit did help, but the verdict does not vouch for it."
    else:
        remark = "It is right not to recommend this fit."
    return f"Without test labels, the app’s verdict is “{report.headline}”. {remark}"


def _helped(analysis: Analysis) -> bool:
    return analysis.scores[0].final * CLEAR_GAP < analysis.scores[0].unweighted


def _tie(case: Case, analysis: Analysis) -> Outcome:
    (first, first_guess), (second, second_guess) = (_keeping(analysis, column) for column in (0, 1))
    return Outcome(
        analysis,
        (("Keeping X1", first), ("Keeping X2", second)),
        f"The weighted training rows suggest an error of {first_guess:.2f} for X1 and {second_guess:.2f} for X2; "
        f"on these rows the method chose {_choice(analysis)}, and {_against_unweighted(analysis)}.",
    )


def _keeping(analysis: Analysis, column: int) -> tuple[View, float]:
    """The model on one feature, and its weighted training error. If the fit chose that feature, it is that fit."""
    problem, estimator = analysis.problem, analysis.estimator
    _, target, sample = encode(problem.X, problem.y, problem.X_test, problem.task)
    feature = problem.X.columns[column]
    if _choice(analysis) == feature:
        weights, coef = estimator.weights_, analysis.final.coef
    else:
        objective = Objective.build(sample, 1, estimator.lam_, np.random.default_rng(_seed(analysis)))
        axis = np.eye(problem.X.shape[1])[:, [column]]
        found = objective.evaluate(axis, objective.tune(axis))
        weights, coef = found.weights, widen(axis, found.coef)
    fitted, predictions = (target.predictions(scores_of(each, coef)) for each in (sample.train, sample.test))
    guess = float(np.average(np.abs(fitted - problem.y), weights=weights))
    return along_feature(problem, feature, weights, predictions), guess


def _small_lam(case: Case, analysis: Analysis) -> Outcome:
    usual = replace(case, settings=replace(case.settings, lam=DEFAULT_LAM)).fit(_seed(analysis))
    free, priced = along_fitted_direction(analysis), along_fitted_direction(usual)
    opening = "With λ = 0" if free.effective_rows < priced.effective_rows / 2 else "No collapse this time: with λ = 0"
    return Outcome(
        analysis,
        (("λ = 0", free), (f"λ = {DEFAULT_LAM}", priced)),
        f"{opening} the fit rests on about {rows(free.effective_rows)} of {case.source.size}, against "
        f"{priced.effective_rows:.0f} with λ = {DEFAULT_LAM}, and {_against_unweighted(analysis)}.",
    )


def _few_restarts(case: Case, analysis: Analysis) -> Outcome:
    many = replace(case, settings=replace(case.settings, n_restarts=MANY_RESTARTS)).fit(_seed(analysis))
    single, best = _lowest_objective(analysis), _lowest_objective(many)
    opening = "The single start is stuck" if single > TIE * best else "This time more starts add little"
    return Outcome(
        analysis,
        (("1 start", along_fitted_direction(analysis)), (f"Best of {MANY_RESTARTS}", along_fitted_direction(many))),
        f"{opening}: one start ends on {_choice(analysis)} with objective {single:.2f}, and the best of "
        f"{MANY_RESTARTS} on {_choice(many)} with {best:.2f} (lower is better).",
    )


def _no_overlap(case: Case, analysis: Analysis) -> Outcome:
    view, usual = (
        _along_x2(analysis),
        _along_x2(replace(case, source=replace(case.source, name="1")).fit(_seed(analysis))),
    )
    return Outcome(
        analysis,
        (("No overlap", view), ("Example 1", usual)),
        f"{view.share_beyond:.0%} of the test rows lie beyond every training row in X2, while the weights keep about "
        f"{rows(view.effective_rows)} of {case.source.size}; the method chose {_choice(analysis)}, and "
        f"{_against_unweighted(analysis)}.",
    )


def _changed_rule(case: Case, analysis: Analysis) -> Outcome:
    view, usual = (
        _along_x2(analysis),
        _along_x2(replace(case, source=replace(case.source, name="1")).fit(_seed(analysis))),
    )
    return Outcome(
        analysis,
        (("Rule changed", view), ("Example 1", usual)),
        "The method is given the same rows in both panels, so it makes the same predictions; "
        f"with the rule changed {_against_unweighted(analysis)}.",
    )


def _seed(analysis: Analysis) -> int:
    return analysis.settings.random_state


def _lowest_objective(analysis: Analysis) -> float:
    return min(restart.result.value for restart in analysis.estimator.restarts_ if restart.result is not None)


def _along_x2(analysis: Analysis) -> View:
    predictions = analysis.predictions["prediction"].to_numpy()
    return along_feature(analysis.problem, "X2", analysis.estimator.weights_, predictions)


def _choice(analysis: Analysis) -> str:
    shares = analysis.estimator.components_[0] ** 2
    name = str(analysis.estimator.encoded_names_[shares.argmax()])
    if shares.max() > 0.98:
        return name
    return f"a mix that is mostly {name}" if shares.max() > 0.5 else "a mix of several features"


def _against_unweighted(analysis: Analysis) -> str:
    score = analysis.scores[0]
    words = compare(score.final, score.unweighted)
    return f"its test error, {score.final:.2f}, is {words} the {score.unweighted:.2f} from using no weights"


CASES = {
    "tie": Case(ExampleSource("2", N_ROWS), PAPER_MODEL, _tie),
    "small-lambda": Case(ExampleSource("1", 50), replace(PAPER_MODEL, lam=0.0), _small_lam),
    "few-restarts": Case(ExampleSource("1", 300), replace(PAPER_MODEL, starts="random", n_restarts=1), _few_restarts),
    "no-overlap": Case(ExampleSource("no-overlap", N_ROWS), PAPER_MODEL, _no_overlap),
    "changed-rule": Case(ExampleSource("changed-rule", N_ROWS), PAPER_MODEL, _changed_rule),
}
