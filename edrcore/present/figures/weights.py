"""How evenly the weights are spread over the training rows."""

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, finish
from edrcore.results import Fitted

WEIGHTS_CAPTION = (
    "The sooner a curve reaches the top, the fewer rows carry the fit, and the smaller the effective sample size."
)


def weights_figure(fitted: Fitted) -> go.Figure:
    figure = go.Figure()
    for name, weights, line in (
        ("On the projection", fitted.estimator.weights_, {"color": MODEL, "width": 3}),
        ("On all features", fitted.core.full_weights, {"color": METHOD_COLOURS["ulsif"]}),
        ("Unweighted", np.ones(len(fitted.core.full_weights)), {"color": NEUTRAL, "dash": "dot"}),
    ):
        carried = np.append(0, np.cumsum(np.sort(weights)[::-1])) / weights.sum()
        counts = np.unique(np.append(0, np.geomspace(1, len(weights), 300).round().astype(int)))
        hover = "%{x:,} rows carry %{y:.0%}"
        figure.add_scatter(x=counts, y=carried[counts], mode="lines", name=name, line=line, hovertemplate=hover)
    figure.update_yaxes(tickformat=".0%")
    return finish(figure, x="Training rows, heaviest first", y="Share of all weight", height=320)
