"""What a few test labels changed: predicted against real, before and after the correction."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

from edrcore.methods.sample import by_class
from edrcore.present.figures.style import MODEL, NEUTRAL, TEST_SYMBOL, finish, short
from edrcore.results import Results
from edrcore.tables.labels import row_numbers

MAX_POINTS = 1_000


def adaptation_figure(results: Results) -> go.Figure:
    """The labelled rows of an answer that has labels."""
    labels, problem, target = results.labels, results.problem, results.target
    adaptation = results.report.assessment.adaptation
    assert labels is not None
    assert adaptation is not None
    shown = slice(None, None, 1 + (len(labels) - 1) // MAX_POINTS)
    real, rows = labels.to_numpy()[shown], row_numbers(problem)[labels.index][shown]
    coded = (
        results.core.fits[adaptation.base].predict(adaptation.labelled.rows[shown]),
        adaptation.held_out.values[shown],
    )
    if target.classes is None:
        before, after = map(target.labels, coded)
    else:
        before, after = (by_class(each)[real[:, None] == target.classes] for each in coded)
        real = np.array([problem.written_classes.get(each, str(each)) for each in real.tolist()])
    names = [f"Row {row}" for row in rows]
    return labels_figure(real, before, after, target=problem.target, classes=target.classes is not None, rows=names)


def adaptation_caption(results: Results) -> str:
    n_labels = 0 if results.labels is None else len(results.labels)
    what = "Each point is a labelled row" + f" (at most {MAX_POINTS:,} are shown)" * (n_labels > MAX_POINTS)
    better = "nearer the line" if results.problem.task == "regression" else "higher"
    return f"{what}, and {better} is better. On the right, each is predicted by a correction that never saw its label."


def labels_figure(
    real: ArrayLike,
    before: ArrayLike,
    after: ArrayLike,
    *,
    target: str = "y",
    classes: bool = False,
    rows: Sequence[str] = (),
) -> go.Figure:
    """One point for each row. No value of `after` may come from a correction that saw its row's label.

    For `classes`, `real` holds the rows' classes, and the other two the probability given to that class. `rows` names
    each point when the pointer is on it.
    """
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.05, subplot_titles=("Before", "After"))
    real, predictions = np.asarray(real), np.asarray([before, after], dtype=float)
    # Classes stand at numbered places, so that their names reach Plotly only as escaped ticks.
    names, x = np.unique(real.astype(str), return_inverse=True) if classes else (None, real.astype(float))
    for column, (predicted, colour) in enumerate(zip(predictions, (NEUTRAL, MODEL), strict=True), 1):
        marker = {"color": colour, "symbol": TEST_SYMBOL, "size": 7, "opacity": 0.7}
        if classes:
            trace = go.Box(x=x, y=predicted, boxpoints="all", pointpos=0, jitter=0.6, marker=marker)
        else:
            trace = go.Scatter(x=x, y=predicted, mode="markers", marker=marker)
        figure.add_trace(trace.update(name="", showlegend=False, text=list(rows) or None), 1, column)
    if names is not None:
        _class_axes(figure, names)
    else:
        _number_axes(figure, np.append(x, predictions), target)
    finish(figure, x=f"Real {short(target)}", height=340)
    return figure.update_layout(dragmode=False, legend={"y": 0, "yref": "container"})


def _number_axes(figure: go.Figure, values: np.ndarray, target: str) -> None:
    """Both axes of both panels share one range, so that a perfect prediction lies on the diagonal."""
    margin = 0.05 * (np.ptp(values) or 1.0)
    ends = [values.min() - margin, values.max() + margin]
    line = {"color": NEUTRAL, "dash": "dash", "width": 1.5}
    for column in (1, 2):
        diagonal = go.Scatter(x=ends, y=ends, mode="lines", line=line, name="Predicted = real", hoverinfo="skip")
        figure.add_trace(diagonal.update(showlegend=column == 1), 1, column)
    figure.update_xaxes(range=ends, zeroline=False).update_yaxes(range=ends, zeroline=False)
    figure.update_yaxes(title_text=f"Predicted {short(target)}", col=1)


def _class_axes(figure: go.Figure, names: np.ndarray) -> None:
    figure.update_xaxes(tickvals=np.arange(len(names)), ticktext=[short(name) for name in names], zeroline=False)
    figure.update_yaxes(range=[-0.03, 1.03], tickformat=".0%")
    figure.update_yaxes(title_text="Probability given to the real class", col=1)
