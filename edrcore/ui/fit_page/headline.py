"""The Fit page's first screen: three numbers, the rows along the projection, and its loadings."""

from itertools import combinations

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.answer import Answer
from edrcore.assess.report import Report
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.present.figures.errors import either_model, undecided
from edrcore.present.figures.loadings import loadings_caption, loadings_figure
from edrcore.present.figures.projection import projection_caption, projection_figure
from edrcore.tables.names import number
from edrcore.ui.charts import show_chart_of
from edrcore.ui.controls import linked_choice
from edrcore.ui.panels.answer import current_measure, measure_choice
from edrcore.ui.text import plain

MAX_AXES = 10  # directions that the picture offers


def show_numbers(analysis: Analysis, report: Report | None) -> None:
    problem = analysis.problem
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        measure_choice(problem.task, width=180)
        _beside_baseline(*_error(analysis, report))
        _beside_baseline(
            "Effective sample size",
            f"{analysis.estimator.ess_:,.0f} of {len(problem.X):,}",
            f"Without the projection: {_ess_on_all_features(analysis):,.0f}",
            "How many equally weighted rows the weighted training rows are worth. The baseline uses all features.",
        )
        _beside_baseline(
            "Out of support",
            "…" if report is None else f"{report.shift.n_unsupported:,} of {len(problem.X_test):,}",
            "Test rows",
            "Their predictions rest on values that training cannot vouch for. The Predictions page marks them.",
        )


def _ess_on_all_features(analysis: Analysis) -> float:
    """A large table's weights are for a sample of its rows."""
    return effective_sample_size(analysis.full_weights) * len(analysis.problem.X) / len(analysis.full_weights)


def _error(analysis: Analysis, report: Report | None) -> tuple[str, str, str, str]:
    """The label, value, baseline and help for the error of the model to download."""
    if report is not None and (found := report.labels) is not None:
        return (
            f"Error, on your {found.n_labels:,} labels",
            f"{number(found.after.estimate)} adapted",
            f"Before the correction: {number(found.before.estimate)}",
            "Lower is better. Each label scores a correction that was fitted without it.",
        )
    use, other = (UNWEIGHTED, REWEIGHTED) if report and report.use == UNWEIGHTED else (REWEIGHTED, UNWEIGHTED)
    if score := analysis.score(current_measure(analysis.problem.task)):
        label, errors = "Real error, by test labels", {REWEIGHTED: score.final, UNWEIGHTED: score.unweighted}
        text = "Lower is better. Neither the fit nor the verdict saw these labels."
    else:
        label, text = "Error, if the rule is unchanged", "Lower is better. It is estimated without test labels."
        if report is None:
            return label, "…", "Checking", text
        if undecided(report):
            return label, " to ".join(map(number, either_model(report))), "Or more, for either model", text
        errors = {REWEIGHTED: report.test_loss.estimate, UNWEIGHTED: report.unweighted_loss.estimate}
    return label, f"{number(errors[use])} {use}", f"{other.capitalize()}: {number(errors[other])}", text


def _beside_baseline(label: str, value: str, baseline: str, text: str) -> None:
    st.metric(label, value, baseline, delta_color="off", delta_arrow="off", help=text, width="content")


def show_pictures(analysis: Analysis, answer: Answer | None) -> None:
    rows, loadings = st.columns([5, 2])
    with rows:
        _projection(answer or analysis, analysis.settings.n_components)
    with loadings:
        show_chart_of(loadings_figure, analysis)
        st.caption(loadings_caption(analysis))


@st.fragment
def _projection(result: Analysis | Answer, k: int) -> None:
    picture, directions = st.container(), (0, 1)
    if k > 2:
        pairs = {f"{a + 1}-{b + 1}": (a, b) for a, b in combinations(range(min(k, MAX_AXES)), 2)}
        options = {"format_func": lambda pair: f"Directions {pair.replace('-', ' and ')}", "width": 210}
        directions = pairs[linked_choice("axes", "Axes", list(pairs), "1-2", st.selectbox, **options)]
    with picture:
        show_chart_of(projection_figure, result, directions)
    st.caption(plain(projection_caption(result)))
