"""What a few test labels changed: predicted against real, before and after the correction."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from edrcore.methods.sample import by_class
from edrcore.present.figures.chart import DASH, Spec, axis, boxes, dots, grid, line, named_rows, padded
from edrcore.present.figures.style import MODEL, NEUTRAL, TEST_SYMBOL, literal, short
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
    real, cells = np.asarray(real), []
    if classes:
        keys = sorted(set(map(str, real)))
        x = named_rows(keys, title=f"Real {short(target)}", range=None)
        y = axis("Probability given to the real class", range=[-0.03, 1.03], tickformat=".0%")
    else:  # both axes share one range, so that a perfect prediction lies on the diagonal
        ends = padded(real.astype(float), before, after)
        x, y = (axis(f"{kind} {short(target)}", range=ends) for kind in ("Real", "Predicted"))
    for name, predicted, colour in ("Before", before, NEUTRAL), ("After", after, MODEL):
        more: Spec = {"hovertext": list(rows) or None, "showlegend": False}
        if classes:
            cells.append([boxes(name, colour, x=[literal(each) for each in real], y=predicted, **more)])
        else:
            points = dots(name, real.astype(float), predicted, colour, 7, TEST_SYMBOL, opacity=0.7, **more)
            cells.append([points, line("Predicted = real", ends, ends, NEUTRAL, 1.5, DASH)])
    return grid("before-and-after-labels", [cells], [x, x], [y], 340, titles=("Before", "After"), dragmode=False)
