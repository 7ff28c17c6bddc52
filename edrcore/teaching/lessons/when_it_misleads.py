"""Lesson 4: five ways for the method to go wrong, each beside a comparison that shows why.

Not every draw shows its case. Each outcome says whether it does, so that a page can open on one and count the others.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edrcore.assess.verdict import Verdict
from edrcore.diagnosis import diagnose
from edrcore.estimators import DEFAULT_LAM
from edrcore.progress import Progress, reporting, silent
from edrcore.results import Settings
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.view import N_ROWS, LessonFit, Side, Takeaway, beats, compare, rows

PAPER_MODEL = Settings(refit="projected", n_restarts=2)  # two screened starts suffice, and a class fits thirty seeds
MANY_RESTARTS = 10
N_SEEDS = 20
STRIDE = 100  # between the seeds that are tried for one visitor, so that a class's seeds all lead to different draws
STUCK = 1.25  # an objective this many times another's lies in a higher valley
ALIKE = 1.5  # training errors closer than this ratio tie
FEW_ROWS = 10


@dataclass(frozen=True, eq=False)
class Shown:
    fit: LessonFit  # the fit that the case is about, which one of the panels draws
    panels: tuple[Side, Side]
    reading: Takeaway
    failed: bool  # whether these rows show the case's failure


@dataclass(frozen=True)
class Case:
    source: ExampleSource
    settings: Settings
    explain: Callable[[LessonFit], Shown]
    failure: str  # what `Shown.failed` means here


def run_case(key: str, seed: int, progress: Progress = silent) -> Shown:
    case = CASES[key]
    fit = LessonFit.of(case.source.draw(seed), replace(case.settings, random_state=seed))
    progress(0.5)
    return case.explain(fit)


def find_failure(key: str, seed: int, progress: Progress = silent) -> Shown:
    """The first draw from `seed` on that shows the failure, or the seed's own if none of `N_SEEDS` does."""
    for tried in reporting(range(N_SEEDS), progress):
        if (outcome := run_case(key, (seed + STRIDE * tried) % 2**32)).failed:
            return outcome
    return run_case(key, seed)


def count_failures(key: str, n_seeds: int, progress: Progress = silent) -> int:
    """On how many of the first `n_seeds` seeds the case shows its failure."""
    return sum(run_case(key, seed).failed for seed in reporting(range(n_seeds), progress))


def check_verdict(fit: LessonFit, progress: Progress = silent) -> str:
    """What the app's verdict, which sees no test labels, says of this fit, and whether the labels bear it out."""
    report = diagnose(fit.model, X_test=fit.problem.X_test, progress=progress, same_rule=True)
    if report.verdict is Verdict.REWEIGHT:
        remark = "On these rows that is right." if _helped(fit) else "It is fooled too."
    elif _helped(fit):
        remark = "On these rows the fit did help, but the verdict cannot tell."
    else:
        remark = "It is right not to recommend this fit."
    return f"Without test labels, the app says: “{report.finding}” {remark}"


def _tie(fit: LessonFit) -> Shown:
    nearer = int(np.abs(fit.model.components_[0, :2]).argmax())  # of X1 and X2; the fit stands in that one's panel
    problem, feature = fit.problem, fit.problem.X.columns[1 - nearer]
    alone = fit.again(replace(problem, X=problem.X[[feature]], X_test=problem.X_test[[feature]]))
    names, chosen, other = (fit.direction, feature), fit.along(problem.X.columns[nearer]), alone.along(feature)
    chosen_guess, other_guess = _training_error(fit), _training_error(alone)
    panels = (
        Side(f"Chosen: {names[0]}", chosen, f"training suggests {chosen_guess:.2f}"),
        Side(f"Not chosen: {names[1]}", other, f"training suggests {other_guess:.2f}"),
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
        f"{other_guess:.2f} for {names[1]}. {fit.beside_unweighted(chosen, other)}"
    )
    reading = Takeaway(f"{opening}, {ending}.", evidence)
    return Shown(fit, (panels[nearer], panels[1 - nearer]), reading, alike and worse)


