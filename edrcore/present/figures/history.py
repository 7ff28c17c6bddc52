"""Later batches side by side: the error that was expected, and the real one where labels came."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from edrcore.assess.metrics import LABELS
from edrcore.monitoring.check import Check
from edrcore.present.figures.chart import axis, chart, dots, whiskers
from edrcore.present.figures.style import MODEL, TEST, TEST_SYMBOL, literal, short


def history_table(checks: Sequence[Check]) -> pd.DataFrame:
    """AUC stands as itself, and not as a loss."""
    rows = []
    for check in checks:
        row = {
            "batch": check.name,
            "word": check.word,
            "rows": len(check.positions),
            "model": check.model,
            "metric": check.metric,
        }
        for title, loss in (("expected", check.expected_loss), ("real", check.real_loss)):
            ends = [None] * 3 if loss is None else vars(loss.shown(check.metric)).values()
            row |= dict(zip((title, f"{title} low", f"{title} high"), ends, strict=True))
        rows.append(row | {"labels": check.n_labels, "reasons": " ".join(check.reasons)})
    return pd.DataFrame(rows)


def history_figure(checks: Sequence[Check]) -> go.Figure:
    table, traces = history_table(checks), []
    for column, name, colour, symbol, side in (
        ("expected", "Expected (90%)", MODEL, "circle", -0.1),
        ("real", "Real, by the labels", TEST, TEST_SYMBOL, 0.1),
    ):
        rows = table.dropna(subset=column)
        figures = rows[[column, f"{column} low", f"{column} high"]].to_numpy(float).T
        more = {"error_y": whiskers(*figures, color=colour), "hovertext": [literal(each) for each in rows["batch"]]}
        traces.append(dots(name, rows.index + side, figures[0], colour, 11, symbol, hoverinfo="y+text", **more))
    ticks = [f"{short(each.name)}<br>{each.word if each.word == 'fine' else f'<b>{each.word}</b>'}" for each in checks]
    x = axis("Batch", tickvals=table.index, ticktext=ticks, range=[-0.6, len(table) - 0.4])
    return chart("later-files", traces, x, axis(LABELS[checks[0].metric], rangemode="tozero"), showlegend=True)
