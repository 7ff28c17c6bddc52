"""Training and test rows in the projected space, with the weights and the model fitted there."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots
from scipy.ndimage import gaussian_filter1d

from edrcore.analysis import Analysis
from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.core.sample import by_class
from edrcore.figures.style import MODEL, SERIES, TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL, finish, short

MAX_POINTS = 1500  # of each table
HEIGHT = 400
JITTER = 0.18  # of the gap between two classes


def projection_figure(analysis: Analysis, directions: tuple[int, int] = (0, 1)) -> go.Figure:
    """The target along the one direction, or for K > 1 the plane of two `directions`."""
    rng = np.random.default_rng(0)
    train, test = (sample_rows(len(rows), MAX_POINTS, rng) for rows in (analysis.problem.X, analysis.problem.X_test))
    if analysis.settings.n_components == 1:
        return _along_line(analysis, train, test, rng)
    return _on_plane(analysis, train, test, *directions)


def projection_caption(analysis: Analysis) -> str:
    """How to read the figure. It holds none of the user's text."""
    problem, k, classes = analysis.problem, analysis.settings.n_components, analysis.target.classes
    sentences = ["Training rows that resemble the test rows get more weight, and a larger circle."]
    if k == 1:
        sentences.append(
            "Test rows stand at their predictions."
            if problem.y_test is None
            else "Test rows stand at their labels, which no fit saw."
        )
        if classes is not None:
            meaning = "the chance of the upper class" if len(classes) == 2 else "the predicted class"
            sentences.append(f"The green line is {meaning}.")
        sentences.append("Below, good weights move the training rows' curve onto the test rows'.")
    else:
        sentences.append("Good weights are large where the test rows are.")
        if classes is not None and len(classes) > 2:
            sentences.append("Each shaded region is one predicted class.")
        else:
            sentences.append(f"Green lines join points with one {'prediction' if classes is None else 'probability'}.")
        if k > 2:
            sentences.append("The other directions are held at the test rows' mean.")
    sentences.append(f"JP({k}) is the paper's model, which uses the projection alone.")
    if analysis.settings.refit != "projected":
        sentences.append("The final model also uses what this picture leaves out.")
    if max(len(problem.X), len(problem.X_test)) > MAX_POINTS:
        sentences.append(f"The points are a sample of up to {MAX_POINTS:,} rows of each table.")
    return " ".join(sentences)


def _along_line(analysis: Analysis, train: Ints, test: Ints, rng: np.random.Generator) -> go.Figure:
    problem, target = analysis.problem, analysis.target
    z, z_test = analysis.train_coordinates[:, 0], analysis.test_coordinates[:, 0]
    grid = _grid(z[train], z_test[test], 200)
    predicted = _paper_model(analysis, grid[:, None])
    y_test = analysis.predictions["prediction"] if problem.y_test is None else problem.y_test
    test = test[y_test.iloc[test].notna().to_numpy()]
    heights = [problem.y.iloc[train].to_numpy(), y_test.iloc[test].to_numpy()]
    figure = make_subplots(rows=2, cols=1, shared_xaxes=True, row_heights=[0.76, 0.24], vertical_spacing=0.04)
    if target.classes is None:
        curve = target.labels(predicted)
    else:
        classes = target.classes
        heights = [(y[:, None] == classes).argmax(axis=1) + rng.uniform(-JITTER, JITTER, len(y)) for y in heights]
        chances = by_class(predicted)
        curve = chances[:, 1] if len(classes) == 2 else chances.argmax(axis=1)
        figure.update_yaxes(
            tickvals=np.arange(len(classes)), ticktext=[short(c) for c in classes], zeroline=False, row=1
        )
    figure.add_trace(_train_points(z[train], heights[0], analysis.estimator.weights_[train]))
    figure.add_trace(_test_points(z_test[test], heights[1]))
    figure.add_scatter(x=grid, y=curve, name="Model, JP(1)", line={"color": MODEL, "width": 3}, hoverinfo="skip")
    for name, values, weights, colour, dash in (
        ("Training, unweighted", z, None, TRAIN, "dot"),
        ("Training, weighted", z, analysis.estimator.weights_, TRAIN, "solid"),
        ("Test", z_test, None, TEST, "solid"),
    ):
        line = {"color": colour, "dash": dash, "width": 2}
        curve_options = {"name": name, "line": line, "hoverinfo": "name", "showlegend": name != "Test"}
        figure.add_scatter(x=grid, y=_density(values, weights, grid), row=2, col=1, **curve_options)
    figure.update_yaxes(title_text=short(problem.target), row=1)
    figure.update_yaxes(title_text="Density", showticklabels=False, showgrid=False, row=2)
    figure.update_xaxes(title_text=_direction_title(analysis, 0), row=2)
    return finish(figure, height=HEIGHT)


