"""Wang & Rudin's Figures 1 to 3, redrawn from fresh samples."""

import numpy as np
import plotly.graph_objects as go

from edrcore.assess.simulation import POPULATION, as_weighted
from edrcore.present.figures.chart import grid, rows_to_predict, training_rows
from edrcore.tables.datasets.examples import make_example

N_DRAWN = 300
AXES = ("X1", "X2")


def example_figure(number: int, noise: float, seed: int, reweighted: bool) -> go.Figure:
    """y against X1 and against X2 (Figures 1 and 2), or with exact weights on that feature alone (Figure 3)."""
    world = make_example(number, POPULATION if reweighted else N_DRAWN, noise=noise, n_test=N_DRAWN, random_state=seed)
    cells = []
    for name in AXES:
        x, x_test = world.X[name].to_numpy(), world.X_test[name].to_numpy()
        rows = as_weighted(x[:, None], x_test[:, None]) if reweighted else np.arange(N_DRAWN)
        train = training_rows(x[rows], world.y.iloc[rows], "Training" + ", reweighted" * reweighted)
        cells.append([rows_to_predict(x_test, world.y_test), train])
    return grid(f"example-{number}" + "-reweighted" * reweighted, [cells], AXES, ["y"], 300)
