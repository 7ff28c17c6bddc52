"""The panels of the Compare page."""

from functools import partial

import streamlit as st

from edrcore.data.problem import Problem
from edrcore.evaluation.metrics import LABELS, Metric
from edrcore.export.spreadsheet import safe_csv
from edrcore.export.tables import for_test_rows
from edrcore.figures.compare import ranking_figure, sorted_weights_figure
from edrcore.studies.compare import Comparison
from edrcore.studies.engine.methods import BASELINE
from edrcore.studies.recommendation import caveat, recommend
from edrcore.ui.charts import show_chart


def show_choice(comparison: Comparison, metric: Metric, complete: bool) -> str:
    """The recommendation above the ranked chart. Returns the recommended method."""
    advice = recommend(comparison, metric)
    if advice is None:
        few = "These test rows cannot rank the methods by this measure. Try another."
        st.info(few if complete else "First results. The advice comes with the second repeat.")
    else:
        sure = complete and not comparison.estimated and advice.method != BASELINE
        lead = "" if complete else "So far: "
        (st.success if sure else st.info)(f"{lead}**{advice.sentence}**", icon=":material/lightbulb:")
    if doubt := caveat(comparison):
        st.markdown(f":{'red' if doubt.warning else 'orange'}-badge[Estimate] {doubt.text}")
    if comparison.boards[metric].methods:
        show_chart(ranking_figure(comparison, metric, advice.method if advice else None), key="ranking")
    st.caption(
        f"{LABELS[metric]} over {comparison.basis} Lines are 95% intervals: one that crosses zero is no clear "
        "difference. Among a dozen methods, one may look clear by luck. Our default is the Fit page's automatic model, "
        "JP uses the projection alone, and IW is importance weighting on all features."
    )
    return BASELINE if advice is None else advice.method


def show_numbers(comparison: Comparison, metric: Metric) -> None:
    ranking = comparison.ranking(metric)
    number = partial(st.column_config.NumberColumn, format="%.3g")
    columns = {
        "loss": number(f"{LABELS[metric]}{', estimated' * comparison.estimated}", format="%.4g"),
        "loss_sd": number("Spread", help="Standard deviation over the repeats."),
        "difference": number("Difference", help="From no weighting, on the same rows. Below 0 is better."),
        "low": number("95%: from"),
        "high": number("95%: to"),
        "ess": number("Effective sample size", format="%.0f", help="How many equal rows the weighted ones are worth."),
        "seconds": number("Seconds", format="%.2f", help="For one fit. Our default and JP share one search."),
    }
    table = ranking[list(columns)].rename(index=comparison.label).rename_axis("Method")
    if metric == "zero_one":
        table = table.round(12)  # or an exact tie shows as 1e-17
    st.subheader("The numbers", anchor=False)
    st.dataframe(table, column_config={"_index": st.column_config.Column(width=210), **columns}, height="content")


def show_models(comparison: Comparison, problem: Problem, recommended: str) -> None:
    """One method's coefficients and weights beside the unweighted ones, and its predictions to download."""
    if (fitted := comparison.fitted) is None or recommended not in fitted.models:
        return
    st.subheader("Look at one method", anchor=False)
    methods = list(fitted.models)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox("Method", methods, methods.index(recommended), format_func=comparison.label, width=320)
        st.download_button(
            "Download its predictions",
            lambda: safe_csv(
                for_test_rows(
                    fitted.coding.target.table(fitted.models[method].predict(fitted.coding.rows(problem.X_test))),
                    problem,
                )
            ),
            f"predictions_{method}.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    shown = list(dict.fromkeys(name for name in (method, BASELINE) if name in methods))
    left, right = st.columns(2)
    with left:
        unit = "the target" if problem.task == "regression" else "the log-odds"
        st.markdown(f"**Coefficients**: the change in {unit} for one unit of each column")
        coefficients = fitted.coefficients()[shown].rename(columns=comparison.label)
        formats = dict.fromkeys(coefficients.columns, st.column_config.NumberColumn(format="%.4g"))
        st.dataframe(coefficients, column_config=formats, height=min(360, 38 + 35 * len(coefficients)))
    with right:
        st.markdown("**Weights**: a flat line keeps every row; a spike rests on a few")
        show_chart(sorted_weights_figure(comparison, fitted.weights[shown]), key="weights")
