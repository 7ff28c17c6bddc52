"""The parts of a fit's results."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edrcore.analysis import Analysis
from edrcore.answer import answer_for
from edrcore.data.datasets.sources import Source
from edrcore.data.names import number
from edrcore.diagnostics.report import Report
from edrcore.evaluation.metrics import LABELS, METRICS
from edrcore.export.bundle import result_files, zipped
from edrcore.export.spreadsheet import safe_csv
from edrcore.export.tables import for_test_rows
from edrcore.figures.descent import descent_caption, descent_figure, restarts_table
from edrcore.figures.loadings import loadings_caption, loadings_figure
from edrcore.figures.projection import projection_caption, projection_figure
from edrcore.figures.weights import WEIGHTS_CAPTION, weights_figure
from edrcore.ui.charts import show_chart_of
from edrcore.weights.kernel import effective_sample_size

PREVIEW_ROWS = 200


def show_headline(analysis: Analysis, report: Report | None) -> None:
    error, rows = st.columns([3, 2])
    if analysis.scores:
        score = analysis.scores[0]
        _beside_baseline(
            error,
            f"{LABELS[score.metric]} (test labels, for scoring only)",
            number(score.final),
            f"Unweighted: {number(score.unweighted)}",
            "On the test rows; lower is better. Neither the fit nor the verdict saw their labels.",
        )
    else:
        _beside_baseline(
            error,
            f"{LABELS[METRICS[analysis.problem.task][0]]} (estimated without test labels)",
            "…" if report is None else number(report.test_loss.estimate),
            f"Unweighted: {'…' if report is None else number(report.unweighted_loss.estimate)}",
            "On the test rows; lower is better. The Diagnostics page gives its interval.",
        )
    _beside_baseline(
        rows,
        "Effective sample size",
        f"{analysis.estimator.ess_:,.0f} of {len(analysis.problem.X):,}",
        f"Weighting on all features: {effective_sample_size(analysis.full_weights):,.0f}",
        "How many equally weighted rows the weighted training rows are worth. The baseline is uLSIF on all features.",
    )


def _beside_baseline(place: DeltaGenerator, label: str, value: str, baseline: str, text: str) -> None:
    place.metric(label, value, baseline, delta_color="off", delta_arrow="off", help=text)


def show_projection(analysis: Analysis) -> None:
    picture, directions = st.container(), (0, 1)
    if (k := analysis.settings.n_components) > 2:
        left, right = st.columns(2)
        across = left.selectbox("Across", range(k), format_func=_direction)
        up = right.selectbox("Up", [other for other in range(k) if other != across], format_func=_direction)
        directions = across, up
    with picture:
        show_chart_of(projection_figure, analysis, directions)
    st.caption(projection_caption(analysis))


def _direction(k: int) -> str:
    return f"Direction {k + 1}"


def show_form(analysis: Analysis) -> None:
    settings = analysis.settings
    chosen = f" Validation chose λ = {analysis.estimator.lam_:.3g}." if settings.lam == "cv" else ""
    st.markdown(f"**Final model:** {analysis.form}.{chosen}")


def show_details(analysis: Analysis) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What the projection uses", anchor=False)
        show_chart_of(loadings_figure, analysis)
        st.caption(loadings_caption(analysis))
    with right:
        st.subheader("How even the weights are", anchor=False)
        show_chart_of(weights_figure, analysis)
        st.caption(WEIGHTS_CAPTION)
    st.subheader("Each restart's descent", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        show_chart_of(descent_figure, analysis)
    right.dataframe(restarts_table(analysis), hide_index=True)
    st.caption(descent_caption(analysis))


def show_scores(analysis: Analysis) -> None:
    st.subheader("Errors on the test rows", anchor=False)
    table = pd.DataFrame(
        {
            "Error": LABELS[score.metric],
            "Final model": number(score.final),
            f"JP({analysis.settings.n_components})": number(score.projected),
            "Unweighted": number(score.unweighted),
        }
        for score in analysis.scores
    )
    st.dataframe(table, hide_index=True)
    st.caption(
        f"Lower is better. JP is the paper's model. The labels of {analysis.scores[0].n_rows:,} test rows were used "
        "for scoring only, never for fitting."
    )


def show_predictions(analysis: Analysis) -> None:
    st.subheader("Predictions", anchor=False)
    table = for_test_rows(analysis.predictions, analysis.problem)
    baseline = for_test_rows(analysis.unweighted_predictions, analysis.problem)["prediction"].head(PREVIEW_ROWS)
    preview = table.head(PREVIEW_ROWS).assign(**{"unweighted prediction": baseline.to_numpy()})
    st.dataframe(preview, hide_index=True, height=220, width="content")
    more = f" These are the first {PREVIEW_ROWS}; the download has all {len(table):,}." * (len(table) > PREVIEW_ROWS)
    st.caption(f"The final model's, beside the unweighted model's: one for each test row, in order.{more}")


def show_downloads(analysis: Analysis | None, report: Report | None, source: Source, stale: bool) -> None:
    """Drawn even with nothing to download, so that the controls below stay where they are."""
    button = partial(st.download_button, on_click="ignore", icon=":material/download:", width="stretch")
    button(
        "Download stale predictions" if stale else "Download predictions",
        b"" if analysis is None else lambda: safe_csv(for_test_rows(analysis.predictions, analysis.problem)),
        "predictions.csv",
        "text/csv",
        disabled=analysis is None,
    )
    button(
        "Download everything",
        b"" if analysis is None or report is None else lambda: zipped(result_files(answer_for(analysis), source)),
        "edr-results.zip",
        "application/zip",
        disabled=report is None,
        help="Reweighted and unweighted predictions, weights, coefficients, a report, and a script to repeat the fit.",
    )
