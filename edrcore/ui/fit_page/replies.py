"""What the fit says under each control: what the control did, or why a change left the weights as they were."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from edrcore.analysis import Analysis
from edrcore.arrays import Floats
from edrcore.present.figures.descent import winning_start
from edrcore.present.figures.lam_path import where_lam_matters
from edrcore.present.figures.loadings import columns_in
from edrcore.results import Fitted, Settings
from edrcore.ui.fit_page.settings import Places
from edrcore.ui.fit_page.tuning import show_tuning
from edrcore.ui.runtime.state import Data
from edrcore.ui.runtime.waiting import Outcome
from edrcore.ui.text import plain

SAME_WEIGHTS = 0.01  # the mean change in a weight


@dataclass(frozen=True, eq=False)
class _Seen:
    data: Data | None
    settings: Settings
    weights: Floats


def show_replies(fit: Outcome[Fitted], analysis: Analysis | None, places: Places) -> None:
    if (fitted := fit.latest) is None:
        return
    chosen = f"Validation chose λ = {fitted.estimator.lam_:.3g}. " * (fitted.settings.lam == "cv")
    places.lam.caption(chosen + plain(where_lam_matters(fitted)))
    reply = winning_start(fitted)
    idle = [] if fit.stale else _idle_changes(_Seen(fit.data, fitted.settings, fitted.estimator.weights_))
    if {"lam", "n_restarts", "starts"}.intersection(idle):
        why = "λ acts only by changing the projection, which is" if "lam" in idle else "The best projection found is"
        name = plain(columns_in(fitted.core.projection, fitted))
        reply = f"**The weights did not change.** {why} still {name}. {reply}"
    places.search.caption(reply)
    if analysis is not None:
        show_tuning(analysis, places.end)


def _idle_changes(now: _Seen) -> list[str]:
    """The settings that differ from the visitor's previous fit, if its weights were the same."""
    before, last = st.session_state.get("fits seen", (None, None))
    if last is None or (last.data, last.settings) != (now.data, now.settings):
        before = last
        st.session_state["fits seen"] = before, now
    if before is None or before.data != now.data or np.abs(before.weights - now.weights).mean() > SAME_WEIGHTS:
        return []
    return [field for field, value in vars(now.settings).items() if value != getattr(before.settings, field)]
