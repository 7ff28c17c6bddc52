from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.teaching.studies.compare import compared, comparison_plan
from edrcore.teaching.studies.engine.scorers import DEFAULT_REPEATS, OnFreshDraws, OnTheseRows, Scorer
from edrcore.teaching.studies.sweeps import Swept, sweep, sweep_plan
from edrcore.ui.panels.comparison import show_comparison, show_sweep

SWEEP_REPEATS = 5
VIEWS = {
    "methods": "Methods",
    "k": "Vary directions (K)",
    "lam": "Vary the price (λ)",
    "n": "Vary sample size",
}
LESSONS: dict[Swept, str] = {
    "k": "Fewer directions can give steadier weights, but can miss what matters. This is the paper's Figure 4.",
    "lam": "A higher price on uneven weights can keep more effective rows, but may settle on a less useful direction.",
    "n": "Weights cost effective rows, which can matter most when rows are scarce.",
}

ui.begin("Which method should I use?")
ui.data_line()
source = ui.current_source()
with st.container(horizontal=True, vertical_alignment="bottom"):
    view = ui.linked_view("view", "Compare", VIEWS)
    ui.measure_choice(label_visibility="collapsed")
    options = st.popover("Options", icon=":material/tune:")
    choices = options.container()
    with options:
        ui.seed_input()

with st.container():
    analysis = ui.current_analysis()

if analysis is not None:
    scorings = {"labels": "These rows' labels"} if analysis.report.n_labels else {}
    scorings["estimate"] = "An estimate, as if there were no test labels"
    if source.random:
        scorings["draws"] = "The labels of fresh draws of these data"
    scoring, repeats = next(iter(scorings)), 0
    with choices:
        if len(scorings) > 1:
            scoring = ui.linked_choice("score", "Score by", list(scorings), scoring, format_func=scorings.get)
        if scoring == "draws":
            name, usual = ("repeats", DEFAULT_REPEATS) if view == "methods" else ("sweep_repeats", SWEEP_REPEATS)
            repeats = ui.linked_slider(name, "Fresh draws", 5, 50, usual, step=5)
    scorer: Scorer = (
        OnFreshDraws(analysis, source.draw, repeats) if repeats else OnTheseRows(analysis, scoring == "labels")
    )
    key = analysis.settings, scoring, scorer.can_rank, repeats

    if view == "methods":
        outcome = ui.background_plan("Comparing", key, partial(comparison_plan, scorer))
        if outcome.value is not None:
            show_comparison(compared(scorer, outcome.value, outcome.complete))
    for swept, lesson in LESSONS.items():
        if view == swept:
            swept_so_far = ui.background_plan("Sweeping", (swept, key), partial(sweep_plan, scorer, swept))
            if swept_so_far.value is not None:
                show_sweep(scorer, sweep(scorer, swept, swept_so_far.value), swept, lesson, swept_so_far.complete)
