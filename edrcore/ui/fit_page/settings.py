"""The controls for a fit's settings."""

from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edrcore.methods.registry import LEARNERS
from edrcore.results import Settings
from edrcore.ui.controls import bound, limits, seed_input, setting
from edrcore.ui.panels.analysis import rule_choice
from edrcore.ui.runtime.links import SETTINGS, as_text
from edrcore.ui.runtime.state import change_settings, current_problem, current_settings, page_link

LAMS = sorted({0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, float(Settings.lam)})
FORMS = {
    "auto": "Automatic: our default",
    "all": "All features, weighted",
    "projected": "Projection only: the paper's JP(K)",
}
LOSSES = {"squared": "Squared: the mean", "absolute": "Absolute: the median", "huber": "Huber: between the two"}
STARTS = {"screened": "Screened", "random": "Random, as in the paper"}


class Places(NamedTuple):
    """Where the fit answers the controls. Text of varying length comes last, or they would move under the pointer."""

    lam: DeltaGenerator
    search: DeltaGenerator
    end: DeltaGenerator


def settings_panel() -> Places:
    linear = current_settings().learner == "linear"
    _learner()
    _directions()
    with (under_lam := st.container(gap="xxsmall")):
        _lam()
    with (under_search := st.container(gap="xxsmall", key="search")):
        text = "Searches from different starts. More is slower, and less likely to get stuck."
        setting(st.number_input, "Restarts", "n_restarts", help=text, **limits(SETTINGS["n_restarts"]))
    with st.container():
        if linear:
            text = "What makes the predictions, once the projection has given the weights."
            setting(st.radio, "Final model", "refit", options=FORMS, format_func=FORMS.get, help=text)
    seed_input()
    end = st.container(gap="xsmall")
    with st.expander("More settings"):
        rule_choice()
        text = "Screening tries many cheap guesses first, and prefers projections that use few columns."
        setting(st.radio, "Starts", "starts", options=STARTS, format_func=STARTS.get, help=text)
        if current_problem().task == "regression":
            text = "Squared predicts the mean, so totals come out right. Absolute predicts the median."
            losses = LEARNERS[current_settings().learner].losses
            setting(st.radio, "Loss", "loss", options=losses, format_func=LOSSES.get, help=text)
    return Places(under_lam, under_search, end)


def _learner() -> None:
    setting(
        st.segmented_control,
        "Learner",
        "learner",
        options=SETTINGS["learner"].options,
        format_func=str.capitalize,
        required=True,
        width="stretch",
        help="Linear is quick, and has coefficients. Flexible adds curves and trees, and usually predicts better.",
    )


def _directions() -> None:
    def store(k: int) -> None:
        page_link().pop("axes", None)  # they may be gone
        change_settings(n_components=k)

    text, parameter = "How many directions the weights may depend on. Fewer is steadier.", SETTINGS["n_components"]
    k = current_settings().n_components
    bound(st.number_input, "Directions (K)", parameter.name, k, store, help=text, **limits(parameter))


def _lam() -> None:
    lam = current_settings().lam
    shown = Settings.lam if lam == "cv" else lam
    bound(
        st.select_slider,
        "Price of uneven weights (λ)",
        "lam",
        shown,
        lambda new: change_settings(lam=new),
        options=sorted({*LAMS, shown}),  # a link may give any value
        format_func=as_text,
        disabled=lam == "cv",
        help="Higher keeps more training rows in play; lower follows the test rows more closely.",
    )
    bound(
        st.checkbox,
        "Choose λ for me",
        "choose lam",
        lam == "cv",
        lambda chosen: change_settings(lam="cv" if chosen else Settings.lam),
        help="By weighted validation on the training rows. It takes several times as long.",
    )