def _on_plane(analysis: Analysis, train: Ints, test: Ints, across: int, up: int) -> go.Figure:
    z, z_test = analysis.train_coordinates[train], analysis.test_coordinates[test]
    xs, ys = (_grid(z[:, k], z_test[:, k], 80) for k in (across, up))
    points = np.tile(analysis.test_coordinates.mean(axis=0), (len(xs) * len(ys), 1))
    points[:, across], points[:, up] = (axis.ravel() for axis in np.meshgrid(xs, ys))
    predicted, target = _paper_model(analysis, points), analysis.target
    figure = go.Figure()
    if target.classes is not None and len(target.classes) > 2:
        _shade_classes(figure, xs, ys, by_class(predicted).argmax(axis=1), target.classes)
    else:
        what = (
            short(analysis.problem.target) if target.classes is None else f"chance of class {short(target.classes[1])}"
        )
        values = target.labels(predicted) if target.classes is None else by_class(predicted)[:, 1]
        figure.add_contour(
            x=xs,
            y=ys,
            z=values.reshape(len(ys), len(xs)),
            name=f"Model, JP({z.shape[1]}): {what}",
            contours={"coloring": "none", "showlabels": True, "labelfont": {"color": MODEL}},
            line={"color": MODEL, "width": 1.5},
            ncontours=8,
            hoverinfo="skip",
        )
    figure.add_trace(_train_points(z[:, across], z[:, up], analysis.estimator.weights_[train]))
    figure.add_trace(_test_points(z_test[:, across], z_test[:, up]))
    return finish(figure, x=_direction_title(analysis, across), y=_direction_title(analysis, up), height=HEIGHT)


def _paper_model(analysis: Analysis, coordinates: Floats) -> Floats:
    return analysis.training.paper_model.predict(coordinates @ analysis.training.projection.T)


def _shade_classes(figure: go.Figure, xs: Floats, ys: Floats, predicted: Ints, classes: np.ndarray) -> None:
    predicted = predicted.reshape(len(ys), len(xs))
    scale = [[at / (len(classes) - 1), SERIES[at % len(SERIES)]] for at in range(len(classes))]
    shading = {"zmin": 0, "zmax": len(classes) - 1, "colorscale": scale, "opacity": 0.13, "showscale": False}
    figure.add_heatmap(x=xs, y=ys, z=predicted, hoverinfo="skip", **shading)
    for at in np.unique(predicted):
        rows, columns = np.nonzero(predicted == at)
        place = {"x": xs[columns].mean(), "y": ys[rows].mean(), "showarrow": False}
        figure.add_annotation(text=short(classes[at]), font={"color": SERIES[at % len(SERIES)], "weight": 700}, **place)


def _train_points(x: Floats, y: Floats, weights: Floats) -> go.Scatter:
    size = 3 + 11 * np.sqrt(weights / max(weights.max(), 4))
    return go.Scatter(
        x=x,
        y=y,
        mode="markers",
        name="Training",
        marker={"color": TRAIN, "symbol": TRAIN_SYMBOL, "size": size, "opacity": 0.65, "line": {"width": 0}},
        customdata=weights,
        hovertemplate="weight %{customdata:.2f}",
    )


def _test_points(x: Floats, y: Floats) -> go.Scatter:
    marker = {"color": TEST, "symbol": TEST_SYMBOL, "size": 5, "opacity": 0.75}
    return go.Scatter(x=x, y=y, mode="markers", name="Test", marker=marker, hoverinfo="skip")


def _grid(train: Floats, test: Floats, n_points: int) -> Floats:
    low, high = min(train.min(), test.min()), max(train.max(), test.max())
    margin = 0.04 * (high - low) or 1
    return np.linspace(low - margin, high + margin, n_points)


def _density(values: Floats, weights: Floats | None, grid: Floats) -> Floats:
    """A smoothed histogram, which takes every row of a large table in little time."""
    step = grid[1] - grid[0]
    counts = np.histogram(values, np.append(grid, grid[-1] + step) - step / 2, weights=weights)[0]
    return gaussian_filter1d(counts / len(values) / step, len(grid) / 40)


def _direction_title(analysis: Analysis, k: int) -> str:
    loadings = analysis.estimator.components_[k]
    largest = np.abs(loadings).argmax()
    how = "mostly" if loadings[largest] ** 2 > 0.5 else "led by"
    return f"Direction {k + 1} ({how} {short(analysis.estimator.encoded_names_[largest])})"
