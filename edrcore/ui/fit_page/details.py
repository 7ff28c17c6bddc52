"""The Fit page below its first screen: what the search did, what the model relies on, and its real errors."""

from functools import partial

import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.answer import Answer, importances_of
from edrcore.assess.wording import OWN
from edrcore.evaluation.metrics import LABELS
from edrcore.present.export.tables import coefficients_table, is_linear
from edrcore.present.figures.descent import descent_caption, descent_figure, restarts_table, winning_start
from edrcore.present.figures.lam_path import PATH_CAPTION, lam_path_figure, lam_path_reading
from edrcore.present.figures.loadings import importances_figure
from edrcore.present.figures.weights import WEIGHTS_CAPTION, weights_figure
from edrcore.tables.names import number
from edrcore.ui.charts import show_chart, show_chart_of
from edrcore.ui.runtime.state import Data
from edrcore.ui.runtime.waiting import background
from edrcore.ui.text import plain


def show_search(analysis: Analysis) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What λ does", anchor=False)
        show_chart_of(lam_path_figure, analysis)
        st.markdown(plain(lam_path_reading(analysis)))
        st.caption(PATH_CAPTION)
    with right:
        st.subheader("What the restarts do", anchor=False)
        show_chart_of(descent_figure, analysis)
        st.markdown(winning_start(analysis))
        st.caption(descent_caption(analysis))
        st.expander("Each restart").dataframe(restarts_table(analysis), hide_index=True)


def show_model(analysis: Analysis, answer: Answer | None, data: Data | None) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What the model relies on", anchor=False)
        with st.container():
            if answer is not None and is_linear(answer):
                _coefficients(answer)
            elif answer is not None:
                _importances(answer, data)
        st.markdown(f"The reweighted model is {analysis.form}.")
    with right:
        st.subheader("How even the weights are", anchor=False)
        show_chart_of(weights_figure, analysis)
        st.caption(WEIGHTS_CAPTION)


def _coefficients(answer: Answer) -> None:
    table = coefficients_table(answer).rename(columns={"coefficient": "reweighted"}).rename(columns=str.capitalize)
    digits = {name.capitalize(): st.column_config.NumberColumn(format="%.3g") for name in answer.models}
    st.dataframe(table, hide_index=True, column_config=digits, height=320 if len(table) > 8 else "auto")
    what = "target" if answer.analysis.problem.task == "regression" else "class's log-odds"
    missing = " The adapted model is not a line, and has none." * (answer.labels is not None and "Adapted" not in table)
    st.caption(f"Each coefficient is the change in the {what} for one unit of its column.{missing}")


def _importances(answer: Answer, data: Data | None) -> None:
    use, labels = answer.report.use, answer.labels
    key = answer.analysis.settings, use, None if labels is None else tuple(labels.items())
    work = partial(importances_of, answer.models[use])
    shares = background("Weighing the columns", key, work, quick=False, data=data, private=labels is not None).value
    if shares is not None:
        show_chart(importances_figure(shares), "importances")
        st.caption(f"How far the {use} model's predictions move when a column is shuffled, as a share of all columns'.")


def show_scores(analysis: Analysis, answer: Answer | None) -> None:
    st.subheader("Real errors on the test rows", anchor=False)
    table = pd.DataFrame(
        {
            "Measure": LABELS[score.metric],
            "Reweighted": number(score.final),
            "Unweighted": number(score.unweighted),
            f"Paper's JP({analysis.settings.n_components})": number(score.projected),
        }
        for score in analysis.scores
    )
    if answer is not None and (scored := answer.report.evidence.scored) is not None and OWN in scored.predictions:
        table["Your own"] = [number(scored.error(OWN, score.metric)) for score in analysis.scores]
    st.dataframe(table, hide_index=True)
    st.caption(
        f"Lower is better. For these models, the labels of {analysis.scores[0].n_rows:,} test rows were used for "
        "scoring only, never for fitting."
    )
