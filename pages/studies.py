from collections.abc import Callable
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from edrcore import ui
from edrcore.present.figures.cv_shift import study_figure
from edrcore.present.figures.sweeps import examples_figure, subgroup_figure, sweep_figure
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.sources import bundled_table
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.study import StudyResults
from edrcore.teaching.studies.papers import published, wang_rudin
from edrcore.teaching.studies.papers.cv_shift import QUICK_REPEATS, cv_shift_plan
from edrcore.teaching.studies.papers.wang_rudin import QUICK_DIMENSIONS, QUICK_SIZES
from edrcore.ui.charts import download_table

TITLES = {
    "examples": "Two examples",
    "dimensions": "How many dimensions?",
    "subgroup": "A model for a subgroup",
    "cv-shift": "Validation under shift",
}


def run(
    plan: Callable[[int, int], Plan[Any, StudyResults]],
    draw: Callable[[StudyResults], go.Figure],
    read: Callable[[StudyResults], str],
    *flags: object,
    stem: str,
    repeats: int = wang_rudin.QUICK_REPEATS,
) -> StudyResults | None:
    """The results so far, their downloads once they are whole, and the command that gives the same numbers."""
    command = " ".join(map(str, ("edr study", name, *flags, "--repeats", repeats, "--seed", seed, "--out results")))
    outcome = ui.background_plan("Running the study", command, partial(plan, repeats, seed), uses_data=False)
    if (results := outcome.value) is None:
        return None
    ui.show_notes(results.notes)
    if results.table.empty:
        return None
    with st.container():
        if outcome.complete:
            st.info(f"In {repeats} quick repeats here, {read(results)}", icon=":material/lightbulb:")
    ui.show_chart(draw(results))
    if outcome.complete:
        more = {f"{stem}-{other}": table for other, table in results.more.items()}
        with st.container(horizontal=True):
            for file, table in {stem: results.table, **more}.items():
                download_table(f"Download {file}.csv", table.copy, file)
    st.caption(
        "Expect noise in a quick run. This command writes the same numbers; without `--repeats`, it runs in full."
    )
    st.code(command, language=None, wrap_lines=True)
    return results


def examples() -> None:
    st.markdown(
        "**Can the search find the one feature that matters?** The paper finds it in Example 1, and about halves the "
        "error. In Example 2 two features look equally good, and it is fooled half the time (Tables 1 and 2)."
    )
    plan = partial(wang_rudin.examples_plan, sizes=QUICK_SIZES)
    if results := run(plan, examples_figure, published.read_examples, "--sizes", *QUICK_SIZES, stem="examples"):
        with st.expander("Beside the published tables"):
            st.markdown("**Mean absolute error (and its spread)**. The paper has 50 repeats.")
            st.dataframe(published.errors_beside(results.table), hide_index=True, height="content")
            st.markdown("**How far JP(1) leans on X1 and X2** at N = 200. The best answer is 0 and 1.")
            st.dataframe(published.loadings_beside(results.table), hide_index=True)


def dimensions() -> None:
    st.markdown(
        "**Do fewer dimensions help on real data?** The paper finds that it depends on the table: often some K beats "
        "both baselines, and from K = 2 to K = 1 the effective sample size and the spread both tend to rise (Figure 4)."
    )
    titles = {key: table.title for key, table in BUNDLED.items()}
    with controls:
        key = ui.linked_choice(
            "table", "Table", list(titles), "diabetes", st.selectbox, format_func=titles.get, width=240
        )
    plan = partial(wang_rudin.dimensions_plan, bundled_table(key).rows, BUNDLED[key].roles, dimensions=QUICK_DIMENSIONS)
    flags, read = ("--bundled", key, "--k", *QUICK_DIMENSIONS), partial(published.read_against_unweighted, "k")
    run(plan, lambda results: sweep_figure(results.table, "k"), read, *flags, stem=f"dimensions-{key}")
    st.caption(
        f"The paper's tables do not come with the app, so this induces a shift in another: {BUNDLED[key].credit}."
    )


def subgroup() -> None:
    st.markdown(
        "**Can everyone's data improve a model for a small group?** Predicting depression at ages 18 to 24, the paper "
        "finds JP(1) best when labels are scarce, with nearly every row effective, and the subgroup alone far worse "
        "(Figure 5)."
    )
    key = wang_rudin.STAND_IN_TABLE
    plan = partial(wang_rudin.subgroup_plan, bundled_table(key).rows, BUNDLED[key].roles, wang_rudin.STAND_IN_SUBGROUP)
    run(plan, subgroup_figure, partial(published.read_against_unweighted, "n"), "--bundled", key, stem="subgroup")
    st.caption(
        "The paper's survey does not come with the app, so this predicts the progression of diabetes for patients up "
        f"to 35 years old ({BUNDLED[key].credit})."
    )


def cv_shift() -> None:
    st.markdown(
        "**Does weighted validation choose the right ridge penalty?** Kouw & Loog find that it chooses far too little "
        "when the test rows are more spread out than the training rows, even with exact weights."
    )
    if results := run(cv_shift_plan, study_figure, published.read_penalties, stem="cv-shift", repeats=QUICK_REPEATS):
        with st.expander("Beside the authors' own runs"):
            st.markdown("**Mean chosen penalty** at each spread. The authors have 50 repeats.")
            st.dataframe(published.penalties_beside(results.table), hide_index=True, height="content")
    ui.link_to("validation", "Explore one draw, or your own data", ":material/rule:")


ui.begin("The papers' experiments")
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    name = ui.linked_view("study", "Study", TITLES)
    with st.popover("Options", icon=":material/tune:"):
        seed = ui.seed_input()
{"examples": examples, "dimensions": dimensions, "subgroup": subgroup, "cv-shift": cv_shift}[name]()
ui.link_to("compare", "Next: compare the methods on your own data", ":material/arrow_forward:")
