"""Lesson 3: a direction in the plane, the objective's landscape, and the solver's descents up to one step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.lesson_rows import Spec, axis, lesson_figure, padded, panels_figure
from edrcore.present.figures.style import MODEL, NEUTRAL, SERIES, TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL
from edrcore.teaching.lessons.descents import Descents
from edrcore.teaching.lessons.find_projection import ANGLES, Landscape, Point, degrees, direction
from edrcore.teaching.lessons.view import Panel

TOTAL, LOSS, VARIANCE = NEUTRAL, SERIES[2], SERIES[1]
STARTS = {"A": (MODEL, "circle", "top center"), "B": (SERIES[4], "square", "bottom center")}
SOLID = {"opacity": 1, "line": {"width": 0}}


def plane_figure(landscape: Landscape, angle: float) -> go.Figure:
    """The standardised features, on which angles are measured."""
    sample = landscape.objective.sample
    populations = ("Training", sample.train, TRAIN, TRAIN_SYMBOL), ("Test", sample.test, TEST, TEST_SYMBOL)
    traces: list[Spec] = [
        {"x": points[:, 0], "y": points[:, 1], "name": name, "mode": "markers"}
        | {"marker": {"color": colour, "symbol": symbol, "size": 5, "opacity": 0.55}}
        for name, points, colour, symbol in populations
    ]
    x, y = 2.2 * direction(angle) * [-1, 1]
    arrow = {"symbol": "arrow", "angleref": "previous", "size": [0, 18], **SOLID}
    line = {"color": MODEL, "width": 4}
    traces.append({"x": x, "y": y, "name": "Direction", "mode": "lines+markers", "line": line, "marker": arrow})
    frame = {"range": (-2.3, 2.3), "showticklabels": False, "showgrid": False, "constrain": "domain"}
    return lesson_figure(traces, hovermode=False, xaxis=axis("X1", **frame), yaxis=axis("X2", scaleanchor="x", **frame))


def landscape_figure(landscape: Landscape, point: Point) -> go.Figure:
    here = {
        "x": [point.angle] * 3,
        "y": [point.value, point.loss_term, point.variance_term],
        "mode": "markers",
        "marker": {"color": [MODEL, LOSS, VARIANCE], "size": [15, 9, 9], **SOLID},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    rule = {"type": "line", "x0": point.angle, "x1": point.angle, "y0": 0, "y1": 1, "yref": "paper"}
    return _on_landscape(landscape, [here], shapes=[rule | {"line": {"color": MODEL, "width": 2}}])


def descents_figures(descents: Descents, step: int) -> tuple[go.Figure, go.Figure]:
    """The steps so far on the curve, and the rows along each start's present direction."""
    trails, panels = [], []
    for name, path in descents.up_to(step).items():
        colour, symbol, side = STARTS[name]
        n_past, here = len(path) - 1, path[-1]
        trail = {
            "x": [point.angle for point in path],
            "y": [point.value for point in path],
            "name": f"Start {name}",
            "mode": "lines+markers+text",
            "text": [""] * n_past + [f"<b>{name}</b>"],
            "textposition": side,
            "textfont": {"size": 16},
            "line": {"color": colour, "width": 1},
            "marker": {"symbol": symbol, "size": [7] * n_past + [15], **SOLID},
            "showlegend": False,
            "hovertemplate": "%{y:.2f} at %{x:.1f}°",
        }
        trails.append(trail)
        panels.append(Panel(f"{name} at {degrees(here.angle)}", here.view, f"objective {here.value:.2f}"))
    return _on_landscape(descents.landscape, trails), panels_figure(panels, [style[0] for style in STARTS.values()])


def _on_landscape(landscape: Landscape, marks: Sequence[Spec], **layout: Any) -> go.Figure:
    curves = [
        {"x": ANGLES, "y": values, "name": name, "mode": "lines", "hovertemplate": "%{y:.2f} at %{x}°"}
        | {"line": {"color": colour, "width": width, "dash": dash}}
        for name, values, colour, width, dash in (
            ("Objective", landscape.values, TOTAL, 4, "solid"),
            ("Loss", landscape.loss_terms, LOSS, 2, "solid"),
            ("Uneven weights", landscape.variance_terms, VARIANCE, 2, "dot"),
        )
    ]
    ticks = {"tickvals": [-45, 0, 45, 90, 135], "ticktext": ["−45°", "0° (X1)", "45°", "90° (X2)", "135°"]}
    x = axis("Direction", range=padded(ANGLES.astype(np.float64)), tickangle=0, **ticks)
    y = axis("Lower is better", range=(0, 1.15 * landscape.values.max()))
    return lesson_figure([*curves, *marks], xaxis=x, yaxis=y, **layout)
