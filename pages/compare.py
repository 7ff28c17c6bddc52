from functools import partial
from typing import cast

import streamlit as st

from edrcore import ui
from edrcore.teaching.studies.compare import Comparison, comparison_plan
from edrcore.teaching.studies.engine.draws import MAX_ROWS, OnFreshDraws
from edrcore.teaching.studies.engine.scorers import OnTheseRows, Scorer
from edrcore.teaching.studies.engine.study import study_plan
from edrcore.teaching.studies.sweeps import Sweep, Swept
from edrcore.ui.panels.comparison import show_comparison, show_sweep

VIEWS = {"methods": "Methods", "k": "Vary directions (K)", "lam": "Vary the price (λ)", "n": "Vary sample size"}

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
    scorer: Scorer
    with choices:
        if len(scorings) > 1:
            scoring = ui.linked_choice("score", "Score by", list(scorings), scoring, format_func=scorings.get)
        if scoring == "draws":
            name, usual = ("repeats", 10) if view == "methods" else ("sweep_repeats", 5)
            repeats = ui.linked_slider(name, f"Fresh draws, of up to {MAX_ROWS:,} rows a table", 5, 50, usual, step=5)
            scorer = OnFreshDraws(source.draw, repeats, analysis.settings.random_state, analysis.settings.loss)
        else:
            scorer = OnTheseRows(analysis, by_labels=scoring == "labels")
    key = view, analysis.settings.for_fit, scoring, scorer.can_rank, repeats

    if view == "methods":
        outcome = ui.background_plan("Comparing", key, partial(comparison_plan, analysis, scorer))
        if outcome.value is not None:
            show_comparison(Comparison(analysis, scorer, outcome.value), outcome.complete)
    else:
        sweep = Sweep(analysis, scorer, cast(Swept, view))
        outcome = ui.background_plan("Sweeping", key, partial(study_plan, sweep.conditions))
        if outcome.value is not None:
            show_sweep(sweep, outcome.value, outcome.complete)
