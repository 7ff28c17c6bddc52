"""Later batches side by side: the error that was expected, and the real one where labels came."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from edrcore.assess.metrics import LABELS
from edrcore.monitoring.check import Check
from edrcore.present.figures.style import MODEL, NEUTRAL, TEST, TEST_SYMBOL, finish, short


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
    table, figure = history_table(checks), go.Figure()
    looks = (
        ("expected", "Expected (90%)", MODEL, "circle", -0.1),
        ("real", "Real, by the labels", TEST, TEST_SYMBOL, 0.1),
    )
    for title, name, colour, symbol, side in looks:
        if len(rows := table[[title, f"{title} low", f"{title} high"]].dropna().astype(float)):
            reach = {
                "array": rows.iloc[:, 2] - rows[title],
                "arrayminus": rows[title] - rows.iloc[:, 1],
                "thickness": 2,
                "width": 4,
            }
            marker = {
                "color": [NEUTRAL if word == "broken" else colour for word in table["word"][rows.index]],
                "symbol": symbol,
                "size": 11,
            }
            figure.add_scatter(
                x=rows.index + side,
                y=rows[title],
                name=name,
                mode="markers",
                marker=marker,
                error_y=reach | {"color": colour},
                hovertemplate="%{y:.3g}<extra></extra>",
                showlegend=True,
            )
    ticks = [
        f"{short(check.name)}<br>{check.word if check.word == 'fine' else f'<b>{check.word}</b>'}" for check in checks
    ]
    figure.update_xaxes(tickvals=table.index, ticktext=ticks, range=[-0.6, len(table) - 0.4], zeroline=False)
    return finish(figure.update_yaxes(rangemode="tozero"), y=LABELS[checks[0].metric], height=320)
