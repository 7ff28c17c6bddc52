"""The panels of the Compare page."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from edrcore.assess.metrics import LOSS_LABELS
from edrcore.assess.wording import ASSUMING, assumption
from edrcore.present.figures.compare import ranking_figure, sorted_weights_figure
from edrcore.present.figures.sweeps import sweep_figure
from edrcore.teaching.studies.compare import Comparison, loss_name
from edrcore.teaching.studies.engine.draws import OnFreshDraws
from edrcore.teaching.studies.engine.methods import label
from edrcore.teaching.studies.engine.study import Part, runs_at
from edrcore.teaching.studies.sweeps import SYMBOLS, Sweep
from edrcore.ui.charts import download_table, show_chart
from edrcore.ui.controls import linked_choice
from edrcore.ui.panels.verdict import show_verdict
from edrcore.ui.runtime.state import change_settings
from edrcore.ui.shell import link_to
from edrcore.ui.text import plain, show_notes

ADVISED = "advised"  # in the link: whichever model the advice names
SAME_RULE = f" {ASSUMING[0].lower()}{ASSUMING[1:]}"
LESSONS = {
    "k": "Fewer directions can give steadier weights, but can miss what matters. This is the paper's Figure 4.",
    "lam": "A higher price on uneven weights can keep more effective rows, but may settle on a less useful direction.",
    "n": "Weights cost effective rows, which can matter most when rows are scarce.",
}


def show_comparison(comparison: Comparison, complete: bool) -> None:
    scorer, what = comparison.scorer, loss_name(comparison.metric)
    # Fresh draws give a picture that firms up as they come in.
    is_ready = (complete or isinstance(scorer, OnFreshDraws)) and comparison.ranking["high"].notna().any()
    with st.container():
        show_verdict(comparison.results.report)
        if not scorer.can_rank:
            _cannot_rank()
        elif complete and not is_ready:
            st.info("These rows cannot rank the methods by this measure. Try another.")
        elif complete and (better := comparison.better()):
            st.markdown(f":material/lightbulb: {plain(better)} You can download its predictions below.")
    if scorer.can_rank and is_ready:
        show_chart(ranking_figure(comparison))
        st.caption(
            f"{comparison.scores.basis}, this is how each method changes the {what} of your unweighted model"
            f"{SAME_RULE * scorer.is_estimate}. Your models are in bold, and the advised one is shaded. A line is a "
            "90% interval, and one that crosses zero is no clear difference. Among so many methods, one or two may "
            "look clear by luck. JP uses the projection alone, IW is importance weighting on all features, and plain "
            "boosting is scikit-learn's, with no weights."
        )
    show_notes(comparison.notes)
    if complete:
        if is_ready:
            with st.expander("The numbers", expanded=not scorer.can_rank):
                _show_numbers(comparison)
        _show_method(comparison)


def show_sweep(sweep: Sweep, parts: Sequence[Part], complete: bool) -> None:
    scorer, swept, results = sweep.scorer, sweep.swept, sweep.results(parts)
    with st.container():
        if not scorer.can_rank:
            _cannot_rank()
        elif complete:
            conclusion, better = sweep.conclusion(parts, sweep.reweighted)
            papers = sweep.conclusion(parts, "jp")[0] * (sweep.reweighted != "jp")
            st.info(f"**{conclusion}** {papers}", icon=":material/lightbulb:")
            if better is not None and swept != "n":
                change = {"n_components" if swept == "k" else "lam": better}
                st.button(f"Use {SYMBOLS[swept]} = {better:g}", on_click=change_settings, kwargs=change)
    if not results.table.empty:
        show_chart(sweep_figure(results.table, swept, sweep.k, sweep.baseline, errors=scorer.can_rank))
        reading = (
            f" {scorer.scores(runs_at(0, parts)).basis}{f', these errors hold only{SAME_RULE}' * scorer.is_estimate}"
            f'. A bar is the 90% interval for the difference from "{label(sweep.baseline, sweep.k)}", so one that does '
            "not reach that model's line is a clear difference."
        )
        st.caption(LESSONS[swept] + reading * scorer.can_rank)
        if complete and scorer.can_rank:
            download_table("Download the sweep (CSV)", lambda: results.table, f"sweep-{swept}")
    show_notes(results.notes)


def _cannot_rank() -> None:
    st.info("These data cannot rank the methods without test labels, so only their effective sample sizes are shown.")
    link_to("predictions", "Label some test rows, and the methods can be ranked", ":material/arrow_forward:")


def _show_numbers(comparison: Comparison) -> None:
    scorer, table = comparison.scorer, comparison.ranking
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
    if not scorer.can_rank:
        table = comparison.effective_sizes.to_frame("ess")
        st.markdown("How many training rows each method's weights are worth. That does not say which predicts best.")
    elif scorer.is_estimate:
        st.markdown(f"{assumption(comparison.results.report.assessment)}, these are the errors to expect.")
    table = table.rename(index=comparison.label).rename_axis("Method").reset_index()
    if comparison.metric == "zero_one":
        table = table.round(12)  # or an exact tie shows as 1e-17
    st.dataframe(table, column_config=columns, hide_index=True, height="content", width="content")
    download_table("Download the numbers (CSV)", lambda: table, "methods")


def _show_method(comparison: Comparison) -> None:
    """One method's predictions to download, with its coefficients and weights beside the unweighted ones."""
    st.subheader("Look at one method", anchor=False)
    names = {ADVISED: "The advised model"} | {name: comparison.label(name) for name in comparison.downloadable}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = linked_choice("method", "Method", list(names), ADVISED, st.selectbox, format_func=names.get, width=320)
        method = comparison.advised if picked == ADVISED else picked
        text = f"Download predictions: {comparison.label(method)}"
        download_table(text, lambda: comparison.predictions(method), f"predictions_{method}")
    shown = list(dict.fromkeys((method, comparison.baseline)))
    left, right = st.columns(2)
    with left:
        _show_coefficients(comparison, shown)
    with right:
        st.markdown("**Weights**: a flat line keeps every row; a spike rests on a few")
        show_chart(sorted_weights_figure(comparison, shown))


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
