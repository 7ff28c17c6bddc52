from dataclasses import replace
from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.evaluation.metrics import LABELS
from edrcore.figures.sweeps import sweep_figure
from edrcore.studies.compare import DEFAULT_REPEATS, comparison_plan
from edrcore.studies.engine.replicates import has_labels
from edrcore.studies.sweeps import Swept, sweep_plan
from edrcore.ui.panels.comparison import show_choice, show_models, show_numbers

SWEEP_REPEATS = 5
VIEWS = {
    "methods": "Methods",
    "k": "Vary directions (K)",
    "lam": "Vary the price (λ)",
    "n": "Vary sample size",
}
READINGS: dict[Swept, str] = {
    "k": "Fewer directions give steadier weights, but can miss what matters. This is the paper's Figure 4.",
    "lam": "A higher price on uneven weights keeps more effective rows, but may settle on a less useful direction.",
    "n": "Weights cost effective rows, so they hurt most when rows are scarce.",
}

ui.begin("Which method should I use?")
ui.data_line()
problem, settings, source = ui.current_problem(), ui.current_settings(), ui.current_source()
settings = replace(settings, refit="auto")  # every form is compared, so the choice of one must not restart the work
draw = source.draw if source.random else None

with st.container(horizontal=True, vertical_alignment="bottom"):
    view = ui.linked_view("view", "Compare", VIEWS)
    metric = ui.measure_choice(label_visibility="collapsed")
    with st.popover("Options", icon=":material/tune:"):
        if view == "methods":
            repeats = ui.linked_slider("repeats", "Repeats", 5, 50, DEFAULT_REPEATS, step=5)
        else:
            repeats = ui.linked_slider("sweep_repeats", "Repeats", 5, 50, SWEEP_REPEATS, step=5)
        if has_labels(problem):
            scorings = {"labels": "The test labels", "estimate": "An estimate, as if there were no test labels"}
            if ui.linked_choice("score", "Score by", list(scorings), "labels", format_func=scorings.get) == "estimate":
                problem = replace(problem, y_test=None)
        ui.seed_input()

key = settings, repeats, has_labels(problem)
if view == "methods":
    outcome = ui.background_plan("Comparing", key, partial(comparison_plan, problem, settings, repeats, draw))
    if (comparison := outcome.value) is not None:
        choice = show_choice(comparison, metric, outcome.complete) if comparison.boards else None
        ui.show_notes(comparison.notes)
        if choice is not None:
            show_numbers(comparison, metric)
            show_models(comparison, problem, choice)
for swept, reading in READINGS.items():
    if view == swept:
        plan = partial(sweep_plan, swept, problem, settings, repeats, draw)
        if (results := ui.background_plan("Sweeping", (swept, key), plan).value) is not None:
            if not results.table.empty:
                st.markdown(reading)
                ui.show_chart(sweep_figure(results, swept, metric, "K" if swept == "k" else settings.n_components))
                scoring = "Estimated without test labels" if results.estimated else "Scored with the test labels"
                st.caption(
                    f"{LABELS[metric]}. {scoring}, over {results.table['repeats'].max()} of {repeats} repeats. "
                    "A bar that does not reach the grey line is a clear difference from no weighting (95% interval)."
                )
            ui.show_notes(results.notes)
