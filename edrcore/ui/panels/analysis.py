"""The analysis that every page shows: the fit's, in the visitor's measure, and adapted to the visitor's labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis, assessed
from edrcore.assess.metrics import LABELS, Metric
from edrcore.model.adaptation import MIN_LABELS
from edrcore.results import Fitted
from edrcore.tables.problem import Task
from edrcore.ui.controls import bound, setting
from edrcore.ui.labelling.store import labels_for
from edrcore.ui.runtime.links import MEASURES
from edrcore.ui.runtime.opened import opened_analysis
from edrcore.ui.runtime.state import Data, change_measure, current_data, current_problem, current_settings, visit
from edrcore.ui.runtime.waiting import Outcome, background, fit_of_current_data, halted

CHECKING = "Checking the fit"


@dataclass(frozen=True, eq=False)
class _Checked:
    fitted: Fitted
    data: Data
    analysis: Analysis


def current_measure(task: Task | None = None) -> Metric:
    """The measure of error for `task`, or else for the current data."""
    task = task or current_problem().task
    return visit().measures.get(task, MEASURES[task].default)


def measure_choice(task: Task | None = None, **options: Any) -> Metric:
    """The one choice of measure, which all pages share. `options` go to `st.selectbox`."""
    task = task or current_problem().task
    parameter, store = MEASURES[task], partial(change_measure, task)
    options = {"options": parameter.options, "format_func": LABELS.get, "width": 210} | options
    return bound(st.selectbox, "Measure", parameter.name, current_measure(task), store, **options)


def rule_choice() -> None:
    text = (
        "Turn this on if you know that the target depends on the features in the same way in both tables. "
        "Otherwise the "
        "ranges allow for as much change as real shifts usually bring."
    )
    setting(st.toggle, "The rule is the same", "same_rule", help=text)


def current_fit() -> Outcome[Fitted]:
    """The current fit. If its check was cancelled or failed, the last one that was checked takes its place."""
    if (saved := opened_analysis()) is not None:
        return Outcome(saved, True, None, current_data())
    fit, last = fit_of_current_data(), st.session_state.get("last checked")
    with st.container():
        if last is None or fit.latest is None or halted(CHECKING) != (fit.latest.settings, fit.data):
            return fit
        _check(fit.latest, fit.data)  # says what happened, and offers to start again
    return Outcome(None, False, last.fitted, last.data)


def current_analysis(fitted: Fitted | None = None, data: Data | None = None) -> Analysis | None:
    """The analysis of a fit of `data`, or else of the current fit. Its progress is shown here.

    While new labels are being taken in, it rests on the earlier ones: `awaits_labels` says so.
    """
    if (fitted := fitted or current_fit().value) is None:
        return None
    data, measure = data or current_data(), current_measure(fitted.problem.task)
    with st.container():  # one place, whichever steps are under way
        last = st.session_state.get("last checked")
        plain: Analysis | None
        if isinstance(fitted, Analysis):  # opened from a file
            plain = _kept("as opened", fitted, None, fitted.without_labels)
        elif last is not None and last.fitted is fitted and halted(CHECKING):
            plain = last.analysis
        elif (plain := _check(fitted, data)) is None:
            return None
        st.session_state["last checked"] = _Checked(fitted, data, plain)
        analysis, labels = _by(plain, measure), labels_for(fitted.problem, data).usable(fitted.problem)
        if (
            isinstance(fitted, Analysis)
            and fitted.labels is not None
            and len(labels) == len(fitted.labels)
            and _among(labels, fitted.labels)
        ):
            analysis = _by(fitted, measure)
        elif len(labels) >= MIN_LABELS and (adapted := _adapted(analysis, labels, data)) is not None:
            analysis = _by(adapted, measure)
    now = current_settings()
    threshold = None if fitted.problem.task == "regression" else now.threshold
    settings = replace(analysis.settings, same_rule=now.same_rule, threshold=threshold, flagged_class=now.flagged_class)
    # The workers are never sent the raw tables, which only the downloads need.
    return _kept(
        "as shown", analysis, (data.source, settings), lambda: replace(analysis.read_with(settings), source=data.source)
    )


def awaits_labels(analysis: Analysis, data: Data | None) -> bool:
    """Whether the visitor has given labels that it does not yet rest on."""
    labels = labels_for(analysis.problem, data).usable(analysis.problem)
    return len(labels) >= MIN_LABELS and (analysis.labels is None or not _among(labels, analysis.labels))


def _check(fitted: Fitted, data: Data | None) -> Analysis | None:
    # Not quick: in a class, everyone's picture comes before anyone's verdict.
    return background(CHECKING, fitted.settings, partial(assessed, fitted), quick=False, data=data).value


def _adapted(analysis: Analysis, labels: pd.Series, data: Data) -> Analysis | None:
    settings, known = analysis.settings, analysis.problem.y_test
    key = settings, analysis.report.metric, pd.util.hash_pandas_object(labels).to_numpy().tobytes()
    # Built-in data's own labels are no one's secret, and a class that reveals them can share the work.
    typed = known is None or not _among(labels, known.reset_index(drop=True))
    work = partial(analysis.with_labels, labels)
    outcome = background("Correcting with your labels", key, work, quick=False, data=data, private=typed)
    last = outcome.latest
    if last is None or last.labels is None or not outcome.stale:
        return last
    same_fit = (outcome.data, last.settings) == (data, settings)
    return last if same_fit and _among(last.labels, labels) else None


def _among(some: pd.Series, others: pd.Series) -> bool:
    return some.astype(object).equals(others.reindex(some.index).astype(object))


def _by(analysis: Analysis, measure: Metric) -> Analysis:
    if analysis.report.metric == measure:
        return analysis
    return _kept(f"by measure {analysis.labels is None}", analysis, measure, lambda: analysis.by(measure))


def _kept(name: str, origin: Analysis, choice: object, make: Callable[[], Analysis]) -> Analysis:
    """One object from run to run, so that what a page builds from it can be kept."""
    kept = st.session_state.get(name := f"analysis {name}")
    if kept is None or kept[0] is not origin or kept[1] != choice:
        kept = st.session_state[name] = origin, choice, make()
    return kept[2]
