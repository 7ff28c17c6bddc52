"""The analysis that every page shows: the fit's, in the visitor's measure, and adapted to the visitor's labels."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis, assessed, fit
from edrcore.assess.metrics import LABELS, Metric
from edrcore.model.adaptation import MIN_LABELS
from edrcore.progress import Progress
from edrcore.results import Fitted, Settings
from edrcore.tables.problem import Problem, Task
from edrcore.ui.controls import bound, setting
from edrcore.ui.labelling.store import labels_for
from edrcore.ui.runtime.job import Pace
from edrcore.ui.runtime.links import MEASURES
from edrcore.ui.runtime.opened import opened_analysis
from edrcore.ui.runtime.state import Data, change_measure, current_data, current_problem, current_settings, visit
from edrcore.ui.runtime.waiting import Outcome, background, halted

CHECKING = "Checking the fit"
QUICK_EFFORT = 20_000  # rows × restarts × K; a larger fit must not hold up a class


def _measure(task: Task) -> Metric:
    return visit().measures.get(task, MEASURES[task].default)


def measure_choice(task: Task | None = None, **options: object) -> Metric:
    """The one choice of measure, which all pages share. `options` go to `st.selectbox`."""
    task = task or current_problem().task
    parameter, store = MEASURES[task], partial(change_measure, task)
    options = {"options": parameter.options, "format_func": LABELS.get, "width": 210} | options
    return bound(st.selectbox, "Measure", parameter.name, _measure(task), store, **options)


def rule_choice() -> None:
    text = (
        "Turn this on if you know that the target depends on the features in the same way in both tables. "
        "Otherwise the ranges allow for as much change as real shifts usually bring."
    )
    setting(st.toggle, "The rule is the same", "same_rule", help=text)


def current_fit() -> Outcome[Fitted]:
    """The current fit. If its check was cancelled or failed, the last one that was checked takes its place."""
    if (saved := opened_analysis()) is not None:
        return Outcome(saved, True, None, current_data())
    problem, settings = current_problem(), current_settings().for_fit
    pace: Pace = "quick" if _is_small(problem, settings) else "slow"
    outcome = background("Fitting", settings, partial(fit, None, problem, settings), pace=pace)
    with st.container():
        last = st.session_state.get("last checked")
        if last is None or outcome.latest is None or halted(CHECKING) != (outcome.latest.settings, outcome.data):
            return outcome
        _checked(outcome.latest, outcome.data)  # says what happened, and offers to start again
    return Outcome(None, False, *last)


def current_analysis(fitted: Fitted | None = None, data: Data | None = None) -> Analysis | None:
    """The analysis of a fit of `data`, or else of the current fit. None while its progress or error is shown here.

    While new labels are being taken in, it rests on the earlier ones: `awaits_labels` says so.
    """
    if (fitted := fitted or current_fit().value) is None:
        return None
    data, measure = data or current_data(), _measure(fitted.problem.task)
    with st.container():  # one place, whichever steps are under way
        if (checked := _checked(fitted, data)) is None:
            return None
        labels = labels_for(fitted.problem, data).usable(fitted.problem)
        adapted = _adapted(checked, measure, labels, data) if len(labels) >= MIN_LABELS else None
    now, origin = current_settings(), adapted or checked
    threshold = None if fitted.problem.task == "regression" else now.threshold
    settings = replace(origin.settings, same_rule=now.same_rule, threshold=threshold, flagged_class=now.flagged_class)
    # One object from run to run, so that what a page builds from it can be kept.
    key = origin, adapted, measure, settings, data.source
    if st.session_state.get("shown analysis", [None])[0] != key:
        analysis = (adapted or (checked if checked.labels is None else checked.without_labels())).read_with(settings)
        analysis = analysis if analysis.report.metric == measure else analysis.by(measure)
        # The workers are never sent the raw tables, which only the downloads need.
        st.session_state["shown analysis"] = key, replace(analysis, source=data.source)
    return st.session_state["shown analysis"][1]


def awaits_labels(analysis: Analysis, data: Data | None) -> bool:
    """Whether the visitor has given labels that it does not yet rest on."""
    labels = labels_for(analysis.problem, data).usable(analysis.problem)
    return len(labels) >= MIN_LABELS and not _among(labels, analysis.labels)


def labels_key(labels: pd.Series | None) -> Hashable:
    return None if labels is None else pd.util.hash_pandas_object(labels).to_numpy().tobytes()


def _is_small(problem: Problem, settings: Settings) -> bool:
    return settings.lam != "cv" and len(problem.X) * settings.n_restarts * settings.n_components <= QUICK_EFFORT


def _checked(fitted: Fitted, data: Data | None) -> Analysis | None:
    if isinstance(fitted, Analysis):  # opened from a file, or standing in for a fit whose check has halted
        checked: Analysis | None = fitted
    else:  # not quick: in a class, everyone's picture comes before anyone's verdict
        pace: Pace = "light" if _is_small(fitted.problem, fitted.settings) else "slow"
        checked = background(CHECKING, fitted.settings, partial(assessed, fitted), pace=pace, data=data).value
    if checked is not None:
        st.session_state["last checked"] = checked, data
    return checked


def _adapted(checked: Analysis, measure: Metric, labels: pd.Series, data: Data) -> Analysis | None:
    if _among(labels, checked.labels) and _among(checked.labels, labels):  # as it was saved
        return checked
    # Built-in data's own labels are no one's secret, and a class that reveals them can share the work.
    key, typed = (checked.settings, measure, labels_key(labels)), not _among(labels, checked.problem.test_labels())

    def work(progress: Progress) -> Analysis:
        return checked.without_labels().by(measure).with_labels(labels, progress)

    outcome = background("Correcting with your labels", key, work, pace="slow", data=data, private=typed)
    if (last := outcome.latest) is None or not outcome.stale:
        return last
    return last if (outcome.data, last.settings) == (data, checked.settings) and _among(last.labels, labels) else None


def _among(some: pd.Series | None, others: pd.Series | None) -> bool:
    if some is None or others is None:
        return False
    return some.astype(object).equals(others.reindex(some.index).astype(object))
