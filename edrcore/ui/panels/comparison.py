"""The panels of the Compare page."""

from functools import partial
from typing import Literal

import pandas as pd
import streamlit as st

from edrcore.assess.metrics import LOSS_LABELS, in_sentence
from edrcore.assess.wording import ASSUMING, assumption
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.figures.compare import ranking_figure, sorted_weights_figure
from edrcore.present.figures.sweeps import sweep_figure
from edrcore.teaching.studies.compare import Comparison
from edrcore.teaching.studies.engine.scorers import OnFreshDraws, Scorer
from edrcore.teaching.studies.sweeps import Sweep, Swept
from edrcore.ui.charts import show_chart
from edrcore.ui.controls import linked_choice
from edrcore.ui.panels.verdict import show_verdict
from edrcore.ui.shell import link_to
from edrcore.ui.text import plain, show_notes

ADVISED = "advised"  # in the link: whichever model the advice names


def show_comparison(comparison: Comparison) -> None:
    scorer = comparison.scorer
    # Fresh draws give a picture that firms up as they come in.
    is_ready = (comparison.complete or isinstance(scorer, OnFreshDraws)) and comparison.ranking["high"].notna().any()
    with st.container():
        show_verdict(scorer.results.report)
        if not scorer.can_rank:
            st.info("These data cannot rank the methods without test labels.")
            link_to("predictions", "Label some test rows, and the methods can be ranked", ":material/arrow_forward:")
        elif comparison.complete and not is_ready:
            st.info("These rows cannot rank the methods by this measure. Try another.")
        elif comparison.complete and (better := comparison.better()):
            st.markdown(f":material/lightbulb: {plain(better)} You can download its predictions below.")
    if scorer.can_rank and is_ready:
        show_chart(ranking_figure(comparison, comparison.advised), key="ranking")
        st.markdown(_reading(comparison))
    show_notes(comparison.notes)
    if comparison.complete:
        if is_ready:
            _show_numbers(comparison)
        _show_method(comparison)


def show_sweep(scorer: Scorer, result: Sweep, swept: Swept, lesson: str, complete: bool) -> None:
    if not scorer.can_rank:
        st.warning("These data cannot rank the methods without labels, so no errors are drawn.", icon=":material/help:")
    if not result.table.empty:
        k = "K" if swept == "k" else scorer.results.settings.n_components
        st.markdown(lesson)
        if scorer.can_rank:
            basis = result.basis + f", these errors hold only {ASSUMING[0].lower()}{ASSUMING[1:]}" * scorer.is_estimate
            st.markdown(
                f"{basis}. A bar is the 90% interval for the difference from the grey line, so one that does not "
                "reach that line is a clear difference. Every model here is linear."
            )
        show_chart(sweep_figure(result, swept, scorer.results.report.metric, k, errors=scorer.can_rank), key="sweep")
    elif complete and not result.notes:
        st.info("These rows cannot score the methods by this measure. Try another.")
    show_notes(result.notes)


def _reading(comparison: Comparison) -> str:
    scorer, what = comparison.scorer, "1 − AUC" if comparison.metric == "auc" else in_sentence(comparison.metric)
    assuming = f" {ASSUMING[0].lower()}{ASSUMING[1:]}" * scorer.is_estimate
    return (
        f"{comparison.basis}, this is how each method changes the {what} of your unweighted "
        f"model{assuming}. Your models are in bold, and the advised one is shaded. A line is "
        "a 90% interval, and one that crosses zero is no clear difference. Among so many methods, one or two may look "
        "clear by luck. JP uses the projection alone, IW is importance weighting on all features, and plain boosting "
        "is scikit-learn's, with no weights."
    )


def _show_numbers(comparison: Comparison) -> None:
    scorer = comparison.scorer
    number = partial(st.column_config.NumberColumn, format="%.3g")
    columns = {
        "loss": number(f"{LOSS_LABELS[comparison.metric]}{', estimated' * scorer.is_estimate}", format="%.4g"),
        "loss_low": number("90%: from"),
        "loss_high": number("90%: to"),
        "difference": number("Difference", help="From your unweighted model, on the same rows. Below 0 is better."),
        "low": number("Difference: from"),
        "high": number("Difference: to"),
        "ess": number("Effective sample size", format="%.0f", help="How many equal rows the weighted ones are worth."),
    }
    st.subheader("The numbers", anchor=False)
    table = comparison.ranking
    if not scorer.can_rank:
        table, columns = comparison.effective_sizes().to_frame(), {"ess": columns["ess"]}
        st.markdown("How many training rows each method's weights are worth. That does not say which predicts best.")
    elif scorer.is_estimate:
        st.markdown(f"{assumption(scorer.results.report.assessment)}, these are the errors to expect on the test rows.")
    else:
        st.markdown(f"{comparison.basis}.")
    table = table[list(columns)].rename(index=comparison.label).rename_axis("Method")
    if comparison.metric == "zero_one":
        table = table.round(12)  # or an exact tie shows as 1e-17
    width: Literal["stretch", "content"] = "stretch" if scorer.can_rank else "content"
    layout = {"Method": st.column_config.Column(width=210), **columns}
    st.dataframe(table.reset_index(), column_config=layout, hide_index=True, height="content", width=width)


def _show_method(comparison: Comparison) -> None:
    """One method's predictions to download, with its coefficients and weights beside the unweighted ones."""
    st.subheader("Look at one method", anchor=False)
    names = {ADVISED: "The advised model"} | {name: comparison.label(name) for name in comparison.downloadable}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = linked_choice("method", "Method", list(names), ADVISED, st.selectbox, format_func=names.get, width=320)
        method = comparison.advised if picked == ADVISED else picked
        st.download_button(
            f"Download predictions: {comparison.label(method)}",
            lambda: safe_csv(comparison.predictions(method)),
            f"predictions_{method}.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    shown = list(dict.fromkeys((method, comparison.baseline)))
    left, right = st.columns(2)
    with left:
        _show_coefficients(comparison, shown)
    with right:
        st.markdown("**Weights**: a flat line keeps every row; a spike rests on a few")
        show_chart(sorted_weights_figure(comparison, shown), key="weights")


def _show_coefficients(comparison: Comparison, methods: list[str]) -> None:
    found = {comparison.label(name): comparison.coefficients(name) for name in methods}
    if next(iter(found.values())) is None:
        st.markdown("**Coefficients**: this model has none to show. Pick a linear method to see its own.")
        return
    unit = "the target" if comparison.results.problem.task == "regression" else "the log-odds"
    st.markdown(f"**Coefficients**: the change in {unit} for one unit of each column")
    table = pd.DataFrame({name: column for name, column in found.items() if column is not None})
    formats = dict.fromkeys(table.columns, st.column_config.NumberColumn(format="%.4g"))
    st.dataframe(table, column_config=formats, height=min(360, 38 + 35 * len(table)))
