"""The objective's two terms, and the projection that wins, across λ."""

import numpy as np
import plotly.graph_objects as go

from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.present.figures.loadings import HEIGHT, columns_in
from edrcore.present.figures.projection import overruling
from edrcore.present.figures.scene import overruled
from edrcore.present.figures.style import MODEL, NEUTRAL, SERIES, finish, short
from edrcore.results import Fitted
from edrcore.tables.names import number
from edrcore.teaching.studies.lam_path import GRID, lam_path

PATH_CAPTION = (
    "The search lowers the sum of the two terms. This path compares the projections that this fit found, and some on "
    "columns that barely moved. A fit at another λ searches again, so it may find a better one, or change elsewhere."
)


def lam_path_figure(fitted: Fitted) -> go.Figure:
    path = lam_path(fitted.core)
    x = np.where(path.lams > 0, path.lams, GRID[0] / 2)  # a logarithmic axis has no place for 0
    names = [short(columns_in(winner.projection, fitted)) for winner in path.winners]
    figure = go.Figure()
    for name, terms, colour in (
        ("Loss term", [winner.loss_term for winner in path.winners], MODEL),
        ("Weights' term", [winner.variance_term for winner in path.winners], SERIES[1]),
    ):
        sizes = np.where(np.arange(len(x)) == path.current, 12, 0)
        line, marker = {"color": colour, "width": 3}, {"size": sizes, "opacity": 1, "line": {"width": 0}}
        hover = {"text": names, "hovertemplate": "%{y:.3g}, on %{text}"}
        figure.add_scatter(x=x, y=terms, mode="lines+markers", name=name, line=line, marker=marker, **hover)
    edges = np.sqrt(np.r_[x[0], x] * np.r_[x, x[-1]])
    for at, stretch in enumerate(path.stretches):
        low, high = edges[stretch.start], edges[stretch.stop]
        band = {"fillcolor": NEUTRAL, "opacity": 0.08 + 0.14 * (at % 2), "line_width": 0, "layer": "below"}
        figure.add_shape(type="rect", x0=low, x1=high, yref="paper", y0=0, y1=1, **band)
        if high / low > 2:
            place = {"x": np.log10(low * high) / 2, "yref": "paper", "y": 1 - 0.09 * (at % 2), "yanchor": "top"}
            figure.add_annotation(text=names[stretch.start], showarrow=False, font={"size": 12}, **place)
    now = {"x0": x[path.current], "x1": x[path.current], "yref": "paper", "y0": 0, "y1": 0.8}
    figure.add_shape(type="line", line={"color": NEUTRAL, "dash": "dot"}, **now)
    ticks = [0.01, 0.1, 1, 10, 100, 1000]
    figure.update_xaxes(type="log", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks])
    # The weights' term grows without end, and would flatten the rest.
    top = 1.6 * max(*(winner.loss_term for winner in path.winners), path.winners[path.current].variance_term)
    figure.update_yaxes(range=[0, top])
    title = f"Price of uneven weights (λ); this fit has {path.lams[path.current]:g}"
    return finish(figure, x=title, y="Term of the objective", height=HEIGHT)


def lam_path_reading(fitted: Fitted) -> str:
    """Plain text, which quotes the user's names."""
    path = lam_path(fitted.core)
    here = next(stretch for stretch in path.stretches if path.current in stretch)
    low, high = (f"{path.lams[at]:.2g}" for at in (here[0], here[-1]))
    span = f"at λ = {low}" if len(here) == 1 else f"for λ from {low} to {high}"
    name = columns_in(path.winners[path.current].projection, fitted)
    sentences = [f"Among these candidates, one projection ({name}) wins {span}."]
    if len(here) > 1:
        sentences.append("λ acts on the weights only by changing the projection.")
    for side, at in ("Below", here.start - 1), ("Above", here.stop):
        if 0 <= at < len(path.lams):
            other = path.winners[at]
            rows = effective_sample_size(other.weights) / len(other.weights)
            sentences.append(
                f"{side} that, another wins ({columns_in(other.projection, fitted)}), whose weights keep "
                f"{rows:.0%} of the rows in play."
            )
    return " ".join([*sentences, overruling(fitted)] if overruled(fitted) else sentences)


def terms_reading(fitted: Fitted) -> str:
    best = fitted.core.search.best
    return f"Loss term {number(best.loss_term)} + weights' term {number(best.variance_term)}."
