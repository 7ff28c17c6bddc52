"""Training and test rows in the projected space, with the weights, the model to download and the paper's."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from edrcore.arrays import Floats
from edrcore.present.figures.loadings import HEIGHT, columns_in
from edrcore.present.figures.scene import Scene, overruled
from edrcore.present.figures.smoothing import density
from edrcore.present.figures.style import MODEL, PAPER, SERIES, TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL, finish, short
from edrcore.results import Fitted
from edrcore.tables.names import quote

JITTER = 0.18  # of the gap between two classes


def projection_figure(result: Fitted, directions: tuple[int, int] = (0, 1)) -> go.Figure:
    """The target along the one direction, or for K > 1 the plane of two `directions`."""
    scene = Scene.of(result)
    return _along_line(scene) if scene.fitted.settings.n_components == 1 else _on_plane(scene, list(directions))


def projection_caption(result: Fitted) -> str:
    """How to read the figure, in plain text that may quote the user's names."""
    scene = Scene.of(result)
    fitted, k, classes = scene.fitted, scene.fitted.settings.n_components, scene.fitted.target.classes
    sentences = ["Training rows that resemble the test rows get more weight, and a larger circle."]
    many = classes is not None and len(classes) > 2
    what = "prediction" if classes is None else "likeliest class" if many else f"chance of class {quote(classes[1])}"
    mark = "The green line is" if k == 1 else "The shading is" if many else "The green lines trace"
    if scene.is_the_papers:
        sentences.append(f"{mark} the {what} under the paper's JP({k}), which uses the projection alone.")
    else:
        sentences.append(
            f"{mark} the {scene.name} model's {what}, averaged over nearby test rows, since that model uses every "
            f"column. The paper's JP({k}), dashed, uses a projection alone."
        )
    if overruled(fitted):
        sentences.append(overruling(fitted))
    if k == 1:
        if len(scene.labels) < len(scene.predictions):
            sentences.append("Test rows with no label stand at their predictions.")
        sentences.append("In the strip below, good weights move the dotted red curve onto the blue one.")
    else:
        sentences.append("Good weights are large where the test rows are.")
    if scene.sampled:
        sentences.append(
            f"The points are a sample of up to {max(len(scene.train), len(scene.test)):,} rows of each table."
        )
    return " ".join(sentences)


def overruling(fitted: Fitted) -> str:
    model = fitted.core
    won, used = (columns_in(each, fitted) for each in (model.search.best.projection, model.projection))
    return (
        f"JP({fitted.settings.n_components}) sits on the objective's winner ({won}), but the weights come from "
        f"another projection ({used}), which promises a clearly better fit to the test rows."
    )


def _along_line(scene: Scene) -> go.Figure:
    fitted, train, rng = scene.fitted, scene.train, np.random.default_rng(0)
    problem, classes, weights = fitted.problem, fitted.target.classes, fitted.estimator.weights_
    z, z_test = fitted.train_coordinates[:, 0], fitted.test_coordinates[:, 0]
    grid = _grid(z[train], z_test[scene.test], 200)

    def heights(y: np.ndarray) -> Floats:
        if classes is None:
            return y.astype(float)
        return (y[:, None] == classes).argmax(axis=1) + rng.uniform(-JITTER, JITTER, len(y))

    traces = [_train_points(z[train], heights(problem.y.iloc[train].to_numpy()), weights[train])]
    known = np.isin(scene.test, scene.labels.index)
    for name, rows, y, symbol in (
        ("Test, predicted", scene.test[~known], scene.predictions["prediction"], f"{TEST_SYMBOL}-open"),
        ("Test, labelled", scene.test[known], scene.labels, TEST_SYMBOL),
    ):
        if len(rows):
            traces.append(_test_points(z_test[rows], heights(y.reindex(rows).to_numpy()), name, symbol))
    drawn = np.concatenate([trace.y for trace in traces])
    for name, values, line in _models(scene, [0], grid[:, None]):
        traces.append(go.Scatter(x=grid, y=_level(values), mode="lines", name=name, line=line, hoverinfo="skip"))
    for name, along, weighted, colour, dash in (
        ("Training, unweighted", z, None, TRAIN, "dot"),
        ("Training, weighted", z, weights, TRAIN, "solid"),
        ("Test rows", z_test, None, TEST, "solid"),
    ):
        line = {"color": colour, "dash": dash, "width": 2}
        options = {"name": name, "line": line, "hoverinfo": "name", "showlegend": False, "yaxis": "y2"}
        traces.append(go.Scatter(x=grid, y=density(along, weighted, grid), **options))
    above: dict[str, Any] = {"domain": [0.24, 1], "title": short(problem.target)}
    if classes is None:  # a line that runs far beyond the rows must not flatten them
        above["range"] = _grid(drawn, scene.predictions["prediction"].to_numpy()[scene.test], 2)
    else:
        above |= {"tickvals": np.arange(len(classes)), "ticktext": [short(c) for c in classes], "zeroline": False}
    below = {"domain": [0, 0.2], "title": "Density", "showticklabels": False, "showgrid": False}
    figure = go.Figure(traces, {"xaxis": {"anchor": "y2"}, "yaxis": above, "yaxis2": below})
    return finish(figure, x=_direction_title(fitted, 0), height=HEIGHT)


