"""Figures for cross-validation under shift: the two domains, the error curves and the chosen ridge penalties."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.present.figures.chart import (
    BELOW,
    DASH,
    Spec,
    axis,
    boxes,
    chart,
    grid,
    line,
    marked_line,
    named_rows,
    padded,
    rows_to_predict,
    segment,
    training_rows,
    upright,
    whiskers,
)
from edrcore.present.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, TEST, TEST_SYMBOL, TRAIN_SYMBOL
from edrcore.teaching.studies.engine.study import StudyResults
from edrcore.teaching.studies.papers.cv_shift import PENALTIES, Domains, positive_chance
from edrcore.teaching.studies.papers.penalties import SELECTORS, choices_of, penalty_text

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
HEIGHT = 390


def domains_figure(case: Domains) -> go.Figure:
    """Where each domain's rows lie and, beneath, their classes with the true and the imputed chance of class +1."""
    reach = np.ceil(np.abs(case.x).max())
    edges, x = np.linspace(-reach, reach, 33), np.linspace(-reach, reach, 401)
    train = training_rows(case.x[:2].ravel(), 0.5 + 0.56 * case.y[:2].ravel())
    test = rows_to_predict(case.x[2], 0.5 + 0.64 * case.y[2])
    histograms = [
        {"type": "bar", "name": rows["name"], "marker_color": rows["marker"]["color"], "opacity": 0.6}
        | {"x": (edges[1:] + edges[:-1]) / 2, "y": np.histogram(rows["x"], edges)[0] / len(rows["x"])}
        for rows in (train, test)
    ]
    chances = [
        line("True chance", x, positive_chance(x, case.wrong_model), NEUTRAL, 4),
        line("Imputed chance", x, case.imputer.predict_proba(x[:, None])[:, 1], MODEL, dash=DASH),
    ]
    ys = [axis("Share of rows", tickformat=".0%"), axis("Chance of class +1", tickvals=[0, 0.5, 1], tickformat=".0%")]
    cells = [[histograms], [[train, test, *chances]]]
    return grid("validation-domains", cells, ["The one feature"], ys, HEIGHT, barmode="overlay", bargap=0, legend=BELOW)


def curves_figure(curves: pd.DataFrame) -> go.Figure:
    """Error against the ridge penalty, with a marker on each curve's minimum."""
    traces, choices = [], choices_of([curves])
    for name, penalty, limit in choices[["selector", "penalty", "limit"]].to_numpy():
        sizes = np.where(curves.index == penalty, 19 if name == "imputed" else 13, 0)  # a ring around the optimum
        traces.append(_selector(name, curves.index, curves[name], sizes, f": {penalty_text(limit)}"))
    near = np.clip([choices["penalty"].min() / 30, choices["penalty"].max() * 30], *curves.index[[0, -1]])
    x, shown = _penalties("Ridge penalty") | {"range": padded(np.log10(near))}, curves.loc[near[0] : near[1]]
    # A curve can start many times above the rest, which would flatten every minimum.
    y = axis("Mean squared error", range=padded(shown.min().min(), min(shown.max().max(), 3 * shown.min().max())))
    return chart("validation-curves", traces, x, y, HEIGHT, legend=BELOW)


def choices_figure(choices: pd.DataFrame) -> go.Figure:
    """Each repeat's chosen penalty."""
    groups = {str(name): rows["penalty"] for name, rows in choices.groupby("selector", sort=False)}
    traces = [boxes(SELECTORS[name], METHOD_COLOURS[name], x=penalties) for name, penalties in groups.items()]
    names = [SELECTORS[name] for name in groups]
    y = named_rows(names, [name.replace(" (", "<br>(") for name in names])
    shapes = [upright(groups["target"].quantile(0.5, "lower"), colour=TEST)] if "target" in groups else []
    x = _penalties("Chosen ridge penalty (one dot per repeat)")
    return chart("validation-choices", traces, x, y, HEIGHT, shapes=shapes, showlegend=False)


def study_figure(results: StudyResults) -> go.Figure:
    """The mean chosen penalty and its cost against the target's spread, where the imputing model is right and wrong."""
    cells: list[list[list[Spec]]] = [[[], []], [[], []]]
    for column, table in enumerate((results.table, results.more["wrong_model"])):
        for name, rows in table.groupby("selector", sort=False):
            error = whiskers(0, -rows["se_lambda"], rows["se_lambda"], thickness=1, width=0)
            cells[0][column].append(_selector(str(name), rows["target_sd"], rows["mean_lambda"]) | {"error_y": error})
            cells[1][column].append(_selector(str(name), rows["target_sd"], rows["excess_mse"]))
    xs, ys = ["Test rows' spread (training: 1)"] * 2, ["Mean chosen<br>ridge penalty", "Test error<br>above its lowest"]
    limit = segment((0, 1), [PENALTIES[-1]] * 2, xref="paper", label={"text": "the paper's largest", "yanchor": "top"})
    titles = "The paper's set-up", "The imputing model is wrong"
    return grid("validation-under-shift", cells, xs, ys, 500, titles=titles, shapes=[limit])


def _penalties(title: str) -> Spec:
    return axis(title, type="log", tickformat=",~r", nticks=7, minorloglabels="none")


def _selector(name: str, x: Any, y: Any, size: Any = 9, remark: str = "") -> Spec:
    # The imputed curve often lies on the target's, which must show through it.
    look: Spec = {"width": 3.5 if name in HEADLINE else 1.5, "dash": DASH if name == "imputed" else "solid"}
    return marked_line(SELECTORS[name] + remark, x, y, METHOD_COLOURS[name], size, SYMBOLS[name], **look)
