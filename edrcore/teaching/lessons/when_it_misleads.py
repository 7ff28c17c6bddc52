"""Lesson 4: five ways for the method to go wrong, each beside a comparison that shows why.

Not every draw shows its case. Each outcome says whether it does, so that a page can open on one and count the others.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edrcore.assess.verdict import Verdict
from edrcore.diagnosis import diagnose
from edrcore.estimators import DEFAULT_LAM, EDREstimator
from edrcore.progress import Progress, silent
from edrcore.results import Settings
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.fitted import Fitted
from edrcore.teaching.lessons.view import (
    N_ROWS,
    Panel,
    Reading,
    View,
    against,
    beats,
    compare,
    direction_name,
    fit_along_direction,
    fit_along_feature,
    rows,
)

PAPER_MODEL = Settings(refit="projected", n_restarts=2)  # two screened starts suffice, and a class fits thirty seeds
MANY_RESTARTS = 10
N_SEEDS = 20
STRIDE = 100  # between the seeds that are tried for one visitor, so that a class's seeds all lead to different draws
STUCK = 1.25  # an objective this many times another's lies in a higher valley
ALIKE = 1.5  # training errors closer than this ratio tie
FEW_ROWS = 10


@dataclass(frozen=True, eq=False)
class Outcome:
    fit: Fitted  # the fit that the case is about, which one of the panels draws
    panels: tuple[Panel, Panel]
    reading: Reading
    failed: bool  # whether these rows show the case's failure


@dataclass(frozen=True)
class Case:
    source: ExampleSource
    settings: Settings
    explain: Callable[[Fitted], Outcome]
    failure: str  # what `Outcome.failed` means here

    def settings_at(self, seed: int) -> Settings:
        return replace(self.settings, random_state=seed)

    def fit(self, seed: int) -> Fitted:
        return Fitted.of(self.source.draw(seed), self.settings_at(seed))


def run_case(key: str, seed: int, progress: Progress = silent) -> Outcome:
    case = CASES[key]
    fit = case.fit(seed)
    progress(0.5)
    return case.explain(fit)


def find_failure(key: str, seed: int, progress: Progress = silent) -> Outcome:
    """The first draw from `seed` on that shows the failure, or the seed's own if none of `N_SEEDS` does."""
    for tried in range(N_SEEDS):
        if (outcome := run_case(key, (seed + STRIDE * tried) % 2**32)).failed:
            return outcome
        progress((tried + 1) / N_SEEDS)
    return run_case(key, seed)


def count_failures(key: str, n_seeds: int, progress: Progress = silent) -> int:
    """On how many of the first `n_seeds` seeds the case shows its failure."""
    failures = 0
    for seed in range(n_seeds):
        failures += run_case(key, seed).failed
        progress((seed + 1) / n_seeds)
    return failures


def check_verdict(fit: Fitted, progress: Progress = silent) -> str:
    """What the app's verdict, which sees no test labels, says of this fit, and whether the labels bear it out."""
    report = diagnose(fit.model, X_test=fit.problem.X_test, progress=progress, same_rule=True)
    if report.verdict is Verdict.REWEIGHT:
        remark = "On these rows that is right." if _helped(fit) else "It is fooled too."
    elif _helped(fit):
        remark = "On these rows the fit did help, but the verdict cannot tell."
    else:
        remark = "It is right not to recommend this fit."
    return f"Without test labels, the app says: “{report.finding}” {remark}"


def _tie(fit: Fitted) -> Outcome:
    problem, model = fit.problem, fit.model
    nearer = int(np.abs(model.components_[0, :2]).argmax())  # of X1 and X2; the fit itself stands in that one's panel
    names = direction_name(model), str(problem.X.columns[1 - nearer])
    chosen = fit_along_feature(problem, problem.X.columns[nearer], model)
    chosen_guess = _training_error(problem, model)
    other, other_guess = _keeping(fit, 1 - nearer)
    panels = (
        Panel(f"Chosen: {names[0]}", chosen, f"training suggests {chosen_guess:.2f}"),
        Panel(f"Not chosen: {names[1]}", other, f"training suggests {other_guess:.2f}"),
    )
    alike = max(chosen_guess, other_guess) <= ALIKE * min(chosen_guess, other_guess)
    opening = "The two look alike in training" if alike else "On these rows chance breaks the tie"
    if worse := beats(other.error, chosen.error):
        ending = "and the method chose the worse one"
    elif beats(chosen.error, other.error):
        ending = "and the method was lucky to choose the better one"
    else:
        ending = "and they predict about equally well"
    evidence = (
        f"The weighted training rows suggest an error of {chosen_guess:.2f} for the chosen direction ({names[0]}) and "
        f"{other_guess:.2f} for {names[1]}. {_errors(chosen, other, fit)}"
    )
    return Outcome(
        fit, (panels[nearer], panels[1 - nearer]), Reading(f"{opening}, {ending}.", evidence), alike and worse
    )


def _keeping(fit: Fitted, column: int) -> tuple[View, float]:
    """The paper's model on one feature, and its weighted training error."""
    whole, feature = fit.problem, fit.problem.X.columns[column]
    problem = replace(whole, X=whole.X[[feature]], X_test=whole.X_test[[feature]])
    model = fit.again(problem).model
    return fit_along_feature(problem, feature, model), _training_error(problem, model)


