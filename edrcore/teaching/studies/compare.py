"""Every method on one problem, beside the analysis's own models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from edrcore.assess.metrics import Metric, in_sentence
from edrcore.assess.wording import predictions_of
from edrcore.methods.variants import ADAPTED, OWN
from edrcore.results import Results, for_test_file
from edrcore.teaching.studies.engine.methods import LABELS, PAIRS, Lineup, MethodFit, label, pair_of
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.scorers import OnTheseRows, Scorer, own_models
from edrcore.teaching.studies.engine.study import Condition, Part, failure_notes, runs_at, study_plan

RIVALS = tuple(name for name in LABELS if name not in ("recipe", "all", OWN, ADAPTED))


def comparison_plan(results: Results, scorer: Scorer, lineup: Lineup | None = None) -> Plan[Part, tuple[Part, ...]]:
    """First the fits to the whole tables, and then any others that the scorer needs."""
    lineup, pair = lineup or Lineup(RIVALS, results.core.settings), pair_of(results.core.learner)
    left_out = {*pair, *["subgroup"] * (results.problem.in_subgroup is None)}
    others = replace(lineup, names=tuple(name for name in lineup.names if name not in left_out))
    conditions = [Condition({}, OnTheseRows(results, by_labels=True), others)]
    if not isinstance(scorer, OnTheseRows):  # the analysis's own pair is fitted again only to fresh draws
        conditions.append(Condition({}, scorer, replace(others, names=(*pair, *others.names))))
    elif scorer.is_estimate and scorer.can_rank:
        conditions.append(Condition({}, scorer, others))
    return study_plan(conditions)


def loss_name(metric: Metric) -> str:
    return "1 − AUC" if metric == "auc" else in_sentence(metric)


class Comparison:
    """From some or all of the parts of `comparison_plan`."""

    def __init__(self, results: Results, scorer: Scorer, parts: Sequence[Part]) -> None:
        self.results, self.scorer, self.metric = results, scorer, results.report.metric
        self.own, self.baseline = own_models(results), pair_of(results.core.learner)[1]
        self.advised = next(name for name, key in self.own.items() if key == results.report.advised)
        self.notes = failure_notes(parts, results.settings.n_components)
        whole, repeated = runs_at(0, parts), runs_at(1, parts)
        self.fits = whole[0].fits if whole else {}  # of the other methods, to the whole tables
        self.downloadable = [*self.own, *self.fits]
        self.scores = scorer.scores(whole if isinstance(scorer, OnTheseRows) and not scorer.is_estimate else repeated)
        self.effective_sizes = pd.Series({name: fit.ess for name in self.downloadable if (fit := self.fit_of(name))})
        table = self.scores.table(self.metric, self.baseline).sort_values("difference", kind="stable")
        self.ranking = table.assign(ess=self.effective_sizes.reindex(table.index))

    def label(self, method: str) -> str:
        return label(method, self.results.settings.n_components)

    def better(self) -> str:
        """A sentence on the best method that clearly beats the advised model, if there is one."""
        others = [name for name in self.ranking.index if name not in self.own and self.advised in self.ranking.index]
        if self.scorer.is_estimate:  # whether to reweight is the verdict's question, and has one answer
            same_side = set(PAIRS) if self.advised in PAIRS else {twin for _, twin in PAIRS.values()}
            others = [name for name in others if name in {*same_side, "boosting"}]
        for name in others:
            if self.scores.beats(name, self.advised, self.metric):
                change = self.scores.change(name, self.advised, self.metric)
                return (
                    f'{self.scores.basis}, "{self.label(name)}" beats {predictions_of(self.own[self.advised])}: it '
                    f"changes the {loss_name(self.metric)} by {change}. As the best of {len(self.ranking)}, it owes "
                    "some of that to luck."
                )
        return ""

    def predictions(self, method: str) -> pd.DataFrame:
        """A row for each row of the test file. For the analysis's own models it is the analysis's own table."""
        if method in self.own:
            return self.results.predictions_of(self.own[method])
        return for_test_file(self.results.target.table(self.fits[method].predictions), self.results.problem)

    def coefficients(self, method: str) -> pd.Series | None:
        """In the user's units, if the method is linear. Three classes or more have a row each per feature."""
        if (fit := self.fit_of(method)) is None or fit.coef is None:
            return None
        model = self.results.core
        terms, classes = [*model.schema.encoder.names, "(intercept)"], model.target.classes
        if classes is not None and len(classes) > 2:
            terms = [f"{term}, for {name}" for name in classes for term in terms]
        return pd.Series(np.column_stack(model.in_user_units(fit.coef)).ravel(), terms)

    def fit_of(self, method: str) -> MethodFit | None:
        """None for the adapted model and the user's own predictions, which have no training weights."""
        if (name := self.own.get(method, "")) not in self.results.core.fits:
            return self.fits.get(method)
        fit = self.results.core.fits[name]
        return MethodFit(self.results.report.assessment.predicted[name], fit.weights, coef=fit.coef)
