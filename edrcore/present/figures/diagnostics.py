"""Pictures of a diagnostic report."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.assess.metrics import LABELS, row_metric
from edrcore.assess.report import Report
from edrcore.assess.rivals import Rival
from edrcore.present.figures.chart import (
    axis,
    band,
    bars,
    chart,
    dots,
    line,
    marked_line,
    named_rows,
    padded,
    rows_to_predict,
    upright,
)
from edrcore.present.figures.style import AMBER, MODEL, NEUTRAL, PAPER, short
from edrcore.present.figures.sweeps import AXES
from edrcore.results import Fitted
from edrcore.teaching.studies.sweeps import Swept

MAX_COLUMNS = 15


def bias_figure(report: Report) -> go.Figure:
    bias = report.bias
    sizes = {
        "Weighted error": bias.projected_estimate,
        "Its bias": bias.estimate,
        "Its standard error": bias.standard_error,
    }
    trace = bars("Estimate", list(sizes.values()), sizes, [MODEL, AMBER, PAPER])
    return chart("bias", [trace], LABELS[row_metric(report.metric)], named_rows(sizes), 240)


def balance_figure(report: Report) -> go.Figure:
    """A love plot of the columns that matter most and of those that moved most."""
    columns = sorted(report.shift.columns, key=lambda each: (not each.matters, -abs(each.gap_before)))[:MAX_COLUMNS]
    labels = [f"<b>{short(each.name)} ★</b>" if each.matters else short(each.name) for each in columns]
    rows = named_rows([each.name for each in columns], labels)
    traces = [
        dots("Before weighting", [each.gap_before for each in columns], rows["tickvals"], NEUTRAL, 11, "circle-open"),
        dots("After", [each.gap_after for each in columns], rows["tickvals"], MODEL, 11),
    ]
    x = "Test mean − training mean,<br>in standard deviations"
    return chart("balance", traces, x, rows, max(280, 130 + 22 * len(columns)), shapes=[band(-0.1, 0.1)])


def histogram_figure(fitted: Fitted) -> go.Figure:
    counts, edges = np.histogram(fitted.estimator.weights_, bins=30, range=(0, max(fitted.estimator.weights_.max(), 2)))
    trace = {"type": "bar", "name": "Weights", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker_color": MODEL}
    return chart("weights-histogram", [trace], "Weight", "Training rows", 280, shapes=[upright(1, "unweighted")])


def stability_figure(fitted: Fitted, report: Report) -> go.Figure:
    """Each column's share of the subspace, which does not depend on the choice of basis."""
    k = fitted.settings.n_components
    chosen = (fitted.estimator.components_**2).sum(axis=0) / k
    resampled = (report.variance.resample_loadings**2).sum(axis=2) / k
    shown = np.argsort(-(chosen + resampled.mean(axis=0)), kind="stable")[:8]
    names = fitted.estimator.encoded_names_[shown]
    fit = bars("This fit", chosen[shown], names, MODEL, opacity=0.6)
    resamples = dots("Resamples", resampled[:, shown].ravel(), fit["y"] * len(resampled), AMBER, opacity=0.7)
    x = axis("Share of the projection", tickformat=".0%", range=[-0.03, 1.03])
    return chart("projection-stability", [fit, resamples], x, named_rows(names), 300)


def rival_figure(rival: Rival) -> go.Figure:
    x, y = rival.chosen.test_predictions, rival.other.test_predictions
    traces = [line("Agreement", padded(x, y), padded(x, y), NEUTRAL, 2, "dot"), rows_to_predict(x, y, "Test rows")]
    return chart("rival-projection", traces, "Predicted by the chosen projection", "Predicted by the rival")


def tradeoff_figure(table: pd.DataFrame, swept: Swept, report: Report) -> go.Figure:
    rows, traces = table.dropna(subset=swept), []
    for name, colour in ("Bias", AMBER), ("Standard error", PAPER):
        traces.append(marked_line(f"{name}, estimated", rows[swept], rows[f"{name}, estimated"], colour))
        if (true := f"{name}, true") in rows:
            traces.append(marked_line(true, rows[swept], rows[true], colour, 10, "diamond-open", width=2, dash="dot"))
    x = axis(AXES[swept], type="log" if swept == "lam" else "linear", tickvals=rows[swept])
    return chart(f"trade-off-{swept}", traces, x, axis(LABELS[row_metric(report.metric)], rangemode="tozero"), 340)
