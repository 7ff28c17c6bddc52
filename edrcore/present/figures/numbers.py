"""A figure's numbers as a table, read from its own traces, so that they are always the ones drawn."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.basedatatypes import BaseTraceType

from edrcore.present.figures.style import as_typed

EXTRAS = {"label": "hovertext", "weight": "customdata", "bar starts at": "base", "value": "z"}


def numbers_of(figure: go.Figure) -> pd.DataFrame:
    """A row for each point: its panel and series, and a column for each axis, with the ends of any interval."""
    table = pd.concat([_points(figure, trace) for trace in figure.data], ignore_index=True)
    return table.dropna(axis=1, how="all").map(as_typed).rename(columns=as_typed)


def _points(figure: go.Figure, trace: BaseTraceType) -> pd.DataFrame:
    def part(name: str) -> Any:
        value = trace[name] if name in trace else None
        return value if value is None or isinstance(value, str) else np.ravel(value)

    places = {"x": part("x"), "y": part("y")}
    if part("z") is not None:  # a value at each crossing
        places = dict(zip("xy", map(np.ravel, np.meshgrid(trace.x, trace.y)), strict=True))
    columns = {"panel": trace.meta, "series": trace.name, **{title: part(name) for title, name in EXTRAS.items()}}
    for letter, values in places.items():
        title = figure.layout[trace[f"{letter}axis"].replace(letter, f"{letter}axis")].title.text or "name"
        title += f" ({letter})" * (title in columns)  # a user's column can have any name
        columns[title] = values
        if values is not None and (above := part(f"error_{letter}.array")) is not None:
            columns |= {f"{title}, low": values - part(f"error_{letter}.arrayminus"), f"{title}, high": values + above}
    return pd.DataFrame(columns)
