"""The answer that every page shows: the fit's, in the visitor's measure, and adapted to the visitor's labels."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.answer import Answer, answer_for, with_labels
from edrcore.evaluation.metrics import LABELS, Metric
from edrcore.labels.adaptation import MIN_LABELS
from edrcore.tables.problem import Task
from edrcore.ui.controls import bound
from edrcore.ui.labelling.store import labels_for
from edrcore.ui.runtime.links import MEASURES
from edrcore.ui.runtime.state import Data, change_measure, current_data, current_problem, visit
from edrcore.ui.runtime.waiting import background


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


def current_answer(analysis: Analysis, data: Data | None = None) -> Answer | None:
    """The answer for a fit of `data`, or else of the current data. Its progress is shown here.

    While new labels are being taken in, it is the answer without them: `answer.labels` has those that it rests on.
    """
    data, measure = data or current_data(), current_measure(analysis.problem.task)
    with st.container():  # one place, whichever steps are under way
        # Not quick: in a class, everyone's picture comes before anyone's verdict.
        work = partial(answer_for, analysis)
        answer = background("Checking the fit", (Answer, analysis.settings), work, quick=False, data=data).value
        if answer is None:
            return None
        answer, labels = _by(answer, measure), labels_for(analysis.problem, data).usable(analysis.problem)
        adapted = _adapted(answer, labels, data) if len(labels) >= MIN_LABELS else None
    return answer if adapted is None else _by(adapted, measure)


def _adapted(answer: Answer, labels: pd.Series, data: Data) -> Answer | None:
    settings, use, known = answer.analysis.settings, answer.report.use, answer.analysis.problem.y_test
    key = settings, use, pd.util.hash_pandas_object(labels).to_numpy().tobytes()
    # Built-in data's own labels are no one's secret, and a class that reveals them can share the work.
    typed = known is None or not _among(labels, known.reset_index(drop=True))
    work = partial(with_labels, answer, labels)
    outcome = background("Correcting with your labels", key, work, quick=False, data=data, private=typed)
    last = outcome.latest
    if last is None or last.labels is None or not outcome.stale:
        return last
    same_fit = (outcome.data, last.analysis.settings) == (data, settings)
    return last if same_fit and _among(last.labels, labels) else None


def _among(some: pd.Series, others: pd.Series) -> bool:
    return some.astype(object).equals(others.reindex(some.index).astype(object))


def _by(answer: Answer, measure: Metric) -> Answer:
    """One object from run to run, so that what a page builds from it can be kept."""
    if answer.report.metric == measure:
        return answer
    name = f"answer by measure {answer.labels is None}"
    kept = st.session_state.get(name)
    if kept is None or kept[0] is not answer or kept[1].report.metric != measure:
        kept = st.session_state[name] = answer, answer.by(measure)
    return kept[1]
