"""Wang & Rudin's Figures 1 to 3, redrawn from fresh samples."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from edrcore.arrays import Floats
from edrcore.assess.simulation import POPULATION, as_weighted
from edrcore.present.figures.style import TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL, finish
from edrcore.tables.datasets.examples import make_example

N_DRAWN = 300
AXES = ("X1", "X2")


def example_figure(number: int, noise: float, seed: int) -> go.Figure:
    """Figures 1 and 2: y against X1 and against X2, in both populations."""
    problem = make_example(number, N_DRAWN, noise=noise, random_state=seed)
    return _panels(
        [(problem.X[axis].to_numpy(), problem.y.to_numpy()) for axis in AXES], "Training", number, noise, seed
    )


def reweighted_figure(number: int, noise: float, seed: int) -> go.Figure:
    """Figure 3: what the training rows become under exact weights on X1 alone, and on X2 alone."""
    world = make_example(number, POPULATION, noise=noise, n_test=N_DRAWN, random_state=seed)
    samples = []
    for axis in AXES:
        rows = as_weighted(world.X[[axis]].to_numpy(), world.X_test[[axis]].to_numpy())
        samples.append((world.X[axis].to_numpy()[rows], world.y.to_numpy()[rows]))
    return _panels(samples, "Training, reweighted", number, noise, seed)


def _panels(samples: list[tuple[Floats, Floats]], name: str, number: int, noise: float, seed: int) -> go.Figure:
    problem = make_example(number, N_DRAWN, noise=noise, random_state=seed)
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
    for column, (axis, (x, y)) in enumerate(zip(AXES, samples, strict=True), 1):
        for label, xs, ys, colour, symbol in (
            ("Test", problem.X_test[axis].to_numpy(), np.asarray(problem.y_test), TEST, TEST_SYMBOL),
            (name, x, y, TRAIN, TRAIN_SYMBOL),
        ):
            marker = {"color": colour, "symbol": symbol, "size": 5, "opacity": 0.6}
            figure.add_scatter(
                x=xs,
                y=ys,
                mode="markers",
                name=label,
                legendgroup=label,
                showlegend=column == 1,
                marker=marker,
                row=1,
                col=column,
            )
        figure.update_xaxes(title_text=axis, col=column)
    figure.update_yaxes(title_text="y", col=1)
    return finish(figure, height=300)
