"""The Fit page below its first screen: what the search did, what the model relies on, and its real errors."""

from functools import partial

import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.metrics import LABELS
from edrcore.estimators import EDREstimator
from edrcore.present.export.tables import coefficients_table, is_linear
from edrcore.present.figures.descent import descent_caption, descent_figure, restarts_table, winning_start
from edrcore.present.figures.errors import NAMES
from edrcore.present.figures.lam_path import PATH_CAPTION, lam_path_figure, lam_path_reading
from edrcore.present.figures.loadings import importances_figure
from edrcore.present.figures.weights import WEIGHTS_CAPTION, weights_figure
from edrcore.progress import Progress
from edrcore.results import Fitted
from edrcore.tables.names import number
from edrcore.ui.charts import show_chart, show_chart_of
from edrcore.ui.runtime.state import Data
from edrcore.ui.runtime.waiting import background
from edrcore.ui.text import plain


def show_search(fitted: Fitted) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What λ does", anchor=False)
        show_chart_of(lam_path_figure, fitted)
        st.markdown(plain(lam_path_reading(fitted)))
        st.caption(PATH_CAPTION)
    with right:
        st.subheader("What the restarts do", anchor=False)
        show_chart_of(descent_figure, fitted)
        st.markdown(winning_start(fitted))
        st.caption(descent_caption(fitted))
        st.expander("Each restart").dataframe(restarts_table(fitted), hide_index=True)


def show_model(fitted: Fitted, analysis: Analysis | None, data: Data | None) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What the model relies on", anchor=False)
        with st.container():
            if analysis is not None and is_linear(analysis):
                _coefficients(analysis)
            elif analysis is not None:
                _importances(analysis, data)
        st.markdown(f"The reweighted model is {fitted.form}.")
    with right:
        st.subheader("How even the weights are", anchor=False)
        show_chart_of(weights_figure, fitted)
        st.caption(WEIGHTS_CAPTION)


def _coefficients(analysis: Analysis) -> None:
    table = coefficients_table(analysis).rename(columns={"coefficient": "reweighted"}).rename(columns=str.capitalize)
    digits = {name.capitalize(): st.column_config.NumberColumn(format="%.3g") for name in analysis.models}
    st.dataframe(table, hide_index=True, column_config=digits, height=320 if len(table) > 8 else "auto")
    what = "target" if analysis.problem.task == "regression" else "class's log-odds"
    missing = " The adapted model is not a line, and has none." * (
        analysis.labels is not None and "Adapted" not in table
    )
    st.caption(f"Each coefficient is the change in the {what} for one unit of its column.{missing}")


def _importances(analysis: Analysis, data: Data | None) -> None:
    use, labels = analysis.report.use, analysis.labels
    key = analysis.settings, use, None if labels is None else tuple(labels.items())
    work = partial(_importances_of, analysis.model)
    shares = background("Weighing the columns", key, work, quick=False, data=data, private=labels is not None).value
    if shares is not None:
        show_chart(importances_figure(shares), "importances")
        st.caption(f"How far the {use} model's predictions move when a column is shuffled, as a share of all columns'.")


def _importances_of(model: EDREstimator, progress: Progress) -> pd.Series:
    return model.importances_


def show_scores(analysis: Analysis, scores: pd.DataFrame) -> None:
    st.subheader("Scores on the labelled test rows", anchor=False)
    names = NAMES | {"projected": f"Paper's JP({analysis.settings.n_components})"}
    table = scores.map(number).rename(index=LABELS, columns=names)
    st.dataframe(table.rename_axis("Measure").reset_index(), hide_index=True)
    st.caption(
        f"Lower is better{', except for AUC' * ('auc' in scores.index)}. These are plain scores on "
        f"{analysis.report.assessment.errors.n_labels:,} rows, each by a fit that never saw that row's label."
    )
