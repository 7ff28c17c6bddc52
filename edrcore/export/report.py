"""report.html: one file that opens offline, for a reader who has never seen the app."""

from itertools import count

import pandas as pd
import plotly.graph_objects as go
import plotly.io as pio
from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from edrcore.analysis import Analysis
from edrcore.data.names import number
from edrcore.diagnostics.report import Report
from edrcore.diagnostics.wording import BLIND_SPOT
from edrcore.export.summary import PURPOSE_OF_WEIGHTS, versions
from edrcore.export.tables import coefficients_table
from edrcore.figures.evidence import Panel, bias_panels, loss_panel, shift_panels, variance_panels
from edrcore.figures.loadings import loadings_caption, loadings_figure
from edrcore.figures.projection import projection_caption, projection_figure

MAX_TABLE_ROWS = 40


def report_html(analysis: Analysis, report: Report, title: str) -> str:
    units = "Change in the target" if analysis.problem.task == "regression" else "Change in the class's log-odds"
    sections = {
        "The error to expect": [loss_panel(analysis, report)],
        "The model": [
            Panel("The projection", projection_caption(analysis), projection_figure(analysis)),
            Panel("What the projection uses", loadings_caption(analysis), loadings_figure(analysis)),
            *(
                [Panel("Coefficients", f"{units} for one unit of each column.", table=coefficients_table(analysis))]
                if analysis.settings.learner == "linear"
                else []
            ),
        ],
        "The shift": shift_panels(report),
        "What the weights cost": variance_panels(analysis, report),
        "What could mislead": bias_panels(report),
    }
    chart_numbers, template = count(), pio.templates["plotly_white"].to_plotly_json()

    def chart(figure: go.Figure) -> str:
        # Set on the figure itself, the template would be validated afresh, which takes longer than drawing.
        plain = figure.to_dict()
        plain["layout"]["template"] = template
        options = {"full_html": False, "include_plotlyjs": False, "config": {"displayModeBar": False}}
        return pio.to_html(plain, validate=False, div_id=f"chart-{next(chart_numbers)}", **options)

    environment = Environment(loader=PackageLoader("edrcore.export", "."), autoescape=True, trim_blocks=True)
    return environment.get_template("report.html.jinja").render(
        title=title,
        analysis=analysis,
        problem=analysis.problem,
        report=report,
        sections=sections,
        objection=report.objection,
        blind_spot=BLIND_SPOT,
        purpose_of_weights=PURPOSE_OF_WEIGHTS,
        versions=versions(),
        plotly=get_plotlyjs(),
        chart=chart,
        cells=_cells,
    )


def _cells(table: pd.DataFrame) -> list[list[object]]:
    rows = table.head(MAX_TABLE_ROWS).itertuples(index=False)
    return [[number(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]
