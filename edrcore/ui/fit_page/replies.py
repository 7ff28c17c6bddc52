"""What the fit says under each control: what the control did, or why a change left the weights as they were."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edrcore.analysis import Analysis, Settings
from edrcore.answer import Answer
from edrcore.arrays import Floats
from edrcore.figures.descent import winning_start
from edrcore.figures.lam_path import terms_reading
from edrcore.figures.loadings import columns_in
from edrcore.learners.recipe import UNWEIGHTED
from edrcore.ui.runtime.state import Data
from edrcore.ui.text import plain

SAME_WEIGHTS = 0.01  # the mean change in a weight


@dataclass(frozen=True, eq=False)
class _Seen:
    data: Data | None
    settings: Settings
    weights: Floats


def show_replies(
    analysis: Analysis, answer: Answer | None, data: Data | None, places: Mapping[str, DeltaGenerator]
) -> None:
    if answer is not None and answer.models[answer.report.use].model_.name == UNWEIGHTED:
        places["learner"].caption(
            "The download uses no weights, so K, λ and restarts can change it only through the verdict."
        )
    chosen = f"Validation chose λ = {analysis.estimator.lam_:.3g}. " * (analysis.settings.lam == "cv")
    replies = {"lam": chosen + terms_reading(analysis), "n_restarts": winning_start(analysis), "starts": ""}
    idle = _idle_changes(_Seen(data, analysis.settings, analysis.estimator.weights_))
    name = plain(columns_in(analysis.training.projection, analysis))
    for field, reply in replies.items():
        if field in idle:
            why = "λ acts only by changing the projection, which is" if field == "lam" else "The projection is"
            reply = f"**The weights did not change.** {why} still {name}. {reply}"
        if reply:
            places[field].caption(reply)


def _idle_changes(now: _Seen) -> list[str]:
    """The settings that differ from the visitor's previous fit, if its weights were the same."""
    before, last = st.session_state.get("fits seen", (None, None))
    if last is None or (last.data, last.settings) != (now.data, now.settings):
        before = last
        st.session_state["fits seen"] = before, now
    if before is None or before.data != now.data or np.abs(before.weights - now.weights).mean() > SAME_WEIGHTS:
        return []
    return [field for field, value in vars(now.settings).items() if value != getattr(before.settings, field)]
