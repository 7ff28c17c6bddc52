"""report.html: one file that opens offline, for a reader who has never seen the app."""

from itertools import count

import pandas as pd
import plotly.graph_objects as go
import plotly.io as pio
from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from edrcore.assess.wording import BLIND_SPOT
from edrcore.methods.variants import REWEIGHTED
from edrcore.present.export.contents import PREDICTIONS, Contents
from edrcore.present.export.statements import PURPOSE_OF_WEIGHTS, row_columns
from edrcore.present.export.summary import versions
from edrcore.present.export.tables import is_linear
from edrcore.present.figures.change import change_panels
from edrcore.present.figures.evidence import Panel, bias_panels, loss_panel, shift_panels, variance_panels
from edrcore.present.figures.labels import adaptation_caption, adaptation_figure
from edrcore.present.figures.loadings import loadings_caption, loadings_figure
from edrcore.present.figures.projection import projection_caption, projection_figure
from edrcore.results import Results
from edrcore.tables.names import number

MAX_TABLE_ROWS = 40


def report_html(contents: Contents) -> str:
    results, report = contents.results, contents.results.report
    hidden_bias, rivals = bias_panels(report)
    sections = {
        "What changed, and what it costs": change_panels(report, results.problem.target),
        "What your labels show": [] if results.labels is None else [_labels_panel(results)],
        "The error to expect": [loss_panel(report)],
        "The model": [
            Panel("The projection", projection_caption(results), projection_figure(results)),
            Panel("What the projection uses", loadings_caption(results), loadings_figure(results)),
            _columns_panel(contents),
        ],
        "The shift": shift_panels(report),
        "What the weights cost": variance_panels(results),
        # The bias rests on point estimates of the error, which mislead where the data cannot rank the models.
        "What could mislead": [hidden_bias, rivals] if report.assessment.errors.estimate.can_rank else [rivals],
    }
    chart_numbers, template = count(), pio.templates["plotly_white"].to_plotly_json()

    def chart(figure: go.Figure) -> str:
        # Set on the figure itself, the template would be validated afresh, which takes longer than drawing.
        plain = figure.to_dict()
        plain["layout"]["template"] = template
        options = {"full_html": False, "include_plotlyjs": False, "config": {"displayModeBar": False}}
        return pio.to_html(plain, validate=False, div_id=f"chart-{next(chart_numbers)}", **options)

    environment = Environment(loader=PackageLoader("edrcore.present.export", "."), autoescape=True, trim_blocks=True)
    return environment.get_template("report.html.jinja").render(
        contents=contents,
        results=results,
        problem=results.problem,
        report=report,
        sections={heading: panels for heading, panels in sections.items() if panels},
        file_to_use=PREDICTIONS,
        row_columns=row_columns(results),
        blind_spot=BLIND_SPOT,
        purpose_of_weights=PURPOSE_OF_WEIGHTS,
        versions=versions(),
        plotly=get_plotlyjs(),
        chart=chart,
        cells=_cells,
    )


def _labels_panel(results: Results) -> Panel:
    return Panel("Before and after the correction", adaptation_caption(results), adaptation_figure(results))


def _columns_panel(contents: Contents) -> Panel:
    table = contents.columns.rename(columns={"coefficient": REWEIGHTED, "importance": REWEIGHTED})
    if is_linear(contents.results):
        what = "the target" if contents.results.problem.task == "regression" else "the class's log-odds"
        return Panel("Coefficients", f"Change in {what} for one unit of each column.", table=table)
    return Panel(
        "What the predictions rely on",
        "Each column's share of how far the predictions move when one column is shuffled.",
        table=table.set_index("feature").map("{:.0%}".format).reset_index(),
    )


def _cells(table: pd.DataFrame) -> list[list[object]]:
    rows = table.head(MAX_TABLE_ROWS).itertuples(index=False)
    return [[number(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]
