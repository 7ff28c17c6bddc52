"""How evenly the weights are spread over the training rows."""

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.chart import axis, chart, line
from edrcore.present.figures.style import AMBER, MODEL, NEUTRAL
from edrcore.results import Fitted

WEIGHTS_CAPTION = (
    "The sooner a curve reaches the top, the fewer rows the fit rests on, and the smaller the effective sample size."
)


def weights_figure(fitted: Fitted) -> go.Figure:
    traces = []
    for name, weights, colour, dash in (
        ("On the projection", fitted.estimator.weights_, MODEL, "solid"),
        ("On all features", fitted.core.full_weights, AMBER, "solid"),
        ("Unweighted", np.ones(len(fitted.core.full_weights)), NEUTRAL, "dot"),
    ):
        shares = np.append(0, np.cumsum(np.sort(weights)[::-1])) / weights.sum()
        counts = np.unique(np.append(0, np.geomspace(1, len(weights), 300).round().astype(int)))
        traces.append(line(name, counts, shares[counts], colour, dash=dash))
    return chart("weights", traces, "Training rows, heaviest first", axis("Share of all weight", tickformat=".0%"))
