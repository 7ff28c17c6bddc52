from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edrcore import ui
from edrcore.present.figures.cv_shift import choices_figure, curves_figure, domains_figure
from edrcore.tables.names import counted
from edrcore.teaching.studies.papers.cv_shift import QUICK_REPEATS, SWAP_BEYOND, cases_plan, draw_cases
from edrcore.teaching.studies.papers.cv_shift_own import MAX_ROWS, halvings_plan
from edrcore.teaching.studies.papers.penalties import SELECTORS, choices_of, penalty_text, read_choices, typical
from edrcore.ui.labelling.store import labels_for

DATA = {"paper": "Kouw & Loog's example", "current": "My current data"}
CASES = {"right": "Right", "wrong": "Wrong far from zero"}
REMEDY = (
    "Our remedy, imputed labels, fits a second model to the validation rows and scores each penalty against that "
    "model's predictions on the unlabelled test rows. It fails when that model is wrong where the test rows lie, and "
    "only test labels can reveal that."
)


def show_reading(subject: str, repeats: Sequence[pd.DataFrame]) -> None:
    conclusion, numbers = read_choices(choices_of(repeats))
    st.info(f"{subject}: **{conclusion}**  \n{numbers}", icon=":material/lightbulb:")


def show_choices(repeats: Sequence[pd.DataFrame]) -> None:
    table = typical(choices := choices_of(repeats)).dropna(axis=1)
    dotted = "The dotted line is the median choice of the test labels." * ("target" in table.index)
    st.markdown(f"**The choices in {counted(len(repeats), 'repeat')}.** {dotted}")
    ui.show_chart(choices_figure(choices))
    table = table.assign(limit=table["limit"].map(penalty_text)).rename(index=SELECTORS).rename_axis("Scored by")
    excess = st.column_config.NumberColumn("Test error above its lowest", format="percent")
    st.expander("The numbers").dataframe(table, column_config={"limit": "Median penalty", "excess_share": excess})


def paper_example(controls: DeltaGenerator) -> None:
    with controls:
        spread = ui.linked_slider(
            "spread", "Test rows' spread (training: 1)", 0.1, 4.0, 3.0, step=0.1, format="%.1f", width=210
        )
        text = f"Wrong: the classes swap beyond ±{SWAP_BEYOND}, where training has almost no rows."
        options: Any = {"format_func": CASES.get, "horizontal": True, "help": text}
        wrong = ui.linked_choice("imputer", "The remedy's model is", list(CASES), "right", **options) == "wrong"
        with st.popover("Options", icon=":material/tune:"):
            seed = ui.seed_input()
    case = st.cache_resource(max_entries=200, show_spinner=False)(draw_cases)(spread, seed)[wrong]
    show_reading("This draw", [case.curves])
    left, right = st.columns([2, 3])
    with left:
        st.markdown("**Training and test rows** share one rule for the class.")
        ui.show_chart(domains_figure(case))
    with right:
        st.markdown("**Each curve is one way to score the penalties.** Its marker is the penalty that it chooses.")
        ui.show_chart(curves_figure(case.curves))
    st.subheader("Was that luck? The same on fresh draws", anchor=False)
    plan = partial(cases_plan, spread, QUICK_REPEATS, seed)
    outcome = ui.background_plan("Repeating", (spread, seed), plan, uses_data=False)
    if repeats := [cases[wrong].curves for cases in outcome.value or ()]:
        if outcome.complete:
            show_reading(f"{len(repeats)} draws", repeats)
        show_choices(repeats)


def current_data() -> None:
    ui.data_line()
    problem, seed = ui.current_problem(), ui.current_settings().random_state
    labels = problem.test_labels(labels_for(problem).usable(problem))
    key = seed, pd.util.hash_pandas_object(labels).sum()
    outcome = ui.background_plan("Validating", key, partial(halvings_plan, problem, labels, QUICK_REPEATS, seed))
    if (repeats := outcome.value) is None:
        return
    if outcome.complete:
        scored = f", scored with {counted(min(len(labels), MAX_ROWS), 'test label')}" * bool(len(labels))
        show_reading(f"{len(repeats)} random halvings of the training rows{scored}", repeats)
    if labels.empty:
        ui.link_to("predictions", "Label some test rows, and the choices can be judged", ":material/edit_note:")
    left, right = st.columns(2)
    with left:
        st.markdown("**The first halving.** Each curve scores the penalties, and marks its choice.")
        ui.show_chart(curves_figure(repeats[0]))
    with right:
        show_choices(repeats)
    if max(len(problem.X), len(problem.X_test)) > MAX_ROWS:
        st.caption(f"This uses a random sample of up to {MAX_ROWS:,} rows of each table.")


ui.begin("Does validation choose the right penalty?")
st.markdown(
    "**Kouw & Loog find that it chooses too small a ridge penalty** when the test rows are more spread out than the "
    "training rows. Our remedy scores the penalties on test labels that a second model imputes."
)
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    data = ui.linked_view("data", "Data", DATA)
if data == "paper":
    paper_example(controls)
else:
    current_data()
st.caption(f"{REMEDY} The penalties run from next to none to next to infinite, so no choice is cut short.")
ui.link_to("studies", "Next: the paper's whole experiment", ":material/arrow_forward:", study="cv-shift")
