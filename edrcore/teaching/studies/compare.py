"""Every method on one problem, beside the answer's own two models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from edrcore.assess.wording import OWN
from edrcore.evaluation.estimates import Errors
from edrcore.evaluation.metrics import Metric
from edrcore.labels.findings import ADAPTED
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.methods.learners.ridge import Line
from edrcore.tables.problem import Note
from edrcore.teaching.studies.engine.bench import Bench, Run
from edrcore.teaching.studies.engine.grid import by_method, failure_notes
from edrcore.teaching.studies.engine.methods import LABELS, Batch, Lineup, Outcome, label
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.replicates import size_notes
from edrcore.teaching.studies.engine.scoring import summarise

Part = tuple[bool, Run]  # whether it is a fit to the whole tables, and what its task returned

NOT_REFITTED = {"recipe", "all", OWN, ADAPTED}


@dataclass(frozen=True, eq=False)
class Comparison:
    """A view of the answer, in the answer's measure."""

    bench: Bench
    errors: Errors
    scored: tuple[str, ...]  # the methods that `errors` can score so far
    fits: dict[str, Outcome]  # of the other methods, to the whole tables
    complete: bool
    notes: tuple[Note, ...]

    @property
    def metric(self) -> Metric:
        return self.bench.answer.report.metric

    @property
    def baseline(self) -> str:
        return self.bench.pair[1]

    @property
    def on_fit(self) -> dict[str, str]:
        """The answer's own models: each one's name here, and its name in the answer."""
        names = dict(zip(self.bench.pair, (REWEIGHTED, UNWEIGHTED), strict=True)) | {ADAPTED: ADAPTED}
        return {here: there for here, there in names.items() if there in self.bench.answer.rows}

    @property
    def downloadable(self) -> list[str]:
        return [name for name in LABELS if name in self.fits or name in self.on_fit]

    def label(self, method: str) -> str:
        return label(method, self.bench.training.recipe.search.n_components)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The figures of `summarise`, with `loss_low` and `loss_high`, by method, the best first."""
        table = summarise(self.errors, dict.fromkeys(self.scored, ()), [self.metric], self.baseline).set_index("method")
        table["ess"] = self.effective_sizes().reindex(table.index)
        losses = [self.errors.loss(name, self.metric) for name in table.index]
        table = table.assign(loss_low=[each.low for each in losses], loss_high=[each.high for each in losses])
        return table.sort_values("difference", kind="stable")

    def effective_sizes(self) -> pd.Series:
        return pd.Series({name: self._outcome(name).ess for name in self.downloadable if name != ADAPTED}, name="ess")

    def predictions(self, method: str) -> pd.DataFrame:
        """A row for each test row. For the answer's own models it is the answer's own table."""
        if method in self.on_fit:
            return self.bench.answer.rows[self.on_fit[method]]
        return self.bench.training.coding.target.table(self.fits[method].predictions)

    def weights(self, method: str) -> np.ndarray | None:
        """None for the adapted model, which rests on labels."""
        return None if method == ADAPTED else self._outcome(method).weights

    def coefficients(self, method: str) -> pd.Series | None:
        """In the user's units, if the method is linear. Three classes or more have a row each per feature."""
        if method == ADAPTED or (coef := self._outcome(method).coef) is None:
            return None
        coding = self.bench.training.coding
        terms, classes = [*coding.encoder.names, "(intercept)"], coding.target.classes
        if classes is not None and len(classes) > 2:
            terms = [f"{term}, for {name}" for name in classes for term in terms]
        return pd.Series(np.column_stack(coding.in_user_units(coef)).ravel(), terms)

    def _outcome(self, method: str) -> Outcome:
        if method in self.fits:
            return self.fits[method]
        training, name = self.bench.training, self.on_fit[method]
        predictor, weights = training.predictors[name], training.weighting.weights
        coef = predictor.coef if isinstance(predictor, Line) else None
        return Outcome(np.empty((0, 1)), weights if name == REWEIGHTED else np.ones(len(weights)), coef=coef)


def comparison_plan(bench: Bench) -> Plan[Part, tuple[Part, ...]]:
    """The fits that `compare` needs. The answer's own pair is fitted again only to fresh draws."""
    left_out = NOT_REFITTED | set(bench.pair)
    if bench.answer.analysis.problem.in_subgroup is None:
        left_out.add("subgroup")
    others, search = tuple(name for name in LABELS if name not in left_out), bench.training.recipe.search
    tasks = [partial(_run, True, bench.whole_fit(Lineup(others, search)))]
    if bench.scoring in ("estimate", "draws") and bench.can_rank:
        names = (*bench.pair, *others) if bench.scoring == "draws" else others
        tasks += [partial(_run, False, task) for task in bench.scoring_tasks(Lineup(names, search))]
    return Plan(tasks, tuple)


def compare(bench: Bench, parts: Sequence[Part], complete: bool = True) -> Comparison:
    """From some or all of the parts of `comparison_plan`."""
    whole, repeated = ([run for is_whole, run in parts if is_whole == wanted] for wanted in (True, False))
    errors, scored = bench.errors(repeated if bench.scoring in ("estimate", "draws") else whole)
    notes = failure_notes([run for _, run in parts], bench.training.recipe.search.n_components)
    if bench.scoring == "draws":
        notes = (*size_notes(bench.answer.analysis.problem), *notes)
    else:
        scored += bench.evaluation.predictions
    fits = {name: each[0] for name, each in by_method([run for run in whole if isinstance(run, Batch)]).items()}
    return Comparison(bench, errors, tuple(name for name in LABELS if name in scored), fits, complete, notes)


def _run(is_whole: bool, task: Callable[[], Run]) -> Part:
    return is_whole, task()
