"""Curves against one setting: the sweeps, and Wang & Rudin's studies."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from edrcore.evaluation.metrics import LABELS, Metric
from edrcore.figures.style import METHOD_COLOURS, finish
from edrcore.studies.engine.grid import Results
from edrcore.studies.engine.methods import BASELINE, label
from edrcore.studies.papers.published import ERRORS
from edrcore.studies.sweeps import Swept

AXES: dict[Swept, str] = {"k": "Directions (K)", "lam": "Price of uneven weights (λ)", "n": "Training rows (N)"}
ESS_TITLE = "Effective sample size"


def sweep_figure(results: Results, swept: Swept, metric: Metric, n_components: int | str = "K") -> go.Figure:
    """The three panels of the paper's Figure 4. Errors are in units of the unweighted one, except against N."""
    table = results.table[results.table["metric"] == metric]
    baseline = table[swept].map(table[table["method"] == BASELINE].set_index(swept)["loss"])
    table = table.assign(above=table["high"] - table["difference"])
    error = "Estimated error" if results.estimated else "Error"
    if swept != "n" and (baseline > 0).all():
        table[["loss", "loss_sd", "above"]] = table[["loss", "loss_sd", "above"]].div(baseline, axis=0)
        error += "<br>(UW = 1)"
    titles = [error, "Effective<br>sample size", "Spread of<br>the error"]
    figure = make_subplots(1, 3, subplot_titles=titles, horizontal_spacing=0.09)
    for column, measure in enumerate(("loss", "ess_share", "loss_sd"), 1):
        _add_lines(figure, table, swept, measure, (1, column), n_components, bars=measure == "loss")
    figure.update_yaxes(tickformat=".0%", range=[0, 1.05], col=2).update_yaxes(rangemode="tozero", col=3)
    figure.update_yaxes(rangemode="nonnegative", col=1)
    _finish_panels(figure, swept, table[swept], height=420)
    return figure.update_xaxes(title_text=None, col=1).update_xaxes(title_text=None, col=3)  # three overlap on a phone


def examples_figure(results: Results) -> go.Figure:
    """Tables 1 and 2 as curves, with the published JP(1) beside ours."""
    table = results.table[results.table["metric"] == "absolute"]
    figure = make_subplots(1, 2, subplot_titles=["Example 1", "Example 2"], shared_yaxes=True)
    for example in (1, 2):
        _add_lines(figure, table[table["example"] == example], "n", "loss", (1, example), 1)
        published = ERRORS[(ERRORS["example"] == example) & (ERRORS["method"] == "jp")]
        figure.add_scatter(
            x=published["n"],
            y=published["loss"],
            mode="markers",
            marker={"color": METHOD_COLOURS["jp"], "symbol": "star-open", "size": 15, "line_width": 2},
            name="JP(1) as published",
            legendgroup="published",
            showlegend=example == 1,
            row=1,
            col=example,
        )
    figure.update_yaxes(rangemode="tozero").update_yaxes(title_text=LABELS["absolute"], col=1)
    return _finish_panels(figure, "n", pd.concat([table["n"], ERRORS["n"]]), height=460)


def subgroup_figure(results: Results, metric: Metric) -> go.Figure:
    """The two panels of the paper's Figure 5, once for each way of sampling."""
    table = results.table[results.table["metric"] == metric]
    splits = list(table["split"].unique())
    titles = [f"{title},<br>split {split}" for split in splits for title in (LABELS[metric], ESS_TITLE)]
    figure = make_subplots(len(splits), 2, subplot_titles=titles, vertical_spacing=0.2)
    for row, split in enumerate(splits, 1):
        for column, measure in enumerate(("loss", "ess"), 1):
            _add_lines(figure, table[table["split"] == split], "n", measure, (row, column), 1)
    figure.update_yaxes(matches="y", col=1)
    return _finish_panels(figure, "n", table["n"], height=110 + 320 * len(splits))


def _add_lines(
    figure: go.Figure,
    table: pd.DataFrame,
    x: str,
    y: str,
    panel: tuple[int, int],
    n_components: int | str,
    bars: bool = False,
) -> None:
    for method, rows in table.groupby("method", sort=False):
        colour = METHOD_COLOURS["jp" if method == "recipe" else str(method)]
        # The default often lies exactly on JP, whose weights it uses. Dashes let both show.
        dash = {"default": "dash", "recipe": "dot"}.get(str(method), "solid")
        figure.add_scatter(
            x=rows[x],
            y=rows[y],
            error_y={"array": rows["above"], "thickness": 1, "width": 3} if bars and method != BASELINE else None,
            mode="lines+markers",
            line={"color": colour, "width": 2.5, "dash": dash},
            name=label(str(method), n_components),
            legendgroup=method,
            showlegend=panel == (1, 1),
            zorder=int(method == "default"),
            hovertemplate="%{y:.3~g}",
            row=panel[0],
            col=panel[1],
        )


def _finish_panels(figure: go.Figure, swept: Swept, levels: Sequence[float] | pd.Series, height: int) -> go.Figure:
    finish(figure, x=AXES[swept], height=height)
    ticks = sorted(set(levels))
    figure.update_xaxes(tickvals=ticks, type="log" if ticks[-1] > 5 * ticks[0] and swept != "k" else "linear")
    figure.update_annotations(font_size=15)
    title_lines = 1 + max(title.text.count("<br>") for title in figure.layout.annotations)
    return figure.update_layout(legend={"y": 1 + 45 * title_lines / height}, hovermode="x")
