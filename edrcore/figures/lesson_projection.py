"""Lesson 3: a direction in the plane, the objective's landscape, and descents that play in the browser."""

from collections.abc import Iterable

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from edrcore.figures.lesson_rows import finish_lesson, model_trace, padded, row_traces
from edrcore.figures.style import MODEL, NEUTRAL, SERIES, TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL
from edrcore.lessons.find_projection import ANGLES, Landscape, Point, direction

TOTAL, LOSS, VARIANCE = NEUTRAL, SERIES[2], SERIES[1]
DESCENTS = (("A", MODEL, "circle"), ("B", SERIES[4], "square"))
FRAME_MS = 900
ABOVE = {"x": 0, "xanchor": "left", "y": 1, "yanchor": "bottom"}


def plane_figure(landscape: Landscape, angle: float) -> go.Figure:
    """The standardised features, on which angles are measured."""
    sample = landscape.terrain.objective.sample
    figure = go.Figure()
    populations = ("Training", sample.train, TRAIN, TRAIN_SYMBOL), ("Test", sample.test, TEST, TEST_SYMBOL)
    for name, points, colour, symbol in populations:
        marker = {"color": colour, "symbol": symbol, "size": 5, "opacity": 0.55}
        figure.add_scatter(x=points[:, 0], y=points[:, 1], name=name, mode="markers", marker=marker, hoverinfo="skip")
    x, y = 2.2 * direction(angle) * [-1, 1]
    figure.add_scatter(
        x=x,
        y=y,
        name="Direction",
        mode="lines+markers",
        line={"color": MODEL, "width": 4},
        marker={"symbol": "arrow", "angleref": "previous", "size": [0, 18], "opacity": 1, "line_width": 0},
        hoverinfo="skip",
    )
    frame = {"range": (-2.3, 2.3), "showticklabels": False, "showgrid": False, "constrain": "domain"}
    figure.update_xaxes(frame).update_yaxes(frame, scaleanchor="x")
    return finish_lesson(figure, x="X1", y="X2")


def landscape_figure(landscape: Landscape, point: Point) -> go.Figure:
    figure = go.Figure(_curves(landscape))
    figure.add_vline(point.angle, line={"color": MODEL, "width": 2})
    figure.add_scatter(
        x=[point.angle] * 3,
        y=[point.value, point.loss_term, point.variance_term],
        mode="markers",
        marker={"color": [MODEL, LOSS, VARIANCE], "size": [15, 9, 9], "opacity": 1, "line_width": 0},
        showlegend=False,
        hoverinfo="skip",
    )
    _label_landscape(figure, landscape)
    return finish_lesson(figure)


def descents_figure(landscape: Landscape) -> go.Figure:
    """One frame for each iterate, with nothing drawn between them. A descent that has ended stays where it is."""
    paths = [path for path in (landscape.good, landscape.stuck) if path is not None]
    figure = make_subplots(
        2,
        len(paths),
        specs=[[{"colspan": len(paths)}] + [None] * (len(paths) - 1), [{}] * len(paths)],
        shared_yaxes=True,
        row_heights=[0.55, 0.45],
        vertical_spacing=0.14,
        horizontal_spacing=0.05,
    )
    steps = [_step_traces(paths, step) for step in range(max(map(len, paths)))]
    figure.add_traces(_curves(landscape))
    moving = list(range(len(figure.data), len(figure.data) + len(steps[0])))
    figure.add_traces(steps[0])
    figure.frames = [
        go.Frame(name=str(step), data=traces, traces=moving, layout={"updatemenus": [_buttons(step, len(steps))]})
        for step, traces in enumerate(steps)
    ]
    _label_landscape(figure, landscape)
    views = [point.view for path in paths for point in path]
    across = padded(*(x for view in views for x in (view.train_x, view.test_x)))
    figure.update_yaxes(range=padded(views[0].train_y, views[0].test_y), row=2)
    figure.update_yaxes(title_text="y", row=2, col=1)
    for column, (name, colour, _) in enumerate(DESCENTS[: len(paths)], 1):
        title = {"text": f"<b>Along {name}’s direction</b>", "font_color": colour}
        figure.update_xaxes(title=title, range=across, showticklabels=False, row=2, col=column)
    finish_lesson(figure, height=400)
    # The ticks name the directions, and there is no room for a title between the rows.
    figure.update_layout(xaxis_title_text=None, margin_t=50)
    return figure.update_layout(updatemenus=[_buttons(0, len(steps))], sliders=[_step_slider(len(steps))])