def _small_lam(fit: LessonFit) -> Shown:
    free, priced = fit.view, fit.again(lam=DEFAULT_LAM).view
    if collapsed := free.effective_rows < FEW_ROWS:
        conclusion = f"With λ = 0 the weights collapse onto about {rows(free.effective_rows)}"
    else:
        conclusion = "On these rows the weights do not collapse with λ = 0"
    reading = Takeaway(
        f"{conclusion}, and the fit is {compare(free.error, priced.error)} with λ = {DEFAULT_LAM}.",
        f"Of {len(free.weights)} rows, λ = 0 keeps about {free.effective_rows:.0f} and λ = {DEFAULT_LAM} keeps "
        f"{priced.effective_rows:.0f}. {fit.beside_unweighted(free, priced)}",
    )
    panels = Side.with_rows("λ = 0", free), Side.with_rows(f"λ = {DEFAULT_LAM}", priced)
    return Shown(fit, panels, reading, collapsed and beats(priced.error, free.error))


def _few_restarts(fit: LessonFit) -> Shown:
    many = fit.again(n_restarts=MANY_RESTARTS)
    single, best, single_value, best_value = fit.view, many.view, _lowest_objective(fit), _lowest_objective(many)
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
        f"One start ends on {fit.direction} with objective {single_value:.2f}, and the best of "
        f"{MANY_RESTARTS} on {many.direction} with {best_value:.2f} (lower is better). "
        f"{fit.beside_unweighted(single, best)}"
    )
    panels = (
        Side("1 start", single, f"objective {single_value:.2f}"),
        Side(f"Best of {MANY_RESTARTS}", best, f"objective {best_value:.2f}"),
    )
    return Shown(fit, panels, Takeaway(conclusion, evidence), stuck and mended)


def _no_overlap(fit: LessonFit) -> Shown:
    view, usual, plain = fit.along("X2"), fit.again(_example_1(fit)).along("X2"), fit.unweighted.error
    weights = "look healthy" if view.effective_rows >= FEW_ROWS else f"collapse onto about {rows(view.effective_rows)}"
    reading = Takeaway(
        f"The weights {weights}, and the fit is {compare(view.error, plain)} using no weights.",
        f"{view.share_beyond:.0%} of the test rows lie beyond every training row in X2, and the method chose "
        f"{fit.direction}. Its test error is {view.error:.2f}, against {plain:.2f} with no weights.",
    )
    panels = Side.with_rows("No overlap", view), Side.with_rows("Example 1", usual)
    return Shown(fit, panels, reading, view.effective_rows >= FEW_ROWS and not _helped(fit))


def _changed_rule(fit: LessonFit) -> Shown:
    # The two problems differ in their test labels alone, so one fit serves both.
    view, usual, plain = fit.along("X2"), replace(fit, problem=_example_1(fit)).along("X2"), fit.unweighted.error
    reading = Takeaway(
        "The method makes the same predictions in both panels. Under the changed rule they are "
        f"{compare(view.error, plain)} using no weights.",
        f"Its test error is {usual.error:.2f} under the old rule, and {view.error:.2f} under the changed one, "
        f"against {plain:.2f} with no weights.",
    )
    panels = Side.with_rows("Rule changed", view), Side.with_rows("Example 1", usual)
    return Shown(fit, panels, reading, beats(plain, view.error))


def _example_1(fit: LessonFit) -> Problem:
    return ExampleSource("1", len(fit.problem.X)).draw(fit.settings.random_state)


def _helped(fit: LessonFit) -> bool:
    return beats(fit.error, fit.unweighted.error)


def _training_error(fit: LessonFit) -> float:
    return float(np.average(np.abs(fit.model.predict(fit.problem.X) - fit.problem.y), weights=fit.model.weights_))


def _lowest_objective(fit: LessonFit) -> float:
    return min(restart.result.value for restart in fit.model.restarts_ if restart.result is not None)


CASES = {
    "tie": Case(
        ExampleSource("2", N_ROWS), PAPER_MODEL, _tie, "The two look alike and the method chooses the worse one"
    ),
    "small-lambda": Case(
        ExampleSource("1", N_ROWS),
        replace(PAPER_MODEL, starts="random", lam=0.0),  # our own starts come with a check that stops many a collapse
        _small_lam,
        "The weights collapse and the fit suffers",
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
