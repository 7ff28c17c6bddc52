"""What the search's settings do to the reweighted model, which is the only one that they act on."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edrcore.analysis import Analysis
from edrcore.assess.metrics import in_sentence
from edrcore.assess.rounding import about
from edrcore.methods.variants import REWEIGHTED, UNWEIGHTED
from edrcore.present.export.contents import file_of
from edrcore.tables.names import number
from edrcore.ui.charts import download_table
from edrcore.ui.shell import link_to

TUNED = {"n_components", "lam", "n_restarts", "starts"}


def show_tuning(analysis: Analysis, place: DeltaGenerator) -> None:
    with place:
        if not analysis.report.uses_weights:
            apart = _apart(analysis.rows[REWEIGHTED], analysis.rows[UNWEIGHTED])
            st.caption(
                f"K, λ and restarts act only on the **reweighted** model, which differs from the unweighted {apart}."
            )
            file = file_of(REWEIGHTED).removesuffix(".csv")
            download_table("Reweighted predictions", lambda: analysis.predictions_of(REWEIGHTED), file)
        if (before := _before_tuning(analysis)) is not None:
            st.caption(_effect(before, analysis))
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
    if before.rows[REWEIGHTED]["prediction"].equals(now.rows[REWEIGHTED]["prediction"]):
        return "Your last change left the reweighted predictions as they were."
    metric, both = now.report.metric, (before, now)
    sizes = " → ".join(f"{each.estimator.ess_:,.0f}" for each in both)
    errors = " → ".join(about(each.report.losses[REWEIGHTED].shown(metric)) for each in both)
    return (
        f"Your last change moved the reweighted predictions {_apart(before.rows[REWEIGHTED], now.rows[REWEIGHTED])}. "
        f"Effective sample size: {sizes}." + f" Their {in_sentence(metric)}: {errors}." * now.report.can_rank
    )


def _apart(rows: pd.DataFrame, others: pd.DataFrame) -> str:
    if "low" in rows:  # only a number has an interval
        return f"by {number((rows['prediction'] - others['prediction']).abs().mean())} on average"
    return f"in {(rows['prediction'] != others['prediction']).sum():,} of {len(rows):,} rows"