def _curves(landscape: Landscape) -> list[go.Scatter]:
    curves = (
        ("Objective", landscape.values, TOTAL, 4, "solid"),
        ("Loss", landscape.loss_terms, LOSS, 2, "solid"),
        ("Uneven weights", landscape.variance_terms, VARIANCE, 2, "dot"),
    )
    return [
        go.Scatter(
            x=ANGLES,
            y=values,
            name=name,
            mode="lines",
            line={"color": colour, "width": width, "dash": dash},
            hovertemplate="%{y:.2f} at %{x}°",
        )
        for name, values, colour, width, dash in curves
    ]


def _label_landscape(figure: go.Figure, landscape: Landscape) -> None:
    ticks = {"tickvals": [-45, 0, 45, 90, 135], "ticktext": ["−45°", "0° (X1)", "45°", "90° (X2)", "135°"]}
    figure.update_layout(
        xaxis={"title_text": "Direction", "range": padded(ANGLES.astype(float)), "tickangle": 0, **ticks},
        yaxis={"title_text": "Lower is better", "range": (0, 1.3 * landscape.values.max())},
    )


def _step_traces(paths: list[tuple[Point, ...]], step: int) -> list[go.Scatter]:
    traces = []
    for index, (path, (name, colour, symbol)) in enumerate(zip(paths, DESCENTS, strict=False)):
        so_far = path[: step + 1]
        n_past = len(so_far) - 1
        traces.append(
            go.Scatter(
                x=np.array([point.angle for point in so_far]),
                y=np.array([point.value for point in so_far]),
                name=f"Start {name}",
                mode="lines+markers+text",
                text=[""] * n_past + [f"<b>{name} {so_far[-1].value:.2f}</b>"],
                textposition=("top right", "top left")[index],
                textfont={"color": colour},
                line={"color": colour, "width": 1},
                marker={"symbol": symbol, "size": [7] * n_past + [15], "opacity": 1, "line_width": 0},
                showlegend=False,
                hovertemplate="%{y:.2f} at %{x:.1f}°",
            )
        )
        view, panel = so_far[-1].view, {"xaxis": f"x{index + 2}", "yaxis": f"y{index + 2}"}
        traces += [trace.update(panel, showlegend=index == 0, legendrank=2000) for trace in row_traces(view)]
        traces.append(model_trace(view, colour=colour).update(panel, showlegend=False))
    return traces


def _buttons(step: int, n_steps: int) -> dict:
    """Plotly has no "next frame", so each frame brings a Step button that names the one after it."""
    # The buttons turn pale under the pointer in either theme, so they are pale with dark text throughout.
    return {
        "type": "buttons",
        "direction": "right",
        "buttons": [_go_to("Play", range(n_steps), FRAME_MS), _go_to("Step", [(step + 1) % n_steps])],
        "bgcolor": "#E8EAEE",
        "font": {"color": "#1A1C20", "size": 14},
        "showactive": False,
        "pad": {"b": 14},
        **ABOVE,
    }


def _step_slider(n_steps: int) -> dict:
    return {
        "steps": [_go_to(str(step), [step]) for step in range(n_steps)],
        "currentvalue": {"visible": False},
        "pad": {"l": 115, "r": 55, "t": 0, "b": 0},  # clear of the buttons and of Plotly's toolbar
        "font": {"size": 12},
        "ticklen": 3,
        **ABOVE,
    }


def _go_to(label: str, steps: Iterable[int], milliseconds: int = 0) -> dict:
    timing = {"mode": "immediate", "frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}}
    return {"label": label, "method": "animate", "args": [[str(step) for step in steps], timing]}
