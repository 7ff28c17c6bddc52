"""Figures for cross-validation under shift: the two domains, the error curves and the chosen ridge penalties."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from edrcore.present.figures.style import (
    METHOD_COLOURS,
    NEUTRAL,
    TEST,
    TEST_SYMBOL,
    TRAIN,
    TRAIN_SYMBOL,
    finish,
)
from edrcore.teaching.studies.papers.cv_shift import PENALTIES, CvShiftResult, CvShiftSample
from edrcore.teaching.studies.papers.cv_shift_curves import SELECTORS, Curves, penalty_text

# The weight estimators' colours are close kin, so each selector has its own marker too.
SYMBOLS = {
    "unweighted": TRAIN_SYMBOL,
    "gaussian": "square",
    "kliep": "triangle-up",
    "kmm": "triangle-down",
    "nearest": "cross",
    "ulsif": "x",
    "true": "hexagram",
    "target": TEST_SYMBOL,
    "imputed": "circle-open",
}
HEADLINE = ("unweighted", "true", "target", "imputed")


def domains_figure(sample: CvShiftSample) -> go.Figure:
    """Where each domain's rows lie and, beneath, their classes with the true and the imputed chance of class +1."""
    figure = make_subplots(rows=2, shared_xaxes=True, vertical_spacing=0.06)
    reach = np.ceil(np.abs(np.append(sample.source_x, sample.target_x)).max())
    bins = {"start": -reach, "end": reach, "size": reach / 16}
    domains = (
        ("Training", sample.source_x, sample.source_y, TRAIN, TRAIN_SYMBOL, 0.56),
        ("Test", sample.target_x, sample.target_y, TEST, TEST_SYMBOL, 0.64),
    )
    for name, x, y, colour, symbol, offset in domains:
        shared = {"x": x, "name": name, "legendgroup": name, "opacity": 0.6}
        figure.add_histogram(histnorm="percent", xbins=bins, marker_color=colour, row=1, col=1, **shared)
        marker = {"color": colour, "symbol": symbol}
        figure.add_scatter(
            y=0.5 + offset * y, mode="markers", marker=marker, showlegend=False, hoverinfo="x", row=2, col=1, **shared
        )
    grid = np.linspace(-reach, reach, 401)
    for name, chance, line in (
        ("True chance", sample.true_chance(grid), {"color": NEUTRAL, "width": 4}),
        ("Imputed chance", sample.imputed_chance(grid), _line("imputed")),
    ):
        figure.add_scatter(x=grid, y=chance, mode="lines", name=name, line=line, row=2, col=1)
    figure.update_layout(barmode="overlay")
    figure.update_yaxes(title_text="Share of rows", ticksuffix="%", row=1)
    figure.update_yaxes(title_text="Chance of class +1", tickvals=[0, 0.5, 1], tickformat=".0%", row=2)
    figure.update_xaxes(title_text="The one feature", row=2)
    return _legend_below(finish(figure, height=420))


def curves_figure(curves: Curves, selectors: Collection[str] = SELECTORS) -> go.Figure:
    """Error against the ridge penalty, with a marker on each curve's minimum."""
    figure = go.Figure()
    shown = curves.errors[[name for name in curves.errors.columns if name in selectors]]
    hover = "Ridge penalty %{x:,.3~r}<br>Error %{y:.4~r}"
    styles = {name: {"line": _line(name), "legendgroup": name, "hovertemplate": hover} for name in shown.columns}
    for name, style in styles.items():
        figure.add_scatter(x=shown.index, y=shown[name], mode="lines", name=SELECTORS[name], showlegend=False, **style)
    for name, style in styles.items():  # after every line, so that none covers a marker
        penalty = shown.index[int(shown[name].argmin())]
        at_end = penalty in (shown.index[0], shown.index[-1])
        label = f"{SELECTORS[name]}: {penalty_text(penalty)}" + " (grid’s end)" * at_end
        marker = _marker(name, size=13)
        figure.add_scatter(x=[penalty], y=[shown[name].min()], mode="lines+markers", name=label, marker=marker, **style)
    if curves.log_spaced:
        figure.update_xaxes(type="log", dtick=1, tickformat=",~r")
    # A curve can start many times above the rest, which would flatten every minimum.
    low, high = shown.min().min(), min(shown.max().max(), 3 * shown.min().max())
    figure.update_yaxes(range=[low - 0.06 * (high - low), high + 0.03 * (high - low)])
    return _legend_below(
        finish(figure, x="Ridge penalty (markers show each choice)", y="Mean squared error", height=460)
    )


