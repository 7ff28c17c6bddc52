"""What the fit says under its controls: what K, λ and the restarts do, and what the visitor's last change did."""

import numpy as np
import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.metrics import in_sentence
from edrcore.assess.rounding import about
from edrcore.methods.variants import REWEIGHTED, UNWEIGHTED
from edrcore.present.export.contents import file_of
from edrcore.present.figures.descent import NO_SEARCH, winning_start
from edrcore.present.figures.lam_path import where_lam_matters
from edrcore.present.figures.loadings import columns_in
from edrcore.results import Fitted
from edrcore.tables.names import number
from edrcore.ui.charts import download_table
from edrcore.ui.fit_page.settings import Places
from edrcore.ui.shell import link_to
from edrcore.ui.text import plain

TUNED = {"n_components", "lam", "n_restarts", "starts"}
SAME_WEIGHTS = 0.01  # the mean change in a weight


def show_tuning(fitted: Fitted, analysis: Analysis | None, places: Places) -> None:
    chosen = f"Validation chose λ = {fitted.estimator.lam_:.3g}. " * (fitted.settings.lam == "cv")
    places.lam.caption(chosen + plain(where_lam_matters(fitted)))
    places.search.caption(
        winning_start(fitted) if fitted.core.search_won else f"The search did not clearly beat {NO_SEARCH}."
    )
    if analysis is None:
        return
    with places.end:
        if (before := _before_tuning(analysis)) is not None:
            st.caption(plain(_effect(before, analysis)))
        if not analysis.report.uses_weights:
            apart = _apart(analysis.rows[REWEIGHTED], analysis.rows[UNWEIGHTED])
            st.caption(
                f"K, λ and restarts act only on the **reweighted** model, which differs from the unweighted {apart}."
            )
            file = file_of(REWEIGHTED).removesuffix(".csv")
            download_table("Reweighted predictions", lambda: analysis.predictions_of(REWEIGHTED), file)
        link_to("compare", "Try every K and λ", ":material/leaderboard:", view="k")


def _before_tuning(now: Analysis) -> Analysis | None:
    """The visitor's previous analysis, if it differs from this one in the search's settings alone."""
    before, last = st.session_state.get("analyses seen", (None, now))
    before = before if last.settings == now.settings else last
    st.session_state["analyses seen"] = before, now
    if before is None or before.source != now.source:
        return None
    changed = {name for name, value in vars(now.settings).items() if value != getattr(before.settings, name)}
    is_scored_alike = (before.report.metric, before.report.n_labels) == (now.report.metric, now.report.n_labels)
    return before if changed <= TUNED and is_scored_alike else None


def _effect(before: Analysis, now: Analysis) -> str:
    is_same_size = before.settings.n_components == now.settings.n_components
    if is_same_size and np.abs(before.estimator.weights_ - now.estimator.weights_).mean() <= SAME_WEIGHTS:
        name = columns_in(now.core.projection, now)
        return f"Your last change hardly moved the weights. It acts only through the projection, which is still {name}."
    metric, both = now.report.metric, (before, now)
    sizes = " to ".join(f"{each.estimator.ess_:,.0f}" for each in both)
    errors = " to ".join(about(each.report.losses[REWEIGHTED].shown(metric)) for each in both)
    moved = _apart(before.rows[REWEIGHTED], now.rows[REWEIGHTED])
    text = f"Your last change moved the reweighted predictions {moved}. The effective sample size went from {sizes}."
    return f"{text} Their {in_sentence(metric)} went from {errors}." if now.report.can_rank else text


def _apart(rows: pd.DataFrame, others: pd.DataFrame) -> str:
    if "low" in rows:  # only a number has an interval
        return f"by {number((rows['prediction'] - others['prediction']).abs().mean())} on average"
    return f"in {(rows['prediction'] != others['prediction']).sum():,} of {len(rows):,} rows"
