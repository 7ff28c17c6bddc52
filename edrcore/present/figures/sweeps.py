"""Curves against one setting: the sweeps, and Wang & Rudin's studies."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from edrcore.assess.metrics import LABELS, Metric
from edrcore.present.figures.style import METHOD_COLOURS, finish
from edrcore.teaching.studies.engine.grid import StudyResults
from edrcore.teaching.studies.engine.methods import BASELINE, label
from edrcore.teaching.studies.papers.published import ERRORS
from edrcore.teaching.studies.sweeps import Sweep, Swept

AXES: dict[Swept, str] = {"k": "Directions (K)", "lam": "Price of uneven weights (λ)", "n": "Training rows (N)"}
ESS_TITLE = "Effective sample size"
Y_AXES: dict[str, dict[str, object]] = {
    "loss": {"rangemode": "nonnegative"},
    "ess_share": {"tickformat": ".0%", "range": [0, 1.08]},
    "loss_sd": {"rangemode": "tozero"},
}
DODGE = 0.13  # of the step between two values


def sweep_figure(
    results: StudyResults | Sweep, swept: Swept, metric: Metric, n_components: int | str = "K", *, errors: bool = True
) -> go.Figure:
    """The panels of the paper's Figure 4. Errors are in units of the unweighted one, except against N.

    The spread needs repeats. Without `errors` there is only the effective sample size, for data that cannot rank.
    """
    table = results.table[results.table["metric"] == metric]
    baseline = table[swept].map(table[table["method"] == BASELINE].set_index(swept)["loss"])
    table = table.assign(above=table["high"] - table["difference"])
    panels = {"loss": LABELS[metric], "ess_share": ESS_TITLE, "loss_sd": "Spread of the error"}
    if swept != "n" and (baseline > 0).all():
        table[["loss", "loss_sd", "above"]] = table[["loss", "loss_sd", "above"]].div(baseline, axis=0)
        panels["loss"] += " (UW = 1)"
    if not errors:
        panels = {"ess_share": ESS_TITLE}
    elif table["loss_sd"].isna().all():
        del panels["loss_sd"]

    # The values are evenly spaced, and the methods stand side by side at each, so that no bar hides another.
    values, methods = sorted(set(table[swept])), list(table["method"].unique())
    side = table["method"].map(methods.index) - (len(methods) - 1) / 2
    table = table.assign(at=table[swept].map(values.index) + side * DODGE)
    heights = [300, *[170] * (len(panels) - 1)]
    figure = make_subplots(
        len(panels), 1, subplot_titles=list(panels.values()), row_heights=heights, vertical_spacing=70 / sum(heights)
    )
    for row, measure in enumerate(panels, 1):
        _add_lines(figure, table, "at", measure, (row, 1), n_components, bars=measure == "loss")
        figure.update_yaxes(row=row, **Y_AXES[measure])
    # A stretch of the unweighted error runs under each value's bars, which are read against it.
    for place, value in enumerate(values if errors else ()):
        for level in table.loc[(table[swept] == value) & (table["method"] == BASELINE), "loss"]:
            ends = {"x0": place - 0.4, "x1": place + 0.4, "y0": level, "y1": level}
            figure.add_shape(type="line", line={"color": METHOD_COLOURS[BASELINE], "width": 2}, row=1, col=1, **ends)
    finish(figure, height=sum(heights) + 150)
    ticks = {"tickvals": list(range(len(values))), "ticktext": [f"{value:,g}" for value in values]}
    figure.update_xaxes(range=[-0.5, len(values) - 0.5], zeroline=False, **ticks)
    figure.update_xaxes(title_text=AXES[swept], title_standoff=4).update_annotations(font_size=15)
    return figure.update_layout(legend={"y": 1 + 30 / sum(heights)})


def examples_figure(results: StudyResults) -> go.Figure:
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
    return _finish_by_size(figure, pd.concat([table["n"], ERRORS["n"]]), height=460)


def subgroup_figure(results: StudyResults, metric: Metric) -> go.Figure:
    """The two panels of the paper's Figure 5, once for each way of sampling."""
    table = results.table[results.table["metric"] == metric]
    splits = list(table["split"].unique())
    titles = [f"{title},<br>split {split}" for split in splits for title in (LABELS[metric], ESS_TITLE)]
    figure = make_subplots(len(splits), 2, subplot_titles=titles, vertical_spacing=0.2)
    for row, split in enumerate(splits, 1):
        for column, measure in enumerate(("loss", "ess"), 1):
            _add_lines(figure, table[table["split"] == split], "n", measure, (row, column), 1)
    figure.update_yaxes(matches="y", col=1)
    return _finish_by_size(figure, table["n"], height=110 + 320 * len(splits))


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
            error_y={"array": rows["above"], "thickness": 2, "width": 3} if bars and method != BASELINE else None,
            mode="markers" if bars and method == BASELINE else "lines+markers",
            line={"color": colour, "width": 2.5, "dash": dash},
            name=label(str(method), n_components),
            legendgroup=method,
            showlegend=panel == (1, 1),
            zorder=int(method == "default"),
            hovertemplate="%{y:.3~g}",
            row=panel[0],
            col=panel[1],
        )


def _finish_by_size(figure: go.Figure, levels: pd.Series, height: int) -> go.Figure:
    finish(figure, x=AXES["n"], height=height)
    ticks = sorted(set(levels))
    figure.update_xaxes(tickvals=ticks, type="log" if ticks[-1] > 5 * ticks[0] else "linear")
    figure.update_annotations(font_size=15)
    title_lines = 1 + max(title.text.count("<br>") for title in figure.layout.annotations)
    return figure.update_layout(legend={"y": 1 + 45 * title_lines / height}, hovermode="x")
