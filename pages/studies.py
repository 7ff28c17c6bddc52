from collections.abc import Callable
from typing import Any

import streamlit as st

from edrcore import ui
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.figures.cv_shift import study_figure
from edrcore.present.figures.sweeps import examples_figure, subgroup_figure, sweep_figure
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.teaching.studies.engine.grid import StudyResults
from edrcore.teaching.studies.papers import published, runs, wang_rudin
from edrcore.teaching.studies.papers.cv_shift import CvShiftResult

TITLES = {
    "examples": "Two examples",
    "dimensions": "How many dimensions?",
    "subgroup": "A model for a subgroup",
    "cv-shift": "Validation under shift",
}


def show_run(run: runs.QuickRun, show: Callable[[Any], None]) -> None:
    """The results so far, their downloads once they are whole, and the command that gives the same files."""
    outcome = ui.background_plan("Running the study", run.command, run.plan, uses_data=False)
    with st.container():
        if outcome.value is not None:
            show(outcome.value)
    tables = runs.result_tables(outcome.value) if outcome.complete and outcome.value is not None else {}
    with st.container(horizontal=True):
        for file, table in tables.items():
            st.download_button(
                f"Download {file}", safe_csv(table), file, "text/csv", on_click="ignore", icon=":material/download:"
            )
    st.markdown(
        "This is a quick run, so expect noise. This command repeats it and writes the same numbers. Leave out "
        "`--repeats` for the full number of repeats."
    )
    st.code(run.command, language=None, wrap_lines=True)


def examples(seed: int) -> None:
    st.markdown(
        "**Can the search find the one feature that matters?** The paper finds it in Example 1, and about halves the "
        "error. In Example 2 two features look equally good, and it is fooled half the time (Tables 1 and 2)."
    )

    def show(results: StudyResults) -> None:
        ui.show_chart(examples_figure(results))
        ui.show_notes(results.notes)
        st.markdown(
            f"**Mean absolute error (and its spread)**: the paper's 50 repeats beside up to {runs.REPEATS} here"
        )
        st.dataframe(published.errors_beside(results.table), hide_index=True, height="content")
        st.markdown("**How far JP(1) leans on X1 and X2** at N = 200. The best answer is 0 and 1.")
        st.dataframe(published.loadings_beside(results.table), hide_index=True)

    show_run(runs.examples(seed), show)


def dimensions(seed: int) -> None:
    st.markdown(
        "**Do fewer dimensions help on real data?** The paper finds that it depends on the table: often some K beats "
        "both baselines, and from K = 2 to K = 1 the effective sample size and the spread both tend to rise (Figure 4)."
    )
    keys = list(BUNDLED)
    key = ui.linked_choice("table", "Table", keys, keys[0], st.selectbox, format_func=lambda key: BUNDLED[key].title)
    st.caption(
        f"The paper's tables do not come with the app, so this induces a shift in another: {BUNDLED[key].credit}."
    )

    def show(results: StudyResults) -> None:
        ui.show_chart(sweep_figure(results, "k", results.headline))
        ui.show_notes(results.notes)

    show_run(runs.dimensions(seed, key), show)


def subgroup(seed: int) -> None:
    st.markdown(
        "**Can everyone's data improve a model for a small group?** Predicting depression at ages 18 to 24, the paper "
        "finds JP(1) best when labels are scarce, with nearly every row effective, and the subgroup alone far worse "
        "(Figure 5). On the same survey, we could not reproduce that lead."
    )
    stand_in = BUNDLED[wang_rudin.STAND_IN_TABLE]
    st.markdown(
        "The paper's survey does not come with the app, so this predicts the progression of diabetes for patients up "
        f"to 35 years old ({stand_in.credit})."
    )

    def show(results: StudyResults) -> None:
        ui.show_chart(subgroup_figure(results, results.headline))
        ui.show_notes(results.notes)

    show_run(runs.subgroup(seed), show)


def cv_shift(seed: int) -> None:
    st.markdown(
        "**Does weighted validation choose the right ridge penalty?** Kouw & Loog find that it chooses far too little "
        "when the test rows are more spread out than the training rows, even with exact weights."
    )
    ui.link_to("validation", "Explore one draw, or your own data", ":material/rule:")

    def show(result: CvShiftResult) -> None:
        ui.show_chart(study_figure(result))
        st.markdown(f"**Mean chosen penalty**: the authors' 50 repeats beside {result.repeats} here, for each spread")
        st.dataframe(published.penalties_beside(result.table), hide_index=True, height="content")

    show_run(runs.cv_shift(seed), show)


ui.begin("The papers' experiments")
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = ui.linked_view("study", "Study", TITLES)
    with st.popover("Options", icon=":material/tune:"):
        seed = ui.seed_input()
{"examples": examples, "dimensions": dimensions, "subgroup": subgroup, "cv-shift": cv_shift}[name](seed)
