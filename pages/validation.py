from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edrcore import ui
from edrcore.present.figures.cv_shift import choices_figure, curves_figure, domains_figure
from edrcore.teaching.studies.papers.cv_shift import QUICK_REPEATS, SWAP_BEYOND, cv_shift_plan, cv_shift_sample
from edrcore.teaching.studies.papers.cv_shift_curves import SELECTORS, Curves
from edrcore.teaching.studies.papers.cv_shift_own import own_cv_shift_plan
from edrcore.teaching.studies.papers.cv_shift_reading import read_choices

DATA = {"paper": "Kouw & Loog's example", "current": "My current data"}
CASES = {"right": "Right", "wrong": "Wrong far from zero"}
CURVES = "**Each curve is one way to score the penalties.** Its lowest point is the penalty that it chooses."
DOTTED = "The dotted line is the median choice of the test labels."
REMEDY = (
    "Our remedy, imputed labels, fits a second model to the validation rows and scores each penalty against that "
    "model's predictions on the unlabelled test rows. It fails when that model is wrong where the test rows lie, and "
    "only test labels can reveal that."
)


def show_reading(subject: str, choices: pd.DataFrame, curves: Curves) -> None:
    conclusion, numbers = read_choices(choices, curves.errors.index)
    st.info(f"{subject}: **{conclusion}**  \n{numbers}", icon=":material/lightbulb:")


def paper_example(controls: DeltaGenerator) -> None:
    with controls:
        spread = ui.linked_slider(
            "spread", "Test rows' spread (training: 1)", 0.1, 4.0, 3.0, step=0.1, format="%.1f", width=210
        )
        case = ui.linked_choice(
            "imputer",
            "The remedy's model is",
            list(CASES),
            "right",
            format_func=CASES.get,
            horizontal=True,
            help=f"Wrong: the classes swap beyond ±{SWAP_BEYOND}, where training has almost no rows. {REMEDY}",
        )
        with st.popover("Options", icon=":material/tune:"):
            seed = ui.seed_input()
    wrong = case == "wrong"
    sample = st.cache_resource(max_entries=200, show_spinner=False)(cv_shift_sample)(spread, seed, wrong_model=wrong)
    show_reading("This draw", sample.curves.choices, sample.curves)
    left, right = st.columns([2, 3])
    with left:
        st.markdown("**Training and test rows** share one rule for the class.")
        ui.show_chart(domains_figure(sample))
    with right:
        st.markdown(CURVES)
        ui.show_chart(curves_figure(sample.curves))
    st.markdown(REMEDY)

    st.subheader("Was that luck? The same on fresh draws", anchor=False)
    plan = partial(cv_shift_plan, QUICK_REPEATS, [spread], seed)
    outcome = ui.background_plan("Repeating", (spread, seed), plan, uses_data=False)
    if result := outcome.value:
        choices = result.choices_at(spread, wrong)
        if outcome.complete:
            show_reading(f"{result.repeats} draws", choices, sample.curves)
        ui.show_chart(choices_figure(choices))
        st.caption(DOTTED)


def current_data() -> None:
    ui.data_line()
    seed = ui.current_settings().random_state
    plan = partial(own_cv_shift_plan, ui.current_problem(), QUICK_REPEATS, seed)
    outcome = ui.background_plan("Validating", seed, plan)
    if (result := outcome.value) is None:
        return
    if outcome.complete:
        show_reading(f"{result.repeats} random halvings of the training rows", result.choices, result.curves)
    table = result.table.set_index("selector").drop(columns="excess_mse").dropna(axis=1)
    left, right = st.columns(2)
    with left:
        st.markdown(f"{CURVES} This is the first halving only.")
        ui.show_chart(curves_figure(result.curves))
    with right:
        st.markdown(f"**The choices over {result.repeats} halvings.** {DOTTED * ('target' in table.index)}")
        ui.show_chart(choices_figure(result.choices, log_spaced=True))
    columns = {
        "median_penalty": st.column_config.NumberColumn("Median penalty", format="%.3g"),
        "excess_share": st.column_config.NumberColumn("Test error above its lowest", format="percent"),
    }
    st.dataframe(table.rename(index=SELECTORS).rename_axis("Scored by"), column_config=columns, width="content")
    st.markdown(REMEDY)
    ui.show_notes(result.notes)


ui.begin("Does validation choose the right penalty?")
st.markdown(
    "A ridge penalty reins in a model, and validation chooses its size. **Kouw & Loog find that it chooses too small "
    "a penalty** when the test rows are more spread out than the training rows, even with exact importance weights. "
    "Our remedy is to score the penalties on test labels that a second model imputes."
)
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    data = ui.linked_view("data", "Data", DATA)
if data == "paper":
    paper_example(controls)
else:
    current_data()
