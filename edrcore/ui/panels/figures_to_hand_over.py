"""The figures that people hand over: a mean and a total, or whom to flag."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.decision import Chances
from edrcore.assess.estimates import Interval
from edrcore.assess.rounding import rounded, span
from edrcore.assess.wording import assumption
from edrcore.present.figures.change import calibration_figure
from edrcore.results import as_written
from edrcore.ui.charts import show_chart
from edrcore.ui.controls import bound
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
    st.subheader(f"The {mean.lower()} and the {total.lower()}", anchor="totals")
    names = [target] if is_number else as_written(pd.Series(list(means)), analysis.problem).astype(str)
    rows = [
        (name, span(means[key]), rounded(plains[key], means[key]), span(totals[key]))
        for name, key in zip(names, means, strict=True)
    ]
    st.dataframe(pd.DataFrame(rows, columns=["", f"{mean} in the test rows", "In training", total]), hide_index=True)
    basis = f"Going by {report.n_labels:,} labels" if report.n_labels else assumption(report.assessment)
    st.caption(f"{basis}. It is the mean prediction, corrected by the model's residuals on similar rows.")
    link_to("changes", "See it by segment", ":material/waterfall_chart:")


def show_decision(analysis: Analysis) -> None:
    report, classes, flag = analysis.report, np.asarray(analysis.target.classes), analysis.report.assessment.flag
    chances = Chances.of(report.assessment, report.advised, None if flag is None else classes[flag[0]])
    st.subheader("Choose a threshold", anchor="threshold")
    names = as_written(pd.Series(classes), analysis.problem).astype(str).tolist()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options: dict[str, Any] = {"options": range(len(names)), "format_func": names.__getitem__, "width": 160}
        bound(
            st.selectbox,
            "Class to flag",
            "flagged",
            chances.at,
            lambda at: change_settings(flagged_class=at, threshold=analysis.settings.threshold or 0.5),
            **options,
        )
        way = st.segmented_control(
            "Way", WAYS, default="threshold", format_func=WAYS.__getitem__, required=True, key="way to flag"
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        share: dict[str, Any] = {"min_value": 0.0, "max_value": 1.0, "step": 0.01, "width": 170}
        if way == "costs":
            costs = tuple(
                st.number_input(f"Cost of a {what}", 0.001, None, usual, 1.0, "%g", width=170)
                for what, usual in (("missed case", 5.0), ("false alarm", 1.0))
            )
            decision = chances.decision(None, None, (costs[0], costs[1]))
        elif way == "sensitivity":
            decision = chances.decision(None, st.number_input("Share to catch", value=0.8, **share), None)
        else:
            decision = chances.decision(
                st.number_input("Threshold", value=0.5 if flag is None else flag[1], **share), None, None
            )
        chosen = {"threshold": decision.threshold, "flagged_class": chances.at}
        in_use = flag is not None and np.isclose(flag[1], decision.threshold, rtol=1e-9)
        st.button(
            "In use" if in_use else "Use this threshold",
            key="use threshold",
            on_click=change_settings,
            kwargs=chosen,
            disabled=bool(in_use),
            type="primary",
        )
        if flag is not None:
            st.button("Use none", key="no threshold", on_click=change_settings, kwargs=dict.fromkeys(chosen))
    follows = (
        "The predictions and their downloads follow it."
        if in_use
        else "The predictions do not follow it until you use it."
    )
    st.markdown(f"{plain(decision)} {follows}")
    show_chart(calibration_figure(chances.calibration(), decision.threshold), "calibration")
    st.caption("On the dashed line, the chances can be taken at face value in the test rows. The bars are 90% ranges.")
