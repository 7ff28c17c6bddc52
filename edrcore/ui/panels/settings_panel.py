"""The controls for a fit's settings."""

import streamlit as st

from edrcore.analysis import Settings
from edrcore.ui.controls import bound, limits, seed_input, setting
from edrcore.ui.runtime.links import SETTINGS, as_text
from edrcore.ui.runtime.state import change_settings, current_problem, current_settings

LAMS = sorted({0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, float(Settings.lam)})
FORMS = {
    "auto": "Automatic: our default",
    "all": "All features, weighted",
    "projected": "Projection only: the paper's JP(K)",
}
STARTS = {"screened": "Screened", "random": "Random, as in the paper"}


def settings_panel() -> None:
    _count("Directions (K)", "n_components", "How many directions the weights may depend on. Fewer is steadier.")
    _lam()
    _count("Restarts", "n_restarts", "Searches from different starts. More is slower, and less likely to get stuck.")
    setting(
        st.radio,
        "Final model",
        "refit",
        options=FORMS,
        format_func=FORMS.get,
        help="What makes the predictions, once the projection has given the weights.",
    )
    seed_input()
    with st.expander("More settings"):
        setting(
            st.radio,
            "Starts",
            "starts",
            options=STARTS,
            format_func=STARTS.get,
            help="Screening tries many cheap guesses first, and prefers projections that use few columns.",
        )
        if current_problem().task == "regression":
            setting(
                st.radio,
                "Loss",
                "loss",
                options=SETTINGS["loss"].options,
                format_func=str.capitalize,
                help="Huber loss resists outliers in the target.",
            )
        else:
            st.caption("Classes always use logistic loss.")


def _count(label: str, field: str, text: str) -> None:
    setting(st.number_input, label, field, help=text, **limits(SETTINGS[field]))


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
        help="By 5-fold weighted validation on the training rows. It takes several times as long.",
    )
