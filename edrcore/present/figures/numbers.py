"""A figure's numbers as a table, read from its own traces, so that they are always the ones drawn."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.present.figures.chart import Spec
from edrcore.present.figures.style import as_typed

PARTS = {
    "panel": "meta",
    "series": "name",
    "label": "hovertext",
    "weight": "customdata",
    "bar starts at": "base",
    "value": "z",
}


def numbers_of(figure: go.Figure) -> pd.DataFrame:
    """A row for each point: its panel and series, and a column for each axis, with the ends of any interval."""
    table = pd.concat([_points(figure, trace.to_plotly_json()) for trace in figure.data], ignore_index=True)
    return table.dropna(axis=1, how="all").map(as_typed).rename(columns=as_typed)


def _points(figure: go.Figure, trace: Spec) -> pd.DataFrame:
    if "z" in trace:  # a value at each crossing
        x, y = np.meshgrid(trace["x"], trace["y"])
        trace = trace | {"x": x.ravel(), "y": y.ravel(), "z": np.ravel(trace["z"])}
    columns = {title: trace.get(name) for title, name in PARTS.items()}
    for letter in "xy":
        title = figure.layout[trace[f"{letter}axis"].replace(letter, f"{letter}axis")].title.text or "name"
        title += f" ({letter})" * (title in columns)  # a user's column can have any name
        columns[title] = trace.get(letter)
        if error := trace.get(f"error_{letter}"):
            columns[f"{title}, low"] = np.subtract(trace[letter], error["arrayminus"])
            columns[f"{title}, high"] = np.add(trace[letter], error["array"])
    return pd.DataFrame(columns)
