"""Lesson 3: a direction in the plane, the objective's landscape, and the solver's descents up to one step."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from edrcore.present.figures.chart import (
    Spec,
    axis,
    chart,
    dots,
    line,
    marked_line,
    note,
    padded,
    rows_to_predict,
    training_rows,
    upright,
)
from edrcore.present.figures.lesson_rows import LESSON, panels_figure
from edrcore.present.figures.style import AMBER, MODEL, NEUTRAL, PAPER, SERIES
from edrcore.teaching.lessons.descents import Descents
from edrcore.teaching.lessons.find_projection import ANGLES, Landscape, Point, degrees, direction
from edrcore.teaching.lessons.view import Side

STARTS = {"A": (MODEL, "circle", 18), "B": (SERIES[4], "square", -18)}


def plane_figure(landscape: Landscape, angle: float) -> go.Figure:
    """The standardised features, on which angles are measured."""
    sample, (x, y) = landscape.objective.sample, 2.2 * direction(angle) * [-1, 1]
    arrow = marked_line("Direction", x, y, MODEL, [0, 18], "arrow", width=4) | {"marker_angleref": "previous"}
    traces = [training_rows(*sample.train.T), rows_to_predict(*sample.test.T), arrow]
    frame = {"range": (-2.3, 2.3), "showticklabels": False, "showgrid": False, "constrain": "domain"}
    return chart("direction", traces, axis("X1", **frame), axis("X2", scaleanchor="x", **frame), **LESSON)


def landscape_figure(landscape: Landscape, point: Point) -> go.Figure:
    terms = [point.value, point.loss_term, point.variance_term]
    here = dots("Here", [point.angle] * 3, terms, [MODEL, PAPER, AMBER], [15, 9, 9], showlegend=False)
    return _on_landscape(landscape, [here], shapes=[upright(point.angle, colour=MODEL, dash="solid")])


def descents_figures(descents: Descents, step: int) -> tuple[go.Figure, go.Figure]:
    """The steps so far on the curve, and the rows along each start's present direction."""
    trails, notes, panels = [], [], []
    for name, path in descents.up_to(step).items():
        (colour, symbol, shift), here = STARTS[name], path[-1]
        x, y, sizes = [each.angle for each in path], [each.value for each in path], [7] * (len(path) - 1) + [15]
        trails.append(marked_line(f"Start {name}", x, y, colour, sizes, symbol, width=1, showlegend=False))
        notes.append(note(f"<b>{name}</b>", here.angle, here.value, yshift=shift, font_size=16))
        panels.append(Side(f"{name} at {degrees(here.angle)}", here.view, f"objective {here.value:.2f}"))
    rows = panels_figure("two-starts", panels, [style[0] for style in STARTS.values()])
    return _on_landscape(descents.landscape, trails, annotations=notes), rows


def _on_landscape(landscape: Landscape, marks: Sequence[Spec], **layout: Any) -> go.Figure:
    curves = [
        line("Objective", ANGLES, landscape.values, NEUTRAL, 4),
        line("Loss", ANGLES, landscape.loss_terms, PAPER, 2),
        line("Uneven weights", ANGLES, landscape.variance_terms, AMBER, 2, "dot"),
    ]
    ticks = {"tickvals": [-45, 0, 45, 90, 135], "ticktext": ["−45°", "0° (X1)", "45°", "90° (X2)", "135°"]}
    x = axis("Direction", range=padded(ANGLES), tickangle=0, **ticks)
    y = axis("Lower is better", range=(0, 1.15 * landscape.values.max()))
    return chart("objective-by-direction", [*curves, *marks], x, y, **LESSON, **layout)
