from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.figures.cv_shift import choices_figure, curves_figure, domains_figure
from edrcore.studies.papers.cv_shift import QUICK_REPEATS, SWAP_BEYOND, cv_shift_plan, cv_shift_sample
from edrcore.studies.papers.cv_shift_curves import SELECTORS
from edrcore.studies.papers.cv_shift_own import own_cv_shift_plan

DATA = {"paper": "Kouw & Loog's example", "current": "My current data"}
CASES = {"right": "Right, as in the paper", "wrong": "Wrong far from zero"}
CURVES = "**Each curve is one way to score the penalties.** Its lowest point is the penalty that it chooses."
REMEDY = (
    "Our remedy, imputed labels, fits a second model to the validation rows and scores each penalty against that "
    "model's predictions on the unlabelled test rows. It is only as good as that model."
)


def paper_example() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        spread = ui.linked_slider("spread", "Test rows' spread (training: 1)", 0.1, 4.0, 3.0, step=0.1, width=320)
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
    chosen = sample.curves.choices.set_index("selector")["penalty"]
    st.info(
        f"On this draw the best penalty for the test rows is **{chosen['target']:g}**. Plain validation chooses "
        f"**{chosen['unweighted']:g}**, exact weights choose **{chosen['true']:g}**, and our remedy chooses "
        f"**{chosen['imputed']:g}**.",
        icon=":material/lightbulb:",
    )
    left, right = st.columns([2, 3])
    with left:
        st.markdown("**Training and test rows** share one rule for the class.")
        ui.show_chart(domains_figure(sample))
    with right:
        st.markdown(CURVES)
        ui.show_chart(curves_figure(sample.curves))
    st.markdown(f"Weights cannot stand in for rows that training lacks, so widely spread test rows fool them. {REMEDY}")

    st.subheader("Was that luck? The same on fresh draws", anchor=False)
    plan = partial(cv_shift_plan, QUICK_REPEATS, [spread], seed)
    if result := ui.background_plan("Repeating", (spread, seed), plan, uses_data=False).value:
        ui.show_chart(choices_figure(result.choices_at(spread, wrong)))
        st.caption(f"{result.repeats} draws. The dotted line is the median optimum, which uses the test labels.")


def current_data() -> None:
    ui.data_line()
    seed = ui.current_settings().random_state
    plan = partial(own_cv_shift_plan, ui.current_problem(), QUICK_REPEATS, seed)
    if (result := ui.background_plan("Validating", seed, plan).value) is None:
        return
    table = result.table.set_index("selector").dropna(axis=1)
    typical = {name: f"**{float(f'{penalty:.2g}'):,g}**" for name, penalty in table["median_penalty"].items()}
    best = f" By the test labels, the best is {typical['target']}." if "target" in typical else ""
    st.info(
        f"Plain validation typically chooses a penalty of {typical['unweighted']}, uLSIF's weights choose "
        f"{typical['ulsif']}, and our remedy chooses {typical['imputed']}.{best}",
        icon=":material/lightbulb:",
    )
    left, right = st.columns(2)
    with left:
        st.markdown(f"{CURVES} This is the first halving.")
        ui.show_chart(curves_figure(result.curves))
    with right:
        optimum = " The dotted line is the median optimum." * ("target" in typical)
        st.markdown(f"**The choices over {result.repeats} random halvings** of the training rows.{optimum}")
        ui.show_chart(choices_figure(result.choices, log_spaced=True))
    columns = {
        "median_penalty": st.column_config.NumberColumn("Median penalty", format="%.3g"),
        "excess_mse": st.column_config.NumberColumn("Squared test error above the optimum", format="%.3g"),
    }
    st.dataframe(table.rename(index=SELECTORS).rename_axis("Scored by"), column_config=columns, width="content")
    st.markdown(f"Here, as in Kouw & Loog, “target” means your test rows. {REMEDY}")
    ui.show_notes(result.notes)


ui.begin("Cross-validation under shift")
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(
        "A ridge penalty reins in a model, and validation chooses its size. Is that choice right for shifted data?"
    )
    data = ui.linked_view("data", "Data", DATA)
if data == "paper":
    paper_example()
else:
    current_data()
