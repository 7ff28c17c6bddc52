"""The panels of the Compare page."""

from functools import partial
from typing import Literal

import pandas as pd
import streamlit as st

from edrcore.assess.wording import ASSUMING
from edrcore.evaluation.metrics import LABELS, in_sentence
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.export.tables import for_test_rows, predictions_table
from edrcore.present.figures.compare import ranking_figure, sorted_weights_figure
from edrcore.present.figures.sweeps import sweep_figure
from edrcore.teaching.studies.compare import Comparison
from edrcore.teaching.studies.engine.bench import Bench
from edrcore.teaching.studies.recommendation import Recommendation, recommend
from edrcore.teaching.studies.sweeps import Sweep, Swept
from edrcore.ui.charts import show_chart
from edrcore.ui.controls import linked_choice
from edrcore.ui.shell import link_to
from edrcore.ui.text import plain, show_notes

ADVISED = "advised"  # in the link: whichever model the advice names
ALERTS = {
    "gain": partial(st.success, icon=":material/check_circle:"),
    "neutral": partial(st.info, icon=":material/balance:"),
    "doubt": partial(st.warning, icon=":material/help:"),
}


def show_comparison(comparison: Comparison) -> None:
    advice = recommend(comparison)
    with st.container():
        _show_advice(comparison, advice)
    if comparison.bench.can_rank and (advice is not None or _has_early_results(comparison)):
        show_chart(ranking_figure(comparison, advice.method if advice else None), key="ranking")
        st.markdown(_reading(comparison))
    show_notes(comparison.notes)
    if comparison.complete:
        if advice is not None:
            _show_numbers(comparison)
        _show_method(comparison, comparison.baseline if advice is None else advice.method)


def show_sweep(bench: Bench, result: Sweep, swept: Swept, lesson: str, complete: bool) -> None:
    report = bench.answer.report
    if not bench.can_rank:
        ALERTS["doubt"](f"**{report.headline}.** So no errors are drawn. {plain(report.expectation)}")
    if not result.table.empty:
        k = "K" if swept == "k" else bench.training.recipe.search.n_components
        st.markdown(lesson)
        if bench.can_rank:
            basis = result.basis
            if bench.scoring == "estimate":
                basis += f", these errors hold only {ASSUMING[0].lower()}{ASSUMING[1:]}"
            st.markdown(
                f"{basis}. A bar is the 90% interval for the difference from the grey line, so one that does not "
                "reach that line is a clear difference. Every model here is linear."
            )
        show_chart(sweep_figure(result, swept, report.metric, k, errors=bench.can_rank), key="sweep")
    elif complete and not result.notes:
        st.info("These rows cannot score the methods by this measure. Try another.")
    show_notes(result.notes)


def _has_early_results(comparison: Comparison) -> bool:
    """Fresh draws give a picture that firms up as they come in."""
    return comparison.bench.scoring == "draws" and bool(comparison.ranking["high"].notna().any())


def _show_advice(comparison: Comparison, advice: Recommendation | None) -> None:
    if advice is None:
        few = "These rows cannot rank the methods by this measure. Try another."
        st.info(few if comparison.complete else "The advice comes when every method has been fitted and scored.")
        return
    ALERTS[advice.tone](f"**{advice.headline}.** {plain(' '.join(advice.reasons))}")
    if advice.better is not None:
        st.markdown(f":material/lightbulb: {plain(advice.about_better)}")
    if not comparison.bench.can_rank:
        link_to("predictions", "Label some test rows, and the methods can be ranked", ":material/arrow_forward:")


def _reading(comparison: Comparison) -> str:
    bench, what = comparison.bench, in_sentence(comparison.metric)
    assuming = f" {ASSUMING[0].lower()}{ASSUMING[1:]}" * (bench.scoring == "estimate")
    return (
        f"{bench.basis(comparison.errors)}, this is how each method changes the {what} of your unweighted "
        f"model{assuming}. Your models are in bold{', and the advised one is shaded' * comparison.complete}. A line is "
        "a 90% interval, and one that crosses zero is no clear difference. Among so many methods, one or two may look "
        "clear by luck. JP uses the projection alone, IW is importance weighting on all features, and plain boosting "
        "is scikit-learn's, with no weights."
    )


def _show_numbers(comparison: Comparison) -> None:
    bench = comparison.bench
    number = partial(st.column_config.NumberColumn, format="%.3g")
    columns = {
        "loss": number(f"{LABELS[comparison.metric]}{', estimated' * (bench.scoring == 'estimate')}", format="%.4g"),
        "loss_low": number("90%: from"),
        "loss_high": number("90%: to"),
        "difference": number("Difference", help="From your unweighted model, on the same rows. Below 0 is better."),
        "low": number("Difference: from"),
        "high": number("Difference: to"),
        "ess": number("Effective sample size", format="%.0f", help="How many equal rows the weighted ones are worth."),
    }
    st.subheader("The numbers", anchor=False)
    table = comparison.ranking
    if not bench.can_rank:
        table, columns = comparison.effective_sizes().to_frame(), {"ess": columns["ess"]}
        st.markdown("How many training rows each method's weights are worth. That does not say which predicts best.")
    elif bench.scoring == "estimate":
        st.markdown(f"{ASSUMING}, these are the errors to expect on the test rows.")
    else:
        st.markdown(f"{bench.basis(comparison.errors)}.")
    table = table[list(columns)].rename(index=comparison.label).rename_axis("Method")
    if comparison.metric == "zero_one":
        table = table.round(12)  # or an exact tie shows as 1e-17
    width: Literal["stretch", "content"] = "stretch" if bench.can_rank else "content"
    layout = {"Method": st.column_config.Column(width=210), **columns}
    st.dataframe(table.reset_index(), column_config=layout, hide_index=True, height="content", width=width)


def _show_method(comparison: Comparison, advised: str) -> None:
    """One method's predictions to download, with its coefficients and weights beside the unweighted ones."""
    st.subheader("Look at one method", anchor=False)
    names = {ADVISED: "The advised model"} | {name: comparison.label(name) for name in comparison.downloadable}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = linked_choice("method", "Method", list(names), ADVISED, st.selectbox, format_func=names.get, width=320)
        method = advised if picked == ADVISED else picked
        st.download_button(
            f"Download predictions: {comparison.label(method)}",
            partial(predictions_file, comparison, method),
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


def predictions_file(comparison: Comparison, method: str) -> bytes:
    answer = comparison.bench.answer
    if method in comparison.on_fit:
        return safe_csv(predictions_table(answer, comparison.on_fit[method]))
    return safe_csv(for_test_rows(comparison.predictions(method), answer.analysis.problem))


def _show_coefficients(comparison: Comparison, methods: list[str]) -> None:
    found = {comparison.label(name): comparison.coefficients(name) for name in methods}
    if next(iter(found.values())) is None:
        st.markdown("**Coefficients**: this model has none to show. Pick a linear method to see its own.")
        return
    unit = "the target" if comparison.bench.answer.analysis.problem.task == "regression" else "the log-odds"
    st.markdown(f"**Coefficients**: the change in {unit} for one unit of each column")
    table = pd.DataFrame({name: column for name, column in found.items() if column is not None})
    formats = dict.fromkeys(table.columns, st.column_config.NumberColumn(format="%.4g"))
    st.dataframe(table, column_config=formats, height=min(360, 38 + 35 * len(table)))
