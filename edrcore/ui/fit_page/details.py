"""The Fit page below its first screen: what the search did, what the model relies on, and its real errors."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.metrics import LABELS
from edrcore.methods.variants import TRIVIAL
from edrcore.present.export.tables import coefficients_table, is_linear
from edrcore.present.figures.descent import (
    descent_caption,
    descent_figure,
    restarts_table,
    search_outcome,
    winning_start,
)
from edrcore.present.figures.errors import NAMES
from edrcore.present.figures.lam_path import PATH_CAPTION, lam_path_figure, lam_path_reading
from edrcore.present.figures.loadings import importances_figure
from edrcore.present.figures.weights import WEIGHTS_CAPTION, weights_figure
from edrcore.results import Fitted
from edrcore.tables.names import number
from edrcore.ui.charts import show_chart, show_chart_of
from edrcore.ui.controls import show_tabs
from edrcore.ui.panels.analysis import labels_key
from edrcore.ui.panels.verdict import labelling_link, show_reasons
from edrcore.ui.runtime.state import Data
from edrcore.ui.runtime.waiting import background
from edrcore.ui.text import plain, show_notes


def show_details(analysis: Analysis, data: Data | None) -> None:
    tabs: dict[str, tuple[str, Callable[[Analysis], None]]] = {
        "why": ("Why this verdict", _why),
        "model": ("The model and its weights", partial(_model, data=data)),
        "search": ("What λ and the restarts do", _search),
        "scores": ("Scores on the test labels", _scores),
    }
    show_tabs(tabs, analysis)


def _why(analysis: Analysis) -> None:
    show_reasons(analysis.report)
    if remarks := [note for note in analysis.notes if not note.warning]:
        st.subheader("What was done to the data", anchor=False)
        show_notes(remarks)


def _search(fitted: Fitted) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What λ does", anchor=False)
        show_chart_of(lam_path_figure, fitted)
        st.markdown(plain(lam_path_reading(fitted)))
        st.caption(PATH_CAPTION)
    with right:
        st.subheader("What the restarts do", anchor=False)
        show_chart_of(descent_figure, fitted)
        st.markdown(plain(f"{winning_start(fitted)} {search_outcome(fitted)}"))
        st.caption(descent_caption(fitted))
        st.expander("Each restart").dataframe(restarts_table(fitted), hide_index=True)


def _model(analysis: Analysis, data: Data | None) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What the model relies on", anchor=False)
        with st.container():
            if is_linear(analysis):
                _coefficients(analysis)
            else:
                _importances(analysis, data)
        st.markdown(f"The reweighted model is {analysis.form}.")
    with right:
        st.subheader("How even the weights are", anchor=False)
        show_chart_of(weights_figure, analysis)
        st.caption(WEIGHTS_CAPTION)


def _coefficients(analysis: Analysis) -> None:
    table = coefficients_table(analysis).rename(columns={"coefficient": "reweighted"}).rename(columns=str.capitalize)
    digits = {name.capitalize(): st.column_config.NumberColumn(format="%.3g") for name in analysis.models}
    st.dataframe(table, hide_index=True, column_config=digits, height=320 if len(table) > 8 else "auto")
    what = "target" if analysis.problem.task == "regression" else "class's log-odds"
    missing = " The adapted model is not linear." * (analysis.labels is not None and "Adapted" not in table)
    st.caption(f"Each coefficient is the change in the {what} for one unit of its column.{missing}")


def _importances(analysis: Analysis, data: Data | None) -> None:
    use, model, private = analysis.report.use, analysis.model, analysis.labels is not None
    label, key = "Weighing the columns", (analysis.settings, use, labels_key(analysis.labels))
    shares = background(label, key, lambda progress: model.importances_, pace="slow", data=data, private=private).value
    if shares is not None:
        show_chart(importances_figure(shares), "importances")
        st.caption(f"How far the {use} model's predictions move when a column is shuffled, as a share of all columns'.")


def _scores(analysis: Analysis) -> None:
    if (scores := analysis.scores) is None:
        st.markdown("The test file has no labels. If it has the target's column, every model is scored on it here.")
        labelling_link(analysis.report)
        return
    names = NAMES | {TRIVIAL: "One guess for all", "projected": f"Paper's JP({analysis.settings.n_components})"}
    table = scores.map(number).rename(index=LABELS, columns=names)
    st.dataframe(table.rename_axis("Measure").reset_index(), hide_index=True)
    st.caption(
        f"Lower is better{', except for AUC' * ('auc' in scores.index)}. These are plain scores on "
        f"{analysis.report.assessment.errors.n_labels:,} rows, each by a fit that never saw that row's label."
    )
