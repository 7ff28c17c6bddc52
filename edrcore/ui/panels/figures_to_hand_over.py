"""The figures that people hand over: a mean and a total, or whom to flag."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.decision import Chances, Decision
from edrcore.assess.estimates import Interval
from edrcore.assess.means import default_event
from edrcore.assess.rounding import rounded, span
from edrcore.assess.wording import assumption
from edrcore.present.figures.change import calibration_figure
from edrcore.results import as_written
from edrcore.tables.names import counted
from edrcore.ui.charts import show_chart
from edrcore.ui.runtime.state import change_settings
from edrcore.ui.shell import link_to
from edrcore.ui.text import plain

WAYS = {"threshold": "By hand", "sensitivity": "To catch a share", "costs": "By costs"}


def show_totals(analysis: Analysis) -> None:
    report, target = analysis.report, analysis.problem.target
    figures: list[Any] = [report.mean, report.total, report.training_mean]
    is_number = isinstance(report.mean, Interval)
    means, totals, plains = ({target: each} if is_number else each for each in figures)
    mean, total = ("Mean", "Total") if is_number else ("Share", "Count")
    names = [target] if is_number else as_written(pd.Series(list(means)), analysis.problem).astype(str)
    rows = [
        (name, span(means[key]), rounded(plains[key], means[key]), span(totals[key]))
        for name, key in zip(names, means, strict=True)
    ]
    headings = ["Target" if is_number else "Class", f"{mean} in the test rows", f"{mean} in training", total]
    st.dataframe(pd.DataFrame(rows, columns=headings), hide_index=True)
    if report.n_labels == len(analysis.problem.X_test):
        st.caption("Every test row has a label, so these figures are exact.")
    else:
        basis = f"Going by {counted(report.n_labels, 'label')}" if report.n_labels else assumption(report.assessment)
        st.caption(
            f"{basis}, these ranges should hold the real figures. Each estimate corrects the predictions by the "
            "model's residuals on similar rows, so it need not equal what the download adds up to."
        )
    link_to("changes", "See it by segment", ":material/waterfall_chart:", view="segments")


def show_decision(analysis: Analysis) -> None:
    """Nothing chosen here changes the predictions until its button is pressed."""
    assessment, flag = analysis.report.assessment, analysis.report.assessment.flag
    names = as_written(pd.Series(analysis.target.classes), analysis.problem).astype(str).tolist()
    usual = default_event(assessment) if flag is None else flag[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at = st.selectbox("Class to flag", range(len(names)), usual, names.__getitem__, width=160)
        way = st.selectbox("Set the threshold", WAYS, format_func=WAYS.__getitem__, width=160)
        chances = Chances(assessment, analysis.report.advised, at)
        decision = _decision(chances, way, 0.5 if flag is None else flag[1])
    st.markdown(plain(decision))
    chosen = {"threshold": decision.threshold, "flagged_class": at}
    with st.container(horizontal=True, vertical_alignment="center"):
        if flag is not None and flag[0] == at and np.isclose(flag[1], decision.threshold, rtol=1e-9):
            st.markdown(":material/check: The predictions and their downloads follow this threshold.", width="content")
        elif st.button("Use this threshold", key="use threshold", type="primary"):
            change_settings(**chosen)
            st.rerun()  # the whole page, and not only its tabs
        if flag is not None and st.button("Use none", key="no threshold"):
            change_settings(**dict.fromkeys(chosen))
            st.rerun()
    show_chart(calibration_figure(chances.calibration(), decision.threshold), "calibration")
    st.caption("On the dashed line, the chances can be taken at face value in the test rows. The bars are 90% ranges.")


def _decision(chances: Chances, way: str, threshold: float) -> Decision:
    if way == "costs":
        cost = partial(st.number_input, min_value=0.001, step=1.0, format="%g", width=95)
        return chances.decision(costs=(cost("Missed case", value=5.0), cost("False alarm", value=1.0)))
    if way == "sensitivity":
        return chances.decision(sensitivity=st.number_input("Share to catch", 0.0, 1.0, 0.8, 0.05, width=160))
    return chances.decision(st.number_input("Threshold", 0.0, 1.0, threshold, 0.05, width=160))
