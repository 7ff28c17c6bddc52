"""Every method on one problem, beside the analysis's own models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from edrcore.assess.estimates import MIN_GAIN, Errors
from edrcore.assess.metrics import Metric, in_sentence
from edrcore.assess.rounding import relative
from edrcore.assess.wording import predictions_of
from edrcore.methods.variants import ADAPTED, OWN
from edrcore.results import Results, for_test_file
from edrcore.tables.note import Note
from edrcore.teaching.studies.engine.grid import by_method, failure_notes
from edrcore.teaching.studies.engine.methods import LABELS, PAIRS, Batch, Lineup, Outcome, label, pair_of
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.scorers import OnFreshDraws, Run, Scorer
from edrcore.teaching.studies.engine.scoring import summarise

Part = tuple[bool, Run]  # whether it is a fit to the whole tables, and what its task returned

RIVALS = tuple(name for name in LABELS if name not in ("recipe", "all", OWN, ADAPTED))


@dataclass(frozen=True, eq=False)
class Comparison:
    scorer: Scorer
    errors: Errors
    scored: tuple[str, ...]  # the methods that `errors` can score so far
    basis: str  # what the errors rest on, as the opening of a sentence
    fits: dict[str, Outcome]  # of the other methods, to the whole tables
    complete: bool
    notes: tuple[Note, ...]

    @property
    def results(self) -> Results:
        return self.scorer.results

    @property
    def metric(self) -> Metric:
        return self.results.report.metric

    @property
    def baseline(self) -> str:
        return pair_of(self.results.core.learner)[1]

    @property
    def advised(self) -> str:
        return next(here for here, there in self.scorer.on_fit.items() if there == self.results.report.advised)

    @property
    def downloadable(self) -> list[str]:
        return list(dict.fromkeys([*self.scorer.on_fit, *self.fits]))

    def label(self, method: str) -> str:
        return label(method, self.results.settings.n_components)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The figures of `summarise`, with `loss_low` and `loss_high`, by method, the best first."""
        table = summarise(self.errors, dict.fromkeys(self.scored, ()), [self.metric], self.baseline).set_index("method")
        table["ess"] = self.effective_sizes().reindex(table.index)
        losses = [self.errors.loss(name, self.metric) for name in table.index]
        table = table.assign(loss_low=[each.low for each in losses], loss_high=[each.high for each in losses])
        return table.sort_values("difference", kind="stable")

    def better(self) -> str:
        """A sentence on the best method that clearly beats the advised model, if there is one."""
        if self.advised not in self.ranking.index or not (base := self.errors.error(self.advised, self.metric)) > 0:
            return ""
        others = [name for name in self.ranking.index if name not in self.scorer.on_fit]
        if self.scorer.is_estimate:  # whether to reweight is the verdict's question, and has one answer
            same_side = set(PAIRS) if self.advised in PAIRS else {twin for _, twin in PAIRS.values()}
            others = [name for name in others if name in {*same_side, "boosting"} or name not in LABELS]
        for name in others:
            gap = self.errors.difference(name, self.advised, self.metric)
            if gap.high < 0 and gap.estimate <= -MIN_GAIN * base:
                change, ours = relative(gap, base), predictions_of(self.results.report.advised)
                what = "1 − AUC" if self.metric == "auc" else f"the {in_sentence(self.metric)}"
                return (
                    f'{self.basis}, "{self.label(name)}" beats {ours}: it changes '
                    f"{what} by {change}. As the best of {len(self.ranking)}, it owes some of that to luck."
                )
        return ""

    def effective_sizes(self) -> pd.Series:
        return pd.Series({name: fit.ess for name in self.downloadable if (fit := self.outcome(name))}, name="ess")

    def predictions(self, method: str) -> pd.DataFrame:
        """A row for each row of the test file. For the analysis's own models it is the analysis's own table."""
        if method in self.scorer.on_fit:
            return self.results.predictions_of(self.scorer.on_fit[method])
        return for_test_file(self.results.target.table(self.fits[method].predictions), self.results.problem)

    def coefficients(self, method: str) -> pd.Series | None:
        """In the user's units, if the method is linear. Three classes or more have a row each per feature."""
        if (outcome := self.outcome(method)) is None or outcome.coef is None:
            return None
        model = self.results.core
        terms, classes = [*model.schema.encoder.names, "(intercept)"], model.target.classes
        if classes is not None and len(classes) > 2:
            terms = [f"{term}, for {name}" for name in classes for term in terms]
        return pd.Series(np.column_stack(model.in_user_units(outcome.coef)).ravel(), terms)

    def outcome(self, method: str) -> Outcome | None:
        """None for the adapted model and the user's own predictions, which have no training weights."""
        if (name := self.scorer.on_fit.get(method, "")) not in self.results.core.fits:
            return self.fits.get(method)
        fit = self.results.core.fits[name]
        return Outcome(self.results.report.assessment.predicted[name], fit.weights, coef=fit.coef)


def comparison_plan(scorer: Scorer, lineup: Lineup | None = None) -> Plan[Part, tuple[Part, ...]]:
    """The fits that `compared` needs. The analysis's own pair is fitted again only to fresh draws."""
    model, problem = scorer.results.core, scorer.results.problem
    lineup, pair = lineup or Lineup(RIVALS, model.settings), pair_of(model.learner)
    left_out = {*pair, *["subgroup"] * (problem.in_subgroup is None)}
    others = replace(lineup, names=tuple(name for name in lineup.names if name not in left_out))
    scoring = []
    if isinstance(scorer, OnFreshDraws):
        scoring = scorer.tasks(replace(others, names=(*pair, *others.names)))
    elif scorer.is_estimate and scorer.can_rank:
        scoring = scorer.tasks(others)
    return Plan(
        [partial(_run, True, scorer.whole_fit(others)), *(partial(_run, False, task) for task in scoring)], tuple
    )


def compared(scorer: Scorer, parts: Sequence[Part], complete: bool = True) -> Comparison:
    """From some or all of the parts of `comparison_plan`."""
    whole, repeated = ([run for is_whole, run in parts if is_whole == wanted] for wanted in (True, False))
    errors, scored, basis = scorer.errors(repeated if scorer.is_estimate or isinstance(scorer, OnFreshDraws) else whole)
    notes = *scorer.notes, *failure_notes([run for _, run in parts], scorer.results.settings.n_components)
    fits = {name: each[0] for name, each in by_method([run for run in whole if isinstance(run, Batch)]).items()}
    return Comparison(scorer, errors, tuple(scored), basis, fits, complete, notes)


def _run(is_whole: bool, task: Callable[[], Run]) -> Part:
    return is_whole, task()