def choices_figure(choices: pd.DataFrame, log_spaced: bool = False) -> go.Figure:
    """Each repeat's chosen penalty, from `CvShiftResult.choices_at` or `OwnCvShiftResult.choices`."""
    figure = go.Figure()
    for name, rows in choices.groupby("selector", sort=False):
        colour = METHOD_COLOURS[str(name)]
        figure.add_box(
            x=rows["penalty"],
            name=SELECTORS[str(name)].replace(" (", "<br>("),
            boxpoints="all",
            pointpos=0,
            jitter=0.6,
            marker={"color": colour, "size": 5, "opacity": 0.6},
            line_color=colour,
        )
    optimum = choices.loc[choices["selector"] == "target", "penalty"]
    if len(optimum):
        figure.add_vline(optimum.median(), line={"color": METHOD_COLOURS["target"], "dash": "dot"})
    if log_spaced:
        figure.update_xaxes(type="log", dtick=1, tickformat=",~r")
    figure.update_yaxes(autorange="reversed")
    figure.update_layout(showlegend=False)
    return finish(figure, x="Chosen ridge penalty (one dot per repeat)", height=460)


def study_figure(result: CvShiftResult) -> go.Figure:
    """The mean chosen penalty and its cost against the target's spread, where the imputing model is right and wrong."""
    titles = ["The paper's<br>set-up", "The imputing<br>model is wrong", "", ""]
    figure = make_subplots(2, 2, shared_xaxes=True, shared_yaxes=True, subplot_titles=titles, vertical_spacing=0.05)
    for column, table in enumerate((result.table, result.wrong_model_table), start=1):
        for selector, rows in table.sort_values("target_sd", kind="stable").groupby("selector", sort=False):
            name = str(selector)
            shared = {
                "x": rows["target_sd"],
                "mode": "lines+markers",
                "name": SELECTORS[name],
                "legendgroup": name,
                "line": _line(name),
                "marker": _marker(name),
                "col": column,
            }
            error = {"array": rows["se_lambda"], "thickness": 1, "width": 0}
            figure.add_scatter(y=rows["mean_lambda"], error_y=error, showlegend=False, row=1, **shared)
            figure.add_scatter(y=rows["excess_mse"], showlegend=column == 1, row=2, **shared)
    figure.add_hline(
        PENALTIES[-1],
        line={"color": NEUTRAL, "dash": "dot", "width": 1},
        annotation_text="largest tried",
        annotation_position="top left",
        row=1,
    )
    figure.update_xaxes(title_text="Test rows' spread<br>(training: 1)", row=2)
    figure.update_yaxes(title_text="Mean chosen ridge penalty", row=1, col=1)
    figure.update_yaxes(title_text="Test error above its lowest", row=2, col=1)
    return finish(figure, height=760).update_layout(legend_y=1.1)


def _legend_below(figure: go.Figure) -> go.Figure:
    """Above the picture, a long legend would push it off a laptop's first screen."""
    return figure.update_layout(legend={"y": 0, "yref": "container", "tracegroupgap": 0}, margin_t=10)


def _line(selector: str) -> dict[str, object]:
    # The imputed curve often lies on the target's, which must show through it.
    dash = "dash" if selector == "imputed" else "solid"
    return {"color": METHOD_COLOURS[selector], "width": 3.5 if selector in HEADLINE else 1.5, "dash": dash}


def _marker(selector: str, size: int = 9) -> dict[str, object]:
    outline = {"color": METHOD_COLOURS[selector], "width": 3 if selector == "imputed" else 0}
    size += 6 if selector == "imputed" else 0  # a ring around the optimum
    return {"color": METHOD_COLOURS[selector], "symbol": SYMBOLS[selector], "size": size, "line": outline}
