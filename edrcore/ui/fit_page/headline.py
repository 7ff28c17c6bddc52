"""The Fit page's first screen: three numbers, the rows along the projection, and its loadings."""

from itertools import combinations

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.metrics import better_is
from edrcore.assess.report import Report
from edrcore.assess.rounding import about, ends
from edrcore.methods.variants import ADAPTED, REWEIGHTED, UNWEIGHTED
from edrcore.present.figures.loadings import loadings_caption, loadings_figure
from edrcore.present.figures.projection import projection_caption, projection_figure
from edrcore.results import Fitted
from edrcore.tables.names import counted
from edrcore.ui.charts import show_chart_of
from edrcore.ui.controls import linked_choice
from edrcore.ui.panels.analysis import measure_choice
from edrcore.ui.text import plain

MAX_AXES = 10  # directions that the picture offers


def show_numbers(fitted: Fitted, report: Report | None) -> None:
    problem = fitted.problem
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        measure_choice(problem.task, width=180)
        _beside_baseline(*_error(report))
        _beside_baseline(
            "Effective sample size",
            f"{fitted.estimator.ess_:,.0f} of {len(problem.X):,}",
            f"Without the projection: {fitted.core.ess_all_features:,.0f}",
            "How many equally weighted rows the weighted training rows are worth. The baseline uses all features.",
        )
        _beside_baseline(
            "Out of support",
            "…" if report is None else f"{report.shift.n_unsupported:,} of {len(problem.X_test):,}",
            "Test rows",
            "Their predictions are extrapolated beyond the training rows. The Predictions page marks them.",
        )


def _error(report: Report | None) -> tuple[str, str, str, str]:
    """The label, value, baseline and help for the error of the model to download."""
    if report is None:
        return "Error to expect", "…", "Checking", "It is worked out from held-out rows."
    shown = {name: loss.shown(report.metric) for name, loss in report.losses.items()}
    what, better = "AUC" if report.metric == "auc" else "Error", f"{better_is(report.metric).capitalize()} is better."
    if report.n_labels:
        label, text = (
            f"{what}, by {counted(report.n_labels, 'label')}",
            f"{better} No label scores a model that it helped to fit.",
        )
    else:
        label, text = f"{what} to expect", f"{better} It is estimated without test labels."
    if not report.can_rank:
        return label, ends(shown[report.advised]), "Or worse", text
    other = next(name for name in (UNWEIGHTED, REWEIGHTED) if name != report.advised)
    if report.labels is not None and report.advised == ADAPTED:
        other = report.labels.adapted_from
    value, baseline = about(shown[report.advised]), about(shown[other])
    return (
        label,
        f"{value} {report.advised}",
        f"{other.capitalize()}: {'the same' if value == baseline else baseline}",
        text,
    )


def _beside_baseline(label: str, value: str, baseline: str, text: str) -> None:
    st.metric(label, value, baseline, delta_color="off", delta_arrow="off", help=text, width="content")


def show_pictures(fitted: Fitted, analysis: Analysis | None) -> None:
    rows, loadings = st.columns([5, 2])
    with rows:
        _projection(analysis or fitted, fitted.settings.n_components)
    with loadings:
        show_chart_of(loadings_figure, fitted)
        st.caption(loadings_caption(fitted))


@st.fragment
def _projection(result: Fitted, k: int) -> None:
    picture, directions = st.container(), (0, 1)
    if k > 2:
        pairs = {f"{a + 1}-{b + 1}": (a, b) for a, b in combinations(range(min(k, MAX_AXES)), 2)}
        options = {"format_func": lambda pair: f"Directions {pair.replace('-', ' and ')}", "width": 210}
        directions = pairs[linked_choice("axes", "Axes", list(pairs), "1-2", st.selectbox, **options)]
    with picture:
        show_chart_of(projection_figure, result, directions)
    st.caption(plain(projection_caption(result)))
