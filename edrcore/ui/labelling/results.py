"""The advised predictions, and what the labels have shown."""

import numpy as np
import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.wording import ASSUMING
from edrcore.present.export.statements import basis_of_rows, coverage
from edrcore.present.figures.labels import adaptation_caption, adaptation_figure
from edrcore.results import as_written
from edrcore.tables.labels import SheetColumns, row_numbers
from edrcore.tables.names import counted
from edrcore.ui.charts import show_chart_of
from edrcore.ui.panels.verdict import show_reasons

MAX_ROWS = 1_000  # shown


def show_findings(analysis: Analysis) -> None:
    show_chart_of(adaptation_figure, analysis)
    st.caption(adaptation_caption(analysis))
    show_reasons(analysis.report)


def show_rows(analysis: Analysis) -> None:
    flagged = np.flatnonzero(~analysis.advised["in support"].to_numpy())
    rows = np.arange(len(analysis.advised))
    with st.container():
        if 0 < len(flagged) < len(rows) and st.toggle(f"Only the {counted(len(flagged), 'row')} out of support"):
            rows = flagged
    table, columns = _rows_table(analysis, rows[:MAX_ROWS])
    st.dataframe(table, column_config=columns, hide_index=True, height=283, placeholder="")
    more = f" These are the first {MAX_ROWS:,} of {len(rows):,}; the download has every row." * (len(rows) > MAX_ROWS)
    st.markdown(f"{_reading(analysis)} {_support(len(flagged), len(analysis.advised))}{more}")


def _rows_table(analysis: Analysis, rows: np.ndarray) -> tuple[pd.DataFrame, dict]:
    """Its columns are numbered, and headed by the configuration, since an id may have any of their names."""
    problem, advised = analysis.problem, analysis.advised.iloc[rows]
    config = st.column_config
    shown = [(row_numbers(problem)[rows], config.Column(SheetColumns.of(problem).row))]
    if problem.test_ids is not None:
        shown.append((problem.test_ids.iloc[rows].array, config.Column(str(problem.test_ids.name))))
    classes = analysis.target.classes
    if classes is None:
        # Enough decimals for three digits of a typical interval's width.
        width = np.median(np.nan_to_num(advised["high"] - advised["low"], posinf=0)) or 1
        decimals = int(np.clip(2 - np.floor(np.log10(width)), 0, 12))
        for name in ("prediction", "low", "high"):
            shown.append((advised[name].array, config.NumberColumn(name, format=f"%,.{decimals}f")))
    else:
        shown.append((as_written(advised["prediction"], problem).astype("str").array, config.Column("prediction")))
        for at, name in enumerate(as_written(pd.Series(classes), problem), 1):
            shown.append((100 * advised.iloc[:, at].array, config.NumberColumn(f"P({name})", format="%.0f%%")))
    support = np.where(advised["in support"], "yes", "no: " + advised["column at fault"].fillna("").astype("str"))
    # Many classes would push it out of view.
    shown.insert(len(shown) - (0 if classes is None else len(classes)), (support, config.Column("in support")))
    table = pd.DataFrame({str(at): values for at, (values, _) in enumerate(shown)})
    return table, {str(at): column for at, (_, column) in enumerate(shown)}


def _reading(analysis: Analysis) -> str:
    basis = basis_of_rows(analysis)
    if analysis.problem.task == "regression":
        return f"{basis}, the real value lies between **low** and **high** for {coverage(analysis)}."
    rule = "is the likeliest" if analysis.decision is None else "follows your threshold"
    return (
        f"{ASSUMING if analysis.labels is None else basis}, **P** is about the chance that a row has that "
        f"class. The prediction {rule}."
    )


def _support(n_flagged: int, n_rows: int) -> str:
    if not n_flagged:
        return "Every row is **in support**: no prediction is extrapolated."
    return (
        f"**Out of support:** {n_flagged:,} of the {n_rows:,} rows. Their predictions are extrapolated in the "
        "column named, so their error may be far larger."
    )