def _small_lam(fit: Fitted) -> Outcome:
    models = fit.model, fit.again(lam=DEFAULT_LAM).model
    free, priced = (fit_along_direction(fit.problem, model) for model in models)
    if collapsed := free.effective_rows < FEW_ROWS:
        conclusion = f"With λ = 0 the weights collapse onto about {rows(free.effective_rows)}"
    else:
        conclusion = "On these rows the weights do not collapse with λ = 0"
    reading = Reading(
        f"{conclusion}, and the fit is {compare(free.error, priced.error)} with λ = {DEFAULT_LAM}.",
        f"Of {len(free.weights)} rows, λ = 0 keeps about {free.effective_rows:.0f} and λ = {DEFAULT_LAM} keeps "
        f"{priced.effective_rows:.0f}. {_errors(free, priced, fit)}",
    )
    panels = Panel.with_rows("λ = 0", free), Panel.with_rows(f"λ = {DEFAULT_LAM}", priced)
    return Outcome(fit, panels, reading, collapsed and beats(priced.error, free.error))


def _few_restarts(fit: Fitted) -> Outcome:
    models = fit.model, fit.again(n_restarts=MANY_RESTARTS).model
    single, best = (fit_along_direction(fit.problem, model) for model in models)
    single_value, best_value = map(_lowest_objective, models)
    outcome = compare(best.error, single.error)
    stuck, mended = single_value > STUCK * best_value, beats(best.error, single.error)
    if not stuck:
        conclusion = f"On these rows more starts find no clearly deeper valley. They predict {outcome} one start."
    elif mended:
        conclusion = "The single start is stuck. More starts find a deeper valley, and predict better."
    else:
        conclusion = (
            f"More starts find a deeper valley, yet predict {outcome} one start: a low objective does not promise "
            "a low test error."
        )
    evidence = (
        f"One start ends on {direction_name(models[0])} with objective {single_value:.2f}, and the best of "
        f"{MANY_RESTARTS} on {direction_name(models[1])} with {best_value:.2f} (lower is better). "
        f"{_errors(single, best, fit)}"
    )
    panels = (
        Panel("1 start", single, f"objective {single_value:.2f}"),
        Panel(f"Best of {MANY_RESTARTS}", best, f"objective {best_value:.2f}"),
    )
    return Outcome(fit, panels, Reading(conclusion, evidence), stuck and mended)


def _no_overlap(fit: Fitted) -> Outcome:
    problem = _example_1(fit)
    view = fit_along_feature(fit.problem, "X2", fit.model)
    usual = fit_along_feature(problem, "X2", fit.again(problem).model)
    weights = "look healthy" if view.effective_rows >= FEW_ROWS else f"collapse onto about {rows(view.effective_rows)}"
    reading = Reading(
        f"The weights {weights}, and the fit is {compare(view.error, fit.unweighted_error)} using no weights.",
        f"{view.share_beyond:.0%} of the test rows lie beyond every training row in X2, and the method chose "
        f"{direction_name(fit.model)}. Its test error is {view.error:.2f}{against(fit.unweighted_error)}",
    )
    panels = Panel.with_rows("No overlap", view), Panel.with_rows("Example 1", usual)
    return Outcome(fit, panels, reading, view.effective_rows >= FEW_ROWS and not _helped(fit))


def _changed_rule(fit: Fitted) -> Outcome:
    # The two problems differ in their test labels alone, so one fit serves both.
    view, usual = (fit_along_feature(each, "X2", fit.model) for each in (fit.problem, _example_1(fit)))
    reading = Reading(
        "The method makes the same predictions in both panels. Under the changed rule they are "
        f"{compare(view.error, fit.unweighted_error)} using no weights.",
        f"Its test error is {usual.error:.2f} under the old rule, and {view.error:.2f} under the changed one"
        f"{against(fit.unweighted_error)}",
    )
    panels = Panel.with_rows("Rule changed", view), Panel.with_rows("Example 1", usual)
    return Outcome(fit, panels, reading, beats(fit.unweighted_error, view.error))


def _example_1(fit: Fitted) -> Problem:
    return ExampleSource("1", len(fit.problem.X)).draw(fit.settings.random_state)


def _helped(fit: Fitted) -> bool:
    return beats(fit.error, fit.unweighted_error)


def _errors(first: View, second: View, fit: Fitted) -> str:
    return f"The test errors are {first.error:.2f} and {second.error:.2f}{against(fit.unweighted_error)}"


def _training_error(problem: Problem, model: EDREstimator) -> float:
    return float(np.average(np.abs(model.predict(problem.X) - problem.y), weights=model.weights_))


def _lowest_objective(model: EDREstimator) -> float:
    return min(restart.result.value for restart in model.restarts_ if restart.result is not None)


CASES = {
    "tie": Case(
        ExampleSource("2", N_ROWS), PAPER_MODEL, _tie, "The two look alike and the method chooses the worse one"
    ),
    "small-lambda": Case(
        ExampleSource("1", 50), replace(PAPER_MODEL, lam=0.0), _small_lam, "The weights collapse and the fit suffers"
    ),
    "few-restarts": Case(
        ExampleSource("1", 300),
        replace(PAPER_MODEL, starts="random", n_restarts=1),
        _few_restarts,
        "The single start is stuck and the fit suffers",
    ),
    "no-overlap": Case(
        ExampleSource("no-overlap", N_ROWS), PAPER_MODEL, _no_overlap, "The weights look healthy but do not help"
    ),
    "changed-rule": Case(
        ExampleSource("changed-rule", N_ROWS), PAPER_MODEL, _changed_rule, "The weights make the predictions worse"
    ),
}
