"""The Diagnostics page's slower evidence: the trade-off, and the truth where the data are synthetic."""

from functools import partial

import pandas as pd
import streamlit as st

from edrcore.assess.report import Report
from edrcore.assess.simulation import POPULATION, Draw, simulate
from edrcore.methods.variants import REWEIGHTED
from edrcore.present.figures.diagnostics import tradeoff_figure
from edrcore.present.figures.examples import example_figure
from edrcore.results import Fitted
from edrcore.tables.datasets.examples import EXAMPLES
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.tables.names import number
from edrcore.teaching.studies.sweeps import Swept
from edrcore.teaching.studies.tradeoff import tradeoff_plan
from edrcore.ui.charts import show_chart
from edrcore.ui.runtime.state import current_source
from edrcore.ui.runtime.waiting import background, background_plan

SWEPT: tuple[Swept, ...] = ("k", "lam")


def show_tradeoff(fitted: Fitted, report: Report) -> None:
    source = current_source()
    draw = _draw(source) if isinstance(source, ExampleSource) else None
    st.markdown(
        "More directions, or a smaller λ, can correct more of the shift (less bias) but rest on fewer rows (more "
        "standard error). If one direction is enough, more of them only blur the weights, and both rise."
    )
    plan = partial(tradeoff_plan, fitted, report.metric, draw)
    table = background_plan("Trying other settings", (fitted.settings, report.metric), plan).value
    for column, swept in zip(st.columns(2, gap="large"), SWEPT, strict=True):
        if table is not None and swept in table:
            with column:
                show_chart(tradeoff_figure(table, swept, report))
    st.caption(
        "Lower is better. Both belong to the weighted error estimate of the paper's model, refitted at each setting, "
        "so they can differ from the Bias tab's. The estimates assume an unchanged rule, and on a few hundred rows "
        "they are rough."
    )


def show_truth(fitted: Fitted, report: Report, source: ExampleSource) -> None:
    st.markdown(
        f"These data are synthetic, so {POPULATION:,} fresh rows of each population give the true figures. The "
        "estimates use no test labels, and assume that the target follows the same rule in both tables."
    )
    work = partial(simulate, _draw(source), fitted.core, report.metric)
    truth = background("Simulating", (fitted.settings, report.metric), work).value
    if truth is not None:
        estimate = report.assessment.errors.estimate.error(REWEIGHTED, report.metric)
        rows = [
            ("The reweighted model's error", estimate, truth.test_loss),
            ("Bias of the weighted error", report.bias.estimate, truth.bias),
            ("Its standard error (√ variance)", report.bias.standard_error, truth.standard_error),
        ]
        table = pd.DataFrame([(name, number(a), number(b)) for name, a, b in rows], columns=["", "Estimated", "True"])
        st.dataframe(table, hide_index=True, width="content")
    if source.name not in ("1", "2"):
        return
    example = int(source.name), source.noise, fitted.settings.random_state
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(f"The data (the paper's Figure {source.name})", anchor=False)
        show_chart(example_figure(*example, reweighted=False))
        st.caption("The training rows form a V, and the test rows lie on its right-hand side.")
    with right:
        st.subheader("What the weights see (Figure 3)", anchor=False)
        show_chart(example_figure(*example, reweighted=True))
        st.caption(
            "Weighted along either feature, the training rows match the test rows, so the better one shows."
            if source.name == "1"
            else "Weighted along X1 or along X2, the training rows look the same. Only X2 is right for the test rows."
        )


def _draw(source: ExampleSource) -> Draw:
    return partial(EXAMPLES[source.name].make, noise=source.noise)