def _on_plane(scene: Scene, directions: list[int]) -> go.Figure:
    fitted, classes = scene.fitted, scene.fitted.target.classes
    z = fitted.train_coordinates[scene.train][:, directions]
    z_test = fitted.test_coordinates[scene.test][:, directions]
    xs, ys = (_grid(z[:, k], z_test[:, k], 50) for k in (0, 1))
    places = np.column_stack([axis.ravel() for axis in np.meshgrid(xs, ys)])
    figure = go.Figure()
    figure.add_trace(_train_points(z[:, 0], z[:, 1], fitted.estimator.weights_[scene.train]))
    figure.add_trace(_test_points(z_test[:, 0], z_test[:, 1], "Test", TEST_SYMBOL))
    for name, values, line in _models(scene, directions, places):
        level, ours = _level(values).reshape(len(ys), len(xs)), line["color"] == MODEL
        contours: dict[str, Any] = {"coloring": "none", "showlabels": ours, "labelfont": {"color": MODEL}}
        if classes is not None and len(classes) > 2:
            if ours:
                _shade_classes(figure, xs, ys, level, classes)
                continue
            # The likeliest class changes where its lead over the next falls to nothing.
            for at in np.unique(level[np.isfinite(level)]).astype(int):
                lead = (values[:, at] - np.delete(values, at, axis=1).max(axis=1)).reshape(level.shape)
                first = all(trace.name != name for trace in figure.data)
                edge = {"contours": contours | {"start": 0, "end": 0, "size": 1}, "showlegend": first}
                figure.add_contour(x=xs, y=ys, z=lead, name=name, line=line, hoverinfo="skip", **edge)
            continue
        line |= {"width": 2 if ours else 1.2}
        figure.add_contour(x=xs, y=ys, z=level, name=name, contours=contours, line=line, ncontours=7, hoverinfo="skip")
    across, up = (_direction_title(fitted, k) for k in directions)
    return finish(figure, x=across, y=up, height=HEIGHT)


def _models(scene: Scene, directions: list[int], places: Floats) -> list[tuple[str, Floats, dict[str, Any]]]:
    """Each model's name, values and line."""
    paper, solid = f"Paper's JP({scene.fitted.settings.n_components})", {"color": MODEL, "width": 3.5}
    if scene.is_the_papers:
        return [(paper, scene.model_at(directions, places), solid)]
    return [
        (f"{scene.name.capitalize()} model", scene.model_at(directions, places), solid),
        (paper, scene.paper_at(directions, places), {"color": PAPER, "width": 2, "dash": "dash"}),
    ]


def _level(values: Floats) -> Floats:
    """The number, the chance of the later of two classes, or the position of the likeliest of several."""
    if values.shape[1] <= 2:
        return values[:, -1]
    return np.where(np.isnan(values[:, 0]), np.nan, values.argmax(axis=1))


def _shade_classes(figure: go.Figure, xs: Floats, ys: Floats, predicted: Floats, classes: np.ndarray) -> None:
    scale = [[at / (len(classes) - 1), SERIES[at % len(SERIES)]] for at in range(len(classes))]
    shading = {"zmin": 0, "zmax": len(classes) - 1, "colorscale": scale, "opacity": 0.16, "showscale": False}
    figure.add_heatmap(x=xs, y=ys, z=predicted, hoverinfo="skip", **shading)
    for at in np.unique(predicted[np.isfinite(predicted)]).astype(int):
        rows, columns = np.nonzero(predicted == at)
        place = {"x": xs[columns].mean(), "y": ys[rows].mean(), "showarrow": False}
        figure.add_annotation(text=short(classes[at]), font={"color": SERIES[at % len(SERIES)], "weight": 700}, **place)


def _train_points(x: Floats, y: Floats, weights: Floats) -> go.Scatter:
    size = 3 + 10 * np.sqrt(weights / max(weights.max(), 4))
    opacity = 0.65 if len(x) < 500 else 0.35
    return go.Scatter(
        x=x,
        y=y,
        mode="markers",
        name="Training",
        marker={"color": TRAIN, "symbol": TRAIN_SYMBOL, "size": size, "opacity": opacity, "line": {"width": 0}},
        customdata=weights,
        hovertemplate="weight %{customdata:.2f}",
    )


def _test_points(x: Floats, y: Floats, name: str, symbol: str) -> go.Scatter:
    marker = {"color": TEST, "symbol": symbol, "size": 5, "opacity": 0.75 if len(x) < 500 else 0.45}
    return go.Scatter(x=x, y=y, mode="markers", name=name, marker=marker, hoverinfo="skip")


def _grid(train: Floats, test: Floats, n_points: int) -> Floats:
    low, high = min(train.min(), test.min()), max(train.max(), test.max())
    margin = 0.04 * (high - low) or 1
    return np.linspace(low - margin, high + margin, n_points)


def _direction_title(fitted: Fitted, k: int) -> str:
    return f"Direction {k + 1} ({short(columns_in(fitted.core.projection[:, [k]], fitted))})"
